/* The machine's keys, what follows from them, and the mistakes that they can make together. */
#include "cell/machine.h"

#include <stdlib.h>

static const Key setup_keys[] = {
    {.name = "by",
     .kind = KEY_ATTRIBUTE,
     .offset = offsetof(Setup, by),
     .help = "The attribute whose change needs a setup. Without it, every part needs one."},
    {.name = "time",
     .kind = KEY_TIME_VALUE,
     .offset = offsetof(Setup, time),
     .help = "The time of the first setup, and of each change that the table does not list."},
    {.name = "table",
     .kind = KEY_PAIR_TABLE,
     .offset = offsetof(Setup, table),
     .help = "Other times for some changes, as {FROM: {TO: TIME}}."},
    {0},
};

static const char *const counts_words[] = {"working", "calendar", NULL};
static const char *const failure_policy_words[] = {"resume", "restart", "scrap", "release", NULL};

static const Key failure_keys[] = {
    {.name = "between",
     .kind = KEY_TIME_VALUE,
     .offset = offsetof(Failures, between),
     .required = true,
     .help = "The time from the end of a repair to the next failure."},
    {.name = "repair",
     .kind = KEY_TIME_VALUE,
     .offset = offsetof(Failures, repair),
     .required = true,
     .help = "The time of a repair."},
    {.name = "counts",
     .kind = KEY_WORD,
     .offset = offsetof(Failures, counts),
     .words = counts_words,
     .help = "Which time leads to a failure. The default is working, which includes setups."},
    {.name = "part",
     .kind = KEY_WORD,
     .offset = offsetof(Failures, part),
     .words = failure_policy_words,
     .help = "What becomes of the work in hand. The default is resume."},
    {0},
};

#define OPERATOR_KEY(task, text)                                                                   \
    {                                                                                              \
        .name = #task, .kind = KEY_ACTOR, .offset = offsetof(Operators, task),                     \
        .actor_type = "resource", .help = (text)                                                   \
    }

static const Key operator_keys[] = {
    OPERATOR_KEY(setup, "The resource of which a setup needs one."),
    OPERATOR_KEY(work, "The resource of which work needs one."),
    OPERATOR_KEY(repair, "The resource of which a repair needs one."),
    {0},
};

const Key machine_keys[] = {
    {.name = "process_time",
     .kind = KEY_TIME_VALUE,
     .offset = offsetof(MachineSettings, process_time),
     .help = "The time that a part takes, unless the step of its route gives one."},
    {.name = "speed",
     .kind = KEY_FACTOR,
     .offset = offsetof(MachineSettings, speed),
     .help = "Work, but not a setup, takes its time divided by this. The default is 1."},
    {.name = "can",
     .kind = KEY_PARAMETERS,
     .offset = offsetof(MachineSettings, can),
     .help = "Its determiner gives it only parts with these values, as {ATTRIBUTE: [VALUE, ...]}."},
    {.name = "setup",
     .kind = KEY_SECTION,
     .offset = offsetof(MachineSettings, setup),
     .keys = setup_keys,
     .size = sizeof(Setup),
     .help = "The time spent before the first part, and when the kind of part changes."},
    {.name = "failures",
     .kind = KEY_SECTION,
     .offset = offsetof(MachineSettings, failures),
     .keys = failure_keys,
     .size = sizeof(Failures),
     .help = "Breakdowns and repairs."},
    {.name = "shifts",
     .kind = KEY_SHIFTS,
     .offset = offsetof(MachineSettings, shifts),
     .help = "Its working hours."},
    {.name = "operators",
     .kind = KEY_SECTION,
     .offset = offsetof(MachineSettings, operators),
     .keys = operator_keys,
     .size = sizeof(Operators),
     .help = "The operators that it waits for."},
    {0},
};

static int compare_pairs(const void *a, const void *b)
{
    const PairTime *left = a;
    const PairTime *right = b;
    const int order = datum_compare(left->from, right->from);
    return order != 0 ? order : datum_compare(left->to, right->to);
}

