/* Draws against their distribution functions, and the portable functions against the C library. */
#include "kernel/random.h"

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { DRAWS = 2000000, CELLS = 1000 };

/* Chi-squared over cells of equal probability. With 999 degrees of freedom its deviation is 44.7.
 */
static void assert_distributed(double (*draw)(uint64_t *), double (*share_below)(double))
{
    int counts[CELLS + 1] = {0};
    uint64_t stream = 7;
    for (int i = 0; i < DRAWS; i++)
        counts[(int)(share_below(draw(&stream)) * CELLS)]++;
    const double expected = (double)DRAWS / CELLS;
    double chi_squared = 0;
    for (int cell = 0; cell < CELLS; cell++)
        chi_squared += (counts[cell] - expected) * (counts[cell] - expected) / expected;
    assert_in_range((int)chi_squared, 999 - 4 * 45, 999 + 4 * 45);
}

static double exponential_share(double x)
{
    return -expm1(-x);
}

static double normal_share(double x)
{
    return erfc(-x / M_SQRT2) / 2;
}

static double draw_gamma_2(uint64_t *stream)
{
    return random_gamma(stream, 2);
}

static double gamma_2_share(double x)
{
    return 1 - (1 + x) * exp(-x);
}

static double draw_gamma_half(uint64_t *stream)
{
    return random_gamma(stream, 0.5);
}

static double gamma_half_share(double x)
{
    return erf(sqrt(x));
}

static void draws_follow_their_distributions(void **state G_GNUC_UNUSED)
{
    assert_distributed(random_exponential, exponential_share);
    assert_distributed(random_normal, normal_share);
    assert_distributed(draw_gamma_2, gamma_2_share);
    assert_distributed(draw_gamma_half, gamma_half_share);
}

static void assert_count_near(int count, double expected)
{
    assert_true(fabs(count - expected) < 4 * sqrt(expected));
}

static void the_tails_beyond_the_ziggurat_are_there(void **state G_GNUC_UNUSED)
{
    uint64_t stream = 11;
    int exponential = 0;
    int normal = 0;
    for (int i = 0; i < DRAWS; i++) {
        exponential += random_exponential(&stream) > 8.5;
        normal += fabs(random_normal(&stream)) > 3.9;
    }
    assert_count_near(exponential, DRAWS * exp(-8.5));
    assert_count_near(normal, DRAWS * erfc(3.9 / M_SQRT2));
}

static void a_weight_of_zero_is_never_drawn(void **state G_GNUC_UNUSED)
{
    const double weights[] = {0, 3, 0, 1, 0};
    int counts[G_N_ELEMENTS(weights)] = {0};
    g_autofree double *totals = random_add_up(weights, G_N_ELEMENTS(weights));
    uint64_t stream = 3;
    for (int i = 0; i < 40000; i++)
        counts[random_weighted(&stream, totals, G_N_ELEMENTS(weights))]++;
    assert_int_equal(counts[1] + counts[3], 40000);
    assert_count_near(counts[3], 10000);
}

static void portable_functions_agree_with_the_c_library(void **state G_GNUC_UNUSED)
{
    uint64_t stream = 5;
    for (int i = 0; i < 100000; i++) {
        const double x = (random_uniform(&stream) - 0.5) * (i % 2 ? 1400 : 2);
        const double y = exp(x);
        assert_true(fabs(portable_exp(x) - y) <= 1e-15 * y);
        assert_true(fabs(portable_log(y) - log(y)) <= 1e-15 * fabs(log(y)));
        const double z = 1 + random_uniform(&stream) * (i % 2 ? 169 : 3);
        assert_true(fabs(portable_gamma(z) / tgamma(z) - 1) <= 1e-12);
    }
}

int main(void)
{
    random_prepare();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_follow_their_distributions),
        cmocka_unit_test(the_tails_beyond_the_ziggurat_are_there),
        cmocka_unit_test(a_weight_of_zero_is_never_drawn),
        cmocka_unit_test(portable_functions_agree_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
