/* The state of model_wire, shared by the files that derive links and those that check them. */
#ifndef TAKT_WIRING_H
#define TAKT_WIRING_H

#include "kernel/digraph.h"
#include "kernel/type.h"

/* Each of these actors sends parts to each of those. */
typedef struct {
    ActorList senders, receivers;
} Feed;

struct Wiring {
    Model *model;
    Mistake *mistake;
    GArray *feeds;          /* Feed */
    GArray *holds;          /* GroupLink, from where a resource is taken to the resource */
    GHashTable *link_index; /* a pair of groups to its place in Model.links */
    uint8_t *sender_counts; /* by actor, up to 2 */
    GArray *inputs;         /* Edge, from a group to a feed that leads to its main input */
    Digraph feeds_into;     /* the same, sorted by group */
    Digraph downstream;     /* of groups, along links that carry parts */
    double places, packing;
};

void wiring_link(Wiring *wiring, GroupLink link);

/* Refuses loops that no part could pass or leave. */
bool wiring_check_loops(Wiring *wiring);

#endif
