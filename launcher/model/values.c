/* Values in all their forms. */
#include "model/loading.h"
#include "model/spelling.h"

#include "kernel/part.h"

#include <string.h>

const ValueSyntax value_syntaxes[] = {
    {"exponential", VALUE_EXPONENTIAL, 1, "{exponential: MEAN}", {"exponential"}},
    {"uniform", VALUE_UNIFORM, 2, "{uniform: [MIN, MAX]}", {"uniform"}},
    {"triangular", VALUE_TRIANGULAR, 3, "{triangular: [MIN, MODE, MAX]}", {"triangular"}},
    {"normal", VALUE_NORMAL, 2, "{normal: [MEAN, SD]}", {"normal"}},
    {"lognormal", VALUE_LOGNORMAL, 2, "{lognormal: [MEAN, SD]}", {"lognormal"}},
    {"gamma", VALUE_GAMMA, 2, "{gamma: [MEAN, SD]}", {"gamma"}},
    {"weibull", VALUE_WEIBULL, 2, "{weibull: [SCALE, SHAPE]}", {"weibull"}},
    {"choice", VALUE_CHOICE, 0, "{choice: [a, b], weights: [3, 1]}", {"choice", "weights"}},
    {"sequence", VALUE_SEQUENCE, 0, "{sequence: [a, b, c]}", {"sequence"}},
    {"attribute", VALUE_ATTRIBUTE, 0, "{attribute: NAME}", {"attribute"}},
    {"by", VALUE_BY, 0, "{by: NAME, values: {A: 12 min, B: 18 min}}", {"by", "values"}},
    {"samples",
     VALUE_SAMPLES,
     0,
     "{samples: FILE, column: NAME, unit: min}",
     {"samples", "column", "unit", "order"}},
    {"lua", VALUE_LUA, 0, "{lua: EXPRESSION}", {"lua"}},
    {0},
};

ValueUse attribute_use(Symbol name)
{
    if (name == meaning.patience)
        return VALUE_FOR_DURATION;
    const bool is_number = name == meaning.priority || name == meaning.due;
    return is_number ? VALUE_FOR_NUMBER : VALUE_FOR_ATTRIBUTE;
}

/* JSON puts every key and duration in quotes, so "5" and "5 min" are numbers. "5.0" is text. */
static bool quotes_keep_number(const char *text, const Amount *amount)
{
    if (amount->has_unit)
        return strchr(text, ' ') != NULL;
    g_autofree char *usual = datum_format(datum_number(amount->number));
    return g_str_equal(usual, text);
}

static bool read_constant(Reader *reader, const Node *node, const char *what, UnitMix *mix,
                          Datum *datum)
{
    const char *text = reader_text(reader, node, what);
    if (!text)
        return false;
    Amount amount;
    const AmountStatus status = amount_parse(text, (Notation){0}, &amount);
    if (status == AMOUNT_COMMA && !node->quoted)
        return reader_check(reader, node->place, amount_complaint(status, text));
    if (status != AMOUNT_READ || amount_is_label(text, &amount) ||
        (node->quoted && !quotes_keep_number(text, &amount))) {
        *datum = (Datum){NAN, spelling_symbol(text)};
        return true;
    }
    *datum = datum_number(amount.number);
    return reader_mix(reader, mix, node, &amount);
}

bool read_datum(Reader *reader, const Node *node, const char *what, Datum *datum)
{
    return read_constant(reader, node, what, NULL, datum);
}

static bool read_numeric(Reader *reader, const Node *node, ValueUse use, UnitMix *mix,
                         double *number)
{
    Date date;
    if (use == VALUE_FOR_NUMBER && date_parse(node->text, &reader->almanac, &date)) {
        Time time = 0;
        char *cause = almanac_time(&reader->almanac, &date, DATE_ANY_ORDER, node->text, &time);
        *number = time_seconds(time);
        return reader_check(reader, node->place, cause);
    }
    Amount amount;
    if (!reader_amount(reader, node, reader->path->str, &amount))
        return false;
    *number = amount.number;
    if (use == VALUE_FOR_DURATION &&
        !reader_check(reader, node->place, amount_time_complaint(&amount, node->text, false)))
        return false;
    if (!isfinite(*number))
        return reader_fail(reader, node->place, "'%s' is too large a number", node->text);
    return reader_mix(reader, mix, node, &amount);
}

