/* Keeps track of what each worker can still do, and of the mail that waits for it. */
#include "cluster/clock/coordinator_state.h"

#define NO_OUTLOOK ((Outlook){STAMP_NEVER, STAMP_NEVER})

/* Larger batches cost fewer messages, and smaller ones less memory in each of many processes. */
enum { ALL_BATCHES = 16384, SMALLEST_BATCH = 512, LARGEST_BATCH = 8192 };

/* A worker takes several batches in one call, and the clock moves only when it replies. Those that
 * feed it must have the lead to go on meanwhile. Many workers keep the cores busy without it. */
enum { SPARE_LEAD = 16 };

static Outlook outlook_min(Outlook a, Outlook b)
{
    return (Outlook){stamp_min(a.next, b.next), stamp_min(a.bound, b.bound)};
}

static Stamp stamp_max(Stamp a, Stamp b)
{
    return stamp_before(a, b) ? b : a;
}

static bool has_mail(const WorkerState *state)
{
    return state->mail.next.time != TIME_NEVER;
}

static void stand_in(WorkerState *state, uint32_t worker, StampHeap *queue, Stamp stamp)
{
    if (state->queue && state->queue != queue)
        stamp_heap_remove(state->queue, worker);
    state->queue = queue;
    stamp_heap_set(queue, worker, stamp);
}

void coordinator_queue_up(Coordinator *coordinator, uint32_t worker)
{
    WorkerState *state = &coordinator->workers[worker];
    const Stamp next = coordinator_next_at(coordinator, worker);
    /* Whoever holds the clock back is never held itself. */
    const Stamp hold = stamp_min(state->marks[state->oldest_mark], next);
    if (!coordinator->options.has_until && !state->alive && !has_mail(state) &&
        next.time > coordinator->alive_until)
        stand_in(state, worker, &coordinator->dormant, next);
    else if (stamp_before(coordinator_next(coordinator), hold))
        stand_in(state, worker, &coordinator->held, hold);
    else
        stand_in(state, worker, &tier_of(coordinator, worker)->ready, next);
}

static void note_outlook(Coordinator *coordinator, uint32_t worker)
{
    const WorkerState *state = &coordinator->workers[worker];
    const Outlook outlook = outlook_min(state->own, state->mail);
    stamp_heap_set(&coordinator->everyone, worker, outlook.next);
    stamp_heap_set(&tier_of(coordinator, worker)->bounds, worker, outlook.bound);
    if (!coordinator_awaits(coordinator, worker))
        coordinator_queue_up(coordinator, worker);
}

static void free_bundle(gpointer bundle)
{
    g_free((void *)((Bundle *)bundle)->mail);
}

Coordinator *coordinator_new(const CoordinatorOptions *options)
{
    const Plan *plan = options->plan;
    const uint32_t count = plan->placement.worker_count;
    uint32_t *places = g_new0(uint32_t, 3 * (size_t)count);
    const StampHeap by_bound = {.places = places + count}, queue = {.places = places + 2 * count};
    Coordinator *coordinator = g_new(Coordinator, 1);
    *coordinator = (Coordinator){
        .options = *options,
        .placement = &plan->placement,
        .workers = g_new0(WorkerState, count),
        .tiers = g_new(Tier, plan->tier_count),
        .places = places,
        .batch =
            CLAMP(ALL_BATCHES / count / (options->traced ? 2 : 1), SMALLEST_BATCH, LARGEST_BATCH),
        .lead = MIN(plan->tier_count + 2 + (options->traced ? 0 : SPARE_LEAD / count), LEAD_LIMIT),
        .everyone = {.places = places},
        .called = queue,
        .held = queue,
        .dormant = queue,
        .unheard = count,
        .fault_limit = STAMP_NEVER,
        .span = TIME_SECOND,
    };
    for (uint32_t tier = 0; tier < plan->tier_count; tier++)
        coordinator->tiers[tier] = (Tier){.bounds = by_bound, .ready = queue};
    for (uint32_t worker = 0; worker < count; worker++) {
        WorkerState *state = &coordinator->workers[worker];
        state->mail = NO_OUTLOOK;
        state->bundles = g_array_new(FALSE, FALSE, sizeof(Bundle));
        g_array_set_clear_func(state->bundles, free_bundle);
        state->reports = g_array_new(FALSE, FALSE, sizeof(Report));
        stand_in(state, worker, &coordinator->called, state->own.next);
        tier_of(coordinator, worker)->owed++;
        note_outlook(coordinator, worker);
    }
    return coordinator;
}

