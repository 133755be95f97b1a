/* All the devices of a live run, as one. It owns them. With no equipment it is empty. */
#ifndef TAKT_FLEET_H
#define TAKT_FLEET_H

#include "equipment/device.h"

typedef struct {
    const Equipment *equipment; /* or NULL */
    GPtrArray *devices;         /* as in Equipment.devices, while it is open */
    GArray *reserved;           /* descriptors, until then */
    bool has_real, has_virtual; /* time */
} Fleet;

/* Call it before a cluster starts. Connects to nothing yet. */
Fleet fleet_new(const Equipment *equipment);
bool fleet_open(Fleet *fleet, const Model *model, const PacingOptions *options, GError **error);
void fleet_close(Fleet *fleet);
void fleet_clear(Fleet *fleet);

/* Sends the calls that are due; to peers in virtual time only if `to_virtual`. */
void fleet_speak(Fleet *fleet, Time now, bool to_virtual);
/* Until that wall time, an answer, or the next call. Returns false if a signal came. */
bool fleet_sleep(const Fleet *fleet, Time wake_at);

/* Whether each device has adopted the session, or counts as down. */
bool fleet_is_greeted(const Fleet *fleet);
/* As handshake_has_more, of any device. */
bool fleet_has_more(const Fleet *fleet);

/* How far the peers in virtual time let a run go that has come to `reached`, or TIME_NEVER. */
Time fleet_bound(const Fleet *fleet, Time reached);
/* Lets each of them that has promised this instant run it. False if none has. */
bool fleet_grant(Fleet *fleet, Time time);

/* Appends a line for each device. */
void fleet_health(const Fleet *fleet, GString *text);

#endif
