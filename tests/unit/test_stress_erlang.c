#include "study/stress.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void assert_close(double found, double expected)
{
    if (!(fabs(found / expected - 1) < 1e-9))
        fail_msg("%.15g is not %.15g", found, expected);
}

/* Erlang's C formula, by the recursion of his B formula. */
static double content_by_recursion(uint32_t machines, double load)
{
    const double offered = load * machines;
    double lost = 1;
    for (uint32_t n = 1; n <= machines; n++)
        lost = offered * lost / (n + offered * lost);
    const double waits = lost / (1 - load * (1 - lost));
    return offered + waits * load / (1 - load);
}

static void the_mean_is_that_of_erlangs_formula(void **state)
{
    (void)state;
    static const uint32_t sizes[] = {1, 2, 3, 10, 100, 1000, 100000, 10000000};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        assert_close(erlang_content(sizes[i], 0.9).mean, content_by_recursion(sizes[i], 0.9));
}

/* 2 r (1 + r) / (1 - r)^4 mean process times, and a process time is r units here. */
static void one_machine_has_the_variance_of_mm1(void **state)
{
    (void)state;
    assert_close(erlang_content(1, 0.9).variance, 0.9 * 2 * 0.9 * 1.9 / pow(0.1, 4));
    assert_close(erlang_content(1, 0.5).variance, 0.5 * 2 * 0.5 * 1.5 / pow(0.5, 4));
}

/* Nobody waits, so the content is Poisson, and forgets its past in one process time. */
static void a_huge_cell_has_the_variance_of_unlimited_machines(void **state)
{
    (void)state;
    assert_close(erlang_content(1000000, 0.9).variance, 2 * 900000.0 * 900000.0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mean_is_that_of_erlangs_formula),
        cmocka_unit_test(one_machine_has_the_variance_of_mm1),
        cmocka_unit_test(a_huge_cell_has_the_variance_of_unlimited_machines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
