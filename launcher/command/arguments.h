/* The options that several commands share: what to change in the model, how often to run it, and
 * where. */
#ifndef TAKT_ARGUMENTS_H
#define TAKT_ARGUMENTS_H

#include "command/options.h"
#include "study/study.h"

typedef struct {
    ModelRequest request;
    GPtrArray *overrides; /* those of the request */
    bool processes_given;
    StudyOptions study; /* only as far as the command line says */
} Arguments;

/* As options_parse, with MODEL as the operand and the options that change it before `own`. Clear
 * the arguments whatever it returns. */
bool arguments_parse_model(Arguments *arguments, int argc, char **argv, const char *about,
                           const Option *own, GError **error);
/* The same, and the options that fill `study`. */
bool arguments_parse(Arguments *arguments, int argc, char **argv, const char *about,
                     const Option *own, GError **error);
void arguments_clear(Arguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

#endif
