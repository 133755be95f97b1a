/* A joined worker's connection to its coordinator. A thread relays it, so that the worker gives
 * signs of life, and learns that it is cut off, while its job is busy. */
#ifndef TAKT_JOIN_UPLINK_H
#define TAKT_JOIN_UPLINK_H

#include "cluster/crew/child.h"
#include "cluster/crew/control.h"
#include "cluster/join/joiner.h"

typedef enum {
    VISIT_OPEN, /* as it still is after a crash */
    VISIT_OVER,
    VISIT_CUT_OFF,
    VISIT_FAILED, /* another try would not help */
} VisitEnd;

/* One worker's time with the coordinator, in memory that it shares with `takt join`. */
typedef struct {
    Vitals vitals;
    uint64_t ticket;
    atomic_uint patience_ms;
    bool follows_another; /* that had reached the coordinator */
    atomic_bool admitted, ready;
    _Atomic VisitEnd end;
    char failure[1024];
} Visit;

/* Ends the process. The first verdict stands. */
noreturn void visit_fail(Visit *visit, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns a socket that stands for the coordinator. When the connection ends, so does the
 * process. */
void *uplink_open(const JoinOptions *options, Visit *visit);
/* Gives what was sent a moment to leave. */
void uplink_flush(void);

#endif
