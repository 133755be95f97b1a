/* A sweep's points: checking them before, and ranking them after. */
#include "study/sweep.h"

#include "run/memory.h"

static Scenario *load_point(const Sweep *sweep, uint32_t point, GError **error)
{
    g_auto(GStrv) overrides = grid_overrides(sweep->grid, point, sweep->request.overrides);
    ModelRequest request = sweep->request;
    request.overrides = (const char *const *)overrides;
    g_autoptr(GError) mistake = NULL;
    Scenario *scenario = scenario_load(&request, &mistake);
    if (!scenario) {
        g_autofree char *name = grid_describe(sweep->grid, point);
        g_set_error(error, mistake->domain, mistake->code, "%s\n(at the point %s)",
                    mistake->message, name);
    }
    return scenario;
}

/* A figure need not exist at every point: mill-3 may be there in only some. */
static void find_figures(Sweep *sweep, const Model *model, bool *found)
{
    for (uint32_t i = 0; i < sweep->figure_count; i++) {
        Figure figure;
        if (found[i] || !figure_find(model, sweep->figures[i], &figure, NULL))
            continue;
        found[i] = true;
        sweep->measures[i] = figure.name.measure;
        if (i == 0)
            sweep->most_is_best = figure.name.more_is_better;
    }
}

static bool check_points(Sweep *sweep, bool *found, GError **error)
{
    for (uint32_t point = 0; point < sweep->grid->point_count; point++) {
        Scenario *scenario = load_point(sweep, point, error);
        if (!scenario)
            return false;
        find_figures(sweep, scenario->model, found);
        sweep->points[point].replications = scenario->replications;
        sweep->warmup_auto |= scenario->warmup_auto;
        sweep->largest_run = MAX(sweep->largest_run, memory_of_run(scenario->model));
        if (point == 0)
            sweep->scenario = scenario;
        else
            scenario_free(scenario);
    }
    for (uint32_t i = 0; i < sweep->figure_count; i++)
        if (!found[i])
            return figure_find(sweep->scenario->model, sweep->figures[i], &(Figure){0}, error);
    return true;
}

Sweep *sweep_new(const ModelRequest *request, const Grid *grid, const char *const *figures,
                 Best best, GError **error)
{
    Sweep *sweep = g_new0(Sweep, 1);
    sweep->grid = grid;
    sweep->request = *request;
    sweep->request.ignore_equipment = true;
    sweep->figures = g_strdupv((char **)figures);
    sweep->figure_count = g_strv_length(sweep->figures);
    sweep->measures = g_new0(Measure, sweep->figure_count);
    sweep->points = g_new0(Point, grid->point_count);
    bool *found = g_new0(bool, sweep->figure_count);
    const bool sound = check_points(sweep, found, error);
    g_free(found);
    if (!sound) {
        sweep_free(sweep);
        return NULL;
    }
    if (best != BEST_NATURAL)
        sweep->most_is_best = best == BEST_MOST;
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    for (Point *point = sweep->points; point < sweep->points + sweep->grid->point_count; point++) {
        g_clear_error(&point->error);
        g_free(point->estimates);
        g_free(point->samples);
    }
    g_clear_pointer(&sweep->scenario, scenario_free);
    g_strfreev(sweep->figures);
    g_free(sweep->measures);
    g_free(sweep->points);
    g_free(sweep);
}

/* Smaller is better; NAN for a point that cannot be ranked. */
static double score(const Sweep *sweep, uint32_t index)
{
    const Point *point = &sweep->points[index];
    if (point->error || point->end == END_DEADLOCK)
        return NAN;
    return sweep->most_is_best ? -point->estimates[0].mean : point->estimates[0].mean;
}

/* The times of an overloaded point would be worse in any longer run, however good they look. */
static bool flatters(const Sweep *sweep, uint32_t index)
{
    return sweep->measures[0] == MEASURE_SECONDS && !sweep->most_is_best &&
           point_is_overloaded(&sweep->points[index]);
}

static int by_score(const void *a, const void *b, void *sweep)
{
    const uint32_t one = *(const uint32_t *)a;
    const uint32_t other = *(const uint32_t *)b;
    const double first = score(sweep, one);
    const double second = score(sweep, other);
    if (isnan(first) != isnan(second))
        return isnan(first) ? 1 : -1;
    if (flatters(sweep, one) != flatters(sweep, other))
        return flatters(sweep, one) ? 1 : -1;
    return (first > second) - (first < second);
}

GArray *sweep_order(const Sweep *sweep)
{
    GArray *order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t point = 0; point < sweep->grid->point_count; point++)
        if (sweep->points[point].done)
            g_array_append_val(order, point);
    g_array_sort_with_data(order, by_score, (Sweep *)sweep);
    return order;
}

/* Replication k of every point has the same random numbers, so most of the noise cancels. */
static Estimate paired_difference(const Point *point, const Point *best)
{
    Estimator estimator = {0};
    for (uint32_t k = 0; k < MIN(point->replications, best->replications); k++)
        estimator_add(&estimator, point->samples[k] - best->samples[k]);
    return estimator_result(&estimator);
}

void sweep_rank(Sweep *sweep)
{
    g_autoptr(GArray) sorted = sweep_order(sweep);
    const uint32_t *order = (const void *)sorted->data;
    for (uint32_t place = 0; place < sorted->len; place++) {
        Point *point = &sweep->points[order[place]];
        point->difference = (Estimate){NAN, NAN};
        if (isnan(score(sweep, order[place])))
            continue;
        const bool tied = place > 0 && by_score(&order[place - 1], &order[place], sweep) == 0;
        point->rank = tied ? sweep->points[order[place - 1]].rank : place + 1;
        point->difference = paired_difference(point, &sweep->points[order[0]]);
    }
}
