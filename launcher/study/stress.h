/* The stress test: a generated plant of one size is run, measured and checked. */
#ifndef TAKT_STRESS_H
#define TAKT_STRESS_H

#include "run/session.h"

typedef enum { SHAPE_CELL, SHAPE_LINE, SHAPE_SHOP, SHAPES } Shape;

extern const char *const shape_names[SHAPES];

typedef struct {
    Shape shape;
    uint32_t machines;
    uint32_t processes; /* as in Scenario */
    uint32_t parts;     /* about how often a part is to leave a machine; 0 to suit the size */
    uint64_t seed;
    const atomic_bool *interrupted;
    void (*notice)(const char *text);
} StressPlan;

typedef enum { CHECK_NOT_MADE, CHECK_PASSED, CHECK_FAILED } Check;

enum { STRESS_HOLDERS = 3 };

/* A worker for which the clock had to wait. */
typedef struct {
    char first_actor[32]; /* generated names are short */
    uint32_t actor_count;
    double seconds;
} Holder;

typedef struct {
    uint32_t machines;
    double parts; /* how often one left a machine */
    Effort effort;

    /* Private memory at the end, in bytes. NAN where there is no such process. */
    double own_memory, mean_worker_memory, most_worker_memory;
    Holder holders[STRESS_HOLDERS]; /* the longest first */
    uint32_t holder_count;

    Check nothing_lost, same_as_one_process, agrees_with_erlang;
    double created, finished, held;
    double content, expected_content, content_tolerance; /* of the cell, in parts */
} StressReport;

/* A check that fails is no error, but an interruption is. Forks, so no other thread may exist. */
bool stress_run(const StressPlan *plan, StressReport *report, GError **error);

/* The plant as a model file, which the caller frees. */
char *stress_model(const StressPlan *plan);

/* The generated cell has this load, and on average a part arrives each second. */
#define STRESS_CELL_LOAD 0.9

/* The number of parts in an M/M/c cell in the steady state, with one arrival in a unit of time. */
typedef struct {
    double mean;
    /* Divided by the length of a long run, this is the variance of that run's mean. */
    double variance;
} ErlangContent;

ErlangContent erlang_content(uint32_t machines, double load);

#endif
