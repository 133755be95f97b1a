/* The global virtual clock: passes letters on, and decides which worker may run how far. It takes
 * replies and gives calls, and knows no socket and no clock but the one that it is told. */
#ifndef TAKT_COORDINATOR_H
#define TAKT_COORDINATOR_H

#include "cluster/placement/plan.h"
#include "wire.h"

typedef struct Coordinator Coordinator;

typedef struct {
    const Plan *plan;
    bool has_until, has_equipment;
    /* What it points to is valid during the call. It must not use the coordinator. */
    void (*call)(void *context, uint32_t worker, Call *call);
    void *context;
    bool traced; /* rows wait for the clock, so a long lead would cost much memory */
} CoordinatorOptions;

/* Every worker owes it a first reply. */
Coordinator *coordinator_new(const CoordinatorOptions *options);
void coordinator_free(Coordinator *coordinator);

/* Returns what is wrong with the reply, or NULL. It leaves the records and figures to the caller.
 */
const char *coordinator_take(Coordinator *coordinator, uint32_t worker, const Reply *reply);

typedef enum {
    COURSE_RUNNING, /* a reply is owed */
    COURSE_REACHED,
    COURSE_DRAINED,
    COURSE_FAULTED,
} Course;

/* Calls every worker that should now run towards the target. `effort` is the wall time, in
 * microseconds, that the run has had so far. */
Course coordinator_dispatch(Coordinator *coordinator, Time target, int64_t effort);

/* These three are for when no reply is owed, or for before the first dispatch. */
void coordinator_report(Coordinator *coordinator, const Report *report);
/* Costs no message: each worker hears of it with its next call. */
void coordinator_reset_statistics(Coordinator *coordinator, Time at);
/* Calls every worker. */
void coordinator_collect(Coordinator *coordinator, Time at, bool final);

bool coordinator_has_started(const Coordinator *coordinator);
uint32_t coordinator_owed(const Coordinator *coordinator);
bool coordinator_awaits(const Coordinator *coordinator, uint32_t worker);
/* Of the workers that owe a reply, the one that is furthest behind. There must be one. */
uint32_t coordinator_laggard(const Coordinator *coordinator);

/* No event that is yet to run is earlier. */
Stamp coordinator_next(const Coordinator *coordinator);
/* The rows and commands before it have all been written, and no fault takes them back. */
Stamp coordinator_settled(const Coordinator *coordinator, Time target);
/* The latest instant that any worker is known to have begun. */
Time coordinator_latest(const Coordinator *coordinator);
/* No worker has passed it, or will before it replies. */
Time coordinator_frontier(const Coordinator *coordinator);
/* The earliest so far; its kind is FAULT_NONE if there is none. */
const Fault *coordinator_fault(const Coordinator *coordinator);

#endif
