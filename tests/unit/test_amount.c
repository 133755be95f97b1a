#include "model/date.h"
#include "model/load.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static Time duration_of(const char *text)
{
    Time time = 0;
    g_autofree char *cause = duration_parse(text, &time);
    assert_null(cause);
    return time;
}

/* Beyond 2^53 microseconds, a double could not do this. */
static void every_microsecond_is_exact(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 10000; i++) {
        const Time hours = g_rand_int_range(random, 0, 87000000);
        const int seconds = g_rand_int_range(random, 0, 3600);
        const int micro = g_rand_int_range(random, 0, 1000000);
        const Time time = hours * TIME_HOUR + seconds * TIME_SECOND + micro;
        g_autofree char *bare =
            g_strdup_printf("%" G_GINT64_FORMAT ".%06d", time / TIME_SECOND, micro);
        g_autofree char *clock = g_strdup_printf("%" G_GINT64_FORMAT ":%02d:%02d.%06d", hours,
                                                 seconds / 60, seconds % 60, micro);
        g_autofree char *terms =
            g_strdup_printf("%" G_GINT64_FORMAT " h %ds %d us", hours, seconds, micro);
        assert_int_equal(duration_of(bare), time);
        assert_int_equal(duration_of(clock), time);
        assert_int_equal(duration_of(terms), time);
    }
}

static void numbers_are_those_of_strtod(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 10000; i++) {
        const double number = g_rand_double_range(random, -1, 1) * pow(10, i % 61 - 30);
        g_autofree char *text = g_strdup_printf("%.*g", i % 17 + 1, number);
        Amount amount;
        assert_int_equal(amount_parse(text, (Notation){0}, &amount), AMOUNT_READ);
        assert_true(amount.number == g_ascii_strtod(text, NULL));
    }
}

static void the_ends_of_the_clock(void **state)
{
    (void)state;
    assert_int_equal(duration_of("3652500 d"), TIME_LIMIT);
    assert_int_equal(duration_of("0e9999999999"), 0);
    assert_int_equal(duration_of("0.001 ms"), 1);
    assert_int_equal(duration_of("0.66666666666666666666666666666 s"), 666667);
    static const char *const refused[] = {
        "3652500 d 1 us", "99999999999999999999999 d", "", "1e-300", "30 min 1 h", "\xFF"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        Time time = 0;
        g_autofree char *cause = duration_parse(refused[i], &time);
        assert_non_null(cause);
    }
}

static void dates_agree_with_glib(void **state)
{
    (void)state;
    static const char *const formats[] = {"%F %T", "%d.%m.%Y %T", "%a, %-d %b %Y %I:%M:%S %p",
                                          "%m/%d/%Y %T"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 2000; i++) {
        Almanac almanac = {.orders = i % 4 == 3 ? 1U << DATE_MDY : DATE_ANY_ORDER};
        assert_null(almanac_set_start(&almanac, "2027-03-01 06:00"));
        const Time expected = g_rand_int_range(random, -1000000000, 1000000000) * TIME_SECOND;
        g_autoptr(GDateTime) start = almanac_start(&almanac);
        g_autoptr(GDateTime) moment = g_date_time_add(start, expected);
        g_autofree char *text = g_date_time_format(moment, formats[i % 4]);
        Date date;
        Time time = 0;
        assert_true(date_parse(text, &almanac, &date));
        assert_null(almanac_time(&almanac, &date, DATE_ANY_ORDER, text, &time));
        assert_int_equal(time, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_microsecond_is_exact),
        cmocka_unit_test(numbers_are_those_of_strtod),
        cmocka_unit_test(the_ends_of_the_clock),
        cmocka_unit_test(dates_agree_with_glib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
