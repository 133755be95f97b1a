/* The state of model_wire, shared by the files that derive links and those that check them. */
#ifndef TAKT_WIRING_H
#define TAKT_WIRING_H

#include "kernel/type.h"

/* Each of these actors sends parts to each of those. */
typedef struct {
    ActorList senders, receivers;
} Feed;

/* For each group, a GArray of the groups at the other ends of some kind of link, or NULL. */
typedef GArray **Neighbours;

struct Wiring {
    Model *model;
    Mistake *mistake;
    GArray *feeds;          /* Feed */
    GArray *holds;          /* GroupLink, from where a resource is taken to the resource */
    GHashTable *link_index; /* a pair of groups to its place in Model.links */
    uint8_t *sender_counts; /* by actor, up to 2 */
    Neighbours feeds_into;  /* places in `feeds`, for main inputs */
    Neighbours downstream;  /* along links that carry parts */
    double places, packing;
};

Neighbours neighbours_new(const Model *model);
void neighbours_add(Neighbours neighbours, uint32_t group, uint32_t other);
void neighbours_free(Neighbours neighbours, const Model *model);
/* Marks each group that can be reached in one or more steps from those in `todo`, which it frees.
 */
void neighbours_reach(Neighbours neighbours, GArray *todo, bool *reached);
GArray *group_list_of(uint32_t group);

void wiring_link(Wiring *wiring, GroupLink link);

/* Refuses loops that no part could pass or leave. */
bool wiring_check_loops(Wiring *wiring);

#endif
