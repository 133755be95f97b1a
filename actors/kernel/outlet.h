/* The sending side of hand-over: one part at a time, to the first of a list that has room.
 *
 * An actor that simply holds its part until it has gone uses outlet_send and outlet_serve, which
 * also end the stay, write `blocked` and carry out `on_blocked`. One that may change its mind, or
 * holds nothing, uses outlet_try, outlet_handle and outlet_take_back. */
#ifndef TAKT_OUTLET_H
#define TAKT_OUTLET_H

#include "kernel/inlet.h"
#include "kernel/stay.h"

typedef struct {
    Actor *receiver;
    int64_t room; /* known to be there: UNLIMITED if it is open, or the credit */
    Time rank;    /* for which it was invited, or TIME_NEVER if that does not matter */
    uint8_t mode; /* InletMode */
    uint8_t kind; /* EVENT_PART or EVENT_CONTROL */
    bool refused; /* it will invite us, so there is no use in offering */
    bool wants_notice;
    bool relays;  /* its answer may take passes of step 3 */
    bool invited; /* it keeps a place until we offer or pass */
} Link;

typedef enum {
    OUTLET_EMPTY,
    OUTLET_OFFERING, /* the part is away, and an answer will come in this instant */
    OUTLET_HOLDING,  /* the part is here, and falls back or waits */
} OutletState;

typedef struct {
    Link first; /* links[0]; most lists have one entry */
    Part *part; /* OUTLET_HOLDING */
    uint8_t state;
    bool falls_back, has_no_room, checks_blocked, owes_notice;
    bool has_sole_credit; /* its one entry is a link with credit, so it never offers */
    bool retries;         /* set before outlet_try: the part has been down this list before */
    bool keeps_no_place;  /* while this offer is away */
    uint16_t port;
    uint32_t count;
    uint32_t from, end; /* the entries that this part may use */
    uint32_t reach;     /* those before it have been tried */
    uint32_t invitations;
    Time since;   /* the part has wanted to leave since then */
    Time entered; /* the part's, for stay_end */
    Link *others;
} Outlet;

typedef enum {
    OUTLET_NOTHING,
    /* The part has gone, and the outlet is empty. With no receivers it was finished. */
    OUTLET_LEFT,
    /* Every entry has been tried. The outlet holds the part, and sends it when it is invited. */
    OUTLET_NO_ROOM,
    /* The outlet is empty and a receiver has room. Within this instant, and before its next
     * fall-back step, the actor must try a part or call outlet_pass. */
    OUTLET_ROOM,
} OutletNews;

/* Whether an event comes from a receiver. */
static inline bool event_is_answer(const Event *event)
{
    return event->kind == EVENT_ACCEPT || event->kind == EVENT_REFUSE ||
           event->kind == EVENT_INVITE || event->kind == EVENT_ROOM;
}

/* `port` tells an actor's outlets apart: answers carry it in Event.port. Credit comes back with
 * port 0, so use outlet_owns to find the outlet of an answer. */
void outlet_start(Outlet *outlet, Actor *actor, const ActorList *receivers, uint16_t port);
void outlet_stop(Outlet *outlet);
bool outlet_owns(const Outlet *outlet, const Event *answer);

/* Tries the entries from `from` up to `end`, one for each fall-back step. The outlet must be
 * empty. Invitations from other entries stay open. */
OutletNews outlet_try(Outlet *outlet, Actor *actor, Part *part, Time since, uint32_t from,
                      uint32_t end);
/* For EVENT_ACCEPT, EVENT_REFUSE, EVENT_INVITE, EVENT_ROOM and EVENT_FALL_BACK. Other events, and a
 * step that it did not ask for, give OUTLET_NOTHING. */
OutletNews outlet_handle(Outlet *outlet, Actor *actor, const Event *event);
/* Needs OUTLET_HOLDING. */
HOT_INLINE Part *outlet_take_back(Outlet *outlet)
{
    outlet->state = OUTLET_EMPTY;
    outlet->falls_back = outlet->has_no_room = outlet->checks_blocked = false;
    return g_steal_pointer(&outlet->part);
}

/* Declines every open invitation. Call it whenever there is no part for them, as after OUTLET_LEFT.
 */
