/* unbatch: sends the members of a batch on, in order. */
#include "flow/bay.h"

static void handle(Actor *actor, const Event *event)
{
    Bay *bay = (Bay *)actor;
    Part *whole = bay_handle(bay, event);
    PartList members = {.first = whole ? bay_unpack(bay, whole) : NULL};
    while (members.first)
        departures_add(&bay->out, actor, part_list_take(&members));
    bay_free_if_empty(bay);
}

static const Key keys[] = {{0}};

const ActorType unbatch_type = {
    .name = "unbatch",
    .help = "Unpacks a batch, and sends its members on in order.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS,
    .keys = keys,
    .room = one_place,
    .state_size = sizeof(Bay),
    .start = bay_start,
    .handle = handle,
    .waits = bay_waits,
    .stop = bay_stop,
};
