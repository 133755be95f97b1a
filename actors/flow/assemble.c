/* assemble: joins one part from each input into a composite. */
#include "flow/inputs.h"
#include "flow/packer.h"

typedef struct {
    Inputs inputs;
    Symbol match;
} Settings;

static void start(Actor *actor)
{
    const Settings *settings = actor->group->settings;
    packer_start((Packer *)actor, settings->inputs.list.count, 1, settings->match);
}

static void handle(Actor *actor, const Event *event)
{
    const Settings *settings = actor->group->settings;
    const uint32_t input = event_is_for_inlet(event)
                               ? inputs_find(&settings->inputs, actor_model(actor), event->from->id)
                               : NO_INPUT;
    packer_handle((Packer *)actor, event, input);
}

static void waits(const Actor *actor, GArray *list)
{
    const Packer *packer = (const Packer *)actor;
    const Settings *settings = actor->group->settings;
    if (!packer_lacks_parts(packer, list))
        return;
    for (uint32_t i = 0; i < packer->input_count; i++)
        if (!packer->inputs[i].closed)
            waits_add_kind(list, WAIT_FOR_SENDER, actor->id, settings->inputs.list.ids[i],
                           actor->tally.changed);
}

static bool wire(Wiring *wiring, Group *group)
{
    const Settings *settings = group->settings;
    wiring_count_places(wiring, group, settings->inputs.list.count);
    return true;
}

static const Key keys[] = {
    {"inputs", KEY_ACTORS, offsetof(Settings, inputs.list), .required = true,
     .help = "The senders; the composite has one part from each, in this order."},
    {"match", KEY_ATTRIBUTE, offsetof(Settings, match),
     .help = "Only parts that agree in this attribute go together."},
    {0},
};

const ActorType assemble_type = {
    .name = "assemble",
    .help = "Joins one part from each input into a composite, which has the id and attributes of "
            "the first.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS,
    .keys = keys,
    .settings_size = sizeof(Settings),
    .wire = wire,
    .verify = inputs_verify,
    .state_size = sizeof(Packer),
    .start = start,
    .handle = handle,
    .waits = waits,
    .stop = packer_stop,
};
