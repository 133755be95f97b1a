#include "run/session.h"

#include "run/growth.h"
#include "run/memory.h"

/* In microseconds of wall time. */
enum { TICK_PERIOD = 200000 };
/* Ticks take at most one part in this many of the run, however large the model. */
enum { TICK_THRIFT = 10 };

typedef struct {
    const Model *model;
    const SessionOptions *options;
    Engine *engine;
    Growth growth;
    Observer **observers; /* `growth`, then the caller's; ends with NULL */
    Figures *figures;
    bool figures_fresh;
    unsigned trace;
    Time last;   /* at which the run ends */
    Time warmup; /* TIME_NEVER once it is over */
    gint64 next_tick;
} Session;

static void pass_rows(void *context, const TraceRow *rows, size_t count)
{
    for (Observer **each = ((Session *)context)->observers; *each; each++)
        if ((*each)->rows && (*each)->trace)
            (*each)->rows(*each, rows, count);
}

static void pass_outcomes(void *context, const Outcome *outcomes, size_t count)
{
    for (Observer **each = ((Session *)context)->observers; *each; each++)
        if ((*each)->outcomes)
            (*each)->outcomes(*each, outcomes, count);
}

static void pass_commands(void *context, const Command *commands, size_t count)
{
    Pacer *pacer = ((Session *)context)->options->pacer;
    if (pacer && pacer->commands)
        pacer->commands(pacer, commands, count);
}

void session_notice(const SessionOptions *options, const char *text)
{
    for (Observer *const *each = options->observers; each && *each; each++)
        if ((*each)->make_way)
            (*each)->make_way(*each);
    if (options->notice)
        options->notice(text);
}

static void pass_notice(void *context, const char *text)
{
    session_notice(((Session *)context)->options, text);
}

/* What the observers want between them, at present. */
typedef struct {
    unsigned trace;
    bool outcomes, glances;
    Time sample;
} Wishes;

static Wishes gather_wishes(const Session *session)
{
    Wishes wishes = {.sample = TIME_NEVER};
    for (Observer **each = session->observers; *each; each++) {
        const Time sample = (*each)->next_sample ? (*each)->next_sample(*each) : TIME_NEVER;
        wishes.trace |= (*each)->trace;
        wishes.outcomes |= (*each)->outcomes != NULL;
        wishes.glances |= (*each)->glances;
        wishes.sample = MIN(wishes.sample, sample);
    }
    return wishes;
}

static bool observers_are_well(const Session *session, GError **error)
{
    for (Observer **each = session->observers; *each; each++) {
        if ((*each)->error) {
            g_propagate_error(error, g_steal_pointer(&(*each)->error));
            return false;
        }
    }
    return true;
}

static bool collect(Session *session, bool final, GError **error)
{
    if (!session->figures)
        session->figures = figures_new(session->model->actor_count);
    if (final || !session->figures_fresh)
        session->figures_fresh = engine_collect(session->engine, final, session->figures, error);
    return session->figures_fresh;
}

static bool serve_samples(Session *session, GError **error)
{
    const Time now = engine_clock(session->engine);
    for (Observer **each = session->observers; *each; each++) {
        if (!(*each)->next_sample || (*each)->next_sample(*each) > now)
            continue;
        if (!collect(session, false, error))
            return false;
        (*each)->sample(*each, session->figures);
    }
    return true;
}

static bool is_tick_due(const Session *session)
{
    return g_get_monotonic_time() >= session->next_tick;
}

/* Those that glance are left out unless the engine is `at_rest`. */
static bool tick(Session *session, bool at_rest, GError **error)
{
    const gint64 began = g_get_monotonic_time();
    bool complete = true;
    for (Observer **each = session->observers; *each; each++) {
        if ((*each)->glances && !at_rest) {
            complete = false;
            continue;
        }
        if ((*each)->glances && !collect(session, false, error))
            return false;
        if ((*each)->tick)
            (*each)->tick(*each, session->engine, (*each)->glances ? session->figures : NULL);
    }
    const gint64 cost = g_get_monotonic_time() - began;
    if (complete)
        session->next_tick = began + MAX(TICK_PERIOD, cost * TICK_THRIFT);
    return true;
}

bool session_is_interrupted(const SessionOptions *options)
{
    return options->interrupted && atomic_load(options->interrupted);
}

/* Goes on until the engine is at rest: at the next time that somebody needs, or as soon as it can
 * be once somebody wants to look or to stop. */
static EngineProgress advance(Session *session, GError **error)
{
    Pacer *pacer = session->options->pacer;
    Engine *engine = session->engine;
    Time target = MIN(session->last, session->warmup);
    bool hurry = false;
    EngineProgress progress = ENGINE_PAUSED;
    session->figures_fresh = false;
    while (progress == ENGINE_PAUSED) {
        const Wishes wishes = gather_wishes(session);
        if (wishes.trace != session->trace) {
            session->trace = wishes.trace;
            engine_set_trace(engine, wishes.trace);
        }
        const bool interrupted = session_is_interrupted(session->options);
        if (interrupted)
            engine_hurry(engine);
        const Time frontier = engine_frontier(engine);
        hurry |= interrupted || (wishes.glances && is_tick_due(session));
        target = MIN(target, hurry ? frontier : MAX(wishes.sample, frontier));
        progress = pacer ? pacer->advance(pacer, engine, target, hurry, error)
                         : engine_advance(engine, target, error);
        if (progress == ENGINE_FAILED || !observers_are_well(session, error))
            return ENGINE_FAILED;
        if (is_tick_due(session) && !tick(session, progress != ENGINE_PAUSED, error))
            return ENGINE_FAILED;
    }
    return progress;
}

