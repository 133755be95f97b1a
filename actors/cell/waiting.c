/* What happens to parts while they wait at a determiner: they take up room, they travel, and they
 * lose patience. */
#include "cell/determiner.h"

static int64_t free_room(const Determiner *determiner)
{
    const DeterminerSettings *settings = determiner->settings;
    const int64_t places = settings->capacity - (int64_t)determiner->actor.tally.content;
    if (settings->wip_limit == UNLIMITED)
        return places;
    return MIN(places, settings->wip_limit - determiner->in_progress);
}

void waiting_start(Determiner *determiner)
{
    Actor *actor = &determiner->actor;
    determiner->room_given = free_room(determiner);
    inlet_start(&determiner->inlet, actor, determiner->room_given);
    outlet_start(&determiner->leaving.outlet, actor, &determiner->settings->impatient_to, 0);
    determiner->journeys.before = determiner->deadlines.before = ticket_before;
    actor_run_in_background(actor);
}

void waiting_stop(Determiner *determiner)
{
    inlet_stop(&determiner->inlet);
    outlet_stop(&determiner->leaving.outlet);
    ranking_free(&determiner->journeys);
    ranking_free(&determiner->deadlines);
}

static void add_to_agenda(Determiner *determiner, Ranking *agenda, Time time, int64_t detail,
                          Ticket *ticket)
{
    tickets_add_under(agenda, time, detail, ticket);
    determiner->leaves_tickets = true;
    determiner_mind_more(determiner);
}

void waiting_add_journey(Determiner *determiner, Ticket *ticket, uint32_t way, Time arrival)
{
    add_to_agenda(determiner, &determiner->journeys, arrival, way, ticket);
}

OUT_OF_LINE void waiting_add_deadline(Determiner *determiner, Ticket *ticket)
{
    const Time end = part_patience_ends(&determiner->actor, ticket->part);
    if (end == TIME_NEVER)
        return;
    ranking_trim(&determiner->deadlines, determiner->actor.tally.content, ticket_still_waits,
                 &determiner->ranker);
    add_to_agenda(determiner, &determiner->deadlines, end, ticket->entry, ticket);
}

bool waiting_has_deadline(const Determiner *determiner)
{
    return tickets_any(&determiner->deadlines);
}

static void end_journeys(Determiner *determiner)
{
    while (tickets_next_key(&determiner->ranker, &determiner->journeys) <=
           actor_now(&determiner->actor)) {
        const uint32_t way = (uint32_t)ranking_first(&determiner->journeys)->next_key;
        Ticket *ticket = ranking_pop(&determiner->journeys);
        pool_add_ticket(determiner, pool_of_way(determiner, ticket->part, way), ticket);
        ticket_release(&determiner->ranker, ticket);
    }
}

static void give_up(Determiner *determiner, Ticket *ticket)
{
    Actor *actor = &determiner->actor;
    Part *part = g_steal_pointer(&ticket->part);
    if (determiner->controller)
        controller_remove_part(determiner, part);
    actor_trace(actor, TRACE_IMPATIENT, part, ACTOR_NONE);
    determiner->impatient++;
    determiner->in_progress--;
    if (determiner->settings->impatient_to.count == 0) {
        stay_drop(actor, part);
        return;
    }
    part->flags &= (uint8_t)~PART_BROKEN_OFF;
    part->last_machine = ACTOR_NONE;
    part_list_add(&determiner->leaving.behind, part);
}

void waiting_handle(Determiner *determiner, const Event *event)
{
    Actor *actor = &determiner->actor;
    if (event->kind == EVENT_WAKE) {
        end_journeys(determiner);
        if (determiner->polling)
            actor_defer(actor, EVENT_CHOOSE);
        return;
    }
    outlet_serve(&determiner->leaving.outlet, actor, event);
    while (event->kind == EVENT_BLOCKED &&
           tickets_next_key(&determiner->ranker, &determiner->deadlines) <= actor_now(actor))
        give_up(determiner, ranking_first(&determiner->deadlines)->item);
    if (departures_are_empty(&determiner->leaving))
        departures_move_up(&determiner->leaving, actor);
}

static bool needs_stopped_machine(Determiner *determiner)
{
    for (Pool *pool; (pool = determiner->lists[POOLS_NEEDED]);
         pool_unlist(determiner, POOLS_NEEDED))
        if (pool->stopped_count > 0 && tickets_best(&determiner->ranker, &pool->tickets))
            return true;
    return false;
}

OUT_OF_LINE void waiting_review(Determiner *determiner)
{
    Actor *actor = &determiner->actor;
    if (determiner->inlet.mode == INLET_ASK) {
        const int64_t room = free_room(determiner);
        if (room != determiner->room_given)
            inlet_add_room(&determiner->inlet, actor, room - determiner->room_given);
        determiner->room_given = room;
    }
    /* Patience ends in step 4, so that a machine which frees in that instant still gets the part.
     */
    Time deadline = tickets_next_key(&determiner->ranker, &determiner->deadlines);
    if (deadline <= actor_now(actor)) {
        actor_defer(actor, EVENT_BLOCKED);
        deadline = TIME_NEVER;
    }
    const Time arrival = tickets_next_key(&determiner->ranker, &determiner->journeys);
    const Time own = MIN(deadline, arrival);
    bool awaited = determiner->controller && controller_has_parts(determiner);
    const Time poll = determiner->polling ? polling_next(determiner, &awaited) : TIME_NEVER;
    if (MIN(own, poll) != TIME_NEVER || actor->timer.place)
        actor_wake_at(actor, MIN(own, poll));
    if (actor_model(actor)->run.until == TIME_NEVER)
        actor_keep_alive(actor, awaited || own != TIME_NEVER || needs_stopped_machine(determiner));
}
