/* queue: holds parts until they can leave, the best one first.
 *
 * While parts can only leave in the order of entry, they wait behind the outlet in a plain list.
 * With a rule, with drop_oldest, or from the first part that has a patience, they wait on a shelf.
 */
#include "flow/queue.h"

#include "flow/shelf.h"
#include "kernel/departures.h"

enum { PORT_TO, PORT_IMPATIENT };

/* What only a queue with a shelf needs. */
typedef struct {
    Shelf shelf;
    Ticket *present;      /* of the part in the outlet, unless that was there before the shelf */
    bool picks;           /* it is not fifo, so a part leaves by a choice */
    bool has_news;        /* the present part may no longer be the best */
    GArray *rooms;        /* Event: news of room, put off until the pick */
    Time deadline;        /* that the timer is set to */
    PartList antechamber; /* newcomers at a full queue; `holder` is the sender */
    Departures impatient;
} Extras;

typedef struct {
    Actor actor;
    Departures out;
    Inlet inlet;
    Extras *extras;
} Queue;

static const QueueSettings *settings_of(const Queue *queue)
{
    return queue->actor.group->settings;
}

static bool drops_oldest(const QueueSettings *settings)
{
    return settings->when_full == WHEN_FULL_DROP_OLDEST && settings->capacity != UNLIMITED;
}

static bool is_full(const Queue *queue)
{
    return queue->actor.tally.content >= (uint64_t)settings_of(queue)->capacity;
}

static void handle_with_shelf(Actor *actor, const Event *event);

static void put_up_shelf(Queue *queue)
{
    Actor *actor = &queue->actor;
    const QueueSettings *settings = settings_of(queue);
    Extras *extras = queue->extras = g_new0(Extras, 1);
    shelf_start(&extras->shelf, &settings->rule, drops_oldest(settings));
    extras->picks = !rule_is_fifo(&settings->rule);
    extras->rooms = g_array_new(FALSE, FALSE, sizeof(Event));
    extras->deadline = TIME_NEVER;
    outlet_start(&extras->impatient.outlet, actor, &settings->impatient_to, PORT_IMPATIENT);
    while (queue->out.behind.first)
        shelf_add(&extras->shelf, actor, part_list_take(&queue->out.behind), TIME_NEVER);
    actor->handle = handle_with_shelf;
}

HOT_INLINE void enter(Queue *queue, Part *part, ActorId sender)
{
    Actor *actor = &queue->actor;
    stay_begin(actor, part, sender);
    const Time deadline = part->attribute_count ? part_patience_ends(actor, part) : TIME_NEVER;
    if (LIKELY(!queue->extras && deadline == TIME_NEVER)) {
        if (departures_add(&queue->out, actor, part))
            inlet_free_place(&queue->inlet, actor);
        return;
    }
    if (!queue->extras)
        put_up_shelf(queue);
    shelf_add(&queue->extras->shelf, actor, part, deadline);
    queue->extras->has_news = true;
}

static void note_departure(Queue *queue)
{
    Extras *extras = queue->extras;
    if (extras->present)
        shelf_remove(&extras->shelf, g_steal_pointer(&extras->present));
    inlet_free_place(&queue->inlet, &queue->actor);
}

static void send(Queue *queue, Ticket *ticket)
{
    queue->extras->present = ticket;
    if (outlet_send(&queue->out.outlet, &queue->actor, ticket->part))
        note_departure(queue);
}

static void serve_outlet(Queue *queue, const Event *event)
{
    if (outlet_serve(&queue->out.outlet, &queue->actor, event))
        note_departure(queue);
}

static void withdraw_present(Queue *queue)
{
    Ticket *present = g_steal_pointer(&queue->extras->present);
    present->part = outlet_take_back(&queue->out.outlet);
}

/* Step 2. A present part that is still the best keeps its place among those who wait. */
static void pick(Queue *queue)
{
    Extras *extras = queue->extras;
    Outlet *outlet = &queue->out.outlet;
    if (outlet->state == OUTLET_OFFERING)
        return;
    if (extras->present)
        extras->present->part = outlet->part; /* a refusal may have brought it back elsewhere */
    Ticket *best = shelf_best(&extras->shelf, &queue->actor);
    const bool is_new = best != extras->present;
    if (is_new && extras->present)
        withdraw_present(queue);
    extras->has_news = false;

    for (guint i = 0; i < extras->rooms->len; i++) {
        const Event *room = &g_array_index(extras->rooms, Event, i);
        if (outlet->state == OUTLET_EMPTY)
            outlet_handle(outlet, &queue->actor, room);
        else
            serve_outlet(queue, room);
    }
    g_array_set_size(extras->rooms, 0);
    if (is_new)
        send(queue, best);
}

