#include "study/study.h"

#include "error.h"
#include "run/memory.h"
#include "run/naming.h"
#include "study/average.h"
#include "study/packing.h"
#include "study/pool.h"
#include "study/task.h"
#include "study/warmup.h"
#include "text.h"

/* Replications may be this many for each runner ahead of the oldest that is not done. */
enum { LEAD = 4 };

typedef struct {
    const Scenario *scenario;
    const StudyOptions *options;
    StoppingRule rule;
    uint32_t given, done;
    Average *average;
    Figure figure; /* that `precision` is for */
    Estimator estimator;
    bool cut_short;
    Effort effort; /* of the pool */
} Study;

StudyOptions study_defaults(const Scenario *scenario)
{
    StudyOptions options = {session_defaults(scenario), .replications = scenario->replications};
    /* Whole runs side by side are faster than any placement, and give the same results. */
    if (options.replications > 1)
        options.session.processes = 1;
    return options;
}

StoppingRule study_stopping_rule(const StudyOptions *options, uint32_t replications)
{
    /* Fewer than ten would too often stop at an interval that is narrow by luck. */
    enum { DEFAULT_LEAST = 10, DEFAULT_MOST = 10000 };
    if (options->precision <= 0)
        return (StoppingRule){MAX(replications, 1), MAX(replications, 1), 0};
    const uint32_t most = options->most_replications ? options->most_replications : DEFAULT_MOST;
    const uint32_t least = replications > 1 ? replications : MIN(DEFAULT_LEAST, most);
    return (StoppingRule){least, MAX(least, most), options->precision};
}

static bool is_complete(const Study *study)
{
    return estimator_suffices(&study->estimator, study->done, study->rule);
}

/* An interval shrinks with the root of the number. */
static uint64_t expected_total(const Study *study)
{
    const Estimate estimate = estimator_result(&study->estimator);
    const double excess = estimate.half_width / (study->options->precision * estimate.mean);
    return (uint64_t)fmin(fmax(ceil(study->done * excess * excess), study->rule.least),
                          study->rule.most);
}

static bool add(Study *study, const Results *results, GError **error)
{
    study->cut_short |= results->end == END_INTERRUPTED;
    /* Part of a run is better than nothing, but would bend the mean of whole ones. */
    if (study->cut_short && study->done > 0)
        return true;
    if (!average_add(study->average, results)) {
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "'%s' has more than %d values over the replications, too many for group_by",
                    results->model->run.group_by, GROUP_BY_LIMIT);
        return false;
    }
    if (study->options->precision > 0)
        estimator_add(&study->estimator, figure_value(&study->figure, results));
    study->done++;
    return true;
}

static bool add_errand(Study *study, Errand *errand, GError **error)
{
    if (errand->error) {
        g_propagate_prefixed_error(error, g_steal_pointer(&errand->error),
                                   "replication %u: ", study->done + 1);
        return false;
    }
    g_autoptr(Results) results = results_unpack(study->scenario->model, errand->answer);
    if (results)
        return add(study, results, error);
    g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                "replication %u: its worker sent malformed results", study->done + 1);
    return false;
}

static bool goes_on(const Study *study)
{
    return !study->cut_short && !is_complete(study);
}

/* `early` holds, by number, those that ended before their turn. */
static bool step(Study *study, Pool *pool, GHashTable *early, GError **error)
{
    const StudyOptions *options = study->options;
    while (pool_has_room(pool) && study->given < study->rule.most &&
           study->given - study->done < LEAD * pool->size) {
        pool_give(pool, study->given, task_of_replication(study->given, options->session.warmup));
        study->given++;
    }
    Errand *taken = pool_take(pool, error);
    if (*error)
        return false;
    if (taken)
        g_hash_table_insert(early, &taken->ticket, taken);
    for (uint64_t turn = study->done; goes_on(study); turn = study->done) {
        Errand *errand = g_hash_table_lookup(early, &turn);
        if (!errand)
            break;
        if (!add_errand(study, errand, error))
            return false;
        g_hash_table_remove(early, &turn);
    }
    if (options->progress)
        options->progress(options->context, study->done, expected_total(study));
    return true;
}

