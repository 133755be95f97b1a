/* Inside a Slurm allocation, srun starts one `takt join` on each node. */
#ifndef TAKT_CREW_SLURM_H
#define TAKT_CREW_SLURM_H

#include "cluster/net/keyring.h"

#include <stdint.h>

/* The processors of the allocation, or 0 if the workers should stay on this host. */
uint32_t slurm_processors(void);

/* Deals the workers to the nodes by their processors. Returns srun's pid, or 0. */
GPid slurm_start(const char *endpoint, const Pass *pass, uint32_t workers, GError **error);
/* If srun has ended, clears `srun` and returns its fate, which the caller frees. */
char *slurm_check(GPid *srun);
void slurm_stop(GPid srun);

/* For a task: reads what slurm_start put in its command line. Returns the coordinator's endpoint
 * as this node reaches it, or NULL outside such a task. The caller frees it. */
char *slurm_task(const char *endpoint, const char *shares, uint32_t *workers);

#endif
