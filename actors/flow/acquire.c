/* acquire: one part at a time waits here for its resource, and then for room. */
#include "flow/bay.h"
#include "flow/resource.h"

typedef struct {
    Bay bay;
    Actor *resource;
    Part *asking;
} Acquire;

static void take(Acquire *acquire, uint32_t amount)
{
    Actor *actor = &acquire->bay.actor;
    Part *part = g_steal_pointer(&acquire->asking);
    part_take_resource(actor, part, (Holding){acquire->resource->id, amount});
    actor_trace(actor, TRACE_ACQUIRE, part, acquire->resource->id);
    departures_add(&acquire->bay.out, actor, part);
}

static void handle(Actor *actor, const Event *event)
{
    Acquire *acquire = (Acquire *)actor;
    const Claim *claim = actor->group->settings;
    if (event->kind == EVENT_GRANT) {
        take(acquire, event->entry);
    } else {
        Part *part = bay_handle(&acquire->bay, event);
        if (part) {
            acquire->asking = part;
            actor_send(actor, acquire->resource, EVENT_REQUEST)->entry = (uint32_t)claim->amount;
        }
    }
    bay_free_if_empty(&acquire->bay);
}

static void start(Actor *actor)
{
    const Claim *claim = actor->group->settings;
    bay_start(actor);
    ((Acquire *)actor)->resource = actor_peer(actor, claim->resource.ids[0]);
}

static void waits(const Actor *actor, GArray *list)
{
    const Acquire *acquire = (const Acquire *)actor;
    if (acquire->asking)
        waits_add(list, actor->id, acquire->resource->id, acquire->asking->entered);
    bay_waits(actor, list);
}

static bool wire(Wiring *wiring, Group *group)
{
    const Claim *claim = group->settings;
    wiring_hold(wiring, group, claim->resource.ids[0]);
    wiring_count_places(wiring, group, 1);
    return claim_wire(wiring, group);
}

static const Key keys[] = {
    {"resource", KEY_ACTOR, offsetof(Claim, resource), .required = true, .actor_type = "resource",
     .help = "What each part takes."},
    {"amount", KEY_COUNT, offsetof(Claim, amount), .minimum = 1, .fallback = 1,
     .help = "How much of it."},
    {0},
};

const ActorType acquire_type = {
    .name = "acquire",
    .help = "Lets each part take some of a resource, which it keeps until a release or its end.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS,
    .keys = keys,
    .settings_size = sizeof(Claim),
    .wire = wire,
    .room = one_place,
    .state_size = sizeof(Acquire),
    .start = start,
    .handle = handle,
    .waits = waits,
    .stop = bay_stop,
};
