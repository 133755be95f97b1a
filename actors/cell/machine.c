/* The machine's states: C1, idle; C2, working; and holding a finished part that has no room.
 *
 * A plain machine has no course, no speed and nothing to report, and its process time does not read
 * the part. Functions that take `plain` are compiled twice, once without the tests for the rest. */
#include "cell/machine.h"

#include "kernel/signal.h"

static void idle(Actor *actor, const Event *event);
static void working(Actor *actor, const Event *event);

static OUT_OF_LINE void show_share(Machine *machine)
{
    Actor *actor = &machine->actor;
    if (actor->kernel->trace & TRACE_STATES) {
        const Part part = {.source = machine->part_source, .number = machine->part_number};
        actor_write_row(actor, TRACE_STATE, &part, machine->share);
    }
    for (unsigned share = 0; actor->group->watched && share < SHARES; share++)
        signal_write(actor, share_symbols[share], share == machine->share);
}

HOT_INLINE bool runs_plainly(const Machine *machine)
{
    return LIKELY(machine->is_plain && !machine->actor.observed);
}

HOT_INLINE void set_share(Machine *machine, Share share, bool plain)
{
    const Time now = actor_now(&machine->actor);
    machine->spent[machine->share] += now - machine->share_since;
    machine->share_since = now;
    machine->share = share;
    if (!plain && machine->actor.observed)
        show_share(machine);
}

void machine_set_share(Machine *machine, Share share)
{
    if (share != machine->share || actor_now(&machine->actor) == 0)
        set_share(machine, share, false);
}

Event *machine_tell(Machine *machine, EventKind kind)
{
    Event *event = actor_send(&machine->actor, machine->determiner, kind);
    event->entry = machine->slot;
    return event;
}

HOT_INLINE Time draw_process_time(Machine *machine, const Part *part, bool plain)
{
    const Time time = value_draw_time(&machine->actor, machine->process_time, part);
    return plain ? time : machine_at_speed(machine->settings, time);
}

/* _O2. It names its next process time, so that the determiner need not wait for it. */
Event *machine_ask_for_part(Machine *machine)
{
    Event *request = machine_tell(machine, EVENT_MACHINE_FREE);
    request->time = machine->promises ? machine->next_time : NO_PROMISE;
    return request;
}

HOT_INLINE void become_idle(Machine *machine, bool plain)
{
    machine->part_number = 0;
    machine->actor.handle = idle;
    if (!plain && machine->course) {
        course_note_leaving(machine);
        return;
    }
    set_share(machine, SHARE_IDLE, plain);
    if (machine->determiner)
        machine_ask_for_part(machine);
    else
        inlet_free_place(&machine->inlet, &machine->actor);
}

static OUT_OF_LINE void become_idle_in_general(Machine *machine)
{
    become_idle(machine, false);
}

/* What a part has left to do on this machine, if it is not simply the next process time. */
static OUT_OF_LINE Time special_time(Machine *machine, Part *part, unsigned way)
{
    Actor *actor = &machine->actor;
    const Model *model = actor_model(actor);
    const MachineSettings *settings = machine->settings;
    if (part->flags & PART_BROKEN_OFF) {
        part->flags &= (uint8_t)~PART_BROKEN_OFF;
        const MachineSettings *last = model->actors[part->last_machine].group->settings;
        if (last->speed == settings->speed)
            return part->remaining;
        return machine_at_speed(
            settings, time_round((double)part->remaining * (last->speed == 0 ? 1 : last->speed)));
    }
    const Step *step =
        machine->determiner && part->step != NO_ROUTE ? &model->steps[part->step + way] : NULL;
    if (step && step->value)
        return machine_at_speed(settings, value_draw_route_time(actor, step->value, part));
    if (step && step->time != STEP_MACHINE_TIME)
        return machine_at_speed(settings, step->time);
    if (!settings->process_time && !actor_info(actor)->external)
        actor_fail(actor, FAULT_MODEL,
                   "it has no process_time, and the part " PART_FORMAT
                   " has no step that gives one",
                   PART_ID(actor, part));
    return settings->process_time ? -1 : 0;
}

/* Such a part may have a time of its own, or needs its start noted. */
HOT_INLINE bool is_special(const Part *part)
{
    return UNLIKELY(part->step != NO_ROUTE || (part->flags & (PART_BROKEN_OFF | PART_ORDERED)));
}

HOT_INLINE Time work_time(Machine *machine, Part *part, unsigned way, bool plain)
{
    if (!plain && (is_special(part) || !machine->process_time)) {
        const Time time = special_time(machine, part, way);
        if (time >= 0)
            return time;
    }
    if (!plain && !machine->draws_ahead)
        return draw_process_time(machine, part, plain);
    const Time time = machine->next_time;
    machine->next_time = draw_process_time(machine, NULL, plain);
    return time;
}

HOT_INLINE void begin_work(Machine *machine, Part *part, const Event *event, bool plain)
{
    Actor *actor = &machine->actor;
    stay_begin(actor, part, event->from->id);
    actor->at_hand = machine->part = part;
    machine->part_source = part->source;
    machine->part_number = part->number;
    part->state = PART_ON_MACHINE;
    if (!plain && (part->flags & (PART_ORDERED | PART_STARTED)) == PART_ORDERED) {
        part->flags |= PART_STARTED;
        part->started = actor_now(actor);
    }
    actor->handle = working;
    if (!plain && machine->course) {
        course_begin(machine, work_time(machine, part, event->port, plain));
        return;
    }
    set_share(machine, SHARE_BUSY, plain);
    actor_wake_after(actor, work_time(machine, part, event->port, plain));
}

