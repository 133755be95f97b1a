/* YAML text to nodes, and changes to them. */
#ifndef TAKT_DOCUMENT_H
#define TAKT_DOCUMENT_H

#include "model/node.h"

/* Owns the nodes of any number of texts. The limits hold for all of them together. */
typedef struct Document Document;

Document *document_new(void);
void document_free(Document *document);

/* `text` is valid UTF-8. If `origin` has no line, it is the place of every node. */
const Node *document_parse(Document *document, const char *text, size_t size, Place origin,
                           GError **error);

/* Zeroed memory, and a copy of a text, that live as long as the document. */
void *document_alloc(Document *document, size_t size);
char *document_keep(Document *document, const char *text, size_t length);

/* The entries of `first`, and those of `second` whose keys it lacks. Each is a map or empty. */
const Node *document_merge(Document *document, const Node *first, const Node *second);

/* The tree with one of ModelRequest.overrides applied. What an alias shares with another place
 * changes only here. `root` is of no further use. */
const Node *document_override(Document *document, const Node *root, const char *given,
                              GError **error);

#endif
