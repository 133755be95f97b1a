/* Statistics at one moment. Those of several kernels add up to the same bytes in any order. */
#ifndef TAKT_FIGURES_H
#define TAKT_FIGURES_H

#include "kernel/model.h"

typedef enum {
    SHARE_IDLE,
    SHARE_BUSY,
    SHARE_BLOCKED,
    SHARE_SETUP,
    SHARE_DOWN,
    SHARE_OFF,
    SHARES
} Share;

/* Ends with NULL. */
extern const char *const share_names[SHARES + 1];
extern Symbol share_symbols[SHARES]; /* set once any model exists */

enum { EXTRA_FIGURES = 4 };

/* Since the warm-up, but for what describes the present. */
typedef struct {
    uint64_t entered, left, dropped;
    uint64_t content, max_content;
    double area; /* content over time, in seconds */
    double stay; /* of all that left, in seconds */
    Time spent[SHARES];
    double extra[EXTRA_FIGURES]; /* see ActorType.statistics */
    uint64_t part_number;        /* on a machine at present, or 0 */
    ActorId part_source;
    uint32_t state; /* a machine's present Share */
} ActorFigures;

/* Flow times in buckets that are at most 1/128 of their value wide. */
enum { HISTOGRAM_BITS = 7, HISTOGRAM_BUCKETS = (61 - HISTOGRAM_BITS) << HISTOGRAM_BITS };

typedef struct {
    uint64_t count;
    Time largest;
} Bucket;

/* Products, or those with one value of `group_by`. A part counts for the value that it has when it
 * ends or, while it is in the system, at present. */
typedef struct {
    Datum label;
    /* The whole run. */
    uint64_t finished, dropped, in_system;
    /* Those finished since the warm-up. Their number is the sum of the buckets. */
    Wide flow_time;
    uint64_t with_due, late;
    Wide tardiness, earliness;
    Time max_tardiness;
    uint32_t first_bucket, bucket_count; /* the range in use; it grows as needed */
    Bucket *buckets;
} PartFigures;

enum { GROUP_BY_LIMIT = 10000 };

typedef enum {
    WAIT_BLOCKED,        /* until the target goes on, and so makes room or gives something back */
    WAIT_FOR_SENDER,     /* until the target sends it a part */
    WAIT_FOR_ANY_SENDER, /* these three have no target but the waiter itself */
    WAIT_FOR_CONTROL,
    WAIT_FOR_TIME, /* it will go on by itself */
} WaitKind;

/* `waiter` cannot go on until this wait, or any other of its waits, is over. */
typedef struct {
    ActorId waiter, target;
    Time since;
    uint32_t kind; /* WaitKind */
} Wait;

typedef struct {
    Time since, time; /* the span that the statistics cover */
    uint32_t actor_count;
    ActorFigures *actors; /* by ActorId */
    uint64_t created;     /* products, counted as they appear; may wrap within one kernel */
    PartFigures parts;
    GPtrArray *groups; /* PartFigures *, sorted by label; only with `group_by` */
    GArray *waits;     /* Wait */
} Figures;

Figures *figures_new(uint32_t actor_count);
void figures_free(Figures *figures);
/* Makes it ready to be collected into again. */
void figures_clear(Figures *figures);
/* The entry of `groups` with this label, added if need be. With one more than GROUP_BY_LIMIT the
 * figures are void, and it adds no further. */
PartFigures *figures_group(Figures *figures, Datum label);

void part_figures_add(PartFigures *sum, const PartFigures *more);
/* How many finished since the warm-up. */
uint64_t part_figures_measured(const PartFigures *parts);
/* A flow time that was seen: the largest in the bucket of that rank. 1 gives the exact maximum. */
Time part_figures_percentile(const PartFigures *parts, double share);

/* The first adds a WAIT_BLOCKED. */
void waits_add(GArray *waits, ActorId waiter, ActorId target, Time since);
void waits_add_kind(GArray *waits, WaitKind kind, ActorId waiter, ActorId target, Time since);
/* For the last collection: all of one actor's. */
void waits_collect(const Actor *actor, GArray *waits);

/* The actors that wait for each other for good, in name order, and when the last began to.
 * NULL if there are none; else the caller frees the array of ActorId. */
GArray *figures_deadlock(const Figures *figures, const Model *model, Time *closed);

#endif
