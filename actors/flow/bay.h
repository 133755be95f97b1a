/* What blocks with a single place share: unbatch, split, acquire and release. The place is free
 * again when everything that came of the part has gone. */
#ifndef TAKT_BAY_H
#define TAKT_BAY_H

#include "kernel/departures.h"

/* The first member of the actor's state. */
typedef struct {
    Actor actor;
    Inlet inlet;
    Departures out;
    bool taken;
} Bay;

/* These fit ActorType. */
int64_t one_place(const Model *model, ActorId actor);
void bay_start(Actor *actor);
void bay_waits(const Actor *actor, GArray *waits);
void bay_stop(Actor *actor);

/* For the events of the inlet and the outlet. Returns a part that has begun its stay. */
Part *bay_handle(Bay *bay, const Event *event);
/* Call it after each event. */
void bay_free_if_empty(Bay *bay);

/* Puts the members of a part that has just entered in its place, and returns them, linked by
 * `next`. They get the attributes of `set`. A plain part stands for itself. */
Part *bay_unpack(Bay *bay, Part *whole);

#endif
