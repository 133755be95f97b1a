/* The determiner: its settings, and what its own files share.
 *
 * Machines that a part may be sent to together form a pool: those that a step of a route names, or
 * for parts with no route all that are alike. Each pool ranks its waiting parts and its idle
 * machines, so a choice looks only at pools that have both, and only at the best of each. */
#ifndef TAKT_DETERMINER_H
#define TAKT_DETERMINER_H

#include "cell/machine.h"
#include "cell/rule.h"
#include "kernel/departures.h"

typedef enum { PICK_LONGEST_IDLE, PICK_FIRST, PICK_FASTEST, PICK_LEAST_SETUP, PICK_RANDOM } Pick;

typedef struct {
    const Value *time;
    PairTable table;
} Travel;

typedef struct {
    ActorList machines; /* in name order, once wired */
    Rule rule;
    int pick;
    int64_t capacity, wip_limit;
    Time retry;
    bool preempt;
    const Travel *travel;
    ActorList impatient_to;
} DeterminerSettings;

extern const Key determiner_keys[];
bool determiner_wire(Wiring *wiring, Group *group);

/* Lists of pools that may need a look. A pool is on each at most once. */
typedef enum {
    POOLS_READY,     /* a part waits and a machine is idle */
    POOLS_NEEDED,    /* a part waits and a machine is stopped */
    POOLS_CONTESTED, /* a part waits and may preempt */
    POOLS_POLLED,    /* a part has asked in this instant */
    POOL_LISTS
} PoolList;

typedef struct Pool {
    Ranking tickets;
    Ranking idle; /* stations; an entry is out of date once the station's turn has changed */
    uint32_t idle_count, stopped_count, size;
    uint32_t sifted_count; /* of tickets, when those that wait no more were last cleared out */
    unsigned lists;        /* a bit for each PoolList that it is on */
    struct Pool *next[POOL_LISTS];
    const Group *group; /* of its machines; NULL if they are of several, which are alike */
    Symbol name;
    Ticket *best;         /* while it competes in a choice */
    GHashTable *by_setup; /* least_setup: a family to the idle stations that are set up for it */
    Ranking running[WORK_STOPPED]; /* preempt: stations by Progress, the worst part first */
} Pool;

typedef enum { STATION_BUSY, STATION_IDLE, STATION_STOPPED, STATION_BETWEEN_POLLS } StationState;

enum { POOLS_PER_STATION = 3 }; /* by its name, by its group's, and for parts with no route */

/* A machine, as its determiner knows it. */
typedef struct {
    Actor *machine;
    Time idle_since, promise;
    uint32_t slot, turn;
    uint8_t pool_count, state;
    Pool *pools[POOLS_PER_STATION];
} Station;

/* A pair that can be made. `way` counts within the part's step. */
typedef struct {
    Station *station;
    uint32_t way;
} Choice;

typedef struct {
    Actor actor;
    const DeterminerSettings *settings;
    Station *stations;
    Pool *lists[POOL_LISTS];
    Pool *sole_pool;        /* while it is plain; see determiner.c */
    bool minds_more;        /* than pairing: room, timers, or keeping the run alive */
    bool chooses_with_care; /* it polls, preempts, ranks anew or is a real controller */
    bool leaves_tickets;    /* a part has been in several pools, or has lost patience */
    Ranker ranker;
    Pool **plain_pools; /* for parts with no route */
    uint32_t plain_pool_count;
    Pool **pool_of_set; /* by Model.machine_sets; NULL for a set with none of its machines */
    GPtrArray *pools, *groups;
    Ranking contest;       /* pools, during a choice */
    const Ticket *warming; /* its part is on the way into the cache */
    uint64_t pick_stream;
    Datum *families; /* least_setup: what each station is set up for */
    Symbol *names;   /* travel: of each station */

    Inlet inlet;
    int64_t room_given, in_progress;

    Ranking journeys, deadlines; /* tickets by time */
    Departures leaving;          /* those that have lost patience */
    uint64_t impatient, preemptions;

    struct Polling *polling;
    struct Preemption *preemption;
    struct Controller *controller;
} Determiner;

/* pools.c */
void pools_start(Determiner *determiner);
void pools_stop(Determiner *determiner);
/* The pool of one way of the part's next step, or NULL if no machine there can do it. */
Pool *pool_of_way(const Determiner *determiner, const Part *part, uint32_t way);
/* The time that rules see; for Ranker.time_of. */
Time pools_time_of(Actor *actor, const Part *part, const Step *way);
/* The same at machines of one group, or TIME_NEVER if they cannot do the part. */
Time group_time_of(Actor *actor, const Group *group, const Part *part, const Step *way);
/* When the part can be at that pool. */
Time pool_arrival(Determiner *determiner, const Pool *pool, const Part *part);
/* The first way by which the part can go to this station now, or UINT32_MAX. */
uint32_t station_way(Determiner *determiner, const Station *station, const Part *part);
void pool_add_ticket(Determiner *determiner, Pool *pool, Ticket *ticket);
void station_set_state(Determiner *determiner, Station *station, StationState state);

