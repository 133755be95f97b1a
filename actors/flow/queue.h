/* The queue's settings, and what other types need to know about them. */
#ifndef TAKT_QUEUE_H
#define TAKT_QUEUE_H

#include "kernel/type.h"

enum { WHEN_FULL_BLOCK, WHEN_FULL_DROP_OLDEST };

typedef struct {
    int64_t capacity, initial;
    Rule rule;
    int when_full;
    bool token;
    Symbol listen;
    ActorList impatient_to;
} QueueSettings;

extern const ActorType queue_type;
extern const Key queue_keys[];
bool queue_wire(Wiring *wiring, Group *group);

/* Whether the group is one of queues with `listen: TAG`. */
bool queue_listens_to(const Group *group, Symbol tag);

#endif
