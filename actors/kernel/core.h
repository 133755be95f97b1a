/* The state of a kernel and of its actors. It is in a header only so that the few functions on
 * every event's path can be inlined; actors use actor.h, and drivers kernel.h. */
#ifndef TAKT_CORE_H
#define TAKT_CORE_H

#include "kernel/calendar.h"
#include "kernel/kernel.h"
#include "kernel/memory.h"
#include "kernel/ranking.h"

typedef struct {
    uint64_t content, max_content;
    uint64_t entered, left, dropped;
    Time changed;
    Wide stay;
    Wide balance; /* times of leaving less times of entering; see tally_area */
} Tally;

enum { STEPS = EVENT_BLOCKED - EVENT_CHOOSE + 1 };

/* An actor that runs in another process has a stand-in here, whose handler posts letters. */
struct Actor {
    Timer timer; /* first, so that the calendar's timers are actors */
    Handler handle;
    Kernel *kernel;
    uint64_t *streams;
    ActorId id;
    uint8_t timer_counts; /* 1 if the timer keeps the run alive */
    bool runs_ahead;
    bool minds_blocking; /* it drops blocked parts, or there is a trace */
    bool observed;       /* there is a trace, `set`, or a reader of its signals */
    const Part *at_hand; /* a hint: the part that it will need on waking */
    Tally tally;
    uint64_t mark;              /* see order.c */
    Actor *next_in_step[STEPS]; /* NULL unless it has asked for that step; the last has itself */
    bool keeps_alive;
    const Group *group;
    struct Signals *signals;
    void *script; /* see script.h */
};

/* The moves of this instant. The next round is from `first` to `end`. */
typedef struct {
    Event *first, *end, *limit, *memory;
} EventList;

struct Kernel {
    Stamp now;
    EventList moves;
    Actor *steps[STEPS]; /* those that have asked for each */
    bool has_signals;    /* among the moves */
    bool begun;
    bool is_large;        /* its actors do not fit into the cache */
    bool notes_every_end; /* even that of a part which carries nothing is more than a count */
    unsigned trace;
    int64_t reasons_to_live;
    Actor *running;
    uint64_t events, events_posted;
    uint64_t marks;
    uint64_t look_up_at; /* the count of events at which the grant and the inbox are looked at */
    Time careful_from;   /* and the first instant in which each round needs that */
    Grant grant;
    Fault fault;

    Part *spare_parts;
    uint64_t max_parts; /* the model's, kept at hand */
    GPtrArray *part_blocks;
    uint64_t part_room;
    uint64_t created;
    PartFigures parts;
    GHashTable *part_groups; /* label to PartFigures */
    Time statistics_since;

    Ranking inbox; /* letters */
    Stamp next_letter;
    struct Posted *spare_posted;
    int64_t letters_taken;
    GPtrArray *ahead;    /* actors that are about to run ahead */
    GPtrArray *outgrown; /* memory of `moves` that a round may still be reading */
    Time clock_ahead;
    Ranking shadows; /* copies of parts that were sent ahead, by the time at which they leave */
    KernelOutput output;

    const Model *model;
    KernelOptions options;
    uint64_t root_stream;
    Actor **actors; /* by ActorId; a stand-in is made when it is first needed */
    GArray *own;    /* ActorId */
    GPtrArray *stand_ins;
    void *states;
    Calendar calendar;
};

/* Makes the run look at the grant, the inbox and the fault after this round. */
static inline void kernel_interrupt(Kernel *kernel)
{
    kernel->look_up_at = 0;
    kernel->careful_from = 0;
}

/* Starts to load the state of an actor that will soon have an event. */
HOT_INLINE void actor_prefetch(const void *actor)
{
    enum { LINES = 8 };
    for (uintptr_t line = 0; line < LINES; line++)
        PREFETCH_AFTER(actor, line * CACHE_LINE);
}

/* Puts the pending moves into new memory, with room for some times as many. */
SELDOM void kernel_grow_moves(Kernel *kernel);

HOT_INLINE Event *kernel_add_move(Kernel *kernel)
{
    if (UNLIKELY(kernel->moves.end == kernel->moves.limit))
        kernel_grow_moves(kernel);
    return kernel->moves.end++;
}

#endif
