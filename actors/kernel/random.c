#include "kernel/random.h"

#include <glib.h>
#include <math.h>

/* Marsaglia and Tsang's ziggurat: layers of equal area under a falling density. Layer 0 has the
 * tail. */
enum { LAYERS = 256 };

typedef struct {
    double edge[LAYERS + 1];
    double density[LAYERS + 1]; /* at the edge */
} Ziggurat;

static Ziggurat exponential, normal;

static double exponential_density(double x)
{
    return portable_exp(-x);
}

static double exponential_edge(double density)
{
    return -portable_log(density);
}

static double normal_density(double x)
{
    return portable_exp(-x * x / 2);
}

static double normal_edge(double density)
{
    return sqrt(-2 * portable_log(density));
}

static void build(Ziggurat *ziggurat, double tail, double area, double (*density)(double),
                  double (*edge)(double))
{
    ziggurat->edge[0] = area / density(tail);
    ziggurat->edge[1] = tail;
    ziggurat->density[1] = density(tail);
    for (int layer = 1; layer + 1 < LAYERS; layer++) {
        ziggurat->density[layer + 1] = ziggurat->density[layer] + area / ziggurat->edge[layer];
        ziggurat->edge[layer + 1] = edge(ziggurat->density[layer + 1]);
    }
    ziggurat->density[LAYERS] = 1;
}

static gpointer build_tables(gpointer unused)
{
    build(&exponential, 7.69711747013104972, 0.0039496598225815572, exponential_density,
          exponential_edge);
    build(&normal, 3.6541528853610088, 0.00492867323397465, normal_density, normal_edge);
    return unused;
}

void random_prepare(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, build_tables, NULL);
}

uint64_t random_branch(uint64_t stream, uint64_t number)
{
    uint64_t branch = random_bits(&stream) ^ number;
    return random_bits(&branch);
}

uint64_t random_branch_text(uint64_t stream, const char *name)
{
    for (; *name; name++)
        stream = random_mix(stream + (unsigned char)*name);
    return random_bits(&stream);
}

double *random_add_up(const double *weights, uint32_t count)
{
    double *totals = g_memdup2(weights, count * sizeof *weights);
    for (uint32_t i = 1; i < count; i++)
        totals[i] += totals[i - 1];
    return totals;
}

uint32_t random_weighted(uint64_t *stream, const double *totals, uint32_t count)
{
    const double point = random_uniform(stream) * totals[count - 1];
    uint32_t first = 0;
    for (; count > 1; count -= count / 2)
        first += totals[first + count / 2 - 1] <= point ? count / 2 : 0;
    return first;
}

HOT_INLINE double point_in_layer(const Ziggurat *ziggurat, uint64_t bits)
{
    return (double)(int64_t)(bits >> 11) * 0x1p-53 * ziggurat->edge[bits % LAYERS];
}

static bool under_curve(const Ziggurat *ziggurat, size_t layer, double density, uint64_t *stream)
{
    const double low = ziggurat->density[layer];
    return low + random_uniform(stream) * (ziggurat->density[layer + 1] - low) < density;
}

/* About one draw in fifty falls where a layer juts out over the curve. */
static SELDOM double exponential_near_edge(uint64_t *stream, uint64_t bits)
{
    for (double tails = 0;; bits = random_bits(stream)) {
        const size_t layer = bits % LAYERS;
        const double x = point_in_layer(&exponential, bits);
        if (x < exponential.edge[layer + 1])
            return tails + x;
        if (layer == 0)
            tails += exponential.edge[1];
        else if (under_curve(&exponential, layer, exponential_density(x), stream))
            return tails + x;
    }
}

double random_exponential(uint64_t *stream)
{
    const uint64_t bits = random_bits(stream);
    const double x = point_in_layer(&exponential, bits);
    return LIKELY(x < exponential.edge[bits % LAYERS + 1]) ? x
                                                           : exponential_near_edge(stream, bits);
}

static double normal_tail(uint64_t *stream)
{
    for (;;) {
        const double x = random_exponential(stream) / normal.edge[1];
        if (2 * random_exponential(stream) > x * x)
            return normal.edge[1] + x;
    }
}

double random_normal(uint64_t *stream)
{
    for (;;) {
        const uint64_t bits = random_bits(stream);
        const size_t layer = bits % LAYERS;
        const double sign = 1 - (double)(int)(bits / LAYERS % 2 * 2);
        const double x = point_in_layer(&normal, bits);
        if (x < normal.edge[layer + 1])
            return sign * x;
        if (layer == 0)
            return sign * normal_tail(stream);
        if (under_curve(&normal, layer, normal_density(x), stream))
            return sign * x;
    }
}

/* Marsaglia and Tsang's method, for a shape of at least 1. */
static double peaked_gamma(uint64_t *stream, double shape)
{
    const double d = shape - 1.0 / 3;
    const double c = 1 / sqrt(9 * d);
    for (;;) {
        const double x = random_normal(stream);
        const double root = 1 + c * x;
        const double v = root * root * root;
        const double u = random_uniform(stream);
        if (root > 0 && (u < 1 - 0.0331 * x * x * x * x ||
                         portable_log(u) < x * x / 2 + d * (1 - v + portable_log(v))))
            return d * v;
    }
}

double random_gamma(uint64_t *stream, double shape)
{
    if (shape >= 1)
        return peaked_gamma(stream, shape);
    const double peaked = peaked_gamma(stream, shape + 1);
    return peaked * portable_exp(-random_exponential(stream) / shape);
}
