/* Those who do a study's tasks: threads, a crew of workers, or the caller itself when each run is
 * a cluster. Answers come in any order. */
#ifndef TAKT_POOL_H
#define TAKT_POOL_H

#include "cluster/crew/crew.h"
#include "study/study.h"

typedef struct {
    uint64_t ticket; /* the giver's name for it */
    GVariant *task;
    GVariant *answer; /* once it is done, unless there is an error */
    GError *error;
} Errand;

void errand_free(Errand *errand);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Errand, errand_free)

/* The first member of each kind's state. */
typedef struct Pool Pool;
struct Pool {
    uint32_t size;        /* tasks that run at once */
    uint32_t outstanding; /* given, and not yet taken */
    Effort effort;        /* its own, beside that of the runs */

    void (*give)(Pool *pool, Errand *errand);
    Errand *(*take)(Pool *pool, GError **error);
    /* The tasks in hand end early, with partial results. NULL if they cannot. */
    void (*interrupt)(Pool *pool);
    void (*stop)(Pool *pool);
};

typedef struct {
    uint64_t runs;      /* at most */
    uint64_t run_bytes; /* see memory_of_run */
} PoolNeeds;

/* The scenario and the options must outlive it. */
Pool *pool_start(const Scenario *scenario, const StudyOptions *options, PoolNeeds needs,
                 GError **error);
/* Abandons what is outstanding, and adds the pool's own effort. */
void pool_stop(Pool *pool, Effort *effort);

/* Whether another task would keep somebody from idling. */
bool pool_has_room(const Pool *pool);
/* Takes over the reference to `task`. */
void pool_give(Pool *pool, uint64_t ticket, GVariant *task);
/* Waits for a moment. NULL if nothing was done in it, or if the pool has failed with an error. */
Errand *pool_take(Pool *pool, GError **error);

enum { POOL_WAIT_MS = 100 };

/* The kind that is made of worker processes. */
Pool *pool_start_crew(const Scenario *scenario, const SessionOptions *options, uint32_t size,
                      GError **error);
/* What each of them does; a JobMain. */
int worker_run_study(Tether *tether, const Assignment *assignment);

#endif
