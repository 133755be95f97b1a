/* What a run, or the mean of several, came to. Every figure is a double, times are in seconds, and
 * NAN stands for a figure that has no value, such as the mean of nothing. */
#ifndef TAKT_RESULTS_H
#define TAKT_RESULTS_H

#include "kernel/type.h"

#include <jansson.h>

typedef enum { END_UNTIL, END_DRAINED, END_DEADLOCK, END_INTERRUPTED, ENDS } End;

extern const char *const end_names[ENDS];

typedef enum {
    PARTS_CREATED,
    PARTS_FINISHED,
    PARTS_DROPPED,
    PARTS_IN_SYSTEM,
    PARTS_THROUGHPUT,
    PARTS_FLOW_MEAN,
    PARTS_FLOW_P50,
    PARTS_FLOW_P90,
    PARTS_FLOW_P95,
    PARTS_FLOW_P99,
    PARTS_FLOW_MAX,
    PARTS_ON_TIME, /* this and the rest need parts with `due` */
    PARTS_LATE,
    PARTS_TARDINESS_MEAN,
    PARTS_TARDINESS_MAX,
    PARTS_TARDINESS_TOTAL,
    PARTS_LATENESS_MEAN,
    PARTS_FIGURES
} PartsFigure;

typedef enum {
    ACTOR_ENTERED,
    ACTOR_LEFT,
    ACTOR_DROPPED,
    ACTOR_CONTENT, /* at the end */
    ACTOR_MEAN_CONTENT,
    ACTOR_MAX_CONTENT,
    ACTOR_MEAN_STAY,
    ACTOR_SHARE,                                 /* plus a Share */
    ACTOR_EXTRA = ACTOR_SHARE + SHARES,          /* plus an index in ActorType.statistics */
    ACTOR_GROWING = ACTOR_EXTRA + EXTRA_FIGURES, /* 1 if its content grew without end, else 0 */
    ACTOR_FIGURES
} ActorFigure;

typedef struct {
    Datum label; /* the value of `group_by` */
    double figures[PARTS_FIGURES];
} PartsResult;

typedef struct {
    double figures[ACTOR_FIGURES];
} ActorResult;

/* What the run took: all that may differ between placements. */
typedef struct {
    uint32_t processes, threads, recoveries;
    uint64_t events, messages, null_messages;
    double startup_seconds, wall_seconds;
} Effort;

typedef struct Results Results;
struct Results {
    const Model *model; /* must outlive this */
    uint64_t seed;
    uint32_t replications;
    End end;
    double time;
    Time warmup;           /* -1 for none */
    bool warmup_unsettled; /* `warmup: auto` found no steady state */

    PartsResult parts;
    GArray *groups;      /* PartsResult, sorted by label; empty without `group_by` */
    ActorResult *actors; /* by ActorId */
    Results *intervals;  /* the 95% half-width of each figure above; NULL for a single run */

    /* The first deadlock, if there was one. */
    GArray *deadlock; /* ActorId, in name order; else empty */
    Time deadlock_time;
    uint32_t deadlock_replication; /* from 0 */
    uint32_t deadlocks;            /* how many replications had one */

    Effort effort;
    json_t *pacing; /* what a pacer adds to `run`, or NULL */
};

/* The figures of a label that no part had. */
PartsResult parts_result_of_none(Datum label);

/* With every figure 0. */
Results *results_new(const Model *model);
/* From a final collection. Sets the figures, the time and any deadlock. */
Results *results_from_figures(const Model *model, const Figures *figures);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

void effort_add(Effort *sum, const Effort *more);

/* Several actors as one: the sums of counts and contents, the largest max_content, and the mean of
 * stays and shares. */
ActorResult results_fold(const Results *results, const ActorList *actors);

/* Busy, setup and down, as a share of the time on shift. */
double results_utilisation(const ActorResult *machine);
/* The machine with the highest utilisation, or ACTOR_NONE if none did anything. */
ActorId results_bottleneck(const Results *results);

/* Whether its content grew without end, in at least half of the replications. */
bool results_growing(const ActorResult *actor);

#endif
