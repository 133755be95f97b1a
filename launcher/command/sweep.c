/* takt sweep */
#include "command/commands.h"

#include "command/arguments.h"
#include "command/interrupt.h"
#include "error.h"
#include "report/console.h"
#include "report/outputs.h"
#include "report/page.h"
#include "report/sweep.h"
#include "study/journal.h"

/* When a file has them all. */
enum { MOST_ROWS = 30 };

typedef struct {
    Arguments arguments;
    GPtrArray *varied, *asked; /* --vary, --figure */
    const char *rank;
    OutputFile csv, json, report;
    bool fresh, quiet;

    Grid *grid;
    uint32_t shown; /* how many of the figures the table has */
    Sweep *sweep;
    Outputs *outputs;
} SweepCommand;

static void sweep_command_clear(SweepCommand *command)
{
    g_clear_pointer(&command->outputs, outputs_free);
    g_clear_pointer(&command->sweep, sweep_free);
    g_clear_pointer(&command->grid, grid_free);
    g_ptr_array_unref(command->varied);
    g_ptr_array_unref(command->asked);
    arguments_clear(&command->arguments);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SweepCommand, sweep_command_clear)

static bool parse(SweepCommand *command, int argc, char **argv, GError **error)
{
    const Option options[] = {
        {"vary", "PATH=VALUES", "2..8, 1min..5min:30s or fifo,spt; may be repeated", option_texts,
         &command->varied},
        {"rank", "PATH", "the figure to rank by; min:PATH or max:PATH says what is best",
         option_text, &command->rank},
        {"figure", "PATH", "a further figure to show; may be repeated", option_texts,
         &command->asked},
        {"csv", "FILE|-", "write a row of CSV for each point", option_text, &command->csv.path},
        {"json", "FILE|-", "write the results as JSON", option_text, &command->json.path},
        {"report", "FILE.html", "write a page with the curves", option_text, &command->report.path},
        {"fresh", NULL, "forget the points of an interrupted sweep", option_flag, &command->fresh},
        {"quiet", NULL, "print no table and no progress", option_flag, &command->quiet},
        {0},
    };
    if (!arguments_parse(&command->arguments, argc, argv,
                         "Run every combination of some values, and rank them.", options, error))
        return false;
    if (command->varied->len == 0)
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "sweep needs something to vary, such as --vary actors.mill.count=2..8");
    else
        command->grid = grid_parse(command->varied, error);
    return command->grid != NULL;
}

static void add_figure(GPtrArray *figures, const char *prefix, const char *path)
{
    char *whole = g_strconcat(prefix, path, NULL);
    if (g_ptr_array_find_with_equal_func(figures, whole, g_str_equal, NULL))
        g_free(whole);
    else
        g_ptr_array_add(figures, whole);
}

static bool load(SweepCommand *command, GError **error)
{
    const char *rank = command->rank ? command->rank : DEFAULT_FIGURE;
    Best best = BEST_NATURAL;
    if (g_str_has_prefix(rank, "min:") || g_str_has_prefix(rank, "max:")) {
        best = g_str_has_prefix(rank, "min:") ? BEST_LEAST : BEST_MOST;
        rank = strchr(rank, ':') + 1;
    }
    g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func(g_free);
    add_figure(figures, "", rank);
    for (guint i = 0; i < command->asked->len; i++)
        add_figure(figures, "", command->asked->pdata[i]);
    if (command->asked->len == 0) {
        add_figure(figures, "", DEFAULT_FIGURE);
        add_figure(figures, "parts.", parts_figure_name(PARTS_THROUGHPUT).path);
        add_figure(figures, "parts.", parts_figure_name(PARTS_ON_TIME).path);
    }
    command->shown = figures->len;
    add_figure(figures, "", "time");
    for (PartsFigure figure = 0; figure < PARTS_FIGURES; figure++)
        add_figure(figures, "parts.", parts_figure_name(figure).path);
    g_ptr_array_add(figures, NULL);
    command->sweep = sweep_new(&command->arguments.request, command->grid,
                               (const char *const *)figures->pdata, best, error);
    return command->sweep != NULL;
}

