/* The course of a part on a machine that has setups, failures, shifts, operators or real equipment.
 *
 * Work advances only while nothing stops it, and each event first books the time since the last.
 * So interruptions can overlap in any way without losing or repeating work. */
#include "cell/machine.h"

typedef enum { PHASE_NONE, PHASE_SETUP, PHASE_WORK } Phase;
typedef enum { TOLD_NOTHING, TOLD_FREE, TOLD_STOPPED, TOLD_PAUSED } Told;

/* A part that sees this many shifts end without any work is not going to get its operator. */
enum { SHIFTS_WITHOUT_WORK = 10000 };

struct Course {
    const Failures *failures;
    const Shifts *shifts;
    bool external, preempted;
    bool handling; /* an event, after which it plans anyway */

    Phase phase, shown; /* shown: the one that the trace has running */
    bool running, commanded, set_up_broken;
    Time booked; /* up to when */
    Time left, whole, work;
    Datum family, next_family;
    Told told;

    bool down, off;
    Time wear_left, fails_at, repair_ends, shift_changes;
    unsigned idle_shifts;

    ActorId resource; /* the resource that it holds or has asked for */
    bool has_operator;
    uint16_t request;
    Time asked_at;

    uint64_t setups, failure_count;
    Time waited;
};

static void plan(Machine *machine);

static void draw_next_failure(Machine *machine)
{
    Course *course = machine->course;
    if (!course->failures)
        return;
    const Time between = value_draw_time(&machine->actor, course->failures->between, NULL);
    if (course->failures->counts == COUNTS_WORKING)
        course->wear_left = between;
    else
        course->fails_at = actor_now(&machine->actor) + MAX(between, 1);
}

Course *course_new(Machine *machine, bool preempted)
{
    Actor *actor = &machine->actor;
    const bool external = actor_info(actor)->external;
    Course *course = machine->course = g_new(Course, 1);
    *course = (Course){.failures = external ? NULL : machine->settings->failures,
                       .shifts = machine->settings->shifts,
                       .external = external,
                       .preempted = preempted && !external,
                       .family = DATUM_NONE,
                       .told = TOLD_NOTHING,
                       .wear_left = TIME_NEVER,
                       .fails_at = TIME_NEVER,
                       .repair_ends = TIME_NEVER,
                       .shift_changes = machine->settings->shifts ? 0 : TIME_NEVER,
                       .resource = ACTOR_NONE};
    /* Its first plan frees the place. */
    if (machine->inlet.mode == INLET_ASK)
        machine->inlet.room = 0;
    else
        course->told = actor_info(actor)->determiner == ACTOR_NONE ? TOLD_FREE : TOLD_NOTHING;
    if (actor_model(actor)->run.until == TIME_NEVER)
        machine->inlet.refusal = REFUSAL_WANTS_NOTICE;
    actor_run_in_background(actor);
    draw_next_failure(machine);
    return course;
}

static bool lacks_operator(const Course *course)
{
    return course->resource != ACTOR_NONE && !course->has_operator;
}

static inline void book(Machine *machine)
{
    Course *course = machine->course;
    const Time span = actor_now(&machine->actor) - course->booked;
    course->booked += span;
    if (lacks_operator(course))
        course->waited += span;
    if (!course->running)
        return;
    course->left -= span;
    course->wear_left -= course->wear_left == TIME_NEVER ? 0 : span;
    if (course->phase == PHASE_WORK)
        machine->part->worked += span;
}

static void enter_phase(Course *course, Phase phase, Time time)
{
    course->phase = phase;
    course->whole = time;
    course->left = phase == PHASE_WORK && course->external ? TIME_NEVER : time;
    course->running = course->commanded = false;
    course->idle_shifts = 0;
}

