/* Parts that are ready to leave an actor, in the order in which they became ready. The first is in
 * the outlet, and the others wait behind it. */
#ifndef TAKT_DEPARTURES_H
#define TAKT_DEPARTURES_H

#include "kernel/outlet.h"

typedef struct {
    PartList behind;
    Outlet outlet;
} Departures;

HOT_INLINE bool departures_are_empty(const Departures *departures)
{
    return departures->outlet.state == OUTLET_EMPTY;
}

/* True if the part's stay is over at once. */
HOT_INLINE bool departures_add(Departures *departures, Actor *actor, Part *part)
{
    if (departures_are_empty(departures))
        return outlet_send(&departures->outlet, actor, part);
    part_list_add(&departures->behind, part);
    return false;
}

/* After the outlet has become empty. Returns how many more stays are over. */
HOT_INLINE uint32_t departures_move_up(Departures *departures, Actor *actor)
{
    uint32_t gone = 0;
    while (departures->behind.first &&
           outlet_send(&departures->outlet, actor, part_list_take(&departures->behind)))
        gone++;
    return gone;
}

/* For the events of outlet_serve. Returns how many stays are over. */
HOT_INLINE uint32_t departures_serve(Departures *departures, Actor *actor, const Event *event)
{
    if (!outlet_serve(&departures->outlet, actor, event))
        return 0;
    return 1 + departures_move_up(departures, actor);
}

#endif
