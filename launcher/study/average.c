#include "study/average.h"

#include "study/estimator.h"

typedef struct {
    Datum label;
    Estimator estimators[PARTS_FIGURES];
} PartsEstimator;

typedef struct {
    Estimator estimators[ACTOR_FIGURES];
} ActorEstimator;

struct Average {
    const Model *model;
    uint32_t count;
    End end;
    Estimator time;
    PartsEstimator parts;
    GArray *groups; /* PartsEstimator, sorted by label */
    ActorEstimator *actors;
    GArray *deadlock;
    Time deadlock_time;
    uint32_t deadlock_replication, deadlocks;
    Effort effort;
};

Average *average_new(const Model *model)
{
    Average *average = g_new0(Average, 1);
    average->model = model;
    average->groups = g_array_new(false, false, sizeof(PartsEstimator));
    average->actors = g_new0(ActorEstimator, model->actor_count);
    average->deadlock = g_array_new(false, false, sizeof(ActorId));
    return average;
}

void average_free(Average *average)
{
    g_array_unref(average->groups);
    g_array_unref(average->deadlock);
    g_free(average->actors);
    g_free(average);
}

static void add_each(Estimator *estimators, const double *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        estimator_add(&estimators[i], figures[i]);
}

/* A label that some replications lack had no parts in those. */
static PartsEstimator label_unseen(Datum label, uint32_t replications)
{
    const PartsResult none = parts_result_of_none(label);
    PartsEstimator group = {.label = label};
    for (int i = 0; i < PARTS_FIGURES; i++)
        group.estimators[i].count = isnan(none.figures[i]) ? 0 : replications;
    return group;
}

/* Merges two lists that are sorted by label. */
static void add_groups(Average *average, const GArray *groups)
{
    g_autoptr(GArray) known = average->groups;
    average->groups = g_array_sized_new(false, false, sizeof(PartsEstimator), known->len);
    const PartsEstimator *old = (const void *)known->data;
    const PartsResult *seen = (const void *)groups->data;
    for (guint i = 0, k = 0; i < known->len || k < groups->len;) {
        int order = i < known->len ? -1 : 1;
        if (i < known->len && k < groups->len)
            order = datum_compare(old[i].label, seen[k].label);
        PartsEstimator group = order <= 0 ? old[i++] : label_unseen(seen[k].label, average->count);
        const PartsResult values = order >= 0 ? seen[k++] : parts_result_of_none(group.label);
        add_each(group.estimators, values.figures, PARTS_FIGURES);
        g_array_append_val(average->groups, group);
    }
}

bool average_add(Average *average, const Results *results)
{
    average->end = MAX(average->end, results->end);
    estimator_add(&average->time, results->time);
    add_each(average->parts.estimators, results->parts.figures, PARTS_FIGURES);
    add_groups(average, results->groups);
    for (ActorId id = 0; id < average->model->actor_count; id++)
        add_each(average->actors[id].estimators, results->actors[id].figures, ACTOR_FIGURES);
    if (results->deadlocks && average->deadlocks++ == 0) {
        g_array_append_vals(average->deadlock, results->deadlock->data, results->deadlock->len);
        average->deadlock_time = results->deadlock_time;
        average->deadlock_replication = average->count;
    }
    effort_add(&average->effort, &results->effort);
    average->count++;
    return average->groups->len <= GROUP_BY_LIMIT + 1;
}

static void estimate_each(const Estimator *estimators, size_t count, double *means,
                          double *half_widths)
{
    for (size_t i = 0; i < count; i++) {
        const Estimate estimate = estimator_result(&estimators[i]);
        means[i] = estimate.mean;
        half_widths[i] = estimate.half_width;
    }
}

Results *average_results(const Average *average)
{
    Results *means = results_new(average->model);
    Results *widths = results_new(average->model);
    estimate_each(&average->time, 1, &means->time, &widths->time);
    estimate_each(average->parts.estimators, PARTS_FIGURES, means->parts.figures,
                  widths->parts.figures);
    for (guint i = 0; i < average->groups->len; i++) {
        const PartsEstimator *group = &g_array_index(average->groups, PartsEstimator, i);
        PartsResult mean = {.label = group->label};
        PartsResult width = mean;
        estimate_each(group->estimators, PARTS_FIGURES, mean.figures, width.figures);
        g_array_append_val(means->groups, mean);
        g_array_append_val(widths->groups, width);
    }
    for (ActorId id = 0; id < average->model->actor_count; id++)
        estimate_each(average->actors[id].estimators, ACTOR_FIGURES, means->actors[id].figures,
                      widths->actors[id].figures);

    means->replications = average->count;
    means->end = average->end;
    g_array_append_vals(means->deadlock, average->deadlock->data, average->deadlock->len);
    means->deadlock_time = average->deadlock_time;
    means->deadlock_replication = average->deadlock_replication;
    means->deadlocks = average->deadlocks;
    means->effort = average->effort;
    if (average->count > 1)
        means->intervals = widths;
    else
        results_free(widths);
    return means;
}
