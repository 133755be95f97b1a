/* What other types need to know about queues. */
#ifndef TAKT_QUEUE_H
#define TAKT_QUEUE_H

#include "kernel/model.h"

/* Whether the group is one of queues with `listen: TAG`. */
bool queue_listens_to(const Group *group, Symbol tag);

#endif
