#include "report/json.h"

#include "run/naming.h"
#include "text.h"

enum { FLUSH_SIZE = 1 << 16 };

/* The text between the numbers of one kind of object, worked out once for all of that kind. */
typedef struct {
    unsigned count;
    unsigned figures[MAX((int)PARTS_FIGURES, (int)ACTOR_FIGURES)];
    GPtrArray *before; /* char *, for each figure and for the end */
    const char *last_path;
} Layout;

typedef struct {
    FILE *stream;
    GString *text;
    const ActorList *actors; /* NULL for all */
    Layout parts;
    GHashTable *by_type; /* from ActorType to Layout */
} Writer;

/* What leads from the number at one path to that at the next. */
static char *glue(const char *from, const char *to)
{
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '.')
            common = i + 1;
    GString *text = g_string_new(NULL);
    for (const char *dot = strchr(from + common, '.'); dot; dot = strchr(dot + 1, '.'))
        g_string_append_c(text, '}');
    if (*from && *to)
        g_string_append(text, ", ");
    g_auto(GStrv) keys = g_strsplit(to + common, ".", -1);
    for (char **key = keys; *key; key++)
        g_string_append_printf(text, "\"%s\": %s", *key, key[1] ? "{" : "");
    return g_string_free(text, false);
}

static Layout layout_begin(void)
{
    return (Layout){.before = g_ptr_array_new_with_free_func(g_free), .last_path = ""};
}

static void layout_add(Layout *layout, unsigned figure, const char *path)
{
    if (!path)
        return;
    g_ptr_array_add(layout->before, glue(layout->last_path, path));
    layout->figures[layout->count++] = figure;
    layout->last_path = path;
}

static void layout_end(Layout *layout)
{
    g_ptr_array_add(layout->before, glue(layout->last_path, ""));
}

static void layout_free(void *layout)
{
    g_ptr_array_unref(((Layout *)layout)->before);
    g_free(layout);
}

static Layout parts_layout(const Results *results)
{
    Layout layout = layout_begin();
    const bool has_due = !isnan(results->parts.figures[PARTS_ON_TIME]);
    for (unsigned figure = 0; figure < (has_due ? PARTS_FIGURES : PARTS_ON_TIME); figure++)
        layout_add(&layout, figure, parts_figure_name(figure).path);
    layout_end(&layout);
    return layout;
}

static const Layout *actor_layout(Writer *writer, const ActorType *type)
{
    Layout *layout = g_hash_table_lookup(writer->by_type, type);
    if (layout)
        return layout;
    layout = g_new(Layout, 1);
    *layout = layout_begin();
    for (unsigned figure = 0; figure < ACTOR_FIGURES; figure++)
        layout_add(layout, figure, actor_figure_name(type, figure).path);
    layout_end(layout);
    g_hash_table_insert(writer->by_type, (ActorType *)type, layout);
    return layout;
}

static void put(Writer *writer, const char *text)
{
    g_string_append(writer->text, text);
}

static void flush(Writer *writer)
{
    (void)fwrite(writer->text->str, 1, writer->text->len, writer->stream);
    g_string_truncate(writer->text, 0);
}

static void put_number(Writer *writer, const char *before, double number)
{
    char digits[TEXT_EXACT_SIZE + 1] = "null";
    if (isfinite(number))
        *text_put_exact(digits, number) = '\0';
    put(writer, before);
    put(writer, digits);
}

