/* The handshake with no sockets: single cases, and a machine behind a link that does its worst. */
#include "equipment/handshake.h"
#include "equipment/puppet.h"
#include "kernel/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { TICK = TIME_SECOND / 20 };

typedef struct {
    DeviceSettings settings;
    Handshake handshake;
    Answer answer;
    GArray *news;
    Time now;
} Rig;

static Call next_call(Rig *rig)
{
    Call call;
    rig->now = MAX(rig->now, handshake_due(&rig->handshake));
    assert_true(handshake_call(&rig->handshake, rig->now, &call));
    return call;
}

static Breach hear(Rig *rig)
{
    return handshake_hear(&rig->handshake, &rig->answer, rig->news);
}

static Breach echo(Rig *rig)
{
    const Call call = next_call(rig);
    rig->answer.beat = call.beat;
    if (call.kind == CALL_HELLO)
        rig->answer.session = call.session;
    return hear(rig);
}

static void command_start(Rig *rig, uint32_t part)
{
    handshake_command(&rig->handshake, &(Call){.kind = CALL_START, .part = part}, 0);
}

static int make_rig(void **state)
{
    Rig *rig = *state = g_new0(Rig, 1);
    rig->settings.silence = 10 * TIME_SECOND;
    rig->news = g_array_new(FALSE, FALSE, sizeof(ReportKind));
    rig->answer = (Answer){.accepted = 41, .done = 41, .downs = 3, .ups = 3};
    handshake_init(&rig->handshake, &rig->settings, UINT64_C(0x123456789));
    return 0;
}

static int make_greeted_rig(void **state)
{
    make_rig(state);
    echo(*state);
    echo(*state);
    return ((Rig *)*state)->handshake.stage != STAGE_READY;
}

static int free_rig(void **state)
{
    Rig *rig = *state;
    handshake_clear(&rig->handshake);
    g_array_unref(rig->news);
    g_free(rig);
    return 0;
}

static void an_answer_from_before_this_run_does_not_count(void **state)
{
    Rig *rig = *state;
    const uint32_t beat = next_call(rig).beat;
    const uint32_t others[] = {0, beat - 1, beat + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        rig->answer.beat = others[i];
        assert_int_equal(hear(rig), BREACH_NONE);
        assert_int_equal(next_call(rig).session, 0);
        rig->handshake.beat = beat;
    }
}

static void a_busy_machine_is_not_even_greeted(void **state)
{
    Rig *rig = *state;
    Call call;
    rig->answer.done--;
    command_start(rig, 1);
    assert_int_equal(echo(rig), BREACH_BUSY);
    assert_false(handshake_farewell(&rig->handshake, &call));
}

static void a_start_is_repeated_only_once_the_device_says_it_lacks_it(void **state)
{
    Rig *rig = *state;
    command_start(rig, 7);
    assert_int_equal(next_call(rig).sequence, 42);
    for (int i = 0; i < 9; i++)
        assert_int_equal(next_call(rig).session, 0);
    echo(rig);
    const Call again = next_call(rig);
    assert_int_equal(again.kind, CALL_START);
    assert_int_equal(again.sequence, 42);
    rig->answer.accepted = 42;
    echo(rig);
    assert_int_equal(next_call(rig).kind, CALL_NOTHING);
}

static void a_slow_poll_misses_nothing(void **state)
{
    Rig *rig = *state;
    command_start(rig, 1);
    rig->answer.accepted = rig->answer.done = 42;
    rig->answer.downs += 2;
    rig->answer.ups += 1;
    assert_int_equal(echo(rig), BREACH_NONE);
    const ReportKind expected[] = {REPORT_DOWN, REPORT_UP, REPORT_DONE, REPORT_DOWN};
    assert_int_equal(rig->news->len, G_N_ELEMENTS(expected));
    assert_memory_equal(rig->news->data, expected, sizeof expected);
}

static void counters_that_cannot_be_right_stop_the_run(void **state)
{
    Rig *rig = *state;
    const Answer sound = rig->answer;
    uint32_t *const counters[] = {&rig->answer.accepted, &rig->answer.done, &rig->answer.downs};
    const uint32_t changes[] = {1, 1, UINT32_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++) {
        rig->answer = sound;
        *counters[i] += changes[i];
        assert_int_equal(echo(rig), BREACH_COUNTERS);
    }
    rig->answer.session++;
    assert_int_equal(echo(rig), BREACH_TAKEN_OVER);
}

static void a_stall_of_takt_is_not_silence(void **state)
{
    Rig *rig = *state;
    next_call(rig);
    rig->now += 100 * TIME_SECOND;
    assert_int_equal(handshake_watch(&rig->handshake, rig->now, rig->news), BREACH_NONE);
    for (int i = 0; i < 4; i++)
        next_call(rig);
    assert_int_equal(handshake_watch(&rig->handshake, rig->now, rig->news), BREACH_SILENT);
}

