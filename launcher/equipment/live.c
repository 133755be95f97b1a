/* Holds the virtual clock to the wall clock, and to the promises of peers in virtual time. */
#include "equipment/device.h"
#include "equipment/pacers.h"
#include "equipment/recording.h"
#include "equipment/timeline.h"
#include "error.h"
#include "report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

enum { DESCRIPTORS_PER_DEVICE = 6 };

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

    GPtrArray *devices;
    bool has_virtual;
    GArray *reserved; /* descriptors */
    GArray *fresh;    /* Report */
    Time last_report;
    Recorder *recorder;
    char *recording;
    bool drained;
    GError *error; /* from a callback of the engine */
} Live;

static Handshake *handshake_at(const Live *live, guint place)
{
    return device_handshake(live->devices->pdata[place]);
}

static Time simulated(const Live *live, Time wall)
{
    return live->origin ? time_round((double)(wall - live->origin) * live->factor) : 0;
}

static Time wall_time_of(const Live *live, Time time)
{
    return live->origin + time_round(ceil((double)time / live->factor));
}

/* libmodbus and libmosquitto use select(), which takes only descriptors below 1024, and a cluster
 * may use up those. So some are kept free from before it starts. */
static void reserve_descriptors(Live *live, uint32_t device_count)
{
    for (uint32_t i = 0; i < device_count * DESCRIPTORS_PER_DEVICE; i++) {
        const int descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
        if (descriptor >= 0)
            g_array_append_val(live->reserved, descriptor);
    }
}

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

static bool start(Pacer *pacer, GError **error)
{
    Live *live = (Live *)pacer;
    const Equipment *equipment = live->scenario->equipment;
    if (!equipment)
        return true;
    live->recorder = recorder_open(live->options.record, live->scenario, live->seed, error);
    if (!live->recorder)
        return false;
    live->recording = g_utf8_make_valid(recorder_path(live->recorder), -1);
    g_array_set_size(live->reserved, 0);
    for (uint32_t i = 0; i < equipment->count; i++) {
        Device *device =
            device_open(live->scenario->model, &equipment->devices[i], &live->options, error);
        if (!device)
            return false;
        g_ptr_array_add(live->devices, device);
    }
    return true;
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
    Device *device = live->devices->pdata[ledger_place(live->timeline.ledger, command->actor)];
    device_command(device, command, live->factor);
    /* A cluster may need several more round trips to finish the instant. */
    if (command->kind == COMMAND_START && command->stamp.time < live->goes_on_until &&
        !device_handshake(device)->settings->virtual_time)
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
    if (!live->has_virtual)
        return TIME_NEVER;
    Time bound = timeline_next_time(&live->timeline, engine);
    for (guint i = 0; i < live->devices->len; i++) {
        const Handshake *handshake = handshake_at(live, i);
        if (!handshake->settings->virtual_time)
            continue;
        if (handshake->expecting)
            return live->timeline.reached;
        if (handshake_promise(handshake) != TIME_NEVER)
            bound = MIN(bound, handshake_promise(handshake) - 1);
    }
    return bound;
}

/* Lets each peer in virtual time run the instant that it has promised, once that is the next. */
static bool grant_promises(Live *live)
{
    bool granted = false;
    for (guint i = 0; i < live->devices->len; i++) {
        Handshake *handshake = handshake_at(live, i);
        if (handshake->settings->virtual_time && !handshake->expecting &&
            handshake_promise(handshake) == live->timeline.reached + 1) {
            handshake_grant(handshake, live->timeline.reached + 1);
            granted = true;
        }
    }
    return granted;
}

static Time time_of_arrival(const Live *live, const Engine *engine, const Handshake *from, Time now)
{
    const Time earliest = MAX(MIN(live->timeline.granted, TIME_LIMIT) + 1, live->last_report);
    if (from->settings->virtual_time)
        return earliest;
    /* No later than a peer in virtual time may yet report, so that reports stay in order. */
    const Time latest = virtual_bound(live, engine);
    return MAX(earliest, MIN(simulated(live, now), latest));
}

static bool listen_to_devices(Live *live, const Engine *engine, Time now, GError **error)
{
    for (guint i = 0; i < live->devices->len; i++) {
        g_array_set_size(live->fresh, 0);
        const bool sound = device_listen(live->devices->pdata[i], now, live->fresh, error);
        for (guint j = 0; j < live->fresh->len; j++) {
            Report *report = &g_array_index(live->fresh, Report, j);
            report->time = live->last_report =
                time_of_arrival(live, engine, handshake_at(live, i), now);
            if (!recorder_report(live->recorder, report, sound ? error : NULL))
                return false;
            g_array_append_val(live->timeline.reports, *report);
        }
        if (!sound)
            return false;
    }
    return true;
}

/* A peer in virtual time hears of an instant only when it is over, however slowly it runs. */
static void speak_to_devices(Live *live, Time now)
{
    const bool under_way = live->timeline.granted > live->timeline.reached;
    for (guint i = 0; i < live->devices->len; i++)
        if (!under_way || !handshake_at(live, i)->settings->virtual_time)
            device_speak(live->devices->pdata[i], now);
}

