/* The cluster's codec: what goes in comes out, and what cannot be true is refused. */
#include "cluster/placement/plan.h"
#include "cluster_scenario.h"
#include "takt.pb-c.h"
#include "wire.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The actors, and their workers. */
enum { CELL, FEED, MILL, OUT, ACTORS };

typedef struct {
    Scenario *scenario;
    Plan *plan;
    Wire *writer, *reader;
    Kernel *kernel; /* of OUT */
    GByteArray *sent;
} Bench;

static void keep(void *sent, const void *bytes, size_t size)
{
    g_byte_array_append(sent, bytes, (guint)size);
}

static int set_up(void **state)
{
    static const uint32_t worker_of[ACTORS] = {CELL, FEED, MILL, OUT};
    Bench *bench = *state = g_new(Bench, 1);
    bench->scenario = scenario_of("actors:\n  cell: {type: determiner, machines: mill, to: out}\n"
                                  "  feed: {type: source, orders: orders.csv, to: cell}\n"
                                  "  mill: {type: machine}\n  out: {type: sink}\n");
    const Model *model = bench->scenario->model;
    bench->plan = plan_new(model, worker_of, ACTORS);
    const Placement *placement = &bench->plan->placement;
    bench->writer = wire_new(model, placement);
    bench->reader = wire_new(model, placement);
    bench->kernel = kernel_new(model, &(KernelOptions){.placement = placement, .worker = OUT});
    bench->sent = g_byte_array_new();
    return 0;
}

static int tear_down(void **state)
{
    Bench *bench = *state;
    g_byte_array_unref(bench->sent);
    kernel_free(bench->kernel);
    wire_free(bench->writer);
    wire_free(bench->reader);
    plan_free(bench->plan);
    scenario_drop(bench->scenario);
    g_free(bench);
    return 0;
}

static bool pass_reply(Bench *bench, const Reply *sent, Reply *received)
{
    g_byte_array_set_size(bench->sent, 0);
    assert_true(wire_send_reply(bench->writer, sent, &(Postbox){keep, bench->sent}));
    return wire_read_reply(bench->reader, MILL, bench->sent->data, bench->sent->len, received);
}

static void assert_problem(const Bench *bench, const char *words)
{
    if (!strstr(wire_problem(bench->reader), words))
        fail_msg("\"%s\" does not say \"%s\"", wire_problem(bench->reader), words);
}

static void assert_refused(Bench *bench, Reply reply, const char *words)
{
    assert_false(pass_reply(bench, &reply, &(Reply){0}));
    assert_problem(bench, words);
}

static void rows_come_through_and_cost_only_what_varies(void **state)
{
    Bench *bench = *state;
    enum { COUNT = 1000 };
    static TraceRow rows[COUNT];
    for (uint32_t index = 0; index < COUNT; index++)
        rows[index] = (TraceRow){{index, 0, 0, 1, index % 3}, 7, FEED, MILL, ACTOR_NONE, TRACE_C2};
    Reply reply;
    assert_true(pass_reply(bench, &(Reply){.rows = {rows, COUNT}}, &reply));
    assert_int_equal(reply.rows.count, COUNT);
    assert_memory_equal(reply.rows.items, rows, sizeof rows);
    /* A time and a counter make 12 bytes a row. */
    assert_in_range(bench->sent->len, 12 * COUNT, 12 * COUNT + 200);
}

static void records_that_do_not_fit_the_model_are_refused(void **state)
{
    Bench *bench = *state;
    const TraceRow rows[] = {
        {.actor = ACTORS}, {.actor = MILL, .event = TRACE_EVENTS}, {.actor = MILL, .peer = ACTORS},
        {.actor = OUT},    {.actor = MILL, .stamp.time = 2},       {.actor = MILL, .stamp.time = 1},
    };
    assert_refused(bench, (Reply){.rows = {&rows[0], 1}}, "Rows.actor is 4");
    assert_refused(bench, (Reply){.rows = {&rows[1], 1}}, "Rows.event");
    assert_refused(bench, (Reply){.rows = {&rows[2], 1}}, "peer");
    assert_refused(bench, (Reply){.rows = {&rows[3], 1}}, "out for an actor of another worker");
    assert_refused(bench, (Reply){.rows = {&rows[4], 2}}, "out of order");
    assert_refused(bench, (Reply){.commands = {&(Command){.actor = MILL}, 1}}, "equipment");
    assert_refused(bench, (Reply){.outcomes = {&(Outcome){.source = FEED, .number = 4}, 1}},
                   "order that does not exist");
    assert_refused(bench, (Reply){.next.time = -5}, "stamp");
    assert_refused(bench, (Reply){.bundles = {&(Bundle){.worker = ACTORS}, 1}}, "worker");
    assert_refused(bench, (Reply){.fault = {.kind = FAULT_LIMIT + 1, .text = ""}}, "fault");
}

