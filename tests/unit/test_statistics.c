#include "study/estimator.h"
#include "study/warmup.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void assert_near(double found, double expected, double tolerance)
{
    if (!(fabs(found - expected) <= tolerance))
        fail_msg("%.12g is not %.12g", found, expected);
}

static void quantiles_are_those_of_the_tables(void **state)
{
    (void)state;
    static const struct {
        uint32_t degrees;
        double quantile;
    } table[] = {{1, 12.706205}, {2, 4.302653},   {3, 3.182446},   {4, 2.776445},   {9, 2.262157},
                 {30, 2.042272}, {100, 1.983972}, {120, 1.979930}, {1000, 1.962339}};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        assert_near(student_t(table[i].degrees), table[i].quantile, 1e-6);
    for (uint32_t degrees = 1; degrees < 300; degrees++)
        assert_true(student_t(degrees) > student_t(degrees + 1));
}

static void an_interval_keeps_its_digits_far_from_zero(void **state)
{
    (void)state;
    Estimator estimator = {0};
    for (int i = 1; i <= 5; i++)
        estimator_add(&estimator, 1e12 + i);
    const Estimate estimate = estimator_result(&estimator);
    assert_near(estimate.mean, 1e12 + 3, 0);
    assert_near(estimate.half_width, 2.776445 * sqrt(2.5 / 5), 1e-6);
}

static void missing_values_are_skipped(void **state)
{
    (void)state;
    Estimator estimator = {0};
    estimator_add(&estimator, NAN);
    assert_true(isnan(estimator_result(&estimator).mean));
    estimator_add(&estimator, 0.1);
    assert_true(isnan(estimator_result(&estimator).half_width));
    assert_false(estimator_is_tight(&estimator, 0.5));
    estimator_add(&estimator, 0.1);
    estimator_add(&estimator, 0.1);
    assert_near(estimator_result(&estimator).mean, 0.1, 0);
    assert_near(estimator_result(&estimator).half_width, 0, 0);
}

static void mser_drops_the_transient_and_no_more(void **state)
{
    (void)state;
    double series[100];
    for (size_t i = 0; i < 100; i++)
        series[i] = i % 2 ? 11 : 9;
    assert_int_equal(warmup_mser(series, 100), 0);
    for (size_t i = 0; i < 12; i++)
        series[i] = 0;
    assert_int_equal(warmup_mser(series, 100), 12);
    for (size_t i = 0; i < 100; i++)
        series[i] = (double)i;
    assert_true(warmup_mser(series, 100) > 50);
    assert_int_equal(warmup_mser(series, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_are_those_of_the_tables),
        cmocka_unit_test(an_interval_keeps_its_digits_far_from_zero),
        cmocka_unit_test(missing_values_are_skipped),
        cmocka_unit_test(mser_drops_the_transient_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
