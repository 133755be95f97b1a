/* An emulated machine: the device's side of the handshake, on the wall clock. */
#ifndef TAKT_PUPPET_H
#define TAKT_PUPPET_H

#include "equipment/values.h"

typedef struct {
    Time cycle;          /* or -1 for the duration that comes with each start */
    double slower;       /* multiplies that duration */
    uint32_t fail_every; /* cycles; 0 for never */
    Time repair;
    bool quiet;
} Habits;

typedef struct {
    const DeviceSettings *settings;
    const Habits *habits;
    Answer answer;
    uint32_t part;
    Time fails_at, repaired_at, done_at; /* TIME_NEVER if not ahead */
} Puppet;

Puppet puppet_new(const DeviceSettings *settings, const Habits *habits);
void puppet_hear(Puppet *puppet, const Call *call, Time now);
/* Returns whether its answer has changed. */
bool puppet_work(Puppet *puppet, Time now);
/* When it next will. */
Time puppet_due(const Puppet *puppet);

#endif