static OUT_OF_LINE INLINE_ALL void begin_plain_work(Machine *machine, const Event *event)
{
    begin_work(machine, event->payload.part, event, true);
}

static OUT_OF_LINE void begin_any_work(Machine *machine, const Event *event)
{
    Actor *actor = &machine->actor;
    if (event->kind == EVENT_ASSIGN_PART) {
        actor_trace(actor, TRACE_C2, event->payload.part, event->from->id);
        actor_trace(actor, TRACE_D2, event->payload.part, actor->id);
    }
    begin_work(machine, event->payload.part, event, false);
}

/* The part goes back to D1, at the determiner. */
static void send_back(Machine *machine, Part *part)
{
    part->state = PART_WAITING;
    part->last_machine = machine->actor.id;
    stay_end(&machine->actor, part->entered);
    machine_tell(machine, EVENT_PART_BACK)->payload.part = part;
    become_idle_in_general(machine);
}

/* Events that mean the same in every state. */
static OUT_OF_LINE void serve(Machine *machine, const Event *event)
{
    Actor *actor = &machine->actor;
    if (event->kind == EVENT_OFFER || event->kind == EVENT_PASS) {
        if (inlet_answer(&machine->inlet, actor, event))
            begin_any_work(machine, event);
    } else if (outlet_serve(&machine->outlet, actor, event)) {
        become_idle_in_general(machine);
    }
    if (machine->course && course_minds(machine, event))
        course_handle(machine, event);
}

HOT_INLINE void serve_while_outlet_is_empty(Machine *machine, const Event *event)
{
    if (!outlet_take_credit(&machine->outlet, event))
        serve(machine, event);
}

/* The part is done but has not left. The machine asks for no other until it has. */
static INLINE_ALL void finished(Actor *actor, const Event *event)
{
    Machine *machine = (Machine *)actor;
    if (event->kind != EVENT_ROOM || !runs_plainly(machine))
        serve(machine, event);
    else if (outlet_serve(&machine->outlet, actor, event))
        become_idle(machine, true);
}

/* True if the part has gone back for its next step. */
static OUT_OF_LINE bool end_link(Machine *machine, Part *part)
{
    Actor *actor = &machine->actor;
    actor_trace(actor, TRACE_D3, part, actor->id);
    actor_trace(actor, TRACE_C1, part, machine->determiner->id);
    const Step *step = part->step == NO_ROUTE ? NULL : &actor_model(actor)->steps[part->step];
    if (step && step->steps_left > 1) {
        part->step += step->ways;
        send_back(machine, part);
        return true;
    }
    part->step = NO_ROUTE;
    part->last_machine = ACTOR_NONE;
    if (machine->reports_links)
        machine_tell(machine, EVENT_LINK_ENDED);
    return false;
}

/* _D3 to the part, and _C1. */
HOT_INLINE void complete(Machine *machine, bool plain)
{
    Actor *actor = &machine->actor;
    Part *part = machine->part;
    machine->part = NULL;
    part->state = PART_DONE;
    if (plain || !machine->course)
        part->worked += actor_now(actor) - part->entered;
    if (!plain && machine->determiner && end_link(machine, part))
        return;
    if (outlet_send(&machine->outlet, actor, part)) {
        become_idle(machine, plain);
        return;
    }
    actor->handle = finished;
    if (plain || !machine->course)
        set_share(machine, SHARE_BLOCKED, plain);
}

static OUT_OF_LINE INLINE_ALL void complete_plain_work(Machine *machine)
{
    complete(machine, true);
}

OUT_OF_LINE void machine_complete(Machine *machine)
{
    complete(machine, false);
}

void machine_scrap(Machine *machine)
{
    stay_drop(&machine->actor, g_steal_pointer(&machine->part));
    if (machine->reports_links)
        machine_tell(machine, EVENT_LINK_ENDED);
    become_idle_in_general(machine);
}

void machine_release(Machine *machine, Time remaining)
{
    Part *part = g_steal_pointer(&machine->part);
    actor_trace(&machine->actor, TRACE_BREAK, part, machine->determiner->id);
    part->flags |= PART_BROKEN_OFF;
    part->remaining = remaining;
    send_back(machine, part);
}

/* C1: idle, until the determiner assigns a part with _C2, or a sender brings one. */
static void idle(Actor *actor, const Event *event)
{
    Machine *machine = (Machine *)actor;
    if (event->kind != EVENT_ASSIGN_PART && event->kind != EVENT_PART)
        serve_while_outlet_is_empty(machine, event);
    else if (runs_plainly(machine) && !is_special(event->payload.part))
        begin_plain_work(machine, event);
    else
        begin_any_work(machine, event);
}

/* C2: working, until the process time has passed. */
static void working(Actor *actor, const Event *event)
{
    Machine *machine = (Machine *)actor;
    if (event->kind != EVENT_WAKE)
        serve_while_outlet_is_empty(machine, event);
    else if (runs_plainly(machine) && !is_special(machine->part))
        complete_plain_work(machine);
    else if (machine->course)
        course_handle(machine, event);
    else
        machine_complete(machine);
}

/* The first round of the run, before anything can reach it. */
void machine_begin_run(Actor *actor, const Event *event)
{
    Machine *machine = (Machine *)actor;
    actor->handle = idle;
    if (machine->course) {
        course_handle(machine, event);
        return;
    }
    set_share(machine, SHARE_IDLE, false);
    if (machine->determiner)
        machine_ask_for_part(machine);
}
