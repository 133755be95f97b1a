/* The way of a part down an outlet's list. */
#include "kernel/links.h"

/* A part falls back one entry in each pass, so that it competes fairly with those of other senders.
 * This far down a list it skips what it knows to be full, or a long list would cost a pass each. */
enum { ENTRIES_STEPPED = 8 };

static OutletNews leave(Outlet *outlet, Actor *actor)
{
    outlet->state = OUTLET_EMPTY;
    if (UNLIKELY(outlet->owes_notice))
        outlet_give_notice(outlet, actor);
    return OUTLET_LEFT;
}

/* The part will ask there again, should it come back. */
static void give_up_place(Outlet *outlet, Actor *actor, uint32_t entry)
{
    decline(outlet, actor, entry);
    outlet->reach = MIN(outlet->reach, entry);
}

static OUT_OF_LINE void give_up_places(Outlet *outlet, Actor *actor, uint32_t from)
{
    for (uint32_t entry = from; outlet->invitations > 0 && entry < outlet->end; entry++) {
        entry = next_hopeful(outlet, entry, outlet->end);
        if (entry < outlet->end && link_at(outlet, entry)->invited)
            give_up_place(outlet, actor, entry);
    }
}

/* The entry must be one that may take the part. */
static OutletNews send_to(Outlet *outlet, Actor *actor, uint32_t entry)
{
    Link *link = link_at(outlet, entry);
    Part *part = outlet_take_back(outlet);
    if (link->room > 0) {
        outlet_hand_over(link, actor, part);
        return leave(outlet, actor);
    }
    Event *offer = tell(outlet, actor, entry, EVENT_OFFER);
    offer->payload.part = part;
    offer->time = outlet->since;
    offer->flags = link->invited ? OFFER_INVITED : 0;
    outlet->invitations -= link->invited;
    /* A relay may lead to a place that is kept for this very part, and must find it free. */
    outlet->keeps_no_place = link->relays && (link->invited || !outlet->retries);
    link->invited = false;
    outlet->state = OUTLET_OFFERING;
    if (UNLIKELY(outlet->keeps_no_place))
        give_up_places(outlet, actor, outlet->from);
    return OUTLET_NOTHING;
}

/* The first entry that has been tried and has a place now, or `reach`. */
static uint32_t find_place(const Outlet *outlet)
{
    return first_place(outlet, outlet->from, outlet->reach);
}

/* To keep a place until step 3 by the rank of an earlier part would send others past it who have
 * waited longer. */
static void line_up_where_outdated(Outlet *outlet, Actor *actor, uint32_t end)
{
    for (uint32_t entry = outlet->from, unseen = outlet->invitations; unseen > 0; entry++) {
        entry = first_place(outlet, entry, end);
        if (entry == end)
            return;
        Link *link = link_at(outlet, entry);
        unseen -= link->invited;
        if (!link->invited || link->rank >= outlet->since)
            continue;
        Event *pass = decline(outlet, actor, entry);
        pass->flags = PASS_TO_LINE_UP;
        pass->time = outlet->since;
        link->refused = true;
        outlet->owes_notice |= link->wants_notice;
    }
}

/* A part needs only one place kept for it until step 3, and others may want the rest. It will ask
 * again at those, should the one fail it. One that retries keeps a place that it has not reached
 * yet: if it gave that up, it would be refused there and invited again, without end. */
static OUT_OF_LINE void keep_one_place(Outlet *outlet, Actor *actor)
{
    if (outlet->invitations == 0)
        return;
    const uint32_t end = outlet->retries ? outlet->end : outlet->reach;
    line_up_where_outdated(outlet, actor, end);
    const uint32_t kept = first_place(outlet, outlet->from, end);
    give_up_places(outlet, actor, kept + (kept < end));
}

static OutletNews fall_back_later(Outlet *outlet, Actor *actor)
{
    keep_one_place(outlet, actor);
    outlet->falls_back = true;
    actor_defer(actor, EVENT_FALL_BACK);
    return OUTLET_NOTHING;
}

/* The last try has failed. */
static OutletNews look_further(Outlet *outlet, Actor *actor)
{
    const uint32_t place = find_place(outlet);
    if (place == outlet->from && place < outlet->reach)
        return send_to(outlet, actor, place);
    if (place < outlet->end)
        return fall_back_later(outlet, actor);
    outlet->has_no_room = true;
    return OUTLET_NO_ROOM;
}

static OutletNews try_next(Outlet *outlet, Actor *actor)
{
    if (outlet->reach - outlet->from >= (outlet->retries ? 1U : ENTRIES_STEPPED))
        outlet->reach = next_hopeful(outlet, outlet->reach, outlet->end - 1);
    const uint32_t entry = outlet->reach++;
    return may_take(link_at(outlet, entry)) ? send_to(outlet, actor, entry)
                                            : look_further(outlet, actor);
}

OutletNews outlet_try(Outlet *outlet, Actor *actor, Part *part, Time since, uint32_t from,
                      uint32_t end)
{
    outlet->entered = part->entered;
    if (outlet->count == 0) {
        part_finish(actor, part);
        return OUTLET_LEFT;
    }
    outlet->part = part;
    outlet->state = OUTLET_HOLDING;
    outlet->since = since;
    outlet->from = outlet->reach = from;
    outlet->end = end;
    return try_next(outlet, actor);
}

