/* The engine with real worker processes: equipment, and recovery at chosen moments. */
#include "cluster/engine.h"
#include "cluster_scenario.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>

#include <cmocka.h>

static const char cell[] = "actors:\n"
                           "  feed: {type: source, interval: 4, limit: 40, to: cell}\n"
                           "  jobs: {type: source, orders: orders.csv, to: cell}\n"
                           "  cell: {type: determiner, machines: mill, to: out}\n"
                           "  mill: {type: machine, count: 2, process_time: {uniform: [5, 9]}}\n"
                           "  out: {type: sink}\n";

/* All that came out of a run. */
typedef struct {
    Engine *engine;
    GString *rows, *commands, *figures;
    GArray *reports; /* that the played machine is yet to send */
    unsigned outcomes, notices;
} Run;

static void take_rows(void *context, const TraceRow *rows, size_t count)
{
    for (const TraceRow *row = rows; row < rows + count; row++)
        g_string_append_printf(((Run *)context)->rows, "%ld %u %u %lu\n", row->stamp.time,
                               row->actor, row->event, row->part_number);
}

static void take_commands(void *context, const Command *commands, size_t count)
{
    Run *run = context;
    for (const Command *command = commands; command < commands + count; command++) {
        g_string_append_printf(run->commands, "%ld %lu\n", command->stamp.time,
                               command->part_number);
        const Report done = {.time = command->stamp.time + 6500000,
                             .actor = command->actor,
                             .kind = REPORT_DONE,
                             .part_number = command->part_number,
                             .part_source = command->part_source};
        g_array_append_val(run->reports, done);
    }
}

static void take_outcomes(void *context, const Outcome *outcomes, size_t count)
{
    (void)outcomes;
    ((Run *)context)->outcomes += count;
}

static void take_notice(void *context, const char *text)
{
    ((Run *)context)->notices += strstr(text, "killed by signal 9") != NULL;
}

static Run *run_start(const Scenario *scenario, uint32_t processes)
{
    Run *run = g_new0(Run, 1);
    run->rows = g_string_new(NULL);
    run->commands = g_string_new(NULL);
    run->figures = g_string_new(NULL);
    run->reports = g_array_new(FALSE, FALSE, sizeof(Report));
    const EngineOptions options = {
        .processes = processes,
        .seed = 1,
        .trace = TRACE_PARTS,
        .hosts.local = true,
        .output = {take_rows, take_outcomes, take_commands, take_notice, run},
    };
    run->engine = engine_start(scenario, &options, NULL);
    assert_non_null(run->engine);
    return run;
}

static void run_free(Run *run)
{
    engine_stop(run->engine);
    g_string_free(run->rows, TRUE);
    g_string_free(run->commands, TRUE);
    g_string_free(run->figures, TRUE);
    g_array_unref(run->reports);
    g_free(run);
}

static EngineProgress advance(Run *run, Time target)
{
    EngineProgress progress = ENGINE_PAUSED;
    while (progress == ENGINE_PAUSED)
        progress = engine_advance(run->engine, target, NULL);
    return progress;
}

static void collect(Run *run, const Model *model, bool final)
{
    Figures *figures = figures_new(model->actor_count);
    assert_true(engine_collect(run->engine, final, figures, NULL));
    g_string_append_printf(run->figures, "%ld %ld %lu %lu\n", figures->since, figures->time,
                           figures->created, part_figures_measured(&figures->parts));
    for (ActorId actor = 0; actor < model->actor_count; actor++)
        g_string_append_printf(run->figures, "%lu %a\n", figures->actors[actor].entered,
                               figures->actors[actor].area);
    figures_free(figures);
}

static void kill_a_worker(Run *run, unsigned choice)
{
    const EngineHealth health = engine_health(run->engine);
    assert_int_equal(kill(health.workers[choice % health.worker_count].pid, SIGKILL), 0);
}

/* Second by second, as a paced run goes. A worker dies at each of the `deaths`. */
static void play(Run *run, const Model *model, const int *deaths)
{
    EngineProgress progress = ENGINE_REACHED;
    for (int second = 0; progress == ENGINE_REACHED; second++) {
        while (run->reports->len > 0 &&
               g_array_index(run->reports, Report, 0).time <= second * TIME_SECOND) {
            assert_true(engine_report(run->engine, (Report *)run->reports->data, NULL));
            g_array_remove_index(run->reports, 0);
        }
        progress = advance(run, second * TIME_SECOND);
        if (second == 30)
            engine_reset_statistics(run->engine);
        if (second == *deaths)
            kill_a_worker(run, (unsigned)*deaths++);
        if (second % 20 == 0)
            collect(run, model, false);
    }
    assert_int_equal(progress, ENGINE_DRAINED);
    collect(run, model, true);
}

