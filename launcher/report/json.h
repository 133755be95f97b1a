/* Results as JSON; docs/results.md lists the keys. */
#ifndef TAKT_JSON_H
#define TAKT_JSON_H

#include "run/results.h"

#include <stdio.h>

/* Needs no memory for each actor. */
void results_write_json(const Results *results, FILE *stream);

/* The same as a tree, which the caller releases. With `actors`, it has only those actors. */
json_t *results_to_json(const Results *results, const ActorList *actors);

/* The `run` object. */
json_t *effort_to_json(const Effort *effort, uint64_t seed);

/* As json_real, but null for a figure that has no value. */
json_t *json_figure(double figure);
/* As json_string, but it mends broken UTF-8. */
json_t *json_text(const char *text);

#endif