/* A place at a later entry must wait for step 3: an earlier one may yet free in this instant. */
static OutletNews use_place(Outlet *outlet, Actor *actor, uint32_t entry)
{
    hope_for(outlet, entry);
    if (outlet->state == OUTLET_EMPTY)
        return OUTLET_ROOM;
    if (entry < outlet->from || entry >= outlet->end)
        return OUTLET_NOTHING;
    if (outlet->state == OUTLET_OFFERING) {
        if (outlet->keeps_no_place && link_at(outlet, entry)->invited)
            give_up_place(outlet, actor, entry);
        return OUTLET_NOTHING;
    }
    return entry == outlet->from ? send_to(outlet, actor, entry) : fall_back_later(outlet, actor);
}

static OutletNews take_invitation(Outlet *outlet, Actor *actor, const Event *event)
{
    const uint32_t entry = event->entry;
    Link *link = link_at(outlet, entry);
    link->refused = false;
    if (link->invited) {
        tell(outlet, actor, entry, EVENT_PASS);
        return OUTLET_NOTHING;
    }
    link->invited = true;
    link->rank = event->flags & INVITE_BY_RANK ? event->time : TIME_NEVER;
    outlet->invitations++;
    return use_place(outlet, actor, entry);
}

static OutletNews take_refusal(Outlet *outlet, Actor *actor, const Event *event)
{
    Link *link = link_at(outlet, event->entry);
    link->refused = !(event->flags & REFUSAL_OF_THIS_PART);
    hope_for(outlet, event->entry);
    link->wants_notice = event->flags & REFUSAL_WANTS_NOTICE;
    outlet->owes_notice |= link->wants_notice;
    outlet->part = event->payload.part;
    outlet->part->holder = actor->id;
    outlet->state = OUTLET_HOLDING;
    return look_further(outlet, actor);
}

static OutletNews fall_back(Outlet *outlet, Actor *actor)
{
    if (!outlet->falls_back)
        return OUTLET_NOTHING;
    outlet->falls_back = false;
    const uint32_t place = find_place(outlet);
    if (place < outlet->reach)
        return send_to(outlet, actor, place);
    return place < outlet->end ? try_next(outlet, actor) : look_further(outlet, actor);
}

OutletNews outlet_handle(Outlet *outlet, Actor *actor, const Event *event)
{
    if (event->kind == EVENT_FALL_BACK)
        return fall_back(outlet, actor);
    const uint32_t entry =
        event->kind == EVENT_ROOM ? find_credit(outlet, event->from) : event->entry;
    if (entry >= outlet->count)
        return OUTLET_NOTHING;
    switch (event->kind) {
    case EVENT_ROOM:
        link_at(outlet, entry)->room++;
        return use_place(outlet, actor, entry);
    case EVENT_INVITE:
        return take_invitation(outlet, actor, event);
    case EVENT_ACCEPT:
        return leave(outlet, actor);
    case EVENT_REFUSE:
        return take_refusal(outlet, actor, event);
    default:
        return OUTLET_NOTHING;
    }
}

void outlet_trace_blocked(Actor *actor, Part *part, ActorId receiver)
{
    if (!(part->flags & PART_TRACED_BLOCKED))
        actor_trace(actor, TRACE_BLOCKED, part, receiver);
    part->flags |= PART_TRACED_BLOCKED;
}

void outlet_waits(const Outlet *outlet, const Actor *actor, GArray *waits)
{
    for (uint32_t entry = outlet->from; outlet->has_no_room && entry < outlet->end; entry++)
        waits_add(waits, actor->id, link_at(outlet, entry)->receiver->id, outlet->since);
}

static bool settle(Outlet *outlet, Actor *actor, OutletNews news)
{
    if (news == OUTLET_LEFT)
        stay_end(actor, outlet->entered);
    if ((news == OUTLET_LEFT || news == OUTLET_ROOM) && outlet->invitations > 0)
        outlet_pass(outlet, actor);
    if (news == OUTLET_NO_ROOM && actor->minds_blocking) {
        outlet->checks_blocked = true;
        actor_defer(actor, EVENT_BLOCKED);
    }
    return news == OUTLET_LEFT;
}

INLINE_ALL bool outlet_send_slowly(Outlet *outlet, Actor *actor, Part *part)
{
    return settle(outlet, actor,
                  outlet_try(outlet, actor, part, actor_now(actor), 0, outlet->count));
}

INLINE_ALL bool outlet_serve_slowly(Outlet *outlet, Actor *actor, const Event *event)
{
    if (event->kind != EVENT_BLOCKED)
        return settle(outlet, actor, outlet_handle(outlet, actor, event));
    if (!outlet->checks_blocked)
        return false;
    outlet->checks_blocked = false;
    if (actor->group->on_blocked == ON_BLOCKED_WAIT) {
        outlet_trace_blocked(actor, outlet->part, outlet->first.receiver->id);
        return false;
    }
    stay_drop(actor, outlet_take_back(outlet));
    outlet_give_notice(outlet, actor);
    return true;
}