static void a_peer_in_virtual_time_is_held_to_its_promise(void **state)
{
    Rig *rig = *state;
    rig->settings.virtual_time = true;
    handshake_grant(&rig->handshake, 500);
    rig->answer.promise = 500;
    assert_int_equal(echo(rig), BREACH_PROMISE);
    rig->answer.promise = 900;
    assert_int_equal(echo(rig), BREACH_NONE);
    rig->answer.downs++;
    assert_int_equal(hear(rig), BREACH_PROMISE);
}

enum { PARTS = 12, HISTORY = 4096 };

/* All that was ever sent one way. Any of it may come late, again, or never. */
typedef struct {
    Call calls[HISTORY];
    Answer answers[HISTORY];
    uint32_t call_count, answer_count;
    uint64_t random;
    int starts[PARTS + 2];
    uint32_t commanded, finished;
} Trial;

static bool chance(Trial *trial, uint64_t one_in)
{
    return random_below(&trial->random, one_in) == 0;
}

static uint32_t pick(Trial *trial, uint32_t count)
{
    return chance(trial, 4) ? (uint32_t)random_below(&trial->random, count) : count - 1;
}

/* An old HELLO that comes after a restart is the one thing that no link may do. */
static void run_machine(Trial *trial, Puppet *puppet, Time now)
{
    const uint32_t index = pick(trial, trial->call_count);
    const Call *call = &trial->calls[index];
    const bool old_hello = call->kind == CALL_HELLO && index + 1 < trial->call_count;
    const uint32_t accepted = puppet->answer.accepted;
    if (!old_hello && !chance(trial, 3))
        puppet_hear(puppet, call, now);
    trial->starts[puppet->part] += puppet->answer.accepted != accepted;
    puppet_work(puppet, now);
    trial->answers[trial->answer_count++] = puppet->answer;
}

static Breach run_trial(Rig *rig, Trial *trial, bool restarts)
{
    const Habits habits = {.cycle = 3 * TICK, .fail_every = 3, .repair = TICK, .quiet = true};
    Puppet puppet = puppet_new(&rig->settings, &habits);
    for (Time now = 0; trial->finished < PARTS && trial->answer_count < HISTORY; now += TICK) {
        if (trial->commanded == trial->finished && chance(trial, 8))
            command_start(rig, ++trial->commanded);
        trial->call_count += handshake_call(&rig->handshake, now, &trial->calls[trial->call_count]);
        if (restarts && chance(trial, 150))
            puppet = puppet_new(&rig->settings, &habits);
        run_machine(trial, &puppet, now);
        rig->answer = trial->answers[pick(trial, trial->answer_count)];
        g_array_set_size(rig->news, 0);
        const Breach breach = chance(trial, 3) ? BREACH_NONE : hear(rig);
        if (breach != BREACH_NONE)
            return breach;
        for (guint i = 0; i < rig->news->len; i++)
            if (g_array_index(rig->news, ReportKind, i) == REPORT_DONE)
                assert_int_equal(trial->starts[++trial->finished], 1);
    }
    return BREACH_NONE;
}

static void no_part_starts_twice_whatever_the_link_does(void **state)
{
    Rig *rig = *state;
    int stopped = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        g_autofree Trial *trial = g_new0(Trial, 1);
        const bool restarts = seed % 2;
        trial->random = seed;
        handshake_clear(&rig->handshake);
        handshake_init(&rig->handshake, &rig->settings, random_mix(seed));
        const Breach breach = run_trial(rig, trial, restarts);
        assert_true(breach == BREACH_NONE ? trial->finished == PARTS : restarts);
        for (int part = 1; part <= PARTS; part++)
            assert_in_range(trial->starts[part], 0, 1);
        stopped += breach == BREACH_RESTARTED;
    }
    assert_in_range(stopped, 1, 499);
}

int main(void)
{
#define FRESH(test) cmocka_unit_test_setup_teardown(test, make_rig, free_rig)
#define GREETED(test) cmocka_unit_test_setup_teardown(test, make_greeted_rig, free_rig)
    const struct CMUnitTest tests[] = {
        FRESH(an_answer_from_before_this_run_does_not_count),
        FRESH(a_busy_machine_is_not_even_greeted),
        GREETED(a_start_is_repeated_only_once_the_device_says_it_lacks_it),
        GREETED(a_slow_poll_misses_nothing),
        GREETED(counters_that_cannot_be_right_stop_the_run),
        GREETED(a_stall_of_takt_is_not_silence),
        GREETED(a_peer_in_virtual_time_is_held_to_its_promise),
        FRESH(no_part_starts_twice_whatever_the_link_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
