/* The course of a part on a machine that has setups, failures, shifts, operators or real equipment.
 *
 * Work advances only while nothing stops it, and each event first books the time since the last.
 * So interruptions can overlap in any way without losing or repeating work. */
#include "cell/course.h"

/* A part that sees this many shifts end without any work is not going to get its operator. */
enum { SHIFTS_WITHOUT_WORK = 10000 };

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
    course->progress = WORK_ADVANCES;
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
    course_plan(machine);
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
        if (course->left > 0 || course_operator_for(machine, true) != ACTOR_NONE)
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
        course_plan(machine);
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
        course_take_operator(machine, event);
    else if (event->kind == EVENT_REPORT && machine->course->external)
        take_report(machine, event->port);
    machine->course->handling = false;
    course_plan(machine);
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
