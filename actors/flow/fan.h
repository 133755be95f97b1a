/* Receivers that each get parts of their own, instead of standing in for each other. Each has an
 * outlet with a port of its own, so one that is full holds up no other. */
#ifndef TAKT_FAN_H
#define TAKT_FAN_H

#include "kernel/departures.h"

/* In ActorType.wire: refuses more receivers than there are ports. */
bool ports_suffice(Wiring *wiring, const Group *group, const char *key, const ActorList *receivers);
/* Starts the outlet for one of the receivers, and notes it in `ports`, a table of pointers. */
void port_start(GHashTable *ports, Outlet *outlet, Actor *actor, const ActorList *receivers,
                uint32_t index, uint32_t port);
/* The port that a receiver's answer is for. */
uint32_t port_of(GHashTable *ports, const Event *answer);

/* Its ports count from 1, which leaves 0 for the actor's ordinary outlet. */
typedef struct {
    uint32_t count;
    Departures *exits;
    GHashTable *ports;
} Fan;

void fan_start(Fan *fan, Actor *actor, const ActorList *receivers);
void fan_stop(Fan *fan);
/* For any event. True if it was an answer to one of these outlets. */
bool fan_serve(Fan *fan, Actor *actor, const Event *event);
void fan_waits(const Fan *fan, const Actor *actor, GArray *waits);

/* Sends each receiver a copy, ACTOR:N, where `made` counts the copies so far. */
void fan_copy(Fan *fan, Actor *actor, const Part *original, uint64_t *made);

#endif
