/* What a process of the crew does in a cluster: it is a Worker, and answers over its tether. */
#ifndef TAKT_ACTOR_JOB_H
#define TAKT_ACTOR_JOB_H

#include "cluster/crew/crew.h"

/* The JobMain of JOB_ACTORS. The briefing is from briefing_pack, and `shared` a WorkerSetup. */
int actor_job_run(Tether *tether, const Assignment *assignment);

/* Reads the last words of such a process. The actor may be ACTOR_NONE. */
bool actor_job_crash_site(const Model *model, const char *last_words, ActorId *actor, Time *time);

#endif
