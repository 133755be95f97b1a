#include "study/stress.h"

#include "error.h"
#include "system.h"

#include <malloc.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* A correct simulator strays further than this in fewer than one run in a hundred thousand. */
static const double STANDARD_ERRORS = 5;

/* Looks at the processes while they still exist. */
typedef struct {
    Observer observer;
    const Model *model;
    StressReport *report;
} Inspector;

/* What no other process shares, in bytes. */
static double private_memory(int pid)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d", pid);
    const uint64_t kibibytes = system_number(folder, "smaps_rollup", "Private_Clean:", 0) +
                               system_number(folder, "smaps_rollup", "Private_Dirty:", 0);
    return kibibytes ? (double)kibibytes * 1024 : NAN;
}

static void rank_holder(StressReport *report, const WorkerHealth *worker, const Model *model)
{
    if (worker->actor_count == 0 || worker->held_clock_seconds <= 0)
        return;
    Holder holder = {.actor_count = worker->actor_count, .seconds = worker->held_clock_seconds};
    g_strlcpy(holder.first_actor, model->actors[worker->first_actor].name,
              sizeof holder.first_actor);
    report->holder_count = MIN(report->holder_count + 1, STRESS_HOLDERS);
    for (Holder *place = report->holders; place < report->holders + STRESS_HOLDERS; place++) {
        if (holder.seconds > place->seconds) {
            const Holder displaced = *place;
            *place = holder;
            holder = displaced;
        }
    }
}

static void inspect(Observer *observer, Engine *engine, const Figures *figures)
{
    if (!figures)
        return;
    const Inspector *inspector = (Inspector *)observer;
    StressReport *report = inspector->report;
    const EngineHealth health = engine_health(engine);

    double total = 0;
    for (uint32_t w = 0; w < health.worker_count; w++) {
        const double memory = private_memory(health.workers[w].pid);
        total += memory;
        report->most_worker_memory = fmax(report->most_worker_memory, memory);
        rank_holder(report, &health.workers[w], inspector->model);
    }
    report->mean_worker_memory = health.worker_count ? total / health.worker_count : NAN;
    report->own_memory = private_memory(getpid());
}

static Results *run(const StressPlan *plan, const Scenario *scenario, uint32_t processes,
                    Observer *observer, GError **error)
{
    Observer *const observers[] = {observer, NULL};
    SessionOptions options = session_defaults(scenario);
    options.processes = processes;
    options.hosts.local = true;
    options.observers = observers;
    options.interrupted = plan->interrupted;
    options.notice = plan->notice;

    g_autoptr(Results) results = session_run(scenario, &options, error);
    if (!results || results->end == END_UNTIL)
        return g_steal_pointer(&results);
    g_set_error(error, TAKT_ERROR, STATUS_FAILED, "the stress test ended early (%s)",
                end_names[results->end]);
    return NULL;
}

static double sum_over_actors(const Results *results, ActorFigure figure, const char *type)
{
    double sum = 0;
    for (ActorId actor = 0; actor < results->model->actor_count; actor++)
        if (!type || g_str_equal(results->model->actors[actor].group->type->name, type))
            sum += results->actors[actor].figures[figure];
    return sum;
}

static Check check(bool holds)
{
    return holds ? CHECK_PASSED : CHECK_FAILED;
}

/* These plants drop nothing, so what was made and is not finished must be at some actor. */
static void count_parts(const Results *results, StressReport *report)
{
    report->parts = sum_over_actors(results, ACTOR_LEFT, "machine");
    report->created = results->parts.figures[PARTS_CREATED];
    report->finished = results->parts.figures[PARTS_FINISHED];
    report->held = sum_over_actors(results, ACTOR_CONTENT, NULL);
    report->nothing_lost = check(report->created == report->finished + report->held);
}

static bool same_figures(const double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i])))
            return false;
    return true;
}

static bool same_results(const Results *a, const Results *b)
{
    bool same = same_figures(a->parts.figures, b->parts.figures, PARTS_FIGURES);
    for (ActorId actor = 0; same && actor < a->model->actor_count; actor++)
        same = same_figures(a->actors[actor].figures, b->actors[actor].figures, ACTOR_FIGURES);
    return same;
}

static bool measure(const StressPlan *plan, const Scenario *scenario, StressReport *report,
                    GError **error)
{
    Inspector inspector = {{.finish = inspect}, scenario->model, report};
    /* What an earlier size or the loader has freed is no part of this run's memory. */
    malloc_trim(0);
    g_autoptr(Results) results = run(plan, scenario, plan->processes, &inspector.observer, error);
    if (!results)
        return false;
    report->effort = results->effort;
    count_parts(results, report);
    if (plan->processes == 1)
        return true;

    g_autoptr(Results) alone = run(plan, scenario, 1, NULL, error);
    if (alone)
        report->same_as_one_process = check(same_results(results, alone));
    return alone != NULL;
}

static bool compare_with_erlang(const StressPlan *plan, const Scenario *scenario,
                                StressReport *report, GError **error)
{
    g_autoptr(Results) results = run(plan, scenario, 1, NULL, error);
    if (!results)
        return false;
    const ErlangContent theory = erlang_content(plan->machines, STRESS_CELL_LOAD);
    const double span = results->time - time_seconds(results->warmup);
    report->content = sum_over_actors(results, ACTOR_MEAN_CONTENT, NULL);
    report->expected_content = theory.mean;
    report->content_tolerance = STANDARD_ERRORS * sqrt(theory.variance / span);
    report->agrees_with_erlang =
        check(fabs(report->content - theory.mean) <= report->content_tolerance);
    return true;
}

typedef bool (*Trial)(const StressPlan *, const Scenario *, StressReport *, GError **);

static bool load_and_try(const StressPlan *plan, const char *override, Trial trial,
                         StressReport *report, GError **error)
{
    char *text = stress_model(plan);
    g_autoptr(GBytes) content = g_bytes_new_take(text, strlen(text));
    const char *const overrides[] = {override, NULL};
    const ModelRequest request = {
        .files = model_files_new_sealed(), .path = "stress.yaml", .overrides = overrides};
    model_files_add(request.files, request.path, content);

    Scenario *scenario = scenario_load(&request, error);
    const bool tried = scenario && trial(plan, scenario, report, error);
    if (scenario)
        scenario_free(scenario);
    model_files_free(request.files);
    return tried;
}

/* The measured run may be too short to tell much, so the same cell runs again for longer. The
 * warm-up lets it fill: that takes some process times, or some thousand parts if it is small. */
static bool try_erlang(const StressPlan *plan, StressReport *report, GError **error)
{
    const uint32_t warmup = 10000 + 8 * plan->machines;
    g_autofree char *override = g_strdup_printf("run.warmup=%u", warmup);
    StressPlan longer = *plan;
    longer.parts = warmup + 2000000 + 2 * plan->machines;
    return load_and_try(&longer, override, compare_with_erlang, report, error);
}

bool stress_run(const StressPlan *plan, StressReport *report, GError **error)
{
    *report = (StressReport){.machines = plan->machines, .most_worker_memory = NAN};
    return load_and_try(plan, NULL, measure, report, error) &&
           (plan->shape != SHAPE_CELL || try_erlang(plan, report, error));
}
