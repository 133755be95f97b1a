#include "equipment/timeline.h"

#include "error.h"
#include "text.h"

#include <inttypes.h>

Timeline timeline_begin(const Scenario *scenario, GArray *reports)
{
    return (Timeline){
        .model = scenario->model,
        .ledger = scenario->equipment ? ledger_new(scenario) : NULL,
        .reports = reports,
        .reached = -1,
        .granted = -1,
    };
}

void timeline_clear(Timeline *timeline)
{
    ledger_free(timeline->ledger);
    g_array_unref(timeline->reports);
}

static Time next_report_time(const Timeline *timeline)
{
    return timeline->handed < timeline->reports->len
               ? g_array_index(timeline->reports, Report, timeline->handed).time
               : TIME_NEVER;
}

Time timeline_next_time(const Timeline *timeline, const Engine *engine)
{
    if (timeline->reached < 0 || timeline_is_under_way(timeline))
        return timeline->reached + 1;
    const Time next = MIN(engine_next_time(engine), next_report_time(timeline));
    return MAX(next, timeline->reached + 1);
}

static bool hand_over(Timeline *timeline, Engine *engine, Time time, GError **error)
{
    while (next_report_time(timeline) == time) {
        const Report *report = &g_array_index(timeline->reports, Report, timeline->handed++);
        if (!ledger_report(timeline->ledger, report)) {
            const ActorInfo *actors = timeline->model->actors;
            g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                        "the recording has %s finish %s:%" PRIu64
                        " at %s, but in this run it does not have that part",
                        actors[report->actor].name, actors[report->part_source].name,
                        report->part_number, text_duration(time_seconds(time)).text);
            return false;
        }
        if (!engine_report(engine, report, error))
            return false;
    }
    if (timeline->handed == timeline->reports->len) {
        g_array_set_size(timeline->reports, 0);
        timeline->handed = 0;
    }
    return true;
}

/* A report is handed over only when all that is earlier has run, so one that comes after the model
 * has drained does not prolong the run. */
EngineProgress timeline_advance(Timeline *timeline, Engine *engine, Time target, GError **error)
{
    const Time pause_at = g_get_monotonic_time() + TIMELINE_SLICE;
    for (;;) {
        const Time next = timeline->reached + 1;
        if (next <= target && !hand_over(timeline, engine, next, error))
            return ENGINE_FAILED;
        const Time report = next_report_time(timeline);
        const Time stop = report == TIME_NEVER ? target : MIN(target, report - 1);
        timeline->granted = MAX(timeline->granted, stop);
        const EngineProgress progress = engine_advance(engine, stop, error);
        if (progress != ENGINE_REACHED)
            return progress;
        timeline->granted = timeline->reached = stop;
        if (stop == target)
            return ENGINE_REACHED;
        if (g_get_monotonic_time() >= pause_at)
            return ENGINE_PAUSED;
    }
}
