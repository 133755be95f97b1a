/* The order of loading: the documents, `run:`, the names, each actor's keys, the order lists, the
 * equipment, and last how it all fits together. */
#include "model/decode.h"
#include "model/equipment.h"
#include "model/loading.h"
#include "model/mistake.h"

static bool refuse_section(Reader *reader, const Node *root, const Entry *entry, const char *what,
                           const char *const *sections)
{
    const Node *key = entry->key;
    g_autofree char *advice = NULL;
    if (node_entry(node_get(root, "actors"), key->text) && key->place.line == 0)
        advice = g_strdup_printf("the path of that actor is actors.%s", key->text);
    else if (node_entry(entry->value, "type"))
        advice = g_strdup("indent an actor under actors:, or begin the name of a template with x-");
    for (const SectionKey *known = run_keys; known->name && !advice; known++)
        if (g_str_equal(known->name, key->text))
            advice = g_strdup_printf("it belongs under run:, as run.%s", key->text);
    if (!advice)
        advice = mistake_advice(key->text, sections);
    return reader_fail(reader, key->place, "%s has no section '%s'; %s", what, key->text, advice);
}

/* Keys that begin with x- are the user's own, as a place for anchors. */
static bool check_sections(Reader *reader, const Node *root, const char *what,
                           const char *const *sections)
{
    if (!reader_map(reader, root, what))
        return false;
    for (uint32_t i = 0; i < root->count; i++) {
        const char *key = root->entries[i].key->text;
        if (!g_strv_contains(sections, key) && !g_str_has_prefix(key, "x-"))
            return refuse_section(reader, root, &root->entries[i], what, sections);
    }
    return true;
}

static const Node *parse_file(Reader *reader, const char *path)
{
    GBytes *content = NULL;
    g_autofree char *cause =
        model_files_read(reader->files, path, FILE_OR_PIPE, LIMIT_MODEL_BYTES, &content);
    if (cause) {
        reader_fail(reader, (Place){path, 0, 0}, "cannot read the file: %s", cause);
        return NULL;
    }
    g_autoptr(GBytes) text = decode_text(content, path, &reader->error);
    if (!text)
        return NULL;
    return document_parse(reader->document, g_bytes_get_data(text, NULL), g_bytes_get_size(text),
                          (Place){path, 1, 1}, &reader->error);
}

/* For an actor that both files name, the second file's entry counts. */
static const Node *overlay_equipment(Reader *reader, const Node *root, const char *path)
{
    static const char *const sections[] = {"equipment", NULL};
    static const char what[] = "an equipment file";
    const Node *overlay = parse_file(reader, path);
    if (!overlay || !check_sections(reader, overlay, what, sections) ||
        !reader_required(reader, overlay, what, "equipment"))
        return NULL;
    Entry entry = *node_entry(overlay, "equipment");
    const Node *own = node_get(root, "equipment");
    if (!reader_map(reader, entry.value, "equipment") ||
        (own && !reader_map(reader, own, "equipment")))
        return NULL;
    if (own)
        entry.value = document_merge(reader->document, entry.value, own);
    const Node addition = {.place = root->place, .text = "", .entries = &entry, .count = 1};
    return document_merge(reader->document, &addition, root);
}

static const Node *read_root(Reader *reader, const ModelRequest *request)
{
    static const char *const sections[] = {"actors", "run", "cluster", "equipment", NULL};
    const Node *root = parse_file(reader, request->path);
    if (!root || !reader_map(reader, root, "a model, with its section actors:,"))
        return NULL;
    if (request->equipment_path)
        root = overlay_equipment(reader, root, request->equipment_path);
    for (const char *const *override = request->overrides; root && *override; override++)
        root = document_override(reader->document, root, *override, &reader->error);
    if (!root || !check_sections(reader, root, "a model", sections))
        return NULL;
    reader->has_equipment = node_entry(root, "equipment") != NULL;
    reader->actors = node_get(root, "actors");
    if (reader->actors && reader->actors->count > 0)
        return reader_map(reader, reader->actors, "actors") ? root : NULL;
    reader_fail(reader, (reader->actors ? reader->actors : root)->place,
                "the model has no actors; list them under actors:, or start from `takt init`");
    return NULL;
}

static bool read_actors(Reader *reader)
{
    Model *model = reader->model;
    if (!read_groups(reader))
        return false;
    for (uint32_t i = 0; i < model->group_count; i++)
        if (!read_group_settings(reader, &model->groups[i]))
            return false;
    reader->group = NULL;
    for (guint i = 0; i < reader->pending_orders->len; i++) {
        const PendingOrders *pending = &g_array_index(reader->pending_orders, PendingOrders, i);
        if (!read_orders(reader, pending->name, pending->list))
            return false;
    }
    model->step_count = reader->steps->len;
    model->steps = model_own(model, g_array_steal(reader->steps, NULL));
    model->machine_set_count = reader->machine_sets->len;
    model->machine_sets = model_own(model, g_array_steal(reader->machine_sets, NULL));
    return true;
}

