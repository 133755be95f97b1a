#include "command/commands.h"
#include "error.h"
#include "model/mistake.h"
#include "report/console.h"

#include <errno.h>
#include <stdio.h>

typedef struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv, GError **error);
} Subcommand;

static const Subcommand subcommands[] = {
    {"run", "simulate a model", command_run},
    {"check", "look for mistakes in a model", command_check},
    {"sweep", "run every combination of some values, and rank them", command_sweep},
    {"stress", "generate a plant of any size, run it and check it", command_stress},
    {"graph", "write the model as Graphviz DOT", command_graph},
    {"init", "write a commented model to start from", command_init},
    {"schema", "print the JSON Schema of a model file", command_schema},
    {"emulate", "play a model's real machines over Modbus or MQTT", command_emulate},
    {"join", "add workers to a run on another host", command_join},
    {"keys", "make and list the keys that may connect over TCP", command_keys},
};

static void print_help(FILE *stream)
{
    (void)fputs("Usage: takt COMMAND [ARGUMENT]...\n\n"
                "Simulate a factory in one process, as a cluster, or with real equipment.\n\n"
                "Commands:\n",
                stream);
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++)
        (void)fprintf(stream, "  %-9s %s\n", subcommands[i].name, subcommands[i].summary);
    (void)fputs("\nOptions:\n"
                "  -h, --help  show this help; 'takt COMMAND --help' shows that of a command\n"
                "  --version   show the version\n",
                stream);
}

static const Subcommand *find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(subcommands) + 2] = {[G_N_ELEMENTS(subcommands)] = "--version"};
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        names[i] = subcommands[i].name;
        if (g_str_equal(name, names[i]))
            return &subcommands[i];
    }
    g_autofree char *advice = g_file_test(name, G_FILE_TEST_IS_REGULAR)
                                  ? g_strdup_printf("did you mean 'takt run %s'?", name)
                                  : mistake_advice(name, names);
    g_set_error(error, TAKT_ERROR, STATUS_MISTAKE, "there is no command '%s'; %s", name, advice);
    return NULL;
}

static int dispatch(int argc, char **argv, GError **error)
{
    static const char *const help_words[] = {"--help", "-h", "help", NULL};
    if (argc < 2) {
        print_help(stderr);
        return STATUS_MISTAKE;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("takt " TAKT_VERSION);
        return STATUS_ENDED;
    }
    if (g_strv_contains(help_words, argv[1])) {
        if (argc == 2) {
            print_help(stdout);
            return STATUS_ENDED;
        }
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const Subcommand *subcommand = find(argv[1], error);
    return subcommand ? subcommand->run(argc - 1, argv + 1, error) : STATUS_MISTAKE;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    const int status = dispatch(argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        g_set_error(&error, TAKT_ERROR, STATUS_FAILED, "cannot write to standard output: %s",
                    g_strerror(errno));
    if (!error)
        return status;
    console_error(error->message);
    return error->domain == TAKT_ERROR ? error->code : STATUS_FAILED;
}