static bool all_greeted(const Live *live)
{
    for (guint i = 0; i < live->devices->len; i++)
        if (handshake_at(live, i)->stage != STAGE_READY && !handshake_at(live, i)->silent)
            return false;
    return true;
}

static bool awaits_devices(const Live *live)
{
    for (guint i = 0; i < live->devices->len; i++)
        if (handshake_has_more(handshake_at(live, i)))
            return true;
    return false;
}

/* Returns false if a signal came. */
static bool sleep_until(const Live *live, Time wake_at)
{
    struct pollfd polls[DEVICE_LIMIT];
    for (guint i = 0; i < live->devices->len; i++) {
        polls[i] = (struct pollfd){device_descriptor(live->devices->pdata[i]), POLLIN, 0};
        wake_at = MIN(wake_at, handshake_due(handshake_at(live, i)));
    }
    const Time left = wake_at - g_get_monotonic_time();
    const struct timespec span = {left / TIME_SECOND, left % TIME_SECOND * 1000};
    return left <= 0 || ppoll(polls, live->devices->len, &span, NULL) >= 0 || errno != EINTR;
}

static EngineProgress run_to(Live *live, Engine *engine, Time target, GError **error)
{
    const Time first = timeline_next_time(&live->timeline, engine);
    const bool resumed = live->timeline.granted > live->timeline.reached;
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

/* The next step, or else the wall time until which there is nothing to do. */
typedef struct {
    bool runs;
    Time time;
} Plan;

static Plan plan_step(Live *live, const Engine *engine, Time target, Time now, Time pause_at)
{
    const Timeline *timeline = &live->timeline;
    if (timeline->granted > timeline->reached)
        return (Plan){true, MIN(timeline->granted, target)};
    if (!live->origin)
        return (Plan){false, pause_at};
    /* Parts that are stranded would be waited for without end. */
    if (live->scenario->model->run.until == TIME_NEVER && !awaits_devices(live) &&
        timeline_next_time(timeline, engine) == TIME_NEVER)
        return (Plan){true, TIME_NEVER};
    const Time bound = MIN(virtual_bound(live, engine), target);
    if (bound <= timeline->reached)
        return (Plan){false, grant_promises(live) ? now : pause_at};
    if (live->factor == 0)
        return (Plan){true, bound};
    /* A report may be stamped a microsecond ahead of the wall clock, and need not wait for it. */
    const Time allowed = MIN(MAX(simulated(live, now), live->last_report), bound);
    const Time next = MIN(timeline_next_time(timeline, engine), bound);
    if (next <= allowed || (now >= pause_at && allowed > timeline->reached))
        return (Plan){true, allowed};
    return (Plan){false, MIN(wall_time_of(live, next), pause_at)};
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
        speak_to_devices(live, now);
        if (!listen_to_devices(live, engine, now, error) ||
            (live->recorder && !recorder_tick(live->recorder, live->timeline.reached, now, error)))
            return ENGINE_FAILED;
        if (!live->origin && all_greeted(live))
            live->origin = now;
        const Plan plan = plan_step(live, engine, target, now, pause_at);
        if (!plan.runs) {
            if (!sleep_until(live, plan.time))
                break;
            continue;
        }
        if (plan.time == TIME_NEVER && awaits_devices(live))
            return fail_to_go_on(live, error);
        const EngineProgress progress = run_to(live, engine, plan.time, error);
        if (progress != ENGINE_REACHED || plan.time == target)
            return progress;
    }
    return ENGINE_PAUSED;
}

static bool finish(Pacer *pacer, GError **error)
{
    Live *live = (Live *)pacer;
    /* All of them first, because closing a dead link takes a while. */
    for (guint i = 0; i < live->devices->len; i++)
        device_dismiss(live->devices->pdata[i]);
    g_ptr_array_set_size(live->devices, 0);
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
    for (guint i = 0; i < live->devices->len; i++)
        device_health(live->devices->pdata[i], text);
    describe_pace(live, text);
}

static void free_live(Pacer *pacer)
{
    Live *live = (Live *)pacer;
    finish(pacer, NULL);
    timeline_clear(&live->timeline);
    g_ptr_array_unref(live->devices);
    g_array_unref(live->reserved);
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
        .devices = g_ptr_array_new_with_free_func((GDestroyNotify)device_close),
        .reserved = g_array_new(FALSE, FALSE, sizeof(int)),
        .fresh = g_array_new(FALSE, FALSE, sizeof(Report)),
    };
    g_array_set_clear_func(live->reserved, close_descriptor);
    const uint32_t device_count = scenario->equipment ? scenario->equipment->count : 0;
    for (uint32_t i = 0; i < device_count; i++) {
        const bool is_virtual = scenario->equipment->devices[i].virtual_time;
        live->has_virtual |= is_virtual;
        if (!is_virtual && live->factor == 0)
            live->factor = 1;
    }
    reserve_descriptors(live, device_count);
    return &live->pacer;
}
