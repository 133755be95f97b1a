#include "model/schema.h"

#include "model/equipment.h"
#include "model/loading.h"

/* The fragments here are JSON with ' for ", and @NAME for a reference to a definition. */
static const char *const definitions[][2] = {
    {"unit", "{'type': 'string', 'examples': ['us', 'ms', 's', 'min', 'h', 'd']}"},
    {"duration", "{'type': ['number', 'string'], 'minimum': 0, 'pattern': '^[+.0-9]', "
                 "'examples': [90, '5 min', '1:30:00']}"},
    {"moment", "{'type': ['number', 'string'], 'minimum': 0, 'pattern': '[0-9]', "
               "'examples': ['8 h', '2027-03-01 06:00']}"},
    {"constant", "{'type': ['number', 'string', 'boolean']}"},
    {"name", "{'type': ['string', 'integer'], 'minLength': 1}"},
    {"names", "{'anyOf': [@name, {'type': 'array', 'items': @name, 'minItems': 1}]}"},
    {"weights", "{'type': 'array', 'items': {'type': 'number', 'minimum': 0}, 'minItems': 1}"},
    {"time_value", "{'anyOf': [@duration, @form]}"},
    {"value", "{'anyOf': [@constant, @form]}"},
    {"way", "{'anyOf': [@name, {'type': 'object', 'required': ['machine'], 'properties': "
            "{'machine': @names, 'time': @time_value}, 'additionalProperties': false}]}"},
    {"window", "{'anyOf': [{'type': 'string'}, {'type': 'array', 'items': @moment, "
               "'minItems': 2, 'maxItems': 2}]}"},
    {"windows", "{'anyOf': [@window, {'type': 'array', 'items': @window, 'minItems': 1}]}"},
};

static const char *const kinds[] = {
    [KEY_FLAG] = "{'type': 'boolean'}",
    [KEY_COUNT] = "{'type': 'integer'}",
    [KEY_FACTOR] = "{'type': 'number', 'exclusiveMinimum': 0}",
    [KEY_ATTRIBUTE] = "@name",
    [KEY_TAG] = "@name",
    [KEY_DURATION] = "@duration",
    [KEY_MOMENT] = "@moment",
    [KEY_MOMENTS] = "{'anyOf': [@moment, {'type': 'array', 'items': @moment}]}",
    [KEY_TIME_VALUE] = "@time_value",
    [KEY_ASSIGNMENTS] = "{'type': 'object', 'additionalProperties': @value}",
    [KEY_ACTORS] = "@names",
    [KEY_ACTOR] = "@name",
    [KEY_RECEIVERS] = "@names",
    [KEY_RULE] = "{'anyOf': [@criterion, {'type': 'array', 'items': @criterion}]}",
    [KEY_SHIFTS] = "{'type': 'object', 'required': ['working'], 'additionalProperties': false, "
                   "'properties': {'period': @duration, 'days': @names, 'part': @shift_policy, "
                   "'working': {'anyOf': [@windows, {'type': 'object', "
                   "'additionalProperties': @windows}]}}}",
    [KEY_ROUTE] = "{'type': 'array', 'minItems': 1, 'items': {'anyOf': [@way, "
                  "{'type': 'array', 'items': @way, 'minItems': 1}]}}",
    [KEY_ORDERS] = "{'type': 'string'}",
    [KEY_RATE] = "{'type': 'object', 'required': ['table'], 'additionalProperties': false, "
                 "'properties': {'period': @duration, 'per': {'anyOf': [@unit, @duration]}, "
                 "'table': {'type': 'array', 'minItems': 1, 'items': {'type': 'array', "
                 "'items': [@moment, {'type': 'number', 'minimum': 0}], 'minItems': 2, "
                 "'maxItems': 2}}}}",
    [KEY_PAIR_TABLE] = "{'type': 'object', 'additionalProperties': {'type': 'object', "
                       "'additionalProperties': @time_value}}",
    [KEY_PARAMETERS] = "{'type': 'object', 'additionalProperties': {'anyOf': [@constant, "
                       "{'type': 'array', 'items': @constant}]}}",
    [KEY_SELECTION] = "{'type': 'object', 'minProperties': 1, 'maxProperties': 1, 'properties': "
                      "{'weights': @weights, 'attribute': @name}, 'additionalProperties': false}",
    [KEY_SIGNALS] = "{'type': 'object', 'additionalProperties': {'type': 'string'}}",
    [KEY_SCRIPT] = "{'type': 'string'}",
    [KEY_LIBRARY] = "{'type': 'string'}",
};

static json_t *fragment(const char *text)
{
    g_autoptr(GRegex) reference = g_regex_new("@(\\w+)", 0, 0, NULL);
    g_autofree char *json =
        g_regex_replace(reference, text, -1, 0, "{'$ref': '#/definitions/\\1'}", 0, NULL);
    json_t *schema = json_loads(g_strdelimit(json, "'", '"'), 0, NULL);
    g_assert(schema);
    return schema;
}

static json_t *one_of_words(const char *const *words)
{
    json_t *list = json_array();
    for (; *words; words++)
        json_array_append_new(list, json_string(*words));
    return json_pack("{so}", "enum", list);
}

static json_t *either(json_t *one, json_t *other)
{
    return json_pack("{s[oo]}", "anyOf", one, other);
}

static json_t *closed_object(void)
{
    return fragment("{'type': 'object', 'properties': {}, 'required': [], "
                    "'additionalProperties': false}");
}

