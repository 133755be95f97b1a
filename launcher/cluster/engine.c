#include "cluster/engine_driver.h"

#include "cluster/label_count.h"
#include "error.h"

Engine *engine_start(const Scenario *scenario, const EngineOptions *options, GError **error)
{
    const bool alone = options->processes == 1 && !options->hosts.listen;
    return alone ? solo_start(scenario, options) : cluster_start(scenario, options, error);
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
    g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                "a report from %s is for %s, which the run has already passed",
                engine->model->actors[report->actor].name, time_describe(report->time).text);
    return false;
}

void engine_reset_statistics(Engine *engine)
{
    engine->driver->reset_statistics(engine);
}

bool engine_collect(Engine *engine, bool final, Figures *figures, GError **error)
{
    figures_clear(figures);
    if (!engine->driver->collect(engine, final, figures, error))
        return false;
    /* The values of parts that have not ended are seen only now. */
    if (!final || figures->groups->len <= GROUP_BY_LIMIT)
        return true;
    Fault fault = label_fault(engine->model, stamp_at(engine->clock));
    engine_explain_fault(engine, &fault, error);
    g_free(fault.text);
    return false;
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
    const Model *model = engine->model;
    g_set_error(error, TAKT_ERROR, fault->kind == FAULT_STANDSTILL ? STATUS_STUCK : STATUS_FAILED,
                "%s, at %s: %s",
                fault->actor < model->actor_count ? model->actors[fault->actor].name : "the model",
                time_describe(fault->stamp.time).text, fault->text);
}

Brief time_describe(Time time)
{
    Brief brief = {0};
    memcpy(text_put_time(brief.text, time), " s", sizeof " s");
    return brief;
}
