/* Holds the virtual clock to the wall clock, and to the promises of peers in virtual time. */
#include "equipment/fleet.h"
#include "equipment/pacers.h"
#include "equipment/recorder.h"
#include "equipment/timeline.h"
#include "error.h"
#include "text.h"

#include <inttypes.h>

typedef struct {
    Pacer pacer;
    const Scenario *scenario;
    PacingOptions options;
    uint64_t seed;
    Timeline timeline;

    double factor;      /* 0 if the wall clock has no say */
    Time origin;        /* the wall time of time 0; 0 until every device has been greeted */
    Time goes_on_until; /* as far as the session has said */
    Spread lateness;

    Fleet fleet;
    GArray *fresh; /* Report */
    Time last_report;
    Recorder *recorder;
    char *recording;
    bool drained;
    GError *error; /* from a callback of the engine */
} Live;

static Time simulated(const Live *live, Time wall)
{
    return live->origin ? time_round((double)(wall - live->origin) * live->factor) : 0;
}

static Time wall_time_of(const Live *live, Time time)
{
    return live->origin + time_round(ceil((double)time / live->factor));
}

static bool start(Pacer *pacer, GError **error)
{
    Live *live = (Live *)pacer;
    if (!live->scenario->equipment)
        return true;
    live->recorder = recorder_open(live->options.record, live->scenario, live->seed, error);
    if (!live->recorder)
        return false;
    live->recording = g_utf8_make_valid(recorder_path(live->recorder), -1);
    return fleet_open(&live->fleet, live->scenario->model, &live->options, error);
}

/* The engine gives each command once, also after a recovery. A machine's safety does not rest on
 * that alone. */
static bool take_start(Live *live, const Command *start)
{
    if (start->stamp.time > live->timeline.reached && ledger_start(live->timeline.ledger, start))
        return recorder_start(live->recorder, start, &live->error);
    const ActorInfo *actors = live->scenario->model->actors;
    g_set_error(&live->error, TAKT_ERROR, STATUS_FAILED,
                "the model would start %s:%" PRIu64 " on %s out of turn, so takt stops instead",
                actors[start->part_source].name, start->part_number, actors[start->actor].name);
    return false;
}

static void take_command(Live *live, const Command *command)
{
    if (command->kind == COMMAND_START && !take_start(live, command))
        return;
    const uint32_t place = equipment_place(live->fleet.equipment, command->actor);
    Device *device = live->fleet.devices->pdata[place];
    device_command(device, command, live->factor);
    /* A cluster may need several more round trips to finish the instant. */
    if (command->kind == COMMAND_START && command->stamp.time < live->goes_on_until &&
        !live->fleet.equipment->devices[place].virtual_time)
        device_speak(device, g_get_monotonic_time());
}

static void take_commands(Pacer *pacer, const Command *commands, size_t count)
{
    Live *live = (Live *)pacer;
    for (size_t i = 0; i < count && !live->error; i++)
        take_command(live, &commands[i]);
}

/* How far the peers in virtual time let the run go. Any instant may bring them a command, to which
 * they may answer at once, so that is one instant at most. */
static Time virtual_bound(const Live *live, const Engine *engine)
{
    if (!live->fleet.has_virtual)
        return TIME_NEVER;
    const Time next = timeline_next_time(&live->timeline, engine);
    const Time promised = fleet_bound(&live->fleet, live->timeline.reached);
    return MIN(next, promised);
}

static Time time_of_arrival(const Live *live, const Engine *engine, const DeviceSettings *from,
                            Time now)
{
    const Time earliest = MAX(MIN(live->timeline.granted, TIME_LIMIT) + 1, live->last_report);
    if (from->virtual_time)
        return earliest;
    /* No later than a peer in virtual time may yet report, so that reports stay in order. */
    const Time latest = virtual_bound(live, engine);
    return MAX(earliest, MIN(simulated(live, now), latest));
}

