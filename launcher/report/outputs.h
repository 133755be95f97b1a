/* The files that one command writes. They appear whole or not at all, and never replace an input or
 * each other. Until they are published they have no name, so even a kill leaves nothing behind. */
#ifndef TAKT_OUTPUTS_H
#define TAKT_OUTPUTS_H

#include "model/load.h"

#include <stdio.h>

typedef struct Outputs Outputs;

/* No output may be one of `inputs`, which may be NULL. */
Outputs *outputs_new(const ModelFiles *inputs);
/* Discards what was not published. */
void outputs_free(Outputs *outputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outputs, outputs_free)

/* Keeps later outputs off a file that `option` reads or writes by other means. Fails if that file
 * is spoken for. `path` may be NULL. */
bool outputs_reserve(Outputs *outputs, const char *option, const char *path, GError **error);

/* Call it before the work, so that a path that cannot be written fails early. "-" is standard
 * output; that, a pipe and a device are written as the bytes come. A symbolic link is followed. The
 * stream belongs to `outputs`, which also notices if a write to it failed. */
FILE *outputs_open(Outputs *outputs, const char *option, const char *path, GError **error);

/* The file of an option that may have been left out. */
typedef struct {
    const char *path;
    FILE *stream;
} OutputFile;

/* As outputs_open, if it has a path. */
bool outputs_open_file(Outputs *outputs, const char *option, OutputFile *file, GError **error);

/* Whether one of them is standard output, where nothing else may then be printed. */
bool outputs_use_stdout(const Outputs *outputs);

/* False if a write has failed so far. */
bool outputs_check(const Outputs *outputs, GError **error);

/* Gives each file its name, unless any of them could not be written. With `only`, just that one. */
bool outputs_publish(Outputs *outputs, const FILE *only, GError **error);
/* The same for work that was cut short, which replaces nothing: if out.json holds anything, the
 * file becomes out.partial.json, and the user is told. */
bool outputs_publish_partial(Outputs *outputs, const FILE *only, GError **error);

#endif
