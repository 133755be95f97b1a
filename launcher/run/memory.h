/* How many parts fit in memory, so that an overloaded model stops with a message before the system
 * kills it. */
#ifndef TAKT_MEMORY_H
#define TAKT_MEMORY_H

#include "model/load.h"

/* The bytes that this process can still get: the least that its rlimits, its cgroups and the
 * machine allow. */
uint64_t memory_available(void);

/* How many parts a run with `bytes` of memory can hold. */
uint64_t memory_part_limit(const Scenario *scenario, uint64_t bytes);

/* About what one run needs before its first part. */
uint64_t memory_of_run(const Model *model);

/* Refuses work that needs more than there is, which would otherwise end in an abort or a kill. */
bool memory_check(uint64_t needed, GError **error);

#endif
