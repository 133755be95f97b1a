/* The machine as an actor type: how it starts and stops, and its figures. */
#include "cell/determiner.h"

static bool keeps_part(int policy)
{
    return policy != WORK_SCRAP && policy != WORK_RELEASE;
}

static void start(Actor *actor)
{
    Machine *machine = (Machine *)actor;
    const Model *model = actor_model(actor);
    const ActorInfo *info = actor_info(actor);
    const MachineSettings *settings = machine->settings = actor->group->settings;
    const Group *owner =
        info->determiner == ACTOR_NONE ? NULL : model->actors[info->determiner].group;
    const DeterminerSettings *rules = owner ? owner->settings : NULL;
    const bool preempted = rules && rules->preempt;
    const ActorList *to = owner && actor->group->to.count == 0 ? &owner->to : &actor->group->to;
    outlet_start(&machine->outlet, actor, to, 0);
    inlet_start(&machine->inlet, actor, 1);
    if (settings->setup || settings->failures || settings->shifts || settings->operators ||
        preempted || info->external)
        machine->course = course_new(machine, preempted);
    actor_wake_at(actor, 0);
    machine->process_time = settings->process_time;
    machine->draws_ahead = settings->process_time && !settings->process_time->reads_part;
    if (machine->draws_ahead)
        machine->next_time =
            machine_at_speed(settings, value_draw_time(actor, settings->process_time, NULL));
    machine->reports_links = preempted || (rules && rules->wip_limit != UNLIMITED);
    machine->is_plain =
        !machine->course && settings->speed == 0 && machine->draws_ahead && !machine->reports_links;
    if (!rules)
        return;
    machine->determiner = actor_peer(actor, info->determiner);
    machine->slot = info->machine_slot;
    machine->promises = !preempted && !info->external && !settings->operators &&
                        !actor->group->watched && actor->group->set.count == 0 &&
                        (!settings->failures || keeps_part(settings->failures->part)) &&
                        (!settings->shifts || keeps_part((int)settings->shifts->part));
    if (machine->promises && !machine->course && actor->group->signals.count == 0 &&
        receivers_are_open(model, to))
        actor_may_run_ahead(actor, machine->determiner);
}

static int64_t room(const Model *model, ActorId id)
{
    const MachineSettings *settings = model->actors[id].group->settings;
    return settings->failures || settings->shifts || model->actors[id].external ? ROOM_ASK : 1;
}

static void collect(const Actor *actor, Time since, Time now, ActorFigures *figures)
{
    const Machine *machine = (const Machine *)actor;
    for (int share = 0; share < SHARES; share++)
        figures->spent[share] = machine->spent[share];
    figures->spent[machine->share] += now - machine->share_since;
    figures->state = machine->share;
    figures->part_source = machine->part_source;
    figures->part_number = machine->part_number;
    if (machine->course)
        course_collect(machine->course, since, now, figures);
}

static void reset(Actor *actor, Time now)
{
    Machine *machine = (Machine *)actor;
    for (int share = 0; share < SHARES; share++)
        machine->spent[share] = 0;
    machine->share_since = now;
    if (machine->course)
        course_reset(machine->course, now);
}

static void waits(const Actor *actor, GArray *list)
{
    const Machine *machine = (const Machine *)actor;
    outlet_waits(&machine->outlet, actor, list);
    if (machine->course)
        course_waits(machine, list);
}

static void stop(Actor *actor)
{
    Machine *machine = (Machine *)actor;
    outlet_stop(&machine->outlet);
    inlet_stop(&machine->inlet);
    g_free(machine->course);
}

const ActorType machine_type = {
    .name = "machine",
    .help = "Works on one part at a time, from its determiner or from whoever sends to it.",
    .traits = TRAIT_RECEIVES | TRAIT_SENDS | TRAIT_HOLDS | TRAIT_SHARES,
    .keys = machine_keys,
    .settings_size = sizeof(MachineSettings),
    .statistics = {{"setups", "How many setups it began.", STATISTIC_COUNT},
                   {"failures", "How often it broke down.", STATISTIC_COUNT},
                   {"waiting_for_operator",
                    "The share of the time, within idle or down, in which it had no operator.",
                    STATISTIC_SHARE}},
    .signals = share_names,
    .wire = machine_wire,
    .verify = machine_verify,
    .room = room,
    .state_size = sizeof(Machine),
    .start = start,
    .handle = machine_begin_run,
    .collect = collect,
    .reset = reset,
    .waits = waits,
    .stop = stop,
};
