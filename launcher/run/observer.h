/* Something that follows a run: a trace file, a report, a live view. The session calls it on its
 * own thread. */
#ifndef TAKT_OBSERVER_H
#define TAKT_OBSERVER_H

#include "cluster/engine.h"

/* The first member of its owner's state. Any function may be NULL. */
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
    /* A line for the user is about to be printed. */
    void (*make_way)(Observer *observer);

    /* The run is over, and the engine is about to stop. `figures` is the final collection, or NULL
     * if the run failed. */
    void (*finish)(Observer *observer, Engine *engine, const Figures *figures);

    GError *error; /* it sets this to make the run fail; the session takes it over */
};

#endif
