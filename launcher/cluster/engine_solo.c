/* The engine of one process: one kernel with every actor, and no socket. */
#include "cluster/engine_driver.h"
#include "cluster/label_count.h"

/* Few enough events that their rows are still in the cache when they are handed on. */
enum { EVENTS_AT_A_TIME = 8192 };

typedef struct {
    Engine engine;
    Kernel *kernel;
    LabelCount *labels;
    bool has_equipment;
} Solo;

/* Hands on what the kernel has written. The round of a fault is left out. */
static void hand_on(Solo *solo, Stamp end)
{
    const EngineOutput *to = &solo->engine.output;
    const KernelOutput *written = kernel_output(solo->kernel);

    size_t count = written->rows->len;
    const TraceRow *rows = (const void *)written->rows->data;
    while (count > 0 && !stamp_before(rows[count - 1].stamp, end))
        count--;
    if (count > 0 && to->rows)
        to->rows(to->context, rows, count);

    count = written->commands->len;
    const Command *commands = (const void *)written->commands->data;
    while (count > 0 && !stamp_before(commands[count - 1].stamp, end))
        count--;
    if (count > 0 && to->commands)
        to->commands(to->context, commands, count);

    if (written->outcomes->len > 0 && to->outcomes)
        to->outcomes(to->context, (const void *)written->outcomes->data, written->outcomes->len);
    written->rows->len = written->commands->len = written->outcomes->len = 0;
}

/* NULL if there is none. */
static const Fault *find_fault(Solo *solo)
{
    GArray *labels = kernel_output(solo->kernel)->labels;
    const Fault *fault =
        label_count_add(solo->labels, records_of(labels), kernel_fault(solo->kernel));
    labels->len = 0;
    return fault->kind != FAULT_NONE ? fault : NULL;
}

static EngineProgress advance(Engine *engine, Time target, GError **error)
{
    Solo *solo = (Solo *)engine;
    const bool has_until = engine->model->run.until != TIME_NEVER;
    const gint64 pause_at = g_get_monotonic_time() + ENGINE_SLICE;
    Grant grant = {
        .limit = target == TIME_NEVER ? STAMP_NEVER : stamp_at(target + 1),
        .horizon = target,
        .budget = EVENTS_AT_A_TIME,
    };
    KernelStop stop = KERNEL_PAUSED;
    do {
        grant.alive_until = has_until ? target : engine->clock;
        stop = kernel_run(solo->kernel, &grant);
        engine->frontier = engine->clock = MAX(engine->clock, kernel_clock(solo->kernel));
        const Fault *fault = find_fault(solo);
        hand_on(solo, fault ? fault->stamp : STAMP_NEVER);
        if (fault) {
            engine_explain_fault(engine, fault, error);
            return ENGINE_FAILED;
        }
    } while (stop == KERNEL_PAUSED && g_get_monotonic_time() < pause_at);

    if (stop == KERNEL_PAUSED)
        return ENGINE_PAUSED;
    const bool has_future = solo->has_equipment || kernel_next(solo->kernel).time != TIME_NEVER;
    const bool goes_on = has_until || (has_future && kernel_alive(solo->kernel));
    if (!goes_on || target == TIME_NEVER)
        return ENGINE_DRAINED;
    engine->frontier = engine->clock = target;
    return ENGINE_REACHED;
}

static Time next_time(const Engine *engine)
{
    return kernel_next(((const Solo *)engine)->kernel).time;
}

static bool report(Engine *engine, const Report *report)
{
    return kernel_report(((Solo *)engine)->kernel, report);
}

static void reset_statistics(Engine *engine)
{
    kernel_reset_statistics(((Solo *)engine)->kernel, engine->clock);
}

static bool collect(Engine *engine, bool final, Figures *figures, GError **error)
{
    (void)error;
    Solo *solo = (Solo *)engine;
    kernel_collect(solo->kernel, engine->clock, final, figures);
    hand_on(solo, STAMP_NEVER);
    return true;
}

static void set_trace(Engine *engine, unsigned trace)
{
    kernel_set_trace(((Solo *)engine)->kernel, trace);
}

static void health(Engine *engine, EngineHealth *health)
{
    health->events = kernel_event_count(((Solo *)engine)->kernel);
}

static void stop(Engine *engine)
{
    kernel_free(((Solo *)engine)->kernel);
    label_count_free(((Solo *)engine)->labels);
    g_free(engine);
}

Engine *solo_start(const Scenario *scenario, const EngineOptions *options)
{
    static const Driver driver = {
        stop, advance, NULL, next_time, report, reset_statistics, collect, set_trace, health,
    };
    const KernelOptions kernel_options = {
        .seed = options->seed,
        .replication = options->replication,
        .trace = options->trace,
        .outcomes = options->output.outcomes != NULL,
        .part_limit = options->part_limit,
    };
    const gint64 launched = g_get_monotonic_time();
    Solo *solo = g_new0(Solo, 1);
    solo->engine = (Engine){.driver = &driver, .model = scenario->model, .output = options->output};
    solo->has_equipment = has_equipment(scenario->model);
    solo->labels = label_count_new(scenario->model);
    solo->kernel = kernel_new(scenario->model, &kernel_options);
    solo->engine.startup_seconds = time_seconds(g_get_monotonic_time() - launched);
    return &solo->engine;
}
