/* The determiner's states. It remembers requests, and takes them up when it makes a choice:
 * O1, it waits for a machine; O2, it holds one and waits for a part; O3, it forms the pair.
 *
 * A plain determiner has one pool, and no part or machine leaves its rankings but by being paired.
 * So they hold nothing stale, and the first of each make the next pair. */
#include "cell/determiner.h"

static OUT_OF_LINE void trace_pair(Actor *actor, const Part *part, ActorId machine, bool held)
{
    if (!held)
        actor_trace(actor, TRACE_O2, NULL, machine);
    actor_trace(actor, TRACE_O3, part, machine);
    actor_trace(actor, TRACE_O1, part, machine);
}

/* O1 takes up the machine's _O2, and O2 the part's _O3. O3 sends _C2, and with it the part, to
 * which the machine delivers _D2. Then _O1. */
HOT_INLINE Event *form_pair(Determiner *determiner, Ticket *ticket, const Station *station,
                            bool held)
{
    Actor *actor = &determiner->actor;
    Part *part = g_steal_pointer(&ticket->part);
    if (UNLIKELY(actor->observed))
        trace_pair(actor, part, station->machine->id, held);
    part->queued = ticket->entry;
    stay_end(actor, part->entered);
    Event *link = actor_send(actor, station->machine, EVENT_ASSIGN_PART);
    link->payload.part = part;
    return link;
}

Event *determiner_form_pair(Determiner *determiner, Ticket *ticket, const Station *station,
                            bool held)
{
    return form_pair(determiner, ticket, station, held);
}

HOT_INLINE void pair_plainly(Determiner *determiner, Pool *pool)
{
    do {
        Ticket *ticket = ranking_pop(&pool->tickets);
        Station *station = ranking_pop(&pool->idle);
        const Time promise = ticket->part->flags & PART_BROKEN_OFF ? 0 : station->promise;
        station->state = STATION_BUSY;
        form_pair(determiner, ticket, station, false)->time = MAX(promise, 0);
        ticket_release(&determiner->ranker, ticket);
    } while (--pool->idle_count > 0 && ranking_count(&pool->tickets) > 0);
    if (determiner->actor.kernel->is_large && ranking_count(&pool->idle) > 3) {
        actor_prefetch(((const Station *)ranking_first(&pool->idle)->item)->machine);
        PREFETCH(ranking_at(&pool->idle, 3)->item);
    }
}

/* D1: the part waits, and asks with _O3. */
HOT_INLINE Ticket *admit(Determiner *determiner, Part *part, const Event *event)
{
    Actor *actor = &determiner->actor;
    stay_begin(actor, part, event->from->id);
    part->state = PART_WAITING;
    Ticket *ticket =
        ticket_new(&determiner->ranker, actor, part,
                   UNLIKELY(part->flags & PART_BROKEN_OFF) ? part->queued : part->entered);
    if (UNLIKELY(part->flags & PART_IMPATIENT))
        waiting_add_deadline(determiner, ticket);
    return ticket;
}

static void take_part(Determiner *determiner, Part *part, const Event *event)
{
    Ticket *ticket = admit(determiner, part, event);
    if (determiner->controller)
        controller_add_part(determiner, ticket);
    else if (determiner->polling)
        polling_add_part(determiner, ticket);
    else
        determiner_enlist(determiner, ticket);
    ticket_release(&determiner->ranker, ticket);
}

static OUT_OF_LINE INLINE_ALL void take_part_plainly(Determiner *determiner, Pool *pool,
                                                     const Event *event)
{
    Ticket *ticket = admit(determiner, event->payload.part, event);
    ranking_push(&pool->tickets, ticket->keys[0], ticket->keys[1], ticket);
    if (UNLIKELY(determiner->minds_more)) {
        actor_defer(&determiner->actor, EVENT_CHOOSE);
        waiting_review(determiner);
    } else if (pool->idle_count > 0 && actor_choose_next(&determiner->actor, event)) {
        pair_plainly(determiner, pool);
    }
}

