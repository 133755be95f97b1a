/* The workers of a run as the user hears of them: their names, their health, whom the run waits
 * for, and whether a loss is worth another try. Times of the wall clock are in microseconds. */
#ifndef TAKT_OVERSEER_H
#define TAKT_OVERSEER_H

#include "cluster/coordinator.h"
#include "cluster/crew.h"
#include "cluster/engine.h"

typedef struct Overseer Overseer;

Overseer *overseer_new(const Model *model, const Placement *placement, const Crew *crew,
                       int64_t now);
void overseer_free(Overseer *overseer);

/* Such as "worker 2 (mill-1 and 3 more actors)". The caller frees it. */
char *overseer_name(const Overseer *overseer, uint32_t worker);

void overseer_note_call(Overseer *overseer, uint32_t worker, const Call *call, int64_t now);
void overseer_note_reply(Overseer *overseer, uint32_t worker, const Reply *reply);
void overseer_note_wait(Overseer *overseer, uint32_t worker, int64_t duration);
void overseer_health(Overseer *overseer, const Coordinator *coordinator, int64_t now,
                     EngineHealth *health);

/* A notice if a worker has owed its reply for long, and rarely the same again; else NULL. The
 * caller frees it. */
char *overseer_overdue(Overseer *overseer, const Coordinator *coordinator, int64_t now);

/* Returns the notice of a recovery, which the caller frees, or NULL with an error if the run would
 * only end the same way again. */
char *overseer_judge_loss(Overseer *overseer, const Coordinator *coordinator, const CrewNews *loss,
                          GError **error);
/* Every worker begins again, and owes its first reply. */
void overseer_note_restart(Overseer *overseer, int64_t now);

#endif
