#include "equipment/device.h"

#include "equipment/link.h"
#include "error.h"
#include "kernel/type.h"
#include "text.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* So that a device which floods its link cannot hold up the rest. */
    ANSWERS_AT_A_TIME = 64,
    PATIENCE = TIME_SECOND, /* before the user hears that a device does not answer */
};

/* What the user was last told. */
typedef enum { MOOD_FINE, MOOD_UNANSWERED, MOOD_DOWN, MOOD_BUSY, MOOD_NOT_TAKEN } Mood;

struct Device {
    const Model *model;
    const DeviceSettings *settings;
    const PacingOptions *options;
    Link *link;
    Handshake handshake;
    GArray *news;
    Mood mood;
    Command start; /* of a machine; part_number is 0 while it has no part */

    /* Devices know makers of parts and machines by numbers from 1. */
    GArray *makers, *machines; /* ActorId */
    GHashTable *ways;          /* step -> GArray of machine numbers */
};

static bool is_source(const Model *model, ActorId actor)
{
    return strcmp(model->actors[actor].group->type->name, role_names[ROLE_SOURCE]) == 0;
}

/* Sources come first, in name order, so that their numbers do not depend on other actors. */
static void number_actors(Device *device)
{
    const Model *model = device->model;
    for (ActorId actor = 0; actor < model->actor_count; actor++) {
        const ActorInfo *info = &model->actors[actor];
        if (is_source(model, actor))
            g_array_append_val(device->makers, actor);
        if (info->determiner != device->settings->actor)
            continue;
        g_array_set_size(device->machines, MAX(device->machines->len, info->machine_slot + 1));
        g_array_index(device->machines, ActorId, info->machine_slot) = actor;
    }
}

/* An actor that makes copies gets its number when its first part comes. */
static uint32_t maker_number(Device *device, ActorId actor)
{
    for (guint i = 0; i < device->makers->len; i++)
        if (g_array_index(device->makers, ActorId, i) == actor)
            return i + 1;
    return g_array_append_val(device->makers, actor)->len;
}

static ActorId numbered(const GArray *actors, uint32_t number)
{
    return number - 1 < actors->len ? g_array_index(actors, ActorId, number - 1) : ACTOR_NONE;
}

static GArray *machines_for(Device *device, uint32_t first_way)
{
    if (first_way == NO_ROUTE)
        return NULL;
    GArray *numbers = g_hash_table_lookup(device->ways, GUINT_TO_POINTER(first_way));
    if (numbers)
        return numbers;
    const Model *model = device->model;
    const Step *ways = &model->steps[first_way];
    numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const Step *way = ways; way < ways + ways->ways; way++) {
        const ActorList *machines = &model->machine_sets[way->machines].machines;
        for (uint32_t i = 0; i < machines->count; i++) {
            const ActorInfo *machine = &model->actors[machines->ids[i]];
            const uint32_t number = machine->machine_slot + 1;
            if (machine->determiner == device->settings->actor)
                g_array_append_val(numbers, number);
        }
    }
    g_hash_table_insert(device->ways, GUINT_TO_POINTER(first_way), numbers);
    return numbers;
}

G_GNUC_PRINTF(2, 3) static void notice(const Device *device, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (device->options->notice)
        device->options->notice(device->options->context, text);
}