static bool listen_to_devices(Live *live, const Engine *engine, Time now, GError **error)
{
    for (guint i = 0; i < live->fleet.devices->len; i++) {
        g_array_set_size(live->fresh, 0);
        const bool sound = device_listen(live->fleet.devices->pdata[i], now, live->fresh, error);
        for (guint j = 0; j < live->fresh->len; j++) {
            Report *report = &g_array_index(live->fresh, Report, j);
            report->time = live->last_report =
                time_of_arrival(live, engine, &live->fleet.equipment->devices[i], now);
            if (!recorder_report(live->recorder, report, sound ? error : NULL))
                return false;
            g_array_append_val(live->timeline.reports, *report);
        }
        if (!sound)
            return false;
    }
    return true;
}

static EngineProgress run_to(Live *live, Engine *engine, Time target, GError **error)
{
    const Time first = timeline_next_time(&live->timeline, engine);
    const bool resumed = timeline_is_under_way(&live->timeline);
    const EngineProgress progress = timeline_advance(&live->timeline, engine, target, error);
    if (progress != ENGINE_FAILED && live->error) {
        g_propagate_error(error, g_steal_pointer(&live->error));
        return ENGINE_FAILED;
    }
    if (live->origin && live->factor > 0 && first <= target) {
        const Time instant = resumed ? engine_clock(engine) : first;
        const Time late = g_get_monotonic_time() - wall_time_of(live, instant);
        spread_add(&live->lateness, time_seconds(MAX(late, 0)));
    }
    live->drained = progress == ENGINE_DRAINED;
    return progress;
}

static EngineProgress fail_to_go_on(const Live *live, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    live->pacer.health(&live->pacer, text);
    g_set_error(error, TAKT_ERROR, STATUS_STUCK,
                "time stands still at %s: the model waits for its peers, and none promises "
                "anything\n%s",
                text_duration(time_seconds(live->timeline.reached)).text, g_strchomp(text->str));
    return ENGINE_FAILED;
}

/* Run up to a simulated time, or else wait until a wall time. */
typedef struct {
    bool runs;
    Time time;
} Stride;

static Stride choose_stride(Live *live, const Engine *engine, Time target, Time now, Time pause_at)
{
    const Timeline *timeline = &live->timeline;
    if (timeline_is_under_way(timeline))
        return (Stride){true, MIN(timeline->granted, target)};
    if (!live->origin)
        return (Stride){false, pause_at};
    /* Parts that are stranded would be waited for without end. */
    if (live->scenario->model->run.until == TIME_NEVER && !fleet_has_more(&live->fleet) &&
        timeline_next_time(timeline, engine) == TIME_NEVER)
        return (Stride){true, TIME_NEVER};
    const Time bound = MIN(virtual_bound(live, engine), target);
    if (bound <= timeline->reached)
        return (Stride){false, fleet_grant(&live->fleet, timeline->reached + 1) ? now : pause_at};
    if (live->factor == 0)
        return (Stride){true, bound};
    /* A report may be stamped a microsecond ahead of the wall clock, and need not wait for it. */
    const Time allowed = MIN(MAX(simulated(live, now), live->last_report), bound);
    const Time next = MIN(timeline_next_time(timeline, engine), bound);
    if (next <= allowed || (now >= pause_at && allowed > timeline->reached))
        return (Stride){true, allowed};
    return (Stride){false, MIN(wall_time_of(live, next), pause_at)};
}

