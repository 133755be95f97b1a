/* The parts of a queue, for when they can leave in another order than that of entry: by a rule, by
 * their age, or at the end of their patience. */
#ifndef TAKT_SHELF_H
#define TAKT_SHELF_H

#include "cell/rule.h"

typedef struct {
    Ranker ranker;
    Ranking by_rule, by_age, by_deadline; /* Ticket */
    bool tracks_age;
    int64_t entries;
    uint32_t count;
} Shelf;

void shelf_start(Shelf *shelf, const Rule *rule, bool tracks_age);
void shelf_stop(Shelf *shelf);

/* `deadline` may be TIME_NEVER. */
void shelf_add(Shelf *shelf, Actor *actor, Part *part, Time deadline);
void shelf_remove(Shelf *shelf, Ticket *ticket);

/* These give NULL if there is none. A rule that varies looks at the part of every ticket. */
Ticket *shelf_best(Shelf *shelf, Actor *actor);
Ticket *shelf_oldest(Shelf *shelf);
Ticket *shelf_overdue(Shelf *shelf, Time now);

/* The first of the deadlines, or TIME_NEVER. */
Time shelf_deadline(Shelf *shelf);

#endif
