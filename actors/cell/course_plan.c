/* What follows from the state of a course: its operator, its share, its timer, and what the
 * determiner or the senders must be told. */
#include "cell/course.h"

ActorId course_operator_for(const Machine *machine, bool may_run)
{
    const Course *course = machine->course;
    const Operators *operators = machine->settings->operators;
    if (!operators || (course->down ? course->external : !may_run))
        return ACTOR_NONE;
    const ActorList *list = course->phase == PHASE_SETUP ? &operators->setup : &operators->work;
    list = course->down ? &operators->repair : list;
    return list->count > 0 ? list->ids[0] : ACTOR_NONE;
}

static Event *tell_resource(Machine *machine, ActorId resource, EventKind kind)
{
    Event *event = actor_send(&machine->actor, actor_peer(&machine->actor, resource), kind);
    event->entry = 1;
    event->port = machine->course->request;
    return event;
}

static OUT_OF_LINE void call_operator(Machine *machine, ActorId needed)
{
    Course *course = machine->course;
    if (course->has_operator)
        actor_trace(&machine->actor, TRACE_RELEASE, NULL, course->resource);
    if (course->resource != ACTOR_NONE)
        tell_resource(machine, course->resource,
                      course->has_operator ? EVENT_RELEASE : EVENT_CANCEL);
    course->resource = needed;
    course->has_operator = false;
    course->asked_at = actor_now(&machine->actor);
    course->request = course->request % UINT16_MAX + 1; /* 0 is the label of a part */
    if (needed != ACTOR_NONE)
        tell_resource(machine, needed, EVENT_REQUEST)->flags =
            course->down ? REQUEST_IN_BACKGROUND : 0;
}

void course_take_operator(Machine *machine, const Event *grant)
{
    Course *course = machine->course;
    if (!lacks_operator(course) || grant->port != course->request) {
        tell_resource(machine, grant->from->id, EVENT_RELEASE);
        return;
    }
    course->has_operator = true;
    actor_trace(&machine->actor, TRACE_ACQUIRE, machine->part, course->resource);
}

static void tell_progress(Machine *machine, bool stopped)
{
    Course *course = machine->course;
    const bool works = course->phase == PHASE_WORK;
    Progress progress = works && course->running ? WORK_ADVANCES : WORK_HELD_UP;
    progress = stopped ? WORK_STOPPED : progress;
    if (progress == course->progress)
        return;
    Event *event = machine_tell(machine, EVENT_PROGRESS);
    event->flags = (uint8_t)(course->progress = progress);
    event->time = works ? course->work - course->left : 0;
}

static void tell_determiner(Machine *machine, bool stopped)
{
    Course *course = machine->course;
    if (course->preempted && course->phase != PHASE_NONE)
        tell_progress(machine, stopped);
    const Told state = stopped ? TOLD_STOPPED : TOLD_FREE;
    if (machine->part_number != 0 || state == course->told)
        return;
    if (stopped)
        machine_tell(machine, EVENT_MACHINE_STOPPED);
    else
        machine_ask_for_part(machine)->flags = course->set_up_broken ? FREE_NOT_SET_UP : 0;
    course->told = state;
}

static void tell_senders(Machine *machine, bool stopped)
{
    Course *course = machine->course;
    if (machine->inlet.mode == INLET_ASK && machine->inlet.shut != stopped)
        inlet_shut(&machine->inlet, &machine->actor, stopped);
    if (machine->part_number == 0 && course->told != TOLD_FREE) {
        course->told = TOLD_FREE;
        inlet_free_place(&machine->inlet, &machine->actor);
    }
}

static Share present_share(const Machine *machine)
{
    const Course *course = machine->course;
    if (course->down)
        return SHARE_DOWN;
    if (course->running)
        return course->phase == PHASE_SETUP ? SHARE_SETUP : SHARE_BUSY;
    if (course->off)
        return SHARE_OFF;
    return machine->part_number != 0 && course->phase == PHASE_NONE ? SHARE_BLOCKED : SHARE_IDLE;
}

static void show_progress(Machine *machine)
{
    Actor *actor = &machine->actor;
    Course *course = machine->course;
    const Phase running = course->running ? course->phase : PHASE_NONE;
    if (running != course->shown && running != PHASE_NONE)
        actor_trace(actor, running == PHASE_SETUP ? TRACE_SETUP : TRACE_WORK, machine->part,
                    machine->determiner ? machine->determiner->id : ACTOR_NONE);
    course->shown = running;
    if (course->external && running == PHASE_WORK && !course->commanded) {
        course->commanded = true;
        actor_command(actor, (Command){.kind = COMMAND_START,
                                       .part_source = machine->part_source,
                                       .part_number = machine->part_number,
                                       .machine = actor->id,
                                       .step = machine->part->step,
                                       .duration = course->work});
    }
}

static Time next_deadline(const Course *course)
{
    const Time stop = course->running ? MIN(course->left, course->wear_left) : TIME_NEVER;
    const Time next = MIN(MIN(course->fails_at, course->repair_ends), course->shift_changes);
    return stop > TIME_LIMIT ? next : MIN(next, course->booked + stop);
}

OUT_OF_LINE INLINE_ALL void course_plan(Machine *machine)
{
    Actor *actor = &machine->actor;
    Course *course = machine->course;
    book(machine);
    const bool may_run = course->phase != PHASE_NONE && !course->down &&
                         (!course->off || shift_policy(course) == WORK_FINISH);
    /* An operator who is needed for the next task too stays. */
    const ActorId needed = course_operator_for(machine, may_run);
    if (UNLIKELY(needed != course->resource))
        call_operator(machine, needed);
    if (course->down && course->failures && course->repair_ends == TIME_NEVER &&
        !lacks_operator(course))
        course->repair_ends =
            course->booked + value_draw_time(actor, course->failures->repair, NULL);
    course->running = may_run && !lacks_operator(course);
    course->idle_shifts = course->running ? 0 : course->idle_shifts;
    show_progress(machine);
    machine_set_share(machine, present_share(machine));
    if (machine->determiner)
        tell_determiner(machine, course->down || course->off);
    else
        tell_senders(machine, course->down || course->off);
    actor_wake_at(actor, next_deadline(course));
    /* While work waits only for an operator, it is the resource that knows whether one will come.
     */
    actor_keep_alive(actor, course->phase != PHASE_NONE
                                ? course->running || !may_run
                                : machine->part_number == 0 && inlet_has_waiters(&machine->inlet));
}
