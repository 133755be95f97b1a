/* The state machines of the cell, seen through the rows that a kernel writes. */
#include "kernel/kernel.h"
#include "model/load.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    ModelFiles *files;
    Scenario *scenario;
    const Model *model;
} Fixture;

static Fixture load(const char *text)
{
    Fixture fixture = {.files = model_files_new_sealed()};
    GBytes *bytes = g_bytes_new(text, strlen(text));
    model_files_add(fixture.files, "cell.yaml", bytes);
    g_bytes_unref(bytes);
    GError *error = NULL;
    fixture.scenario =
        scenario_load(&(ModelRequest){.files = fixture.files, .path = "cell.yaml"}, &error);
    assert_string_equal(error ? error->message : "", "");
    fixture.model = fixture.scenario->model;
    return fixture;
}

static void unload(Fixture fixture)
{
    scenario_free(fixture.scenario);
    model_files_free(fixture.files);
}

static const Grant to_the_end = {
    .limit = {.time = TIME_NEVER}, .horizon = TIME_NEVER, .budget = UINT64_MAX};

/* Compares the rows of the cell's events at one actor, each as EVENT(PART'S NUMBER)@SECONDS. */
static void assert_events(const char *text, const char *actor, const char *expected)
{
    const Fixture fixture = load(text);
    Kernel *kernel = kernel_new(fixture.model, &(KernelOptions){.trace = TRACE_PARTS});
    assert_int_equal(kernel_run(kernel, &to_the_end), KERNEL_IDLE);
    const GArray *rows = kernel_output(kernel)->rows;
    GString *found = g_string_new("");
    for (guint i = 0; i < rows->len; i++) {
        const TraceRow *row = &g_array_index(rows, TraceRow, i);
        if (row->actor == model_find_actor(fixture.model, actor) && row->event >= TRACE_O1 &&
            row->event <= TRACE_BREAK)
            g_string_append_printf(found, "%s%s(%d)@%g", found->len > 0 ? " " : "",
                                   trace_event_names[row->event], (int)row->part_number,
                                   time_seconds(row->stamp.time));
    }
    assert_string_equal(found->str, expected);
    g_string_free(found, TRUE);
    kernel_free(kernel);
    unload(fixture);
}

#define CELL(determiner, machine)                                                                  \
    "actors:\n"                                                                                    \
    "  a: {type: source, at: [1, 2], to: det}\n"                                                   \
    "  det: {type: determiner, machines: mill" determiner "}\n"                                    \
    "  mill: {type: machine, process_time: 5" machine "}\n"

static void the_determiner_goes_round_its_three_states(void **state G_GNUC_UNUSED)
{
    assert_events(CELL("", ""), "det", "_O2(0)@1 _O3(1)@1 _O1(1)@1 _O2(0)@6 _O3(2)@6 _O1(2)@6");
}

static void the_machine_and_the_part_go_round_theirs(void **state G_GNUC_UNUSED)
{
    assert_events(CELL("", ""), "mill",
                  "_C2(1)@1 _D2(1)@1 _D3(1)@6 _C1(1)@6 _C2(2)@6 _D2(2)@6 _D3(2)@11 _C1(2)@11");
}

/* The machine is held from 0 and from 6, and the second part asks at 2, 5 and 8. */
static void a_polling_determiner_holds_a_machine_until_a_part_asks(void **state G_GNUC_UNUSED)
{
    assert_events(CELL(", retry: 3", ""), "det",
                  "_O2(0)@0 _O3(1)@1 _O1(1)@1 _O2(0)@6 _O3(2)@8 _O1(2)@8 _O2(0)@13");
}

/* 3 s of the first part are done by 4. It comes back first, for the other 2 s. */
static void a_broken_link_sends_the_part_back_to_wait(void **state G_GNUC_UNUSED)
{
    assert_events(CELL("", ", shifts: {period: 99, working: [[0, 4], [10, 99]], part: release}"),
                  "mill",
                  "_C2(1)@1 _D2(1)@1 break(1)@4 _C2(1)@10 _D2(1)@10 _D3(1)@12 _C1(1)@12 "
                  "_C2(2)@12 _D2(2)@12 _D3(2)@17 _C1(2)@17");
}

static Letter only_letter(Kernel *kernel)
{
    GArray *letters = kernel_output(kernel)->letters;
    assert_int_equal(letters->len, 1);
    const Letter letter = g_array_index(letters, Letter, 0);
    g_array_set_size(letters, 0);
    return letter;
}

static void a_machine_elsewhere_answers_within_its_promise(void **state G_GNUC_UNUSED)
{
    const Fixture fixture = load(CELL("", ""));
    const uint32_t worker_of[] = {0, 0, 1};
    const uint32_t tier[] = {0, 0};
    Time *lookahead = placement_lookaheads(fixture.model, worker_of, 2);
    const Placement placement = {2, worker_of, tier, lookahead};
    Kernel *front = kernel_new(fixture.model, &(KernelOptions){.placement = &placement});
    Kernel *mill =
        kernel_new(fixture.model, &(KernelOptions){.placement = &placement, .worker = 1});

    kernel_run(mill, &to_the_end);
    const Letter request = only_letter(mill);
    assert_true(kernel_deliver(front, &request));
    assert_int_equal(kernel_run(front, &to_the_end), KERNEL_IDLE);
    Letter link = only_letter(front);
    const Stamp completion = stamp_answer(stamp_at(6 * TIME_SECOND), 0);
    assert_true(stamp_equal(link.effect, completion));
    /* The determiner went on to the second part without waiting for the machine. */
    assert_int_equal(kernel_clock(front), 2 * TIME_SECOND);
    assert_false(kernel_deliver(front, &request));

    link.payload.part = part_new(mill);
    link.payload.part->number = 1;
    assert_true(kernel_deliver(mill, &link));
    Grant narrow = to_the_end;
    narrow.limit = stamp_answer(link.stamp, 0);
    kernel_run(mill, &narrow);
    assert_true(stamp_equal(only_letter(mill).stamp, completion));
    assert_true(stamp_equal(kernel_promise(mill), STAMP_NEVER));

    kernel_free(front);
    kernel_free(mill);
    g_free(lookahead);
    unload(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_determiner_goes_round_its_three_states),
        cmocka_unit_test(the_machine_and_the_part_go_round_theirs),
        cmocka_unit_test(a_polling_determiner_holds_a_machine_until_a_part_asks),
        cmocka_unit_test(a_broken_link_sends_the_part_back_to_wait),
        cmocka_unit_test(a_machine_elsewhere_answers_within_its_promise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
