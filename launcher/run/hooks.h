/* How the parts of the launcher take part in one run. The session calls them on its own thread. */
#ifndef TAKT_HOOKS_H
#define TAKT_HOOKS_H

#include "cluster/engine.h"

#include <jansson.h>

/* Something that follows a run: a trace file, a report, a live view. It is the first member of its
 * owner's state. Any function may be NULL. */
typedef struct Observer Observer;
struct Observer {
    unsigned trace; /* the rows that it still wants; it may clear this, and may get others too */
    void (*rows)(Observer *observer, const TraceRow *rows, size_t count);
    void (*outcomes)(Observer *observer, const Outcome *outcomes, size_t count);

    /* The next time at which it wants figures, or TIME_NEVER. It moves on with each sample. */
    Time (*next_sample)(Observer *observer);
    void (*sample)(Observer *observer, const Figures *figures);

    /* A few times in a second of wall time. `figures` is NULL unless `glances` is set. */
    bool glances;
    void (*tick)(Observer *observer, Engine *engine, const Figures *figures);
    /* A line for the user. Returns true if it has shown it. */
    bool (*notice)(Observer *observer, const char *text);

    /* The run is over, and the engine is about to stop. `figures` is the final collection, or NULL
     * if the run failed. */
    void (*finish)(Observer *observer, Engine *engine, const Figures *figures);

    GError *error; /* it sets this to make the run fail; the session takes it over */
};

/* Advances the engine in the session's stead: in step with the wall clock, with equipment, or from
 * a recording. */
typedef struct Pacer Pacer;
struct Pacer {
    /* TIME_NEVER, or where a recording breaks off: the run ends there, with partial results. */
    Time last;
    /* After engine_start, so that no socket or thread is forked. */
    bool (*start)(Pacer *pacer, GError **error);
    /* As engine_advance, and it pauses as often. With `hurry` the session wants to stop at a
     * target that is engine_frontier, so nothing waits for the wall clock. */
    EngineProgress (*advance)(Pacer *pacer, Engine *engine, Time target, bool hurry,
                              GError **error);
    void (*commands)(Pacer *pacer, const Command *commands, size_t count);
    /* The run is over, whether it ended, failed or was interrupted. */
    bool (*finish)(Pacer *pacer, GError **error);
    /* Adds lateness and each device's cycle times to the `run` object of the results. */
    void (*describe)(const Pacer *pacer, json_t *run);
    /* The same for the summary, as lines of text. */
    void (*summarise)(const Pacer *pacer, GString *text);
    /* A line for each device, for the live view. */
    void (*health)(const Pacer *pacer, GString *text);
    void (*free)(Pacer *pacer);
};

typedef struct {
    double realtime;    /* --realtime: simulated seconds in a second; 0 if not given */
    bool live;          /* --live */
    const char *record; /* --record */
    const char *replay; /* --replay */
    /* For the user, such as which device it is waiting for. May be NULL. */
    void (*notice)(void *context, const char *text);
    void *context;
} PacingOptions;

/* Gives NULL with no error if the run needs no pacer. Refuses equipment that has neither --live
 * nor --replay. Connects to nothing yet. */
Pacer *pacer_new(const Scenario *scenario, const PacingOptions *options, uint64_t seed,
                 GError **error);

#endif
