/* Workers and the coordinator in one process, with random placements and a random order of
 * delivery. Each run must equal that of a single kernel. */
#include "cluster/clock/coordinator.h"
#include "cluster/clock/worker.h"
#include "cluster/merger.h"
#include "cluster_scenario.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { TRIALS = 25, WORKERS = 12 };

typedef struct {
    GQueue calls, replies; /* GBytes */
    Worker *process;
} Link;

typedef struct {
    const Model *model;
    GRand *random;
    Briefing briefing;
    Plan *plan;
    Link links[WORKERS];
    Wire *wire;
    Coordinator *coordinator;
    Merger *merger;
    Figures *figures;
    int64_t effort;
} Network;

static void write_rows(void *text, const TraceRow *rows, size_t count)
{
    for (const TraceRow *row = rows; row < rows + count; row++)
        g_string_append_printf(text, "%ld %u %u %u:%lu %u\n", row->stamp.time, row->actor,
                               row->event, row->part_source, row->part_number, row->peer);
}

static void write_figures(GString *text, const Figures *figures)
{
    g_string_append_printf(text, "at %ld: %lu %lu %lu\n", figures->time, figures->created,
                           figures->parts.in_system, (uint64_t)figures->parts.flow_time);
    for (guint index = 0; index < figures->groups->len; index++) {
        const PartFigures *group = figures->groups->pdata[index];
        g_string_append_printf(text, "%lu %lu\n", group->finished, group->in_system);
    }
    for (ActorId id = 0; id < figures->actor_count; id++) {
        const ActorFigures *actor = &figures->actors[id];
        g_string_append_printf(text, "%lu %lu %a %ld\n", actor->entered, actor->max_content,
                               actor->area, actor->spent[SHARE_BUSY]);
    }
}

/* It stops at `pause`, to reset the statistics. */
static char *run_alone(const Scenario *scenario, uint64_t seed, Time pause)
{
    GString *text = g_string_new(NULL);
    const EngineOptions options = {.processes = 1,
                                   .seed = seed,
                                   .trace = TRACE_PARTS,
                                   .output = {.rows = write_rows, .context = text}};
    Engine *engine = engine_start(scenario, &options, NULL);
    EngineProgress progress = ENGINE_PAUSED;
    while (progress == ENGINE_PAUSED)
        progress = engine_advance(engine, pause, NULL);
    if (progress == ENGINE_REACHED) {
        engine_reset_statistics(engine);
        do
            progress = engine_advance(engine, TIME_NEVER, NULL);
        while (progress == ENGINE_PAUSED);
    }
    Figures *figures = figures_new(scenario->model->actor_count);
    if (progress != ENGINE_FAILED && engine_collect(engine, true, figures, NULL))
        write_figures(text, figures);
    figures_free(figures);
    engine_stop(engine);
    return g_string_free(text, FALSE);
}

static void enqueue(void *queue, const void *bytes, size_t size)
{
    g_queue_push_tail(queue, g_bytes_new(bytes, size));
}

static void send_call(void *context, uint32_t worker, Call *call)
{
    Network *network = context;
    call->trace = TRACE_PARTS;
    call->grant.budget = (uint64_t)g_rand_int_range(network->random, 1, 600);
    const Postbox postbox = {enqueue, &network->links[worker].calls};
    assert_true(wire_send_call(network->wire, call, &postbox));
}

static void take_reply(Network *network, uint32_t worker, const void *bytes, size_t size)
{
    Reply reply;
    if (!wire_read_reply(network->wire, worker, bytes, size, &reply))
        fail_msg("%s", wire_problem(network->wire));
    const char *problem =
        reply.complaint ? reply.complaint : coordinator_take(network->coordinator, worker, &reply);
    if (problem)
        fail_msg("%s", problem);
    if (reply.figures)
        assert_true(wire_add_figures(network->wire, worker, reply.figures, network->figures));
    merger_take(network->merger, &reply);
}

