/* The events of a custom actor, from being scheduled to being done. */
#include "flow/custom/custom.h"

enum {
    PLAN_LIMIT = 10000000,
    /* An instant can have this many events without a delay, and more for each part or earlier
     * event. A hand-over may be a round trip between processes, so it costs more. */
    ALLOWANCE = 1000000,
    ALLOWANCE_PER_CAUSE = 100,
    HAND_OVER_COST = 50,
    EVENTS_ALONE_LIMIT = 10000000,
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_in_agenda(gconstpointer first, gconstpointer second)
{
    const Plan *a = first;
    const Plan *b = second;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    if (a->priority != b->priority)
        return COMPARE(a->priority, b->priority);
    return COMPARE(a->handle, b->handle);
}

/* Only a generate has no part, and only its storage is the destination. */
static int compare_at_destination(gconstpointer first, gconstpointer second)
{
    const Plan *a = first;
    const Plan *b = second;
    if (a->priority != b->priority)
        return COMPARE(a->priority, b->priority);
    if (a->storage != b->storage)
        return COMPARE(storage_number(a->storage), storage_number(b->storage));
    if (a->held != b->held)
        return held_compare(a->held, b->held);
    return COMPARE(a->handle, b->handle);
}

void destination_start(Destination *destination, TaktPlace place)
{
    destination->place = place;
    destination->waiting = g_tree_new(compare_at_destination);
    destination->refused = g_tree_new(compare_at_destination);
    destination->parked = g_tree_new(compare_at_destination);
}

void destination_stop(Destination *destination)
{
    g_tree_unref(destination->waiting);
    g_tree_unref(destination->refused);
    g_tree_unref(destination->parked);
}

void destination_serve_soon(Custom *custom, Destination *destination)
{
    if (!destination->needs_serving)
        g_queue_push_tail(&custom->to_serve, destination);
    destination->needs_serving = true;
}

void destination_try_again(Custom *custom, Destination *destination)
{
    for (Plan *plan; (plan = tree_first(destination->refused));) {
        plan_move(plan, destination->waiting);
        destination_serve_soon(custom, destination);
    }
}

Plan *destination_next(Destination *destination)
{
    Plan *plan = NULL;
    while ((plan = tree_first(destination->waiting)) && plan->held && plan->held->on_offer)
        plan_move(plan, destination->parked);
    return plan;
}

void plan_move(Plan *plan, GTree *tree)
{
    if (plan->tree)
        g_tree_remove(plan->tree, plan);
    plan->tree = tree;
    if (tree)
        g_tree_insert(tree, plan, plan);
}

static void plan_free(gpointer plan)
{
    g_free(((Plan *)plan)->tag);
    g_free(plan);
}

void plan_end(Custom *custom, Plan *plan)
{
    /* The receiver may be keeping a place for it, or want notice. */
    Destination *to = plan->destination;
    if (to && (plan->tree == to->refused || plan->tree == to->parked))
        destination_serve_soon(custom, to);
    plan_move(plan, NULL);
    if (plan->held)
        g_queue_unlink(&plan->held->plans, &plan->link);
    g_hash_table_remove(custom->plans, GSIZE_TO_POINTER(plan->handle));
}

void agenda_start(Custom *custom)
{
    custom->plans = g_hash_table_new_full(NULL, NULL, NULL, plan_free);
    custom->agenda = g_tree_new(compare_in_agenda);
    custom->maybe_blocked = g_array_new(false, false, sizeof(TaktEvent));
    custom->instant = -1;
}

void agenda_stop(Custom *custom)
{
    g_hash_table_unref(custom->plans);
    g_tree_unref(custom->agenda);
    g_array_unref(custom->maybe_blocked);
    g_queue_clear(&custom->to_serve);
}

void agenda_note_time(Custom *custom)
{
    const Time now = actor_now(&custom->actor);
    if (custom->instant == now)
        return;
    custom->instant = now;
    custom->moves = 0;
    custom->signals_heard = 0;
    custom->allowance = ALLOWANCE + ALLOWANCE_PER_CAUSE * (int64_t)(custom->actor.tally.content +
                                                                    g_tree_nnodes(custom->agenda));
}

void agenda_note_arrival(Custom *custom, const Part *part)
{
    custom->allowance += ALLOWANCE_PER_CAUSE;
    custom->events_alone = 0;
    custom->signals_heard = 0;
    custom->moves = part->moves;
}

/* Whether what the actor writes can come back to it through other custom actors. */
static bool hears_itself(const Custom *custom)
{
    const Model *model = actor_model(&custom->actor);
    const Group *own = custom->actor.group;
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) readers = g_ptr_array_new();
    g_ptr_array_add(readers, (gpointer)own);
    for (guint i = 0; i < readers->len; i++) {
        const SignalInputs *inputs = &((const Group *)readers->pdata[i])->signals;
        for (uint32_t input = 0; input < inputs->count; input++) {
            Group *writer = (Group *)model->actors[inputs->items[input].writer].group;
            if (writer->type == own->type && g_hash_table_add(reached, writer))
                g_ptr_array_add(readers, writer);
        }
    }
    return g_hash_table_contains(reached, own);
}

void agenda_note_signal(Custom *custom)
{
    if (++custom->signals_heard == MOVES_PER_INSTANT && hears_itself(custom))
        custom_fail(
            custom, FAULT_STANDSTILL,
            "its signals go round a loop and never settle: write one of them after a delay");
}

void agenda_note_answer(Custom *custom, bool accepted)
{
    custom->pause = 0;
    custom->allowance -= accepted ? HAND_OVER_COST : 0;
}

