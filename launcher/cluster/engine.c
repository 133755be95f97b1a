#include "cluster/engine_driver.h"

#include "error.h"

#include <inttypes.h>

Engine *engine_start(const Scenario *scenario, const EngineOptions *options, GError **error)
{
    const gint64 launched = g_get_monotonic_time();
    EngineOptions settled = *options;
    if (settled.part_limit == 0)
        settled.part_limit = scenario->part_limit;
    const bool alone = options->processes == 1 && !options->hosts.listen;
    Engine *engine =
        alone ? solo_start(scenario, &settled) : cluster_start(scenario, &settled, error);
    if (engine)
        engine->startup_seconds = time_seconds(g_get_monotonic_time() - launched);
    return engine;
}

void engine_stop(Engine *engine)
{
    if (engine)
        engine->driver->stop(engine);
}

EngineProgress engine_advance(Engine *engine, Time target, GError **error)
{
    return engine->driver->advance(engine, MIN(target, engine->model->run.until), error);
}

void engine_hurry(Engine *engine)
{
    if (engine->driver->hurry)
        engine->driver->hurry(engine);
}

bool engine_faulted(const Engine *engine)
{
    return engine->faulted;
}

Time engine_clock(const Engine *engine)
{
    return engine->clock;
}

Time engine_frontier(const Engine *engine)
{
    return engine->frontier;
}

Time engine_next_time(const Engine *engine)
{
    return engine->driver->next_time(engine);
}

bool engine_report(Engine *engine, const Report *report, GError **error)
{
    if (engine->driver->report(engine, report))
        return true;
    g_autofree char *when = time_describe(report->time);
    g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                "a report from %s is for %s, which the run has already passed",
                engine->model->actors[report->actor].name, when);
    return false;
}

bool engine_reset_statistics(Engine *engine, GError **error)
{
    (void)error;
    engine->driver->reset_statistics(engine);
    return true;
}

bool engine_collect(Engine *engine, bool final, Figures *figures, GError **error)
{
    figures_clear(figures);
    return engine->driver->collect(engine, final, figures, error);
}

void engine_set_trace(Engine *engine, unsigned trace)
{
    engine->driver->set_trace(engine, trace);
}

EngineHealth engine_health(Engine *engine)
{
    EngineHealth health = {.processes = 1, .startup_seconds = engine->startup_seconds};
    engine->driver->health(engine, &health);
    return health;
}

bool has_equipment(const Model *model)
{
    for (ActorId actor = 0; actor < model->actor_count; actor++)
        if (model->actors[actor].external)
            return true;
    return false;
}

void engine_explain_fault(Engine *engine, const Fault *fault, GError **error)
{
    engine->faulted = true;
    g_autofree char *when = time_describe(fault->stamp.time);
    const Model *model = engine->model;
    g_set_error(error, TAKT_ERROR, fault->kind == FAULT_STANDSTILL ? STATUS_STUCK : STATUS_FAILED,
                "%s, at %s: %s",
                fault->actor < model->actor_count ? model->actors[fault->actor].name : "the model",
                when, fault->text);
}

char *time_describe(Time time)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRId64 ".%06" PRId64, time / TIME_SECOND, time % TIME_SECOND);
    while (text->str[text->len - 1] == '0')
        g_string_truncate(text, text->len - 1);
    if (text->str[text->len - 1] == '.')
        g_string_truncate(text, text->len - 1);
    g_string_append(text, " s");
    return g_string_free(text, FALSE);
}
