#include "model/schema.h"
#include "command/commands.h"
#include "command/options.h"
#include "error.h"

#include <stdio.h>

int command_schema(int argc, char **argv, GError **error)
{
    const Option options[] = {{0}};
    const Usage usage = {"",
                         "Print the JSON Schema of a model file, with which editors complete and "
                         "check models.",
                         0, 0, options};
    if (!options_parse(argc, argv, &usage, error))
        return STATUS_ENDED;
    json_t *schema = schema_of_model();
    json_dumpf(schema, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(schema);
    return STATUS_ENDED;
}
