/* Results as a GVariant, to pass from a thread or from a worker on any host. */
#ifndef TAKT_PACKING_H
#define TAKT_PACKING_H

#include "run/results.h"

#define EFFORT_TYPE "(uuutttdd)"

/* Those that pack give floating references. */
GVariant *effort_pack(const Effort *effort);
Effort effort_unpack(GVariant *packed);

GVariant *numbers_pack(const double *numbers, size_t count);
/* False unless there are exactly that many. */
bool numbers_unpack(GVariant *packed, double *numbers, size_t count);

/* Of a single run. */
GVariant *results_pack(const Results *results);
/* NULL if they cannot be results of this model. */
Results *results_unpack(const Model *model, GVariant *packed);

#endif