static int append_dumped(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

/* Releases `value`. */
static void put_value(Writer *writer, const char *before, json_t *value)
{
    put(writer, before);
    json_dump_callback(value, append_dumped, writer->text,
                       JSON_ENCODE_ANY | JSON_REAL_PRECISION(DBL_DIG));
    json_decref(value);
}

json_t *json_figure(double figure)
{
    return isfinite(figure) ? json_real(figure) : json_null();
}

json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

static void put_figures(Writer *writer, const Layout *layout, const double *figures)
{
    for (unsigned i = 0; i < layout->count; i++)
        put_number(writer, layout->before->pdata[i], figures[layout->figures[i]]);
    put(writer, layout->before->pdata[layout->count]);
    put(writer, "}");
    if (writer->text->len >= FLUSH_SIZE)
        flush(writer);
}

static void put_groups(Writer *writer, const Results *results)
{
    g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    put(writer, ",\n \"groups\": {");
    for (guint i = 0; i < results->groups->len; i++) {
        const PartsResult *group = &g_array_index(results->groups, PartsResult, i);
        GString *key = g_string_new(NULL);
        g_autofree char *name = label_name(group->label);
        /* The number 1 and the text "1" are two labels. */
        for (g_string_assign(key, name); g_hash_table_contains(used, key->str);)
            g_string_append_c(key, '\'');
        put_value(writer, i ? ",\n  " : "\n  ", json_text(key->str));
        g_hash_table_add(used, g_string_free(key, false));
        put(writer, ": {");
        put_figures(writer, &writer->parts, group->figures);
    }
    put(writer, "}");
}

static void put_actors(Writer *writer, const Results *results, bool with_types)
{
    const uint32_t count = writer->actors ? writer->actors->count : results->model->actor_count;
    put(writer, ",\n \"actors\": {");
    for (uint32_t i = 0; i < count; i++) {
        const ActorId id = writer->actors ? writer->actors->ids[i] : i;
        const ActorInfo *info = &results->model->actors[id];
        put_value(writer, i ? ",\n  " : "\n  ", json_text(info->name));
        put(writer, ": {");
        if (with_types) {
            put(writer, "\"type\": \"");
            put(writer, info->group->type->name);
            put(writer, "\", ");
        }
        put_figures(writer, actor_layout(writer, info->group->type), results->actors[id].figures);
    }
    put(writer, "}");
}

static void put_all_figures(Writer *writer, const Results *results, bool with_types)
{
    put(writer, ",\n \"parts\": {");
    put_figures(writer, &writer->parts, results->parts.figures);
    if (results->model->run.group_by)
        put_groups(writer, results);
    put_actors(writer, results, with_types);
}

static void put_deadlock(Writer *writer, const Results *results)
{
    put_number(writer, ",\n \"deadlock\": {\"time\": ", time_seconds(results->deadlock_time));
    json_t *names = json_array();
    for (guint i = 0; i < results->deadlock->len; i++) {
        const ActorId id = g_array_index(results->deadlock, ActorId, i);
        json_array_append_new(names, json_text(results->model->actors[id].name));
    }
    put_value(writer, ", \"actors\": ", names);
    if (results->replications > 1) {
        put_number(writer, ", \"replication\": ", results->deadlock_replication + 1);
        put_number(writer, ", \"replications\": ", results->deadlocks);
    }
    put(writer, "}");
}

static void put_findings(Writer *writer, const Results *results)
{
    const Model *model = results->model;
    const ActorId bottleneck = results_bottleneck(results);
    if (bottleneck != ACTOR_NONE) {
        put_value(writer,
                  ",\n \"bottleneck\": {\"actor\": ", json_text(model->actors[bottleneck].name));
        put_number(writer, ", \"method\": \"utilisation\", \"utilisation\": ",
                   results_utilisation(&results->actors[bottleneck]));
        put(writer, "}");
    }
    json_t *growing = json_array();
    for (ActorId id = 0; id < model->actor_count; id++)
        if (results_growing(&results->actors[id]))
            json_array_append_new(growing, json_text(model->actors[id].name));
    put_value(writer, ",\n \"growing\": ", growing);
}

json_t *effort_to_json(const Effort *effort, uint64_t seed)
{
    return json_pack(
        "{sI sI sI sI sI sI sf sf sI ss}", "processes", (json_int_t)effort->processes, "threads",
        (json_int_t)effort->threads, "events", (json_int_t)effort->events, "messages",
        (json_int_t)effort->messages, "null_messages", (json_int_t)effort->null_messages,
        "recoveries", (json_int_t)effort->recoveries, "startup_seconds", effort->startup_seconds,
        "wall_seconds", effort->wall_seconds, "seed", (json_int_t)seed, "version", TAKT_VERSION);
}

static void put_results(Writer *writer, const Results *results)
{
    put_number(writer, "{\"time\": ", results->time);
    put_value(writer, ", \"end\": ", json_string(end_names[results->end]));
    put_value(writer, ", \"partial\": ", json_boolean(results->end == END_INTERRUPTED));
    put_number(writer, ", \"warmup\": ", results->warmup < 0 ? NAN : time_seconds(results->warmup));
    if (results->warmup_unsettled)
        put(writer, ", \"warmup_unsettled\": true");
    put_number(writer, ", \"replications\": ", results->replications);
    if (results->deadlocks)
        put_deadlock(writer, results);
    put_findings(writer, results);
    put_all_figures(writer, results, true);
    if (results->intervals) {
        put_number(writer, ",\n \"intervals\": {\"time\": ", results->intervals->time);
        put_all_figures(writer, results->intervals, false);
        put(writer, "}");
    }
    json_t *run = effort_to_json(&results->effort, results->seed);
    if (results->pacing)
        json_object_update(run, results->pacing);
    put_value(writer, ",\n \"run\": ", run);
    put(writer, "}\n");
}

static void write_json(const Results *results, const ActorList *actors, FILE *stream)
{
    Writer writer = {stream, g_string_new(NULL), actors, parts_layout(results),
                     g_hash_table_new_full(NULL, NULL, NULL, layout_free)};
    put_results(&writer, results);
    flush(&writer);
    g_string_free(writer.text, true);
    g_ptr_array_unref(writer.parts.before);
    g_hash_table_unref(writer.by_type);
}

void results_write_json(const Results *results, FILE *stream)
{
    write_json(results, NULL, stream);
}

json_t *results_to_json(const Results *results, const ActorList *actors)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    write_json(results, actors, stream);
    (void)fclose(stream);
    json_t *tree = json_loadb(text, size, 0, NULL);
    free(text);
    return tree;
}
