/* How a worker takes up its job. The job's own view of the tether is in crew.h. */
#ifndef TAKT_CREW_TETHER_H
#define TAKT_CREW_TETHER_H

#include "cluster/crew/crew.h"

/* Runs the job over a connected socket, as often as it is restarted. The process ends with the
 * run, so this returns only if the job gives up, with its exit status. */
int tether_work(void *socket, JobMain *job, const Assignment *assignment);

/* A WorkerMain, whose context is the CrewOptions. */
int tether_forked_main(const void *context, uint32_t index, uint64_t ticket, const char *endpoint);

#endif
