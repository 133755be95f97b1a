/* Fills a type's settings from its table of keys. */
#include "model/loading.h"

#include "kernel/part.h"

#include <string.h>

static bool read_assignments(Reader *reader, const Node *node, const char *what, Assignments *set)
{
    if (!reader_map(reader, node, what))
        return false;
    if (node->count > PART_ATTRIBUTE_LIMIT)
        return reader_fail(reader, node->place, "these are %u attributes, above the limit of %d",
                           node->count, PART_ATTRIBUTE_LIMIT);
    Symbol *names = model_alloc(reader->model, node->count * sizeof(Symbol));
    const Value **values = model_alloc(reader->model, node->count * sizeof(Value *));
    *set = (Assignments){node->count, names, values};
    for (uint32_t i = 0; i < node->count; i++) {
        names[i] = reader_name(reader, node->entries[i].key, "an attribute's name");
        if (!names[i])
            return false;
        attribute_note(reader->attributes, names[i], ATTRIBUTE_SET, node->entries[i].key->place);
        const size_t length = reader_enter(reader, names[i]);
        values[i] = read_value(reader, node->entries[i].value, attribute_use(names[i]), NULL);
        if (!values[i])
            return false;
        g_string_truncate(reader->path, length);
    }
    return true;
}

static bool read_criterion(Reader *reader, const Node *node, Criterion *criterion)
{
    static const char *const forms[] = {"attribute", "lua", NULL};
    int word = 0;
    if (node->kind != NODE_MAP) {
        const bool known = reader_word(reader, node, "rule", rule_words, &word);
        criterion->kind = word;
        return known;
    }
    if (!reader_map_of(reader, node, "a rule", forms))
        return false;
    *criterion = (Criterion){RULE_VALUE, read_value(reader, node, VALUE_FOR_ATTRIBUTE, NULL)};
    return criterion->value != NULL;
}

static bool read_rule(Reader *reader, const Node *node, Rule *rule)
{
    if (node_item_count(node) > RULE_LIMIT)
        return reader_fail(reader, node->place, "this rule has %u keys, above the limit of %d",
                           node->count, RULE_LIMIT);
    rule->count = node_item_count(node);
    for (uint32_t i = 0; i < rule->count; i++) {
        const size_t length = reader_enter_item(reader, i);
        if (!read_criterion(reader, node_item(node, i), &rule->criteria[i]))
            return false;
        g_string_truncate(reader->path, length);
    }
    return true;
}

static bool read_pair_row(Reader *reader, const Label *from, const char *example, UnitMix *mix,
                          PairTime *pairs)
{
    const Node *row = from->entry->value;
    const Label *to = read_labels(reader, row, from->entry->key->text, example);
    if (!to)
        return false;
    const size_t table_length = reader_enter(reader, from->entry->key->text);
    for (uint32_t i = 0; i < row->count; i++) {
        const size_t length = reader_enter(reader, to[i].entry->key->text);
        pairs[i] = (PairTime){from->datum, to[i].datum,
                              read_value(reader, to[i].entry->value, VALUE_FOR_DURATION, mix)};
        if (!pairs[i].time)
            return false;
        g_string_truncate(reader->path, length);
    }
    g_string_truncate(reader->path, table_length);
    return true;
}

static bool read_pair_table(Reader *reader, const Node *node, const char *what, PairTable *table)
{
    static const char example[] = "{FROM: {TO: 20 min}}";
    const Label *from = read_labels(reader, node, what, example);
    if (!from)
        return false;
    for (uint32_t i = 0; i < node->count; i++)
        table->count += node->entries[i].value->count;
    PairTime *pairs = model_alloc(reader->model, table->count * sizeof(PairTime));
    table->pairs = pairs;
    UnitMix mix = {0};
    for (uint32_t i = 0; i < node->count; pairs += from[i++].entry->value->count)
        if (!read_pair_row(reader, &from[i], example, &mix, pairs))
            return false;
    return true;
}

