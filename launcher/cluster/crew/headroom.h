/* Whether this host can hold a crew, found out before anything is started. */
#ifndef TAKT_CREW_HEADROOM_H
#define TAKT_CREW_HEADROOM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Raises the soft limits on descriptors and processes, then checks those and the memory, for
 * `workers` connections of which `forked` lead to processes on this host. */
bool headroom_claim(uint32_t workers, uint32_t forked, GError **error);

#endif