void coordinator_free(Coordinator *coordinator)
{
    if (!coordinator)
        return;
    for (uint32_t worker = 0; worker < coordinator->placement->worker_count; worker++) {
        g_array_unref(coordinator->workers[worker].bundles);
        g_array_unref(coordinator->workers[worker].reports);
    }
    for (uint32_t tier = 0; tier < coordinator->options.plan->tier_count; tier++) {
        stamp_heap_free(&coordinator->tiers[tier].bounds);
        stamp_heap_free(&coordinator->tiers[tier].ready);
    }
    stamp_heap_free(&coordinator->everyone);
    stamp_heap_free(&coordinator->called);
    stamp_heap_free(&coordinator->held);
    stamp_heap_free(&coordinator->dormant);
    g_free(coordinator->fault.text);
    g_free(coordinator->places);
    g_free(coordinator->tiers);
    g_free(coordinator->workers);
    g_free(coordinator);
}

void coordinator_call(Coordinator *coordinator, uint32_t worker, Call *call)
{
    WorkerState *state = &coordinator->workers[worker];
    call->resets = state->owes_reset;
    call->reset_at = coordinator->reset_at;
    call->bundles = records_of(state->bundles);
    call->reports = records_of(state->reports);
    coordinator->options.call(coordinator->options.context, worker, call);

    g_array_set_size(state->bundles, 0);
    g_array_set_size(state->reports, 0);
    coordinator->with_mail -= has_mail(state);
    state->own = outlook_min(state->own, state->mail);
    state->mail = NO_OUTLOOK;
    state->owes_reset = false;
    state->collecting = call->task != TASK_RUN;
    state->horizon = call->grant.horizon;
    tier_of(coordinator, worker)->owed++;
    stand_in(state, worker, &coordinator->called, state->own.next);
}

static void add_mail(Coordinator *coordinator, uint32_t worker, Outlook outlook)
{
    WorkerState *state = &coordinator->workers[worker];
    coordinator->with_mail += !has_mail(state);
    state->mail = outlook_min(state->mail, outlook);
    note_outlook(coordinator, worker);
}

static bool begins_before(Records records, Stamp stamp)
{
    /* A row and a command both begin with their stamp. */
    return records.count > 0 && stamp_before(*(const Stamp *)records.items, stamp);
}

static const char *check_reply(const Coordinator *coordinator, uint32_t worker, const Reply *reply)
{
    const WorkerState *state = &coordinator->workers[worker];
    if (!coordinator_awaits(coordinator, worker))
        return "nobody asked for it";
    if (state->collecting != (reply->figures != NULL))
        return "it does not answer what was asked";
    if (reply->promise.time != TIME_NEVER && !stamp_before(reply->next, reply->promise))
        return "its promise is not after its next event";
    if (reply->clock > MAX(state->horizon, coordinator->latest))
        return "it has run past its grant";
    if (begins_before(reply->rows, state->own.next) ||
        begins_before(reply->commands, state->own.next))
        return "it breaks its promise: a record is earlier than the next event that it announced";
    const Bundle *bundles = reply->bundles.items;
    for (size_t index = 0; index < reply->bundles.count; index++) {
        const Bundle *bundle = &bundles[index];
        if (stamp_before(bundle->first, state->own.bound))
            return "it breaks its promise: a letter is earlier than its null message allowed";
        if (bundle->worker == worker ||
            tier_of(coordinator, bundle->worker) < tier_of(coordinator, worker))
            return "a letter is for a worker that it has no link to";
    }
    return NULL;
}

static void note_fault(Coordinator *coordinator, const Fault *fault)
{
    Fault *first = &coordinator->fault;
    if (first->kind != FAULT_NONE &&
        !record_before(fault->stamp, fault->actor, first->stamp, first->actor))
        return;
    g_free(first->text);
    *first = *fault;
    first->text = g_strdup(fault->text);
    /* Another actor may fail in the same round. One that could not start lets nothing run. */
    coordinator->fault_limit =
        coordinator_has_started(coordinator) ? stamp_answer(fault->stamp, 0) : stamp_at(0);
    coordinator->alive_until = MAX(coordinator->alive_until, fault->stamp.time);
}

static void note_records(Coordinator *coordinator, uint32_t worker, uint64_t count)
{
    WorkerState *state = &coordinator->workers[worker];
    tier_of(coordinator, worker)->records += count;
    state->unmarked += count;
    if (state->unmarked < coordinator->batch)
        return;
    state->unmarked = 0;
    state->marks[state->oldest_mark] = state->own.next;
    state->oldest_mark = (state->oldest_mark + 1) % coordinator->lead;
}

