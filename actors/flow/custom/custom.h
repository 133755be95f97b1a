/* The one engine behind custom actors. A Language calls the user's actions, and those call back
 * through custom_api. Actions only plan: nothing moves until they have returned. */
#ifndef TAKT_CUSTOM_H
#define TAKT_CUSTOM_H

#include "flow/fan.h"
#include "flow/inputs.h"
#include "takt/actor.h"

typedef struct Custom Custom;
typedef struct Plan Plan;

typedef struct {
    Inputs inputs; /* first */
    const char *library;
    const Script *script;
    Parameters parameters;
} CustomSettings;

/* Where forwards go. Those that are due wait here, in the order in which they will be served. */
typedef struct {
    TaktPlace place;
    GTree *waiting;
    GTree *refused; /* tried, and not worth another try until something changes */
    GTree *parked;  /* their part is on offer at an output */
    bool needs_serving;
} Destination;

typedef struct {
    Destination destination; /* first */
    int64_t capacity;
    int64_t kept; /* places for senders that were invited */
    TaktOrder order;
    Symbol attribute;
    bool has_input;
    GTree *parts;    /* Held, in order */
    Ranking callers; /* that wait for a place */
} Storage;

typedef struct {
    Destination destination; /* first */
    Outlet outlet;
    Plan *offered;
} Output;

/* A part within the reach of actions. */
typedef struct {
    TaktPart handle;
    Part *part;       /* a copy while the real one is on offer */
    Storage *storage; /* NULL as it comes or goes */
    Datum key;        /* these two give its place in the storage */
    uint64_t turn;
    GQueue plans;
    bool on_offer, read_only;
    char *id;
    int reference; /* the language's, or 0 */
} Held;

/* An event that the user has scheduled. */
struct Plan {
    TaktEvent handle;
    TaktEventKind kind;
    Time time;
    int priority;
    Held *held;
    Storage *storage;
    Destination *destination; /* of a forward or a generate */
    char *tag;
    GTree *tree; /* the agenda or one of the destination's; NULL until an offer is answered */
    GList link;  /* in Held.plans */
    bool reported_blocked;
};

typedef enum {
    ACTION_SETUP,
    ACTION_GENERATE,
    ACTION_ENTRY,
    ACTION_EXIT,
    ACTION_BLOCKED,
    ACTION_TIMER,
    ACTION_ITERATE,
    ACTION_DESTROY,
    ACTION_TEST_ENTRY,
    ACTION_SIGNAL,
    ACTIONS
} Action;

extern const char *const action_names[ACTIONS];
extern const char *const place_names[]; /* by TaktPlaceType */

typedef struct {
    Action action;
    int storage;
    Held *held;
    TaktPlace place;
    const char *text; /* the tag, or the signal's name */
    double number;    /* the position, or the signal's value */
} ActionCall;

typedef struct {
    /* Sets Custom.defines, or fails. */
    void (*open)(Custom *custom);
    /* Returns the answer of `iterate` or `test_entry`. */
    bool (*call)(Custom *custom, const ActionCall *call);
    /* The part is going out of reach, and has a `reference`. */
    void (*release)(Custom *custom, Held *held);
    void (*close)(Custom *custom);
} Language;

extern const Language native_language, lua_language;
extern const TaktApi custom_api;

struct Custom {
    Actor actor;
    TaktActor user;
    const CustomSettings *settings;
    const Language *language;
    void *program; /* the language's */
    bool defines[ACTIONS];
    Action running; /* ACTIONS for none */
    char *misuse;   /* the first in the running action */
    bool begun, failed;
    uint64_t stream;
    uint64_t serial, generated;

    GPtrArray *storages;
    Output *outputs;
    GHashTable *ports; /* see fan.h */
    int input_count, output_count;
    int *input_storages;
    GPtrArray *entrances;      /* the storages that an input leads to, in order */
    GTree *refusing;           /* those whose `test_entry` has refused a forward, by number */
    GHashTable *callers;       /* see ports.c */
    GPtrArray *turned_away;    /* callers whose part failed `test_entry` */
    GHashTable *parts, *plans; /* by handle */

