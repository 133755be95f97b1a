/* takt schema */
#include "command/commands.h"

#include "command/options.h"
#include "model/schema.h"

#include <stdio.h>

int command_schema(int argc, char **argv, GError **error)
{
    const Usage usage = {"",
                         "Print the JSON Schema of a model file, with which editors complete and "
                         "check models.",
                         0, 0, NULL};
    if (!options_parse(argc, argv, &usage, error))
        return 0;
    json_t *schema = schema_of_model();
    json_dumpf(schema, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(schema);
    return 0;
}