/* The test plays the device, so nothing connects to its address. */
static Scenario *cell_with_equipment(void)
{
    g_autofree char *text =
        g_strconcat(cell, "equipment:\n  mill-2: {modbus: '127.0.0.1:1'}\n", NULL);
    return scenario_of(text);
}

static void a_recovery_repeats_no_row_command_or_outcome_and_keeps_the_warm_up(void **state)
{
    (void)state;
    Scenario *scenario = cell_with_equipment();
    Run *alone = run_start(scenario, 1), *cluster = run_start(scenario, PROCESSES_EACH);
    play(alone, scenario->model, (const int[]){-1});
    /* In the warm-up, just after it, just before a collection, and late. */
    play(cluster, scenario->model, (const int[]){13, 30, 60, 101, -1});

    assert_true(alone->commands->len > 0);
    assert_string_equal(cluster->commands->str, alone->commands->str);
    assert_string_equal(cluster->rows->str, alone->rows->str);
    assert_string_equal(cluster->figures->str, alone->figures->str);
    assert_int_equal(cluster->outcomes, 3);
    assert_int_equal(cluster->notices, 4);
    assert_int_equal(engine_health(cluster->engine).recoveries, 4);
    assert_int_equal(engine_clock(cluster->engine), engine_clock(alone->engine));
    run_free(cluster);
    run_free(alone);
    scenario_drop(scenario);
}

static void an_advance_with_nothing_due_costs_no_message(void **state)
{
    (void)state;
    Scenario *scenario = scenario_of(cell);
    Run *run = run_start(scenario, PROCESSES_EACH);
    assert_int_equal(advance(run, 0), ENGINE_REACHED);
    const Time next = engine_next_time(run->engine);
    assert_in_range(next, 1000, 3 * TIME_SECOND);
    const uint64_t messages = engine_health(run->engine).messages;
    for (Time time = 1; time < next; time += next / 1000)
        assert_int_equal(advance(run, time), ENGINE_REACHED);
    assert_int_equal(engine_health(run->engine).messages, messages);
    run_free(run);
    scenario_drop(scenario);
}

/* The trickle takes the horizon years past the flood, in which a day has 86 million parts. */
static void a_hurried_run_stops_before_a_worker_that_is_far_ahead(void **state)
{
    (void)state;
    Scenario *scenario = scenario_of(
        "run: {until: 900000 d}\ncluster: {processes: 2, pins: {flood: 1, trickle: 2}}\nactors:\n"
        "  flood: {type: source, start: 30000 d, interval: 1 ms}\n"
        "  trickle: {type: source, interval: 1 h}\n");
    const Time day = 86400 * TIME_SECOND, flood = 30000 * day;
    Engine *engine =
        engine_start(scenario, &(EngineOptions){.processes = 2, .hosts.local = true}, NULL);
    while (engine_clock(engine) <= flood)
        assert_int_equal(engine_advance(engine, TIME_NEVER, NULL), ENGINE_PAUSED);
    Time target = TIME_NEVER;
    do {
        engine_hurry(engine);
        target = MIN(target, engine_frontier(engine));
        assert_in_range(engine_clock(engine), flood, flood + 10 * day);
    } while (engine_advance(engine, target, NULL) == ENGINE_PAUSED);

    Figures *figures = figures_new(scenario->model->actor_count);
    assert_true(engine_collect(engine, true, figures, NULL));
    assert_int_equal(figures->time, target);
    assert_int_equal(figures->created, (target - flood) / 1000 + 1 + target / (day / 24) + 1);
    figures_free(figures);
    engine_stop(engine);
    scenario_drop(scenario);
}

static void losses_without_progress_end_the_run(void **state)
{
    (void)state;
    Scenario *scenario = scenario_of(cell);
    Run *run = run_start(scenario, 2);
    assert_int_equal(advance(run, 9 * TIME_SECOND), ENGINE_REACHED);
    Figures *figures = figures_new(scenario->model->actor_count);
    g_autoptr(GError) error = NULL;
    int losses = 0;
    do {
        assert_in_range(++losses, 1, 20);
        kill_a_worker(run, 0);
    } while (engine_collect(run->engine, false, figures, &error));
    assert_non_null(strstr(error->message, "worker 1 ("));
    assert_non_null(strstr(error->message, "before the run got any further"));
    assert_false(engine_faulted(run->engine));
    figures_free(figures);
    run_free(run);
    scenario_drop(scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recovery_repeats_no_row_command_or_outcome_and_keeps_the_warm_up),
        cmocka_unit_test(an_advance_with_nothing_due_costs_no_message),
        cmocka_unit_test(a_hurried_run_stops_before_a_worker_that_is_far_ahead),
        cmocka_unit_test(losses_without_progress_end_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