Device *device_open(const Model *model, const DeviceSettings *settings,
                    const PacingOptions *options, GError **error)
{
    static Link *(*const open_link[LINK_KINDS])(const DeviceSettings *, GError **) = {
        [LINK_ZMQ] = zmq_link_open, [LINK_MODBUS] = modbus_link_open, [LINK_MQTT] = mqtt_link_open};
    Link *link = open_link[settings->link](settings, error);
    if (!link) {
        g_prefix_error(error, "%s: ", settings->name);
        return NULL;
    }
    Device *device = g_new(Device, 1);
    *device = (Device){
        .model = model,
        .settings = settings,
        .options = options,
        .link = link,
        .news = g_array_new(FALSE, FALSE, sizeof(ReportKind)),
        .makers = g_array_new(FALSE, FALSE, sizeof(ActorId)),
        .machines = g_array_new(FALSE, FALSE, sizeof(ActorId)),
        .ways = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    handshake_init(&device->handshake, settings, (uint64_t)g_random_int() << 32 | g_random_int());
    number_actors(device);
    return device;
}

/* Where a machine's part is, as the end of a sentence. The caller frees it. */
static char *describe_work(const Device *device)
{
    const Handshake *handshake = &device->handshake;
    if (!device->start.part_number)
        return g_strdup(device->settings->role == ROLE_MACHINE ? ", with no part" : "");
    return g_strdup_printf(handshake->working ? ", while working on %s:%" PRIu64
                           : handshake->told  ? ", and may have started %s:%" PRIu64
                                              : ", before it was told to start %s:%" PRIu64,
                           device->model->actors[device->start.part_source].name,
                           device->start.part_number);
}

/* The caller frees it. */
static char *describe_link(const Device *device)
{
    g_autofree char *trouble = device->link->table->trouble(device->link);
    const DeviceSettings *settings = device->settings;
    return g_strdup_printf("%s %s: %s", link_names[settings->link], settings->address,
                           trouble ? trouble : "connected, but the beat is not echoed");
}

void device_dismiss(Device *device)
{
    Call call;
    if (handshake_farewell(&device->handshake, &call))
        device->link->table->send(device->link, &call);
}

void device_close(Device *device)
{
    device->link->table->close(device->link);
    if (!device->settings->virtual_time && (device->handshake.working || device->handshake.told) &&
        device->start.part_number) {
        g_autofree char *work = describe_work(device);
        notice(device, "takt leaves %s%s", device->settings->name, work);
    }
    handshake_clear(&device->handshake);
    g_array_unref(device->news);
    g_array_unref(device->makers);
    g_array_unref(device->machines);
    g_hash_table_unref(device->ways);
    g_free(device);
}

void device_command(Device *device, const Command *command, double factor)
{
    static const struct {
        CallKind kind;
        bool has_part, has_machine;
    } forms[] = {
        [COMMAND_START] = {CALL_START, true, false},
        [COMMAND_PART_WAITING] = {CALL_WAITING, true, false},
        [COMMAND_PART_GONE] = {CALL_GONE, true, false},
        [COMMAND_MACHINE_FREE] = {CALL_FREE, false, true},
        [COMMAND_MACHINE_STOPPED] = {CALL_STOPPED, false, true},
        [COMMAND_PAIR_MADE] = {CALL_PAIRED, true, true},
        [COMMAND_PAIR_REFUSED] = {CALL_REFUSED, true, true},
    };
    const ActorInfo *actors = device->model->actors;
    Call call = {.kind = forms[command->kind].kind};
    if (forms[command->kind].has_part) {
        call.part = (uint32_t)command->part_number;
        call.source = maker_number(device, command->part_source);
        call.source_name = symbol_of(actors[command->part_source].name);
        call.duration = device->settings->virtual_time
                            ? command->duration
                            : time_round((double)command->duration / factor);
    }
    if (forms[command->kind].has_machine) {
        call.machine = actors[command->machine].machine_slot + 1;
        call.machine_name = symbol_of(actors[command->machine].name);
    }
    if (command->kind == COMMAND_PART_WAITING)
        call.machines = machines_for(device, command->step);
    if (command->kind == COMMAND_START)
        device->start = *command;
    handshake_command(&device->handshake, &call, command->stamp.time);
}

static bool fail(const Device *device, Breach breach, GError **error)
{
    static const struct {
        const char *what, *advice;
    } breaches[] = {
        [BREACH_BUSY] = {"is in a cycle that this run did not start",
                         "let it finish and take the part off, or set on_busy: wait"},
        [BREACH_RESTARTED] = {"has restarted and lost its place in the handshake",
                              "takt will not repeat a command, so look at the device"},
        [BREACH_TAKEN_OVER] = {"has been taken over by another run",
                               "only one takt can command a device"},
        [BREACH_COUNTERS] =
            {"has a counter that went back, leapt, or counts what was not commanded",
             "check its program and, over Modbus, the registers and word_order"},
        [BREACH_PROMISE] =
            {"broke its promise",
             "a peer in virtual time changes only when commanded or at the time that "
             "it promised, which must lie ahead"},
    };
    const char *name = device->settings->name;
    g_autofree char *work = breach == BREACH_BUSY ? g_strdup("") : describe_work(device);
    g_autofree char *link = describe_link(device);
    if (breach == BREACH_SILENT)
        g_set_error(error, TAKT_ERROR, STATUS_FAILED, "%s has been silent for %s%s (%s)", name,
                    text_duration(time_seconds(device->settings->silence)).text, work, link);
    else
        g_set_error(error, TAKT_ERROR, STATUS_FAILED, "%s %s%s; %s", name, breaches[breach].what,
                    work, breaches[breach].advice);
    return false;
}

static bool report_news(Device *device, GArray *reports, GError **error)
{
    const Answer *answer = &device->handshake.last;
    for (guint i = 0; i < device->news->len; i++) {
        Report report = {
            .actor = device->settings->actor,
            .kind = g_array_index(device->news, ReportKind, i),
            .part_source = ACTOR_NONE,
            .machine = ACTOR_NONE,
        };
        if (report.kind == REPORT_DONE) {
            report.part_source = device->start.part_source;
            report.part_number = device->start.part_number;
            device->start.part_number = 0;
        } else if (report.kind == REPORT_PAIR) {
            report.part_source = numbered(device->makers, answer->pair_source);
            report.part_number = answer->pair_part;
            report.machine = numbered(device->machines, answer->pair_machine);
            if (report.part_source == ACTOR_NONE || report.machine == ACTOR_NONE) {
                g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                            "%s pairs a part of source %u with machine %u, but takt has named no "
                            "such source or machine",
                            device->settings->name, answer->pair_source, answer->pair_machine);
                return false;
            }
        }
        g_array_append_val(reports, report);
    }
    g_array_set_size(device->news, 0);
    return true;
}

