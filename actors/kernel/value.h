/* A value of the model: a constant, a distribution, or something read from the part.
 * Values belong to the model and never change in a run; each actor keeps its own streams. */
#ifndef TAKT_VALUE_H
#define TAKT_VALUE_H

#include "kernel/datum.h"
#include "kernel/stamp.h"

typedef struct Actor Actor;
typedef struct Part Part;

typedef enum {
    VALUE_CONSTANT,
    VALUE_EXPONENTIAL,
    VALUE_UNIFORM,
    VALUE_TRIANGULAR,
    VALUE_NORMAL,
    VALUE_LOGNORMAL,
    VALUE_GAMMA,
    VALUE_WEIBULL,
    VALUE_CHOICE,
    VALUE_SEQUENCE,
    VALUE_ATTRIBUTE,
    VALUE_BY,
    VALUE_SAMPLES,
    VALUE_SAMPLES_IN_TURN,
    VALUE_LUA,
} ValueForm;

/* Lua source, and where it stands, for messages. */
typedef struct {
    const char *text;
    const char *file;
    unsigned first_line;
} Script;

typedef struct Value {
    /* Set by the loader. Durations are in seconds, but for `time`. */
    ValueForm form;
    uint32_t count;                   /* of items, weights, labels or samples */
    double parameters[3];             /* of a distribution, as written */
    Datum constant;                   /* VALUE_CONSTANT */
    Time time;                        /* VALUE_CONSTANT as a duration, exactly */
    Symbol attribute;                 /* VALUE_ATTRIBUTE, VALUE_BY */
    const struct Value *const *items; /* VALUE_CHOICE, VALUE_SEQUENCE, VALUE_BY */
    const double *weights;            /* VALUE_CHOICE; NULL for equal ones */
    const Datum *labels;              /* VALUE_BY, one for each item, sorted by datum_compare */
    const double *samples;
    Script script;

    /* Set by model_add_value. */
    uint32_t stream;
    uint64_t stream_key;
    const char *path;
    double derived[2];
    const double *totals; /* of the weights; see random_add_up */
    double mean;          /* unless it reads the part */
    Time least;           /* no draw is shorter */
    bool reads_part;
    bool redraws_negative;
} Value;

/* `set:` and `attributes:`, in name order. */
typedef struct {
    uint32_t count;
    const Symbol *names;
    const Value *const *values;
} Assignments;

/* Checks the parameters and derives the rest. Returns what is wrong, or NULL. */
const char *value_prepare(Value *value, bool is_duration);

/* A draw that cannot be made fails the actor and gives 0. `part` may be NULL. */
Datum value_draw(Actor *actor, const Value *value, const Part *part);
Time value_draw_time(Actor *actor, const Value *value, const Part *part);

/* For a value of the part's route. The draw depends on the part alone, not on who asks or when. */
Time value_draw_route_time(Actor *actor, const Value *value, const Part *part);

/* The mean for this part, as dispatching rules see it. No stream moves. */
Time value_mean_time(Actor *actor, const Value *value, const Part *part);

#endif
