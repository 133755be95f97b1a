/* Any bytes, as a worker's reply, as the coordinator's call, and as a briefing. */
#include "../unit/cluster_scenario.h"
#include "cluster/clock/coordinator.h"
#include "cluster/merger.h"

static const char model_text[] = "run: {until: 20, group_by: colour}\n"
                                 "actors:\n"
                                 "  cell: {type: determiner, machines: mill, to: pack}\n"
                                 "  feed: {type: source, orders: orders.csv, to: cell,\n"
                                 "         attributes: {colour: {choice: [red, 2]}}}\n"
                                 "  mill: {type: machine, count: 2}\n"
                                 "  out: {type: sink}\n"
                                 "  pack: {type: batch, size: 2, to: out}\n";

enum { WORKERS = 2 };
static const uint32_t worker_of[] = {0, 0, 0, 1, 0, 1};
static const Model *model;
static const Plan *plan;

/* Reads what the trace file would. */
static void use_rows(void *context, const TraceRow *rows, size_t count)
{
    (void)context;
    for (const TraceRow *row = rows; row < rows + count; row++) {
        g_assert(row->actor < model->actor_count && row->event < TRACE_EVENTS);
        g_assert(row->part_number == 0 || row->part_source < model->actor_count);
    }
}

static void pass_on(void *wire, uint32_t worker, Call *call)
{
    (void)wire;
    g_assert(worker < WORKERS && call->grant.limit.time >= 0);
}

static void read_as_reply(Wire *wire, uint32_t sender, const uint8_t *bytes, size_t size)
{
    Reply reply;
    if (!wire_read_reply(wire, sender, bytes, size, &reply))
        return;
    if (reply.figures) {
        Figures *figures = figures_new(model->actor_count);
        wire_add_figures(wire, sender, g_steal_pointer(&reply.figures), figures);
        figures_free(figures);
    }
    Coordinator *coordinator =
        coordinator_new(&(CoordinatorOptions){.plan = plan, .call = pass_on});
    const Reply waiting = {.promise.move = 1, .alive = true};
    for (uint32_t worker = 0; worker < WORKERS; worker++)
        coordinator_take(coordinator, worker, &waiting);
    coordinator_dispatch(coordinator, TIME_NEVER, 0);
    if (!coordinator_take(coordinator, sender, &reply)) {
        coordinator_take(coordinator, 1 - sender, &(Reply){STAMP_NEVER, STAMP_NEVER, .clock = 0});
        const Course course = coordinator_dispatch(coordinator, TIME_NEVER, 0);
        g_assert(course != COURSE_RUNNING || coordinator_owed(coordinator) > 0);
        Merger *merger = merger_new(&(EngineOutput){.rows = use_rows});
        merger_take(merger, &reply);
        merger_release(merger, STAMP_NEVER);
        merger_free(merger);
    }
    coordinator_free(coordinator);
}

static void read_as_call(Wire *wire, uint32_t receiver, const uint8_t *bytes, size_t size)
{
    Call call;
    if (!wire_read_call(wire, bytes, size, &call))
        return;
    Kernel *kernel =
        kernel_new(model, &(KernelOptions){.placement = &plan->placement, .worker = receiver});
    for (size_t index = 0; index < call.bundles.count; index++)
        wire_deliver(wire, (const Bundle *)call.bundles.items + index, kernel, receiver);
    for (size_t index = 0; index < call.reports.count; index++)
        kernel_report(kernel, (const Report *)call.reports.items + index);
    kernel_free(kernel);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const Scenario *scenario;
    if (!scenario) {
        scenario = scenario_of(model_text);
        model = scenario->model;
        plan = plan_new(model, worker_of, WORKERS);
    }
    Wire *wire = wire_new(model, &plan->placement);
    for (uint32_t worker = 0; worker < WORKERS; worker++) {
        read_as_reply(wire, worker, bytes, size);
        read_as_call(wire, worker, bytes, size);
    }
    wire_free(wire);

    g_autoptr(GBytes) packed = g_bytes_new_static(bytes, size);
    g_autofree Briefing *briefing = briefing_unpack(model, packed);
    if (briefing)
        plan_free(plan_new(model, briefing->worker_of, briefing->worker_count));
    return 0;
}