static Mood mood_of(const Handshake *handshake, Time now)
{
    if (handshake->silent)
        return MOOD_DOWN;
    if (handshake->unanswered > 1 && now - handshake->asked_at > PATIENCE)
        return MOOD_UNANSWERED;
    if (handshake->busy)
        return MOOD_BUSY;
    const bool overdue = handshake->told && now - handshake->told_at > handshake->settings->silence;
    return overdue && !handshake->down ? MOOD_NOT_TAKEN : MOOD_FINE;
}

static void keep_user_informed(Device *device, Time now)
{
    const Mood mood = mood_of(&device->handshake, now);
    if (mood == device->mood)
        return;
    const char *name = device->settings->name;
    g_autofree char *link = describe_link(device);
    g_autofree char *work = describe_work(device);
    if (mood == MOOD_UNANSWERED)
        notice(device, "waiting for %s (%s)", name, link);
    else if (mood == MOOD_DOWN)
        notice(device, "%s is silent%s, and counts as down (%s)", name, work, link);
    else if (mood == MOOD_BUSY)
        notice(device, "waiting for %s to finish a cycle that this run did not start", name);
    else if (mood == MOOD_NOT_TAKEN)
        notice(device, "%s answers, but has not accepted command %u", name,
               device->handshake.last.accepted + 1);
    else
        notice(device, "%s is ready", name);
    device->mood = mood;
}

bool device_listen(Device *device, Time now, GArray *reports, GError **error)
{
    Handshake *handshake = &device->handshake;
    Breach breach = BREACH_NONE;
    Answer answer;
    for (int i = 0; i < ANSWERS_AT_A_TIME && breach == BREACH_NONE &&
                    device->link->table->receive(device->link, &answer);
         i++) {
        const uint32_t session = handshake->session;
        breach = handshake_hear(handshake, &answer, device->news);
        if (handshake->session != session)
            notice(device, "%s has restarted while idle, and is greeted again",
                   device->settings->name);
        if (!report_news(device, reports, error))
            return false;
    }
    if (breach == BREACH_NONE)
        breach = handshake_watch(handshake, now, device->news);
    if (breach != BREACH_NONE)
        return fail(device, breach, error);
    keep_user_informed(device, now);
    return report_news(device, reports, error);
}

void device_speak(Device *device, Time now)
{
    Call call;
    if (handshake_call(&device->handshake, now, &call))
        device->link->table->send(device->link, &call);
}

int device_descriptor(const Device *device)
{
    return device->link->descriptor;
}

Handshake *device_handshake(Device *device)
{
    return &device->handshake;
}

void device_health(const Device *device, GString *text)
{
    static const char *const moods[] = {
        [MOOD_FINE] = "ready",
        [MOOD_UNANSWERED] = "does not answer",
        [MOOD_DOWN] = "silent, so down",
        [MOOD_BUSY] = "in an earlier cycle",
        [MOOD_NOT_TAKEN] = "has not accepted its command",
    };
    const DeviceSettings *settings = device->settings;
    const bool greeting = device->mood == MOOD_FINE && device->handshake.stage != STAGE_READY;
    g_autofree char *work = describe_work(device);
    g_string_append_printf(text, "%s (%s %s): %s%s\n", settings->name, link_names[settings->link],
                           settings->address, greeting ? "being greeted" : moods[device->mood],
                           work);
}
