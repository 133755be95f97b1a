/* resource: operators, fixtures or pallets, which parts and machines take and give back.
 * Its content is the amount in use. */
#include "flow/resource.h"

#include "kernel/departures.h"
#include "kernel/signal.h"

enum { UTILISATION, GRANTS, MEAN_WAIT };

typedef struct {
    int64_t amount;
    const Shifts *shifts;
} Settings;

/* An actor has at most one request open. */
typedef struct {
    Actor *actor;
    uint16_t label;
    bool holds_up_part;
    uint32_t wanted; /* 0 unless it waits */
    Time since;
} Asker;

typedef struct {
    Actor actor;
    GHashTable *askers; /* by Actor */
    Ranking line;       /* Asker, by the start of the wait, then by name; the first is current */
    uint32_t waiting_parts;
    int64_t at_machines; /* the amount that machines hold; only they label their requests */
    Time wakes;
    Symbol available;
    uint64_t grants;
    Wide waited;
} Resource;

static bool still_asks(Ranked *entry, G_GNUC_UNUSED void *unused)
{
    const Asker *asker = entry->item;
    return asker->wanted > 0 && asker->since == entry->key;
}

static void join_line(Resource *resource, const Event *request)
{
    Asker *asker = g_hash_table_lookup(resource->askers, request->from);
    if (!asker) {
        asker = g_new(Asker, 1);
        *asker = (Asker){.actor = request->from};
        g_hash_table_insert(resource->askers, request->from, asker);
    }
    ranking_trim(&resource->line, g_hash_table_size(resource->askers), still_asks, NULL);
    asker->label = request->port;
    asker->wanted = request->entry;
    asker->holds_up_part = !(request->flags & REQUEST_IN_BACKGROUND);
    asker->since = actor_now(&resource->actor);
    ranking_push(&resource->line, asker->since, asker->actor->id, asker);
    resource->waiting_parts += asker->holds_up_part;
}

static void leave_line(Resource *resource, Asker *asker)
{
    asker->wanted = 0;
    ranking_first_kept(&resource->line, still_asks, NULL);
    resource->waiting_parts -= asker->holds_up_part;
}

static int64_t unused(const Resource *resource)
{
    const Settings *settings = resource->actor.group->settings;
    return settings->amount - (int64_t)resource->actor.tally.content;
}

/* The first in line, if there is enough for it. Nobody overtakes it with a smaller request. */
static Asker *next_served(const Resource *resource)
{
    Asker *first = ranking_count(&resource->line) > 0 ? ranking_first(&resource->line)->item : NULL;
    return first && first->wanted <= unused(resource) ? first : NULL;
}

static void grant(Resource *resource, Asker *asker)
{
    Actor *actor = &resource->actor;
    Event *event = actor_send(actor, asker->actor, EVENT_GRANT);
    event->entry = asker->wanted;
    event->port = asker->label;
    resource->at_machines += asker->label ? asker->wanted : 0;
    resource->grants++;
    resource->waited += (uint64_t)(actor_now(actor) - asker->since);
    stay_recount(actor, asker->wanted);
    leave_line(resource, asker);
}

/* A change of shift matters only to a request that waits for it, and to readers of the signal. */
static void follow_shifts(Resource *resource, const Shifts *shifts)
{
    Actor *actor = &resource->actor;
    const bool waits_for_shift = next_served(resource) != NULL;
    const Time wakes = waits_for_shift || actor->group->watched
                           ? shifts_next_change(shifts, actor_now(actor))
                           : TIME_NEVER;
    if (wakes != resource->wakes)
        actor_wake_at(actor, resource->wakes = wakes);
}

static void serve(Resource *resource)
{
    Actor *actor = &resource->actor;
    const Shifts *shifts = ((const Settings *)actor->group->settings)->shifts;
    const bool on_shift = !shifts || shifts_working(shifts, actor_now(actor));
    for (Asker *asker; on_shift && (asker = next_served(resource));)
        grant(resource, asker);
    if (shifts)
        follow_shifts(resource, shifts);
    /* The next shift and the end of a repair both come by timers that keep no run alive. */
    actor_keep_alive(actor, resource->waiting_parts > 0 &&
                                (next_served(resource) || resource->at_machines > 0));
    if (actor->group->watched)
        signal_write(actor, resource->available, on_shift ? (double)unused(resource) : 0);
}