const char *coordinator_take(Coordinator *coordinator, uint32_t worker, const Reply *reply)
{
    const char *problem = check_reply(coordinator, worker, reply);
    if (problem)
        return problem;

    uint64_t records = reply->rows.count;
    for (size_t index = 0; index < reply->bundles.count; index++) {
        Bundle bundle = ((const Bundle *)reply->bundles.items)[index];
        const uint32_t receiver = bundle.worker;
        bundle.worker = worker;
        bundle.mail = g_memdup2(bundle.mail, bundle.size);
        g_array_append_val(coordinator->workers[receiver].bundles, bundle);
        add_mail(coordinator, receiver, (Outlook){bundle.first, bundle.effect});
        records += bundle.count;
    }
    if (reply->fault.kind != FAULT_NONE)
        note_fault(coordinator, &reply->fault);
    coordinator->unheard -= coordinator->unheard > 0;
    coordinator->latest = MAX(coordinator->latest, reply->clock);
    coordinator->alive_until = MAX(coordinator->alive_until, reply->clock);

    WorkerState *state = &coordinator->workers[worker];
    coordinator->alive += reply->alive - state->alive;
    state->alive = reply->alive;
    /* The effect of a letter that it has not yet read may say more than its own promise. */
    state->own = (Outlook){stamp_max(state->own.next, reply->next),
                           stamp_max(state->own.bound, reply->promise)};
    note_records(coordinator, worker, records);
    tier_of(coordinator, worker)->owed--;
    stamp_heap_remove(g_steal_pointer(&state->queue), worker);
    note_outlook(coordinator, worker);
    return NULL;
}

void coordinator_report(Coordinator *coordinator, const Report *report)
{
    const uint32_t worker = coordinator->placement->worker_of[report->actor];
    const Stamp stamp = stamp_answer(stamp_at(report->time), 0);
    const Outlook outlook = {stamp, stamp_answer(stamp, 0)};
    g_array_append_val(coordinator->workers[worker].reports, *report);
    add_mail(coordinator, worker, outlook);
    /* It is the one thing that no promise foresaw. */
    for (uint32_t tier = 0; tier < coordinator->options.plan->tier_count; tier++)
        coordinator->tiers[tier].open_to = stamp_min(coordinator->tiers[tier].open_to, stamp);
}

void coordinator_reset_statistics(Coordinator *coordinator, Time at)
{
    coordinator->reset_at = at;
    for (uint32_t worker = 0; worker < coordinator->placement->worker_count; worker++)
        coordinator->workers[worker].owes_reset = true;
}

void coordinator_collect(Coordinator *coordinator, Time at, bool final)
{
    Call call = {.task = final ? TASK_COLLECT_FINAL : TASK_COLLECT, .collect_at = at};
    for (uint32_t worker = 0; worker < coordinator->placement->worker_count; worker++)
        coordinator_call(coordinator, worker, &call);
}

bool coordinator_has_started(const Coordinator *coordinator)
{
    return coordinator->unheard == 0;
}

uint32_t coordinator_owed(const Coordinator *coordinator)
{
    return coordinator->called.count;
}

bool coordinator_awaits(const Coordinator *coordinator, uint32_t worker)
{
    return coordinator->workers[worker].queue == &coordinator->called;
}

uint32_t coordinator_laggard(const Coordinator *coordinator)
{
    return stamp_heap_first(&coordinator->called);
}

Stamp coordinator_next(const Coordinator *coordinator)
{
    return stamp_heap_least(&coordinator->everyone);
}

Stamp coordinator_next_at(const Coordinator *coordinator, uint32_t worker)
{
    const WorkerState *state = &coordinator->workers[worker];
    return stamp_min(state->own.next, state->mail.next);
}

Stamp coordinator_settled(const Coordinator *coordinator, Time target)
{
    Stamp settled = coordinator_next(coordinator);
    /* A report may yet bring an event just after the target. */
    if (target != TIME_NEVER)
        settled = stamp_min(settled, stamp_at(target + 1));
    if (coordinator->fault.kind != FAULT_NONE)
        settled = stamp_min(settled, coordinator->fault.stamp);
    return settled;
}

Time coordinator_latest(const Coordinator *coordinator)
{
    return coordinator->latest;
}

Time coordinator_frontier(const Coordinator *coordinator)
{
    Time frontier = coordinator->latest;
    for (uint32_t index = 0; index < coordinator->called.count; index++)
        frontier =
            MAX(frontier, coordinator->workers[coordinator->called.entries[index].worker].horizon);
    return frontier;
}

const Fault *coordinator_fault(const Coordinator *coordinator)
{
    return &coordinator->fault;
}