/* As other simulators write it: exponential(3). */
static bool check_no_call(Reader *reader, const Node *node)
{
    const size_t length = word_length(node->text);
    for (const ValueSyntax *syntax = value_syntaxes; syntax->name && length >= 3; syntax++)
        if (syntax->parameters > 0 && g_ascii_strncasecmp(syntax->name, node->text, length) == 0)
            return reader_fail(reader, node->place, "'%s' is not a number or a duration; write %s",
                               node->text, syntax->example);
    return true;
}

static bool read_plain(Reader *reader, const Node *node, ValueUse use, UnitMix *mix, Value *value)
{
    const char *what = reader->path->str;
    if (node->kind == NODE_LIST)
        return reader_fail(reader, node->place,
                           "%s cannot be a list; write {choice: [...]}, {sequence: [...]} or "
                           "{uniform: [MIN, MAX]}",
                           what);
    if (use == VALUE_FOR_ATTRIBUTE)
        return read_constant(reader, node, what, mix, &value->constant);
    if (!check_no_call(reader, node))
        return false;
    if (use == VALUE_FOR_NUMBER)
        return read_numeric(reader, node, use, mix, &value->constant.number);
    if (!reader_duration_among(reader, node, what, mix, &value->time))
        return false;
    value->constant = datum_number(time_seconds(value->time));
    return true;
}

static bool read_distribution(Reader *reader, const Node *node, const ValueSyntax *syntax,
                              ValueUse use, UnitMix *mix, Value *value)
{
    if (node_item_count(node) != syntax->parameters)
        return reader_fail(reader, node->place, "%s takes %u, not %u numbers; write %s%s",
                           syntax->name, syntax->parameters, node_item_count(node), syntax->example,
                           node->count > syntax->parameters ? ", and decimals with a point" : "");
    for (uint32_t i = 0; i < syntax->parameters; i++) {
        const Node *item = node_item(node, i);
        if (item->kind == NODE_MAP)
            return reader_fail(reader, item->place, "write %s, with constants", syntax->example);
        const bool is_shape = syntax->form == VALUE_WEIBULL && i == 1;
        if (is_shape ? !reader_number(reader, item, "the shape", &value->parameters[i])
                     : !read_numeric(reader, item, use, mix, &value->parameters[i]))
            return false;
    }
    return true;
}

const double *read_weights(Reader *reader, const Node *node)
{
    if (!reader_list(reader, node, "weights", "[3, 1]"))
        return NULL;
    double *weights = model_alloc(reader->model, node->count * sizeof(double));
    double sum = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        const Node *item = node_item(node, i);
        if (!reader_number(reader, item, "a weight", &weights[i]))
            return NULL;
        if (weights[i] < 0) {
            reader_fail(reader, item->place, "a weight is 0 or more, not %s", item->text);
            return NULL;
        }
        sum += weights[i];
    }
    if (sum > 0 && isfinite(sum))
        return weights;
    reader_fail(reader, node->place,
                sum > 0 ? "the weights are too large; scale them down"
                        : "at least one weight must be above 0");
    return NULL;
}

static bool read_items(Reader *reader, const Node *map, const ValueSyntax *syntax, ValueUse use,
                       UnitMix *mix, Value *value)
{
    const Node *list = node_get(map, syntax->name);
    if (!reader_list(reader, list, syntax->name, syntax->example))
        return false;
    const Value **items = model_alloc(reader->model, list->count * sizeof(Value *));
    value->items = items;
    value->count = list->count;
    reader_enter(reader, syntax->name);
    for (uint32_t i = 0; i < list->count; i++) {
        const size_t length = reader_enter_item(reader, i);
        items[i] = read_value(reader, node_item(list, i), use, mix);
        if (!items[i])
            return false;
        g_string_truncate(reader->path, length);
    }
    const Node *weights = node_get(map, "weights");
    if (!weights)
        return true;
    value->weights = read_weights(reader, weights);
    return value->weights && (weights->count == list->count ||
                              reader_fail(reader, weights->place,
                                          "there are %u choices but %u weights; give one each",
                                          list->count, weights->count));
}

static int compare_labels(const void *a, const void *b)
{
    return datum_compare(((const Label *)a)->datum, ((const Label *)b)->datum);
}

