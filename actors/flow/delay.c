/* delay: holds many parts at once, each for its own time. */
#include "kernel/departures.h"

typedef struct {
    const Value *time;
    int64_t capacity;
} Settings;

typedef struct {
    Actor actor;
    Inlet inlet;
    Departures ready;
    /* By the end of the stay, then by entry. A part that was sent ahead leaves an entry with no
     * item, whose second key is the start of its stay. */
    Ranking running;
    int64_t entries;
    bool sends_ahead;
} Delay;

/* With no limit and no refusal, nothing that happens later can change when a part leaves. */
static bool can_send_ahead(const Model *model, const Group *group)
{
    const Settings *settings = group->settings;
    return settings->capacity == UNLIMITED && settings->time->least > 0 && !group->watched &&
           group->to.count > 0 && receivers_are_open(model, &group->to);
}

static void make_ready(Delay *delay, Part *part)
{
    if (departures_add(&delay->ready, &delay->actor, part))
        inlet_free_place(&delay->inlet, &delay->actor);
}

static void enter(Delay *delay, Part *part, ActorId sender)
{
    Actor *actor = &delay->actor;
    const Settings *settings = actor->group->settings;
    stay_begin(actor, part, sender);
    const Time now = actor_now(actor);
    const Time end = now + value_draw_time(actor, settings->time, part);
    if (end == now) {
        make_ready(delay, part);
        return;
    }
    if (ranking_count(&delay->running) == 0 || end < ranking_first(&delay->running)->key)
        actor_wake_at(actor, end);
    if (delay->sends_ahead && outlet_send_ahead(&delay->ready.outlet, actor, part, end))
        ranking_push(&delay->running, end, now, NULL);
    else
        ranking_push(&delay->running, end, delay->entries++, part);
}

static void wake(Delay *delay)
{
    Actor *actor = &delay->actor;
    while (ranking_count(&delay->running) > 0) {
        const Ranked first = *ranking_first(&delay->running);
        if (first.key > actor_now(actor)) {
            actor_wake_at(actor, first.key);
            return;
        }
        ranking_pop(&delay->running);
        if (first.item)
            make_ready(delay, first.item);
        else
            stay_end(actor, first.next_key);
    }
}

static void handle(Actor *actor, const Event *event)
{
    Delay *delay = (Delay *)actor;
    if (event->kind == EVENT_WAKE) {
        wake(delay);
    } else if (event_is_for_inlet(event)) {
        Part *part = inlet_handle(&delay->inlet, actor, event);
        if (part)
            enter(delay, part, event->from->id);
    } else {
        inlet_free_places(&delay->inlet, actor, departures_serve(&delay->ready, actor, event));
    }
}

static int64_t room(const Model *model, ActorId actor)
{
    const Settings *settings = model->actors[actor].group->settings;
    return settings->capacity;
}

static void start(Actor *actor)
{
    Delay *delay = (Delay *)actor;
    inlet_start(&delay->inlet, actor, room(actor_model(actor), actor->id));
    outlet_start(&delay->ready.outlet, actor, &actor->group->to, 0);
    delay->sends_ahead = can_send_ahead(actor_model(actor), actor->group);
}

static void waits(const Actor *actor, GArray *list)
{
    outlet_waits(&((const Delay *)actor)->ready.outlet, actor, list);
}

static void stop(Actor *actor)
{
    Delay *delay = (Delay *)actor;
    inlet_stop(&delay->inlet);
    outlet_stop(&delay->ready.outlet);
    ranking_free(&delay->running);
}

static Time lookahead(const Model *model, const Group *group)
{
    const Settings *settings = group->settings;
    return can_send_ahead(model, group) ? settings->time->least : 0;
}

static bool wire(Wiring *wiring, Group *group)
{
    const Settings *settings = group->settings;
    wiring_count_places(wiring, group, settings->capacity);
    return true;
}

static const Key keys[] = {
    {"time", KEY_TIME_VALUE, offsetof(Settings, time), .required = true,
     .help = "How long each part stays."},
    {"capacity", KEY_COUNT, offsetof(Settings, capacity), .minimum = 1, .fallback = UNLIMITED,
     .help = "The most parts that it holds, blocked ones included; no limit by default."},
    {0},
};

const ActorType delay_type = {
    .name = "delay",
    .help = "Holds many parts at once, each for its own time: an oven, a conveyor, a transport.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS | TRAIT_DELAYS,
    .keys = keys,
    .settings_size = sizeof(Settings),
    .wire = wire,
    .room = room,
    .lookahead = lookahead,
    .state_size = sizeof(Delay),
    .start = start,
    .handle = handle,
    .waits = waits,
    .stop = stop,
};