static bool read_parameter(Reader *reader, const Entry *entry, Parameter *parameter)
{
    const Symbol name = reader_attribute(reader, entry->key, "a name");
    const uint32_t count = node_item_count(entry->value);
    Datum *values = model_alloc(reader->model, count * sizeof(Datum));
    *parameter = (Parameter){name, entry->value->kind == NODE_LIST, count, values};
    for (uint32_t i = 0; i < count && name; i++) {
        if (!read_datum(reader, node_item(entry->value, i), name, &values[i]))
            return false;
        /* A custom actor may be told this way which attribute to read. */
        if (values[i].text)
            attribute_note(reader->attributes, values[i].text, ATTRIBUTE_MENTIONED, (Place){0});
    }
    return name != NULL;
}

static bool read_parameters(Reader *reader, const Node *node, const char *what, Parameters *list)
{
    if (!reader_map(reader, node, what))
        return false;
    Parameter *items = model_alloc(reader->model, node->count * sizeof(Parameter));
    *list = (Parameters){node->count, items};
    for (uint32_t i = 0; i < node->count; i++)
        if (!read_parameter(reader, &node->entries[i], &items[i]))
            return false;
    return true;
}

static bool read_selection(Reader *reader, const Node *node, const Key *key, Selection *selection)
{
    static const char *const forms[] = {"weights", "attribute", NULL};
    if (node->kind != NODE_MAP)
        return reader_word(reader, node, key->name, key->words, &selection->word);
    if (!reader_map_of(reader, node, key->name, forms))
        return false;
    if (node->count != 1)
        return reader_fail(reader, node->place, "%s takes either weights or attribute; give one",
                           key->name);
    const Node *value = node->entries[0].value;
    if (node_entry(node, "attribute")) {
        selection->attribute = reader_attribute(reader, value, "attribute");
        return selection->attribute != NULL;
    }
    selection->weights = read_weights(reader, value);
    selection->weight_count = value->count;
    return selection->weights != NULL;
}

static bool read_capacity(Reader *reader, const Node *node, const Key *key, int64_t *count)
{
    static const char *const no_limit[] = {"unlimited", "inf", ".inf", NULL};
    if (key->fallback == UNLIMITED && g_strv_contains(no_limit, node->text))
        return true;
    return reader_count(reader, node, key->name, key->minimum, INT64_MAX, count);
}

static bool read_factor(Reader *reader, const Node *node, const char *what, double *factor)
{
    return reader_number(reader, node, what, factor) &&
           (*factor > 0 ||
            reader_fail(reader, node->place, "%s must be above 0, not %s", what, node->text));
}

static bool read_least_duration(Reader *reader, const Node *node, const Key *key, Time *duration)
{
    if (!reader_duration(reader, node, key->name, duration))
        return false;
    if (*duration >= key->minimum)
        return true;
    if (key->minimum == 1)
        return reader_fail(reader, node->place, "%s must be above 0", key->name);
    return reader_fail(reader, node->place, "%s must be %g s or more, not '%s'", key->name,
                       time_seconds(key->minimum), node->text);
}

static bool read_keys(Reader *reader, const Node *map, const char *what, const Key *keys,
                      const char *const *others, void *settings);

static const void *read_section(Reader *reader, const Node *node, const Key *key)
{
    void *section = model_alloc(reader->model, key->size);
    return read_keys(reader, node, key->name, key->keys, NULL, section) ? section : NULL;
}

static const OrderList *await_orders(Reader *reader, const Node *node)
{
    const PendingOrders pending = {node, model_alloc(reader->model, sizeof(OrderList))};
    g_array_append_val(reader->pending_orders, pending);
    return pending.list;
}

/* The kinds whose setting is a pointer. */
static const void *read_pointer(Reader *reader, const Node *node, const Key *key)
{
    switch (key->kind) {
    case KEY_ATTRIBUTE:
        return reader_attribute(reader, node, key->name);
    case KEY_TAG:
        return reader_name(reader, node, key->name);
    case KEY_TIME_VALUE:
        return read_value(reader, node, VALUE_FOR_DURATION, NULL);
    case KEY_SECTION:
        return read_section(reader, node, key);
    case KEY_SHIFTS:
        return read_shifts(reader, node);
    case KEY_ORDERS:
        return await_orders(reader, node);
    case KEY_RATE:
        return read_rate(reader, node);
    case KEY_SCRIPT:
        return read_script(reader, node);
    case KEY_LIBRARY:
        return read_library(reader, node);
    default:
        g_assert_not_reached();
    }
}

