/* What batch and assemble share: parts gather in kits, and a complete kit leaves as one part.
 * While a whole is blocked here, each input takes no further part. */
#ifndef TAKT_PACKER_H
#define TAKT_PACKER_H

#include "kernel/departures.h"

typedef struct Kit Kit;

typedef struct {
    Inlet inlet;
    bool closed; /* its one place is taken */
} PackerInput;

/* The state of the actor. */
typedef struct {
    Actor actor;
    Departures wholes;
    uint32_t input_count;
    PackerInput *inputs;
    int64_t per_input;
    Symbol match;
    Kit *kit;         /* without `match`, the only one */
    GHashTable *kits; /* with it, one for each value that has parts waiting */
} Packer;

/* A whole has `per_input` parts from each input. `match` may be NULL. */
void packer_start(Packer *packer, uint32_t input_count, int64_t per_input, Symbol match);
/* `input` matters only for the events of an inlet. */
void packer_handle(Packer *packer, const Event *event, uint32_t input);

/* For ActorType.waits: adds those of a blocked whole, or else says whether a kit is incomplete. */
bool packer_lacks_parts(const Packer *packer, GArray *waits);
void packer_stop(Actor *actor);

#endif
