#include "report/sweep.h"

#include "report/summary.h"
#include "report/table.h"

#include <inttypes.h>

static const char *shortened(const char *path)
{
    const bool plain = g_str_has_prefix(path, "actors.") || g_str_has_prefix(path, "parts.");
    return plain ? strchr(path, '.') + 1 : path;
}

static const char *remark(const Point *point, const Point *best)
{
    if (point->error)
        return "failed";
    if (point->end == END_DEADLOCK)
        return "deadlock";
    if (point_is_overloaded(point))
        return "overloaded";
    const bool close = fabs(point->difference.mean) <= point->difference.half_width;
    return close && point != best ? "no clear difference" : "";
}

static void add_estimate(Table *table, Measure measure, Estimate estimate)
{
    const Brief brief = text_measured(measure, estimate.mean, estimate.half_width);
    (isnan(estimate.mean) ? table_add_minor : table_add)(table, brief.text);
}

static bool replications_differ(const Sweep *sweep, const GArray *order)
{
    const Point *best = &sweep->points[g_array_index(order, uint32_t, 0)];
    for (guint i = 1; i < order->len; i++) {
        const Point *point = &sweep->points[g_array_index(order, uint32_t, i)];
        if (!point->error && point->replications != best->replications)
            return true;
    }
    return false;
}

static void append_table(GString *out, const Sweep *sweep, const GArray *order,
                         uint32_t figure_count, uint32_t most_rows)
{
    const Grid *grid = sweep->grid;
    g_autoptr(Table) table = table_new();
    table_add_number_column(table, "rank");
    for (uint32_t axis = 0; axis < grid->axis_count; axis++)
        table_add_text_column(table, shortened(grid->axes[axis].path));
    table_add_number_column(table, shortened(sweep->figures[0]));
    table_add_number_column(table, "minus the best");
    for (uint32_t figure = 1; figure < figure_count; figure++)
        table_add_number_column(table, shortened(sweep->figures[figure]));
    table_add_number_column(table, "replications");
    table_add_text_column(table, "");

    const Point *best = &sweep->points[g_array_index(order, uint32_t, 0)];
    const bool differ = replications_differ(sweep, order);
    for (guint row = 0; row < MIN(order->len, most_rows); row++) {
        const uint32_t index = g_array_index(order, uint32_t, row);
        const Point *point = &sweep->points[index];
        table_add(table, point->rank ? text_number(point->rank).text : "-");
        for (uint32_t axis = 0; axis < grid->axis_count; axis++)
            table_add(table, grid_value(grid, index, axis));
        add_estimate(table, sweep->measures[0], point->estimates[0]);
        add_estimate(table, sweep->measures[0], row ? point->difference : (Estimate){NAN, NAN});
        for (uint32_t figure = 1; figure < figure_count; figure++)
            add_estimate(table, sweep->measures[figure], point->estimates[figure]);
        table_add(table, differ ? text_number(point->replications).text : "");
        table_add(table, remark(point, best));
    }
    table_append_to(table, out);
    if (order->len > most_rows)
        g_string_append_printf(out, "and %s more\n", text_number(order->len - most_rows).text);
}

static void append_legend(GString *out, const Sweep *sweep, const GArray *order)
{
    const Point *best = &sweep->points[g_array_index(order, uint32_t, 0)];
    g_string_append_c(out, '\n');
    if (!best->rank && !best->error && best->end != END_DEADLOCK)
        g_string_append(
            out, "No point has a value of the figure to rank by; name another with --rank.\n");
    if (best->replications > 1 && !replications_differ(sweep, order))
        g_string_append_printf(out, "Means of %s replications. ",
                               text_number(best->replications).text);
    g_string_append(out, best->replications > 1
                             ? "± gives the 95% interval; differences are paired.\n"
                             : "Each point ran once; add --replications 10 for intervals.\n");
    for (guint i = 0; i < order->len; i++) {
        if (point_is_overloaded(&sweep->points[g_array_index(order, uint32_t, i)])) {
            g_string_append(out, "At an overloaded point a queue grows without end, so its flow "
                                 "times only reflect the run's length.\n");
            break;
        }
    }
}

char *sweep_summary(const Sweep *sweep, uint32_t figure_count, uint32_t most_rows)
{
    GString *out = g_string_new(NULL);
    const uint32_t total = sweep->grid->point_count;
    if (sweep->done < total)
        g_string_append_printf(out, "Interrupted: these results are partial.\n%s of ",
                               text_number(sweep->done).text);
    g_string_append_printf(out, "%s point%s with seed %" PRIu64 ", ranked by the %s ",
                           text_number(total).text, total == 1 ? "" : "s", sweep->scenario->seed,
                           sweep->most_is_best ? "highest" : "lowest");
    text_append_safe(out, sweep->figures[0], false);
    g_string_append(out, ".\n");
    g_autoptr(GArray) order = sweep_order(sweep);
    if (order->len > 0) {
        append_table(out, sweep, order, figure_count, most_rows);
        append_legend(out, sweep, order);
    }
    effort_append_summary(out, &sweep->effort);
    return g_string_free(out, false);
}
