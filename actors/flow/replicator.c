/* replicator: passes each part on, and sends copies of it elsewhere. */
#include "flow/fan.h"
#include "flow/relay.h"

typedef struct {
    ActorList copies;
} Settings;

typedef struct {
    Relay relay;
    Fan copies;
    uint64_t made;
    Part pattern; /* by the time that the original has passed, it belongs to somebody else */
} Replicator;

static void take_pattern(Relay *relay, const Part *original)
{
    Part *pattern = &((Replicator *)relay)->pattern;
    Attribute *attributes = pattern->attributes;
    const uint16_t room = pattern->attribute_room;
    *pattern = *original;
    pattern->attributes = attributes;
    pattern->attribute_room = room;
    part_copy_attributes(pattern, original);
}

static void send_copies(Relay *relay)
{
    Replicator *replicator = (Replicator *)relay;
    fan_copy(&replicator->copies, &relay->actor, &replicator->pattern, &replicator->made);
}

static void handle(Actor *actor, const Event *event)
{
    if (!fan_serve(&((Replicator *)actor)->copies, actor, event))
        relay_handle(actor, event);
}

static void start(Actor *actor)
{
    Replicator *replicator = (Replicator *)actor;
    const Settings *settings = actor->group->settings;
    relay_start(&replicator->relay, &(RelayPolicy){.trying = take_pattern, .passed = send_copies});
    fan_start(&replicator->copies, actor, &settings->copies);
}

static void waits(const Actor *actor, GArray *list)
{
    relay_waits_for_room((const Relay *)actor, list);
}

static void stop(Actor *actor)
{
    Replicator *replicator = (Replicator *)actor;
    relay_stop(actor);
    fan_stop(&replicator->copies);
    g_free(replicator->pattern.attributes);
}

static bool wire(Wiring *wiring, Group *group)
{
    const Settings *settings = group->settings;
    group->on_blocked = ON_BLOCKED_DROP; /* only the copies stay here */
    return ports_suffice(wiring, group, "copies", &settings->copies);
}

static const Key keys[] = {
    {"copies", KEY_RECEIVERS, offsetof(Settings, copies), .required = true,
     .help = "Each of these gets a copy; one that finds no room is dropped."},
    {0},
};

const ActorType replicator_type = {
    .name = "replicator",
    .help = "Passes each part on, and sends a copy of it to each of some other receivers.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_RELAYS,
    .keys = keys,
    .settings_size = sizeof(Settings),
    .wire = wire,
    .state_size = sizeof(Replicator),
    .start = start,
    .handle = handle,
    .waits = waits,
    .stop = stop,
};
