/* What blocks with a single place share: unbatch, split, acquire and release. The place is free
 * again when everything that came of the part has gone. */
#ifndef TAKT_STATION_H
#define TAKT_STATION_H

#include "kernel/departures.h"

/* The first member of the actor's state. */
typedef struct {
    Actor actor;
    Inlet inlet;
    Departures out;
    bool taken;
} Station;

/* These fit ActorType. */
int64_t one_place(const Model *model, ActorId actor);
void station_start(Actor *actor);
void station_waits(const Actor *actor, GArray *waits);
void station_stop(Actor *actor);

/* For the events of the inlet and the outlet. Returns a part that has begun its stay. */
Part *station_handle(Station *station, const Event *event);
/* Call it after each event. */
void station_free_if_empty(Station *station);

/* Puts the members of a part that has just entered in its place, and returns them, linked by
 * `next`. They get the attributes of `set`. A plain part stands for itself. */
Part *station_unpack(Station *station, Part *whole);

#endif
