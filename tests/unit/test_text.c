#include "text.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void figures_get_sensible_units(void **state)
{
    (void)state;
    assert_string_equal(text_number(1234567).text, "1,234,567");
    assert_string_equal(text_number(-999.6).text, "-1,000");
    assert_string_equal(text_number(3.14159).text, "3.14");
    assert_string_equal(text_number(NAN).text, "-");
    assert_string_equal(text_duration(0).text, "0 s");
    assert_string_equal(text_duration(0.025).text, "25 ms");
    assert_string_equal(text_duration(270).text, "4.5 min");
    assert_string_equal(text_duration(-28800).text, "-8 h");
    assert_string_equal(text_measured(MEASURE_RATE, 1.0 / 180, NAN).text, "20/h");
    assert_string_equal(text_percent(15.0 / 17).text, "88.2%");
    assert_string_equal(text_measured(MEASURE_SECONDS, 270, 12.6).text, "4.50 ± 0.21 min");
    assert_string_equal(text_measured(MEASURE_SHARE, 0.5, 0.012).text, "50.0 ± 1.2%");
    assert_string_equal(text_measured(MEASURE_COUNT, 6, 0).text, "6 ± 0");
}

static void assert_time(Time time, const char *expected)
{
    char text[TEXT_EXACT_SIZE + 1];
    *text_put_time(text, time) = '\0';
    assert_string_equal(text, expected);
}

static void times_are_exact_decimals(void **state)
{
    (void)state;
    assert_time(0, "0");
    assert_time(1, "0.000001");
    assert_time(100100000, "100.1");
    assert_time(-1500000, "-1.5");
    assert_time(TIME_LIMIT - 1, "315575999999.999999");
}

static void numbers_read_back_unchanged(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        const double fraction = g_rand_double_range(random, -1, 1);
        const double number = i % 2 ? ldexp(fraction, g_rand_int_range(random, -80, 80))
                                    : round(fraction * 1e9) / 1e3;
        char text[TEXT_EXACT_SIZE + 1];
        *text_put_exact(text, number) = '\0';
        assert_true(g_ascii_strtod(text, NULL) == number);
    }
}

static void text_cannot_command_a_terminal(void **state)
{
    (void)state;
    g_autoptr(GString) out = g_string_new(NULL);
    text_append_safe(out, "旋盤\033[2J\xc2\x9b\xff\n", false);
    assert_string_equal(out->str, "旋盤\\x1b[2J\\u009b\\xff\\x0a");
    assert_int_equal(text_width("旋盤-1"), 6);
}

static void assert_cell(const char *text, const char *expected)
{
    g_autoptr(GString) out = g_string_new(NULL);
    text_append_cell(out, text);
    assert_string_equal(out->str, expected);
}

static void cells_are_never_formulas(void **state)
{
    (void)state;
    assert_cell("mill-1", "mill-1");
    assert_cell("-5.5", "-5.5");
    assert_cell("-5+A1", "'-5+A1");
    assert_cell("-inf", "'-inf");
    assert_cell(" @SUM(A1)", "' @SUM(A1)");
    assert_cell("=T(\"a\",1)", "\"'=T(\"\"a\"\",1)\"");
    assert_cell("a;=1", "\"a;=1\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_get_sensible_units),
        cmocka_unit_test(times_are_exact_decimals),
        cmocka_unit_test(numbers_read_back_unchanged),
        cmocka_unit_test(text_cannot_command_a_terminal),
        cmocka_unit_test(cells_are_never_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
