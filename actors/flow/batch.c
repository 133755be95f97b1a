/* batch: packs a number of parts into one. */
#include "flow/bay.h"
#include "flow/packer.h"

typedef struct {
    int64_t size;
    Symbol match;
} Settings;

static void start(Actor *actor)
{
    const Settings *settings = actor->group->settings;
    packer_start((Packer *)actor, 1, settings->size, settings->match);
}

static void handle(Actor *actor, const Event *event)
{
    packer_handle((Packer *)actor, event, 0);
}

static void waits(const Actor *actor, GArray *list)
{
    if (packer_lacks_parts((const Packer *)actor, list))
        waits_add_kind(list, WAIT_FOR_ANY_SENDER, actor->id, actor->id, actor->tally.changed);
}

static bool wire(Wiring *wiring, Group *group)
{
    const Settings *settings = group->settings;
    wiring_count_places(wiring, group, settings->size);
    wiring_count_packing(wiring, settings->size);
    return true;
}

static const Key keys[] = {
    {"size", KEY_COUNT, offsetof(Settings, size), .required = true, .minimum = 1,
     .help = "How many parts make a batch."},
    {"match", KEY_ATTRIBUTE, offsetof(Settings, match),
     .help = "Only parts that agree in this attribute go together."},
    {0},
};

const ActorType batch_type = {
    .name = "batch",
    .help = "Packs a number of parts into one, which has the id and attributes of the first.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS,
    .keys = keys,
    .settings_size = sizeof(Settings),
    .wire = wire,
    .room = one_place,
    .state_size = sizeof(Packer),
    .start = start,
    .handle = handle,
    .waits = waits,
    .stop = packer_stop,
};
