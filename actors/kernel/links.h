/* An outlet's list of links, and what it knows of the room at each. For outlet.c and links.c. */
#ifndef TAKT_LINKS_H
#define TAKT_LINKS_H

#include "kernel/outlet.h"

static inline Link *link_at(const Outlet *outlet, uint32_t entry)
{
    return entry == 0 ? (Link *)&outlet->first : &outlet->others[entry - 1];
}

static inline bool has_place(const Link *link)
{
    return link->room > 0 || link->invited;
}

static inline bool may_take(const Link *link)
{
    return has_place(link) || (link->mode == INLET_ASK && !link->refused);
}

/* A list of several has a bit for each entry that may take a part, so that the full ones of a long
 * list cost next to nothing. A bit is set at once, but cleared only when it is looked at. */
static inline uint64_t *hopes(const Outlet *outlet)
{
    return (uint64_t *)(outlet->others + outlet->count - 1);
}

static inline void hope_for(Outlet *outlet, uint32_t entry)
{
    if (outlet->others)
        hopes(outlet)[entry / 64] |= UINT64_C(1) << entry % 64;
}

/* The first entry from `entry` that may take a part, or `end`. */
static inline uint32_t next_hopeful(const Outlet *outlet, uint32_t entry, uint32_t end)
{
    if (!outlet->others)
        return entry < end && may_take(&outlet->first) ? entry : end;
    while (entry < end) {
        uint64_t *word = &hopes(outlet)[entry / 64];
        const uint64_t ahead = *word >> entry % 64;
        entry = ahead ? entry + lowest_bit(ahead) : (entry | 63) + 1;
        if (ahead && may_take(link_at(outlet, entry)))
            break;
        if (ahead)
            *word ^= UINT64_C(1) << entry % 64;
    }
    return MIN(entry, end);
}

/* The first entry from `entry` that has a place now, or `end`. */
static inline uint32_t first_place(const Outlet *outlet, uint32_t entry, uint32_t end)
{
    entry = next_hopeful(outlet, entry, end);
    while (entry < end && !has_place(link_at(outlet, entry)))
        entry = next_hopeful(outlet, entry + 1, end);
    return entry;
}

/* The entry whose credit this is, or `count`. */
static inline uint32_t find_credit(const Outlet *outlet, const Actor *receiver)
{
    /* The members of a group mostly have ids in a row. */
    uint32_t entry = outlet->others ? receiver->id - outlet->first.receiver->id : 0;
    if (entry >= outlet->count || link_at(outlet, entry)->receiver != receiver ||
        link_at(outlet, entry)->mode != INLET_CREDIT)
        entry = 0;
    while (entry < outlet->count && (link_at(outlet, entry)->receiver != receiver ||
                                     link_at(outlet, entry)->mode != INLET_CREDIT))
        entry++;
    return entry;
}

static inline Event *tell(const Outlet *outlet, Actor *actor, uint32_t entry, EventKind kind)
{
    Event *event = actor_send(actor, link_at(outlet, entry)->receiver, kind);
    event->entry = entry;
    event->port = outlet->port;
    return event;
}

static inline Event *decline(Outlet *outlet, Actor *actor, uint32_t entry)
{
    link_at(outlet, entry)->invited = false;
    outlet->invitations--;
    return tell(outlet, actor, entry, EVENT_PASS);
}

#endif
