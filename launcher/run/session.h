/* One run of a model, from start to results. It prints nothing and handles no signal. Sessions of
 * one process each may run on several threads. */
#ifndef TAKT_SESSION_H
#define TAKT_SESSION_H

#include "run/observer.h"
#include "run/pacer.h"
#include "run/results.h"

#include <stdatomic.h>

typedef struct {
    uint32_t processes; /* as in Scenario */
    uint32_t replication;
    Time warmup;     /* -1 for none */
    uint64_t memory; /* the bytes that it may fill with parts; 0 for all that there are */
    HostOptions hosts;
    Pacer *pacer;               /* or NULL; the session starts and finishes it */
    Observer *const *observers; /* ending with NULL; or NULL */
    /* Once this is set, from any thread or a signal handler, the run ends with END_INTERRUPTED. */
    const atomic_bool *interrupted;
    /* Gets the lines for the user. May be NULL. */
    void (*notice)(const char *text);
} SessionOptions;

/* As the model's file says. */
SessionOptions session_defaults(const Scenario *scenario);

bool session_is_interrupted(const SessionOptions *options);
/* Has the observers make way first. */
void session_notice(const SessionOptions *options, const char *text);

/* A deadlock and an interruption give results; a fault gives an error. Unless `processes` is 1 it
 * forks, so no other thread may exist. */
Results *session_run(const Scenario *scenario, const SessionOptions *options, GError **error);

#endif
