/* The engine of a cluster: joins the coordinator to the crew, and recovers from a lost worker. */
#include "cluster/actor_job.h"
#include "cluster/clock/worker.h"
#include "cluster/engine_driver.h"
#include "cluster/label_count.h"
#include "cluster/merger.h"
#include "cluster/worker_log.h"
#include "error.h"

/* In microseconds: how long a run that is to stop is watched before it may begin again. */
enum { SHORTEST_TRIAL = 300000 };

typedef struct {
    Engine engine;
    uint32_t *worker_of;
    Briefing briefing;
    GBytes *packed_briefing;
    Plan *plan;
    WorkerSetup setup;
    Crew *crew;
    WorkerLog *log;
    Merger *merger;
    unsigned trace;
    GError *failure;

    /* Of the wall clock, in microseconds. */
    int64_t now, launched, listened_at;
    int64_t effort; /* spent in waiting for workers */

    /* What a recovery must do again. */
    GArray *reports;
    Time reached, reset_at; /* -1 for not yet */

    /* When the caller first wanted to stop: `effort`, or 0 for not yet, and the clock. */
    int64_t hurried_at;
    Time hurried_from;

    /* These begin anew with each recovery. */
    Wire *wire;
    Coordinator *coordinator;
    LabelCount *labels;
    bool owes_reset;
    Figures *figures; /* while they are being collected */
} Cluster;

static void tell(const Cluster *cluster, char *text)
{
    const EngineOutput *output = &cluster->engine.output;
    if (text && output->notice)
        output->notice(output->context, text);
    g_free(text);
}

static void reject(Cluster *cluster, uint32_t sender, const char *problem)
{
    g_autofree char *name = worker_log_name(cluster->log, sender);
    if (!cluster->failure)
        g_set_error(&cluster->failure, TAKT_ERROR, STATUS_FAILED,
                    "a message from %s was rejected: %s", name, problem);
}

typedef struct {
    Crew *crew;
    uint32_t worker;
} Address;

static void send_by_crew(void *context, const void *bytes, size_t size)
{
    const Address *address = context;
    crew_send(address->crew, address->worker, bytes, size);
}

static void call_worker(void *context, uint32_t worker, Call *call)
{
    Cluster *cluster = context;
    Address address = {cluster->crew, worker};
    const Postbox postbox = {send_by_crew, &address};
    call->trace = cluster->trace;
    worker_log_note_call(cluster->log, worker, call, cluster->now);
    if (!wire_send_call(cluster->wire, call, &postbox))
        reject(cluster, WIRE_COORDINATOR, wire_problem(cluster->wire));
}

/* For workers that are at time 0. Actors are deterministic, so equipment's reports and the last
 * reset of the statistics are all that it takes to bring them back. */
static void begin(Cluster *cluster)
{
    const Model *model = cluster->engine.model;
    const CoordinatorOptions options = {cluster->plan,
                                        model->run.until != TIME_NEVER,
                                        has_equipment(model),
                                        call_worker,
                                        cluster,
                                        cluster->trace != 0};
    coordinator_free(cluster->coordinator);
    wire_free(cluster->wire);
    label_count_free(cluster->labels);
    cluster->coordinator = coordinator_new(&options);
    cluster->labels = label_count_new(model);
    cluster->wire = wire_new(model, &cluster->plan->placement);
    for (guint index = 0; index < cluster->reports->len; index++)
        coordinator_report(cluster->coordinator, &g_array_index(cluster->reports, Report, index));
    cluster->owes_reset = cluster->reset_at >= 0;
    cluster->figures = NULL;
    merger_restart(cluster->merger);
}

static void note_clock(Cluster *cluster)
{
    const Coordinator *coordinator = cluster->coordinator;
    const Time clock = MIN(coordinator_next(coordinator).time, coordinator_latest(coordinator));
    Engine *engine = &cluster->engine;
    engine->clock = MAX(engine->clock, clock);
    engine->frontier = MAX(engine->clock, coordinator_frontier(coordinator));
}

/* Takes every worker back to time 0. The engine's clock stays, and they catch up with it. */
static void restart(Cluster *cluster)
{
    note_clock(cluster);
    if (!crew_restart(cluster->crew, &cluster->failure))
        return;
    worker_log_note_restart(cluster->log, g_get_monotonic_time());
    begin(cluster);
    note_clock(cluster);
}

static void recover(Cluster *cluster, const CrewNews *loss)
{
    char *notice =
        worker_log_judge_loss(cluster->log, cluster->coordinator, loss, &cluster->failure);
    if (!notice)
        return;
    tell(cluster, notice);
    restart(cluster);
}

