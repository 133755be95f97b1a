/* The coordinator's state, which coordinator.c keeps and grants.c acts on. */
#ifndef TAKT_COORDINATOR_STATE_H
#define TAKT_COORDINATOR_STATE_H

#include "cluster/clock/coordinator.h"
#include "cluster/clock/stamp_heap.h"

/* What a worker can still do: no event is before `next`, and no letter before `bound`. */
typedef struct {
    Stamp next, bound;
} Outlook;

enum { LEAD_LIMIT = 16 };

/* What the coordinator knows of one worker. */
typedef struct {
    Outlook own;  /* by its last reply, and by what it has been sent since */
    Outlook mail; /* by what waits for it here */
    GArray *bundles, *reports;
    StampHeap *queue; /* the one that it stands in */
    bool alive, collecting, owes_reset;
    Time horizon; /* of its last grant */

    /* Where it stood after each of its last batches of letters and rows. It waits until the clock
     * has passed the oldest, so what it has written and nobody has used stays bounded. */
    Stamp marks[LEAD_LIMIT];
    uint32_t oldest_mark;
    uint64_t unmarked;
} WorkerState;

typedef struct {
    StampHeap bounds; /* all its workers */
    StampHeap ready;  /* those that wait only for other workers, by their next stamp */
    uint32_t owed;
    uint64_t records; /* letters and rows that its workers have written */

    /* The bound of the lower tiers, as last looked at, and their records then. */
    Stamp open_to;
    uint64_t records_seen;
} Tier;

struct Coordinator {
    CoordinatorOptions options;
    const Placement *placement;
    WorkerState *workers;
    Tier *tiers;
    uint32_t *places;
    uint32_t batch, lead; /* in records, and in batches */

    StampHeap everyone; /* by their next stamp */
    /* Each worker stands in one of these, or in its tier's `ready`. */
    StampHeap called;  /* owes a reply */
    StampHeap held;    /* is too far ahead, until the clock reaches its stamp here */
    StampHeap dormant; /* has only background events, after `alive_until` */

    uint32_t unheard, alive, with_mail; /* counts of workers */
    Time latest, alive_until, reset_at;
    Fault fault;
    Stamp fault_limit; /* nothing from it on needs to run */

    Time horizon, span;       /* it rolls on in steps of half a span */
    int64_t rolled_at, calls; /* since then */
    int64_t grows_from;       /* the effort at which the span may grow again */
};

static inline Tier *tier_of(const Coordinator *coordinator, uint32_t worker)
{
    return &coordinator->tiers[coordinator->placement->tier[worker]];
}

/* No event that is yet to run at that worker is earlier. */
Stamp coordinator_next_at(const Coordinator *coordinator, uint32_t worker);
/* Moves a worker that owes no reply to the queue in which it belongs. */
void coordinator_queue_up(Coordinator *coordinator, uint32_t worker);
/* Adds its mail to the call, and sends it. */
void coordinator_call(Coordinator *coordinator, uint32_t worker, Call *call);

#endif
