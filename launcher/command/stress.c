/* takt stress */
#include "command/commands.h"

#include "command/interrupt.h"
#include "command/options.h"
#include "error.h"
#include "report/console.h"
#include "report/outputs.h"
#include "report/stress.h"

enum { DEFAULT_MACHINES = 100, MOST_MACHINES = 5000000 };
/* Each machine of a line has its own entry, and more would pass the limit on items. */
enum { MOST_IN_A_LINE = 200000 };

typedef struct {
    StressPlan plan;
    GArray *sizes; /* uint32_t */
    const char *json_path;
    bool only_model;
} Stress;

static const char *read_sizes(const char *text, void *target)
{
    g_auto(GStrv) words = g_strsplit(*text ? text : ",", ",", -1);
    for (char **word = words; *word; word++) {
        uint32_t size = 0;
        /* With a leading 0 it is the tail of a number such as 10,050. */
        if (option_count(g_strstrip(*word), &size) || size > MOST_MACHINES || **word == '0')
            return "sizes from 1 to 5000000, such as 1000 or 10,100,1000";
        g_array_append_val(*(GArray **)target, size);
    }
    return NULL;
}

static const char *read_shape(const char *text, void *target)
{
    for (Shape shape = 0; shape < SHAPES; shape++) {
        if (g_str_equal(text, shape_names[shape])) {
            *(Shape *)target = shape;
            return NULL;
        }
    }
    return "cell, line or shop";
}

static const char *objection(const Stress *stress)
{
    for (guint i = 0; i < stress->sizes->len && stress->plan.shape == SHAPE_LINE; i++)
        if (g_array_index(stress->sizes, uint32_t, i) > MOST_IN_A_LINE)
            return "a line has at most 200000 machines; a cell or a shop can be larger";
    if (stress->only_model && stress->sizes->len > 1)
        return "--model prints one plant, so give --machines one size";
    if (stress->only_model && stress->json_path)
        return "--model runs nothing, so there is nothing for --json";
    return NULL;
}

static bool parse(Stress *stress, int argc, char **argv, GError **error)
{
    StressPlan *plan = &stress->plan;
    const Option options[] = {
        {"machines", "N[,N]...", "the size (100); several give the scaling curve", read_sizes,
         &stress->sizes},
        {"shape", "cell|line|shop", "the kind of plant (cell)", read_shape, &plan->shape},
        {"processes", "each|N", "a process for each actor (the default), or N workers",
         option_processes, &plan->processes},
        {"parts", "N", "how often a part is to leave a machine, roughly", option_count,
         &plan->parts},
        {"seed", "N", "the seed of the random streams (1)", option_whole, &plan->seed},
        {"json", "FILE|-", "write the findings as JSON", option_text, &stress->json_path},
        {"model", NULL, "print the plant as a model, and run nothing", option_flag,
         &stress->only_model},
        {0},
    };
    const Usage usage = {"", "Generate a plant of any size, run it, measure it and check it.", 0, 0,
                         options};
    if (!options_parse(argc, argv, &usage, error))
        return false;
    if (stress->sizes->len == 0)
        g_array_append_vals(stress->sizes, &(uint32_t){DEFAULT_MACHINES}, 1);
    const char *cause = objection(stress);
    if (cause)
        g_set_error_literal(error, TAKT_ERROR, STATUS_MISTAKE, cause);
    return !cause;
}

static void print(char *text)
{
    fputs(text, stdout);
    fflush(stdout);
    g_free(text);
}

static bool passed(const StressReport *report)
{
    return report->nothing_lost != CHECK_FAILED && report->same_as_one_process != CHECK_FAILED &&
           report->agrees_with_erlang != CHECK_FAILED;
}

/* Stops at the first size that cannot be run, or that fails a check. */
static void run_sizes(Stress *stress, bool prints, GArray *reports, GError **error)
{
    for (guint i = 0; i < stress->sizes->len && !*error; i++) {
        StressReport report;
        stress->plan.machines = g_array_index(stress->sizes, uint32_t, i);
        if (!stress_run(&stress->plan, &report, error))
            break;
        g_array_append_val(reports, report);
        if (prints && i > 0)
            putchar('\n');
        if (prints)
            print(stress_describe(&stress->plan, &report));
        if (!passed(&report))
            g_set_error(error, TAKT_ERROR, STATUS_FAILED, "a check failed with %u machines",
                        report.machines);
    }
    if (prints && reports->len > 1)
        print(stress_describe_curve((const void *)reports->data, reports->len));
}

int command_stress(int argc, char **argv, GError **error)
{
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(uint32_t));
    Stress stress = {{.processes = PROCESSES_EACH, .seed = 1}, sizes, NULL, false};
    if (!parse(&stress, argc, argv, error))
        return 0;
    if (stress.only_model) {
        stress.plan.machines = g_array_index(sizes, uint32_t, 0);
        print(stress_model(&stress.plan));
        return 0;
    }

    g_autoptr(Outputs) outputs = outputs_new(NULL);
    FILE *json = stress.json_path ? outputs_open(outputs, "--json", stress.json_path, error) : NULL;
    if (*error)
        return 0;
    stress.plan.interrupted = interrupt_catch();
    stress.plan.notice = console_notice;
    g_autoptr(GArray) reports = g_array_new(false, false, sizeof(StressReport));
    run_sizes(&stress, !outputs_use_stdout(outputs), reports, error);
    if (interrupt_status()) {
        g_clear_error(error);
        console_notice("interrupted");
    }

    if (json && reports->len > 0) {
        json_t *tree = stress_to_json(&stress.plan, (const void *)reports->data, reports->len);
        json_dumpf(tree, json, JSON_INDENT(1));
        fputc('\n', json);
        json_decref(tree);
        const bool whole = reports->len == sizes->len;
        (whole ? outputs_publish : outputs_publish_partial)(outputs, NULL, *error ? NULL : error);
    }
    return interrupt_status();
}