static void take_reply(Cluster *cluster, const CrewNews *news)
{
    Reply reply;
    if (!wire_read_reply(cluster->wire, news->worker, news->bytes, news->size, &reply)) {
        reject(cluster, news->worker, wire_problem(cluster->wire));
        return;
    }
    if (reply.complaint) {
        reject(cluster, reply.culprit, reply.complaint);
        return;
    }
    reply.fault = *label_count_add(cluster->labels, reply.labels, &reply.fault);
    const char *problem = coordinator_take(cluster->coordinator, news->worker, &reply);
    if (!problem && reply.figures &&
        !wire_add_figures(cluster->wire, news->worker, reply.figures, cluster->figures))
        problem = wire_problem(cluster->wire);
    if (problem) {
        reject(cluster, news->worker, problem);
        return;
    }
    worker_log_note_reply(cluster->log, news->worker, &reply);
    merger_take(cluster->merger, &reply);
    if (cluster->engine.startup_seconds == 0 && coordinator_has_started(cluster->coordinator))
        cluster->engine.startup_seconds = time_seconds(g_get_monotonic_time() - cluster->launched);
}

/* Waits for news, and takes all that there is, so that the next grants reach as far as they can.
 * Returns false if there was none. */
static bool listen_to_crew(Cluster *cluster, int timeout_ms)
{
    const bool waits = coordinator_owed(cluster->coordinator) > 0;
    const uint32_t laggard = waits ? coordinator_laggard(cluster->coordinator) : 0;
    bool heard = false;
    do {
        const CrewNews news = crew_receive(cluster->crew, heard ? 0 : timeout_ms);
        if (news.kind == CREW_NOTHING)
            break;
        heard = true;
        if (news.kind == CREW_MESSAGE)
            take_reply(cluster, &news);
        else
            recover(cluster, &news);
    } while (!cluster->failure && coordinator_owed(cluster->coordinator) > 0);

    const int64_t before = cluster->now;
    cluster->listened_at = cluster->now = g_get_monotonic_time();
    cluster->effort += cluster->now - before;
    if (waits)
        worker_log_note_wait(cluster->log, laggard, cluster->now - before);
    if (!heard)
        tell(cluster, worker_log_overdue(cluster->log, cluster->coordinator, cluster->now));
    return heard;
}

static Course dispatch(Cluster *cluster, Time target)
{
    Coordinator *coordinator = cluster->coordinator;
    if (cluster->owes_reset) {
        const Course course = coordinator_dispatch(coordinator, cluster->reset_at, cluster->effort);
        if (course == COURSE_RUNNING || course == COURSE_FAULTED)
            return course;
        coordinator_reset_statistics(coordinator, cluster->reset_at);
        cluster->owes_reset = false;
    }
    const Course course = coordinator_dispatch(coordinator, target, cluster->effort);
    merger_release(cluster->merger, coordinator_settled(coordinator, target));
    return course;
}

/* Gives COURSE_RUNNING after a slice of time, on a signal, or on a failure. */
static Course run_slice(Cluster *cluster, Time target)
{
    cluster->now = g_get_monotonic_time();
    const int64_t pause_at = cluster->now + ENGINE_SLICE;
    /* A paced run may have nothing to do for hours, and should not find a loss only then. */
    if (!cluster->failure && cluster->now - cluster->listened_at > ENGINE_SLICE)
        listen_to_crew(cluster, 0);
    while (!cluster->failure) {
        const Course course = dispatch(cluster, target);
        if (course != COURSE_RUNNING || cluster->now >= pause_at)
            return course;
        if (!listen_to_crew(cluster, (int)((pause_at - cluster->now) / 1000) + 1))
            break;
    }
    return COURSE_RUNNING;
}

/* Returns true, with the error, if the run cannot go on. */
static bool has_failed(Cluster *cluster, Course course, GError **error)
{
    if (course == COURSE_FAULTED && !cluster->failure)
        engine_explain_fault(&cluster->engine, coordinator_fault(cluster->coordinator),
                             &cluster->failure);
    if (cluster->failure)
        g_propagate_error(error, g_error_copy(cluster->failure));
    return cluster->failure != NULL;
}

static EngineProgress advance(Engine *engine, Time target, GError **error)
{
    Cluster *cluster = (Cluster *)engine;
    const Course course = run_slice(cluster, target);
    if (course == COURSE_REACHED)
        engine->clock = MAX(engine->clock, target);
    note_clock(cluster);
    if (has_failed(cluster, course, error))
        return ENGINE_FAILED;
    if (course == COURSE_RUNNING)
        return ENGINE_PAUSED;
    cluster->reached = engine->clock;
    return course == COURSE_REACHED ? ENGINE_REACHED : ENGINE_DRAINED;
}

/* Where a quiet stretch has ended, one worker may be far ahead of another that is now busy. Running
 * them all again up to the clock can then be quicker than waiting for the busy one. */
static void hurry(Engine *engine)
{
    Cluster *cluster = (Cluster *)engine;
    if (cluster->hurried_at == 0) {
        cluster->hurried_at = cluster->effort;
        cluster->hurried_from = engine->clock;
    }
    /* One long instant would mislead a shorter trial. */
    const int64_t trial = cluster->effort - cluster->hurried_at;
    if (trial < MAX(SHORTEST_TRIAL, cluster->hurried_at / 4))
        return;
    const double pace = (double)(engine->clock - cluster->hurried_from) / (double)trial;
    const Time lead = coordinator_latest(cluster->coordinator) - engine->clock;
    if ((double)lead > pace * (double)cluster->effort)
        restart(cluster);
}

