/* The two kinds of pacer, between which pacer_new chooses. */
#ifndef TAKT_PACERS_H
#define TAKT_PACERS_H

#include "equipment/pacing.h"

/* Follows the wall clock, the equipment, or both. */
Pacer *live_pacer_new(const Scenario *scenario, const PacingOptions *options, uint64_t seed);
/* Follows a recording, at full speed. */
Pacer *replay_pacer_new(const Scenario *scenario, const PacingOptions *options, uint64_t seed,
                        GError **error);

#endif