static void add_property(json_t *object, const char *name, json_t *schema, const char *help,
                         bool required)
{
    /* Draft 7 ignores whatever stands beside a reference. */
    if (help && json_object_get(schema, "$ref"))
        schema = json_pack("{s[o]}", "allOf", schema);
    if (help)
        json_object_set_new(schema, "description", json_string(help));
    json_object_set_new(json_object_get(object, "properties"), name, schema);
    if (required)
        json_array_append_new(json_object_get(object, "required"), json_string(name));
}

static json_t *schema_of_keys(const Key *keys);

static json_t *schema_of_key(const Key *key)
{
    if (key->kind == KEY_WORD)
        return one_of_words(key->words);
    if (key->kind == KEY_SECTION)
        return schema_of_keys(key->keys);
    json_t *schema = fragment(kinds[key->kind]);
    if (key->kind == KEY_SELECTION)
        return either(one_of_words(key->words), schema);
    if (key->kind != KEY_COUNT)
        return schema;
    json_object_set_new(schema, "minimum", json_integer(key->minimum));
    return key->fallback == UNLIMITED ? either(schema, fragment("{'const': 'unlimited'}")) : schema;
}

static json_t *schema_of_keys(const Key *keys)
{
    json_t *object = closed_object();
    for (const Key *key = keys; key && key->name; key++)
        add_property(object, key->name, schema_of_key(key), key->help, key->required);
    return object;
}

static json_t *schema_of_form_key(const ValueSyntax *syntax, const char *key)
{
    static const char *const parts[][2] = {
        {"choice", "{'type': 'array', 'items': @value, 'minItems': 1}"},
        {"sequence", "{'type': 'array', 'items': @value, 'minItems': 1}"},
        {"weights", "@weights"},
        {"values", "{'type': 'object', 'additionalProperties': @value, 'minProperties': 1}"},
        {"unit", "@unit"},
        {"lua", "@constant"},
    };
    if (syntax->parameters > 1)
        return json_pack("{sssosisi}", "type", "array", "items", fragment("@constant"), "minItems",
                         syntax->parameters, "maxItems", syntax->parameters);
    if (syntax->parameters == 1)
        return fragment("@duration");
    if (g_str_equal(key, "order"))
        return one_of_words(sample_order_words);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (g_str_equal(parts[i][0], key))
            return fragment(parts[i][1]);
    return fragment("@name");
}

static json_t *schema_of_forms(void)
{
    json_t *forms = json_array();
    for (const ValueSyntax *syntax = value_syntaxes; syntax->name; syntax++) {
        json_t *form = closed_object();
        for (const char *const *key = syntax->keys; *key; key++)
            add_property(form, *key, schema_of_form_key(syntax, *key), syntax->example,
                         key == syntax->keys || syntax->form == VALUE_BY);
        json_array_append_new(forms, form);
    }
    return json_pack("{so}", "anyOf", forms);
}

static json_t *schema_of_type(const ActorType *type)
{
    json_t *object = schema_of_keys(type->keys);
    json_object_set_new(object, "description", json_string(type->help));
    for (const Key *key = common_keys; key->name; key++)
        if (type_has_common_key(type, key))
            add_property(object, key->name, schema_of_key(key), key->help, false);
    add_property(object, "type", json_pack("{ss}", "const", type->name), type->help, true);
    add_property(object, "count",
                 json_pack("{sssisi}", "type", "integer", "minimum", 1, "maximum", LIMIT_ACTORS),
                 "Makes this many actors, NAME-1, NAME-2 and so on.", false);
    return object;
}

/* With if and then, an editor offers the keys of the one type, and reports only on those. */
static json_t *schema_of_actor(void)
{
    json_t *names = json_array();
    json_t *cases = json_array();
    for (const ActorType *const *type = actor_types; *type; type++) {
        json_array_append_new(names, json_string((*type)->name));
        json_array_append_new(cases, json_pack("{s{s{s{ss}}s[s]}so}", "if", "properties", "type",
                                               "const", (*type)->name, "required", "type", "then",
                                               schema_of_type(*type)));
    }
    return json_pack("{sss[s]s{s{so}}so}", "type", "object", "required", "type", "properties",
                     "type", "enum", names, "allOf", cases);
}

static json_t *schema_of_section(const SectionKey *keys)
{
    json_t *object = closed_object();
    for (; keys->name; keys++)
        add_property(object, keys->name, fragment(keys->schema), keys->help, false);
    return object;
}

static json_t *all_definitions(void)
{
    json_t *all = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++)
        json_object_set_new(all, definitions[i][0], fragment(definitions[i][1]));
    json_object_set_new(all, "form", schema_of_forms());
    json_object_set_new(all, "shift_policy", one_of_words(shift_policy_words));
    json_object_set_new(all, "criterion",
                        either(one_of_words(rule_words),
                               fragment("{'type': 'object', 'properties': {'attribute': @name, "
                                        "'lua': @constant}, 'additionalProperties': false, "
                                        "'minProperties': 1, 'maxProperties': 1}")));
    json_object_set_new(all, "actor", schema_of_actor());
    return all;
}

json_t *schema_of_model(void)
{
    json_t *model = fragment("{'$schema': 'http://json-schema.org/draft-07/schema#', "
                             "'title': 'A takt model', 'patternProperties': {'^x-': {}}}");
    json_object_update_new(model, closed_object());
    add_property(model, "run", schema_of_section(run_keys), "How long and how often to run.",
                 false);
    add_property(model, "cluster", schema_of_section(cluster_keys), "Where the actors run.", false);
    add_property(model, "actors",
                 fragment("{'type': 'object', 'minProperties': 1, 'additionalProperties': @actor}"),
                 "The actors, by name.", true);
    add_property(model, "equipment", equipment_schema(), NULL, false);
    json_object_set_new(model, "definitions", all_definitions());
    return model;
}
