/* How the loader gets at a model's files. Each function returns the cause of a failure, which the
 * caller frees, or NULL. */
#ifndef TAKT_FILES_H
#define TAKT_FILES_H

#include "model/load.h"

/* Only the user may name a pipe, on the command line: one named in a model could hang the run. */
typedef enum { FILE_REGULAR, FILE_OR_PIPE } FileKind;

/* The content belongs to `files`. */
char *model_files_read(ModelFiles *files, const char *path, FileKind kind, size_t limit,
                       GBytes **content);

/* An absolute path from which a file that has been read can be loaded as a library. The caller
 * frees it. */
char *model_files_locate(ModelFiles *files, const char *path, char **absolute);

#endif