static Part *take_off_shelf(Queue *queue, Ticket *ticket)
{
    if (ticket == queue->extras->present)
        withdraw_present(queue);
    Part *part = ticket->part;
    shelf_remove(&queue->extras->shelf, ticket);
    return part;
}

static void lose_patience(Queue *queue, Part *part)
{
    Actor *actor = &queue->actor;
    actor_trace(actor, TRACE_IMPATIENT, part, ACTOR_NONE);
    if (settings_of(queue)->impatient_to.count == 0)
        stay_drop(actor, part);
    else if (!departures_add(&queue->extras->impatient, actor, part))
        return;
    inlet_free_place(&queue->inlet, actor);
}

static void drop_oldest(Queue *queue)
{
    Departures *impatient = &queue->extras->impatient;
    Ticket *oldest = shelf_oldest(&queue->extras->shelf);
    if (oldest) {
        stay_drop(&queue->actor, take_off_shelf(queue, oldest));
        return;
    }
    stay_drop(&queue->actor, outlet_take_back(&impatient->outlet));
    departures_move_up(impatient, &queue->actor);
}

/* Step 4. The oldest is dropped only if nothing else here can still make room. */
static void give_up(Queue *queue, const Event *step)
{
    Actor *actor = &queue->actor;
    Extras *extras = queue->extras;
    inlet_free_places(&queue->inlet, actor, departures_serve(&extras->impatient, actor, step));
    const uint32_t patient = extras->shelf.count;
    for (Ticket *ticket; (ticket = shelf_overdue(&extras->shelf, actor_now(actor)));)
        lose_patience(queue, take_off_shelf(queue, ticket));
    serve_outlet(queue, step);
    if (extras->antechamber.first && is_full(queue) && extras->shelf.count == patient)
        drop_oldest(queue);
}

static void ask_for_steps(Queue *queue)
{
    Actor *actor = &queue->actor;
    Extras *extras = queue->extras;
    const uint8_t state = queue->out.outlet.state;
    if (extras->shelf.count == 0 && state == OUTLET_EMPTY) {
        outlet_pass(&queue->out.outlet, actor);
        outlet_give_notice(&queue->out.outlet, actor);
    } else if (extras->picks &&
               (state == OUTLET_EMPTY || (state == OUTLET_HOLDING && extras->has_news))) {
        actor_defer(actor, EVENT_CHOOSE);
    }

    Time deadline = shelf_deadline(&extras->shelf);
    if (extras->antechamber.first || deadline <= actor_now(actor))
        actor_defer(actor, EVENT_BLOCKED);
    if (deadline <= actor_now(actor))
        deadline = TIME_NEVER;
    if (deadline != extras->deadline)
        actor_wake_at(actor, extras->deadline = deadline);
}

/* Lets parts in and out as far as moves can, after any event. */
static void settle(Queue *queue)
{
    Extras *extras = queue->extras;
    for (;;) {
        if (!extras->picks && extras->shelf.count > 0 && departures_are_empty(&queue->out)) {
            send(queue, shelf_best(&extras->shelf, &queue->actor));
        } else if (extras->antechamber.first && !is_full(queue)) {
            Part *part = part_list_take(&extras->antechamber);
            enter(queue, part, part->holder);
        } else {
            break;
        }
    }
    ask_for_steps(queue);
}

static void receive_with_shelf(Queue *queue, const Event *event)
{
    Part *part = inlet_handle(&queue->inlet, &queue->actor, event);
    if (part) {
        part->holder = event->from->id;
        part_list_add(&queue->extras->antechamber, part);
    }
}

