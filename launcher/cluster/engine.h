/* Runs a model's actors, in this process or as a cluster, behind one interface. Engines of one
 * process each may run on several threads. */
#ifndef TAKT_ENGINE_H
#define TAKT_ENGINE_H

#include "cluster/crew/hosts.h"
#include "kernel/kernel.h"
#include "model/load.h"

typedef struct Engine Engine;

/* Called from engine_advance and engine_collect. Each record comes once, also after a recovery,
 * and rows and commands come in their final order. Any function may be NULL. */
typedef struct {
    void (*rows)(void *context, const TraceRow *rows, size_t count);
    void (*outcomes)(void *context, const Outcome *outcomes, size_t count);
    void (*commands)(void *context, const Command *commands, size_t count);
    /* For the user: a worker was lost and the run goes on, or whom it is waiting for. */
    void (*notice)(void *context, const char *text);
    void *context;
} EngineOutput;

typedef struct {
    uint32_t processes; /* as in Scenario */
    uint64_t seed;
    uint32_t replication;
    unsigned trace;      /* TRACE_PARTS, TRACE_STATES */
    uint64_t part_limit; /* what the memory of a process holds; 0 for no limit */
    HostOptions hosts;
    EngineOutput output;
} EngineOptions;

typedef enum {
    ENGINE_REACHED, /* every event up to and including the target has run, and no later one */
    ENGINE_PAUSED,  /* about a tenth of a second has passed, or a signal came; call again */
    ENGINE_DRAINED, /* only without `until`: the run ended at engine_clock */
    ENGINE_FAILED,  /* with an error; after a fault, the rows before its stamp have all come */
} EngineProgress;

/* Forks if it is a cluster, so call it before any thread or socket exists. */
Engine *engine_start(const Scenario *scenario, const EngineOptions *options, GError **error);
/* Leaves no process or file behind. */
void engine_stop(Engine *engine);

/* `target` is at least engine_frontier. TIME_NEVER runs until the model has drained. A fault
 * becomes an error that names the actor and the simulated time. */
EngineProgress engine_advance(Engine *engine, Time target, GError **error);

/* After ENGINE_FAILED: whether an actor stopped the run, rather than a lost worker. */
bool engine_faulted(const Engine *engine);

/* The global virtual clock. */
Time engine_clock(const Engine *engine);
/* A time that nobody has passed, and as a rule soon reached: to stop or to look, advance to it. */
Time engine_frontier(const Engine *engine);
/* For a caller that wants to end the run: call it before each look at the frontier, which it may
 * bring nearer. Reaching that then takes at worst about 1.5 times as long as the run so far. */
void engine_hurry(Engine *engine);

/* The rest is for after ENGINE_REACHED or ENGINE_DRAINED, at that time. */

/* No event is earlier. TIME_NEVER if there is none. */
Time engine_next_time(const Engine *engine);
/* Its time is after the target that was reached. Before the first advance it may be 0. */
bool engine_report(Engine *engine, const Report *report, GError **error);
void engine_reset_statistics(Engine *engine);
/* Clears `figures` first. See kernel_collect for `final`. */
bool engine_collect(Engine *engine, bool final, Figures *figures, GError **error);

/* At any time. Rows of a kind that is turned off may still come for a while. */
void engine_set_trace(Engine *engine, unsigned trace);

typedef struct {
    int pid;
    const char *host;
    uint32_t actor_count;
    ActorId first_actor;
    uint64_t events;
    double held_clock_seconds; /* of wall time in which the clock waited for it */
    double silent_seconds;     /* since it was given work that it has not answered */
} WorkerHealth;

typedef struct {
    uint32_t processes; /* with the coordinator */
    uint64_t events, messages, null_messages;
    uint32_t recoveries;
    double startup_seconds;
    uint32_t worker_count;       /* 0 in one process */
    const WorkerHealth *workers; /* valid until the next call on the engine */
} EngineHealth;

EngineHealth engine_health(Engine *engine);

#endif
