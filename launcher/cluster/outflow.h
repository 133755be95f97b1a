/* What leaves a cluster: the workers' rows and commands in their final order, and each record once,
 * however often a recovery makes the workers write it. */
#ifndef TAKT_OUTFLOW_H
#define TAKT_OUTFLOW_H

#include "cluster/engine.h"
#include "wire.h"

typedef struct Outflow Outflow;

Outflow *outflow_new(const EngineOutput *output);
void outflow_free(Outflow *outflow);

/* Keeps the rows and commands, and hands the outcomes on. */
void outflow_take(Outflow *outflow, const Reply *reply);
/* Hands on what is stamped before `end`, of which nothing more will come. */
void outflow_release(Outflow *outflow, Stamp end);
/* Drops what it has kept, because the workers begin again. */
void outflow_restart(Outflow *outflow);

#endif
