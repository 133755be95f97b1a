/* takt run */
#include "command/commands.h"

#include "command/arguments.h"
#include "command/interrupt.h"
#include "equipment/pacing.h"
#include "error.h"
#include "report/console.h"
#include "report/json.h"
#include "report/orders.h"
#include "report/page.h"
#include "report/summary.h"
#include "report/trace.h"
#include "report/watch.h"
#include "text.h"

typedef struct {
    Arguments arguments;
    PacingOptions pacing;
    OutputFile json, trace, orders, report;
    bool watched, quiet;

    Scenario *scenario;
    StudyOptions study;
    Outputs *outputs;
    TraceWriter *trace_writer;
    OrderWriter *order_writer;
    Page *page;
    Watch *watch;
    Progress progress;
    GPtrArray *observers;
} Run;

static void run_clear(Run *run)
{
    g_clear_pointer(&run->watch, watch_free);
    g_clear_pointer(&run->page, page_free);
    Pacer *pacer = run->study.session.pacer;
    if (pacer)
        pacer->free(pacer);
    g_clear_pointer(&run->observers, g_ptr_array_unref);
    g_clear_pointer(&run->trace_writer, trace_writer_free);
    g_clear_pointer(&run->order_writer, order_writer_free);
    g_clear_pointer(&run->outputs, outputs_free);
    g_clear_pointer(&run->scenario, scenario_free);
    arguments_clear(&run->arguments);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool parse(Run *run, int argc, char **argv, GError **error)
{
    PacingOptions *pacing = &run->pacing;
    const Option options[] = {
        {"figure", "PATH", "what --precision is for (" DEFAULT_FIGURE ")", option_text,
         &run->arguments.study.figure},
        {"json", "FILE|-", "write the results as JSON", option_text, &run->json.path},
        {"trace", "FILE|-", "write every event as CSV", option_text, &run->trace.path},
        {"order-results", "FILE|-", "write a row of CSV for each order", option_text,
         &run->orders.path},
        {"report", "FILE.html", "write a page of figures and charts", option_text,
         &run->report.path},
        {"watch", NULL, "show machines, queues and processes as it runs", option_flag,
         &run->watched},
        {"quiet", NULL, "print no summary and no progress", option_flag, &run->quiet},
        {"realtime", "[FACTOR]", "keep to the wall clock, FACTOR times as fast", option_factor,
         &pacing->realtime},
        {"equipment", "FILE", "take 'equipment:' from this file", option_text,
         &run->arguments.request.equipment_path},
        {"live", NULL, "command the real equipment", option_flag, &pacing->live},
        {"record", "FILE", "where the equipment's reports are recorded", option_text,
         &pacing->record},
        {"replay", "FILE", "repeat a recorded run, offline", option_text, &pacing->replay},
        {0},
    };
    return arguments_parse(&run->arguments, argc, argv, "Simulate a model, and print what it did.",
                           options, error);
}

static bool refuse(GError **error, const char *text)
{
    g_set_error_literal(error, TAKT_ERROR, STATUS_MISTAKE, text);
    return false;
}

static bool is_replicated(const Run *run)
{
    return run->scenario->replications > 1 || run->arguments.study.precision > 0;
}

static bool load(Run *run, GError **error)
{
    ModelRequest *request = &run->arguments.request;
    run->scenario = scenario_load(request, error);
    if (!run->scenario)
        return false;
    if (run->arguments.study.figure && run->arguments.study.precision == 0)
        return refuse(error, "--figure says what --precision is for; add --precision 2%");
    if (!is_replicated(run))
        return true;
    const PacingOptions *pacing = &run->pacing;
    if (pacing->live || pacing->realtime > 0 || pacing->record || pacing->replay)
        return refuse(error, "--live, --realtime, --record and --replay are for a single run; "
                             "give --replications 1 and no --precision");
    if (!run->scenario->equipment)
        return true;
    console_notice("replications never connect to equipment: every actor is simulated");
    scenario_free(run->scenario);
    request->ignore_equipment = true;
    run->scenario = scenario_load(request, error);
    return run->scenario != NULL;
}

static bool open_outputs(Run *run, GError **error)
{
    run->outputs = outputs_new(run->arguments.request.files);
    return outputs_reserve(run->outputs, "--replay", run->pacing.replay, error) &&
           outputs_reserve(run->outputs, "--record", run->pacing.record, error) &&
           outputs_open_file(run->outputs, "--json", &run->json, error) &&
           outputs_open_file(run->outputs, "--trace", &run->trace, error) &&
           outputs_open_file(run->outputs, "--order-results", &run->orders, error) &&
           outputs_open_file(run->outputs, "--report", &run->report, error);
}

static void add_progress(Run *run)
{
    if (run->quiet || (run->trace.stream && outputs_use_stdout(run->outputs)))
        return;
    progress_init(&run->progress, run->scenario->model->run.until, "replications");
    run->study.progress = progress_count;
    run->study.context = &run->progress;
    /* An observer makes the first replication run before the others, so this one must not be the
     * only one. */
    if (!run->watched && (!is_replicated(run) || run->observers->len > 0))
        g_ptr_array_add(run->observers, &run->progress.observer);
}

static bool add_observers(Run *run, GError **error)
{
    const Model *model = run->scenario->model;
    run->observers = g_ptr_array_new();
    if (run->trace.stream) {
        run->trace_writer = trace_writer_new(model, run->outputs, run->trace.stream);
        g_ptr_array_add(run->observers, trace_writer_observer(run->trace_writer));
    }
    if (run->orders.stream) {
        run->order_writer = order_writer_new(run->scenario, run->orders.stream);
        if (!run->order_writer)
            return refuse(error, "--order-results needs a source with 'orders: FILE'");
        g_ptr_array_add(run->observers, order_writer_observer(run->order_writer));
    }
    if (run->report.stream) {
        run->page = page_new(run->scenario);
        g_ptr_array_add(run->observers, page_observer(run->page));
    }
    if (run->watched) {
        run->watch = watch_new(run->scenario, run->study.session.pacer);
        g_ptr_array_add(run->observers, watch_observer(run->watch));
    }
    if (is_replicated(run) && (run->trace.stream || run->orders.stream))
        console_notice("--trace and --order-results describe the first replication");
    add_progress(run);
    g_ptr_array_add(run->observers, NULL);
    run->study.session.observers = (Observer *const *)run->observers->pdata;
    return true;
}

/* As the session does, since a live view may have the screen. */
static void pass_notice(void *context, const char *text)
{
    session_notice(&((Run *)context)->study.session, text);
}

static bool prepare(Run *run, GError **error)
{
    const Scenario *scenario = run->scenario;
    SessionOptions *session = &run->study.session;
    const StudyOptions in_file = study_defaults(scenario);
    run->study = run->arguments.study;
    run->study.replications = in_file.replications;
    session->warmup = in_file.session.warmup;
    if (!run->arguments.processes_given && run->study.precision == 0)
        session->processes = in_file.session.processes;
    if (!is_replicated(run) && session->processes == 1 &&
        (session->hosts.listen || session->hosts.remote))
        return refuse(error, "--listen and --remote need workers; add --processes N or "
                             "--processes each");
    if (!open_outputs(run, error))
        return false;
    if (!is_replicated(run)) {
        run->pacing.notice = pass_notice;
        run->pacing.context = run;
        session->pacer = pacer_new(scenario, &run->pacing, scenario->seed, error);
    }
    return !*error && add_observers(run, error);
}

static void print_summary(const Run *run, const Results *results)
{
    if (run->scenario->doubt)
        console_notice(run->scenario->doubt);
    g_autofree char *summary = results_summary(results);
    g_autoptr(GString) text = g_string_new(summary);
    const Pacer *pacer = run->study.session.pacer;
    if (pacer && pacer->summarise) {
        g_autoptr(GString) pacing = g_string_new("\n");
        pacer->summarise(pacer, pacing);
        text_append_safe(text, pacing->len > 1 ? pacing->str : "", true);
    }
    (void)fputs(text->str, stdout);
}

static int deliver(Run *run, const Results *results, GError **error)
{
    if (run->json.stream)
        results_write_json(results, run->json.stream);
    if (run->page)
        page_write(run->page, results, run->report.stream);
    const bool partial = results->end == END_INTERRUPTED;
    const bool published = partial ? outputs_publish_partial(run->outputs, NULL, error)
                                   : outputs_publish(run->outputs, NULL, error);
    if (!run->quiet && !outputs_use_stdout(run->outputs))
        print_summary(run, results);
    else if (partial)
        console_notice("interrupted: the results are partial");
    if (published && results->end == END_DEADLOCK) {
        g_autofree char *deadlock = results_describe_deadlock(results);
        g_set_error_literal(error, TAKT_ERROR, STATUS_STUCK, deadlock);
    }
    return partial ? interrupt_status() : STATUS_ENDED;
}

/* The trace shows what led to a fault, and what real machines did before one fell silent. */
static void keep_trace(Run *run)
{
    g_autoptr(GError) error = NULL;
    const TraceWriter *writer = run->trace_writer;
    if (!writer || !outputs_check(run->outputs, NULL))
        return;
    const bool telling =
        trace_writer_saw_fault(writer) || (run->pacing.live && trace_writer_has_rows(writer));
    if (telling && !outputs_publish_partial(run->outputs, run->trace.stream, &error))
        console_notice(error->message);
}

int command_run(int argc, char **argv, GError **error)
{
    g_auto(Run) run = {0};
    if (!parse(&run, argc, argv, error) || !load(&run, error) || !prepare(&run, error))
        return 0;
    run.study.session.interrupted = interrupt_catch();
    g_autoptr(Results) results = study_run(run.scenario, &run.study, error);
    progress_erase();
    if (results)
        return deliver(&run, results, error);
    keep_trace(&run);
    interrupt_take_blame(*error);
    return 0;
}
