/* What theory expects of the stress test's cell. The content is a birth-and-death process, so both
 * its mean and the spread of a run's mean follow from Erlang's distribution. */
#include "study/stress.h"

#include <math.h>

/* States less likely than this, beside the likeliest, add nothing to a double. */
static const double NEGLIGIBLE = 1e-18;

typedef struct {
    double machines, offered;
} Cell;

/* How much likelier the content n + 1 is than n. */
static double step_up(const Cell *cell, uint32_t n)
{
    return cell->offered / fmin(n + 1, cell->machines);
}

/* Weights in proportion to the probabilities of the contents from `*lowest` on. They are taken
 * outward from the likeliest, because Erlang's powers and factorials overflow for large cells. */
static GArray *weigh(const Cell *cell, uint32_t *lowest)
{
    double weight = 1;
    for (*lowest = (uint32_t)cell->offered; *lowest > 0 && weight > NEGLIGIBLE; *lowest -= 1)
        weight /= step_up(cell, *lowest - 1);

    GArray *weights = g_array_new(false, false, sizeof(double));
    while (*lowest + weights->len <= cell->offered || weight > NEGLIGIBLE) {
        g_array_append_val(weights, weight);
        weight *= step_up(cell, *lowest + weights->len - 1);
    }
    return weights;
}

ErlangContent erlang_content(uint32_t machines, double load)
{
    const Cell cell = {machines, load * machines};
    uint32_t lowest = 0;
    g_autoptr(GArray) weights = weigh(&cell, &lowest);
    const double *weight = (const void *)weights->data;

    double total = 0, above_lowest = 0;
    for (guint i = 0; i < weights->len; i++) {
        total += weight[i];
        above_lowest += i * weight[i];
    }
    above_lowest /= total;

    /* Twice the sum over n of (the deviations up to n, weighted)^2 / (birth rate * P(n)). */
    double deviation = 0, variance = 0;
    for (guint i = 0; i < weights->len; i++) {
        deviation += (i - above_lowest) * weight[i];
        variance += 2 * deviation * deviation / weight[i] / total;
    }
    return (ErlangContent){lowest + above_lowest, variance};
}
