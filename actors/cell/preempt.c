/* With `preempt`, a waiting part that beats a running one on the rule's first key breaks its link.
 *
 * A key that is a time left changes as work advances, but at the same pace for every such part, so
 * their order holds. It is ranked by the value that it would have had at time 0. Parts that are
 * held up keep their keys, and are ranked apart. */
#include "cell/determiner.h"

typedef struct {
    int64_t linked_key, ranked_key;
    int64_t number; /* of the link; 0 for none. Of equals, the later link is the worse */
    Progress progress;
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

/* What a ranked key has gained by now. */
static int64_t drift_so_far(const Determiner *determiner, Progress progress)
{
    return progress == WORK_ADVANCES ? determiner->preemption->drift * actor_now(&determiner->actor)
                                     : 0;
}

/* Which of the rankings is looked at. */
typedef struct {
    const struct Preemption *preemption;
    Progress progress;
} View;

static bool is_current(Ranked *entry, void *context)
{
    const View *view = context;
    const Running *running = &view->preemption->running[((const Station *)entry->item)->slot];
    return running->progress == view->progress && entry->next_key == -running->number &&
           entry->key == -running->ranked_key;
}

static void rank(Determiner *determiner, Station *station, Progress progress, Time done)
{
    View view = {determiner->preemption, progress};
    Running *running = &determiner->preemption->running[station->slot];
    const bool is_new_victim = running->progress == WORK_STOPPED;
    /* While the station counts as stopped, trimming clears out all of its earlier entries. */
    running->progress = WORK_STOPPED;
    running->ranked_key =
        running->linked_key + view.preemption->drift * done - drift_so_far(determiner, progress);
    for (unsigned i = 0; progress != WORK_STOPPED && i < station->pool_count; i++) {
        Pool *pool = station->pools[i];
        ranking_trim(&pool->running[progress], pool->size, is_current, &view);
        ranking_push(&pool->running[progress], -running->ranked_key, -running->number, station);
        if (is_new_victim)
            pool_list(determiner, pool, POOLS_CONTESTED);
    }
    running->progress = progress;
}

void preemption_link(Determiner *determiner, Station *station, const Ticket *ticket)
{
    struct Preemption *preemption = determiner->preemption;
    /* Real work is never broken off: the machine would be told twice to start the part. */
    if (actor_model(&determiner->actor)->actors[station->machine->id].external)
        return;
    preemption->running[station->slot] = (Running){
        .linked_key = ticket->keys[0], .number = ++preemption->links, .progress = WORK_STOPPED};
    rank(determiner, station, WORK_ADVANCES, 0);
}

void preemption_unlink(Determiner *determiner, Station *station)
{
    determiner->preemption->running[station->slot].number = 0;
}

void preemption_note_progress(Determiner *determiner, Station *station, Progress progress,
                              Time done)
{
    const Running *running = &determiner->preemption->running[station->slot];
    if (running->number == 0 || progress > WORK_STOPPED)
        return;
    if (running->progress == WORK_STOPPED)
        actor_defer(&determiner->actor, EVENT_CHOOSE);
    rank(determiner, station, progress, done);
}

/* Of two victims, as they are ranked now. The one may be none. */
static Ranked worse(const Pool *pool, Ranked one, Ranked other)
{
    return one.item && ranking_before(pool->running, &one, &other) ? one : other;
}

/* Gives `worst`, unless the pool has a worse running part that this ticket beats. */
static Ranked find_victim(Determiner *determiner, Pool *pool, const Ticket *ticket, Ranked worst)
{
    for (View view = {determiner->preemption, WORK_ADVANCES}; view.progress < WORK_STOPPED;
         view.progress++) {
        const Ranked *first = ranking_first_kept(&pool->running[view.progress], is_current, &view);
        if (!first)
            continue;
        const int64_t key = drift_so_far(determiner, view.progress) - first->key;
        if (ticket->keys[0] < key)
            worst = worse(pool, worst, (Ranked){-key, first->next_key, first->item});
    }
    return worst;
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
        if (!first || !find_victim(determiner, pool, first, (Ranked){0}).item)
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
        if (pool && pool_arrival(determiner, pool, challenger->part) <= actor_now(actor))
            worst = find_victim(determiner, pool, challenger, worst);
    }
    Station *station = worst.item;
    if (!station)
        return;
    preemption_unlink(determiner, station);
    determiner->preemptions++;
    actor_send(actor, station->machine, EVENT_BREAK_LINK);
}
