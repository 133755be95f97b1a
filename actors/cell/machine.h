/* The machine: its settings, which its determiner reads too, and what its own files share.
 * machine.c is the state machine; course.c follows a part through setups and interruptions. */
#ifndef TAKT_MACHINE_H
#define TAKT_MACHINE_H

#include "kernel/outlet.h"

typedef struct {
    Symbol by;
    const Value *time;
    PairTable table;
} Setup;

enum { COUNTS_WORKING, COUNTS_CALENDAR };

typedef struct {
    const Value *between, *repair;
    int counts, part; /* part: a WorkPolicy */
} Failures;

typedef struct {
    ActorList setup, work, repair;
} Operators;

typedef struct {
    const Value *process_time;
    double speed; /* 0 stands for 1 */
    Parameters can;
    const Setup *setup;
    const Failures *failures;
    const Shifts *shifts;
    const Operators *operators;
} MachineSettings;

/* A flag of EVENT_MACHINE_FREE: its last setup was broken off. */
enum { FREE_NOT_SET_UP = 1 };

/* How the work in hand is getting on. A determiner takes it to advance from the link, until told.
 */
typedef enum {
    WORK_ADVANCES,
    WORK_HELD_UP, /* by a setup, or for want of an operator */
    WORK_STOPPED, /* the machine is down or off */
} Progress;

/* In EVENT_MACHINE_FREE: it might send something at any time, so it gives no lookahead. */
#define NO_PROMISE INT64_C(-1)

extern const ActorType machine_type;
extern const Key machine_keys[];
bool machine_wire(Wiring *wiring, Group *group);
bool machine_verify(Wiring *wiring, const Group *group);

/* NULL if the table has no such pair. */
const Value *pair_table_find(const PairTable *table, Datum from, Datum to);
/* The setup before a part of this family, or NULL if none is needed. `last` may be nothing. */
const Value *setup_for(const Setup *setup, Datum last, Datum family);
bool machine_can_do(const MachineSettings *settings, const Part *part);

static inline Time machine_at_speed(const MachineSettings *settings, Time time)
{
    return LIKELY(settings->speed == 0) ? time : time_round((double)time / settings->speed);
}

typedef struct Course Course;

typedef struct {
    Actor actor;
    Part *part;
    Course *course; /* NULL if work is all that it does, and nothing interrupts it */
    Actor *determiner;
    const MachineSettings *settings;
    const Value *process_time;
    Time next_time; /* with `draws_ahead` */
    Time share_since;
    uint32_t slot;
    Share share;
    bool is_plain; /* see machine.c */
    bool draws_ahead, promises, reports_links;
    ActorId part_source;
    uint64_t part_number; /* kept for the figures: the part itself may be away on offer */
    Time spent[SHARES];
    Outlet outlet;
    Inlet inlet;
} Machine;

/* The handler of its first event. */
void machine_begin_run(Actor *actor, const Event *event);

/* machine.c, for course.c. Each of the first three ends the link. */
void machine_complete(Machine *machine);
void machine_scrap(Machine *machine);
void machine_release(Machine *machine, Time remaining);
void machine_set_share(Machine *machine, Share share);
Event *machine_tell(Machine *machine, EventKind kind);
Event *machine_ask_for_part(Machine *machine);

/* course.c */
Course *course_new(Machine *machine, bool preempted);
void course_begin(Machine *machine, Time work);
bool course_minds(const Machine *machine, const Event *event);
void course_handle(Machine *machine, const Event *event);
void course_note_leaving(Machine *machine);
void course_collect(const Course *course, Time since, Time now, ActorFigures *figures);
void course_reset(Course *course, Time now);
void course_waits(const Machine *machine, GArray *waits);

#endif
