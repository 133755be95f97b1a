/* Results as JSON; docs/results.md lists the keys. */
#ifndef TAKT_JSON_H
#define TAKT_JSON_H

#include "run/results.h"

#include <stdio.h>

/* Needs no memory for each actor. */
void results_write_json(const Results *results, FILE *stream);

/* The same as a tree, which the caller releases. With `actors`, it has only those actors. */
json_t *results_to_json(const Results *results, const ActorList *actors);

#endif
