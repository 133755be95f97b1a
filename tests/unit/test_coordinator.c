/* The coordinator against scripted workers: no kernel, no socket. */
#include "cluster/clock/coordinator.h"
#include "cluster/clock/stamp_heap.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { WORKERS = 4 };

typedef struct {
    uint32_t worker_of[WORKERS], tier[WORKERS];
    Plan plan;
    Coordinator *coordinator;
    Time target;
    unsigned called; /* a bit for each worker, by the last dispatch */
    Call calls[WORKERS];
} Bench;

static void note_call(void *context, uint32_t worker, Call *call)
{
    Bench *bench = context;
    bench->called |= 1U << worker;
    bench->calls[worker] = *call;
}

/* `tiers` has a digit for each worker. */
static Bench *bench_new(const char *tiers, bool has_until)
{
    Bench *bench = g_new0(Bench, 1);
    const uint32_t count = (uint32_t)strlen(tiers);
    for (uint32_t worker = 0; worker < count; worker++) {
        bench->worker_of[worker] = worker;
        bench->tier[worker] = (uint32_t)(tiers[worker] - '0');
    }
    bench->plan.placement = (Placement){count, bench->worker_of, bench->tier, NULL};
    bench->plan.tier_count = bench->tier[count - 1] + 1;
    bench->target = has_until ? 100000 : TIME_NEVER;
    bench->coordinator = coordinator_new(
        &(CoordinatorOptions){&bench->plan, has_until, false, note_call, bench, false});
    return bench;
}

static void bench_free(Bench *bench)
{
    coordinator_free(bench->coordinator);
    g_free(bench);
}

static Course dispatch(Bench *bench)
{
    bench->called = 0;
    return coordinator_dispatch(bench->coordinator, bench->target, 0);
}

static Stamp move_at(Time time)
{
    return stamp_answer(stamp_at(time), 0);
}

static Reply standing(Time next, Time lookahead)
{
    return (Reply){.next = stamp_at(next),
                   .promise = stamp_answer(stamp_at(next), lookahead),
                   .alive = next != TIME_NEVER};
}

static Bundle letters_to(uint32_t worker, uint32_t count, Time time, Time lookahead)
{
    return (Bundle){worker, count, move_at(time), stamp_answer(move_at(time), lookahead), "", 1};
}

static const char *try_reply(Bench *bench, uint32_t worker, Reply reply, Bundle bundle)
{
    reply.bundles = (Records){&bundle, bundle.count > 0};
    return coordinator_take(bench->coordinator, worker, &reply);
}

static void reply(Bench *bench, uint32_t worker, Reply content)
{
    assert_null(try_reply(bench, worker, content, (Bundle){0}));
}

static void assert_granted(const Bench *bench, uint32_t worker, Stamp limit)
{
    assert_true(bench->called & 1U << worker);
    assert_true(stamp_equal(bench->calls[worker].grant.limit, limit));
}

static void nobody_runs_before_all_have_spoken(void **state)
{
    (void)state;
    Bench *bench = bench_new("01", true);
    reply(bench, 0, standing(5, 0));
    assert_int_equal(dispatch(bench), COURSE_RUNNING);
    assert_int_equal(bench->called, 0);
    assert_int_equal(coordinator_laggard(bench->coordinator), 1);
    bench_free(bench);
}

static void the_earliest_runs_without_lookahead_and_nobody_else_wakes(void **state)
{
    (void)state;
    Bench *bench = bench_new("000", true);
    reply(bench, 0, standing(30, 0));
    reply(bench, 1, standing(10, 0));
    reply(bench, 2, standing(20, 0));
    dispatch(bench);
    assert_int_equal(bench->called, 1U << 1);
    assert_granted(bench, 1, move_at(20));
    bench_free(bench);
}

static void workers_of_one_stamp_run_together(void **state)
{
    (void)state;
    Bench *bench = bench_new("00", true);
    reply(bench, 0, standing(10, 0));
    reply(bench, 1, standing(10, 0));
    dispatch(bench);
    assert_granted(bench, 0, move_at(10));
    assert_granted(bench, 1, move_at(10));
    bench_free(bench);
}

