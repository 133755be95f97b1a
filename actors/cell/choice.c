/* Puts waiting parts into pools, and chooses the pairs among all pools. */
#include "cell/determiner.h"

/* The least time before the machine can answer, as lookahead. */
HOT_INLINE Time promised_time(const Determiner *determiner, const Part *part, Choice choice)
{
    const Time promise = choice.station->promise;
    if (promise == NO_PROMISE || (part->flags & PART_BROKEN_OFF))
        return 0;
    if (part->step == NO_ROUTE)
        return promise;
    const Step *way = &actor_model(&determiner->actor)->steps[part->step + choice.way];
    if (!way->value && way->time == STEP_MACHINE_TIME)
        return promise;
    return machine_at_speed(determiner->pool_of_set[way->machines]->group->settings,
                            way->value ? way->value->least : way->time);
}

static OUT_OF_LINE void mind_link(Determiner *determiner, const Ticket *ticket, Station *station)
{
    if (determiner->preemption)
        preemption_link(determiner, station, ticket);
    if (!determiner->families)
        return;
    const Setup *setup = ((const MachineSettings *)station->pools[0]->group->settings)->setup;
    if (setup && setup->by)
        determiner->families[station->slot] = part_attribute(ticket->part, setup->by);
}

void determiner_pair(Determiner *determiner, Ticket *ticket, Choice choice, bool held)
{
    const Part *part = ticket->part;
    station_set_state(determiner, choice.station, STATION_BUSY);
    if (determiner->minds_more)
        mind_link(determiner, ticket, choice.station);
    Event *link = determiner_form_pair(determiner, ticket, choice.station, held);
    link->port = part->step == NO_ROUTE ? 0 : (uint16_t)choice.way;
    link->time = promised_time(determiner, part, choice);
}

static bool pool_before(const void *a, const void *b)
{
    return ticket_before(((const Pool *)a)->best, ((const Pool *)b)->best);
}

/* Long lines are not in the cache. Ticket, part and step each lead to the next, so each is fetched
 * one pair after the one before, and all are there when the pool's turn comes again. */
static void prefetch_lines(Determiner *determiner, Pool *pool)
{
    enum { LONG_LINE = 16, RUNNERS_UP = 4 };
    const Ticket *earlier = determiner->warming;
    determiner->warming = NULL;
    if (earlier && earlier->part && earlier->part->step != NO_ROUTE) {
        const Step *step = &actor_model(&determiner->actor)->steps[earlier->part->step];
        PREFETCH(step);
        PREFETCH_AFTER(step, CACHE_LINE);
        PREFETCH(earlier->part->attributes);
    }
    if (ranking_count(&pool->tickets) < LONG_LINE)
        return;
    determiner->warming = tickets_best(&determiner->ranker, &pool->tickets);
    for (uint32_t i = 1; i <= RUNNERS_UP && i < ranking_count(&pool->tickets); i++)
        PREFETCH(ranking_at(&pool->tickets, i)->item);
}

static void enter_contest(Determiner *determiner, Pool *pool)
{
    pool->best = pool->idle_count > 0 ? tickets_best(&determiner->ranker, &pool->tickets) : NULL;
    if (pool->best)
        ranking_push(&determiner->contest, pool->best->keys[0], pool->best->keys[1], pool);
}

/* Several pools may share parts and machines, so the best part of them all goes first. */
static OUT_OF_LINE void pair_across_pools(Determiner *determiner)
{
    determiner->contest.before = pool_before;
    while (determiner->lists[POOLS_READY])
        enter_contest(determiner, pool_unlist(determiner, POOLS_READY));
    while (ranking_count(&determiner->contest) > 0) {
        Pool *pool = ranking_pop(&determiner->contest);
        if (pool->best->part && pool->idle_count > 0)
            determiner_pair(determiner, pool->best,
                            pick_machine(determiner, pool, pool->best->part), false);
        prefetch_lines(determiner, pool);
        enter_contest(determiner, pool);
    }
}

HOT_INLINE void make_pairs(Determiner *determiner)
{
    Pool *pool = determiner->lists[POOLS_READY];
    if (UNLIKELY(!pool || pool->next[POOLS_READY])) {
        pair_across_pools(determiner);
        return;
    }
    pool_unlist(determiner, POOLS_READY);
    /* Each look at the best ticket also clears out the one that was paired last. */
    for (Ticket *best;
         (best = tickets_best(&determiner->ranker, &pool->tickets)) && pool->idle_count > 0;)
        determiner_pair(determiner, best, pick_machine(determiner, pool, best->part), false);
    prefetch_lines(determiner, pool);
}

static OUT_OF_LINE void choose_with_care(Determiner *determiner)
{
    if (determiner->controller) {
        controller_choose(determiner);
        return;
    }
    if (determiner->ranker.varies) {
        tickets_rank_all(&determiner->ranker, &determiner->actor);
        for (guint i = 0; i < determiner->pools->len; i++)
            tickets_reorder(&determiner->ranker, &((Pool *)determiner->pools->pdata[i])->tickets);
    }
    if (determiner->polling)
        polling_open(determiner);
    pair_across_pools(determiner);
    if (determiner->polling)
        polling_close(determiner);
    if (determiner->preemption)
        preemption_choose(determiner);
}

void determiner_choose(Determiner *determiner)
{
    if (UNLIKELY(determiner->chooses_with_care))
        choose_with_care(determiner);
    else
        make_pairs(determiner);
}

static OUT_OF_LINE void fail_for_lack_of_machine(Determiner *determiner, const Part *part)
{
    Actor *actor = &determiner->actor;
    const Model *model = actor_model(actor);
    if (part->step == NO_ROUTE)
        actor_fail(actor, FAULT_MODEL,
                   "none of its machines can do the part " PART_FORMAT
                   ", which has no route; check their 'can' and 'process_time'",
                   PART_ID(actor, part));
    else
        actor_fail(actor, FAULT_MODEL,
                   "the part " PART_FORMAT " needs '%s', but none of this determiner's machines "
                   "by that name can do it",
                   PART_ID(actor, part),
                   model->machine_sets[model->steps[part->step].machines].name);
}

void determiner_enlist(Determiner *determiner, Ticket *ticket)
{
    const Part *part = ticket->part;
    const uint32_t ways = way_count(determiner, part);
    bool can_be_done = false;
    for (uint32_t way = 0; way < ways; way++) {
        Pool *pool = pool_of_way(determiner, part, way);
        if (!pool)
            continue;
        determiner->leaves_tickets |= can_be_done;
        can_be_done = true;
        const Time arrival =
            UNLIKELY(determiner->settings->travel) ? pool_arrival(determiner, pool, part) : 0;
        if (LIKELY(arrival <= actor_now(&determiner->actor)))
            pool_add_ticket(determiner, pool, ticket);
        else if (!determiner->polling)
            waiting_add_journey(determiner, ticket, way, arrival);
    }
    if (UNLIKELY(!can_be_done))
        fail_for_lack_of_machine(determiner, part);
}
