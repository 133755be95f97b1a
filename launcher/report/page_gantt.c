#include "report/diagram.h"
#include "report/page_parts.h"

/* Rows of machines that have no lane take time too, so they have a limit of their own. */
enum { LANE_LIMIT = 100, BAR_LIMIT = 40000, ROW_LIMIT = 400000 };

/* It lasts until the next one of its lane. */
typedef struct {
    Time start;
    uint64_t part_number;
    ActorId part_source;
    uint32_t share;
} Bar;

struct Gantt {
    const Model *model;
    GArray *machines; /* ActorId */
    GArray **lanes;   /* by ActorId: Bar, or NULL */
    uint32_t bars, rows;
    Time full; /* since when, or TIME_NEVER */
};

Gantt *gantt_new(const Model *model)
{
    Gantt *gantt = g_new(Gantt, 1);
    *gantt = (Gantt){.model = model,
                     .machines = diagram_pick(model, TRAIT_SHARES, LANE_LIMIT, ACTOR_NONE),
                     .lanes = g_new0(GArray *, model->actor_count),
                     .full = TIME_NEVER};
    for (guint i = 0; i < gantt->machines->len; i++)
        gantt->lanes[g_array_index(gantt->machines, ActorId, i)] =
            g_array_new(false, false, sizeof(Bar));
    return gantt;
}

void gantt_free(Gantt *gantt)
{
    for (guint i = 0; i < gantt->machines->len; i++)
        g_array_unref(gantt->lanes[g_array_index(gantt->machines, ActorId, i)]);
    g_array_unref(gantt->machines);
    g_free(gantt->lanes);
    g_free(gantt);
}

static void add_bar(Gantt *gantt, GArray *lane, const TraceRow *row)
{
    const bool has_part = row->part_number != 0 && row->peer != SHARE_IDLE;
    const Bar bar = {row->stamp.time, has_part ? row->part_number : 0,
                     has_part ? row->part_source : 0, row->peer};
    if (lane->len > 0 && g_array_index(lane, Bar, lane->len - 1).start == bar.start) {
        g_array_set_size(lane, lane->len - 1);
        gantt->bars--;
    }
    const Bar *last = lane->len > 0 ? &g_array_index(lane, Bar, lane->len - 1) : NULL;
    if (last && last->share == bar.share && last->part_number == bar.part_number &&
        last->part_source == bar.part_source)
        return;
    g_array_append_val(lane, bar);
    gantt->bars++;
}

bool gantt_add(Gantt *gantt, const TraceRow *rows, size_t count)
{
    for (size_t i = 0; i < count && gantt->full == TIME_NEVER; i++) {
        if (rows[i].event != TRACE_STATE)
            continue;
        if (gantt->bars == BAR_LIMIT || gantt->rows++ == ROW_LIMIT)
            gantt->full = rows[i].stamp.time;
        else if (gantt->lanes[rows[i].actor])
            add_bar(gantt, gantt->lanes[rows[i].actor], &rows[i]);
    }
    return gantt->full == TIME_NEVER && gantt->machines->len > 0;
}

/* Four numbers for each bar: start, share, the source's key in `sources`, and the part's number. */
static json_t *lane_to_json(const Gantt *gantt, ActorId machine, json_t *sources)
{
    const GArray *lane = gantt->lanes[machine];
    json_t *numbers = json_array();
    for (guint i = 0; i < lane->len; i++) {
        const Bar *bar = &g_array_index(lane, Bar, i);
        const json_int_t fields[] = {bar->start, bar->share, bar->part_source,
                                     (json_int_t)bar->part_number};
        for (size_t field = 0; field < G_N_ELEMENTS(fields); field++)
            json_array_append_new(numbers, json_integer(fields[field]));
        char key[16];
        g_snprintf(key, sizeof key, "%u", bar->part_source);
        if (!json_object_get(sources, key))
            json_object_set_new(sources, key,
                                json_text(gantt->model->actors[bar->part_source].name));
    }
    return json_pack("{so so}", "name", json_text(gantt->model->actors[machine].name), "bars",
                     numbers);
}

json_t *gantt_to_json(const Gantt *gantt, Time end)
{
    json_t *lanes = json_array();
    json_t *sources = json_object();
    for (guint i = 0; i < gantt->machines->len; i++)
        json_array_append_new(
            lanes, lane_to_json(gantt, g_array_index(gantt->machines, ActorId, i), sources));
    return json_pack("{so si so sf sf}", "lanes", lanes, "machine_count",
                     (int)diagram_count_machines(gantt->model), "sources", sources, "end",
                     time_seconds(MIN(end, gantt->full)), "run_end", time_seconds(end));
}
