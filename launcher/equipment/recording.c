#include "equipment/recording.h"

#include "error.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { LINE_LIMIT = 1 << 16 };

typedef struct {
    FILE *file;
    const char *name;
    const Model *model;
    const Equipment *equipment;
    Recording *recording;
    GError **error;

    GString *text;
    uint64_t number; /* of the line */
    bool whole;      /* it ended with a line feed */
    Time earliest;   /* that the next report may have */
} Reading;

const char *const report_names[] = {
    [REPORT_DONE] = "done",
    [REPORT_DOWN] = "down",
    [REPORT_UP] = "up",
    [REPORT_PART] = "part",
    [REPORT_PAIR] = "pair",
    [REPORT_EXHAUSTED] = "exhausted",
    NULL,
};

json_t *recording_devices(const Equipment *equipment)
{
    json_t *devices = json_object();
    for (uint32_t i = 0; i < equipment->count; i++)
        json_object_set_new(devices, equipment->devices[i].name,
                            json_string(role_names[equipment->devices[i].role]));
    return devices;
}

static const Role role_of_report[] = {
    [REPORT_DONE] = ROLE_MACHINE, [REPORT_DOWN] = ROLE_MACHINE,    [REPORT_UP] = ROLE_MACHINE,
    [REPORT_PART] = ROLE_SOURCE,  [REPORT_PAIR] = ROLE_DETERMINER, [REPORT_EXHAUSTED] = ROLE_SOURCE,
};

G_GNUC_PRINTF(2, 3) static bool refuse(const Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(reading->error, TAKT_ERROR, STATUS_MISTAKE, "%s:%" PRIu64 ":1: %s", reading->name,
                reading->number, cause);
    return false;
}

/* The next line as an object, or NULL. Of a line past the limit, only the start is read. */
static json_t *next_line(Reading *reading)
{
    GString *text = g_string_truncate(reading->text, 0);
    int byte = 0;
    while (text->len < LINE_LIMIT && (byte = getc_unlocked(reading->file)) != EOF && byte != '\n')
        g_string_append_c(text, (char)byte);
    reading->whole = byte != EOF;
    if (++reading->number == 1 && g_str_has_prefix(text->str, "\xEF\xBB\xBF"))
        g_string_erase(text, 0, 3);
    json_t *line = text->len < LINE_LIMIT - 3
                       ? json_loadb(text->str, text->len, JSON_REJECT_DUPLICATES, NULL)
                       : NULL;
    if (!json_is_object(line))
        g_clear_pointer(&line, json_decref);
    return line;
}

static const char *text_of(const json_t *line, const char *key)
{
    const char *text = json_string_value(json_object_get(line, key));
    return text ? text : "";
}

static bool check_head(const Reading *reading, const json_t *head, uint64_t seed)
{
    const json_int_t version = json_integer_value(json_object_get(head, "version"));
    guint64 recorded_seed = 0;
    if (strcmp(text_of(head, "format"), RECORDING_FORMAT) != 0 || version < 1)
        return refuse(reading, "this is not a recording of takt's; --live writes one");
    if (version > RECORDING_VERSION)
        return refuse(reading, "this recording has format %lld; replay it with a newer takt",
                      (long long)version);
    if (!g_ascii_string_to_unsigned(text_of(head, "seed"), 10, 0, G_MAXUINT64, &recorded_seed,
                                    NULL))
        return refuse(reading, "the recording is damaged: it has no seed");
    if (strcmp(text_of(head, "model"), reading->equipment->fingerprint) != 0)
        return refuse(reading, "this is a recording of another model; give the same actors, data "
                               "files and --set options as in the live run");
    if (recorded_seed != seed)
        return refuse(reading, "this is a recording with another seed; add --seed %" PRIu64,
                      (uint64_t)recorded_seed);
    json_t *devices = recording_devices(reading->equipment);
    const bool same = json_equal(devices, json_object_get(head, "devices"));
    json_decref(devices);
    return same || refuse(reading, "other actors were real in this recording; give the same "
                                   "equipment as in the live run");
}

