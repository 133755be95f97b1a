/* gate: lets parts through while it is open, or one for each control. */
#include "flow/complaint.h"
#include "flow/relay.h"

enum { MODE_ENABLE, MODE_RELEASE };

typedef struct {
    int mode;
    bool open;
} Settings;

typedef struct {
    Relay relay;
    uint64_t releases; /* not yet used in the instant `released` */
    Time released;
} Gate;

static void set_open(Relay *relay, bool open)
{
    relay_open_line(relay, open ? 0 : NO_LINE);
}

static void enable(Relay *relay, const Part *control)
{
    const Datum value = part_attribute(control, meaning.value);
    if (!datum_is_number(value))
        fail_on_attribute(&relay->actor, control, meaning.value,
                          "a number: above 0 opens the gate");
    set_open(relay, value.number > 0);
}

static void release(Relay *relay, G_GNUC_UNUSED const Part *control)
{
    Gate *gate = (Gate *)relay;
    gate->releases++;
    gate->released = actor_now(&relay->actor);
    set_open(relay, true);
}

static void use_release(Relay *relay)
{
    Gate *gate = (Gate *)relay;
    set_open(relay, --gate->releases > 0);
}

/* Unused releases lapse when the gate next hears of anything, which spares it a timer. */
static void handle(Actor *actor, const Event *event)
{
    Gate *gate = (Gate *)actor;
    if (gate->releases > 0 && gate->released != actor_now(actor)) {
        gate->releases = 0;
        set_open(&gate->relay, false);
    }
    relay_handle(actor, event);
}

static void start(Actor *actor)
{
    const Settings *settings = actor->group->settings;
    const bool releases = settings->mode == MODE_RELEASE;
    const RelayPolicy policy = {
        .chooses = true,
        .control = releases ? release : enable,
        .passed = releases ? use_release : NULL,
    };
    relay_start((Relay *)actor, &policy);
    set_open((Relay *)actor, settings->open);
}

static void waits(const Actor *actor, GArray *list)
{
    const Gate *gate = (const Gate *)actor;
    const Settings *settings = actor->group->settings;
    if (!relay_waits_for_room(&gate->relay, list) &&
        (!gate->relay.ways->line || settings->mode == MODE_RELEASE))
        relay_waits_for_control(&gate->relay, list);
}

static bool wire(Wiring *wiring, Group *group)
{
    const Settings *settings = group->settings;
    if (settings->mode == MODE_RELEASE && settings->open)
        return wiring_refuse(wiring, group, "open",
                             "a gate with 'mode: release' opens only for a control; remove 'open'");
    return true;
}

static const char *const modes[] = {"enable", "release", NULL};

static const Key keys[] = {
    {"mode", KEY_WORD, offsetof(Settings, mode), .words = modes,
     .help = "With enable, it is open while the last control value is above 0. With release, each "
             "control lets one part through in its instant."},
    {"open", KEY_FLAG, offsetof(Settings, open), .help = "Open until the first control comes."},
    {0},
};

const ActorType gate_type = {
    .name = "gate",
    .help = "Lets parts through as the parts sent to NAME.control say.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_RELAYS | TRAIT_CONTROL,
    .keys = keys,
    .settings_size = sizeof(Settings),
    .wire = wire,
    .state_size = sizeof(Gate),
    .start = start,
    .handle = handle,
    .waits = waits,
    .stop = relay_stop,
};
