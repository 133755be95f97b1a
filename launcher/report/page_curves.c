#include "report/diagram.h"
#include "report/page_parts.h"

enum {
    /* A sample looks at every actor, so a large model gets fewer. Both are even. */
    POINTS = 256,
    POINTS_IF_LARGE = 64,
    LARGE_MODEL = 1000,
    FIRST_STEP = TIME_SECOND / 20,
    /* With `until`, the grid starts this much finer, in case the run is interrupted. */
    HEAD_START = 16,
    CURVES_SHOWN = 6,
};

typedef struct {
    const Group *group;
    double area;   /* at the last sample */
    double total;  /* of all `means` */
    double *means; /* over the step before each point */
} Curve;

struct Curves {
    Time step;
    Time last, since; /* of the last sample */
    uint32_t count, capacity;
    double *times, *in_system;
    GArray *queues; /* Curve */
};

Curves *curves_new(const Model *model)
{
    Curves *curves = g_new0(Curves, 1);
    const uint32_t capacity = model->actor_count > LARGE_MODEL ? POINTS_IF_LARGE : POINTS;
    const Time until = model->run.until;
    curves->capacity = capacity;
    /* Rounded up, so that the grid is not full, and halved, just before the end. */
    curves->step = until == TIME_NEVER ? FIRST_STEP : until / capacity / HEAD_START + 1;
    curves->times = g_new(double, capacity + 1);
    curves->in_system = g_new(double, capacity + 1);
    curves->queues = g_array_new(false, false, sizeof(Curve));
    for (uint32_t i = 0; i < model->group_count; i++) {
        if (diagram_is_queue(&model->groups[i], UINT64_MAX)) {
            const Curve curve = {.group = &model->groups[i], .means = g_new(double, capacity + 1)};
            g_array_append_val(curves->queues, curve);
        }
    }
    return curves;
}

void curves_free(Curves *curves)
{
    for (guint i = 0; i < curves->queues->len; i++)
        g_free(g_array_index(curves->queues, Curve, i).means);
    g_array_unref(curves->queues);
    g_free(curves->times);
    g_free(curves->in_system);
    g_free(curves);
}

Time curves_next_sample(const Curves *curves)
{
    const Time next = (curves->last / curves->step + 1) * curves->step;
    return next < TIME_LIMIT ? next : TIME_NEVER;
}

static void add_point(Curves *curves, const Figures *figures)
{
    /* Areas start again from 0 after the warm-up. */
    const bool was_reset = figures->since != curves->since;
    const double span = time_seconds(figures->time - MAX(curves->last, figures->since));
    for (guint i = 0; i < curves->queues->len; i++) {
        Curve *curve = &g_array_index(curves->queues, Curve, i);
        double area = 0;
        double content = 0;
        for (uint32_t member = 0; member < curve->group->members.count; member++) {
            area += figures->actors[curve->group->members.ids[member]].area;
            content += (double)figures->actors[curve->group->members.ids[member]].content;
        }
        const double gain = area - (was_reset ? 0 : curve->area);
        curve->means[curves->count] = span > 0 ? gain / span : content;
        curve->total += gain;
        curve->area = area;
    }
    curves->times[curves->count] = time_seconds(figures->time);
    curves->in_system[curves->count++] = (double)figures->parts.in_system;
    curves->last = figures->time;
    curves->since = figures->since;
}

void curves_add(Curves *curves, const Figures *figures)
{
    add_point(curves, figures);
    if (curves->count < curves->capacity)
        return;
    curves->step *= 2;
    curves->count /= 2;
    for (uint32_t point = 0; point < curves->count; point++) {
        curves->times[point] = curves->times[2 * point + 1];
        curves->in_system[point] = curves->in_system[2 * point + 1];
        for (guint i = 0; i < curves->queues->len; i++) {
            double *means = g_array_index(curves->queues, Curve, i).means;
            means[point] = (means[2 * point] + means[2 * point + 1]) / 2;
        }
    }
}

static json_t *numbers_to_json(const double *numbers, uint32_t count)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(array, json_figure(numbers[i]));
    return array;
}

static int longest_first(gconstpointer first, gconstpointer second)
{
    const double a = ((const Curve *)first)->total;
    const double b = ((const Curve *)second)->total;
    return (a < b) - (a > b);
}

json_t *curves_to_json(Curves *curves, const Figures *final)
{
    if (final->time > curves->last)
        add_point(curves, final);
    g_array_sort(curves->queues, longest_first);
    json_t *queues = json_array();
    int used = 0;
    for (guint i = 0; i < curves->queues->len; i++) {
        const Curve *curve = &g_array_index(curves->queues, Curve, i);
        const uint64_t most = final->actors[curve->group->members.ids[0]].max_content;
        if (curve->total > 0 && diagram_is_queue(curve->group, most) && used++ < CURVES_SHOWN)
            json_array_append_new(queues,
                                  json_pack("{so so}", "name", json_text(curve->group->name),
                                            "means", numbers_to_json(curve->means, curves->count)));
    }
    return json_pack("{so so so si}", "times", numbers_to_json(curves->times, curves->count),
                     "in_system", numbers_to_json(curves->in_system, curves->count), "queues",
                     queues, "queue_count", used);
}
