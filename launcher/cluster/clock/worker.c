#include "cluster/clock/worker.h"

/* Between two looks at what has been written. */
enum { EVENTS_AT_A_TIME = 512 };
/* Letters are packed and unpacked a few at a time, so that they never leave the cache. */
enum { LETTERS_AT_A_TIME = 192 };
/* Microseconds after which it replies once its mail is read, for others may wait for its clock. */
enum { LONGEST_SILENCE = 20000 };

struct Worker {
    const Model *model;
    WorkerSetup setup;
    uint32_t index;
    Postbox postbox;
    Wire *wire;
    Kernel *kernel;
    bool complained;
    bool stuck; /* its next round is the one that failed */

    GArray *packed; /* Bundle, for the next reply */
    /* Of the present call: its bundles, how many are delivered, and for each the earliest stamp
     * from it on. */
    Records bundles;
    size_t delivered;
    GArray *earliest;
};

Worker *worker_new(const Model *model, const WorkerSetup *setup, uint32_t index,
                   const Postbox *postbox)
{
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){.model = model,
                       .setup = *setup,
                       .index = index,
                       .postbox = *postbox,
                       .wire = wire_new(model, &setup->plan->placement),
                       .packed = g_array_new(FALSE, FALSE, sizeof(Bundle)),
                       .earliest = g_array_new(FALSE, FALSE, sizeof(Stamp))};
    return worker;
}

void worker_free(Worker *worker)
{
    kernel_free(g_steal_pointer(&worker->kernel));
    wire_free(worker->wire);
    g_array_unref(worker->packed);
    g_array_unref(worker->earliest);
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
    wire_pack_letters(worker->wire, kernel, output->letters, worker->packed);
    const Reply message = {
        .next = worker->stuck ? STAMP_NEVER : kernel_next(kernel),
        .promise = worker->stuck ? STAMP_NEVER : kernel_promise(kernel),
        .alive = kernel_alive(kernel),
        .clock = kernel_clock(kernel),
        .events = kernel_event_count(kernel),
        .bundles = records_of(worker->packed),
        .rows = in_order(output->rows, sizeof(TraceRow), offsetof(TraceRow, actor)),
        .commands = in_order(output->commands, sizeof(Command), offsetof(Command, actor)),
        .outcomes = records_of(output->outcomes),
        .labels = records_of(output->labels),
        .fault = *kernel_fault(kernel),
        .figures = figures,
    };
    if (!wire_send_reply(worker->wire, &message, &worker->postbox))
        complain(worker, worker->index, wire_problem(worker->wire));
    worker->packed->len = output->rows->len = output->commands->len = output->outcomes->len =
        output->labels->len = 0;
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

static bool deliver_next(Worker *worker)
{
    const Bundle *bundle = (const Bundle *)worker->bundles.items + worker->delivered++;
    if (!wire_deliver(worker->wire, bundle, worker->kernel, worker->index))
        complain(worker, bundle->worker, wire_problem(worker->wire));
    return !worker->complained;
}

static bool has_undelivered(const Worker *worker)
{
    return !worker->complained && worker->delivered < worker->bundles.count;
}

/* Runs for a moment, but not past a letter that it has yet to unpack. False if it can do no more.
 */
static bool run_a_little(Worker *worker, Grant *grant)
{
    Grant now = *grant;
    now.budget = EVENTS_AT_A_TIME;
    if (has_undelivered(worker))
        now.limit = stamp_min(now.limit, g_array_index(worker->earliest, Stamp, worker->delivered));
    const guint first_letter = kernel_output(worker->kernel)->letters->len;
    const KernelStop stop = kernel_run(worker->kernel, &now);
    grant->limit = heed_answers(worker, first_letter, grant->limit);
    /* After any other fault it goes on, for an actor that ran ahead may have failed at a stamp
     * before which letters are still to come. */
    worker->stuck = stop == KERNEL_FAILED &&
                    !stamp_before(kernel_fault(worker->kernel)->stamp, kernel_next(worker->kernel));
    return stop == KERNEL_PAUSED || (has_undelivered(worker) && deliver_next(worker));
}

static void run(Worker *worker, Grant grant)
{
    const KernelOutput *output = kernel_output(worker->kernel);
    const gint64 reply_at = g_get_monotonic_time() + LONGEST_SILENCE;
    uint64_t packed = 0;
    while (run_a_little(worker, &grant)) {
        if (output->letters->len >= LETTERS_AT_A_TIME) {
            packed += output->letters->len;
            wire_pack_letters(worker->wire, worker->kernel, output->letters, worker->packed);
        }
        if (packed + output->letters->len + output->rows->len >= grant.budget ||
            (!has_undelivered(worker) && g_get_monotonic_time() >= reply_at))
            break;
    }
}

static void collect(Worker *worker, Time at, bool final)
{
    Figures *figures = figures_new(worker->model->actor_count);
    kernel_collect(worker->kernel, at, final, figures);
    reply(worker, wire_pack_figures(worker->wire, figures, kernel_actors(worker->kernel)));
    figures_free(figures);
}

static void take_mail(Worker *worker, const Call *call)
{
    worker->bundles = call->bundles;
    worker->delivered = 0;
    g_array_set_size(worker->earliest, (guint)call->bundles.count);
    Stamp earliest = STAMP_NEVER;
    for (size_t index = call->bundles.count; index-- > 0;) {
        earliest = stamp_min(earliest, ((const Bundle *)call->bundles.items)[index].first);
        g_array_index(worker->earliest, Stamp, index) = earliest;
    }
    const Report *reports = call->reports.items;
    for (size_t index = 0; index < call->reports.count && !worker->complained; index++)
        if (!kernel_report(worker->kernel, &reports[index]))
            complain(worker, WIRE_COORDINATOR, "a report is for another worker or for the past");
}

void worker_answer(Worker *worker, const void *bytes, size_t size)
{
    if (worker->complained)
        return;
    Call call;
    if (!wire_read_call(worker->wire, bytes, size, &call)) {
        complain(worker, WIRE_COORDINATOR, wire_problem(worker->wire));
        return;
    }
    kernel_set_trace(worker->kernel, call.trace);
    if (call.resets)
        kernel_reset_statistics(worker->kernel, call.reset_at);
    take_mail(worker, &call);
    if (call.task == TASK_RUN && !worker->complained)
        run(worker, call.grant);
    while (has_undelivered(worker))
        deliver_next(worker);
    if (worker->complained)
        return;
    if (call.task == TASK_RUN)
        reply(worker, NULL);
    else
        collect(worker, call.collect_at, call.task == TASK_COLLECT_FINAL);
}

ActorId worker_position(const Worker *worker, Stamp *stamp)
{
    return worker->kernel ? kernel_position(worker->kernel, stamp) : ACTOR_NONE;
}