static void another_version_and_a_short_column_are_refused(void **state)
{
    Bench *bench = *state;
    Takt__Wire__Stamp stamp = TAKT__WIRE__STAMP__INIT;
    Takt__Wire__Rows rows = TAKT__WIRE__ROWS__INIT;
    rows.n_stamp_time = 3;
    rows.stamp_time = (int64_t[]){1, 2, 3};
    rows.n_actor = 2;
    rows.actor = (uint32_t[]){MILL, MILL};
    Takt__Wire__Reply reply = TAKT__WIRE__REPLY__INIT;
    reply.next = reply.promise = &stamp;
    reply.rows = &rows;
    Takt__Wire__Frame frame = TAKT__WIRE__FRAME__INIT;
    frame.body_case = TAKT__WIRE__FRAME__BODY_REPLY;
    frame.reply = &reply;

    const char *const problems[] = {"Rows.actor has 2 entries for 3", "protocol version"};
    uint8_t bytes[100];
    for (uint32_t newer = 0; newer < 2; newer++) {
        frame.version = TAKT__WIRE__VERSION__VERSION_CURRENT + newer;
        const size_t size = takt__wire__frame__pack(&frame, bytes);
        assert_false(wire_read_reply(bench->reader, MILL, bytes, size, &(Reply){0}));
        assert_problem(bench, problems[newer]);
    }
    assert_false(wire_read_reply(bench->reader, MILL, "\xff", 1, &(Reply){0}));
}

static Letter letter_with(Part *part)
{
    return (Letter){.stamp = {.time = 5, .move = 1},
                    .effect = STAMP_NEVER,
                    .to = OUT,
                    .from = MILL,
                    .kind = EVENT_PART,
                    .payload.part = part};
}

/* As its receiver gets it. */
static Bundle bundle_of(Bench *bench, Letter letter)
{
    g_autoptr(GArray) letters = g_array_new(FALSE, FALSE, sizeof(Letter));
    g_array_append_val(letters, letter);
    g_autoptr(GArray) bundles = g_array_new(FALSE, FALSE, sizeof(Bundle));
    wire_pack_letters(bench->writer, bench->kernel, letters, bundles);
    assert_int_equal(bundles->len, 1);
    Bundle bundle = g_array_index(bundles, Bundle, 0);
    bundle.worker = MILL;
    return bundle;
}

static Part *nested(Kernel *kernel, unsigned depth)
{
    Part *whole = NULL;
    for (unsigned level = 0; level <= depth; level++) {
        Part *part = part_new(kernel);
        part->next = NULL;
        part->members = whole;
        whole = part;
    }
    return whole;
}

static void a_letter_that_cannot_be_true_is_not_delivered(void **state)
{
    Bench *bench = *state;
    Bundle bundle = bundle_of(bench, letter_with(nested(bench->kernel, PART_NESTING_LIMIT + 1)));
    assert_false(wire_deliver(bench->reader, &bundle, bench->kernel, OUT));
    assert_problem(bench, "parts");

    Letter letter = letter_with(NULL);
    letter.kind = EVENT_MACHINE_FREE;
    bundle = bundle_of(bench, letter);
    assert_false(wire_deliver(bench->reader, &bundle, bench->kernel, OUT));
    assert_problem(bench, "does not fit the model");

    bundle = bundle_of(bench, letter_with(nested(bench->kernel, PART_NESTING_LIMIT)));
    Bundle forged = bundle;
    forged.worker = FEED;
    assert_false(wire_deliver(bench->reader, &forged, bench->kernel, OUT));
    assert_problem(bench, "another worker");
    forged = bundle;
    forged.first.time++;
    assert_false(wire_deliver(bench->reader, &forged, bench->kernel, OUT));
    assert_problem(bench, "earlier than its bundle");
    assert_int_equal(kernel_next(bench->kernel).time, TIME_NEVER);

    assert_true(wire_deliver(bench->reader, &bundle, bench->kernel, OUT));
    assert_int_equal(kernel_next(bench->kernel).time, 5);
}

static void a_briefing_must_fit_the_model(void **state)
{
    const Model *model = ((Bench *)*state)->scenario->model;
    Briefing sent = {.seed = UINT64_MAX, .worker_count = 2, .worker_of = (uint32_t[]){0, 1, 1, 0}};
    g_autoptr(GBytes) fitting = briefing_pack(model, &sent);
    g_autofree Briefing *received = briefing_unpack(model, fitting);
    assert_int_equal(received->seed, UINT64_MAX);
    assert_memory_equal(received->worker_of, sent.worker_of, ACTORS * sizeof(uint32_t));

    sent.worker_count = 1;
    g_autoptr(GBytes) too_few = briefing_pack(model, &sent);
    assert_null(briefing_unpack(model, too_few));
}

#define WIRE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WIRE_TEST(rows_come_through_and_cost_only_what_varies),
        WIRE_TEST(records_that_do_not_fit_the_model_are_refused),
        WIRE_TEST(another_version_and_a_short_column_are_refused),
        WIRE_TEST(a_letter_that_cannot_be_true_is_not_delivered),
        WIRE_TEST(a_briefing_must_fit_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
