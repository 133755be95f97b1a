/* The kernel, as seen by an actor: sending, its timer, the parts that it holds, and failing.
 * An actor reads only its own state and the model. Of another Actor it may read just `id`. */
#ifndef TAKT_ACTOR_H
#define TAKT_ACTOR_H

#include "kernel/core.h"

static inline Time actor_now(const Actor *actor)
{
    return actor->kernel->now.time;
}

static inline const Model *actor_model(const Actor *actor)
{
    return actor->kernel->model;
}

static inline const ActorInfo *actor_info(const Actor *actor)
{
    return &actor->kernel->model->actors[actor->id];
}

/* A part's id in a message: PART_FORMAT takes PART_ID. */
#define PART_FORMAT "%s:%" G_GUINT64_FORMAT
#define PART_ID(actor, part) actor_model(actor)->actors[(part)->source].name, (part)->number

/* The address of another actor, wherever it runs. It stays valid. */
Actor *actor_peer(Actor *actor, ActorId id);

/* The state of a new random stream for this actor and key; see random.h. */
uint64_t actor_stream(const Actor *actor, const char *key);

/* Sends a move. The caller fills in the rest before it sends anything else. */
HOT_INLINE Event *actor_send(Actor *actor, Actor *to, EventKind kind)
{
    Event *event = kernel_add_move(actor->kernel);
    *event = (Event){.to = to, .from = actor, .kind = (uint8_t)kind};
    return event;
}

HOT_INLINE bool actor_has_deferred(const Actor *actor, EventKind step)
{
    return actor->next_in_step[step - EVENT_CHOOSE] != NULL;
}

/* Asks for one EVENT_CHOOSE, EVENT_FALL_BACK or EVENT_BLOCKED at the next pass of that step. */
HOT_INLINE void actor_defer(Actor *actor, EventKind step)
{
    if (actor_has_deferred(actor, step))
        return;
    Actor **first = &actor->kernel->steps[step - EVENT_CHOOSE];
    actor->next_in_step[step - EVENT_CHOOSE] = *first ? *first : actor;
    *first = actor;
}

/* At the end of the handler of a move. If this actor's choice would be the very next round, and
 * alone in it, that round begins now and this returns true. Else it asks for EVENT_CHOOSE. */
HOT_INLINE bool actor_choose_next(Actor *actor, const Event *move)
{
    Kernel *kernel = actor->kernel;
    if (UNLIKELY(move + 1 != kernel->moves.end || kernel->steps[0] ||
                 kernel->now.time >= kernel->careful_from)) {
        actor_defer(actor, EVENT_CHOOSE);
        return false;
    }
    kernel->now.choice++;
    kernel->now.move = 0;
    return true;
}

/* An actor has one timer. This sets or moves it; TIME_NEVER clears it. For the present instant the
 * EVENT_WAKE is a move, and cannot be taken back. In `start`, 0 is the first round of the run. */
void actor_wake_at(Actor *actor, Time time);

/* The same, where the timer is known not to be set. */
HOT_INLINE void actor_wake_after(Actor *actor, Time delay)
{
    Kernel *kernel = actor->kernel;
    if (UNLIKELY(delay == 0 || actor->runs_ahead)) {
        actor_wake_at(actor, kernel->now.time + delay);
        return;
    }
    kernel->reasons_to_live += actor->timer_counts;
    calendar_add(&kernel->calendar, &actor->timer, kernel->now.time + delay);
}

/* In `start`: the timer serves shifts, failures and the like, and never keeps the run alive. */
void actor_run_in_background(Actor *actor);
/* Whether a part waits here for something that a background timer or equipment will bring. */
void actor_keep_alive(Actor *actor, bool alive);
/* In `start`: nothing reaches it while its timer is set, it never moves the timer, and on waking it
 * sends only moves. So it can wake early, if that lets `partner` go on in another process. */
void actor_may_run_ahead(Actor *actor, const Actor *partner);

/* Stops the run after this round. The handler must still return in good order. */
SELDOM void actor_fail(Actor *actor, FaultKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

void actor_write_row(Actor *actor, TraceEvent event, const Part *part, ActorId peer);

HOT_INLINE void actor_trace(Actor *actor, TraceEvent event, const Part *part, ActorId peer)
{
    if (UNLIKELY(actor->kernel->trace & TRACE_PARTS))
        actor_write_row(actor, event, part, peer);
}

/* For an external actor. The stamp and the actor are filled in. */
void actor_command(Actor *actor, Command command);

#endif
