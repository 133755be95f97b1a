/* input_switch: merges its inputs, or opens one of them at a time. */
#include "flow/selector.h"

typedef struct {
    Inputs inputs;
    int select;
} Settings;

static uint32_t input_of(Relay *relay, ActorId sender, G_GNUC_UNUSED const Part *part)
{
    return inputs_find(relay->actor.group->settings, actor_model(&relay->actor), sender);
}

static void start(Actor *actor)
{
    const Settings *settings = actor->group->settings;
    Selector *selector = (Selector *)actor;
    if (settings->select == SELECT_ANY) {
        relay_start(&selector->relay, &(RelayPolicy){.ranked = &settings->inputs});
        return;
    }
    selector->select = settings->select;
    selector->count = settings->inputs.list.count;
    selector->open = relay_open_line;
    selector_start(selector, (RelayPolicy){.line_count = selector->count, .line_of = input_of});
}

static void waits(const Actor *actor, GArray *list)
{
    const Settings *settings = actor->group->settings;
    const Selector *selector = (const Selector *)actor;
    if (relay_waits_for_room(&selector->relay, list) || settings->select == SELECT_ANY)
        return;
    waits_add_kind(list, WAIT_FOR_SENDER, actor->id, settings->inputs.list.ids[selector->port],
                   selector->relay.ways->changed);
    relay_waits_for_control(&selector->relay, list);
}

static bool verify(Wiring *wiring, const Group *group)
{
    const Settings *settings = group->settings;
    return inputs_verify(wiring, group) && selector_verify(wiring, group, settings->select);
}

static const char *const selections[] = {"all", "round_robin", "equiprobable", "control", NULL};

static const Key keys[] = {
    {"inputs", KEY_ACTORS, offsetof(Settings, inputs.list), .required = true,
     .help = "The senders, in the order of the ports."},
    {"select", KEY_WORD, offsetof(Settings, select), .words = selections,
     .help = "With all, it merges and serves the inputs in order. The others open one input and "
             "wait for it."},
    {0},
};

const ActorType input_switch_type = {
    .name = "input_switch",
    .help = "Merges several senders, or takes parts from one of them at a time.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_RELAYS | TRAIT_CONTROL,
    .keys = keys,
    .settings_size = sizeof(Settings),
    .verify = verify,
    .state_size = sizeof(Selector),
    .start = start,
    .handle = relay_handle,
    .waits = waits,
    .stop = relay_stop,
};