void course_begin(Machine *machine, Time work)
{
    Actor *actor = &machine->actor;
    Course *course = machine->course;
    const Setup *setup = machine->settings->setup;
    book(machine);
    course->told = TOLD_NOTHING;
    course->work = work;
    course->set_up_broken = false;
    course->next_family =
        setup && setup->by ? part_attribute(machine->part, setup->by) : DATUM_NONE;
    if (setup && setup->by && datum_is_none(course->next_family))
        actor_fail(actor, FAULT_MODEL,
                   "its setup goes by the attribute '%s', which the part " PART_FORMAT
                   " does not have",
                   setup->by, PART_ID(actor, machine->part));
    const Value *change = setup ? setup_for(setup, course->family, course->next_family) : NULL;
    course->family = change ? DATUM_NONE : course->next_family;
    course->setups += change != NULL;
    course->shown = change ? PHASE_NONE : PHASE_WORK;
    enter_phase(course, change ? PHASE_SETUP : PHASE_WORK,
                change ? value_draw_time(actor, change, machine->part) : work);
    plan(machine);
}

static ActorId operator_for(const Machine *machine, bool may_run)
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
    course->request++;
    if (needed != ACTOR_NONE)
        tell_resource(machine, needed, EVENT_REQUEST)->flags =
            course->down ? REQUEST_IN_BACKGROUND : 0;
}

static void take_operator(Machine *machine, const Event *grant)
{
    Course *course = machine->course;
    if (!lacks_operator(course) || grant->port != course->request) {
        tell_resource(machine, grant->from->id, EVENT_RELEASE);
        return;
    }
    course->has_operator = true;
    actor_trace(&machine->actor, TRACE_ACQUIRE, machine->part, course->resource);
}

