#include "command/options.h"

#include "error.h"
#include "model/amount.h"
#include "model/load.h"
#include "model/mistake.h"

#include <getopt.h>
#include <stdio.h>

enum { FIRST_CODE = 256, HELP_COLUMN = 28 };

const char *option_flag(const char *text, void *target)
{
    (void)text;
    *(bool *)target = true;
    return NULL;
}

const char *option_text(const char *text, void *target)
{
    *(const char **)target = text;
    return *text ? NULL : "a value that is not empty";
}

const char *option_texts(const char *text, void *target)
{
    g_ptr_array_add(*(GPtrArray **)target, (char *)text);
    return NULL;
}

const char *option_count(const char *text, void *target)
{
    guint64 count = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 1, INT32_MAX, &count, NULL))
        return "a whole number from 1 to 2147483647";
    *(uint32_t *)target = (uint32_t)count;
    return NULL;
}

const char *option_whole(const char *text, void *target)
{
    const bool valid = g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, target, NULL);
    return valid ? NULL : "a whole number from 0 to 2^63 - 1";
}

const char *option_factor(const char *text, void *target)
{
    char *end = NULL;
    const double factor = text ? g_ascii_strtod(text, &end) : 1;
    if ((end && *end) || !isfinite(factor) || factor <= 0)
        return "a number above 0";
    *(double *)target = factor;
    return NULL;
}

const char *option_duration(const char *text, void *target)
{
    g_autofree char *cause = duration_parse(text, target);
    return cause ? "a duration such as 90, 30min or \"8 h\"" : NULL;
}

const char *option_seconds(const char *text, void *target)
{
    Time duration = 0;
    if (option_duration(text, &duration) || duration <= 0)
        return "a duration above 0, such as 10 or 2min";
    *(double *)target = time_seconds(duration);
    return NULL;
}

const char *option_processes(const char *text, void *target)
{
    if (!g_str_equal(text, "each"))
        return option_count(text, target) ? "'each' or a number of workers from 1" : NULL;
    *(uint32_t *)target = PROCESSES_EACH;
    return NULL;
}

static void print_help(const char *command, const Usage *usage)
{
    printf("Usage: takt %s%s%s [OPTION]...\n\n%s\n\nOptions:\n", command,
           *usage->operands ? " " : "", usage->operands, usage->about);
    for (const Option *option = usage->options; option && option->name; option++) {
        g_autofree char *form = g_strjoin(" ", option->name, option->argument, NULL);
        printf("  --%-*s %s\n", HELP_COLUMN - 5, form, option->help);
    }
    printf("  %-*s show this help\n", HELP_COLUMN - 3, "-h, --help");
}

G_GNUC_PRINTF(3, 4)
static bool refuse(GError **error, const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, TAKT_ERROR, STATUS_MISTAKE, "%s\nSee 'takt %s --help'.", cause, command);
    return false;
}

static bool refuse_unknown(GError **error, char **argv, const Usage *usage)
{
    if (optopt >= FIRST_CODE)
        return refuse(error, argv[0], "--%s takes no value",
                      usage->options[optopt - FIRST_CODE].name);
    if (optopt)
        return refuse(error, argv[0], "there is no option -%c", optopt);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const Option *option = usage->options; option && option->name; option++) {
        g_autofree char *name = g_strconcat("--", option->name, NULL);
        g_strv_builder_add(builder, name);
    }
    g_strv_builder_add(builder, "--help");
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *typed = g_strndup(argv[optind - 1], strcspn(argv[optind - 1], "="));
    g_autofree char *advice = mistake_advice(typed, (const char *const *)names);
    return refuse(error, argv[0], "there is no option %s; %s", typed, advice);
}

static bool is_optional(const Option *option)
{
    return option->argument && option->argument[0] == '[';
}

static bool is_number(const char *text)
{
    char *end = NULL;
    g_ascii_strtod(text, &end);
    return end != text && !*end;
}

static bool take(const Option *option, char **argv, GError **error)
{
    const char *text = optarg;
    /* getopt_long knows only --realtime=10, and people write --realtime 10. */
    if (!text && is_optional(option) && argv[optind] && is_number(argv[optind]))
        text = argv[optind++];
    const char *expected = text && g_str_has_prefix(text, "--") && text == argv[optind - 1]
                               ? option->argument
                               : option->read(text, option->target);
    return !expected ||
           refuse(error, argv[0], "--%s needs %s, not '%s'", option->name, expected, text);
}

static GArray *getopt_table(const Usage *usage)
{
    GArray *table = g_array_new(true, true, sizeof(struct option));
    for (const Option *option = usage->options; option && option->name; option++) {
        const int needed = is_optional(option) ? optional_argument : required_argument;
        const struct option entry = {option->name, option->argument ? needed : no_argument, NULL,
                                     FIRST_CODE + (int)table->len};
        g_array_append_val(table, entry);
    }
    const struct option help = {"help", no_argument, NULL, 'h'};
    return g_array_append_val(table, help);
}

static bool take_all(int argc, char **argv, const Usage *usage, GError **error)
{
    g_autoptr(GArray) table = getopt_table(usage);
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, ":h", (void *)table->data, NULL)) != -1;) {
        if (code == 'h') {
            print_help(argv[0], usage);
            return false;
        }
        if (code == '?')
            return refuse_unknown(error, argv, usage);
        const Option *option = &usage->options[(code == ':' ? optopt : code) - FIRST_CODE];
        if (code == ':')
            return refuse(error, argv[0], "--%s needs %s", option->name, option->argument);
        if (!take(option, argv, error))
            return false;
    }
    return true;
}

char **options_parse(int argc, char **argv, const Usage *usage, GError **error)
{
    if (!take_all(argc, argv, usage, error))
        return NULL;
    const int given = argc - optind;
    if (given >= usage->least && given <= usage->most)
        return argv + optind;
    if (given < usage->least)
        refuse(error, argv[0], "%s needs %s", argv[0], usage->operands);
    else
        refuse(error, argv[0],
               "'%s' is one argument too many; if it is part of a value, quote that value",
               argv[optind + usage->most]);
    return NULL;
}
