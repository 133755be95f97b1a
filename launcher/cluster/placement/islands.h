/* The model as a row of islands: sets of groups that would be slow if they were apart. Parts flow
 * along the row, so that cutting it anywhere gives workers that seldom wait for each other. */
#ifndef TAKT_ISLANDS_H
#define TAKT_ISLANDS_H

#include "kernel/model.h"

typedef struct {
    uint32_t first, count; /* in Islands.actors */
    /* Estimates, as shares of all the visits that parts pay to actors. */
    double work;
    double crossing; /* the parts that would cross a cut just before it */
} Island;

typedef struct {
    uint32_t count;
    Island *islands;
    ActorId *actors; /* island by island, each in the direction of flow */
} Islands;

Islands islands_find(const Model *model);
void islands_free(Islands *islands);

#endif
