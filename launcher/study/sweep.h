/* Runs every point of a grid on common random numbers, and ranks them. */
#ifndef TAKT_SWEEP_H
#define TAKT_SWEEP_H

#include "run/naming.h"
#include "study/estimator.h"
#include "study/grid.h"
#include "study/study.h"

typedef enum { BEST_NATURAL, BEST_LEAST, BEST_MOST } Best;

typedef struct {
    bool done;
    End end;
    GError *error; /* the fault that stopped one of its replications, or NULL */
    uint32_t replications;
    uint32_t overloaded; /* replications in which a queue grew without end */
    Estimate *estimates; /* by figure */
    double *samples;     /* the first figure, by replication */

    uint32_t rank;       /* from 1; 0 if it has no value, failed or had a deadlock */
    Estimate difference; /* from the best, replication by replication */
} Point;

static inline bool point_is_overloaded(const Point *point)
{
    return point->overloaded > 0 && 2 * (uint64_t)point->overloaded >= point->replications;
}

typedef struct {
    const Grid *grid;
    ModelRequest request; /* without the values of a point */
    Scenario *scenario;   /* of the first point */
    uint32_t figure_count;
    GStrv figures; /* paths; the first ranks the points, and `precision` is for it */
    Measure *measures;
    bool most_is_best;
    bool warmup_auto;     /* at any point */
    uint64_t largest_run; /* in bytes */
    Point *points;
    uint32_t done;
    Effort effort;
    double simulation_seconds; /* the sum over the runs */
} Sweep;

/* Loads every point, so that a mistake in any shows before the first is run. Equipment is
 * simulated. `figures` ends with NULL. The grid and the request must outlive the sweep. */
Sweep *sweep_new(const ModelRequest *request, const Grid *grid, const char *const *figures,
                 Best best, GError **error);
void sweep_free(Sweep *sweep);

typedef struct Journal Journal;

/* Runs the points that are not done, adds each to the journal, and ranks them all. After an
 * interruption some are still not done. Of `options`, the replications come from each point. */
bool sweep_run(Sweep *sweep, const StudyOptions *options, Journal *journal, GError **error);
void sweep_rank(Sweep *sweep);

/* The points that are done, the best first. The caller frees the array of uint32_t. */
GArray *sweep_order(const Sweep *sweep);

#endif
