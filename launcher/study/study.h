/* All that `takt run` computes: it finds the warm-up if need be, runs the model once or many times,
 * and gives means and intervals. It prints nothing and handles no signal. */
#ifndef TAKT_STUDY_H
#define TAKT_STUDY_H

#include "run/session.h"
#include "study/estimator.h"

#define DEFAULT_FIGURE "parts.flow_time.mean"

typedef struct {
    /* The observers follow the first replication. A pacer needs a single run. With replications,
     * `processes` is 1 for threads, a number of workers that each take whole replications, or
     * PROCESSES_EACH for one cluster after another. */
    SessionOptions session;
    uint32_t replications; /* with `precision`, the least */
    uint32_t threads;      /* 0 for one on each core */

    double precision;           /* the half-width to reach, as a share of the mean; 0 for none */
    const char *figure;         /* the path in the JSON that it is for; NULL for the default */
    uint32_t most_replications; /* with `precision`; 0 for the default */

    /* Called now and then on the caller's thread; `total` may be an estimate. May be NULL. */
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void *context;
} StudyOptions;

/* As the model's file says. */
StudyOptions study_defaults(const Scenario *scenario);

Results *study_run(const Scenario *scenario, const StudyOptions *options, GError **error);

/* Where that many replications are asked for. */
StoppingRule study_stopping_rule(const StudyOptions *options, uint32_t replications);

#endif
