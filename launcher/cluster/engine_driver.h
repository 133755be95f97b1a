/* What the two kinds of engine have in common: one kernel in this process, or a cluster. */
#ifndef TAKT_ENGINE_DRIVER_H
#define TAKT_ENGINE_DRIVER_H

#include "cluster/engine.h"
#include "text.h"

/* Each does the work of the function in engine.h that has its name. */
typedef struct {
    void (*stop)(Engine *engine);
    EngineProgress (*advance)(Engine *engine, Time target, GError **error);
    void (*hurry)(Engine *engine); /* may be NULL */
    Time (*next_time)(const Engine *engine);
    bool (*report)(Engine *engine, const Report *report);
    void (*reset_statistics)(Engine *engine);
    bool (*collect)(Engine *engine, bool final, Figures *figures, GError **error);
    void (*set_trace)(Engine *engine, unsigned trace);
    void (*health)(Engine *engine, EngineHealth *health);
} Driver;

/* The first member of a driver's state. The driver keeps the times up to date. */
struct Engine {
    const Driver *driver;
    const Model *model;
    EngineOutput output;
    Time clock, frontier;
    bool faulted;
    double startup_seconds;
};

/* Of wall time, in microseconds: how long engine_advance works before it pauses. */
enum { ENGINE_SLICE = 100000 };

Engine *solo_start(const Scenario *scenario, const EngineOptions *options);
Engine *cluster_start(const Scenario *scenario, const EngineOptions *options, GError **error);

/* If so, a part may wait for something that no event foretells. */
bool has_equipment(const Model *model);

void engine_explain_fault(Engine *engine, const Fault *fault, GError **error);

/* In seconds, exactly, with the unit. */
Brief time_describe(Time time);

#endif