void outlet_pass(Outlet *outlet, Actor *actor);
/* The same but for the first place among these entries, when only one part can come. */
void outlet_pass_all_but_one(Outlet *outlet, Actor *actor, uint32_t from, uint32_t end);
/* No part waits here any more, though none has left: one that was taken back was dropped, say. */
void outlet_give_notice(Outlet *outlet, Actor *actor);
/* Whether an offer to these entries might be taken now. If not, OUTLET_ROOM will say when. */
bool outlet_may_have_room(const Outlet *outlet, uint32_t from, uint32_t end);

/* In step 4, for a part that has no room: writes `blocked`, once in a stay. */
void outlet_trace_blocked(Actor *actor, Part *part, ActorId receiver);

/* Adds a Wait for each entry that the held part may use, if it has no room. */
void outlet_waits(const Outlet *outlet, const Actor *actor, GArray *waits);

/* The slow sides of the functions below. */
OUT_OF_LINE bool outlet_send_slowly(Outlet *outlet, Actor *actor, Part *part);
OUT_OF_LINE bool outlet_serve_slowly(Outlet *outlet, Actor *actor, const Event *event);

HOT_INLINE void outlet_hand_over(Link *link, Actor *actor, Part *part)
{
    link->room--;
    actor_send(actor, link->receiver, link->kind)->payload.part = part;
}

/* A part that comes to an actor with an empty outlet, and can go on at once with nobody looking,
 * needs no stay. False if it needs one. */
HOT_INLINE bool outlet_pass_through(Outlet *outlet, Actor *actor, Part *part, ActorId sender)
{
    if (outlet->first.room <= 0 || UNLIKELY(actor->observed))
        return false;
    part_move(actor, part, sender);
    actor->tally.entered++;
    actor->tally.left++;
    outlet_hand_over(&outlet->first, actor, part);
    return true;
}

/* For an outlet with sole credit that has none left, at an actor that does not mind blocking. */
HOT_INLINE void outlet_await_credit(Outlet *outlet, const Actor *actor, Part *part)
{
    outlet->part = part;
    outlet->state = OUTLET_HOLDING;
    outlet->has_no_room = true;
    outlet->since = actor_now(actor);
    outlet->entered = part->entered;
}

/* For one that holds a part and has got credit. It ends the stay. */
HOT_INLINE void outlet_use_credit(Outlet *outlet, Actor *actor)
{
    stay_end(actor, outlet->entered);
    outlet_hand_over(&outlet->first, actor, outlet_take_back(outlet));
}

/* Sends a part that stays at this actor, through an empty outlet. True if its stay is over at once;
 * else outlet_serve will say when. */
HOT_INLINE bool outlet_send(Outlet *outlet, Actor *actor, Part *part)
{
    if (outlet->first.room > 0) {
        stay_end(actor, part->entered);
        outlet_hand_over(&outlet->first, actor, part);
        return true;
    }
    if (outlet->count == 0) {
        stay_end(actor, part->entered);
        part_finish(actor, part);
        return true;
    }
    if (!outlet->has_sole_credit || UNLIKELY(actor->minds_blocking))
        return outlet_send_slowly(outlet, actor, part);
    outlet_await_credit(outlet, actor, part);
    return false;
}

/* All that outlet_serve would do with news of room at an outlet that is known to be empty. False
 * for any other event. */
HOT_INLINE bool outlet_take_credit(Outlet *outlet, const Event *event)
{
    if (event->kind != EVENT_ROOM || UNLIKELY(!outlet->has_sole_credit))
        return false;
    outlet->first.room++;
    return true;
}

/* For the events of outlet_handle, and EVENT_BLOCKED. True if the part has left or was dropped. */
HOT_INLINE bool outlet_serve(Outlet *outlet, Actor *actor, const Event *event)
{
    if (!outlet_take_credit(outlet, event))
        return outlet_serve_slowly(outlet, actor, event);
    if (outlet->state == OUTLET_EMPTY)
        return false;
    outlet_use_credit(outlet, actor);
    return true;
}

/* Lookahead for an actor that knows now that a part will leave at `time`, through an outlet whose
 * first entry is open. If the receiver runs elsewhere, the part goes there at once, stamped as if
 * it were sent on waking at that time, and this returns true; the actor still calls stay_end then.
 * The type must declare its least `time - now` in ActorType.lookahead. */
bool outlet_send_ahead(Outlet *outlet, Actor *actor, Part *part, Time time);

/* Whether the first of these receivers, if there is one, takes every part. */
bool receivers_are_open(const Model *model, const ActorList *receivers);
/* Whether any of them does. */
bool receivers_never_block(const Model *model, const ActorList *receivers);

#endif