static void the_least_bound_does_not_hold_its_own_worker(void **state)
{
    (void)state;
    Bench *bench = bench_new("00", true);
    reply(bench, 0, standing(10, 50));
    reply(bench, 1, standing(20, 0));
    dispatch(bench);
    assert_granted(bench, 0, move_at(20));
    assert_granted(bench, 1, move_at(60));
    bench_free(bench);
}

static void a_letter_holds_the_others_at_its_effect_until_it_is_answered(void **state)
{
    (void)state;
    Bench *bench = bench_new("00", true);
    assert_null(try_reply(bench, 0, standing(20, 0), letters_to(1, 1, 10, 30)));
    reply(bench, 1, standing(TIME_NEVER, 0));
    dispatch(bench);
    assert_granted(bench, 0, move_at(40));
    assert_granted(bench, 1, move_at(20));
    assert_int_equal(bench->calls[1].bundles.count, 1);

    reply(bench, 0, standing(50, 0));
    dispatch(bench);
    assert_int_equal(bench->called, 0);
    assert_true(stamp_equal(coordinator_next(bench->coordinator), move_at(10)));
    reply(bench, 1, standing(TIME_NEVER, 0));
    dispatch(bench);
    assert_granted(bench, 0, stamp_at(bench->target + 1));
    bench_free(bench);
}

static void years_of_idle_time_take_one_call(void **state)
{
    (void)state;
    const Time years = TIME_SECOND * 86400 * 3650;
    Bench *bench = bench_new("00", false);
    reply(bench, 0, standing(years, 0));
    reply(bench, 1, standing(TIME_NEVER, 0));
    dispatch(bench);
    assert_int_equal(bench->called, 1);
    assert_true(bench->calls[0].grant.limit.time > years);
    assert_int_equal(coordinator_frontier(bench->coordinator), bench->calls[0].grant.horizon);
    bench_free(bench);
}

static void the_horizon_comes_back_when_the_run_slows_down(void **state)
{
    (void)state;
    Bench *bench = bench_new("0", false);
    Time time = 0;
    for (int roll = 0; roll < 10; roll++, time = bench->calls[0].grant.horizon + 1) {
        reply(bench, 0, standing(time, 0));
        coordinator_dispatch(bench->coordinator, TIME_NEVER, roll * G_TIME_SPAN_MILLISECOND * 10);
    }
    assert_true(time > 100000 * TIME_SECOND);
    /* Now a simulated second takes seconds. */
    for (int step = 1; step <= 6; step++, time += TIME_SECOND) {
        reply(bench, 0, standing(time, 0));
        coordinator_dispatch(bench->coordinator, TIME_NEVER, step * G_USEC_PER_SEC * 5 / 2);
    }
    assert_true(coordinator_frontier(bench->coordinator) <= time + 2 * TIME_SECOND);
    bench_free(bench);
}

static void a_quiet_stretch_that_is_soon_over_leaves_the_horizon_near(void **state)
{
    (void)state;
    Bench *bench = bench_new("0", false);
    const Time day = 86400 * TIME_SECOND;
    for (int64_t step = 0; step < 30; step++) {
        reply(bench, 0, standing(step * day, 0));
        coordinator_dispatch(bench->coordinator, TIME_NEVER, step * 100);
    }
    assert_in_range(coordinator_frontier(bench->coordinator), 29 * day, 29 * day + day / 24);
    bench_free(bench);
}

static void a_source_runs_ahead_by_a_few_batches_only(void **state)
{
    (void)state;
    Bench *bench = bench_new("01", true);
    reply(bench, 0, standing(0, 0));
    reply(bench, 1, standing(TIME_NEVER, TIME_NEVER));
    Time time = 0;
    for (dispatch(bench); bench->called & 1; dispatch(bench), time++) {
        assert_granted(bench, 0, stamp_at(bench->target + 1));
        const Bundle batch = letters_to(1, bench->calls[0].grant.budget, time, TIME_NEVER);
        assert_null(try_reply(bench, 0, standing(time + 1, 0), batch));
    }
    assert_in_range(time, 2, 16);

    reply(bench, 1, standing(TIME_NEVER, TIME_NEVER));
    dispatch(bench);
    assert_true(bench->called & 1);
    bench_free(bench);
}

