/* The life of a worker that joins: it is given a seat and the model, and then does the job. */
#ifndef TAKT_JOIN_GUEST_H
#define TAKT_JOIN_GUEST_H

#include "cluster/join/uplink.h"

/* `predecessor` may be NULL. */
noreturn void guest_main(const JoinOptions *options, Visit *visit,
                         Takt__Crew__Obituary *predecessor);

#endif
