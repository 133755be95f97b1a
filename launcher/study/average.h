/* The mean of every figure over replications. Added in the order of their numbers, they give the
 * same bytes wherever they ran. */
#ifndef TAKT_AVERAGE_H
#define TAKT_AVERAGE_H

#include "run/results.h"

typedef struct Average Average;

Average *average_new(const Model *model);
void average_free(Average *average);

/* False once there are more labels than GROUP_BY_LIMIT, and the one for none. */
bool average_add(Average *average, const Results *results);

/* With intervals, if there were two or more. */
Results *average_results(const Average *average);

#endif
