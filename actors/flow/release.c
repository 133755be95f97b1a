/* release: a part gives back a resource as it enters, and then waits for room. */
#include "flow/bay.h"
#include "flow/resource.h"

static void give_back(Actor *actor, Part *part)
{
    const Claim *claim = actor->group->settings;
    const ActorId resource = claim->resource.ids[0];
    const uint32_t amount =
        part_let_go(part, resource, claim->amount ? (uint32_t)claim->amount : UINT32_MAX);
    if (amount > 0)
        part_return_resource(actor, part, (Holding){resource, amount});
}

static void handle(Actor *actor, const Event *event)
{
    Bay *bay = (Bay *)actor;
    Part *part = bay_handle(bay, event);
    if (part) {
        give_back(actor, part);
        departures_add(&bay->out, actor, part);
    }
    bay_free_if_empty(bay);
}

static bool wire(Wiring *wiring, Group *group)
{
    wiring_count_places(wiring, group, 1);
    return claim_wire(wiring, group);
}

static const Key keys[] = {
    {"resource", KEY_ACTOR, offsetof(Claim, resource), .required = true, .actor_type = "resource",
     .help = "What each part gives back."},
    {"amount", KEY_COUNT, offsetof(Claim, amount), .minimum = 1,
     .help = "At most this much of it; by default all that the part holds."},
    {0},
};

const ActorType release_type = {
    .name = "release",
    .help = "Lets each part give back a resource that it holds.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS,
    .keys = keys,
    .settings_size = sizeof(Claim),
    .wire = wire,
    .room = one_place,
    .state_size = sizeof(Bay),
    .start = bay_start,
    .handle = handle,
    .waits = bay_waits,
    .stop = bay_stop,
};
