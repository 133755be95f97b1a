/* What the machine, and the control groups of this process, have left to give. */
#ifndef TAKT_SYSTEM_H
#define TAKT_SYSTEM_H

#include <stdint.h>

/* The number after `label` in a file of the system, or `otherwise`. */
uint64_t system_number(const char *folder, const char *name, const char *label, uint64_t otherwise);

/* For this process and its children together. Neither counts the limits of a single process. */
uint64_t system_free_bytes(void);
uint64_t system_free_threads(void);

static inline uint64_t remainder_of(uint64_t limit, uint64_t used)
{
    return limit > used ? limit - used : 0;
}

#endif