static bool within_limits(Custom *custom, Time delay)
{
    if (!custom->begun)
        custom->allowance += ALLOWANCE_PER_CAUSE;
    if (delay == 0 && --custom->allowance < 0)
        custom_fail(
            custom, FAULT_STANDSTILL,
            "its actions go on scheduling events without a delay: give one of them a delay");
    else if (g_hash_table_size(custom->plans) >= PLAN_LIMIT)
        custom_fail(custom, FAULT_LIMIT, "it has %d events scheduled, which is the most allowed",
                    PLAN_LIMIT);
    else if (actor_model(&custom->actor)->run.until == TIME_NEVER &&
             ++custom->events_alone > EVENTS_ALONE_LIMIT)
        custom_fail(custom, FAULT_LIMIT,
                    "it has scheduled %d events with no part coming in, and may never stop: "
                    "give the run an `until`",
                    EVENTS_ALONE_LIMIT);
    return !custom->failed;
}

TaktEvent agenda_add(Custom *custom, Plan plan, Time delay)
{
    if (!within_limits(custom, delay)) {
        g_free(plan.tag);
        return 0;
    }
    Plan *added = g_memdup2(&plan, sizeof plan);
    added->handle = ++custom->serial;
    added->time = actor_now(&custom->actor) + delay;
    added->link.data = added;
    if (added->held)
        g_queue_push_tail_link(&added->held->plans, &added->link);
    g_hash_table_insert(custom->plans, GSIZE_TO_POINTER(added->handle), added);
    plan_move(added, custom->agenda);
    return added->handle;
}

/* Those that follow it to the same place come along, so that the storage's order decides. */
static void line_up(Custom *custom, Plan *plan)
{
    const Plan first = *plan;
    do {
        plan_move(plan, first.destination->waiting);
        if (plan->held)
            g_array_append_val(custom->maybe_blocked, plan->handle);
        plan = tree_first(custom->agenda);
    } while (plan && plan->destination == first.destination && plan->time == first.time &&
             plan->priority == first.priority);
    destination_serve_soon(custom, first.destination);
}

static void carry_out(Custom *custom, Plan *plan)
{
    if (plan->destination) {
        line_up(custom, plan);
        return;
    }
    if (plan->held && plan->held->on_offer) {
        plan_move(plan, NULL);
        return;
    }
    const Plan done = *plan;
    plan->tag = NULL;
    plan_end(custom, plan);
    const ActionCall timer = {.action = ACTION_TIMER,
                              .storage = done.storage ? storage_number(done.storage) : 0,
                              .text = done.tag};
    if (done.kind == TAKT_DESTROY)
        held_destroy(custom, done.held);
    else if (done.kind == TAKT_ITERATE)
        storage_iterate(custom, done.storage, done.tag);
    else if (done.held)
        held_call(custom, done.held, timer);
    else
        custom_call(custom, timer);
    g_free(done.tag);
}

static bool take_step(Custom *custom)
{
    inputs_try_again(custom);
    Destination *destination = g_queue_pop_head(&custom->to_serve);
    if (destination) {
        destination->needs_serving = false;
        if (destination->place.type == TAKT_STORAGE)
            storage_serve(custom, (Storage *)destination);
        else
            output_serve(custom, (Output *)destination);
        return true;
    }
    Plan *plan = tree_first(custom->agenda);
    if (!plan || plan->time > actor_now(&custom->actor))
        return false;
    carry_out(custom, plan);
    return true;
}

static Plan *find_plan(const Custom *custom, const GArray *handles, guint index)
{
    return g_hash_table_lookup(custom->plans,
                               GSIZE_TO_POINTER(g_array_index(handles, TaktEvent, index)));
}

void agenda_run(Custom *custom)
{
    while (!custom->failed && custom->pause == 0 && take_step(custom))
        continue;
    if (custom->failed || custom->pause > 0)
        return;
    inputs_invite(custom);

    GArray *blocked = custom->maybe_blocked;
    while (blocked->len > 0 && !find_plan(custom, blocked, blocked->len - 1))
        g_array_set_size(blocked, blocked->len - 1);
    if (blocked->len > 0)
        actor_defer(&custom->actor, EVENT_BLOCKED);

    const Plan *next = tree_first(custom->agenda);
    const Time wake = next ? next->time : TIME_NEVER;
    if (wake != custom->wake)
        actor_wake_at(&custom->actor, custom->wake = wake);
}

static void report_blocked(Custom *custom, Plan *plan)
{
    Actor *actor = &custom->actor;
    const Plan blocked = *plan;
    const TaktPlace place = blocked.destination->place;
    plan->reported_blocked = true;
    outlet_trace_blocked(actor, blocked.held->part,
                         place.type == TAKT_OUTPUT ? actor->group->to.ids[place.index - 1]
                                                   : actor->id);
    held_call(custom, blocked.held, (ActionCall){.action = ACTION_BLOCKED, .place = place});
    if (actor->group->on_blocked == ON_BLOCKED_DROP && place.type == TAKT_OUTPUT &&
        g_hash_table_contains(custom->plans, GSIZE_TO_POINTER(blocked.handle)))
        held_destroy(custom, blocked.held);
}

void agenda_report_blocked(Custom *custom)
{
    for (guint i = 0; i < custom->maybe_blocked->len; i++) {
        Plan *plan = find_plan(custom, custom->maybe_blocked, i);
        if (plan && !plan->reported_blocked && !plan->held->on_offer)
            report_blocked(custom, plan);
    }
    g_array_set_size(custom->maybe_blocked, 0);
}
