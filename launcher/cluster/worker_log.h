/* The workers of a run as the user hears of them: their names, their health, whom the run waits
 * for, and whether a loss is worth another try. Times of the wall clock are in microseconds. */
#ifndef TAKT_WORKER_LOG_H
#define TAKT_WORKER_LOG_H

#include "cluster/clock/coordinator.h"
#include "cluster/crew/crew.h"
#include "cluster/engine.h"

typedef struct WorkerLog WorkerLog;

WorkerLog *worker_log_new(const Model *model, const Placement *placement, const Crew *crew,
                          int64_t now);
void worker_log_free(WorkerLog *log);

/* Such as "worker 2 (mill-1 and 3 more actors)". The caller frees it. */
char *worker_log_name(const WorkerLog *log, uint32_t worker);

void worker_log_note_call(WorkerLog *log, uint32_t worker, const Call *call, int64_t now);
void worker_log_note_reply(WorkerLog *log, uint32_t worker, const Reply *reply);
void worker_log_note_wait(WorkerLog *log, uint32_t worker, int64_t duration);
void worker_log_health(WorkerLog *log, const Coordinator *coordinator, int64_t now,
                       EngineHealth *health);

/* A notice if a worker has owed its reply for long, and rarely the same again; else NULL. The
 * caller frees it. */
char *worker_log_overdue(WorkerLog *log, const Coordinator *coordinator, int64_t now);

/* Returns the notice of a recovery, which the caller frees, or NULL with an error if the run would
 * only end the same way again. */
char *worker_log_judge_loss(WorkerLog *log, const Coordinator *coordinator, const CrewNews *loss,
                            GError **error);
/* Every worker begins again, and owes its first reply. */
void worker_log_note_restart(WorkerLog *log, int64_t now);

#endif
