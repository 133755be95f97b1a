/* output_switch: sends each part to one of its receivers. */
#include "flow/fan.h"
#include "flow/selector.h"
#include "kernel/random.h"

typedef struct {
    Selection select;
    const double *totals; /* of its weights, once wired */
} Settings;

static uint32_t output_of(Relay *relay, G_GNUC_UNUSED ActorId sender, const Part *part)
{
    const Settings *settings = relay->actor.group->settings;
    return relay_read_port(relay, part, settings->select.attribute, relay->way_count);
}

static int kind_of(const Selection *select)
{
    if (select->attribute)
        return SELECT_ANY;
    return select->weights ? SELECT_EQUIPROBABLE : select->word;
}

static void start(Actor *actor)
{
    const Settings *settings = actor->group->settings;
    const Selection *select = &settings->select;
    Selector *selector = (Selector *)actor;
    selector->select = kind_of(select);
    selector->totals = settings->totals;
    selector->count = actor->group->to.count;
    selector->open = relay_open_output;

    RelayPolicy policy = {0};
    if (select->attribute)
        policy = (RelayPolicy){
            .line_count = selector->count, .way_per_line = true, .line_of = output_of};
    if (selector->select == SELECT_ANY)
        relay_start(&selector->relay, &policy);
    else
        selector_start(selector, policy);
}

static void waits(const Actor *actor, GArray *list)
{
    if (relay_waits_for_room((const Relay *)actor, list))
        relay_waits_for_control((const Relay *)actor, list);
}

static bool wire(Wiring *wiring, Group *group)
{
    Settings *settings = group->settings;
    const Selection *select = &settings->select;
    if (select->weights)
        settings->totals =
            model_own(wiring_model(wiring), random_add_up(select->weights, select->weight_count));
    return true;
}

static bool verify(Wiring *wiring, const Group *group)
{
    const Selection *select = &((const Settings *)group->settings)->select;
    if (group->to.count == 0)
        return wiring_refuse(wiring, group, NULL,
                             "an output_switch needs outputs; list them under 'to'");
    if (select->weights && select->weight_count != group->to.count)
        return wiring_refuse(wiring, group, "select",
                             "there are %u weights for %u receivers; give one for each receiver, "
                             "and for each member of a group",
                             select->weight_count, group->to.count);
    return (!select->attribute || ports_suffice(wiring, group, "to", &group->to)) &&
           selector_verify(wiring, group, kind_of(select));
}

static const char *const selections[] = {"first_free", "round_robin", "equiprobable", "control",
                                         NULL};

static const Key keys[] = {
    {"select", KEY_SELECTION, offsetof(Settings, select), .words = selections,
     .help = "Which output a part takes; but for first_free, it waits for that one."},
    {0},
};

const ActorType output_switch_type = {
    .name = "output_switch",
    .help = "Sends each part to one of several receivers.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_RELAYS | TRAIT_CONTROL,
    .keys = keys,
    .settings_size = sizeof(Settings),
    .wire = wire,
    .verify = verify,
    .state_size = sizeof(Selector),
    .start = start,
    .handle = relay_handle,
    .waits = waits,
    .stop = relay_stop,
};
