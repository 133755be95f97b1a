/* multicast: copies each part to every queue that listens to its tag. */
#include "flow/fan.h"
#include "flow/queue.h"

typedef struct {
    Symbol tag;
    ActorList listeners;
} Settings;

typedef struct {
    Actor actor;
    Fan copies;
    uint64_t made;
} Multicast;

static void handle(Actor *actor, const Event *event)
{
    Multicast *multicast = (Multicast *)actor;
    if (event->kind != EVENT_PART) {
        fan_serve(&multicast->copies, actor, event);
        return;
    }
    Part *original = event->payload.part;
    stay_pass(actor);
    fan_copy(&multicast->copies, actor, original, &multicast->made);
    part_consume(actor, original, event->from->id);
}

static void start(Actor *actor)
{
    const Settings *settings = actor->group->settings;
    fan_start(&((Multicast *)actor)->copies, actor, &settings->listeners);
}

static void stop(Actor *actor)
{
    fan_stop(&((Multicast *)actor)->copies);
}

static int64_t room(G_GNUC_UNUSED const Model *model, G_GNUC_UNUSED ActorId actor)
{
    return UNLIMITED;
}

static bool wire(Wiring *wiring, Group *group)
{
    Settings *settings = group->settings;
    Model *model = wiring_model(wiring);
    GArray *listeners = g_array_new(FALSE, FALSE, sizeof(ActorId));
    for (ActorId id = 0; id < model->actor_count; id++)
        if (queue_listens_to(model->actors[id].group, settings->tag))
            g_array_append_val(listeners, id);
    settings->listeners.count = listeners->len;
    if (listeners->len == 0) {
        g_array_unref(listeners);
        return wiring_refuse(wiring, group, "tag",
                             "no queue listens to '%s'; give at least one 'listen: %s'",
                             settings->tag, settings->tag);
    }
    settings->listeners.ids = model_own(model, g_array_free(listeners, FALSE));
    group->on_blocked = ON_BLOCKED_DROP;
    wiring_send_parts(wiring, &group->members, &settings->listeners);
    return ports_suffice(wiring, group, "tag", &settings->listeners);
}

static const Key keys[] = {
    {"tag", KEY_TAG, offsetof(Settings, tag), .required = true,
     .help = "Every queue with this under 'listen' gets a copy."},
    {0},
};

const ActorType multicast_type = {
    .name = "multicast",
    .help = "Copies each part to every queue that listens to a tag. The original ends here.",
    .traits = TRAIT_RECEIVES,
    .keys = keys,
    .settings_size = sizeof(Settings),
    .wire = wire,
    .room = room,
    .state_size = sizeof(Multicast),
    .start = start,
    .handle = handle,
    .stop = stop,
};
