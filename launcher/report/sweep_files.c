#include "report/sweep.h"

#include "report/json.h"

static const char *end_of(const Point *point)
{
    return point->error ? "failed" : end_names[point->end];
}

/* Due dates are left out where no part has one, as in the JSON of a run. */
static GArray *figures_in_use(const Sweep *sweep)
{
    bool has_due = false;
    const char *on_time = "parts.due.on_time";
    for (uint32_t figure = 0; figure < sweep->figure_count; figure++)
        for (uint32_t i = 0; g_str_equal(sweep->figures[figure], on_time) && i < sweep->done; i++)
            has_due |= !isnan(sweep->points[i].estimates[figure].mean);
    GArray *used = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t figure = 0; figure < sweep->figure_count; figure++)
        if (has_due || figure == 0 || !g_str_has_prefix(sweep->figures[figure], "parts.due."))
            g_array_append_val(used, figure);
    return used;
}

static void put_number(GString *row, double number)
{
    char digits[TEXT_EXACT_SIZE];
    g_string_append_c(row, ',');
    if (isfinite(number))
        g_string_append_len(row, digits, text_put_exact(digits, number) - digits);
}

static void put_estimate(GString *row, Estimate estimate)
{
    put_number(row, estimate.mean);
    put_number(row, estimate.half_width);
}

static void put_header(GString *row, const Sweep *sweep, const GArray *figures)
{
    for (uint32_t axis = 0; axis < sweep->grid->axis_count; axis++) {
        text_append_cell(row, sweep->grid->axes[axis].path);
        g_string_append_c(row, ',');
    }
    g_string_append(row, "end,replications,overloaded,rank,difference,difference.half_width");
    for (guint i = 0; i < figures->len; i++) {
        const char *path = sweep->figures[g_array_index(figures, uint32_t, i)];
        g_autofree char *width = g_strconcat(path, ".half_width", NULL);
        text_append_cell(g_string_append_c(row, ','), path);
        text_append_cell(g_string_append_c(row, ','), width);
    }
}

static void put_point(GString *row, const Sweep *sweep, uint32_t index, const GArray *figures)
{
    const Point *point = &sweep->points[index];
    for (uint32_t axis = 0; axis < sweep->grid->axis_count; axis++) {
        text_append_cell(row, grid_value(sweep->grid, index, axis));
        g_string_append_c(row, ',');
    }
    g_string_append_printf(row, "%s,%u,%s", end_of(point), point->replications,
                           point_is_overloaded(point) ? "true" : "false");
    put_number(row, point->rank ? (double)point->rank : NAN);
    put_estimate(row, point->difference);
    for (guint i = 0; i < figures->len; i++)
        put_estimate(row, point->estimates[g_array_index(figures, uint32_t, i)]);
}

void sweep_write_csv(const Sweep *sweep, FILE *stream)
{
    g_autoptr(GArray) figures = figures_in_use(sweep);
    g_autoptr(GString) row = g_string_new(NULL);
    put_header(row, sweep, figures);
    (void)fprintf(stream, "%s\n", row->str);
    for (uint32_t index = 0; index < sweep->done; index++) {
        put_point(g_string_truncate(row, 0), sweep, index, figures);
        (void)fprintf(stream, "%s\n", row->str);
    }
}

static json_t *point_to_json(const Sweep *sweep, uint32_t index, const GArray *figures)
{
    const Point *point = &sweep->points[index];
    json_t *values = json_object();
    for (uint32_t axis = 0; axis < sweep->grid->axis_count; axis++)
        json_object_set_new(values, sweep->grid->axes[axis].path,
                            json_text(grid_value(sweep->grid, index, axis)));
    json_t *means = json_object();
    json_t *widths = json_object();
    for (guint i = 0; i < figures->len; i++) {
        const uint32_t figure = g_array_index(figures, uint32_t, i);
        const Estimate estimate = point->estimates[figure];
        json_object_set_new(means, sweep->figures[figure], json_figure(estimate.mean));
        json_object_set_new(widths, sweep->figures[figure], json_figure(estimate.half_width));
    }
    return json_pack(
        "{so ss sI sb so so so s{so so} so*}", "values", values, "end", end_of(point),
        "replications", (json_int_t)point->replications, "overloaded", point_is_overloaded(point),
        "rank", point->rank ? json_integer(point->rank) : json_null(), "mean", means, "half_width",
        widths, "difference", "mean", json_figure(point->difference.mean), "half_width",
        json_figure(point->difference.half_width), "error",
        point->error ? json_text(point->error->message) : NULL);
}

json_t *sweep_to_json(const Sweep *sweep)
{
    static const char *const measure_names[] = {[MEASURE_COUNT] = "count",
                                                [MEASURE_SHARE] = "share",
                                                [MEASURE_SECONDS] = "seconds",
                                                [MEASURE_RATE] = "rate"};
    g_autoptr(GArray) figures = figures_in_use(sweep);
    json_t *axes = json_array();
    for (uint32_t axis = 0; axis < sweep->grid->axis_count; axis++)
        json_array_append_new(axes, json_text(sweep->grid->axes[axis].path));
    json_t *paths = json_array();
    json_t *measures = json_object();
    for (guint i = 0; i < figures->len; i++) {
        const uint32_t figure = g_array_index(figures, uint32_t, i);
        json_array_append_new(paths, json_text(sweep->figures[figure]));
        json_object_set_new(measures, sweep->figures[figure],
                            json_string(measure_names[sweep->measures[figure]]));
    }
    json_t *points = json_array();
    for (uint32_t index = 0; index < sweep->done; index++)
        json_array_append_new(points, point_to_json(sweep, index, figures));
    json_t *run = effort_to_json(&sweep->effort, sweep->scenario->seed);
    json_object_set_new(run, "simulation_seconds", json_real(sweep->simulation_seconds));
    return json_pack("{so so so s{so ss} so so}", "vary", axes, "figures", paths, "measures",
                     measures, "rank", "figure", json_text(sweep->figures[0]), "best",
                     sweep->most_is_best ? "max" : "min", "points", points, "run", run);
}
