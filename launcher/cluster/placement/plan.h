/* Which worker runs which actor (deal.c), and what follows from that for the clock (plan.c). */
#ifndef TAKT_PLAN_H
#define TAKT_PLAN_H

#include "kernel/kernel.h"

/* The coordinator looks at each tier after each batch of replies. */
enum { TIER_LIMIT = 128 };

typedef struct {
    Placement placement;
    uint32_t tier_count;
    bool loose[TIER_LIMIT]; /* no worker of the tier reaches another of it */
} Plan;

/* Deals the actors to `wanted` workers, or gives each its own if that is PROCESSES_EACH. There are
 * fewer only if there are fewer actors, or if pins leave too few free. `pins` may be NULL. The
 * caller frees the array, which is by ActorId. */
uint32_t *place_actors(const Model *model, uint32_t wanted, const GArray *pins,
                       uint32_t *worker_count);

/* The same `worker_of`, which must outlive the plan, gives the same plan on every host. */
Plan *plan_new(const Model *model, const uint32_t *worker_of, uint32_t worker_count);
void plan_free(Plan *plan);

#endif
