/* Which one of its ports a switch has open. */
#ifndef TAKT_SELECTOR_H
#define TAKT_SELECTOR_H

#include "flow/relay.h"

/* Each switch has these words for `select`, and its own name for the first. */
enum { SELECT_ANY, SELECT_ROUND_ROBIN, SELECT_EQUIPROBABLE, SELECT_CONTROL };

/* The state of a switch. */
typedef struct {
    Relay relay;
    int select;
    const double *totals; /* of the weights; NULL for equal ones */
    uint32_t count, port;
    uint64_t stream;
    void (*open)(Relay *relay, uint32_t port);
} Selector;

/* Starts the relay, and opens the first port. The caller has set all but `port` and `stream`. */
void selector_start(Selector *selector, RelayPolicy policy);

/* For ActorType.verify: only `select: control` listens to the control port. */
bool selector_verify(Wiring *wiring, const Group *group, int select);

#endif
