#include "report/page.h"

#include "embedded/chart_min_js.h"
#include "embedded/dagre_min_js.h"
#include "embedded/page_base_js.h"
#include "embedded/page_css.h"
#include "embedded/page_diagram_js.h"
#include "embedded/page_gantt_js.h"
#include "embedded/page_html.h"
#include "embedded/page_run_js.h"
#include "embedded/page_sweep_js.h"
#include "model/decode.h"
#include "report/diagram.h"
#include "report/page_parts.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* With the Gantt chart and the libraries, these keep a page under 10 MB. */
    FIGURE_BYTES = 5000000,
    BYTES_PER_ACTOR = 440,
    FILE_BYTES = 1500000,
    LIST_LIMIT = 200,
    HISTOGRAM_BINS = 64,
};

/* With no `<` in the JSON, no text of the user's can end the script element that holds it. */
#define BRACKET "\\u003c"

struct Page {
    Observer observer;
    const Scenario *scenario;
    Curves *curves;
    Gantt *gantt;
    LateOrders *late;
    json_t *data;
};

static void take_rows(Observer *observer, const TraceRow *rows, size_t count)
{
    if (!gantt_add(((Page *)observer)->gantt, rows, count))
        observer->trace = 0;
}

static void take_outcomes(Observer *observer, const Outcome *outcomes, size_t count)
{
    late_orders_add(((Page *)observer)->late, outcomes, count);
}

static Time next_sample(Observer *observer)
{
    return curves_next_sample(((Page *)observer)->curves);
}

static void take_sample(Observer *observer, const Figures *figures)
{
    curves_add(((Page *)observer)->curves, figures);
}

/* Bins are a power of two wide, so each of the kernel's buckets lies within one. A thin tail is
 * left out, or it would squeeze all else into a few bins. */
static json_t *histogram_to_json(const PartFigures *parts)
{
    if (part_figures_measured(parts) == 0)
        return json_null();
    const Time longest = part_figures_percentile(parts, 0.995);
    Time width = 1;
    while (longest / width >= HISTOGRAM_BINS)
        width *= 2;
    const Time beyond = longest / width + 1;
    uint64_t counts[HISTOGRAM_BINS + 1] = {0};
    for (uint32_t i = 0; i < parts->bucket_count; i++)
        counts[MIN(parts->buckets[i].largest / width, beyond)] += parts->buckets[i].count;
    json_t *bins = json_array();
    for (Time bin = 0; bin < beyond; bin++)
        json_array_append_new(bins, json_integer((json_int_t)counts[bin]));
    return json_pack("{sf so sI}", "width", time_seconds(width), "counts", bins, "beyond",
                     (json_int_t)counts[beyond]);
}

static void finish(Observer *observer, Engine *engine, const Figures *figures)
{
    (void)engine;
    Page *page = (Page *)observer;
    if (!figures)
        return;
    json_object_set_new(page->data, "curves", curves_to_json(page->curves, figures));
    json_object_set_new(page->data, "gantt", gantt_to_json(page->gantt, figures->time));
    json_object_set_new(page->data, "histogram", histogram_to_json(&figures->parts));
    if (page->late)
        json_object_set_new(page->data, "late", late_orders_to_json(page->late, figures->time));
}

Page *page_new(const Scenario *scenario)
{
    const Model *model = scenario->model;
    Page *page = g_new(Page, 1);
    *page = (Page){.scenario = scenario,
                   .curves = curves_new(model),
                   .gantt = gantt_new(model),
                   .late = late_orders_new(model),
                   .data = json_object()};
    page->observer = (Observer){.trace = TRACE_STATES,
                                .rows = take_rows,
                                .outcomes = page->late ? take_outcomes : NULL,
                                .next_sample = next_sample,
                                .sample = take_sample,
                                .finish = finish};
    take_rows(&page->observer, NULL, 0);
    return page;
}

void page_free(Page *page)
{
    curves_free(page->curves);
    gantt_free(page->gantt);
    g_clear_pointer(&page->late, late_orders_free);
    json_decref(page->data);
    g_free(page);
}

Observer *page_observer(Page *page)
{
    return &page->observer;
}

/* Null for a file that is too large, or is not text. */
static json_t *file_text(GBytes *content, size_t *room)
{
    g_autoptr(GBytes) text =
        g_bytes_get_size(content) <= *room ? decode_text(content, "", NULL) : NULL;
    if (!text)
        return json_null();
    gsize length = 0;
    const char *bytes = g_bytes_get_data(text, &length);
    json_t *string = json_stringn_nocheck(length ? bytes : "", length);
    size_t size = json_dumpb(string, NULL, 0, JSON_ENCODE_ANY);
    for (gsize i = 0; i < length; i++)
        size += bytes[i] == '<' ? strlen(BRACKET) - 1 : 0;
    if (size > *room) {
        json_decref(string);
        return json_null();
    }
    *room -= size;
    return string;
}

/* Reports get passed around, so they show no folder, and no addresses from an equipment file. */
static json_t *origin_to_json(const ModelRequest *request)
{
    json_t *files = json_array();
    size_t room = FILE_BYTES;
    for (guint i = 0; i < MIN(model_files_count(request->files), LIST_LIMIT); i++) {
        const char *path = model_files_path(request->files, i);
        GBytes *content = model_files_content(request->files, i);
        g_autofree char *name = g_path_get_basename(path);
        if (g_strcmp0(path, request->equipment_path) != 0)
            json_array_append_new(files, json_pack("{so sI so}", "name", json_text(name), "size",
                                                   (json_int_t)g_bytes_get_size(content), "text",
                                                   file_text(content, &room)));
    }
    json_t *overrides = json_array();
    for (const char *const *each = request->overrides; each && *each; each++)
        json_array_append_new(overrides, json_text(*each));
    g_autofree char *name = g_path_get_basename(request->path);
    return json_pack("{so so si so}", "name", json_text(name), "files", files, "more_files",
                     MAX((int)model_files_count(request->files) - LIST_LIMIT, 0), "overrides",
                     overrides);
}

