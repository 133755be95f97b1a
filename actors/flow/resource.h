/* What acquire and release share: the settings that name a resource. */
#ifndef TAKT_RESOURCE_H
#define TAKT_RESOURCE_H

#include "kernel/type.h"

typedef struct {
    ActorList resource;
    int64_t amount;
} Claim;

/* In ActorType.wire, for a group whose settings are a Claim. An amount of 0 is not checked. */
bool claim_wire(Wiring *wiring, Group *group);

#endif