const Label *read_labels(Reader *reader, const Node *map, const char *what, const char *example)
{
    if (map->kind != NODE_MAP || map->count == 0) {
        reader_fail(reader, map->place, "%s must be a map with an entry or more, as in %s", what,
                    example);
        return NULL;
    }
    Label *labels = document_alloc(reader->document, map->count * sizeof(Label));
    for (uint32_t i = 0; i < map->count; i++) {
        labels[i].entry = &map->entries[i];
        if (!reader_name(reader, map->entries[i].key, "a key") ||
            !read_datum(reader, map->entries[i].key, "a key", &labels[i].datum))
            return NULL;
    }
    qsort(labels, map->count, sizeof(Label), compare_labels);
    for (uint32_t i = 1; i < map->count; i++)
        if (datum_equal(labels[i - 1].datum, labels[i].datum)) {
            const Node *key = labels[i].entry->key;
            reader_fail(reader, key->place, "'%s' is the same as '%s'; remove one", key->text,
                        labels[i - 1].entry->key->text);
            return NULL;
        }
    return labels;
}

static bool read_by(Reader *reader, const Node *map, const ValueSyntax *syntax, ValueUse use,
                    UnitMix *mix, Value *value)
{
    value->attribute = reader_attribute(reader, node_get(map, "by"), "by");
    const Node *values = reader_required(reader, map, "a value with by", "values");
    const Label *labels = values ? read_labels(reader, values, "values", syntax->example) : NULL;
    if (!value->attribute || !labels)
        return false;
    Datum *data = model_alloc(reader->model, values->count * sizeof(Datum));
    const Value **items = model_alloc(reader->model, values->count * sizeof(Value *));
    value->labels = data;
    value->items = items;
    value->count = values->count;
    reader_enter(reader, "values");
    for (uint32_t i = 0; i < values->count; i++) {
        const size_t length = reader_enter(reader, labels[i].entry->key->text);
        data[i] = labels[i].datum;
        items[i] = read_value(reader, labels[i].entry->value, use, mix);
        if (!items[i])
            return false;
        g_string_truncate(reader->path, length);
    }
    return true;
}

static void refuse_form(Reader *reader, const Node *map)
{
    const char *names[G_N_ELEMENTS(value_syntaxes)];
    const Node *unknown = map->count > 0 ? map->entries[0].key : map;
    for (size_t i = 0; i < G_N_ELEMENTS(value_syntaxes); i++) {
        names[i] = value_syntaxes[i].name;
        if (map->count > 1 && g_strv_contains(value_syntaxes[i].keys, unknown->text))
            unknown = map->entries[1].key;
    }
    reader_fail_among(reader, unknown->place, unknown->text, names,
                      "'%s' is not a form of value that %s can have", unknown->text,
                      reader->path->str);
}

static bool read_form(Reader *reader, const Node *map, ValueUse use, UnitMix *mix, Value *value)
{
    const ValueSyntax *syntax = value_syntaxes;
    while (syntax->name && !node_entry(map, syntax->name))
        syntax++;
    if (!syntax->name) {
        refuse_form(reader, map);
        return false;
    }
    if (!reader_map_of(reader, map, syntax->example, syntax->keys))
        return false;
    const Node *node = node_get(map, syntax->name);
    value->form = syntax->form;
    switch (syntax->form) {
    case VALUE_CHOICE:
    case VALUE_SEQUENCE:
        return read_items(reader, map, syntax, use, mix, value);
    case VALUE_ATTRIBUTE:
        value->attribute = reader_attribute(reader, node, "attribute");
        if (value->attribute && use == VALUE_FOR_DURATION)
            attribute_note(reader->attributes, value->attribute, ATTRIBUTE_TIMED, node->place);
        return value->attribute != NULL;
    case VALUE_BY:
        return read_by(reader, map, syntax, use, mix, value);
    case VALUE_SAMPLES:
        return read_samples(reader, map, use, value);
    case VALUE_LUA:
        return read_expression(reader, node, &value->script);
    default:
        return read_distribution(reader, node, syntax, use, mix, value);
    }
}

const Value *read_value(Reader *reader, const Node *node, ValueUse use, UnitMix *mix)
{
    if (!reader_spend(reader, node->place, &reader->values, 1 + reader->path->len / sizeof(Value),
                      LIMIT_VALUES, "values; a samples file can hold more"))
        return NULL;
    UnitMix own_mix = {0};
    mix = mix ? mix : &own_mix;
    Value *value = model_alloc(reader->model, sizeof(Value));
    const size_t length = reader->path->len;
    if (node->kind == NODE_MAP ? !read_form(reader, node, use, mix, value)
                               : !read_plain(reader, node, use, mix, value))
        return NULL;
    const char *path = g_string_truncate(reader->path, length)->str;
    const char *cause =
        model_add_value(reader->model, reader->group, value, path, use == VALUE_FOR_DURATION);
    if (!cause)
        return value;
    reader_fail(reader, node->place, "%s: %s", path, cause);
    return NULL;
}