static void a_sink_sleeps_until_a_batch_is_there_or_its_senders_rest(void **state)
{
    (void)state;
    Bench *bench = bench_new("01", true);
    reply(bench, 0, standing(0, 0));
    reply(bench, 1, standing(TIME_NEVER, TIME_NEVER));
    for (Time time = 0; time < 10; time++) {
        dispatch(bench);
        assert_int_equal(bench->called, 1);
        assert_null(try_reply(bench, 0, standing(time + 1, 0), letters_to(1, 1, time, TIME_NEVER)));
    }
    dispatch(bench);
    reply(bench, 0, standing(TIME_NEVER, 0));
    dispatch(bench);
    assert_int_equal(bench->calls[1].bundles.count, 10);
    reply(bench, 1, standing(TIME_NEVER, TIME_NEVER));
    assert_int_equal(dispatch(bench), COURSE_REACHED);
    bench_free(bench);
}

static void background_events_run_only_while_a_part_waits(void **state)
{
    (void)state;
    Bench *bench = bench_new("00", false);
    Reply waiting = standing(TIME_NEVER, 0), background = standing(70, 0);
    waiting.alive = true;
    background.alive = false;
    reply(bench, 0, waiting);
    reply(bench, 1, background);
    assert_int_equal(dispatch(bench), COURSE_RUNNING);
    assert_int_equal(bench->calls[1].grant.alive_until, 70);

    background = standing(140, 0);
    background.alive = false;
    background.clock = 70;
    assert_null(try_reply(bench, 1, background, letters_to(0, 1, 70, 0)));
    dispatch(bench);
    assert_int_equal(bench->called, 1);
    reply(bench, 0, standing(TIME_NEVER, 0));
    assert_int_equal(dispatch(bench), COURSE_DRAINED);
    assert_int_equal(coordinator_latest(bench->coordinator), 70);
    bench_free(bench);
}

static Reply failing(Time time, ActorId actor)
{
    Reply reply = standing(TIME_NEVER, 0);
    reply.fault = (Fault){FAULT_MODEL, stamp_at(time), actor, "broken"};
    return reply;
}

static void the_others_run_up_to_a_fault_and_the_earliest_counts(void **state)
{
    (void)state;
    Bench *bench = bench_new("012", true);
    reply(bench, 0, standing(50, 0));
    reply(bench, 1, standing(40, 0));
    reply(bench, 2, standing(40, 0));
    dispatch(bench);
    reply(bench, 0, failing(50, 0));
    assert_int_equal(dispatch(bench), COURSE_RUNNING);
    assert_granted(bench, 1, move_at(50));
    reply(bench, 1, standing(60, 0));
    assert_int_equal(dispatch(bench), COURSE_RUNNING);
    reply(bench, 2, failing(40, 2));
    assert_int_equal(dispatch(bench), COURSE_FAULTED);
    assert_int_equal(coordinator_fault(bench->coordinator)->actor, 2);
    bench_free(bench);
}

static void a_report_holds_the_higher_tiers_again(void **state)
{
    (void)state;
    Bench *bench = bench_new("01", true);
    reply(bench, 0, standing(TIME_NEVER, 0));
    reply(bench, 1, standing(5, 0));
    bench->target = 10;
    dispatch(bench);
    reply(bench, 1, standing(30, 0));
    assert_int_equal(dispatch(bench), COURSE_REACHED);
    coordinator_reset_statistics(bench->coordinator, 10);
    bench->target = 15;
    assert_int_equal(dispatch(bench), COURSE_REACHED);
    assert_int_equal(bench->called, 0);

    coordinator_report(bench->coordinator, &(Report){.time = 20, .actor = 0});
    bench->target = 40;
    dispatch(bench);
    assert_int_equal(bench->called, 1);
    assert_int_equal(bench->calls[0].reports.count, 1);
    assert_true(bench->calls[0].resets);
    assert_int_equal(bench->calls[0].reset_at, 10);
    bench_free(bench);
}

