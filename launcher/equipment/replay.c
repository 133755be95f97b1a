/* Repeats a run from its recording. It has no link, so it cannot reach a device. */
#include "equipment/pacers.h"
#include "equipment/recording.h"
#include "equipment/timeline.h"
#include "error.h"
#include "text.h"

#include <errno.h>

typedef struct {
    Pacer pacer;
    Timeline timeline;
    const char *path;
    bool crashed;
} Replay;

static bool nothing_to_do(G_GNUC_UNUSED Pacer *pacer, G_GNUC_UNUSED GError **error)
{
    return true;
}

static EngineProgress advance(Pacer *pacer, Engine *engine, Time target, G_GNUC_UNUSED bool hurry,
                              GError **error)
{
    return timeline_advance(&((Replay *)pacer)->timeline, engine, target, error);
}

static void take_commands(Pacer *pacer, const Command *commands, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (commands[i].kind == COMMAND_START)
            ledger_start(((Replay *)pacer)->timeline.ledger, &commands[i]);
}

static void describe(const Pacer *pacer, json_t *run)
{
    const Replay *replay = (const Replay *)pacer;
    g_autofree char *path = g_utf8_make_valid(replay->path, -1);
    json_object_set_new(run, "replay", json_string(path));
    json_object_set_new(run, "equipment", ledger_describe(replay->timeline.ledger));
}

static void summarise(const Pacer *pacer, GString *text)
{
    const Replay *replay = (const Replay *)pacer;
    ledger_summarise(replay->timeline.ledger, text);
    g_string_append_printf(text, "Replayed from %s", replay->path);
    if (replay->crashed)
        g_string_append_printf(text, ", which breaks off at %s",
                               text_duration(time_seconds(pacer->last)).text);
    g_string_append(text, ".\n");
}

static void health(const Pacer *pacer, GString *text)
{
    g_string_append_printf(text, "equipment: replayed from %s\n", ((const Replay *)pacer)->path);
}

static void free_replay(Pacer *pacer)
{
    timeline_clear(&((Replay *)pacer)->timeline);
    g_free(pacer);
}

Pacer *replay_pacer_new(const Scenario *scenario, const PacingOptions *options, uint64_t seed,
                        GError **error)
{
    FILE *file = fopen(options->replay, "re");
    if (!file) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE, "cannot read the recording %s: %s",
                    options->replay, g_strerror(errno));
        return NULL;
    }
    Recording recording;
    const bool read = recording_read(file, options->replay, scenario, seed, &recording, error);
    fclose(file);
    if (!read)
        return NULL;
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){
        .pacer =
            {
                .last = recording.last,
                .start = nothing_to_do,
                .advance = advance,
                .commands = take_commands,
                .finish = nothing_to_do,
                .describe = describe,
                .summarise = summarise,
                .health = health,
                .free = free_replay,
            },
        .timeline = timeline_begin(scenario, recording.reports),
        .path = options->replay,
        .crashed = recording.crashed,
    };
    return &replay->pacer;
}