static bool run_to_end(Session *session, End *end, GError **error)
{
    for (;;) {
        const EngineProgress progress = advance(session, error);
        if (progress == ENGINE_FAILED)
            return false;
        const Time now = engine_clock(session->engine);
        if (progress == ENGINE_REACHED && !serve_samples(session, error))
            return false;

        const bool complete = progress == ENGINE_DRAINED || now >= session->model->run.until;
        /* A run that ends within its warm-up has nothing to show. */
        if (session->warmup != TIME_NEVER && (now >= session->warmup || complete)) {
            session->warmup = TIME_NEVER;
            engine_reset_statistics(session->engine);
        }
        if (complete || now >= session->last || session_is_interrupted(session->options)) {
            const End planned = progress == ENGINE_DRAINED ? END_DRAINED : END_UNTIL;
            *end = complete ? planned : END_INTERRUPTED;
            return true;
        }
    }
}

/* Whatever happens, the pacer and the observers hear that the run is over. */
static bool drive(Session *session, End *end, GError **error)
{
    Pacer *pacer = session->options->pacer;
    bool good = (!pacer || pacer->start(pacer, error)) && run_to_end(session, end, error);
    if (pacer)
        good = pacer->finish(pacer, good ? error : NULL) && good;
    good = good && collect(session, true, error);
    for (Observer **each = session->observers; *each; each++)
        if ((*each)->finish)
            (*each)->finish(*each, session->engine, good ? session->figures : NULL);
    return good && observers_are_well(session, error);
}

static Engine *start_engine(Session *session, const Scenario *scenario, GError **error)
{
    const SessionOptions *options = session->options;
    const Wishes wishes = gather_wishes(session);
    session->trace = wishes.trace;
    const EngineOptions engine = {
        .processes = options->processes,
        .seed = scenario->seed,
        .replication = options->replication,
        .trace = wishes.trace,
        .part_limit =
            memory_part_limit(scenario, options->memory ? options->memory : memory_available()),
        .hosts = options->hosts,
        .output = {pass_rows, wishes.outcomes ? pass_outcomes : NULL, pass_commands, pass_notice,
                   session},
    };
    return engine_start(scenario, &engine, error);
}

static Results *conclude(const Session *session, End end, const EngineHealth *health)
{
    const SessionOptions *options = session->options;
    Results *results = results_from_figures(session->model, session->figures);
    growth_mark(&session->growth, results);
    results->end = results->deadlocks && end != END_INTERRUPTED ? END_DEADLOCK : end;
    results->warmup = session->warmup == TIME_NEVER ? options->warmup : -1;
    results->deadlock_replication = options->replication;
    results->effort = (Effort){
        .processes = health->processes,
        .threads = 1,
        .recoveries = health->recoveries,
        .events = health->events,
        .messages = health->messages,
        .null_messages = health->null_messages,
        .startup_seconds = health->startup_seconds,
    };
    if (options->pacer && options->pacer->describe) {
        results->pacing = json_object();
        options->pacer->describe(options->pacer, results->pacing);
    }
    return results;
}

SessionOptions session_defaults(const Scenario *scenario)
{
    return (SessionOptions){.processes = scenario->processes, .warmup = scenario->warmup};
}

Results *session_run(const Scenario *scenario, const SessionOptions *options, GError **error)
{
    const gint64 began = g_get_monotonic_time();
    const Model *model = scenario->model;
    Session session = {
        .model = model,
        .options = options,
        .last = MIN(model->run.until, options->pacer ? options->pacer->last : TIME_NEVER),
        .warmup = options->warmup < 0 ? TIME_NEVER : options->warmup,
        .next_tick = began,
    };
    growth_init(&session.growth, model, MAX(options->warmup, 0));
    g_autoptr(GPtrArray) observers = g_ptr_array_new();
    g_ptr_array_add(observers, &session.growth.observer);
    for (Observer *const *each = options->observers; each && *each; each++)
        g_ptr_array_add(observers, *each);
    g_ptr_array_add(observers, NULL);
    session.observers = (Observer **)observers->pdata;

    Results *results = NULL;
    End end = END_UNTIL;
    session.engine = start_engine(&session, scenario, error);
    if (session.engine && drive(&session, &end, error)) {
        const EngineHealth health = engine_health(session.engine);
        /* First, so that the actors and the results are not in memory together. */
        g_clear_pointer(&session.engine, engine_stop);
        results = conclude(&session, end, &health);
        results->seed = scenario->seed;
        results->effort.wall_seconds = time_seconds(g_get_monotonic_time() - began);
    }
    g_clear_pointer(&session.engine, engine_stop);
    g_clear_pointer(&session.figures, figures_free);
    growth_clear(&session.growth);
    return results;
}
