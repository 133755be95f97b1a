#include "cluster/worker.h"

#include "cluster/crew.h"
#include "error.h"

#include <inttypes.h>
#include <stdio.h>

/* Between two looks at what has been written. */
enum { EVENTS_AT_A_TIME = 512 };
/* Microseconds after which it replies in any case, for others may be waiting for its clock. */
enum { LONGEST_SILENCE = 20000 };

struct Worker {
    const Model *model;
    WorkerSetup setup;
    uint32_t index;
    Postbox postbox;
    Wire *wire;
    Kernel *kernel;
    bool failed, complained;
};

Worker *worker_new(const Model *model, const WorkerSetup *setup, uint32_t index,
                   const Postbox *postbox)
{
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){.model = model,
                       .setup = *setup,
                       .index = index,
                       .postbox = *postbox,
                       .wire = wire_new(model, &setup->plan->placement)};
    return worker;
}

void worker_free(Worker *worker)
{
    kernel_free(g_steal_pointer(&worker->kernel));
    wire_free(worker->wire);
    g_free(worker);
}

static void complain(Worker *worker, uint32_t culprit, const char *problem)
{
    g_autofree char *text = g_strdup(problem);
    const Reply reply = {.complaint = text, .culprit = culprit};
    wire_send_reply(worker->wire, &reply, &worker->postbox);
    worker->complained = true;
}

/* For rows and commands, which both begin with their stamp. */
static gint compare_records(gconstpointer a, gconstpointer b, gpointer actor_offset)
{
    const ActorId left = G_STRUCT_MEMBER(ActorId, a, GPOINTER_TO_SIZE(actor_offset));
    const ActorId right = G_STRUCT_MEMBER(ActorId, b, GPOINTER_TO_SIZE(actor_offset));
    if (record_before(*(const Stamp *)a, left, *(const Stamp *)b, right))
        return -1;
    return record_before(*(const Stamp *)b, right, *(const Stamp *)a, left);
}

/* They are in order already, unless an actor ran ahead. */
static Records in_order(GArray *records, size_t size, size_t actor_offset)
{
    gpointer offset = GSIZE_TO_POINTER(actor_offset);
    for (guint index = 1; index < records->len; index++) {
        const char *record = records->data + index * size;
        if (compare_records(record, record - size, offset) < 0) {
            g_array_sort_with_data(records, compare_records, offset);
            break;
        }
    }
    return records_of(records);
}

static void reply(Worker *worker, PackedFigures *figures)
{
    Kernel *kernel = worker->kernel;
    const KernelOutput *output = kernel_output(kernel);
    const Reply message = {
        .next = worker->failed ? STAMP_NEVER : kernel_next(kernel),
        .promise = worker->failed ? STAMP_NEVER : kernel_promise(kernel),
        .alive = kernel_alive(kernel),
        .clock = kernel_clock(kernel),
        .events = kernel_event_count(kernel),
        .bundles = wire_pack_letters(worker->wire, kernel, output->letters),
        .rows = in_order(output->rows, sizeof(TraceRow), offsetof(TraceRow, actor)),
        .commands = in_order(output->commands, sizeof(Command), offsetof(Command, actor)),
        .outcomes = records_of(output->outcomes),
        .fault = *kernel_fault(kernel),
        .figures = figures,
    };
    if (!wire_send_reply(worker->wire, &message, &worker->postbox))
        complain(worker, worker->index, wire_problem(worker->wire));
    output->rows->len = output->commands->len = output->outcomes->len = 0;
}

void worker_begin(Worker *worker)
{
    const Briefing *briefing = worker->setup.briefing;
    const KernelOptions options = {
        .seed = briefing->seed,
        .replication = briefing->replication,
        .placement = &worker->setup.plan->placement,
        .worker = worker->index,
        .trace = briefing->trace,
        .outcomes = briefing->outcomes,
        .part_limit = briefing->part_limit,
    };
    worker->kernel = kernel_new(worker->model, &options);
    reply(worker, NULL);
}

/* The kernel heeds the answers that its letters may get only within one kernel_run. */
static Stamp heed_answers(const Worker *worker, guint first_letter, Stamp limit)
{
    const Placement *placement = &worker->setup.plan->placement;
    const GArray *letters = kernel_output(worker->kernel)->letters;
    for (guint index = first_letter; index < letters->len; index++) {
        const Letter *letter = &g_array_index(letters, Letter, index);
        if (placement->tier[placement->worker_of[letter->to]] == placement->tier[worker->index])
            limit = stamp_min(limit, letter->effect);
    }
    return limit;
}