static bool open_outputs(SweepCommand *command, GError **error)
{
    command->outputs = outputs_new(command->arguments.request.files);
    return outputs_open_file(command->outputs, "--csv", &command->csv, error) &&
           outputs_open_file(command->outputs, "--json", &command->json, error) &&
           outputs_open_file(command->outputs, "--report", &command->report, error);
}

static bool any_failed(const Sweep *sweep)
{
    for (uint32_t i = 0; i < sweep->done; i++)
        if (sweep->points[i].error)
            return true;
    return false;
}

static bool write_files(SweepCommand *command, GError **error)
{
    if (command->csv.stream)
        sweep_write_csv(command->sweep, command->csv.stream);
    const bool needs_tree = command->json.stream || command->report.stream;
    json_t *tree = needs_tree ? sweep_to_json(command->sweep) : NULL;
    if (command->json.stream) {
        json_dumpf(tree, command->json.stream, JSON_INDENT(1));
        (void)fputc('\n', command->json.stream);
    }
    if (command->report.stream)
        page_write_sweep(tree, &command->arguments.request, command->report.stream);
    json_decref(tree);
    if (any_failed(command->sweep))
        return outputs_publish_partial(command->outputs, NULL, error);
    return outputs_publish(command->outputs, NULL, error);
}

static void print_table(const SweepCommand *command, bool filed)
{
    if (command->quiet || outputs_use_stdout(command->outputs))
        return;
    g_autofree char *text =
        sweep_summary(command->sweep, command->shown, filed ? MOST_ROWS : UINT32_MAX);
    (void)fputs(text, stdout);
    (void)fflush(stdout);
}

/* The first point that failed or else the first deadlock decides the exit status. */
static void report_trouble(const Sweep *sweep, GError **error)
{
    const Point *worst = NULL;
    uint32_t count = 0;
    for (const Point *point = sweep->points; point < sweep->points + sweep->done; point++) {
        if (!point->error && point->end != END_DEADLOCK)
            continue;
        count++;
        if (!worst || (point->error && !worst->error))
            worst = point;
    }
    if (!worst)
        return;
    g_autofree char *name = grid_describe(sweep->grid, (uint32_t)(worst - sweep->points));
    g_set_error(error, TAKT_ERROR, worst->error ? worst->error->code : STATUS_STUCK,
                "%u of %u points did not run to the end; at %s: %s", count, sweep->done, name,
                worst->error ? worst->error->message : "a deadlock, whose actors 'takt run' names");
}

static int deliver(SweepCommand *command, Journal *journal, GError **error)
{
    const Sweep *sweep = command->sweep;
    const bool has_file = command->csv.stream || command->json.stream || command->report.stream;
    if (sweep->done < command->grid->point_count) {
        print_table(command, true);
        console_notice(journal_is_whole(journal)
                           ? "interrupted; the same command carries on from the finished points"
                           : "interrupted");
        return interrupt_status();
    }
    const bool written = write_files(command, error);
    print_table(command, written && has_file);
    if (written) {
        journal_discard(journal);
        report_trouble(sweep, error);
    }
    return STATUS_ENDED;
}

int command_sweep(int argc, char **argv, GError **error)
{
    g_auto(SweepCommand) command = {.varied = g_ptr_array_new(), .asked = g_ptr_array_new()};
    if (!parse(&command, argc, argv, error) || !load(&command, error) ||
        !open_outputs(&command, error))
        return 0;
    Sweep *sweep = command.sweep;
    StudyOptions *options = &command.arguments.study;
    options->session.interrupted = interrupt_catch();
    g_autoptr(Journal) journal = journal_open(sweep, options, command.fresh);
    if (sweep->done > 0) {
        g_autofree char *text = g_strdup_printf("carrying on: %u of %u points were finished before",
                                                sweep->done, command.grid->point_count);
        console_notice(text);
    }
    Progress progress;
    progress_init(&progress, TIME_NEVER, "points");
    progress.head_start = sweep->done;
    options->progress = command.quiet ? NULL : progress_count;
    options->context = &progress;

    const bool ran = sweep_run(sweep, options, journal, error);
    progress_erase();
    if (ran)
        return deliver(&command, journal, error);
    interrupt_take_blame(*error);
    return 0;
}
