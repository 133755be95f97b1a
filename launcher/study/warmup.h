/* `warmup: auto`: pilot runs record the number of parts in the system, and MSER-5 says how much of
 * its start to leave out. */
#ifndef TAKT_WARMUP_H
#define TAKT_WARMUP_H

#include "run/session.h"

typedef struct {
    Time time;      /* -1 for none */
    bool unsettled; /* the series was still moving at half of the run, which is then the time */
} Warmup;

/* For a study of that many replications. Without `warmup: auto` it gives that of `options`. */
bool warmup_find(const Scenario *scenario, const SessionOptions *options, uint32_t replications,
                 Warmup *warmup, GError **error);

/* How many of the first batch means to drop, so that the standard error of the rest is least. The
 * last few are never tried: two that happen to agree would always win. */
size_t warmup_mser(const double *batches, size_t count);

#endif
