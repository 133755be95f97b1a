/* custom: the user's own actor, as a C library or a Lua script. */
#include "flow/custom/custom.h"
#include "kernel/signal.h"
#include "kernel/type.h"

/* Only `setup` knows the capacities, and an endless supply must be able to fill them at once. */
enum { PLACES_ASSUMED = 100000 };

const char *const action_names[ACTIONS] = {
    "setup", "generate", "entry",   "exit",       "blocked",
    "timer", "iterate",  "destroy", "test_entry", "signal",
};

void custom_fail(Custom *custom, FaultKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!custom->failed)
        actor_fail(&custom->actor, kind, "%s", text);
    custom->failed = true;
}

void custom_misuse(Custom *custom, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!custom->misuse)
        custom->misuse = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

bool custom_call(Custom *custom, ActionCall call)
{
    custom->changed |= custom->defines[ACTION_TEST_ENTRY] && call.action != ACTION_TEST_ENTRY;
    if (custom->failed || !custom->defines[call.action])
        return !custom->failed;
    if (!call.text)
        call.text = "";
    custom->running = call.action;
    const bool answer = custom->language->call(custom, &call);
    custom->running = ACTIONS;
    return answer && !custom->failed;
}

static void start(Actor *actor)
{
    Custom *custom = (Custom *)actor;
    custom->user.api = &custom_api;
    custom->settings = actor->group->settings;
    custom->language = custom->settings->script ? &lua_language : &native_language;
    custom->running = ACTIONS;
    custom->stream = actor_stream(actor, "actions");
    custom->storages = g_ptr_array_new_with_free_func(storage_free);
    custom->parts = g_hash_table_new(NULL, NULL);
    agenda_start(custom);
    ports_start(custom);
    actor_wake_at(actor, 0);
}

static void begin(Custom *custom)
{
    custom->language->open(custom);
    custom_call(custom, (ActionCall){.action = ACTION_SETUP});
    custom->begun = true;
    ports_find_entrances(custom);
    if (custom->actor.group->takes_parts && custom->storages->len == 0)
        custom_fail(custom, FAULT_MODEL,
                    "parts are sent here, but the action `setup` has added no storage for them: "
                    "call %s there",
                    custom->settings->script ? "takt.add_storage{}" : "takt_add_storage");
}

/* The agenda runs one move later, so that priorities cover all that this round has brought. */
static void go_on_soon(Custom *custom)
{
    if (!custom->going_on)
        actor_send(&custom->actor, &custom->actor, EVENT_GO_ON);
    custom->going_on = true;
}

static void handle(Actor *actor, const Event *event)
{
    Custom *custom = (Custom *)actor;
    agenda_note_time(custom);
    if (!custom->begun)
        begin(custom);
    if (custom->failed)
        return;
    switch (event->kind) {
    case EVENT_WAKE:
        custom->wake = TIME_NEVER;
        agenda_run(custom);
        break;
    case EVENT_GO_ON:
        custom->going_on = false;
        if (custom->pause > 0)
            custom->pause--;
        agenda_run(custom);
        break;
    case EVENT_BLOCKED:
        agenda_report_blocked(custom);
        agenda_run(custom);
        break;
    case EVENT_OFFER:
    case EVENT_PASS:
        input_handle(custom, event);
        go_on_soon(custom);
        break;
    case EVENT_SIGNAL:
        agenda_note_signal(custom);
        custom_call(custom, (ActionCall){.action = ACTION_SIGNAL,
                                         .text = actor->group->signals.items[event->entry].name,
                                         .number = event->payload.number});
        if (custom->changed || custom->defines[ACTION_SIGNAL])
            go_on_soon(custom);
        break;
    default:
        if (event_is_answer(event))
            output_handle(custom, event);
        go_on_soon(custom);
    }
    if (custom->pause > 0)
        go_on_soon(custom);
}

static void waits(const Actor *actor, GArray *found)
{
    const Custom *custom = (const Custom *)actor;
    if (tree_first(custom->agenda))
        return;
    Time last = -1;
    for (int i = 0; i < custom->output_count; i++) {
        const Output *output = &custom->outputs[i];
        const Plan *plan = tree_first(output->destination.refused);
        if (plan || (plan = tree_first(output->destination.waiting))) {
            waits_add(found, actor->id, actor->group->to.ids[i], plan->time);
            last = MAX(last, plan->time);
        }
    }
    const SignalInputs *signals = &actor->group->signals;
    if (last >= 0 && (custom->defines[ACTION_SIGNAL] || custom->defines[ACTION_TEST_ENTRY]))
        for (uint32_t i = 0; i < signals->count; i++)
            waits_add(found, actor->id, signals->items[i].writer, last);
}

static void stop(Actor *actor)
{
    Custom *custom = (Custom *)actor;
    if (custom->program)
        custom->language->close(custom);
    agenda_stop(custom);
    GList *parts = g_hash_table_get_values(custom->parts);
    for (GList *item = parts; item; item = item->next) {
        ((Held *)item->data)->reference = 0;
        held_free(custom, item->data);
    }
    g_list_free(parts);
    g_hash_table_unref(custom->parts);
    ports_stop(custom);
    g_ptr_array_unref(custom->storages);
    g_free(custom->misuse);
}

static bool wire(Wiring *wiring, Group *group)
{
    const CustomSettings *settings = group->settings;
    if (!settings->library == !settings->script)
        return wiring_refuse(
            wiring, group, settings->script ? "script" : NULL,
            "a custom actor needs either `script: FILE.lua` or `library: FILE.so`");
    group->makes_parts = true;
    wiring_count_places(wiring, group, PLACES_ASSUMED);
    return ports_suffice(wiring, group, "to", &group->to);
}

static bool verify(Wiring *wiring, const Group *group)
{
    const CustomSettings *settings = group->settings;
    return settings->inputs.list.count == 0 || inputs_verify(wiring, group);
}

static const Key keys[] = {
    {.name = "script",
     .kind = KEY_SCRIPT,
     .offset = offsetof(CustomSettings, script),
     .help = "The Lua file that defines the actions."},
    {.name = "library",
     .kind = KEY_LIBRARY,
     .offset = offsetof(CustomSettings, library),
     .help = "The shared library that defines the actions."},
    {.name = "parameters",
     .kind = KEY_PARAMETERS,
     .offset = offsetof(CustomSettings, parameters),
     .help = "Constants, or lists of them, for the actions to read."},
    {.name = "inputs",
     .kind = KEY_ACTORS,
     .offset = offsetof(CustomSettings, inputs.list),
     .help = "The sender at each input port. Without it, all parts come through input 1."},
    {0},
};

const ActorType custom_type = {
    .name = "custom",
    .help = "Your own actor, with storages and event actions, in Lua or C.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS,
    .keys = keys,
    .settings_size = sizeof(CustomSettings),
    .signals = (const char *const[]){"*", NULL},
    .wire = wire,
    .verify = verify,
    .state_size = sizeof(Custom),
    .start = start,
    .handle = handle,
    .waits = waits,
    .stop = stop,
};
