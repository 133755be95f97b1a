#include "command/arguments.h"

#include "report/console.h"

/* The loader checks the value, as it does one in the file. */
static const char *add_override(Arguments *arguments, const char *option, const char *text)
{
    g_ptr_array_add(arguments->overrides, g_strconcat(option, text, NULL));
    return *text ? NULL : "a value";
}

static const char *read_set(const char *text, void *arguments)
{
    return add_override(arguments, "", text);
}

static const char *read_seed(const char *text, void *arguments)
{
    return add_override(arguments, "--seed ", text);
}

static const char *read_until(const char *text, void *arguments)
{
    return add_override(arguments, "--until ", text);
}

static const char *read_warmup(const char *text, void *arguments)
{
    return add_override(arguments, "--warmup ", text);
}

static const char *read_replications(const char *text, void *arguments)
{
    return add_override(arguments, "--replications ", text);
}

static const char *read_processes(const char *text, void *target)
{
    Arguments *arguments = target;
    arguments->processes_given = true;
    return option_processes(text, &arguments->study.session.processes);
}

/* A bare 2 could mean 2% or 2 seconds, so it is refused; 0.02 is plain enough. */
static const char *read_precision(const char *text, void *target)
{
    char *unit = NULL;
    double share = g_ascii_strtod(text, &unit);
    unit += strspn(unit, " ");
    if (*unit == '%') {
        share /= 100;
        unit++;
    }
    *(double *)target = share;
    return !*unit && share > 0 && share < 1 ? NULL : "a share of the mean, such as 2%";
}

static void append_options(GArray *options, const Option *table)
{
    for (; table && table->name; table++)
        g_array_append_vals(options, table, 1);
}

bool arguments_parse_model(Arguments *arguments, int argc, char **argv, const char *about,
                           const Option *own, GError **error)
{
    const Option changes[] = {
        {"set", "PATH=VALUE", "change one value of the model; may be repeated", read_set,
         arguments},
        {"seed", "N", "seed of the random streams", read_seed, arguments},
        {"until", "TIME", "length of the run, such as 8h", read_until, arguments},
        {"warmup", "TIME|auto", "leave this start out of the statistics", read_warmup, arguments},
        {0},
    };
    g_autoptr(GArray) options = g_array_new(true, true, sizeof(Option));
    append_options(options, changes);
    append_options(options, own);
    arguments->request.files = model_files_new();
    arguments->overrides = g_ptr_array_new_with_free_func(g_free);
    const Usage usage = {"MODEL", about, 1, 1, (const void *)options->data};
    char **operands = options_parse(argc, argv, &usage, error);
    g_ptr_array_add(arguments->overrides, NULL);
    arguments->request.path = operands ? operands[0] : NULL;
    arguments->request.overrides = (const char *const *)arguments->overrides->pdata;
    return operands != NULL;
}

bool arguments_parse(Arguments *arguments, int argc, char **argv, const char *about,
                     const Option *own, GError **error)
{
    StudyOptions *study = &arguments->study;
    HostOptions *hosts = &study->session.hosts;
    study->session = (SessionOptions){.processes = 1, .notice = console_notice};
    const Option repeats[] = {
        {"replications", "N", "run N times, for means with intervals", read_replications,
         arguments},
        {"precision", "P%", "replicate until the interval is that tight", read_precision,
         &study->precision},
        {"max-replications", "N", "where --precision gives up (10000)", option_count,
         &study->most_replications},
        {0},
    };
    const Option places[] = {
        {"processes", "each|N", "a process for each actor, or N workers", read_processes,
         arguments},
        {"threads", "N", "replications at a time (one for each core)", option_count,
         &study->threads},
        {"listen", "ENDPOINT", "take workers from 'takt join' on this TCP endpoint", option_text,
         &hosts->listen},
        {"remote", "N", "how many of the workers join (all)", option_count, &hosts->remote},
        {"keys", "FOLDER", "the keys for --listen (your own)", option_text, &hosts->keys},
        {"local", NULL, "stay on this host inside a Slurm allocation", option_flag, &hosts->local},
        {"worker-timeout", "TIME", "silence after which a worker counts as lost", option_seconds,
         &hosts->patience},
        {0},
    };
    g_autoptr(GArray) options = g_array_new(true, true, sizeof(Option));
    append_options(options, repeats);
    append_options(options, own);
    append_options(options, places);
    return arguments_parse_model(arguments, argc, argv, about, (const void *)options->data, error);
}

void arguments_clear(Arguments *arguments)
{
    g_clear_pointer(&arguments->request.files, model_files_free);
    g_clear_pointer(&arguments->overrides, g_ptr_array_unref);
}
