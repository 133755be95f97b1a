/* The subcommands of takt. Each gets the arguments from its own name on. If it sets the error, main
 * prints that and exits with its code; otherwise the exit status is what it returns. */
#ifndef TAKT_COMMANDS_H
#define TAKT_COMMANDS_H

#include <glib.h>

int command_run(int argc, char **argv, GError **error);
int command_check(int argc, char **argv, GError **error);
int command_sweep(int argc, char **argv, GError **error);
int command_stress(int argc, char **argv, GError **error);
int command_graph(int argc, char **argv, GError **error);
int command_schema(int argc, char **argv, GError **error);
int command_init(int argc, char **argv, GError **error);
int command_join(int argc, char **argv, GError **error);
int command_keys(int argc, char **argv, GError **error);
int command_emulate(int argc, char **argv, GError **error);

#endif
