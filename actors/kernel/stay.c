#include "kernel/stay.h"

#include "kernel/signal.h"

void stay_note_change(Actor *actor)
{
    if (actor->group->watched)
        signals_write_tally(actor);
}

void stay_note_entry(Actor *actor, Part *part, ActorId sender)
{
    part->flags &= (uint8_t)~PART_TRACED_BLOCKED;
    if (sender != ACTOR_NONE)
        actor_trace(actor, TRACE_ENTER, part, sender);
    part_assign(actor, part, &actor->group->set);
    stay_note_change(actor);
}

void stay_fail_overfull(Actor *actor)
{
    actor_fail(actor, FAULT_LIMIT,
               "it holds over %" G_GUINT64_FORMAT
               " parts. They come faster than they leave: add capacity, slow the source down, or "
               "raise run.max_parts",
               actor->kernel->max_parts);
}

void stay_check_loop(Actor *actor, Part *part, ActorId sender)
{
    if (part->entered != actor_now(actor))
        part->moves = 0;
    if (part->moves <= MOVES_UNCHECKED + MOVES_PER_INSTANT)
        return;
    const ActorInfo *actors = actor_model(actor)->actors;
    actor_fail(actor, FAULT_STANDSTILL,
               "the part " PART_FORMAT " has moved %d times in this instant, in a loop through "
               "'%s' and '%s' that takes no time; give a step of the loop a time",
               PART_ID(actor, part), MOVES_PER_INSTANT,
               actors[sender == ACTOR_NONE ? part->source : sender].name, actors[actor->id].name);
}

void stay_drop(Actor *actor, Part *part)
{
    tally_change(&actor->tally, actor_now(actor), -1);
    actor->tally.dropped++;
    part_drop(actor, part);
    stay_note_change(actor);
}

void stay_pass(Actor *actor)
{
    actor->tally.entered++;
    actor->tally.left++;
    if (actor->observed)
        stay_note_change(actor);
}
