/* The calendar and the ranking, against a plain search through all that they hold. */
#include "kernel/calendar.h"
#include "kernel/random.h"
#include "kernel/ranking.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { TIMERS = 200, STEPS = 50000 };

static Time earliest(const Timer *timers)
{
    Time time = TIME_NEVER;
    for (int i = 0; i < TIMERS; i++)
        if (timers[i].place)
            time = MIN(time, timers[i].time);
    return time;
}

static Time take_next(Calendar *calendar, const Timer *timers)
{
    const Time now = calendar_next(calendar);
    assert_true(now <= earliest(timers));
    for (Timer *timer = calendar_take(calendar); timer; timer = timer->next) {
        assert_int_equal(timer->time, now);
        timer->place = NULL;
    }
    assert_true(now < earliest(timers));
    return now;
}

static void timers_expire_in_order_however_they_are_spread(void **state G_GNUC_UNUSED)
{
    static Calendar calendar;
    static Timer timers[TIMERS];
    calendar_start(&calendar);
    uint64_t stream = 1;
    Time now = 0;
    for (int step = 0; step < STEPS; step++) {
        Timer *timer = &timers[random_below(&stream, TIMERS)];
        const uint64_t spread = UINT64_C(1) << random_below(&stream, 44);
        if (!timer->place)
            calendar_add(&calendar, timer, now + 1 + (Time)random_below(&stream, spread));
        else if (step % 4 == 0)
            calendar_remove(&calendar, timer);
        else
            now = take_next(&calendar, timers);
    }
    while (earliest(timers) != TIME_NEVER)
        take_next(&calendar, timers);
    assert_int_equal(calendar_next(&calendar), TIME_NEVER);
}

static bool lower_address(const void *a, const void *b)
{
    return (const Ranked *)a < (const Ranked *)b;
}

static bool keep_even(Ranked *entry, void *unused G_GNUC_UNUSED)
{
    Ranked *twin = entry->item;
    twin->item = entry->next_key % 2 == 0 ? twin : NULL;
    return twin->item;
}

static void a_ranking_gives_the_smallest_first(void **state G_GNUC_UNUSED)
{
    static Ranked twins[TIMERS];
    Ranking ranking = {.before = lower_address};
    uint64_t stream = 2;
    for (int step = 0; step < STEPS; step++) {
        Ranked *twin = &twins[random_below(&stream, TIMERS)];
        if (step % 1000 == 0)
            ranking_sift(&ranking, keep_even, NULL);
        if (!twin->item) {
            *twin = (Ranked){step / 8 - (int64_t)random_below(&stream, 3),
                             (int64_t)random_below(&stream, 3), twin};
            ranking_push(&ranking, twin->key, twin->next_key, twin);
            continue;
        }
        for (Ranked *other = twins; other < twins + TIMERS; other++)
            if (other->item && ranking_before(&ranking, other, twin))
                twin = other;
        assert_ptr_equal(ranking_pop(&ranking), twin);
        twin->item = NULL;
    }
    ranking_free(&ranking);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_expire_in_order_however_they_are_spread),
        cmocka_unit_test(a_ranking_gives_the_smallest_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
