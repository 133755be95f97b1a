/* Lends this host's processors to a coordinator elsewhere, for one run. */
#ifndef TAKT_JOINER_H
#define TAKT_JOINER_H

#include "cluster/crew/crew.h"
#include "cluster/net/keyring.h"

typedef struct {
    const char *endpoint;
    Pass pass;
    JobMain *jobs[JOBS];
    uint32_t workers;
    double wait; /* seconds for which each tries to reach the coordinator */
    bool allow_native;
    bool quiet;
} JoinOptions;

/* Forks the workers, and replaces each that dies, freezes or is cut off. True once the run is
 * over. */
bool joiner_run(const JoinOptions *options, GError **error);

#endif
