/* Hands each report of equipment to the engine at its time. A live run and its replay both go
 * through here, which is why they give the same trace. */
#ifndef TAKT_TIMELINE_H
#define TAKT_TIMELINE_H

#include "cluster/engine.h"
#include "equipment/ledger.h"

/* How long a pacer keeps the session waiting, in wall time. */
enum { TIMELINE_SLICE = TIME_SECOND / 10 };

typedef struct {
    const Model *model;
    Ledger *ledger;  /* NULL without equipment */
    GArray *reports; /* Report, in the order of time */
    guint handed;    /* of those */
    Time reached;    /* every event up to here has run; -1 at first */
    Time granted;    /* events up to here may have run, so a new report must be later */
} Timeline;

/* Takes over `reports`. */
Timeline timeline_begin(const Scenario *scenario, GArray *reports);
void timeline_clear(Timeline *timeline);

static inline bool timeline_is_under_way(const Timeline *timeline)
{
    return timeline->granted > timeline->reached;
}

/* As engine_advance. */
EngineProgress timeline_advance(Timeline *timeline, Engine *engine, Time target, GError **error);
/* The next instant that may have an event or a report, or TIME_NEVER. */
Time timeline_next_time(const Timeline *timeline, const Engine *engine);

#endif
