/* takt init */
#include "command/commands.h"

#include "command/options.h"
#include "embedded/starter_yaml.h"
#include "error.h"
#include "report/outputs.h"

#include <sys/stat.h>

int command_init(int argc, char **argv, GError **error)
{
    const Usage usage = {"[FILE]",
                         "Write a commented model to start from: to FILE, to model.yaml, or with - "
                         "to standard output.",
                         0, 1, NULL};
    char **operands = options_parse(argc, argv, &usage, error);
    if (!operands)
        return 0;
    const char *path = operands[0] ? operands[0] : "model.yaml";
    struct stat status;
    if (!g_str_equal(path, "-") && lstat(path, &status) == 0) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "'%s' exists already; name another file, as in 'takt init shop.yaml'", path);
        return 0;
    }
    g_autoptr(Outputs) outputs = outputs_new(NULL);
    FILE *file = outputs_open(outputs, "init", path, error);
    if (!file)
        return 0;
    fputs(starter_yaml, file);
    if (!outputs_publish(outputs, NULL, error))
        return 0;
    if (!g_str_equal(path, "-"))
        printf("Wrote %s. Next: takt run %s\n", path, path);
    return 0;
}