/* The commands of the last instant wait for the next call, so none goes out if the run ends. */
static EngineProgress advance(Pacer *pacer, Engine *engine, Time target, bool hurry, GError **error)
{
    Live *live = (Live *)pacer;
    live->goes_on_until = hurry ? 0 : target;
    if (hurry || target <= live->timeline.reached)
        return run_to(live, engine, target, error);
    const Time pause_at = g_get_monotonic_time() + TIMELINE_SLICE;
    for (Time now = 0; now < pause_at;) {
        now = g_get_monotonic_time();
        /* A peer in virtual time hears of an instant only when it is over, however slow that is. */
        fleet_speak(&live->fleet, now, !timeline_is_under_way(&live->timeline));
        if (!listen_to_devices(live, engine, now, error) ||
            (live->recorder && !recorder_tick(live->recorder, live->timeline.reached, now, error)))
            return ENGINE_FAILED;
        if (!live->origin && fleet_is_greeted(&live->fleet))
            live->origin = now;
        const Stride stride = choose_stride(live, engine, target, now, pause_at);
        if (!stride.runs) {
            if (!fleet_sleep(&live->fleet, stride.time))
                break;
            continue;
        }
        if (stride.time == TIME_NEVER && fleet_has_more(&live->fleet))
            return fail_to_go_on(live, error);
        const EngineProgress progress = run_to(live, engine, stride.time, error);
        if (progress != ENGINE_REACHED || stride.time == target)
            return progress;
    }
    return ENGINE_PAUSED;
}

static bool finish(Pacer *pacer, GError **error)
{
    Live *live = (Live *)pacer;
    fleet_close(&live->fleet);
    if (!live->recorder)
        return true;
    const Time last = live->drained ? TIME_NEVER : live->timeline.granted;
    return recorder_close(g_steal_pointer(&live->recorder), last, error);
}

static void describe(const Pacer *pacer, json_t *run)
{
    const Live *live = (const Live *)pacer;
    if (live->factor > 0) {
        json_object_set_new(run, "realtime", json_real(live->factor));
        json_object_set_new(run, "late_seconds", spread_describe(&live->lateness));
    }
    if (live->recording) {
        json_object_set_new(run, "recording", json_string(live->recording));
        json_object_set_new(run, "equipment", ledger_describe(live->timeline.ledger));
    }
}

static void describe_pace(const Live *live, GString *text)
{
    if (live->lateness.count == 0)
        return;
    if (live->factor == 1)
        g_string_append(text, "In real time");
    else
        g_string_append_printf(text, "At %g times real time", live->factor);
    g_string_append_printf(text, ", events ran %s late on average, %s at most.\n",
                           text_duration(spread_mean(&live->lateness)).text,
                           text_duration(live->lateness.most).text);
}

static void summarise(const Pacer *pacer, GString *text)
{
    const Live *live = (const Live *)pacer;
    if (live->recording) {
        ledger_summarise(live->timeline.ledger, text);
        g_string_append_printf(text, "Recorded in %s.\n", live->recording);
    }
    describe_pace(live, text);
}

static void health(const Pacer *pacer, GString *text)
{
    const Live *live = (const Live *)pacer;
    fleet_health(&live->fleet, text);
    describe_pace(live, text);
}

static void free_live(Pacer *pacer)
{
    Live *live = (Live *)pacer;
    finish(pacer, NULL);
    timeline_clear(&live->timeline);
    fleet_clear(&live->fleet);
    g_array_unref(live->fresh);
    g_clear_error(&live->error);
    g_free(live->recording);
    g_free(live);
}

Pacer *live_pacer_new(const Scenario *scenario, const PacingOptions *options, uint64_t seed)
{
    Live *live = g_new(Live, 1);
    *live = (Live){
        .pacer =
            {
                .last = TIME_NEVER,
                .start = start,
                .advance = advance,
                .commands = take_commands,
                .finish = finish,
                .describe = describe,
                .summarise = summarise,
                .health = health,
                .free = free_live,
            },
        .scenario = scenario,
        .options = *options,
        .seed = seed,
        .timeline = timeline_begin(scenario, g_array_new(FALSE, FALSE, sizeof(Report))),
        .factor = options->realtime,
        .fleet = fleet_new(scenario->equipment),
        .fresh = g_array_new(FALSE, FALSE, sizeof(Report)),
    };
    if (live->fleet.has_real && live->factor == 0)
        live->factor = 1;
    return &live->pacer;
}
