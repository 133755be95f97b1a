#include "study/task.h"

#include "error.h"
#include "run/naming.h"
#include "study/packing.h"
#include "study/warmup.h"

#define REPLICATION_TYPE "(ux)"
#define POINT_TYPE "(aayaayuudu)"
#define POINT_FORMAT "(^aay^aayuudu)"
#define POINT_ANSWER_TYPE "(uuad" EFFORT_TYPE ")"
#define POINT_ANSWER_FORMAT "(uu@ad@" EFFORT_TYPE ")"

GVariant *task_of_replication(uint32_t replication, Time warmup)
{
    return g_variant_ref_sink(g_variant_new(REPLICATION_TYPE, replication, warmup));
}

GVariant *task_of_point(const PointTask *task)
{
    return g_variant_ref_sink(g_variant_new(POINT_FORMAT, task->overrides, task->figures,
                                            task->first, task->rule.least, task->rule.precision,
                                            task->rule.most));
}

bool point_answer_unpack(GVariant *packed, PointAnswer *answer)
{
    if (!g_variant_is_of_type(packed, G_VARIANT_TYPE(POINT_ANSWER_TYPE)))
        return false;
    guint32 end = 0;
    g_autoptr(GVariant) values = NULL;
    g_autoptr(GVariant) effort = NULL;
    g_variant_get(packed, POINT_ANSWER_FORMAT, &end, &answer->overloaded, &values, &effort);
    if (end >= ENDS)
        return false;
    answer->end = end;
    answer->effort = effort_unpack(effort);
    answer->values = g_array_new(false, false, sizeof(double));
    g_array_set_size(answer->values, (guint)g_variant_n_children(values));
    return numbers_unpack(values, (void *)answer->values->data, answer->values->len);
}

static GVariant *do_replication(const Scenario *scenario, SessionOptions options, GVariant *task,
                                GError **error)
{
    g_variant_get(task, REPLICATION_TYPE, &options.replication, &options.warmup);
    g_autoptr(Results) results = session_run(scenario, &options, error);
    return results ? results_pack(results) : NULL;
}

/* `figures` has one entry for each name; one that this point lacks has no path. */
static void note_replication(PointAnswer *answer, const Results *results, const GArray *figures)
{
    for (guint i = 0; i < figures->len; i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        const double value = figure->name.path ? figure_value(figure, results) : NAN;
        g_array_append_val(answer->values, value);
    }
    bool overloaded = false;
    for (ActorId id = 0; id < results->model->actor_count; id++)
        overloaded |= results_growing(&results->actors[id]);
    answer->overloaded += overloaded;
    answer->end = MAX(answer->end, results->end);
    effort_add(&answer->effort, &results->effort);
}

static GArray *find_figures(const Model *model, const char *const *names)
{
    GArray *figures = g_array_new(false, false, sizeof(Figure));
    for (; *names; names++) {
        Figure figure;
        if (!figure_find(model, *names, &figure, NULL))
            figure.name.path = NULL;
        g_array_append_val(figures, figure);
    }
    return figures;
}

static GVariant *run_point(const Scenario *scenario, SessionOptions options, const PointTask *task,
                           GError **error)
{
    Warmup warmup;
    options.warmup = scenario->warmup;
    if (!warmup_find(scenario, &options, task->rule.least, &warmup, error))
        return NULL;
    options.warmup = warmup.time;

    g_autoptr(GArray) figures = find_figures(scenario->model, task->figures);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    PointAnswer answer = {.values = values};
    Estimator leading = {0};
    for (uint32_t done = 0;
         answer.end != END_INTERRUPTED && !estimator_suffices(&leading, done, task->rule); done++) {
        options.replication = task->first + done;
        g_autoptr(Results) results = session_run(scenario, &options, error);
        if (!results)
            return NULL;
        note_replication(&answer, results, figures);
        estimator_add(&leading, g_array_index(values, double, values->len - figures->len));
        /* A short run ends before its session looks. */
        if (session_is_interrupted(&options))
            answer.end = END_INTERRUPTED;
    }
    return g_variant_new(POINT_ANSWER_FORMAT, answer.end, answer.overloaded,
                         numbers_pack((void *)values->data, values->len),
                         effort_pack(&answer.effort));
}

static GVariant *do_point(const Scenario *base, const SessionOptions *options, GVariant *packed,
                          GError **error)
{
    PointTask task;
    g_auto(GStrv) overrides = NULL;
    g_auto(GStrv) figures = NULL;
    g_variant_get(packed, POINT_FORMAT, &overrides, &figures, &task.first, &task.rule.least,
                  &task.rule.precision, &task.rule.most);
    task.figures = (const char *const *)figures;
    ModelRequest request = base->request;
    request.overrides = (const char *const *)overrides;
    Scenario *scenario = scenario_load(&request, error);
    if (!scenario)
        return NULL;
    GVariant *answer = run_point(scenario, *options, &task, error);
    scenario_free(scenario);
    return answer;
}

GVariant *task_do(const Scenario *scenario, const SessionOptions *options, GVariant *task,
                  GError **error)
{
    GVariant *answer = NULL;
    if (g_variant_is_of_type(task, G_VARIANT_TYPE(REPLICATION_TYPE)))
        answer = do_replication(scenario, *options, task, error);
    else if (g_variant_is_of_type(task, G_VARIANT_TYPE(POINT_TYPE)))
        answer = do_point(scenario, options, task, error);
    else
        g_set_error(error, TAKT_ERROR, STATUS_FAILED, "a worker was sent a malformed task");
    return answer ? g_variant_ref_sink(answer) : NULL;
}
