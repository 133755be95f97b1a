/* Shifts and rates, against counting microsecond by microsecond; and the orders of stamps and
 * names.
 */
#include "cell/source.h"
#include "kernel/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { PERIOD = 12, WINDOWS = 3 };

static void check_moment(const Shifts *shifts, const bool *working, Time time)
{
    assert_int_equal(shifts_working(shifts, time), working[time % PERIOD]);
    Time change = time + 1;
    while (change <= time + PERIOD && working[change % PERIOD] == working[time % PERIOD])
        change++;
    assert_int_equal(shifts_next_change(shifts, time),
                     change > time + PERIOD ? TIME_NEVER : change);
    for (Time end = time, work = 0; work < (Time)3 * PERIOD; end++)
        if (working[end % PERIOD])
            assert_int_equal(shifts_after(shifts, time, work++), end);
}

static void shifts_join_wrap_and_repeat(void **state G_GNUC_UNUSED)
{
    uint64_t stream = 1;
    for (int trial = 0; trial < 500; trial++) {
        Window windows[2 * WINDOWS];
        Shifts shifts = {.period = PERIOD, .count = 1 + trial % WINDOWS, .windows = windows};
        bool working[PERIOD] = {false};
        for (uint32_t i = 0; i < shifts.count; i++) {
            const Time from = (Time)random_below(&stream, PERIOD);
            const Time end = from + 1 + (Time)random_below(&stream, PERIOD - 1);
            windows[i] = (Window){from, end > PERIOD ? end - PERIOD : end};
            for (Time time = from; time < end; time++)
                working[time % PERIOD] = true;
        }
        assert_null(shifts_prepare(&shifts));
        for (Time time = 0; time < (Time)2 * PERIOD; time++)
            check_moment(&shifts, working, time);
    }
}

static void a_rate_table_is_inverted(void **state G_GNUC_UNUSED)
{
    /* One arrival in 100 us from 200 to 600, none until 800, and two from then to 200 again. */
    const Time from[] = {200, 600, 800};
    const double rates[] = {1, 0, 2};
    RateTable table = {.period = 1000, .per = 100, .count = 3, .from = from, .rates = rates};
    assert_int_equal(rate_time_after(&table, 0, 1), 50);
    assert_int_equal(rate_time_after(&table, 0, 5), 300);
    assert_int_equal(rate_time_after(&table, 500, 2), 850);
    assert_int_equal(rate_time_after(&table, 0, 12e9 + 5), INT64_C(1000000000300));
    table.period = 0;
    assert_int_equal(rate_time_after(&table, 0, 1), 300);
    assert_int_equal(rate_time_after(&table, 0, 24), 1800);
}

static void the_steps_of_an_instant_are_in_order(void **state G_GNUC_UNUSED)
{
    const Stamp stamps[] = {{5, 0, 0, 0, 0}, {5, 0, 0, 0, 9}, {5, 0, 0, 1, 0},
                            {5, 0, 1, 0, 0}, {5, 1, 0, 0, 0}, {6, 0, 0, 0, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(stamps); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(stamps); j++)
            assert_int_equal(stamp_before(stamps[i], stamps[j]), i < j);
    assert_true(stamp_equal(stamp_answer(stamps[2], 0), (Stamp){5, 0, 0, 1, 1}));
    assert_true(stamp_equal(stamp_answer(stamps[2], 3), (Stamp){8, 0, 0, 0, 1}));
}

static void names_are_in_natural_order(void **state G_GNUC_UNUSED)
{
    const char *const names[] = {
        "m", "m-0", "m-02", "m-2", "m-2a", "m-10", "m-99999999999999999999", "m1", "ma"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(names); j++) {
            assert_int_equal(name_compare(names[i], names[j]) < 0, i < j);
            assert_int_equal(name_compare(names[i], names[j]) == 0, i == j);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shifts_join_wrap_and_repeat),
        cmocka_unit_test(a_rate_table_is_inverted),
        cmocka_unit_test(the_steps_of_an_instant_are_in_order),
        cmocka_unit_test(names_are_in_natural_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
