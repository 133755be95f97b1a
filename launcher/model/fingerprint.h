/* Tells one model from another, whatever its layout, comments and order of keys. Recordings hold
 * the result, so what goes into it must never change. */
#ifndef TAKT_FINGERPRINT_H
#define TAKT_FINGERPRINT_H

#include "model/load.h"
#include "model/node.h"

/* Of `actors:` and the files that it names, once they have been read. The caller frees it. */
char *model_fingerprint(const Node *actors, const ModelRequest *request);

#endif
