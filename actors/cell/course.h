/* The state of a Course. course.c changes it as events come, and course_plan.c acts on it. */
#ifndef TAKT_COURSE_H
#define TAKT_COURSE_H

#include "cell/machine.h"

typedef enum { PHASE_NONE, PHASE_SETUP, PHASE_WORK } Phase;
typedef enum { TOLD_NOTHING, TOLD_FREE, TOLD_STOPPED } Told;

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
    Progress progress; /* as the determiner knows it */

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

static inline bool lacks_operator(const Course *course)
{
    return course->resource != ACTOR_NONE && !course->has_operator;
}

/* Real work cannot be held at the end of a shift. */
static inline WorkPolicy shift_policy(const Course *course)
{
    return course->external ? WORK_FINISH : course->shifts->part;
}

/* Counts the time since the last event. */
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

/* After any change. */
void course_plan(Machine *machine);
/* The resource that the present task needs, or ACTOR_NONE. */
ActorId course_operator_for(const Machine *machine, bool may_run);
void course_take_operator(Machine *machine, const Event *grant);

#endif
