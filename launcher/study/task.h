/* A piece of a study. Tasks and their answers are GVariants, so that the same code does them on a
 * thread or on another host. */
#ifndef TAKT_TASK_H
#define TAKT_TASK_H

#include "run/session.h"
#include "study/estimator.h"

/* One replication of the scenario. The answer is for results_unpack. */
GVariant *task_of_replication(uint32_t replication, Time warmup);

/* Some replications of one point of a sweep. */
typedef struct {
    const char *const *overrides; /* in place of the scenario's */
    const char *const *figures;
    uint32_t first;
    StoppingRule rule; /* for the first figure, counted from `first` */
} PointTask;

GVariant *task_of_point(const PointTask *task);

typedef struct {
    End end;             /* the worst */
    uint32_t overloaded; /* replications in which a queue grew without end */
    GArray *values;      /* double: each figure of each replication; the caller frees it */
    Effort effort;
} PointAnswer;

/* False if it is no such answer. */
bool point_answer_unpack(GVariant *packed, PointAnswer *answer);

/* `options` says how to run; the task says what. A fault of the model gives an error. */
GVariant *task_do(const Scenario *scenario, const SessionOptions *options, GVariant *task,
                  GError **error);

#endif