/* A machine asks with _O2. */
HOT_INLINE Station *note_request(Determiner *determiner, const Event *event)
{
    Station *station = &determiner->stations[event->entry];
    station->idle_since = actor_now(&determiner->actor);
    station->promise = event->time;
    return station;
}

static OUT_OF_LINE INLINE_ALL void take_request_plainly(Determiner *determiner, Pool *pool,
                                                        const Event *event)
{
    Station *station = note_request(determiner, event);
    station->state = STATION_IDLE;
    pool->idle_count++;
    ranking_push(&pool->idle, idle_key(determiner, station), station_key(station), station);
    if (ranking_count(&pool->tickets) > 0 && actor_choose_next(&determiner->actor, event))
        pair_plainly(determiner, pool);
}

static OUT_OF_LINE void choose_plainly(Determiner *determiner, Pool *pool)
{
    pair_plainly(determiner, pool);
}

static void take_request(Determiner *determiner, const Event *event)
{
    Station *station = note_request(determiner, event);
    if (determiner->families && (event->flags & FREE_NOT_SET_UP))
        determiner->families[station->slot] = DATUM_NONE;
    if (UNLIKELY(determiner->controller))
        controller_tell(determiner, COMMAND_MACHINE_FREE, station);
    if (UNLIKELY(determiner->polling))
        polling_add_machine(determiner, station);
    else
        station_set_state(determiner, station, STATION_IDLE);
}

static void take_stop(Determiner *determiner, Station *station)
{
    determiner_mind_more(determiner);
    if (determiner->controller)
        controller_tell(determiner, COMMAND_MACHINE_STOPPED, station);
    if (determiner->polling)
        polling_remove_machine(determiner, station);
    station_set_state(determiner, station, STATION_STOPPED);
}

static void handle_rare(Determiner *determiner, const Event *event)
{
    Part *part = NULL;
    switch (event->kind) {
    case EVENT_OFFER:
    case EVENT_PASS:
        part = inlet_answer(&determiner->inlet, &determiner->actor, event);
        determiner->room_given -= part != NULL;
        determiner->in_progress += part != NULL;
        break;
    case EVENT_PART_BACK:
    case EVENT_LINK_ENDED:
        determiner->actor.handle = determiner_handle;
        part = event->kind == EVENT_PART_BACK ? event->payload.part : NULL;
        determiner->in_progress -= part == NULL;
        if (determiner->preemption)
            preemption_unlink(determiner, &determiner->stations[event->entry]);
        break;
    case EVENT_MACHINE_STOPPED:
        take_stop(determiner, &determiner->stations[event->entry]);
        break;
    case EVENT_PROGRESS:
        if (determiner->preemption)
            preemption_note_progress(determiner, &determiner->stations[event->entry], event->flags,
                                     event->time);
        break;
    case EVENT_REPORT:
        if (determiner->controller)
            controller_take_report(determiner, event);
        break;
    default:
        waiting_handle(determiner, event);
    }
    if (part)
        take_part(determiner, part, event);
}

OUT_OF_LINE void determiner_handle(Actor *actor, const Event *event)
{
    Determiner *determiner = (Determiner *)actor;
    if (event->kind == EVENT_PART)
        take_part(determiner, event->payload.part, event);
    else if (event->kind == EVENT_MACHINE_FREE)
        take_request(determiner, event);
    else if (event->kind == EVENT_CHOOSE)
        determiner_choose(determiner);
    else
        handle_rare(determiner, event);
    if (UNLIKELY(determiner->minds_more))
        waiting_review(determiner);
}

static void handle_plainly(Actor *actor, const Event *event)
{
    Determiner *determiner = (Determiner *)actor;
    Pool *pool = determiner->sole_pool;
    if (event->kind == EVENT_PART)
        take_part_plainly(determiner, pool, event);
    else if (event->kind == EVENT_MACHINE_FREE)
        take_request_plainly(determiner, pool, event);
    else if (event->kind == EVENT_CHOOSE)
        choose_plainly(determiner, pool);
    else
        determiner_handle(actor, event);
}

