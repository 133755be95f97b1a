/* How an actor type declares its keys. The loader fills the type's settings from this table, and
 * help and the JSON Schema come from it too. A key that is not given is zero, unless it has a
 * `fallback`. Everything that a setting points to belongs to the model. */
#ifndef TAKT_KEYS_H
#define TAKT_KEYS_H

#include "kernel/shifts.h"
#include "kernel/value.h"

/* An actor's place in name order. */
typedef uint32_t ActorId;
#define ACTOR_NONE UINT32_MAX

#define UNLIMITED INT64_MAX

/* Actors as listed, with each group's name replaced by its members. */
typedef struct {
    uint32_t count;
    const ActorId *ids;
    const bool *control; /* for NAME.control; NULL if no entry is one */
} ActorList;

static inline bool actor_list_is_control(const ActorList *list, uint32_t entry)
{
    return list->control && list->control[entry];
}

typedef struct {
    uint32_t count;
    const Time *times; /* ascending */
} TimeList;

typedef enum {
    RULE_FIFO,
    RULE_LIFO,
    RULE_OLDEST,
    RULE_PRIORITY,
    RULE_EDD,
    RULE_SPT,
    RULE_LPT,
    RULE_MWKR,
    RULE_MOR,
    RULE_VALUE, /* {attribute: NAME} or {lua: ...} */
} CriterionKind;

/* The words for the kinds before RULE_VALUE, ending with NULL. */
extern const char *const rule_words[];

typedef struct {
    CriterionKind kind;
    const Value *value;
} Criterion;

enum { RULE_LIMIT = 8 };

typedef struct {
    uint32_t count; /* 0 for the default, fifo */
    Criterion criteria[RULE_LIMIT];
} Rule;

/* One way to do one step of a route. The ways of a step follow each other in Model.steps, and so
 * do the steps of a route. */
typedef struct {
    uint32_t machines;   /* index in Model.machine_sets */
    uint16_t ways;       /* of this step; the same in each of them */
    uint16_t steps_left; /* this one included */
    Time time;           /* if `value` is NULL; STEP_MACHINE_TIME leaves it to the machine */
    const Value *value;
} Step;

#define STEP_MACHINE_TIME INT64_C(-1)
#define NO_ROUTE UINT32_MAX

typedef struct {
    bool given;
    uint32_t first_step; /* index in Model.steps */
} Route;

typedef struct {
    const char *name;
    Time release;
    Time due; /* TIME_NEVER for none */
    uint32_t first_step;
    uint32_t attribute_count;
    const Attribute *attributes; /* the further columns */
} Order;

/* By release time, then by first appearance. Order N - 1 becomes the part SOURCE:N. */
typedef struct {
    uint32_t count;
    const Order *orders;
    uint32_t first_step, step_count; /* the part of Model.steps that they use */
} OrderList;

/* Arrivals per `per`, changing at the given times. The last rate lasts until the first entry of the
 * next period, or for ever if the period is 0. */
typedef struct {
    Time period, per;
    uint32_t count;
    const Time *from; /* ascending, and below the period */
    const double *rates;
} RateTable;

/* {FROM: {TO: DURATION}} */
typedef struct {
    Datum from, to;
    const Value *time;
} PairTime;

typedef struct {
    uint32_t count;
    const PairTime *pairs; /* sorted by from, then to, with datum_compare */
} PairTable;

/* {NAME: CONSTANT or [CONSTANT, ...]} */
typedef struct {
    Symbol name;
    bool is_list;
    uint32_t count;
    const Datum *values;
} Parameter;

typedef struct {
    uint32_t count;
    const Parameter *items; /* in name order */
} Parameters;

/* A word of Key.words, {weights: [...]} or {attribute: NAME}. */
typedef struct {
    int word;
    uint32_t weight_count;
    const double *weights;
    Symbol attribute;
} Selection;

/* {NAME: ACTOR.SIGNAL} */
typedef struct {
    Symbol name;
    ActorId writer;
    Symbol signal;
} SignalInput;

typedef struct {
    uint32_t count;
    const SignalInput *items; /* in name order */
} SignalInputs;

/* Each kind, with the C type of its setting. */
typedef enum {
    KEY_FLAG,        /* bool */
    KEY_COUNT,       /* int64_t, at least `minimum` */
    KEY_FACTOR,      /* double, above 0 */
    KEY_WORD,        /* int: the index in `words` */
    KEY_ATTRIBUTE,   /* Symbol: an attribute's name */
    KEY_TAG,         /* Symbol: any other name */
    KEY_DURATION,    /* Time: a constant, at least `minimum` */
    KEY_MOMENT,      /* Time: a constant duration from the start, or a date */
    KEY_MOMENTS,     /* TimeList */
    KEY_TIME_VALUE,  /* const Value *: a duration in any form */
    KEY_ASSIGNMENTS, /* Assignments */
    KEY_ACTORS,      /* ActorList: one name or a list; all of `actor_type`, if that is set */
    KEY_ACTOR,       /* ActorList of exactly one, of `actor_type` if that is set */
    KEY_RECEIVERS,   /* ActorList that this actor sends parts to; NAME.control is allowed */
    KEY_RULE,        /* Rule */
    KEY_SECTION,     /* a pointer to `size` bytes, filled from `keys` */
    KEY_SHIFTS,      /* const Shifts * */
    KEY_ROUTE,       /* Route */
    KEY_ORDERS,      /* const OrderList * */
    KEY_RATE,        /* const RateTable * */
    KEY_PAIR_TABLE,  /* PairTable */
    KEY_PARAMETERS,  /* Parameters */
    KEY_SELECTION,   /* Selection */
    KEY_SIGNALS,     /* SignalInputs */
    KEY_SCRIPT,      /* const Script *: the text of the file named */
    KEY_LIBRARY,     /* const char *: an absolute path; the file exists but is not loaded */
} KeyKind;

/* A table ends with an entry that has no name. */
typedef struct Key {
    const char *name;
    KeyKind kind;
    size_t offset;
    const char *help;
    bool required;
    int64_t minimum, fallback; /* for counts, durations and moments */
    const char *const *words;  /* ends with NULL */
    const char *actor_type;
    const struct Key *keys;
    size_t size;
} Key;

#endif
