/* The state of a kernel and of its actors. It is in a header only so that the few functions on
 * every event's path can be inlined; actors use actor.h, and drivers kernel.h. */
#ifndef TAKT_CORE_H
#define TAKT_CORE_H

#include "kernel/calendar.h"
#include "kernel/kernel.h"
#include "kernel/ranking.h"

typedef struct {
    uint64_t content, max_content;
    uint64_t entered, left, dropped;
    Time changed;
    Wide area, stay;
} Tally;

/* An actor that runs in another process has a stand-in here, whose handler posts letters. */
struct Actor {
    Timer timer; /* first, so that the calendar's timers are actors */
    Handler handle;
    Kernel *kernel;
    uint64_t round; /* the last in which it was sent something */
    ActorId id;
    uint8_t deferred;     /* a bit for each step that it has asked for */
    uint8_t timer_counts; /* 1 if the timer keeps the run alive */
    bool keeps_alive, runs_ahead;
    bool observed; /* there is a trace, `set`, or a reader of its signals */
    uint64_t *streams;
    const Group *group;
    Tally tally;
    struct Signals *signals;
    void *script; /* see script.h */
};

typedef struct {
    Event *first, *end, *limit;
} EventList;

typedef struct {
    Actor **first, **end, **limit;
} ActorStack;

enum { STEPS = EVENT_BLOCKED - EVENT_CHOOSE + 1 };

struct Kernel {
    Stamp now;
    uint64_t round; /* counts the rounds run here */
    EventList moves;
    bool needs_order; /* two of the moves may be for one receiver */
    bool begun;
    bool notes_every_end; /* even that of a part which carries nothing is more than a count */
    unsigned trace;
    int64_t reasons_to_live;
    ActorStack steps[STEPS];
    EventList current;
    ActorStack passing; /* the actors of the present step, or whose timers have expired */
    Actor *running;
    uint64_t events;
    uint64_t look_up_at; /* the count of events at which the grant and the inbox are looked at */
    Time careful_from;   /* and the first instant in which each round needs that */
    Grant grant;
    Fault fault;

    Part *spare_parts;
    GPtrArray *part_blocks;
    uint64_t created;
    PartFigures parts;
    GHashTable *part_groups; /* label to PartFigures */
    Time statistics_since;

    Ranking inbox; /* letters */
    int64_t letters_taken;
    ActorStack ahead; /* actors that are about to run ahead */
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
}

void event_list_grow(EventList *list);
void actor_stack_grow(ActorStack *stack);

HOT_INLINE Event *event_list_add(EventList *list)
{
    if (UNLIKELY(list->end == list->limit))
        event_list_grow(list);
    return list->end++;
}

HOT_INLINE void actor_stack_push(ActorStack *stack, Actor *actor)
{
    if (UNLIKELY(stack->end == stack->limit))
        actor_stack_grow(stack);
    *stack->end++ = actor;
}

#endif