static bool run_on_pool(Study *study, GError **error)
{
    const PoolNeeds needs = {study->rule.most - study->done, memory_of_run(study->scenario->model)};
    Pool *pool = pool_start(study->scenario, study->options, needs, error);
    if (!pool)
        return false;
    g_autoptr(GHashTable) early =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)errand_free);
    GError *failure = NULL;
    while (goes_on(study) && step(study, pool, early, &failure)) {
        if (!session_is_interrupted(&study->options->session) || is_complete(study))
            continue;
        if (study->done > 0 || !pool->interrupt)
            study->cut_short = true;
        else
            pool->interrupt(pool);
    }
    pool_stop(pool, &study->effort);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

/* Observers cannot follow a run on another thread or host. */
static bool run_observed(Study *study, GError **error)
{
    SessionOptions first = study->options->session;
    if (!first.observers || !*first.observers)
        return true;
    if (first.processes != PROCESSES_EACH) {
        first.processes = 1;
        first.hosts = (HostOptions){0};
    }
    g_autoptr(Results) results = session_run(study->scenario, &first, error);
    g_prefix_error(error, "replication 1: ");
    study->given = 1;
    return results && add(study, results, error);
}

static void note_imprecision(const Study *study, const char *figure)
{
    const StudyOptions *options = study->options;
    if (options->precision <= 0 || !options->session.notice || study->cut_short ||
        estimator_is_tight(&study->estimator, options->precision))
        return;
    const Estimate estimate = estimator_result(&study->estimator);
    g_autofree char *text =
        isnan(estimate.half_width)
            ? g_strdup_printf("--precision was not reached: %s has no value", figure)
            : g_strdup_printf("--precision was not reached: after %u replications %s is known to "
                              "%s; lengthen the run or raise --max-replications",
                              study->done, figure,
                              text_percent(fabs(estimate.half_width / estimate.mean)).text);
    options->session.notice(text);
}

static Results *replicate(Study *study, GError **error)
{
    Results *results = NULL;
    study->average = average_new(study->scenario->model);
    if (run_observed(study, error) && (!goes_on(study) || run_on_pool(study, error))) {
        if (study->done > 0)
            results = average_results(study->average);
        else
            g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                        "interrupted before the first replication had ended");
    }
    average_free(study->average);
    if (!results)
        return NULL;
    effort_add(&results->effort, &study->effort);
    results->seed = study->scenario->seed;
    const Time warmup = study->options->session.warmup;
    const bool warmed = results->end != END_INTERRUPTED || results->time >= time_seconds(warmup);
    results->warmup = warmed ? warmup : -1;
    if (study->cut_short)
        results->end = END_INTERRUPTED;
    return results;
}

static bool check_equipment(const Study *study, GError **error)
{
    const Model *model = study->scenario->model;
    if (study->rule.most == 1 && !study->scenario->warmup_auto)
        return true;
    for (ActorId id = 0; id < model->actor_count; id++) {
        if (model->actors[id].external) {
            g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                        "%s is real equipment, which cannot be run again for %s",
                        model->actors[id].name,
                        study->rule.most > 1 ? "replications" : "warmup: auto; give a duration");
            return false;
        }
    }
    return true;
}

static uint64_t memory_needed(const Study *study)
{
    /* Beside the estimators, results wait for their turn, and are packed and unpacked. */
    const uint64_t averaging = ACTOR_FIGURES * sizeof(Estimator) + (LEAD + 1) * sizeof(ActorResult);
    const Model *model = study->scenario->model;
    const uint64_t running =
        study->options->session.processes == 1
            ? memory_of_run(model)
            : model->actor_count * (sizeof(ActorFigures) + sizeof(ActorResult));
    return running + (study->rule.most > 1 ? model->actor_count * averaging : 0);
}

Results *study_run(const Scenario *scenario, const StudyOptions *options, GError **error)
{
    const gint64 began = g_get_monotonic_time();
    const char *figure = options->figure ? options->figure : DEFAULT_FIGURE;
    StudyOptions settled = *options;
    Study study = {scenario, &settled, .rule = study_stopping_rule(options, options->replications)};
    Warmup warmup;
    if (!figure_find(scenario->model, figure, &study.figure, error) ||
        !check_equipment(&study, error) || !memory_check(memory_needed(&study), error) ||
        !warmup_find(scenario, &options->session, study.rule.least, &warmup, error))
        return NULL;
    settled.session.warmup = warmup.time;

    Results *results = study.rule.most > 1 ? replicate(&study, error)
                                           : session_run(scenario, &settled.session, error);
    if (!results)
        return NULL;
    note_imprecision(&study, figure);
    results->warmup_unsettled = warmup.unsettled;
    results->effort.wall_seconds = time_seconds(g_get_monotonic_time() - began);
    return results;
}
