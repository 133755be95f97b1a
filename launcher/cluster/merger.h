/* What leaves a cluster: the workers' rows and commands in their final order, and each record once,
 * however often a recovery makes the workers write it. */
#ifndef TAKT_MERGER_H
#define TAKT_MERGER_H

#include "cluster/engine.h"
#include "wire.h"

typedef struct Merger Merger;

Merger *merger_new(const EngineOutput *output);
void merger_free(Merger *merger);

/* Keeps the rows, commands and outcomes that it has not handed on before. */
void merger_take(Merger *merger, const Reply *reply);
/* Hands on what is stamped before `end`, of which nothing more will come. */
void merger_release(Merger *merger, Stamp end);
/* Those that ended up to `last`. Unfinished orders end at TIME_NEVER. */
void merger_release_outcomes(Merger *merger, Time last);
/* Drops what it has kept, because the workers begin again. */
void merger_restart(Merger *merger);

#endif
