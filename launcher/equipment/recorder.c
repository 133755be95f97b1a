#include "equipment/recorder.h"

#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { NAME_TRIES = 1000 };

struct Recorder {
    const Model *model;
    char *path;
    FILE *file;
    Time ticked_at;
    GThreadPool *syncer; /* a disk may take longer than a device can wait */
    int sync_error;      /* an errno, set by that thread */
};

static bool fail(const Recorder *recorder, int code, GError **error)
{
    g_set_error(error, TAKT_ERROR, STATUS_FAILED, "cannot write the recording %s: %s",
                recorder->path, g_strerror(code));
    return false;
}

static bool write_line(Recorder *recorder, json_t *line, GError **error)
{
    g_autofree char *text = json_dumps(line, JSON_COMPACT);
    json_decref(line);
    return (fprintf(recorder->file, "%s\n", text) > 0 && fflush(recorder->file) == 0) ||
           fail(recorder, errno, error);
}

static void sync_file(void *data, G_GNUC_UNUSED void *shared)
{
    Recorder *recorder = data;
    if (fdatasync(fileno(recorder->file)) != 0)
        g_atomic_int_set(&recorder->sync_error, errno);
}

static void create_named_after(Recorder *recorder, const char *model_path, GDateTime *now)
{
    g_autofree char *stem = g_path_get_basename(model_path);
    g_autofree char *date = g_date_time_format(now, "%Y%m%d-%H%M%S");
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    for (int attempt = 1; attempt <= NAME_TRIES; attempt++) {
        g_free(recorder->path);
        recorder->path = attempt == 1
                             ? g_strdup_printf("%s-%s.recording.jsonl", stem, date)
                             : g_strdup_printf("%s-%s-%d.recording.jsonl", stem, date, attempt);
        recorder->file = fopen(recorder->path, "wxe");
        if (recorder->file || errno != EEXIST)
            return;
    }
}

Recorder *recorder_open(const char *path, const Scenario *scenario, uint64_t seed, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    Recorder *recorder = g_new0(Recorder, 1);
    recorder->model = scenario->model;
    if (path) {
        recorder->path = g_strdup(path);
        recorder->file = fopen(path, "wxe");
    } else {
        create_named_after(recorder, scenario->request.path, now);
    }
    if (!recorder->file) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "cannot create the recording %s: %s; name a new file with --record",
                    recorder->path, g_strerror(errno));
        g_free(recorder->path);
        g_free(recorder);
        return NULL;
    }
    recorder->syncer = g_thread_pool_new(sync_file, NULL, 1, FALSE, NULL);
    g_autofree char *date = g_date_time_format_iso8601(now);
    g_autofree char *digits = g_strdup_printf("%" PRIu64, seed);
    json_t *head =
        json_pack("{sssissssssssso}", "format", RECORDING_FORMAT, "version", RECORDING_VERSION,
                  "takt", TAKT_VERSION, "date", date, "model", scenario->equipment->fingerprint,
                  "seed", digits, "devices", recording_devices(scenario->equipment));
    if (write_line(recorder, head, error))
        return recorder;
    recorder_close(recorder, -1, NULL);
    return NULL;
}

const char *recorder_path(const Recorder *recorder)
{
    return recorder->path;
}

static json_t *new_line(const Recorder *recorder, Time time, const char *event, ActorId device)
{
    return json_pack("{sIssss*}", "us", (json_int_t)time, "event", event, "device",
                     device == ACTOR_NONE ? NULL : recorder->model->actors[device].name);
}

static void add_part(const Recorder *recorder, json_t *line, ActorId source, uint64_t number)
{
    json_object_set_new(line, "part",
                        json_sprintf("%s:%" PRIu64, recorder->model->actors[source].name, number));
}

bool recorder_report(Recorder *recorder, const Report *report, GError **error)
{
    json_t *line = new_line(recorder, report->time, report_names[report->kind], report->actor);
    if (report->kind == REPORT_DONE || report->kind == REPORT_PAIR)
        add_part(recorder, line, report->part_source, report->part_number);
    if (report->kind == REPORT_PAIR)
        json_object_set_new(line, "machine",
                            json_string(recorder->model->actors[report->machine].name));
    return write_line(recorder, line, error);
}

bool recorder_start(Recorder *recorder, const Command *start, GError **error)
{
    json_t *line = new_line(recorder, start->stamp.time, "start", start->actor);
    add_part(recorder, line, start->part_source, start->part_number);
    return write_line(recorder, line, error);
}

bool recorder_tick(Recorder *recorder, Time reached, Time now, GError **error)
{
    if (reached < 0 || now - recorder->ticked_at < TIME_SECOND)
        return true;
    recorder->ticked_at = now;
    const int code = g_atomic_int_get(&recorder->sync_error);
    if (code != 0)
        return fail(recorder, code, error);
    if (!write_line(recorder, new_line(recorder, reached, "clock", ACTOR_NONE), error))
        return false;
    if (g_thread_pool_unprocessed(recorder->syncer) == 0)
        g_thread_pool_push(recorder->syncer, recorder, NULL);
    return true;
}

bool recorder_close(Recorder *recorder, Time last, GError **error)
{
    g_thread_pool_free(recorder->syncer, TRUE, TRUE);
    bool written = true;
    if (last < 0) {
        unlink(recorder->path);
    } else {
        written = write_line(recorder,
                             last == TIME_NEVER ? json_pack("{ss}", "event", "drained")
                                                : new_line(recorder, last, "end", ACTOR_NONE),
                             error);
        sync_file(recorder, NULL);
        written = written && (!recorder->sync_error || fail(recorder, recorder->sync_error, error));
    }
    fclose(recorder->file);
    g_free(recorder->path);
    g_free(recorder);
    return written;
}