static void deliver_one(Network *network)
{
    const uint32_t count = network->briefing.worker_count;
    const uint32_t first = g_rand_int(network->random) % count;
    for (uint32_t step = 0; step < count; step++) {
        const uint32_t worker = (first + step) % count;
        Link *link = &network->links[worker];
        const bool is_call = link->calls.length > 0;
        g_autoptr(GBytes) message = g_queue_pop_head(is_call ? &link->calls : &link->replies);
        if (!message)
            continue;
        size_t size = 0;
        const void *bytes = g_bytes_get_data(message, &size);
        if (is_call)
            worker_answer(link->process, bytes, size);
        else
            take_reply(network, worker, bytes, size);
        return;
    }
    fail_msg("the run hangs");
}

static Course run_to(Network *network, Time target)
{
    for (;; deliver_one(network)) {
        network->effort += g_rand_int_range(network->random, 0, 20000);
        const Course course = coordinator_dispatch(network->coordinator, target, network->effort);
        merger_release(network->merger, coordinator_settled(network->coordinator, target));
        if (course != COURSE_RUNNING)
            return course;
    }
}

static void run_network(Network *network, Time pause, GString *text)
{
    Time end = MIN(pause, network->model->run.until);
    Course course = run_to(network, end);
    if (course == COURSE_REACHED) {
        coordinator_reset_statistics(network->coordinator, end);
        end = network->model->run.until;
        course = run_to(network, end);
    }
    if (course == COURSE_FAULTED)
        return;
    if (course == COURSE_DRAINED)
        end = coordinator_latest(network->coordinator);
    network->figures = figures_new(network->model->actor_count);
    coordinator_collect(network->coordinator, end, true);
    while (coordinator_owed(network->coordinator) > 0)
        deliver_one(network);
    write_figures(text, network->figures);
    figures_free(network->figures);
}

/* By the graph in half of the trials, and blindly in the others. */
static uint32_t *place_somehow(const Model *model, GRand *random, uint32_t *count)
{
    const uint32_t wanted = (uint32_t)g_rand_int_range(random, 2, WORKERS + 1);
    uint32_t *worker_of = place_actors(model, wanted, NULL, count);
    for (ActorId left = g_rand_boolean(random) ? model->actor_count : 0; left > 1; left--) {
        const ActorId other = g_rand_int(random) % left;
        const uint32_t worker = worker_of[other];
        worker_of[other] = worker_of[left - 1];
        worker_of[left - 1] = worker;
    }
    return worker_of;
}

static char *run_apart(const Model *model, uint64_t seed, Time pause)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    uint32_t count = 0;
    g_autofree uint32_t *worker_of = place_somehow(model, random, &count);
    Network network = {
        .model = model,
        .random = random,
        .briefing = {.seed = seed, .trace = TRACE_PARTS, .worker_count = count},
        .plan = plan_new(model, worker_of, count),
        .merger = merger_new(&(EngineOutput){.rows = write_rows, .context = text}),
    };
    network.wire = wire_new(model, &network.plan->placement);
    network.coordinator = coordinator_new(&(CoordinatorOptions){
        network.plan, model->run.until != TIME_NEVER, false, send_call, &network, true});
    const WorkerSetup setup = {&network.briefing, network.plan};
    for (uint32_t worker = 0; worker < count; worker++) {
        Link *link = &network.links[worker];
        link->process = worker_new(model, &setup, worker, &(Postbox){enqueue, &link->replies});
        worker_begin(link->process);
    }
    run_network(&network, pause, text);

    for (uint32_t worker = 0; worker < count; worker++)
        worker_free(network.links[worker].process);
    coordinator_free(network.coordinator);
    merger_free(network.merger);
    wire_free(network.wire);
    plan_free(network.plan);
    return g_string_free(text, FALSE);
}

static void assert_same_everywhere(const Scenario *scenario)
{
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        const Time pause = (Time)(seed * seed) * TIME_SECOND / 2;
        g_autofree char *alone = run_alone(scenario, seed, pause);
        g_autofree char *apart = run_apart(scenario->model, seed, pause);
        size_t same = 0;
        while (alone[same] && alone[same] == apart[same])
            same++;
        const size_t shown = same - MIN(same, 60);
        if (alone[same] != apart[same])
            fail_msg("seed %lu gives\n%.200s\ninstead of\n%.200s", seed, apart + shown,
                     alone + shown);
    }
}

static void agrees_with_one_kernel(void **model)
{
    Scenario *scenario = scenario_of(*model);
    assert_same_everywhere(scenario);
    scenario_drop(scenario);
}

