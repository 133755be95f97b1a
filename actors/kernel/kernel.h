/* The kernel, as seen by whoever drives it: some or all of a model's actors, and their events.
 * It touches no socket, file or wall clock. One thread uses it at a time. */
#ifndef TAKT_KERNEL_H
#define TAKT_KERNEL_H

#include "kernel/part.h"
#include "kernel/record.h"
#include "kernel/type.h"

/* Which worker runs which actor. */
typedef struct {
    uint32_t worker_count;
    const uint32_t *worker_of; /* by ActorId */
    /* By worker. Events never lead from a higher tier to a lower one, so only a letter within a
     * tier can be answered. */
    const uint32_t *tier;
    const Time *lookahead; /* by worker; see placement_lookaheads */
} Placement;

/* For each worker, the least time from an event in it to the stamp of a letter that it sends, or
 * TIME_NEVER if it sends none. The caller frees the array. */
Time *placement_lookaheads(const Model *model, const uint32_t *worker_of, uint32_t worker_count);

/* The least time from any event at a member to anything that it sends. */
Time group_lookahead(const Model *model, const Group *group);

typedef struct {
    uint64_t seed;
    uint32_t replication;       /* from 0 */
    const Placement *placement; /* NULL to run every actor; else it must outlive the kernel */
    uint32_t worker;
    unsigned trace;      /* TRACE_PARTS, TRACE_STATES */
    bool outcomes;       /* of orders */
    uint64_t part_limit; /* what the memory of this kernel holds; 0 for no limit */
} KernelOptions;

/* How far a kernel may run. */
typedef struct {
    Stamp limit;  /* every letter stamped before it has been delivered */
    Time horizon; /* nothing later may run; up to it, an actor that nothing can reach runs ahead */
    /* The run is known to last until then. Later instants run only while the kernel is alive. */
    Time alive_until;
    uint64_t budget; /* it pauses between two rounds after about this many events */
} Grant;

typedef enum {
    KERNEL_AT_LIMIT, /* of the grant, or of the answer that one of its own letters may get */
    KERNEL_PAUSED,   /* the budget is spent */
    KERNEL_IDLE,     /* not alive, and nothing is due by `alive_until` */
    KERNEL_FAILED,   /* see kernel_fault; the round of the fault was completed */
} KernelStop;

/* What a kernel has written. The driver takes it after kernel_run, and sets each length to 0. */
typedef struct {
    /* Letter, each sender's in the order of sending. The driver calls part_free on their parts. */
    GArray *letters;
    /* TraceRow. With a placement only each actor's own are in order; without, all are. */
    GArray *rows;
    GArray *outcomes; /* Outcome, in no order */
    GArray *commands; /* Command, ordered like rows */
    GArray *labels;   /* FirstEnd, in no order. The driver checks GROUP_BY_LIMIT with them. */
} KernelOutput;

/* An actor that cannot start leaves a fault, which the first kernel_run reports. */
Kernel *kernel_new(const Model *model, const KernelOptions *options);
void kernel_free(Kernel *kernel);

KernelStop kernel_run(Kernel *kernel, const Grant *grant);
KernelOutput *kernel_output(Kernel *kernel);
const Fault *kernel_fault(const Kernel *kernel);

/* Takes a letter, whose part must come from part_new, and whose actors must be of this model.
 * Those of one sender come in the order of sending. Returns false, and leaves the part to the
 * caller, if the letter is not for this kernel or its stamp has been passed. */
bool kernel_deliver(Kernel *kernel, const Letter *letter);
/* The same for a report, whose instant must not have begun. It is stamped as a move at that time.
 * Reports of one time are taken in the order of delivery. */
bool kernel_report(Kernel *kernel, const Report *report);

/* No event here is earlier. It may be that nothing happens at it, after a timer was moved. */
Stamp kernel_next(const Kernel *kernel);
/* The null message: without new input, no letter will be stamped earlier. */
Stamp kernel_promise(const Kernel *kernel);
/* Whether something is yet to happen to a part. Shifts and failures alone do not count. */
bool kernel_alive(const Kernel *kernel);
/* The latest instant that has begun, here or in an actor that ran ahead. */
Time kernel_clock(const Kernel *kernel);
uint64_t kernel_event_count(const Kernel *kernel);
/* The round and the actor being run, for a crash handler. Safe in a signal handler. */
ActorId kernel_position(const Kernel *kernel, Stamp *stamp);

void kernel_set_trace(Kernel *kernel, unsigned trace);

/* For these, every event up to and including the instant `at` has run, and none after it. */
void kernel_reset_statistics(Kernel *kernel, Time at);
/* Fills the entries of its own actors, and adds to the rest. Only a `final` collection looks at
 * each part, to give `waits`, each group's `in_system`, and the outcomes of unfinished orders. */
void kernel_collect(Kernel *kernel, Time at, bool final, Figures *figures);

/* Its own actors, in name order. */
ActorList kernel_actors(const Kernel *kernel);

#endif