static bool read_equipment(Reader *reader, const Node *section, Scenario *scenario)
{
    if (!section)
        return true;
    if (!equipment_read(reader, section, reader->actors, scenario))
        return false;
    if (scenario->request.ignore_equipment) {
        scenario->equipment = NULL;
        for (ActorId id = 0; id < reader->model->actor_count; id++)
            reader->model->actors[id].external = false;
    }
    return true;
}

/* As far down a path such as failures.part as the file goes. */
static Place place_of_mistake(const Reader *reader, const Mistake *mistake)
{
    if (!mistake->group)
        return reader->actors->place;
    const Entry *entry = &reader->actors->entries[mistake->group->index];
    g_auto(GStrv) keys = g_strsplit(mistake->key ? mistake->key : "", ".", -1);
    for (char **key = keys; *key && node_entry(entry->value, *key); key++)
        entry = node_entry(entry->value, *key);
    return entry->value->place.line == 0 ? entry->value->place : entry->key->place;
}

/* No mistake, since a model may have a spare part of the plant; but mostly a `to` was forgotten. */
static char *find_unreached(const Model *model)
{
    for (uint32_t i = 0; i < model->group_count; i++) {
        const Group *group = &model->groups[i];
        bool gets_parts = group->takes_parts || group->makes_parts;
        for (uint32_t j = 0; j < group->members.count && !gets_parts; j++)
            gets_parts = model->actors[group->members.ids[j]].determiner != ACTOR_NONE;
        if (!gets_parts && (group->type->traits & TRAIT_RECEIVES))
            return g_strdup_printf("nothing sends parts to the %s '%s'; is a 'to:' missing?",
                                   group->type->name, group->name);
    }
    return NULL;
}

static bool read_scenario(Reader *reader, Scenario *scenario)
{
    const Node *root = read_root(reader, &scenario->request);
    if (!root || !read_run(reader, node_get(root, "run"), scenario) || !read_actors(reader) ||
        !read_cluster(reader, node_get(root, "cluster"), scenario) ||
        !read_equipment(reader, node_get(root, "equipment"), scenario))
        return false;
    Mistake mistake = {0};
    if (!model_wire(reader->model, &mistake))
        return reader_check(reader, place_of_mistake(reader, &mistake), mistake.text);
    scenario->doubt = find_unreached(reader->model);
    return reader->has_equipment || reader->has_custom_code ||
           attribute_uses_check(reader->attributes, &reader->error);
}

static ModelRequest copy_request(const ModelRequest *request)
{
    ModelRequest copy = *request;
    copy.path = g_strdup(request->path);
    copy.equipment_path = g_strdup(request->equipment_path);
    copy.overrides = (const char **)(request->overrides ? g_strdupv((char **)request->overrides)
                                                        : g_new0(char *, 1));
    return copy;
}

Scenario *scenario_load(const ModelRequest *request, GError **error)
{
    Scenario *scenario = g_new0(Scenario, 1);
    scenario->model = model_new();
    scenario->request = copy_request(request);
    scenario->pins = g_array_new(FALSE, FALSE, sizeof(Pin));
    Reader reader = {
        .model = scenario->model,
        .files = request->files,
        .document = document_new(),
        .model_path = request->path,
        .path = g_string_new(NULL),
        .steps = g_array_new(FALSE, FALSE, sizeof(Step)),
        .machine_sets = g_array_new(FALSE, FALSE, sizeof(MachineSet)),
        .set_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .pending_orders = g_array_new(FALSE, FALSE, sizeof(PendingOrders)),
        .samples = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .attributes = attribute_uses_new(),
        .scripts = g_hash_table_new(g_str_hash, g_str_equal),
    };
    if (!read_scenario(&reader, scenario)) {
        g_propagate_error(error, reader.error);
        g_clear_pointer(&scenario, scenario_free);
    }
    document_free(reader.document);
    g_string_free(reader.path, TRUE);
    g_array_unref(reader.steps);
    g_array_unref(reader.machine_sets);
    g_hash_table_unref(reader.set_by_name);
    g_array_unref(reader.pending_orders);
    g_hash_table_unref(reader.samples);
    attribute_uses_free(reader.attributes);
    g_hash_table_unref(reader.scripts);
    return scenario;
}

void scenario_free(Scenario *scenario)
{
    if (!scenario)
        return;
    model_free(scenario->model);
    g_free((char *)scenario->request.path);
    g_free((char *)scenario->request.equipment_path);
    g_strfreev((char **)scenario->request.overrides);
    g_clear_pointer(&scenario->start, g_date_time_unref);
    g_array_unref(scenario->pins);
    g_free(scenario->doubt);
    g_free(scenario);
}
