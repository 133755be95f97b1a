/* Chooses the pacer that a run needs. */
#ifndef TAKT_PACING_H
#define TAKT_PACING_H

#include "run/pacer.h"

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
