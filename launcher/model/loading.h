/* The state of one load, and the parts of the loader. The conventions are those of reader.h. */
#ifndef TAKT_LOADING_H
#define TAKT_LOADING_H

#include "kernel/type.h"
#include "model/attributes.h"
#include "model/bounds.h"
#include "model/date.h"
#include "model/document.h"
#include "model/files.h"
#include "model/reader.h"

/* An order list is read last, when it is known which attributes the model uses. */
typedef struct {
    const Node *name;
    OrderList *list;
} PendingOrders;

struct Reader {
    Model *model;
    ModelFiles *files;
    Document *document;
    const char *model_path;
    GError *error;
    /* Both can set attributes, and a real machine needs no process_time. */
    bool has_equipment, has_custom_code;

    /* From `run:`. */
    Almanac almanac;
    Time order_unit;   /* 0 if it is not stated */
    char decimal_mark; /* likewise */

    const Node *actors; /* its entries are in the order of Model.groups */
    Group *group;       /* whose keys are being read */
    GString *path;      /* of the present key, within that entry */

    GArray *steps;           /* Step */
    GArray *machine_sets;    /* MachineSet */
    GHashTable *set_by_name; /* to its index + 1 */
    GArray *pending_orders;
    GHashTable *samples; /* a file, column and unit to a Value that has them */
    AttributeUses *attributes;
    GHashTable *scripts; /* a path to its Script */

    /* What counts towards a limit. */
    uint64_t actor_count, listed_actors, values, windows, csv_bytes, orders, order_attributes,
        sample_count;
};

/* reader.c */

/* Takes a cause from one of the functions that return one. True if it is NULL. */
bool reader_check(Reader *reader, Place place, char *cause);
/* Adds to a total, and refuses one above the limit. */
bool reader_spend(Reader *reader, Place place, uint64_t *total, uint64_t more, uint64_t limit,
                  const char *what);
/* A list with at least one item. */
bool reader_list(Reader *reader, const Node *node, const char *what, const char *example);
/* The name of an attribute, a tag or a signal. */
Symbol reader_name(Reader *reader, const Node *node, const char *what);
/* The same, for an attribute that the model reads. */
Symbol reader_attribute(Reader *reader, const Node *node, const char *what);
/* The content of the file that a scalar names. It belongs to the model's files. */
GBytes *reader_file(Reader *reader, const Node *name, size_t limit, const char **path);
/* Adds a key to Reader.path, and returns the length to cut it back to. */
size_t reader_enter(Reader *reader, const char *key);
size_t reader_enter_item(Reader *reader, uint32_t index);

/* times.c */

/* The first bare duration and the first with a unit, among those that belong together. */
typedef struct {
    const Node *bare, *with_unit;
} UnitMix;

bool reader_amount(Reader *reader, const Node *node, const char *what, Amount *amount);
bool reader_mix(Reader *reader, UnitMix *mix, const Node *node, const Amount *amount);
bool reader_unit(Reader *reader, const Node *node, const char *what, Time *unit);
/* `mix` may be NULL. */
bool reader_duration_among(Reader *reader, const Node *node, const char *what, UnitMix *mix,
                           Time *duration);
/* A duration from the start, or a date that is not before it. */
bool reader_moment(Reader *reader, const Node *node, const char *what, UnitMix *mix, Time *moment);
bool read_moments(Reader *reader, const Node *node, const char *what, TimeList *list);

/* hours.c */
const Shifts *read_shifts(Reader *reader, const Node *node);
const RateTable *read_rate(Reader *reader, const Node *node);

/* values.c */

/* What a value stands for. VALUE_FOR_NUMBER is an attribute with a meaning, such as `priority`. */
typedef enum { VALUE_FOR_DURATION, VALUE_FOR_ATTRIBUTE, VALUE_FOR_NUMBER } ValueUse;

ValueUse attribute_use(Symbol name);
/* `mix` may be NULL. */
const Value *read_value(Reader *reader, const Node *node, ValueUse use, UnitMix *mix);
bool read_datum(Reader *reader, const Node *node, const char *what, Datum *datum);
const double *read_weights(Reader *reader, const Node *node);
/* Reads a map's keys as constants. The result is sorted by them, and belongs to the document. */
typedef struct {
    Datum datum;
    const Entry *entry;
} Label;
const Label *read_labels(Reader *reader, const Node *map, const char *what, const char *example);

/* The forms of a value, each named by a key. The table ends with an entry that has no name. */
typedef struct {
    const char *name;
    ValueForm form;
    unsigned parameters; /* of a distribution */
    const char *example;
    const char *keys[5]; /* all that it may have, `name` first */
} ValueSyntax;
extern const ValueSyntax value_syntaxes[];

/* scripts.c */
bool read_expression(Reader *reader, const Node *node, Script *script);
const Script *read_script(Reader *reader, const Node *name);
const char *read_library(Reader *reader, const Node *name);

/* samples.c */
bool read_samples(Reader *reader, const Node *map, ValueUse use, Value *value);
extern const char *const sample_order_words[];

/* names.c */

/* Makes the groups and their members, with no settings yet. */
bool read_groups(Reader *reader);
bool read_actor_list(Reader *reader, const Node *node, const Key *key, ActorList *list);
bool read_signals(Reader *reader, const Node *node, SignalInputs *inputs);
/* As reader_actors, for a name that is no node. `type` may be NULL. */
bool find_actors(Reader *reader, Place place, const char *name, const char *type,
                 ActorList *actors);
const Node *group_node(const Reader *reader, const Group *group);

/* settings.c */
bool read_group_settings(Reader *reader, Group *group);

/* routes.c */
bool find_machine_set(Reader *reader, Place place, const char *name, uint32_t *index);
/* Refuses a step with no time unless each of its machines has a process_time. */
bool check_machine_time(Reader *reader, Place place, uint32_t set);
/* Sorts the ways of one step by name. Returns one that is there twice, or NULL. */
const Step *sort_ways(const Reader *reader, Step *ways, uint32_t count);
/* Adds room for `count` ways, and returns the first. */
Step *add_steps(Reader *reader, Place place, uint64_t count);
bool read_route(Reader *reader, const Node *node, Route *route);

/* orders.c */
bool read_orders(Reader *reader, const Node *name, OrderList *list);

/* sections.c */
bool read_run(Reader *reader, const Node *node, Scenario *scenario);
bool read_cluster(Reader *reader, const Node *node, Scenario *scenario);

/* A key that its section reads by itself, with what the schema says of it. */
typedef struct {
    const char *name, *help;
    const char *schema; /* a fragment, as in schema.c */
} SectionKey;
extern const SectionKey run_keys[], cluster_keys[];

#endif
