/* Dispatching rules: the order of waiting parts, for determiners and queues. */
#ifndef TAKT_RULE_H
#define TAKT_RULE_H

#include "kernel/actor.h"

/* A waiting part and its rank. It can stand in several rankings, and outlives the part's wait
 * until the last of them has let go of it. */
typedef struct Ticket {
    Part *part;          /* NULL once it waits no more */
    struct Ticket *next; /* while it is spare */
    int64_t entry;
    uint32_t holders;
    uint32_t key_count;
    int64_t keys[];
} Ticket;

/* The time that rules see for one way of a step, or for a part with no route if `way` is NULL. */
typedef Time (*TimeOfWay)(Actor *actor, const Part *part, const Step *way);

typedef struct {
    const Rule *rule;
    uint32_t criteria; /* those of the rule that come before the keys for ties */
    uint32_t key_count;
    bool varies; /* a Lua key reads the time, a signal or a random number: rank anew to choose */
    TimeOfWay time_of;
    Ticket *spare;
    GPtrArray *blocks;
} Ranker;

void ranker_start(Ranker *ranker, const Rule *rule, TimeOfWay time_of);
void ranker_stop(Ranker *ranker);

/* The time of its next step, as rules see it; TIME_LIMIT if there is no telling. */
Time ranker_next_work(const Ranker *ranker, Actor *actor, const Part *part);

static inline bool rule_is_fifo(const Rule *rule)
{
    return rule->count == 0 || (rule->count == 1 && rule->criteria[0].kind == RULE_FIFO);
}

/* `entry` is what fifo goes by: a queue's count of entries, or a determiner's time. The caller is
 * the first holder. */
Ticket *ticket_new(Ranker *ranker, Actor *actor, Part *part, int64_t entry);
/* Works out the keys of every waiting part again. Each ranking then needs tickets_reorder. */
void tickets_rank_all(const Ranker *ranker, Actor *actor);
void ticket_release(Ranker *ranker, Ticket *ticket);
bool ticket_before(const void *a, const void *b);

/* A Ranking of tickets needs `before = ticket_before`. It holds each ticket that it has. */
void tickets_add(Ranking *tickets, Ticket *ticket);
/* The best that still waits, or NULL. It stays in the ranking until its part is NULL. */
Ticket *tickets_best(Ranker *ranker, Ranking *tickets);
/* Whether any still waits. */
bool tickets_any(const Ranking *tickets);
/* Takes up new keys, and lets go of those that wait no more. Call it when most do not. */
void tickets_reorder(Ranker *ranker, Ranking *tickets);

/* A ranking may also hold tickets under keys of its own, such as times. */
void tickets_add_under(Ranking *tickets, int64_t key, int64_t next_key, Ticket *ticket);
/* The first key of one that still waits, or TIME_NEVER. */
HOT_INLINE Time tickets_next_key(Ranker *ranker, Ranking *tickets)
{
    return ranking_count(tickets) > 0 && tickets_best(ranker, tickets) ? ranking_first(tickets)->key
                                                                       : TIME_NEVER;
}

/* For ranking_trim, on either kind. */
bool ticket_still_waits(Ranked *entry, void *ranker);

/* The end of the part's patience if it begins to wait now, or TIME_NEVER. */
Time part_patience_ends(Actor *actor, const Part *part);

#endif