static void start(Actor *actor)
{
    Determiner *determiner = (Determiner *)actor;
    const DeterminerSettings *settings = determiner->settings = actor->group->settings;
    ranker_start(&determiner->ranker, &settings->rule, pools_time_of);
    determiner->pick_stream = actor_stream(actor, "pick");
    pools_start(determiner);
    waiting_start(determiner);
    if (actor_info(actor)->external)
        controller_start(determiner);
    if (!determiner->controller && settings->retry > 0)
        polling_start(determiner);
    if (!determiner->controller && settings->preempt)
        preemption_start(determiner);
    determiner->chooses_with_care = determiner->controller || determiner->polling ||
                                    determiner->preemption || determiner->ranker.varies;
    determiner->minds_more = determiner->chooses_with_care ||
                             determiner->inlet.mode != INLET_OPEN ||
                             settings->pick == PICK_LEAST_SETUP;
    Pool *pool = determiner->plain_pools[0];
    if (determiner->minds_more || pool->group || actor_model(actor)->step_count > 0 ||
        settings->pick > PICK_FIRST)
        return;
    /* It stays on the list, for a choice that comes after the determiner has ceased to be plain. */
    determiner->sole_pool = pool;
    actor->handle = handle_plainly;
    pool_list(determiner, pool, POOLS_READY);
}

static int64_t room(const Model *model, ActorId id)
{
    const DeterminerSettings *settings = model->actors[id].group->settings;
    return settings->capacity == UNLIMITED && settings->wip_limit == UNLIMITED ? UNLIMITED
                                                                               : ROOM_ASK;
}

static void collect(const Actor *actor, Time since G_GNUC_UNUSED, Time now G_GNUC_UNUSED,
                    ActorFigures *figures)
{
    figures->extra[0] = (double)((const Determiner *)actor)->impatient;
    figures->extra[1] = (double)((const Determiner *)actor)->preemptions;
}

static void reset(Actor *actor, Time now G_GNUC_UNUSED)
{
    ((Determiner *)actor)->impatient = ((Determiner *)actor)->preemptions = 0;
}

static void waits(const Actor *actor, GArray *list)
{
    const Determiner *determiner = (const Determiner *)actor;
    if (actor->tally.content == 0 || waiting_has_deadline(determiner))
        return;
    outlet_waits(&determiner->leaving.outlet, actor, list);
    /* Only the pools of a determiner that remembers requests show whom its parts wait for. */
    const bool knows = !determiner->polling && !determiner->controller &&
                       ranking_count(&determiner->journeys) == 0;
    for (uint32_t slot = 0; slot < determiner->settings->machines.count; slot++) {
        const Station *station = &determiner->stations[slot];
        bool awaited = !knows;
        for (unsigned i = 0; i < station->pool_count; i++)
            awaited |= tickets_any(&station->pools[i]->tickets);
        if (awaited)
            waits_add(list, actor->id, station->machine->id, actor->tally.changed);
    }
}

static void stop(Actor *actor)
{
    Determiner *determiner = (Determiner *)actor;
    controller_stop(determiner);
    preemption_stop(determiner);
    polling_stop(determiner);
    waiting_stop(determiner);
    pools_stop(determiner);
    ranking_free(&determiner->contest);
    ranker_stop(&determiner->ranker);
}

const ActorType determiner_type = {
    .name = "determiner",
    .help = "Holds waiting parts, and links the best of them to the best idle machine.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS | TRAIT_LENDS_TO,
    .keys = determiner_keys,
    .settings_size = sizeof(DeterminerSettings),
    .statistics = {{"impatient", "How many parts waited too long.", STATISTIC_COUNT},
                   {"preemptions", "How many links it broke for a better part.", STATISTIC_COUNT}},
    .wire = determiner_wire,
    .room = room,
    .state_size = sizeof(Determiner),
    .start = start,
    .handle = determiner_handle,
    .collect = collect,
    .reset = reset,
    .waits = waits,
    .stop = stop,
};
