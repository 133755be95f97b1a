/* What a kernel tells the world besides statistics, and what equipment tells it. */
#ifndef TAKT_RECORD_H
#define TAKT_RECORD_H

#include "kernel/keys.h"

typedef enum {
    TRACE_CREATE,
    TRACE_ENTER,
    TRACE_BLOCKED,
    TRACE_DROP,
    TRACE_FINISH,
    TRACE_CONTROL, /* the part ended at a control port, or at a multicast */
    TRACE_O1,
    TRACE_O2,
    TRACE_O3,
    TRACE_C1,
    TRACE_C2,
    TRACE_D2,
    TRACE_D3,
    TRACE_BREAK,     /* at the machine: the link is broken, and the part goes back to D1 */
    TRACE_IMPATIENT, /* the part has waited too long */
    TRACE_SETUP,     /* a setup begins */
    TRACE_WORK,      /* work begins or goes on, after a setup or a wait */
    TRACE_DOWN,
    TRACE_UP,
    TRACE_OFF,
    TRACE_ON,
    TRACE_ACQUIRE, /* peer: the resource */
    TRACE_RELEASE,
    /* Only with TRACE_STATES, and not for the trace file: a machine's Share is now `peer`. */
    TRACE_STATE,
    TRACE_EVENTS
} TraceEvent;

extern const char *const trace_event_names[TRACE_EVENTS];

/* Which rows are wanted. */
enum { TRACE_PARTS = 1, TRACE_STATES = 2 };

/* The trace is in the order of stamp, then actor, then writing. */
typedef struct {
    Stamp stamp;
    uint64_t part_number; /* 0 for no part */
    ActorId part_source;
    ActorId actor, peer; /* ACTOR_NONE for no peer */
    uint32_t event;      /* TraceEvent */
} TraceRow;

/* How a part from an order list ended or, at the end of a run, how far it has come. */
typedef struct {
    ActorId source;
    bool dropped;
    uint64_t number;
    Time started, ended; /* TIME_NEVER for not yet */
    Time worked;         /* on machines, setups apart */
} Outcome;

/* No part with this value of `group_by` has ended earlier in this kernel, as far as it has run. */
typedef struct {
    Stamp stamp;
    Datum label;
} FirstEnd;

typedef enum {
    COMMAND_START,           /* to a machine: part; duration is what the model would have taken */
    COMMAND_PART_WAITING,    /* to a determiner: part; step is its next in Model.steps */
    COMMAND_PART_GONE,       /* to a determiner: it lost patience */
    COMMAND_MACHINE_FREE,    /* to a determiner: machine */
    COMMAND_MACHINE_STOPPED, /* to a determiner: machine */
    COMMAND_PAIR_REFUSED,    /* to a determiner: the part or the machine was not to be had */
    COMMAND_PAIR_MADE,       /* to a determiner: each REPORT_PAIR gets this or the refusal */
} CommandKind;

/* From an external actor to its equipment. In the order of stamp, then actor, then writing. */
typedef struct {
    Stamp stamp;
    ActorId actor;
    CommandKind kind;
    uint64_t part_number;
    ActorId part_source, machine;
    uint32_t step;
    Time duration;
} Command;

typedef enum {
    REPORT_DONE, /* from a machine */
    REPORT_DOWN,
    REPORT_UP,
    REPORT_PART,      /* from a source: one part */
    REPORT_PAIR,      /* from a determiner: part and machine */
    REPORT_EXHAUSTED, /* from a source: no more will come, so a run without `until` may end */
} ReportKind;

typedef struct {
    Time time;
    ActorId actor;
    ReportKind kind;
    uint64_t part_number;
    ActorId part_source, machine;
} Report;

typedef enum {
    FAULT_NONE,
    FAULT_STANDSTILL, /* time stands still */
    FAULT_MODEL,      /* a script failed, or an attribute is not what the model needs */
    FAULT_LIMIT,      /* too many parts, or past the end of the clock */
} FaultKind;

/* Of several, the one with the earliest stamp counts, then the one of the first actor. */
typedef struct {
    FaultKind kind;
    Stamp stamp;
    ActorId actor;
    char *text; /* the cause, without the actor's name or the time */
} Fault;

#endif