static int put_json(const char *bytes, size_t size, void *stream)
{
    for (const char *bracket; (bracket = memchr(bytes, '<', size));) {
        (void)fwrite(bytes, 1, (size_t)(bracket - bytes), stream);
        (void)fputs(BRACKET, stream);
        size -= (size_t)(bracket + 1 - bytes);
        bytes = bracket + 1;
    }
    (void)fwrite(bytes, 1, size, stream);
    return 0;
}

/* `scripts` ends with NULL. */
static void put_page(json_t *data, const ModelRequest *request, uint64_t seed,
                     const char *const *scripts, FILE *stream)
{
    json_object_set_new(data, "origin", origin_to_json(request));
    /* As text, because JavaScript would round a large one. */
    json_object_set_new(data, "seed", json_sprintf("%" PRIu64, seed));
    fprintf(stream, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">",
            page_html, page_css);
    json_dump_callback(data, put_json, stream, JSON_COMPACT);
    (void)fputs("</script>\n", stream);
    for (; *scripts; scripts++)
        fprintf(stream, "<script>\n%s</script>\n", *scripts);
}

/* Keeps the first entries of an array or an object, and returns how many it had. */
static json_int_t shorten(json_t *list, size_t limit)
{
    const size_t size = json_array_size(list) + json_object_size(list);
    while (json_array_size(list) > limit)
        json_array_remove(list, json_array_size(list) - 1);
    size_t index = 0;
    const char *key = NULL;
    json_t *value = NULL;
    void *spare = NULL;
    json_object_foreach_safe(list, spare, key, value)
    {
        if (index++ >= limit)
            json_object_del(list, key);
    }
    return (json_int_t)size;
}

static json_t *pick_results(const Results *results, json_t *order)
{
    const Model *model = results->model;
    size_t name_bytes = 0;
    for (ActorId id = 0; id < model->actor_count; id++)
        name_bytes += strlen(model->actors[id].name);
    const size_t each = BYTES_PER_ACTOR + 2 * name_bytes / MAX(model->actor_count, 1);
    g_autoptr(GArray) ids = diagram_pick(
        model, 0, FIGURE_BYTES / each / (results->intervals ? 2 : 1), results_bottleneck(results));
    /* JavaScript puts the keys that look like numbers first. */
    for (guint i = 0; i < ids->len; i++)
        json_array_append_new(order, json_text(model->actors[g_array_index(ids, ActorId, i)].name));
    return results_to_json(results, &(ActorList){ids->len, (const ActorId *)ids->data, NULL});
}

void page_write(Page *page, const Results *results, FILE *stream)
{
    json_t *order = json_array();
    json_t *figures = pick_results(results, order);
    shorten(json_object_get(json_object_get(figures, "intervals"), "groups"), LIST_LIMIT);
    json_t *deadlocked = json_object_get(json_object_get(figures, "deadlock"), "actors");
    json_object_set_new(page->data, "counts",
                        json_pack("{si sI sI sI}", "actors", (int)results->model->actor_count,
                                  "groups", shorten(json_object_get(figures, "groups"), LIST_LIMIT),
                                  "growing",
                                  shorten(json_object_get(figures, "growing"), LIST_LIMIT),
                                  "deadlock", shorten(deadlocked, LIST_LIMIT)));
    json_object_set_new(page->data, "results", figures);
    json_object_set_new(page->data, "actors", order);
    json_object_set_new(page->data, "diagram", diagram_to_json(results));
    put_page(page->data, &page->scenario->request, results->seed,
             (const char *const[]){chart_min_js, dagre_min_js, page_base_js, page_diagram_js,
                                   page_gantt_js, page_run_js, NULL},
             stream);
}

void page_write_sweep(json_t *sweep, const ModelRequest *request, FILE *stream)
{
    const json_t *points = json_object_get(sweep, "points");
    size_t bytes = 1;
    for (size_t i = 0; i < json_array_size(points); i++)
        bytes += json_dumpb(json_array_get(points, i), NULL, 0, JSON_COMPACT);
    /* Of too many, the best by rank. */
    const size_t limit = json_array_size(points) * FIGURE_BYTES / bytes;
    json_t *kept = json_array();
    for (size_t i = 0; i < json_array_size(points); i++) {
        json_t *point = json_array_get(points, i);
        const double rank = json_number_value(json_object_get(point, "rank"));
        if (bytes <= FIGURE_BYTES ||
            (rank >= 1 && rank <= (double)limit && json_array_size(kept) < limit))
            json_array_append(kept, point);
    }
    json_t *shown = json_copy(sweep);
    json_object_set_new(shown, "points", kept);
    json_t *data =
        json_pack("{so sI}", "sweep", shown, "point_count", (json_int_t)json_array_size(points));
    const json_t *seed = json_object_get(json_object_get(sweep, "run"), "seed");
    put_page(data, request, (uint64_t)json_integer_value(seed),
             (const char *const[]){chart_min_js, page_base_js, page_sweep_js, NULL}, stream);
    json_decref(data);
}
