/* Any bytes as a recording of recorded.yaml. What the reader accepts is also replayed, because the
 * actors must bear any reports in any order. */
#include "equipment/recording.h"
#include "equipment/timeline.h"

#include <stdlib.h>
#include <string.h>

static const char model_text[] = "actors:\n"
                                 "  blanks: {type: source, interval: 1, limit: 2, to: boss}\n"
                                 "  boss: {type: determiner, machines: mill}\n"
                                 "  mill: {type: machine, process_time: 2}\n"
                                 "equipment:\n"
                                 "  blanks: {zmq: local}\n"
                                 "  boss: {zmq: local}\n"
                                 "  mill: {zmq: local}\n";

static Scenario *load(void)
{
    static const char *const overrides[] = {NULL};
    const ModelRequest request = {
        .files = model_files_new_sealed(),
        .path = "recorded.yaml",
        .overrides = overrides,
    };
    g_autoptr(GBytes) content = g_bytes_new_static(model_text, strlen(model_text));
    model_files_add(request.files, request.path, content);
    return scenario_load(&request, NULL);
}

static void take_commands(void *context, const Command *commands, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (commands[i].kind == COMMAND_START && !ledger_start(context, &commands[i]))
            abort();
}

static void replay(const Scenario *scenario, const Recording *recording)
{
    Timeline timeline = timeline_begin(scenario, recording->reports);
    const EngineOptions options = {
        .processes = 1,
        .seed = scenario->seed,
        .output = {.commands = take_commands, .context = timeline.ledger},
    };
    Engine *engine = engine_start(scenario, &options, NULL);
    while (timeline_advance(&timeline, engine, recording->last, NULL) == ENGINE_PAUSED)
        continue;
    g_autoptr(GString) summary = g_string_new(NULL);
    ledger_summarise(timeline.ledger, summary);
    json_decref(ledger_describe(timeline.ledger));
    engine_stop(engine);
    timeline_clear(&timeline);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Scenario *scenario;
    if (!scenario)
        scenario = load();
    FILE *file = fmemopen((void *)data, size, "r");
    Recording recording;
    g_autoptr(GError) error = NULL;
    if (recording_read(file, "input", scenario, scenario->seed, &recording, &error))
        replay(scenario, &recording);
    else if (!error)
        abort();
    fclose(file);
    return 0;
}