static void tell_determiner(Machine *machine, bool stopped)
{
    Course *course = machine->course;
    Told state = TOLD_NOTHING;
    if (machine->part_number == 0)
        state = stopped ? TOLD_STOPPED : TOLD_FREE;
    else if (course->preempted && course->phase != PHASE_NONE && stopped)
        state = TOLD_PAUSED;
    if (state == course->told)
        return;
    if (state == TOLD_FREE)
        machine_ask_for_part(machine)->flags = course->set_up_broken ? FREE_NOT_SET_UP : 0;
    else if (state != TOLD_NOTHING)
        machine_tell(machine, EVENT_MACHINE_STOPPED)->flags =
            state == TOLD_PAUSED ? STOPPED_WITH_PART : 0;
    else if (course->phase != PHASE_NONE)
        machine_tell(machine, EVENT_MACHINE_STOPPED)->flags = STOPPED_NO_MORE;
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

/* Real work cannot be held at the end of a shift. */
static WorkPolicy shift_policy(const Course *course)
{
    return course->external ? WORK_FINISH : course->shifts->part;
}

/* After any change: sets the share, the timer, and what others know. */
static OUT_OF_LINE INLINE_ALL void plan(Machine *machine)
{
    Actor *actor = &machine->actor;
    Course *course = machine->course;
    book(machine);
    const bool may_run = course->phase != PHASE_NONE && !course->down &&
                         (!course->off || shift_policy(course) == WORK_FINISH);
    /* An operator who is needed for the next task too stays. */
    const ActorId needed = operator_for(machine, may_run);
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

static void set_down(Machine *machine, bool down)
{
    Course *course = machine->course;
    if (course->down == down)
        return;
    course->down = down;
    course->failure_count += down;
    course->wear_left = course->fails_at = course->repair_ends = TIME_NEVER;
    actor_trace(&machine->actor, down ? TRACE_DOWN : TRACE_UP, machine->part, ACTOR_NONE);
    if (!down)
        draw_next_failure(machine);
}

/* True if it has failed just now. */
static bool pass_failures(Machine *machine)
{
    const Course *course = machine->course;
    if (course->repair_ends <= course->booked)
        set_down(machine, false);
    const bool fails =
        course->fails_at <= course->booked || (course->running && course->wear_left <= 0);
    if (fails)
        set_down(machine, true);
    return fails;
}

/* True if a shift has ended just now. */
static bool pass_shifts(Machine *machine)
{
    Actor *actor = &machine->actor;
    Course *course = machine->course;
    if (course->shift_changes > course->booked)
        return false;
    course->shift_changes = shifts_next_change(course->shifts, course->booked);
    if (course->off != shifts_working(course->shifts, course->booked))
        return false;
    course->off = !course->off;
    actor_trace(actor, course->off ? TRACE_OFF : TRACE_ON, machine->part, ACTOR_NONE);
    if (course->off && course->phase != PHASE_NONE && lacks_operator(course) &&
        ++course->idle_shifts == SHIFTS_WITHOUT_WORK && actor_model(actor)->run.until == TIME_NEVER)
        actor_fail(actor, FAULT_MODEL,
                   "it has waited %d shifts for '%s', so the run would never end; make their "
                   "shifts overlap",
                   SHIFTS_WITHOUT_WORK, actor_model(actor)->actors[course->resource].name);
    return course->off;
}

static void complete_work(Machine *machine)
{
    enter_phase(machine->course, PHASE_NONE, 0);
    machine_complete(machine);
}

static void pass_phases(Machine *machine)
{
    Course *course = machine->course;
    if (!course->running || course->left > 0)
        return;
    if (course->phase == PHASE_SETUP) {
        course->family = course->next_family;
        enter_phase(course, PHASE_WORK, course->work);
        if (course->left > 0 || operator_for(machine, true) != ACTOR_NONE)
            return;
    }
    complete_work(machine);
}

static void interrupt(Machine *machine, WorkPolicy policy)
{
    Course *course = machine->course;
    if (course->phase == PHASE_NONE || policy == WORK_RESUME || policy == WORK_FINISH)
        return;
    if (policy == WORK_RESTART) {
        course->left = course->whole;
        return;
    }
    const Time remaining = course->phase == PHASE_WORK ? course->left : course->work;
    course->set_up_broken = course->phase == PHASE_SETUP;
    enter_phase(course, PHASE_NONE, 0);
    if (policy == WORK_SCRAP)
        machine_scrap(machine);
    else
        machine_release(machine, remaining);
}

/* It stops first, so that it asks for no part, but work that ends in this instant is done. */
static void pass_deadlines(Machine *machine)
{
    const Course *course = machine->course;
    const bool fails = pass_failures(machine);
    const bool shift_ends = pass_shifts(machine);
    pass_phases(machine);
    if (fails)
        interrupt(machine, (WorkPolicy)course->failures->part);
    if (shift_ends)
        interrupt(machine, shift_policy(course));
}

static void take_report(Machine *machine, ReportKind kind)
{
    if (kind == REPORT_DONE && machine->course->commanded)
        complete_work(machine);
    else if (kind == REPORT_DOWN || kind == REPORT_UP)
        set_down(machine, kind == REPORT_DOWN);
}

void course_note_leaving(Machine *machine)
{
    if (!machine->course->handling)
        plan(machine);
}

/* Those who wait for an empty machine may be all that keeps the run alive. */
bool course_minds(const Machine *machine, const Event *event)
{
    if (event->kind == EVENT_OFFER || event->kind == EVENT_PASS)
        return machine->part_number == 0;
    return event->kind == EVENT_WAKE || event->kind == EVENT_BREAK_LINK ||
           event->kind == EVENT_GRANT || event->kind == EVENT_REPORT;
}

void course_handle(Machine *machine, const Event *event)
{
    machine->course->handling = true;
    book(machine);
    if (event->kind == EVENT_WAKE)
        pass_deadlines(machine);
    else if (event->kind == EVENT_BREAK_LINK && machine->course->preempted)
        interrupt(machine, WORK_RELEASE);
    else if (event->kind == EVENT_GRANT)
        take_operator(machine, event);
    else if (event->kind == EVENT_REPORT && machine->course->external)
        take_report(machine, event->port);
    machine->course->handling = false;
    plan(machine);
}

static Time waited_until(const Course *course, Time now)
{
    return course->waited + (lacks_operator(course) ? now - course->booked : 0);
}

void course_collect(const Course *course, Time since, Time now, ActorFigures *figures)
{
    figures->extra[0] = (double)course->setups;
    figures->extra[1] = (double)course->failure_count;
    figures->extra[2] = now > since ? (double)waited_until(course, now) / (double)(now - since) : 0;
}

void course_reset(Course *course, Time now)
{
    course->setups = course->failure_count = 0;
    course->waited -= waited_until(course, now);
}

void course_waits(const Machine *machine, GArray *waits)
{
    const Course *course = machine->course;
    if (course->has_operator)
        waits_add(waits, course->resource, machine->actor.id, 0);
    else if (lacks_operator(course) && !machine->outlet.has_no_room)
        waits_add(waits, machine->actor.id, course->resource, course->asked_at);
}
