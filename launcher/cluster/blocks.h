/* The model as a row of blocks: sets of groups that would be slow if they were apart. Parts flow
 * along the row, so that cutting it anywhere gives workers that seldom wait for each other. */
#ifndef TAKT_BLOCKS_H
#define TAKT_BLOCKS_H

#include "kernel/model.h"

typedef struct {
    uint32_t first, count; /* in Blocks.actors */
    /* Estimates, as shares of all the visits that parts pay to actors. */
    double work;
    double crossing; /* the parts that would cross a cut just before it */
} Block;

typedef struct {
    uint32_t count;
    Block *blocks;
    ActorId *actors; /* block by block, each in the direction of flow */
} Blocks;

Blocks blocks_find(const Model *model);
void blocks_free(Blocks *blocks);

#endif