static char cells_in_a_ring[] =
    "run: {until: 400, group_by: kind}\nactors:\n"
    "  feed: {type: source, interval: {exponential: 2}, to: cell,\n"
    "         attributes: {kind: {choice: [red, blue, 3]}}}\n"
    "  cell: {type: determiner, machines: mill, to: belt}\n"
    "  mill: {type: machine, count: 3, process_time: {exponential: 3}}\n"
    "  belt: {type: delay, time: {uniform: [4, 9]}, to: finish}\n"
    "  finish: {type: determiner, machines: lathe, to: check}\n"
    "  lathe: {type: machine, count: 2, process_time: {choice: [0, 1, 2]}}\n"
    "  check: {type: output_switch, select: {weights: [4, 1]}, to: [out, back]}\n"
    "  back: {type: delay, time: 5, to: cell}\n"
    "  out: {type: sink}\n";

static char a_shop_that_drains_among_failures_and_shifts[] =
    "actors:\n"
    "  feed: {type: source, interval: {choice: [0, 1, 40]}, limit: 20, to: cell}\n"
    "  jobs: {type: source, orders: orders.csv, to: cell}\n"
    "  cell: {type: determiner, machines: mill, capacity: 3, to: rack}\n"
    "  mill: {type: machine, count: 2, process_time: 4,\n"
    "         failures: {between: {exponential: 9}, repair: 3, counts: calendar, part: release}}\n"
    "  rack: {type: queue, capacity: 2, to: oven}\n"
    "  oven: {type: machine, process_time: 2, shifts: {period: 30, working: [[0, 12]]}}\n";

static char a_flood_of_batches_that_hold_pallets[] =
    "actors:\n"
    "  feed: {type: source, interval: 0.25, limit: 900, backlog: true, to: belt,\n"
    "         attributes: {size: {uniform: [1, 2]}}}\n"
    "  belt: {type: delay, time: {exponential: 3}, to: load}\n"
    "  pallets: {type: resource, amount: 9}\n"
    "  load: {type: acquire, resource: pallets, to: pack}\n"
    "  pack: {type: batch, size: 3, to: wash}\n"
    "  wash: {type: delay, time: 1, to: unpack}\n"
    "  unpack: {type: unbatch}\n";

static char a_fault_behind_machines_that_run_ahead[] =
    "run: {until: 900}\nactors:\n"
    "  feed: {type: source, interval: 1, to: cell}\n"
    "  cell: {type: determiner, machines: mill, to: belt}\n"
    "  mill: {type: machine, count: 5, process_time: {exponential: 4},\n"
    "         set: {wear: {uniform: [0, 1]}}}\n"
    "  belt: {type: delay, time: {lua: 'part.wear < 0.99 and 1 or error(\"worn\")'}}\n";

static char an_actor_that_comes_to_hold_too_many[] =
    "run: {until: 900, max_parts: 9}\nactors:\n"
    "  feed: {type: source, interval: {choice: [0, 1, 2]}, to: belt}\n"
    "  belt: {type: delay, time: {choice: [2, 3]}, to: cell}\n"
    "  cell: {type: determiner, machines: mill}\n"
    "  mill: {type: machine, count: 4, process_time: {choice: [2, 3, 4]}}\n";

static char a_run_past_the_end_of_the_clock[] =
    "actors:\n"
    "  feed: {type: source, interval: 900000 d, limit: 9, to: cell}\n"
    "  cell: {type: determiner, machines: mill}\n"
    "  mill: {type: machine, count: 2, process_time: {uniform: [1 d, 900000 d]}}\n";

#define MODEL_TEST(model)                                                                          \
    {                                                                                              \
#model, agrees_with_one_kernel, NULL, NULL, model                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODEL_TEST(cells_in_a_ring),
        MODEL_TEST(a_shop_that_drains_among_failures_and_shifts),
        MODEL_TEST(a_flood_of_batches_that_hold_pallets),
        MODEL_TEST(a_fault_behind_machines_that_run_ahead),
        MODEL_TEST(an_actor_that_comes_to_hold_too_many),
        MODEL_TEST(a_run_past_the_end_of_the_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
