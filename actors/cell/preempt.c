/* With `preempt`, a waiting part that beats a running one on the rule's first key breaks its link.
 *
 * A key that is a time left changes as work goes on, but at the same pace for every running part,
 * so their order holds. It is stored as the value that it would have had at time 0. */
#include "cell/determiner.h"

enum { STALE_SLACK = 8 };

typedef struct {
    int64_t key;    /* as of time 0, while it runs; as it is, while it pauses */
    int64_t number; /* of the link; 0 for none. Of equals, the later link is the worse */
    bool paused;
} Running;

struct Preemption {
    int64_t drift; /* of the first key, in a microsecond of work */
    int64_t links;
    Running running[]; /* by slot */
};

void preemption_start(Determiner *determiner)
{
    const DeterminerSettings *settings = determiner->settings;
    determiner->preemption =
        g_malloc0(sizeof(struct Preemption) + settings->machines.count * sizeof(Running));
    const CriterionKind first =
        settings->rule.count > 0 ? settings->rule.criteria[0].kind : RULE_FIFO;
    determiner->preemption->drift = (first == RULE_LPT || first == RULE_MWKR) - (first == RULE_SPT);
}

void preemption_stop(Determiner *determiner)
{
    g_free(determiner->preemption);
}

static int64_t drift_so_far(const Determiner *determiner)
{
    return determiner->preemption->drift * actor_now(&determiner->actor);
}

static bool still_runs(Ranked *entry, void *preemption)
{
    const Running *running =
        &((const struct Preemption *)preemption)->running[((const Station *)entry->item)->slot];
    return !running->paused && entry->next_key == -running->number && entry->key == -running->key;
}

static void run(Determiner *determiner, Station *station)
{
    Running *running = &determiner->preemption->running[station->slot];
    running->key -= drift_so_far(determiner);
    running->paused = false;
    for (unsigned i = 0; i < station->pool_count; i++) {
        Pool *pool = station->pools[i];
        if (ranking_count(&pool->running) > 2 * pool->size + STALE_SLACK)
            ranking_sift(&pool->running, still_runs, determiner->preemption);
        ranking_push(&pool->running, -running->key, -running->number, station);
        pool_list(determiner, pool, POOLS_CONTESTED);
    }
}

void preemption_link(Determiner *determiner, Station *station, const Ticket *ticket)
{
    struct Preemption *preemption = determiner->preemption;
    /* Real work is never broken off: the machine would be told twice to start the part. */
    if (actor_model(&determiner->actor)->actors[station->machine->id].external)
        return;
    preemption->running[station->slot] = (Running){ticket->keys[0], ++preemption->links, false};
    run(determiner, station);
}

void preemption_unlink(Determiner *determiner, Station *station)
{
    determiner->preemption->running[station->slot].number = 0;
}

void preemption_pause(Determiner *determiner, Station *station, bool paused)
{
    Running *running = &determiner->preemption->running[station->slot];
    if (running->number == 0 || running->paused == paused)
        return;
    if (paused) {
        running->key += drift_so_far(determiner);
        running->paused = true;
    } else {
        run(determiner, station);
        actor_defer(&determiner->actor, EVENT_CHOOSE);
    }
}

/* The entry of the worst running part of the pool, if this ticket beats it. */
static const Ranked *find_victim(Determiner *determiner, Pool *pool, const Ticket *ticket)
{
    for (; ranking_count(&pool->running) > 0; ranking_pop(&pool->running)) {
        const Ranked *worst = ranking_first(&pool->running);
        if (still_runs((Ranked *)worst, determiner->preemption))
            return ticket->keys[0] < drift_so_far(determiner) - worst->key ? worst : NULL;
    }
    return NULL;
}

/* The best part that can preempt. Pools in which none can are taken off the list. */
static Ticket *find_challenger(Determiner *determiner)
{
    Ticket *best = NULL;
    Pool *unsorted = g_steal_pointer(&determiner->lists[POOLS_CONTESTED]);
    for (Pool *pool; (pool = unsorted);) {
        unsorted = pool->next[POOLS_CONTESTED];
        pool->lists &= ~(1U << POOLS_CONTESTED);
        Ticket *first = tickets_best(&determiner->ranker, &pool->tickets);
        if (!first || !find_victim(determiner, pool, first))
            continue;
        pool_list(determiner, pool, POOLS_CONTESTED);
        best = !best || ticket_before(first, best) ? first : best;
    }
    return best;
}

/* One link in each choice. The machine that it frees brings on the next choice. */
void preemption_choose(Determiner *determiner)
{
    Actor *actor = &determiner->actor;
    const Ticket *challenger = find_challenger(determiner);
    Ranked worst = {0};
    for (uint32_t way = 0; challenger && way < way_count(determiner, challenger->part); way++) {
        Pool *pool = pool_of_way(determiner, challenger->part, way);
        const Ranked *victim =
            pool && pool_arrival(determiner, pool, challenger->part) <= actor_now(actor)
                ? find_victim(determiner, pool, challenger)
                : NULL;
        if (victim && (!worst.item || ranking_before(&pool->running, victim, &worst)))
            worst = *victim;
    }
    Station *station = worst.item;
    if (!station)
        return;
    preemption_unlink(determiner, station);
    determiner->preemptions++;
    actor_send(actor, station->machine, EVENT_BREAK_LINK);
}
