/* A kernel with some of the actors, which answers the coordinator's calls. It knows no socket. */
#ifndef TAKT_WORKER_H
#define TAKT_WORKER_H

#include "cluster/placement/plan.h"
#include "wire.h"

typedef struct Worker Worker;

/* What forked workers share with the launcher. */
typedef struct {
    const Briefing *briefing;
    const Plan *plan;
} WorkerSetup;

/* What the setup points to must outlive it. */
Worker *worker_new(const Model *model, const WorkerSetup *setup, uint32_t index,
                   const Postbox *postbox);
void worker_free(Worker *worker);

/* Builds its actors, and sends the first reply. */
void worker_begin(Worker *worker);
/* Takes a call, and replies. After a complaint it does nothing more. */
void worker_answer(Worker *worker, const void *bytes, size_t size);

/* As kernel_position. Before worker_begin it gives ACTOR_NONE, and leaves the stamp alone. */
ActorId worker_position(const Worker *worker, Stamp *stamp);

#endif