static void take_answer(Queue *queue, const Event *answer)
{
    Actor *actor = &queue->actor;
    Extras *extras = queue->extras;
    const bool is_room = answer->kind == EVENT_ROOM || answer->kind == EVENT_INVITE;
    if (!outlet_owns(&queue->out.outlet, answer)) {
        inlet_free_places(&queue->inlet, actor,
                          departures_serve(&extras->impatient, actor, answer));
    } else if (is_room && extras->picks && extras->shelf.count > 0 &&
               queue->out.outlet.state != OUTLET_OFFERING) {
        g_array_append_vals(extras->rooms, answer, 1);
        extras->has_news = true;
    } else {
        serve_outlet(queue, answer);
    }
}

static void handle_with_shelf(Actor *actor, const Event *event)
{
    Queue *queue = (Queue *)actor;
    if (event_is_for_inlet(event)) {
        receive_with_shelf(queue, event);
    } else if (event_is_answer(event)) {
        take_answer(queue, event);
    } else if (event->kind == EVENT_CHOOSE) {
        pick(queue);
    } else if (event->kind == EVENT_BLOCKED) {
        give_up(queue, event);
    } else if (event->kind == EVENT_FALL_BACK) {
        serve_outlet(queue, event);
        inlet_free_places(&queue->inlet, actor,
                          departures_serve(&queue->extras->impatient, actor, event));
    }
    settle(queue);
}

static void handle(Actor *actor, const Event *event)
{
    Queue *queue = (Queue *)actor;
    if (!event_is_for_inlet(event)) {
        inlet_free_places(&queue->inlet, actor, departures_serve(&queue->out, actor, event));
        return;
    }
    Part *part = inlet_handle(&queue->inlet, actor, event);
    if (part)
        enter(queue, part, event->from->id);
    if (UNLIKELY(queue->extras))
        settle(queue);
}

/* The first event of a queue with `initial` parts is its waking, before anything can arrive. */
static void fill(Actor *actor, G_GNUC_UNUSED const Event *event)
{
    Queue *queue = (Queue *)actor;
    const QueueSettings *settings = settings_of(queue);
    actor->handle = queue->extras ? handle_with_shelf : handle;
    for (int64_t number = 1; number <= settings->initial; number++)
        enter(queue, part_create(actor, (uint64_t)number, settings->token), ACTOR_NONE);
    if (queue->extras)
        settle(queue);
}

static int64_t room(const Model *model, ActorId actor)
{
    const QueueSettings *settings = model->actors[actor].group->settings;
    if (settings->capacity == UNLIMITED || drops_oldest(settings))
        return UNLIMITED;
    return settings->capacity - settings->initial;
}

static void start(Actor *actor)
{
    Queue *queue = (Queue *)actor;
    const QueueSettings *settings = settings_of(queue);
    inlet_start(&queue->inlet, actor, room(actor_model(actor), actor->id));
    outlet_start(&queue->out.outlet, actor, &actor->group->to, PORT_TO);
    if (!rule_is_fifo(&settings->rule) || drops_oldest(settings) || settings->impatient_to.count)
        put_up_shelf(queue);
    if (settings->initial > 0) {
        actor->handle = fill;
        actor_wake_at(actor, 0);
    }
}

/* A queue that will get rid of a part by itself is not stuck. */
static void waits(const Actor *actor, GArray *list)
{
    const Queue *queue = (const Queue *)actor;
    const Extras *extras = queue->extras;
    if (extras && extras->deadline != TIME_NEVER && departures_are_empty(&extras->impatient))
        return;
    outlet_waits(&queue->out.outlet, actor, list);
    if (extras)
        outlet_waits(&extras->impatient.outlet, actor, list);
}

static void stop(Actor *actor)
{
    Queue *queue = (Queue *)actor;
    Extras *extras = queue->extras;
    inlet_stop(&queue->inlet);
    outlet_stop(&queue->out.outlet);
    if (!extras)
        return;
    shelf_stop(&extras->shelf);
    outlet_stop(&extras->impatient.outlet);
    g_array_unref(extras->rooms);
    g_free(extras);
}

const ActorType queue_type = {
    .name = "queue",
    .help = "Holds parts until the next actor has room, and lets the best one go first.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS,
    .keys = queue_keys,
    .settings_size = sizeof(QueueSettings),
    .wire = queue_wire,
    .room = room,
    .state_size = sizeof(Queue),
    .start = start,
    .handle = handle,
    .waits = waits,
    .stop = stop,
};