static void assert_rejected(const char *problem, const char *words)
{
    assert_non_null(problem);
    assert_non_null(strstr(problem, words));
}

static void a_reply_that_cannot_be_true_is_rejected(void **state)
{
    (void)state;
    Bench *bench = bench_new("012", true);
    reply(bench, 0, standing(TIME_NEVER, 0));
    reply(bench, 1, standing(10, 5));
    reply(bench, 2, standing(TIME_NEVER, 0));
    dispatch(bench);
    const Reply fine = standing(20, 5);
    assert_rejected(try_reply(bench, 0, fine, (Bundle){0}), "nobody asked");
    assert_rejected(try_reply(bench, 1, fine, letters_to(2, 1, 14, 0)), "breaks its promise");
    assert_rejected(try_reply(bench, 1, fine, letters_to(0, 1, 15, 0)), "no link");

    Reply wrong = fine;
    wrong.rows = (Records){&(TraceRow){.stamp = stamp_at(9)}, 1};
    assert_rejected(try_reply(bench, 1, wrong, (Bundle){0}), "breaks its promise");
    wrong = fine;
    wrong.clock = bench->target + 1;
    assert_rejected(try_reply(bench, 1, wrong, (Bundle){0}), "past its grant");
    wrong = fine;
    wrong.promise = wrong.next;
    assert_rejected(try_reply(bench, 1, wrong, (Bundle){0}), "not after");
    assert_null(try_reply(bench, 1, fine, letters_to(2, 1, 15, 0)));
    bench_free(bench);
}

static void a_stamp_heap_agrees_with_a_plain_search(void **state)
{
    (void)state;
    enum { COUNT = 40 };
    uint32_t places[COUNT] = {0};
    Time times[COUNT];
    StampHeap heap = {.places = places};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int step = 0; step < 20000; step++) {
        const uint32_t worker = (uint32_t)g_rand_int_range(random, 0, COUNT);
        times[worker] = g_rand_int_range(random, 0, 100);
        if (places[worker] && g_rand_boolean(random))
            stamp_heap_remove(&heap, worker);
        else
            stamp_heap_set(&heap, worker, stamp_at(times[worker]));
        Time least = TIME_NEVER;
        for (uint32_t other = 0; other < COUNT; other++)
            if (other != worker && places[other])
                least = MIN(least, times[other]);
        assert_int_equal(stamp_heap_least_of_others(&heap, worker).time, least);
    }
    stamp_heap_free(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nobody_runs_before_all_have_spoken),
        cmocka_unit_test(the_earliest_runs_without_lookahead_and_nobody_else_wakes),
        cmocka_unit_test(workers_of_one_stamp_run_together),
        cmocka_unit_test(the_least_bound_does_not_hold_its_own_worker),
        cmocka_unit_test(a_letter_holds_the_others_at_its_effect_until_it_is_answered),
        cmocka_unit_test(years_of_idle_time_take_one_call),
        cmocka_unit_test(the_horizon_comes_back_when_the_run_slows_down),
        cmocka_unit_test(a_quiet_stretch_that_is_soon_over_leaves_the_horizon_near),
        cmocka_unit_test(a_source_runs_ahead_by_a_few_batches_only),
        cmocka_unit_test(a_sink_sleeps_until_a_batch_is_there_or_its_senders_rest),
        cmocka_unit_test(background_events_run_only_while_a_part_waits),
        cmocka_unit_test(the_others_run_up_to_a_fault_and_the_earliest_counts),
        cmocka_unit_test(a_report_holds_the_higher_tiers_again),
        cmocka_unit_test(a_reply_that_cannot_be_true_is_rejected),
        cmocka_unit_test(a_stamp_heap_agrees_with_a_plain_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
