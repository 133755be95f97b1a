/* A checked model: all that a kernel needs, and nothing about files. It never changes in a run, so
 * kernels on several threads can share one. The model owns everything that it points to. */
#ifndef TAKT_MODEL_H
#define TAKT_MODEL_H

#include "kernel/digraph.h"
#include "kernel/keys.h"

typedef struct ActorType ActorType;

enum { ON_BLOCKED_WAIT, ON_BLOCKED_DROP };

/* One entry under `actors:`. With `count` it has several members, which share its settings. */
typedef struct Group {
    Symbol name;
    uint32_t index; /* in Model.groups */
    const ActorType *type;
    void *settings; /* type->settings_size bytes, filled from type->keys */
    ActorList members;

    /* The keys that types share: see common_keys. */
    ActorList to;
    Assignments set;
    int on_blocked;
    SignalInputs signals;

    GPtrArray *streams; /* the values that need one; see model_add_value */

    /* Set by model_wire. */
    bool watched;     /* somebody reads a signal of a member */
    bool takes_parts; /* somebody sends parts to a member's main input */
    bool makes_parts; /* it takes parts, but can also make its own; its type's `wire` says so */
    bool controlled;  /* somebody sends parts to a member's control port */
} Group;

/* The setting for one of its type's keys. */
static inline const void *group_setting(const Group *group, const Key *key)
{
    return (const char *)group->settings + key->offset;
}

/* How parts reach an actor. It follows from the model alone, never from the placement. */
typedef enum {
    INLET_OPEN,   /* it never refuses, so it need not answer */
    INLET_CREDIT, /* it tells its only sender about room ahead */
    INLET_ASK,    /* it answers each offer */
} InletMode;

typedef struct {
    const char *name;
    const Group *group;
    bool external; /* real equipment does its work; set before model_wire */

    /* Set by model_wire. */
    uint8_t inlet;         /* InletMode */
    ActorId sole_sender;   /* INLET_CREDIT */
    ActorId determiner;    /* of a machine, or ACTOR_NONE */
    uint32_t machine_slot; /* its place among the machines of that determiner */
} ActorInfo;

/* What a step of a route names: one machine or one group. Each name is there once. */
typedef struct {
    Symbol name;
    ActorList machines;
} MachineSet;

/* Members of one group may send events to members of another. */
typedef struct {
    uint32_t from, to;
    bool carries_parts; /* rather than only answers, requests or signals */
    bool answered;      /* events also go back; the link back is listed too */
} GroupLink;

enum { DEFAULT_MAX_PARTS = 20000000 };

/* The `run:` section, as far as a kernel needs it. */
typedef struct {
    Time until; /* TIME_NEVER for none */
    Symbol group_by;
    uint64_t max_parts; /* in one actor, which every placement counts alike */
} RunRules;

typedef struct Model {
    RunRules run;
    uint32_t group_count, actor_count;
    Group *groups;     /* in name order */
    ActorInfo *actors; /* in name order */
    uint32_t step_count, machine_set_count;
    const Step *steps;
    const MachineSet *machine_sets;

    /* Set by model_wire. */
    GArray *links;        /* GroupLink, each pair once */
    GHashTable *watchers; /* see signal.h */
    int64_t burst_limit;  /* more parts than this from one endless source cannot be one instant */

    GPtrArray *owned;
} Model;

/* A mistake that only shows once all actors are known. The loader adds the place. */
typedef struct {
    const Group *group;
    const char *key; /* NULL for the entry as a whole */
    char *text;      /* what is wrong and how to mend it; the receiver frees it */
} Mistake;

Model *model_new(void);
void model_free(Model *model);

/* Zeroed memory, or a block from g_malloc, that lives as long as the model. */
void *model_alloc(Model *model, size_t size);
void *model_own(Model *model, void *block);

/* Prepares a value of `group` and gives it its stream. Nested values go first. `path` is its key
 * within the entry, such as "attributes.work" or "process_time.values.big", and is copied.
 * Returns what is wrong, or NULL. */
const char *model_add_value(Model *model, Group *group, Value *value, const char *path,
                            bool is_duration);

/* The last step of loading: derives the links and checks how the actors fit together. */
bool model_wire(Model *model, Mistake *mistake);

/* The groups and their links, or only those that carry parts, after digraph_walk from `roots`. */
Digraph model_graph(const Model *model, bool only_parts, const uint32_t *roots);

/* The order list of a source, or NULL. */
const OrderList *group_orders(const Group *group);

/* The setting of a KEY_TIME_VALUE, or NULL if the type has no such key. */
const Value *const *group_time_value(const Group *group, const char *name);

/* ACTOR_NONE if there is none. */
ActorId model_find_actor(const Model *model, const char *name);

#endif
