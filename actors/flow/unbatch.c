/* unbatch: sends the members of a batch on, in order. */
#include "flow/station.h"

static void handle(Actor *actor, const Event *event)
{
    Station *station = (Station *)actor;
    Part *whole = station_handle(station, event);
    PartList members = {.first = whole ? station_unpack(station, whole) : NULL};
    while (members.first)
        departures_add(&station->out, actor, part_list_take(&members));
    station_free_if_empty(station);
}

static const Key keys[] = {{0}};

const ActorType unbatch_type = {
    .name = "unbatch",
    .help = "Unpacks a batch, and sends its members on in order.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS,
    .keys = keys,
    .room = one_place,
    .state_size = sizeof(Station),
    .start = station_start,
    .handle = handle,
    .waits = station_waits,
    .stop = station_stop,
};
