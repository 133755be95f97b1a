/* The determiner's keys, and its claim on its machines. */
#include "cell/determiner.h"

#include <stdlib.h>

static const char *const pick_words[] = {"longest_idle", "first",  "fastest",
                                         "least_setup",  "random", NULL};

static const Key travel_keys[] = {
    {.name = "time",
     .kind = KEY_TIME_VALUE,
     .offset = offsetof(Travel, time),
     .help = "The time to another machine or group, unless the table lists one."},
    {.name = "table",
     .kind = KEY_PAIR_TABLE,
     .offset = offsetof(Travel, table),
     .help = "Times between machines or groups, as {FROM: {TO: TIME}}, for that direction only."},
    {0},
};

const Key determiner_keys[] = {
    {.name = "machines",
     .kind = KEY_ACTORS,
     .offset = offsetof(DeterminerSettings, machines),
     .required = true,
     .actor_type = "machine",
     .help = "The machines that it gives parts to."},
    {.name = "rule",
     .kind = KEY_RULE,
     .offset = offsetof(DeterminerSettings, rule),
     .help = "Which waiting part goes first. The default is fifo."},
    {.name = "pick",
     .kind = KEY_WORD,
     .offset = offsetof(DeterminerSettings, pick),
     .words = pick_words,
     .help = "Which idle machine gets the part. The default is longest_idle."},
    {.name = "capacity",
     .kind = KEY_COUNT,
     .offset = offsetof(DeterminerSettings, capacity),
     .minimum = 1,
     .fallback = UNLIMITED,
     .help = "It takes no new part while this many wait. A part that comes back is always let in."},
    {.name = "wip_limit",
     .kind = KEY_COUNT,
     .offset = offsetof(DeterminerSettings, wip_limit),
     .minimum = 1,
     .fallback = UNLIMITED,
     .help = "It takes no new part while this many wait, travel or are worked on."},
    {.name = "retry",
     .kind = KEY_DURATION,
     .offset = offsetof(DeterminerSettings, retry),
     .minimum = 1,
     .help = "Machines and parts poll at this interval, and unpaired requests are forgotten."},
    {.name = "preempt",
     .kind = KEY_FLAG,
     .offset = offsetof(DeterminerSettings, preempt),
     .help = "A waiting part that beats a running one on the rule's first key breaks its link."},
    {.name = "travel",
     .kind = KEY_SECTION,
     .offset = offsetof(DeterminerSettings, travel),
     .keys = travel_keys,
     .size = sizeof(Travel),
     .help = "The time that a part needs from one machine before the next can take it."},
    {.name = "impatient_to",
     .kind = KEY_RECEIVERS,
     .offset = offsetof(DeterminerSettings, impatient_to),
     .help = "Where a part goes that has waited for its patience. With none, it is dropped."},
    {0},
};

static int compare_ids(const void *a, const void *b)
{
    return (int)*(const ActorId *)a - (int)*(const ActorId *)b;
}

static bool claim_machines(Wiring *wiring, Group *group, ActorList *machines)
{
    Model *model = wiring_model(wiring);
    ActorId *ids = model_own(model, g_memdup2(machines->ids, machines->count * sizeof *ids));
    qsort(ids, machines->count, sizeof *ids, compare_ids);
    machines->ids = ids;
    for (uint32_t slot = 0; slot < machines->count; slot++) {
        ActorInfo *machine = &model->actors[ids[slot]];
        if (machine->determiner == group->members.ids[0])
            return wiring_refuse(wiring, group, "machines", "'%s' is listed twice", machine->name);
        if (machine->determiner != ACTOR_NONE)
            return wiring_refuse(
                wiring, group, "machines",
                "'%s' belongs to the determiner '%s' already, and can have only one", machine->name,
                model->actors[machine->determiner].name);
        machine->determiner = group->members.ids[0];
        machine->machine_slot = slot;
    }
    return true;
}

/* Machines with no `to` of their own send to the determiner's, under its `on_blocked`. */
static void lend_receivers(Wiring *wiring, const Group *group, const ActorList *machines)
{
    Model *model = wiring_model(wiring);
    for (uint32_t first = 0, end = 0; first < machines->count; first = end) {
        Group *theirs = &model->groups[model->actors[machines->ids[first]].group->index];
        while (end < machines->count && model->actors[machines->ids[end]].group == theirs)
            end++;
        if (theirs->to.count > 0)
            continue;
        wiring_send_parts(wiring, &(ActorList){end - first, machines->ids + first, NULL},
                          &group->to);
        if (group->to.count > 0 && group->on_blocked == ON_BLOCKED_DROP)
            theirs->on_blocked = ON_BLOCKED_DROP;
    }
}

static bool check_travel(Wiring *wiring, const Group *group, const DeterminerSettings *settings)
{
    const Model *model = wiring_model(wiring);
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < settings->machines.count; i++) {
        const ActorInfo *machine = &model->actors[settings->machines.ids[i]];
        g_hash_table_add(names, (gpointer)machine->name);
        g_hash_table_add(names, (gpointer)machine->group->name);
    }
    const PairTable *table = &settings->travel->table;
    bool known = true;
    for (uint32_t i = 0; known && i < 2 * table->count; i++) {
        char *name = datum_format(i % 2 ? table->pairs[i / 2].to : table->pairs[i / 2].from);
        known = g_hash_table_contains(names, name) ||
                wiring_refuse(wiring, group, "travel",
                              "the table names '%s', which is not among the machines of '%s'", name,
                              group->name);
        g_free(name);
    }
    g_hash_table_unref(names);
    return known;
}

/* Then the machine that a polling determiner holds may be of no use to any part. */
static bool tells_machines_apart(const Model *model, const ActorList *machines)
{
    for (uint32_t i = 0; i < machines->count; i++)
        if (((const MachineSettings *)model->actors[machines->ids[i]].group->settings)->can.count)
            return true;
    return model->step_count > 0;
}

bool determiner_wire(Wiring *wiring, Group *group)
{
    DeterminerSettings *settings = group->settings;
    if (group->members.count > 1)
        return wiring_refuse(wiring, group, "count",
                             "a machine can have only one determiner; list each with its machines");
    if (settings->machines.count == 0)
        return wiring_refuse(wiring, group, "machines", "a determiner needs at least one machine");
    if (!claim_machines(wiring, group, &settings->machines))
        return false;
    wiring_talk(wiring, group, &settings->machines, true);
    lend_receivers(wiring, group, &settings->machines);
    wiring_count_places(wiring, group, MIN(settings->capacity, settings->wip_limit));
    if (settings->travel && !check_travel(wiring, group, settings))
        return false;
    return settings->retry == 0 ||
           !tells_machines_apart(wiring_model(wiring), &settings->machines) ||
           wiring_demand_until(wiring, group, "retry",
                               "a polling determiner may hold a machine that no part can use");
}