static void run(Worker *worker, Grant grant)
{
    const KernelOutput *output = kernel_output(worker->kernel);
    const gint64 reply_at = g_get_monotonic_time() + LONGEST_SILENCE;
    const uint64_t batch = grant.budget;
    grant.budget = EVENTS_AT_A_TIME;
    while (!worker->failed) {
        const guint first_letter = output->letters->len;
        const KernelStop stop = kernel_run(worker->kernel, &grant);
        worker->failed = stop == KERNEL_FAILED;
        if (stop != KERNEL_PAUSED || output->letters->len + output->rows->len >= batch ||
            g_get_monotonic_time() >= reply_at)
            break;
        grant.limit = heed_answers(worker, first_letter, grant.limit);
    }
    reply(worker, NULL);
}

static void collect(Worker *worker, Time at, bool final)
{
    Figures *figures = figures_new(worker->model->actor_count);
    kernel_collect(worker->kernel, at, final, figures);
    reply(worker, wire_pack_figures(worker->wire, figures, kernel_actors(worker->kernel)));
    figures_free(figures);
}

static bool take_mail(Worker *worker, const Call *call)
{
    for (size_t index = 0; index < call->bundles.count; index++) {
        const Bundle *bundle = (const Bundle *)call->bundles.items + index;
        if (!wire_deliver(worker->wire, bundle, worker->kernel, worker->index)) {
            complain(worker, bundle->worker, wire_problem(worker->wire));
            return false;
        }
    }
    for (size_t index = 0; index < call->reports.count; index++) {
        const Report *report = (const Report *)call->reports.items + index;
        if (!kernel_report(worker->kernel, report)) {
            complain(worker, WIRE_COORDINATOR, "a report is for another worker or for the past");
            return false;
        }
    }
    return true;
}

void worker_answer(Worker *worker, const void *bytes, size_t size)
{
    if (worker->complained)
        return;
    Call call;
    const WireStatus status = wire_read_call(worker->wire, bytes, size, &call);
    if (status == WIRE_REFUSED)
        complain(worker, WIRE_COORDINATOR, wire_problem(worker->wire));
    if (status != WIRE_WHOLE)
        return;
    kernel_set_trace(worker->kernel, call.trace);
    if (call.resets)
        kernel_reset_statistics(worker->kernel, call.reset_at);
    if (!take_mail(worker, &call))
        return;
    if (call.task == TASK_RUN)
        run(worker, call.grant);
    else
        collect(worker, call.collect_at, call.task == TASK_COLLECT_FINAL);
}

/* The whole stamp is there so that equal words mean the same crash. */
static void describe_crash(void *context, char *text, size_t size)
{
    const Worker *worker = context;
    Stamp stamp = {0};
    const ActorId actor = worker->kernel ? kernel_position(worker->kernel, &stamp) : ACTOR_NONE;
    snprintf(text, size, "%u %" PRId64 " %u %u %u %u", actor, stamp.time, stamp.blocked,
             stamp.fall_back, stamp.choice, stamp.move);
}

bool worker_crash_site(const Model *model, const char *last_words, ActorId *actor, Time *time)
{
    g_auto(GStrv) words = g_strsplit(last_words, " ", 3);
    guint64 id = 0, microseconds = 0;
    if (g_strv_length(words) < 3 ||
        !g_ascii_string_to_unsigned(words[0], 10, 0, ACTOR_NONE, &id, NULL) ||
        !g_ascii_string_to_unsigned(words[1], 10, 0, TIME_NEVER, &microseconds, NULL))
        return false;
    *actor = id < model->actor_count ? (ActorId)id : ACTOR_NONE;
    *time = (Time)microseconds;
    return true;
}

static void send_by_tether(void *tether, const void *bytes, size_t size)
{
    tether_send(tether, bytes, size);
}

static void serve(Tether *tether, const Assignment *assignment, const WorkerSetup *setup)
{
    const Postbox postbox = {send_by_tether, tether, MESSAGE_SIZE_LIMIT / 2};
    Worker *worker = worker_new(assignment->scenario->model, setup, assignment->index, &postbox);
    tether_on_crash(tether, describe_crash, worker);
    worker_begin(worker);
    const void *bytes = NULL;
    size_t size = 0;
    while (tether_receive(tether, &bytes, &size))
        worker_answer(worker, bytes, size);
    tether_on_crash(tether, NULL, NULL);
    worker_free(worker);
}

int worker_run_actors(Tether *tether, const Assignment *assignment)
{
    if (assignment->shared) {
        serve(tether, assignment, assignment->shared);
        return STATUS_ENDED;
    }
    const Model *model = assignment->scenario->model;
    g_autofree Briefing *briefing = briefing_unpack(model, assignment->briefing);
    if (!briefing || assignment->index >= briefing->worker_count)
        return STATUS_FAILED;
    Plan *plan = plan_new(model, briefing->worker_of, briefing->worker_count);
    serve(tether, assignment, &(WorkerSetup){briefing, plan});
    plan_free(plan);
    return STATUS_ENDED;
}