static Time next_time(const Engine *engine)
{
    return coordinator_next(((const Cluster *)engine)->coordinator).time;
}

static bool report(Engine *engine, const Report *report)
{
    Cluster *cluster = (Cluster *)engine;
    if (report->time <= cluster->reached)
        return false;
    g_array_append_val(cluster->reports, *report);
    coordinator_report(cluster->coordinator, report);
    return true;
}

static void reset_statistics(Engine *engine)
{
    Cluster *cluster = (Cluster *)engine;
    cluster->reset_at = cluster->reached;
    cluster->owes_reset = cluster->reached >= 0;
}

static bool collect(Engine *engine, bool final, Figures *figures, GError **error)
{
    Cluster *cluster = (Cluster *)engine;
    for (;;) {
        /* There is nothing to run, unless a worker was lost. */
        const Course course = run_slice(cluster, cluster->reached);
        if (has_failed(cluster, course, error))
            return false;
        if (course == COURSE_RUNNING)
            continue;
        cluster->figures = figures;
        coordinator_collect(cluster->coordinator, engine->clock, final);
        while (cluster->figures && !cluster->failure && coordinator_owed(cluster->coordinator) > 0)
            listen_to_crew(cluster, ENGINE_SLICE / 1000);
        if (g_steal_pointer(&cluster->figures) && !cluster->failure) {
            if (final)
                merger_release_outcomes(cluster->merger, TIME_NEVER);
            return true;
        }
        figures_clear(figures);
    }
}

static void set_trace(Engine *engine, unsigned trace)
{
    ((Cluster *)engine)->trace = trace;
}

static void health(Engine *engine, EngineHealth *health)
{
    Cluster *cluster = (Cluster *)engine;
    worker_log_health(cluster->log, cluster->coordinator, g_get_monotonic_time(), health);
}

static void stop(Engine *engine)
{
    Cluster *cluster = (Cluster *)engine;
    crew_stop(cluster->crew);
    coordinator_free(cluster->coordinator);
    wire_free(cluster->wire);
    label_count_free(cluster->labels);
    worker_log_free(cluster->log);
    merger_free(cluster->merger);
    plan_free(cluster->plan);
    g_bytes_unref(cluster->packed_briefing);
    g_array_unref(cluster->reports);
    g_clear_error(&cluster->failure);
    g_free(cluster->worker_of);
    g_free(cluster);
}

/* Workers on one host share its memory. Each can still fill one actor, and have parts on the way.
 */
static uint64_t share_of_memory(const Model *model, uint64_t part_limit, uint32_t worker_count)
{
    const uint64_t least = model->run.max_parts + model->run.max_parts / 4 + model->actor_count;
    return MIN(part_limit, MAX(part_limit / worker_count, least));
}

Engine *cluster_start(const Scenario *scenario, const EngineOptions *options, GError **error)
{
    static const Driver driver = {
        stop, advance, hurry, next_time, report, reset_statistics, collect, set_trace, health,
    };
    const Model *model = scenario->model;
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){
        .engine = {.driver = &driver, .model = model, .output = options->output},
        .trace = options->trace,
        .launched = g_get_monotonic_time(),
        .reports = g_array_new(FALSE, FALSE, sizeof(Report)),
        .reached = -1,
        .reset_at = -1,
    };
    uint32_t worker_count = 0;
    cluster->worker_of = place_actors(model, options->processes, scenario->pins, &worker_count);
    cluster->plan = plan_new(model, cluster->worker_of, worker_count);
    cluster->briefing = (Briefing){
        .seed = options->seed,
        .part_limit = share_of_memory(model, options->part_limit, worker_count),
        .replication = options->replication,
        .outcomes = options->output.outcomes != NULL,
        .trace = options->trace,
        .worker_count = worker_count,
        .worker_of = cluster->worker_of,
    };
    cluster->packed_briefing = briefing_pack(model, &cluster->briefing);
    cluster->setup = (WorkerSetup){&cluster->briefing, cluster->plan};

    const CrewOptions crew = {
        .scenario = scenario,
        .hosts = options->hosts,
        .worker_count = worker_count,
        .job = JOB_ACTORS,
        .main = actor_job_run,
        .briefing = cluster->packed_briefing,
        .shared = &cluster->setup,
        .notice = options->output.notice,
        .context = options->output.context,
    };
    cluster->crew = crew_start(&crew, error);
    if (!cluster->crew) {
        stop(&cluster->engine);
        return NULL;
    }
    cluster->log =
        worker_log_new(model, &cluster->plan->placement, cluster->crew, g_get_monotonic_time());
    cluster->merger = merger_new(&options->output);
    begin(cluster);
    return &cluster->engine;
}
