/* Notices queues that grow without end. It cuts the run into equal spans, and tests whether the
 * mean content rises steadily from each to the next. */
#ifndef TAKT_GROWTH_H
#define TAKT_GROWTH_H

#include "run/observer.h"
#include "run/results.h"

typedef struct {
    Observer observer;
    const Model *model;
    Time from, span;
    unsigned spans_done;
    GArray *suspects; /* once none is left, it asks for no more figures */
} Growth;

/* Statistics begin at `from`. */
void growth_init(Growth *growth, const Model *model, Time from);
void growth_clear(Growth *growth);

/* Sets ACTOR_GROWING. */
void growth_mark(const Growth *growth, Results *results);

#endif
