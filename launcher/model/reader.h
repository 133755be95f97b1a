/* Turns nodes into checked settings. A function that returns false or NULL has recorded a mistake
 * with its place, and its caller gives up too. Nodes and their texts go when loading ends. */
#ifndef TAKT_READER_H
#define TAKT_READER_H

#include "model/load.h"
#include "model/node.h"

typedef struct Reader Reader;

/* The model so far. Use model_alloc and model_own for whatever must outlive loading. */
Model *reader_model(Reader *reader);

/* Both return false. The second adds the nearest of `words` to `given`, or else lists them. */
bool reader_fail(Reader *reader, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool reader_fail_among(Reader *reader, Place place, const char *given, const char *const *words,
                       const char *format, ...) G_GNUC_PRINTF(5, 6);

/* In these, `what` names the node in a message: "port", or "a machine". Lists of words end with
 * NULL. */

/* A map, or nothing at all, which has no entries. */
bool reader_map(Reader *reader, const Node *node, const char *what);
/* The same, with no keys but these. */
bool reader_map_of(Reader *reader, const Node *node, const char *what, const char *const *keys);
const Node *reader_required(Reader *reader, const Node *map, const char *what, const char *key);

/* A scalar that is not empty. */
const char *reader_text(Reader *reader, const Node *node, const char *what);
bool reader_flag(Reader *reader, const Node *node, const char *what, bool *flag);
bool reader_word(Reader *reader, const Node *node, const char *what, const char *const *words,
                 int *index);
bool reader_count(Reader *reader, const Node *node, const char *what, int64_t least, int64_t most,
                  int64_t *count);
bool reader_number(Reader *reader, const Node *node, const char *what, double *number);
bool reader_duration(Reader *reader, const Node *node, const char *what, Time *duration);

/* The path that a scalar names, seen from the file that it stands in. Nothing is opened, so a
 * secret never becomes one of the model's files. The model owns the text. */
const char *reader_path(Reader *reader, const Node *node, const char *what);

/* The actor that a scalar names, or the members of the group. A map's key will do. */
bool reader_actors(Reader *reader, const Node *name, ActorList *actors);

#endif
