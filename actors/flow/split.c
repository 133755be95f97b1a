/* split: takes a composite apart, and sends each member to the receiver in its place. */
#include "flow/bay.h"
#include "flow/fan.h"

typedef struct {
    Bay bay;
    Fan receivers; /* with fewer than two there is none, and every member uses the outlet */
} Split;

static void take_apart(Split *split, Part *whole)
{
    Actor *actor = &split->bay.actor;
    const Fan *fan = &split->receivers;
    PartList members = {.first = bay_unpack(&split->bay, whole)};
    for (uint32_t i = 0; members.first; i++) {
        Part *member = part_list_take(&members);
        if (fan->count > 0 && i == fan->count) {
            actor_fail(actor, FAULT_MODEL,
                       "a composite has more members than the %u receivers under 'to'; name one "
                       "for each member",
                       fan->count);
            return;
        }
        departures_add(fan->count > 0 ? &fan->exits[i] : &split->bay.out, actor, member);
    }
}

static void handle(Actor *actor, const Event *event)
{
    Split *split = (Split *)actor;
    if (!fan_serve(&split->receivers, actor, event)) {
        Part *whole = bay_handle(&split->bay, event);
        if (whole)
            take_apart(split, whole);
    }
    bay_free_if_empty(&split->bay);
}

static void start(Actor *actor)
{
    const ActorList *to = &actor->group->to;
    bay_start(actor);
    fan_start(&((Split *)actor)->receivers, actor, to->count > 1 ? to : &(ActorList){0});
}

static void waits(const Actor *actor, GArray *list)
{
    bay_waits(actor, list);
    fan_waits(&((const Split *)actor)->receivers, actor, list);
}

static void stop(Actor *actor)
{
    bay_stop(actor);
    fan_stop(&((Split *)actor)->receivers);
}

static bool wire(Wiring *wiring, Group *group)
{
    return ports_suffice(wiring, group, "to", &group->to);
}

static const Key keys[] = {{0}};

const ActorType split_type = {
    .name = "split",
    .help = "Takes a composite apart: its first member goes to the first receiver, and so on.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS,
    .keys = keys,
    .wire = wire,
    .room = one_place,
    .state_size = sizeof(Split),
    .start = start,
    .handle = handle,
    .waits = waits,
    .stop = stop,
};
