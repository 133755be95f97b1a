#include "command/arguments.h"

#include "report/console.h"

static const char * override(Arguments *arguments, const char *path, const char *value)
{
    g_ptr_array_add(arguments->overrides, g_strconcat(path, value, NULL));
    return NULL;
}

static const char *read_set(const char *text, void *arguments)
{
    const char *equals = strchr(text, '=');
    return equals && equals > text ? override(arguments, "", text)
                                   : "PATH=VALUE, such as actors.mill.count=3";
}

static const char *read_seed(const char *text, void *arguments)
{
    const bool valid = g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, NULL, NULL);
    return valid ? override(arguments, "run.seed=", text) : "a whole number from 0 to 2^63 - 1";
}

static const char *read_until(const char *text, void *arguments)
{
    return *text ? override(arguments, "run.until=", text) : "a duration or a date";
}

static const char *read_warmup(const char *text, void *arguments)
{
    return *text ? override(arguments, "run.warmup=", text) : "a duration or 'auto'";
}

static const char *read_replications(const char *text, void *arguments)
{
    uint32_t count = 0;
    const char *expected = option_count(text, &count);
    return expected ? expected : override(arguments, "run.replications=", text);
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

static GArray *all_options(Arguments *arguments, const Option *own)
{
    StudyOptions *study = &arguments->study;
    HostOptions *hosts = &study->session.hosts;
    const Option changes[] = {
        {"set", "PATH=VALUE", "change one value of the model; may be repeated", read_set,
         arguments},
        {"seed", "N", "seed of the random streams", read_seed, arguments},
        {"until", "TIME", "length of the run, such as 8h", read_until, arguments},
        {"warmup", "TIME|auto", "leave this start out of the statistics", read_warmup, arguments},
        {"replications", "N", "run N times, for means with intervals", read_replications,
         arguments},
        {"precision", "P%", "replicate until the interval is that tight", read_precision,
         &study->precision},
        {"max-replications", "N", "where --precision gives up (10000)", option_count,
         &study->most_replications},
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
    };
    GArray *options = g_array_new(true, true, sizeof(Option));
    g_array_append_vals(options, changes, G_N_ELEMENTS(changes));
    for (; own->name; own++)
        g_array_append_vals(options, own, 1);
    return g_array_append_vals(options, places, G_N_ELEMENTS(places));
}

bool arguments_parse(Arguments *arguments, int argc, char **argv, const char *about,
                     const Option *own, GError **error)
{
    arguments->request.files = model_files_new();
    arguments->overrides = g_ptr_array_new_with_free_func(g_free);
    arguments->study.session = (SessionOptions){.processes = 1, .notice = console_notice};

    g_autoptr(GArray) options = all_options(arguments, own);
    const Usage usage = {"MODEL", about, 1, 1, (const void *)options->data};
    char **operands = options_parse(argc, argv, &usage, error);
    if (!operands)
        return false;
    g_ptr_array_add(arguments->overrides, NULL);
    arguments->request.path = operands[0];
    arguments->request.overrides = (const char *const *)arguments->overrides->pdata;
    return true;
}

void arguments_clear(Arguments *arguments)
{
    g_clear_pointer(&arguments->request.files, model_files_free);
    g_clear_pointer(&arguments->overrides, g_ptr_array_unref);
}
