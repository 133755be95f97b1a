/* A part's life, and its stays at actors: the statistics, trace rows and signals that go with them.
 * A stay starts with stay_begin, and ends with stay_end or stay_drop. */
#ifndef TAKT_STAY_H
#define TAKT_STAY_H

#include "kernel/actor.h"

/* A part that enters this many actors in one instant is in a loop that takes no time. Its count is
 * set back only when it passes MOVES_UNCHECKED, which spares most moves a look at the time. */
enum { MOVES_PER_INSTANT = 10000, MOVES_UNCHECKED = 1000 };

/* Makes the part ACTOR:NUMBER, and counts it unless it is a token. Writes `create`. A part made
 * because of another takes over `moves` from it, so that a loop of such causes is caught too. */
Part *part_create(Actor *actor, uint64_t number, bool token);
/* A new part ACTOR:NUMBER with the attributes and route of another, but no members or holdings. */
Part *part_create_copy(Actor *actor, uint64_t number, const Part *original);
/* Packs parts that are linked by `next`. The whole has the id and attributes of the first.
 * Fails the actor past PART_NESTING_LIMIT. */
Part *part_pack(Actor *actor, Part *members);
/* Frees a batch or composite and returns its members. The first takes over what it held. */
Part *part_unpack(Actor *actor, Part *whole);

/* These three end a part's life, write the row and give back what it holds. They end no stay. */
void part_finish(Actor *actor, Part *part);
void part_drop(Actor *actor, Part *part);
/* It turns out to be no product: it ends at a control port or a multicast. */
void part_consume(Actor *actor, Part *part, ActorId sender);

/* part_set_attribute and part_hold, which fail the actor at their limits. */
void part_put(Actor *actor, Part *part, Symbol name, Datum value);
void part_take_resource(Actor *actor, Part *part, Holding holding);
/* Writes `release` and tells the resource. */
void part_return_resource(Actor *actor, const Part *part, Holding holding);

/* Draws each value, in order, and sets it on the part. */
void part_assign(Actor *actor, Part *part, const Assignments *assignments);

/* The slow sides of the functions below. */
OUT_OF_LINE void stay_note_entry(Actor *actor, Part *part, ActorId sender);
OUT_OF_LINE void stay_note_change(Actor *actor);
SELDOM void stay_fail_overfull(Actor *actor);
SELDOM void stay_check_loop(Actor *actor, Part *part, ActorId sender);

/* Changes the content at `now`. A resource uses it for the amount in use. */
HOT_INLINE void tally_change(Tally *tally, Time now, int64_t change)
{
    if (UNLIKELY(tally->content > tally->max_content) && now > tally->changed)
        tally->max_content = tally->content;
    if (change > 0)
        tally->balance -= (Wide)(uint64_t)change * (uint64_t)now;
    else
        tally->balance += (Wide)(uint64_t)-change * (uint64_t)now;
    tally->changed = now;
    tally->content += (uint64_t)change;
}

/* The content over time, as if all that is here left now. */
static inline Wide tally_area(const Tally *tally, Time now)
{
    return tally->balance + (Wide)tally->content * (uint64_t)now;
}

HOT_INLINE void part_move(Actor *actor, Part *part, ActorId sender)
{
    if (UNLIKELY(++part->moves > MOVES_UNCHECKED))
        stay_check_loop(actor, part, sender);
    part->entered = actor_now(actor);
    part->holder = actor->id;
}

/* Applies `set` and writes `enter`. `sender` is ACTOR_NONE for a part made here: then no row. */
HOT_INLINE void stay_begin(Actor *actor, Part *part, ActorId sender)
{
    part_move(actor, part, sender);
    tally_change(&actor->tally, part->entered, 1);
    actor->tally.entered++;
    if (UNLIKELY(actor->tally.content > actor->kernel->max_parts))
        stay_fail_overfull(actor);
    if (UNLIKELY(actor->observed))
        stay_note_entry(actor, part, sender);
}

/* The part that entered at `entered` has left. By now it may be another's. */
HOT_INLINE void stay_end(Actor *actor, Time entered)
{
    const Time now = actor_now(actor);
    tally_change(&actor->tally, now, -1);
    actor->tally.left++;
    actor->tally.stay += (uint64_t)(now - entered);
    if (UNLIKELY(actor->observed))
        stay_note_change(actor);
}

/* Parts have been packed, unpacked or copied here, so the content changes though none came in. */
static inline void stay_recount(Actor *actor, int64_t change)
{
    tally_change(&actor->tally, actor_now(actor), change);
    if (actor->observed)
        stay_note_change(actor);
}

/* Ends the stay and the part. */
void stay_drop(Actor *actor, Part *part);

/* For an actor that holds nothing: a part has gone through. No row, and no `set`. */
void stay_pass(Actor *actor);

#endif