static bool read_part(const Reading *reading, const json_t *line, Report *report)
{
    const char *name = text_of(line, "part");
    const char *colon = strrchr(name, ':');
    guint64 number = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT64, &number, NULL))
        return false;
    g_autofree char *source = g_strndup(name, (gsize)(colon - name));
    report->part_number = number;
    report->part_source = model_find_actor(reading->model, source);
    return report->part_source != ACTOR_NONE;
}

static bool read_report(Reading *reading, const json_t *line, ReportKind kind, Time time)
{
    Report report = {
        .time = time,
        .actor = ACTOR_NONE,
        .kind = kind,
        .part_source = ACTOR_NONE,
        .machine = ACTOR_NONE,
    };
    const char *name = text_of(line, "device");
    for (uint32_t i = 0; i < reading->equipment->count; i++) {
        const DeviceSettings *device = &reading->equipment->devices[i];
        if (device->role == role_of_report[kind] && strcmp(device->name, name) == 0)
            report.actor = device->actor;
    }
    if (report.actor == ACTOR_NONE)
        return refuse(reading, "the recording is damaged: no such device reports %s",
                      report_names[kind]);
    if (time < reading->earliest)
        return refuse(reading, "the recording is damaged: its time goes backwards");
    if ((kind == REPORT_DONE || kind == REPORT_PAIR) && !read_part(reading, line, &report))
        return refuse(reading, "the recording is damaged: the part is not one of this model");
    if (kind == REPORT_PAIR) {
        report.machine = model_find_actor(reading->model, text_of(line, "machine"));
        if (report.machine == ACTOR_NONE ||
            reading->model->actors[report.machine].determiner != report.actor)
            return refuse(reading, "the recording is damaged: the machine is not one of %s", name);
    }
    reading->earliest = time;
    g_array_append_val(reading->recording->reports, report);
    return true;
}

static bool read_line(Reading *reading, const json_t *line)
{
    Recording *recording = reading->recording;
    const char *event = text_of(line, "event");
    if (!recording->crashed)
        return refuse(reading, "the recording goes on after its end; is it two in one file?");
    if (strcmp(event, "drained") == 0) {
        *recording = (Recording){recording->reports, TIME_NEVER, false};
        return true;
    }
    const json_t *microseconds = json_object_get(line, "us");
    const Time time = json_integer_value(microseconds);
    if (!json_is_integer(microseconds) || time < 0 || time > TIME_LIMIT)
        return refuse(reading, "the recording is damaged: this line has no valid time");
    if (strcmp(event, "end") == 0) {
        *recording = (Recording){recording->reports, time, false};
        return true;
    }
    recording->last = MAX(recording->last, time);
    for (int kind = 0; report_names[kind]; kind++)
        if (strcmp(event, report_names[kind]) == 0)
            return read_report(reading, line, (ReportKind)kind, time);
    return strcmp(event, "start") == 0 || strcmp(event, "clock") == 0 ||
           refuse(reading, "the recording is damaged: this line has no known event");
}

static bool is_blank(const GString *text)
{
    return text->len < LINE_LIMIT && strspn(text->str, " \t\r") == text->len;
}

static bool read_lines(Reading *reading, uint64_t seed)
{
    json_t *line = next_line(reading);
    bool good = ferror(reading->file) || check_head(reading, line, seed);
    while (good && reading->whole) {
        json_decref(line);
        line = next_line(reading);
        /* A crash may leave half a line at the end, or zeros. */
        if (line)
            good = read_line(reading, line);
        else if (reading->whole && !is_blank(reading->text))
            good = refuse(reading, "the recording is damaged: this line is not a JSON object");
    }
    json_decref(line);
    return good && (!ferror(reading->file) || refuse(reading, "%s", g_strerror(errno)));
}

bool recording_read(FILE *file, const char *name, const Scenario *scenario, uint64_t seed,
                    Recording *recording, GError **error)
{
    *recording = (Recording){g_array_new(FALSE, FALSE, sizeof(Report)), .crashed = true};
    g_autoptr(GString) text = g_string_new(NULL);
    Reading reading = {file,      name,  scenario->model, scenario->equipment,
                       recording, error, .text = text};
    if (read_lines(&reading, seed))
        return true;
    g_clear_pointer(&recording->reports, g_array_unref);
    return false;
}
