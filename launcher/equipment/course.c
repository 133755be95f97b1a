#include "equipment/course.h"

#include "error.h"
#include "report/text.h"

#include <inttypes.h>

Course course_begin(const Scenario *scenario, GArray *reports)
{
    return (Course){
        .model = scenario->model,
        .ledger = scenario->equipment ? ledger_new(scenario) : NULL,
        .reports = reports,
        .reached = -1,
        .granted = -1,
    };
}

void course_clear(Course *course)
{
    ledger_free(course->ledger);
    g_array_unref(course->reports);
}

static Time next_report_time(const Course *course)
{
    return course->handed < course->reports->len
               ? g_array_index(course->reports, Report, course->handed).time
               : TIME_NEVER;
}

Time course_next_time(const Course *course, const Engine *engine)
{
    if (course->reached < 0 || course->granted > course->reached)
        return course->reached + 1;
    const Time next = MIN(engine_next_time(engine), next_report_time(course));
    return MAX(next, course->reached + 1);
}

static bool hand_over(Course *course, Engine *engine, Time time, GError **error)
{
    while (next_report_time(course) == time) {
        const Report *report = &g_array_index(course->reports, Report, course->handed++);
        if (!ledger_report(course->ledger, report)) {
            const ActorInfo *actors = course->model->actors;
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
    if (course->handed == course->reports->len)
        course->handed = course->reports->len = 0;
    return true;
}

/* A report is handed over only when all that is earlier has run, so one that comes after the model
 * has drained does not prolong the run. */
EngineProgress course_advance(Course *course, Engine *engine, Time target, GError **error)
{
    const Time pause_at = g_get_monotonic_time() + COURSE_SLICE;
    for (;;) {
        const Time next = course->reached + 1;
        if (next <= target && !hand_over(course, engine, next, error))
            return ENGINE_FAILED;
        const Time report = next_report_time(course);
        const Time stop = report == TIME_NEVER ? target : MIN(target, report - 1);
        course->granted = MAX(course->granted, stop);
        const EngineProgress progress = engine_advance(engine, stop, error);
        if (progress != ENGINE_REACHED)
            return progress;
        course->granted = course->reached = stop;
        if (stop == target)
            return ENGINE_REACHED;
        if (g_get_monotonic_time() >= pause_at)
            return ENGINE_PAUSED;
    }
}