/* The second key of a station in a ranking: name order, and which of its turns this is. */
static inline int64_t station_key(const Station *station)
{
    return (int64_t)station->slot << 32 | station->turn;
}

static inline Time idle_key(const Determiner *determiner, const Station *station)
{
    return determiner->settings->pick == PICK_LONGEST_IDLE ? station->idle_since : 0;
}

void determiner_handle(Actor *actor, const Event *event);

/* From now on it has more to do than to pair. */
static inline void determiner_mind_more(Determiner *determiner)
{
    determiner->minds_more = true;
    determiner->actor.handle = determiner_handle;
}

static inline uint32_t way_count(const Determiner *determiner, const Part *part)
{
    return part->step == NO_ROUTE ? determiner->plain_pool_count
                                  : actor_model(&determiner->actor)->steps[part->step].ways;
}

static inline void pool_list(Determiner *determiner, Pool *pool, PoolList list)
{
    if (pool->lists & 1U << list)
        return;
    pool->lists |= 1U << list;
    pool->next[list] = determiner->lists[list];
    determiner->lists[list] = pool;
}

static inline Pool *pool_unlist(Determiner *determiner, PoolList list)
{
    Pool *pool = determiner->lists[list];
    determiner->lists[list] = pool->next[list];
    pool->lists &= ~(1U << list);
    return pool;
}

/* pick.c */
void pick_add_idle(Determiner *determiner, Pool *pool, Station *station);
/* The best idle machine for the part. One of `ready`'s can do it. */
Choice pick_machine(Determiner *determiner, Pool *ready, const Part *part);
/* The best of these, as far as that can be said with no part in view. */
Station *pick_to_hold(Determiner *determiner, Station *const *stations, uint32_t count);

/* determiner.c: returns the _C2 that it sends, for the link's parameters. */
Event *determiner_form_pair(Determiner *determiner, Ticket *ticket, const Station *station,
                            bool held);

/* choice.c */
void determiner_choose(Determiner *determiner);
/* Puts a waiting part into the pools that it can be at, now or after its journey. */
void determiner_enlist(Determiner *determiner, Ticket *ticket);
/* _O2, unless the machine is held already; then _O3, and the pair. */
void determiner_pair(Determiner *determiner, Ticket *ticket, Choice choice, bool held);

/* polling.c: with `retry`, only those who ask in this instant are in the pools. */
void polling_start(Determiner *determiner);
void polling_stop(Determiner *determiner);
void polling_add_part(Determiner *determiner, Ticket *ticket);
void polling_add_machine(Determiner *determiner, Station *station);
void polling_remove_machine(Determiner *determiner, Station *station);
/* Before and after the other pairs of a choice. */
void polling_open(Determiner *determiner);
void polling_close(Determiner *determiner);
/* The next poll that could change anything, and whether a part waits for it. */
Time polling_next(Determiner *determiner, bool *awaited);

/* preempt.c */
void preemption_start(Determiner *determiner);
void preemption_stop(Determiner *determiner);
void preemption_link(Determiner *determiner, Station *station, const Ticket *ticket);
void preemption_unlink(Determiner *determiner, Station *station);
void preemption_note_progress(Determiner *determiner, Station *station, Progress progress,
                              Time done);
void preemption_choose(Determiner *determiner);

/* controller.c: real equipment makes the pairs. */
void controller_start(Determiner *determiner);
void controller_stop(Determiner *determiner);
void controller_add_part(Determiner *determiner, Ticket *ticket);
void controller_remove_part(Determiner *determiner, const Part *part);
void controller_tell(Determiner *determiner, CommandKind kind, const Station *station);
void controller_take_report(Determiner *determiner, const Event *report);
void controller_choose(Determiner *determiner);
bool controller_has_parts(const Determiner *determiner);

/* waiting.c: room, journeys, patience and the timer. */
void waiting_start(Determiner *determiner);
void waiting_stop(Determiner *determiner);
void waiting_add_journey(Determiner *determiner, Ticket *ticket, uint32_t way, Time arrival);
void waiting_add_deadline(Determiner *determiner, Ticket *ticket);
void waiting_handle(Determiner *determiner, const Event *event);
/* After each event, if `minds_more`. */
void waiting_review(Determiner *determiner);
bool waiting_has_deadline(const Determiner *determiner);

#endif
