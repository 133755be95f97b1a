/* Something that advances the engine in the session's stead: in step with the wall clock, with
 * equipment, or from a recording. The session calls it on its own thread. */
#ifndef TAKT_PACER_H
#define TAKT_PACER_H

#include "cluster/engine.h"

#include <jansson.h>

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

#endif