    GTree *agenda;
    GQueue to_serve;       /* Destination */
    GArray *maybe_blocked; /* TaktEvent */
    bool changed;          /* `test_entry` might now answer otherwise */
    bool going_on;         /* an EVENT_GO_ON is on its way */
    int pause;             /* moves for which the agenda waits for the answer to an offer */
    Time wake;

    /* Against loops that never end. */
    Time instant;
    int64_t allowance;      /* events without a delay that this instant can still have */
    int64_t events_alone;   /* since a part last came in */
    uint32_t signals_heard; /* in this instant, since a part last came in */
    uint16_t moves;         /* of the last part that came in this instant */
};

static inline Custom *custom_of(TaktActor *user)
{
    return (Custom *)((char *)user - offsetof(Custom, user));
}

static inline Storage *custom_storage(const Custom *custom, int number)
{
    return custom->storages->pdata[number - 1];
}

static inline int storage_number(const Storage *storage)
{
    return storage->destination.place.index;
}

static inline void *tree_first(GTree *tree)
{
    GTreeNode *node = g_tree_node_first(tree);
    return node ? g_tree_node_key(node) : NULL;
}

/* custom.c. An action that is not defined answers true. */
bool custom_call(Custom *custom, ActionCall call);
void custom_misuse(Custom *custom, const char *format, ...) G_GNUC_PRINTF(2, 3);
void custom_fail(Custom *custom, FaultKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* agenda.c */
void agenda_start(Custom *custom);
void agenda_stop(Custom *custom);
/* Takes a copy of the plan, which owns its tag. */
TaktEvent agenda_add(Custom *custom, Plan plan, Time delay);
void plan_move(Plan *plan, GTree *tree);
void plan_end(Custom *custom, Plan *plan);
/* Call it first for each event of the kernel. */
void agenda_note_time(Custom *custom);
void agenda_note_arrival(Custom *custom, const Part *part);
void agenda_note_signal(Custom *custom);
void agenda_note_answer(Custom *custom, bool accepted);
/* Does all that is due, and sets the timer. */
void agenda_run(Custom *custom);
void agenda_report_blocked(Custom *custom);
void destination_start(Destination *destination, TaktPlace place);
void destination_stop(Destination *destination);
void destination_serve_soon(Custom *custom, Destination *destination);
void destination_try_again(Custom *custom, Destination *destination);
/* The first forward whose part is here, or NULL. */
Plan *destination_next(Destination *destination);

/* storage.c */
Held *held_new(Custom *custom, Part *part);
void held_free(Custom *custom, Held *held);
/* For two parts of one storage. */
int held_compare(gconstpointer first, gconstpointer second);
/* Calls the action, and sorts the part into its storage again. */
void held_call(Custom *custom, Held *held, ActionCall call);
void held_destroy(Custom *custom, Held *held);
Storage *storage_new(int number, int64_t capacity, TaktOrder order, Symbol attribute);
void storage_free(gpointer storage);
bool storage_has_room(const Storage *storage);
bool storage_admits(Custom *custom, const Storage *storage, Held *held, TaktPlace source);
void storage_enter(Custom *custom, Storage *storage, Held *held, ActionCall call);
/* Ends the part's events. Returns the number of the storage. */
int storage_leave(Custom *custom, Held *held);
void storage_iterate(Custom *custom, Storage *storage, const char *tag);
/* Lets one part in, if it can. */
void storage_serve(Custom *custom, Storage *storage);

/* ports.c */
void ports_start(Custom *custom);
/* After `setup`. */
void ports_find_entrances(Custom *custom);
void ports_stop(Custom *custom);
void input_handle(Custom *custom, const Event *event);
void inputs_try_again(Custom *custom);
void inputs_invite(Custom *custom);
void output_handle(Custom *custom, const Event *event);
/* Sends one part, if it can. */
void output_serve(Custom *custom, Output *output);

#endif
