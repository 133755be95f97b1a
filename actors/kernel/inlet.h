/* The receiving side of hand-over: an actor's free places, and the senders that wait for one.
 * The three modes of InletMode are all behind these functions. */
#ifndef TAKT_INLET_H
#define TAKT_INLET_H

#include "kernel/actor.h"

typedef struct {
    InletMode mode;
    bool shut;
    uint8_t refusal;    /* the flags of its refusals */
    Actor *sole_sender; /* INLET_CREDIT */
    /* INLET_ASK: */
    int64_t room;  /* places that are neither taken nor kept for an invited sender */
    uint32_t kept; /* places, for invited senders */
    uint32_t longest_line, vain_refusals; /* since it last took a part */
    Ranking *waiters;    /* longest blocked first, then name order; NULL until there is one */
    GHashTable *current; /* REFUSAL_WANTS_NOTICE: the waiters that have given none, as Waiter */
} Inlet;

/* With credit, `room` must be what ActorType.room gave. */
void inlet_start(Inlet *inlet, Actor *actor, int64_t room);
void inlet_stop(Inlet *inlet);

/* In EVENT_OFFER: it answers an invitation. */
enum { OFFER_INVITED = 1 };

/* The slow sides of the functions below. */
Part *inlet_answer(Inlet *inlet, Actor *actor, const Event *event);
void inlet_add_room(Inlet *inlet, Actor *actor, int64_t places);

/* Whether an event is for inlet_handle. */
HOT_INLINE bool event_is_for_inlet(const Event *event)
{
    return event->kind == EVENT_PART || event->kind == EVENT_OFFER || event->kind == EVENT_PASS;
}

/* Returns the part if it has come to stay. */
HOT_INLINE Part *inlet_handle(Inlet *inlet, Actor *actor, const Event *event)
{
    return LIKELY(event->kind == EVENT_PART) ? event->payload.part
                                             : inlet_answer(inlet, actor, event);
}

/* A place has become free. */
HOT_INLINE void inlet_free_place(Inlet *inlet, Actor *actor)
{
    if (inlet->mode == INLET_CREDIT)
        actor_send(actor, inlet->sole_sender, EVENT_ROOM);
    else if (inlet->mode == INLET_ASK)
        inlet_add_room(inlet, actor, 1);
}

HOT_INLINE void inlet_free_places(Inlet *inlet, Actor *actor, uint32_t places)
{
    for (; places > 0; places--)
        inlet_free_place(inlet, actor);
}

/* The rest needs INLET_ASK. A shut inlet refuses even a sender that it has invited. */
void inlet_shut(Inlet *inlet, Actor *actor, bool shut);

/* Whether a sender was refused and has not been invited since. It may have lost its part by now,
 * unless `refusal` is REFUSAL_WANTS_NOTICE. */
static inline bool inlet_has_waiters(const Inlet *inlet)
{
    return inlet->waiters && ranking_count(inlet->waiters) > 0;
}

/* For an actor with its own way to choose among senders, such as a switch. It answers each offer
 * once, at any time within the instant. After a refusal it must invite the sender as soon as it
 * might take the part; the sender then offers with OFFER_INVITED, or sends EVENT_PASS. Unless the
 * refusal was REFUSAL_OF_THIS_PART, the sender offers nothing until then. */
typedef struct {
    Actor *actor;
    uint32_t entry;
    uint16_t port;
} Sender;

static inline Sender sender_of(const Event *event)
{
    return (Sender){event->from, event->entry, event->port};
}

static inline guint sender_hash(Sender sender)
{
    return (sender.actor->id * 31U + sender.entry) * 31U + sender.port;
}

static inline bool sender_equal(Sender a, Sender b)
{
    return a.actor == b.actor && a.entry == b.entry && a.port == b.port;
}

void sender_accept(Actor *actor, Sender sender);
void sender_refuse(Actor *actor, Sender sender, Part *part, unsigned flags);
void sender_invite(Actor *actor, Sender sender);

#endif