static void handle(Actor *actor, const Event *event)
{
    Resource *resource = (Resource *)actor;
    if (event->kind == EVENT_REQUEST) {
        join_line(resource, event);
    } else if (event->kind == EVENT_RELEASE) {
        resource->at_machines -= event->port ? event->entry : 0;
        stay_recount(actor, -(int64_t)event->entry);
    } else if (event->kind == EVENT_CANCEL) {
        Asker *asker = g_hash_table_lookup(resource->askers, event->from);
        if (asker && asker->wanted > 0)
            leave_line(resource, asker);
    }
    serve(resource);
}

static void start(Actor *actor)
{
    Resource *resource = (Resource *)actor;
    resource->askers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    resource->available = symbol_of("available");
    resource->wakes = TIME_NEVER;
    actor_run_in_background(actor);
    if (actor->group->watched)
        actor_wake_at(actor, 0);
}

static void collect(const Actor *actor, Time since, Time now, ActorFigures *figures)
{
    const Resource *resource = (const Resource *)actor;
    const Settings *settings = actor->group->settings;
    if (now > since)
        figures->extra[UTILISATION] =
            figures->area / ((double)settings->amount * time_seconds(now - since));
    figures->extra[GRANTS] = (double)resource->grants;
    if (resource->grants > 0)
        figures->extra[MEAN_WAIT] =
            (double)resource->waited / ((double)resource->grants * (double)TIME_SECOND);
}

static void reset(Actor *actor, G_GNUC_UNUSED Time now)
{
    Resource *resource = (Resource *)actor;
    resource->grants = 0;
    resource->waited = 0;
}

/* The kernel and the machines add those who hold it. */
static void waits(const Actor *actor, GArray *list)
{
    if (next_served((const Resource *)actor))
        waits_add_kind(list, WAIT_FOR_TIME, actor->id, actor->id, 0);
}

static void stop(Actor *actor)
{
    ranking_free(&((Resource *)actor)->line);
    g_hash_table_destroy(((Resource *)actor)->askers);
}

static bool wire(Wiring *wiring, Group *group)
{
    const Settings *settings = group->settings;
    if (settings->amount > UINT32_MAX)
        return wiring_refuse(wiring, group, "amount", "it can be at most %u", UINT32_MAX);
    return true;
}

bool claim_wire(Wiring *wiring, Group *group)
{
    const Claim *claim = group->settings;
    const ActorInfo *resource = &wiring_model(wiring)->actors[claim->resource.ids[0]];
    const Settings *settings = resource->group->settings;
    if (claim->amount > settings->amount)
        return wiring_refuse(wiring, group, "amount",
                             "'%s' has only %" G_GINT64_FORMAT "; lower this amount, or raise that",
                             resource->name, settings->amount);
    wiring_talk(wiring, group, &claim->resource, false);
    return true;
}

static const Key keys[] = {
    {"amount", KEY_COUNT, offsetof(Settings, amount), .minimum = 1, .fallback = 1,
     .help = "How many there are."},
    {"shifts", KEY_SHIFTS, offsetof(Settings, shifts),
     .help = "Off shift it grants nothing; what is held is kept until it is given back."},
    {0},
};

static const char *const signals[] = {"available", NULL};

const ActorType resource_type = {
    .name = "resource",
    .help = "Operators, fixtures or pallets. The longest wait is served first.",
    .keys = keys,
    .settings_size = sizeof(Settings),
    .statistics =
        {
            [UTILISATION] = {"utilisation", "The mean share of it that was in use.",
                             STATISTIC_SHARE},
            [GRANTS] = {"grants", "How many requests were served.", STATISTIC_COUNT},
            [MEAN_WAIT] = {"mean_wait", "How long those had waited, on average.",
                           STATISTIC_SECONDS},
        },
    .signals = signals,
    .wire = wire,
    .state_size = sizeof(Resource),
    .start = start,
    .handle = handle,
    .collect = collect,
    .reset = reset,
    .waits = waits,
    .stop = stop,
};