const Value *pair_table_find(const PairTable *table, Datum from, Datum to)
{
    if (table->count == 0)
        return NULL;
    const PairTime *pair = bsearch(&(PairTime){from, to, NULL}, table->pairs, table->count,
                                   sizeof *pair, compare_pairs);
    return pair ? pair->time : NULL;
}

const Value *setup_for(const Setup *setup, Datum last, Datum family)
{
    if (setup->by && datum_equal(last, family))
        return NULL;
    const Value *listed = pair_table_find(&setup->table, last, family);
    return listed ? listed : setup->time;
}

bool machine_can_do(const MachineSettings *settings, const Part *part)
{
    for (uint32_t i = 0; i < settings->can.count; i++) {
        const Parameter *allowed = &settings->can.items[i];
        const Datum value = part_attribute(part, allowed->name);
        uint32_t index = 0;
        while (index < allowed->count && !datum_equal(value, allowed->values[index]))
            index++;
        if (index == allowed->count)
            return false;
    }
    return true;
}

static bool check_failures(Wiring *wiring, const Group *group, const Failures *failures)
{
    if (!failures->between->reads_part && failures->between->mean == 0)
        return wiring_refuse(wiring, group, "failures",
                             "with no time between failures it could never work");
    return failures->part != WORK_RESTART ||
           wiring_demand_until(wiring, group, "failures", "work that restarts may never be done");
}

bool machine_wire(Wiring *wiring, Group *group)
{
    const MachineSettings *machine = group->settings;
    wiring_count_places(wiring, group, 1);
    if (machine->operators) {
        wiring_talk(wiring, group, &machine->operators->setup, false);
        wiring_talk(wiring, group, &machine->operators->work, false);
        wiring_talk(wiring, group, &machine->operators->repair, false);
    }
    const Setup *setup = machine->setup;
    if (setup && !setup->time && setup->table.count == 0)
        return wiring_refuse(wiring, group, "setup", "the setup needs a 'time' or a 'table'");
    if (setup && !setup->by && setup->table.count > 0)
        return wiring_refuse(wiring, group, "setup",
                             "a setup's table needs 'by', the attribute that it is about");
    if (machine->failures && !check_failures(wiring, group, machine->failures))
        return false;
    return !machine->shifts || machine->shifts->part != WORK_RESTART ||
           wiring_demand_until(wiring, group, "shifts", "work that restarts may never be done");
}

static const char *key_that_needs_a_determiner(const MachineSettings *machine)
{
    if (machine->failures && machine->failures->part == WORK_RELEASE)
        return "failures";
    if (machine->shifts && machine->shifts->part == WORK_RELEASE)
        return "shifts";
    return machine->can.count > 0 ? "can" : NULL;
}

bool machine_verify(Wiring *wiring, const Group *group)
{
    const Model *model = wiring_model(wiring);
    const MachineSettings *machine = group->settings;
    const char *key = key_that_needs_a_determiner(machine);
    for (uint32_t i = 0; i < group->members.count; i++) {
        const ActorInfo *info = &model->actors[group->members.ids[i]];
        const bool dispatched = info->determiner != ACTOR_NONE;
        if (dispatched && info->sole_sender != ACTOR_NONE)
            return wiring_refuse(wiring, model->actors[info->sole_sender].group, "to",
                                 "'%s' takes its parts from its determiner; send them to '%s'",
                                 info->name, model->actors[info->determiner].name);
        if (!dispatched && key)
            return wiring_refuse(wiring, group, key, "'%s' has no determiner, which %s needs",
                                 info->name, key[0] == 'c' ? "'can'" : "'part: release'");
        if (!machine->process_time && !info->external && model->step_count == 0)
            return wiring_refuse(wiring, group, NULL,
                                 "the machine '%s' needs a 'process_time', such as 5 min",
                                 group->name);
    }
    const ActorList *fitters = machine->operators ? &machine->operators->repair : NULL;
    return !machine->failures || !fitters || fitters->count == 0 ||
           !wiring_is_held(wiring, fitters->ids[0]) ||
           wiring_demand_until(wiring, group, "operators",
                               "parts may hold the operator whom a repair waits for");
}