static bool read_setting(Reader *reader, const Node *node, const Key *key, void *setting)
{
    switch (key->kind) {
    case KEY_FLAG:
        return reader_flag(reader, node, key->name, setting);
    case KEY_COUNT:
        return read_capacity(reader, node, key, setting);
    case KEY_FACTOR:
        return read_factor(reader, node, key->name, setting);
    case KEY_WORD:
        return reader_word(reader, node, key->name, key->words, setting);
    case KEY_DURATION:
        return read_least_duration(reader, node, key, setting);
    case KEY_MOMENT:
        return reader_moment(reader, node, key->name, NULL, setting);
    case KEY_MOMENTS:
        return read_moments(reader, node, key->name, setting);
    case KEY_ASSIGNMENTS:
        return read_assignments(reader, node, key->name, setting);
    case KEY_ACTORS:
    case KEY_ACTOR:
    case KEY_RECEIVERS:
        return read_actor_list(reader, node, key, setting);
    case KEY_RULE:
        return read_rule(reader, node, setting);
    case KEY_ROUTE:
        return read_route(reader, node, setting);
    case KEY_PAIR_TABLE:
        return read_pair_table(reader, node, key->name, setting);
    case KEY_PARAMETERS:
        return read_parameters(reader, node, key->name, setting);
    case KEY_SELECTION:
        return read_selection(reader, node, key, setting);
    case KEY_SIGNALS:
        return read_signals(reader, node, setting);
    default: {
        const void *pointer = read_pointer(reader, node, key);
        memcpy(setting, &pointer, sizeof pointer);
        return pointer != NULL;
    }
    }
}

static void apply_fallback(const Key *key, void *setting)
{
    if (key->kind == KEY_COUNT || key->kind == KEY_DURATION || key->kind == KEY_MOMENT)
        *(int64_t *)setting = key->fallback;
    else if (key->kind == KEY_FACTOR)
        *(double *)setting = (double)key->fallback;
}

static bool read_key(Reader *reader, const Node *map, const char *what, const Key *key,
                     void *settings)
{
    void *setting = (char *)settings + key->offset;
    const Entry *entry = node_entry(map, key->name);
    apply_fallback(key, setting);
    if (!entry)
        return !key->required || reader_required(reader, map, what, key->name);
    if (entry->value->kind == NODE_EMPTY)
        return reader_fail(reader, entry->key->place,
                           "%s has no value; give it one, indent what belongs to it, or remove it",
                           key->name);
    const size_t length = reader_enter(reader, key->name);
    const bool read = read_setting(reader, entry->value, key, setting);
    g_string_truncate(reader->path, length);
    return read;
}

/* The map may also have the keys in `others`, which the caller reads; that may be NULL. */
static bool read_keys(Reader *reader, const Node *map, const char *what, const Key *keys,
                      const char *const *others, void *settings)
{
    g_autoptr(GPtrArray) names = g_ptr_array_sized_new(32);
    for (const Key *key = keys; key && key->name; key++)
        g_ptr_array_add(names, (gpointer)key->name);
    for (; others && *others; others++)
        g_ptr_array_add(names, (gpointer)*others);
    g_ptr_array_add(names, NULL);
    if (!reader_map_of(reader, map, what, (const char **)names->pdata))
        return false;
    for (const Key *key = keys; key && key->name; key++)
        if (!read_key(reader, map, what, key, settings))
            return false;
    return true;
}

bool read_group_settings(Reader *reader, Group *group)
{
    const ActorType *type = group->type;
    const Node *map = group_node(reader, group);
    g_autofree char *what = g_strconcat("the ", type->name, " '", group->name, "'", NULL);
    g_autoptr(GPtrArray) others = g_ptr_array_sized_new(8);
    g_ptr_array_add(others, "type");
    g_ptr_array_add(others, "count");
    for (const Key *key = common_keys; key->name; key++)
        if (type_has_common_key(type, key))
            g_ptr_array_add(others, (gpointer)key->name);
    g_ptr_array_add(others, NULL);

    reader->group = group;
    group->settings = model_alloc(reader->model, type->settings_size);
    if (!read_keys(reader, map, what, type->keys, (const char **)others->pdata, group->settings))
        return false;
    for (const Key *key = common_keys; key->name; key++)
        if (type_has_common_key(type, key) && !read_key(reader, map, what, key, group))
            return false;
    return true;
}
