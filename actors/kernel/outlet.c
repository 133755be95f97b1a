#include "kernel/outlet.h"

/* A part falls back one entry in each pass, so that it competes fairly with those of other senders.
 * This far down a list it skips what it knows to be full, or a long list would cost a pass each. */
enum { ENTRIES_STEPPED = 8 };

static Link *link_at(const Outlet *outlet, uint32_t entry)
{
    return entry == 0 ? (Link *)&outlet->first : &outlet->others[entry - 1];
}

static bool has_place(const Link *link)
{
    return link->room > 0 || link->invited;
}

static bool may_take(const Link *link)
{
    return has_place(link) || (link->mode == INLET_ASK && !link->refused);
}

/* A list of several has a bit for each entry that may take a part, so that the full ones of a long
 * list cost next to nothing. A bit is set at once, but cleared only when it is looked at. */
static uint64_t *hopes(const Outlet *outlet)
{
    return (uint64_t *)(outlet->others + outlet->count - 1);
}

static void hope_for(Outlet *outlet, uint32_t entry)
{
    if (outlet->others)
        hopes(outlet)[entry / 64] |= UINT64_C(1) << entry % 64;
}

/* The first entry from `entry` that may take a part, or `end`. */
static uint32_t next_hopeful(const Outlet *outlet, uint32_t entry, uint32_t end)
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
static uint32_t first_place(const Outlet *outlet, uint32_t entry, uint32_t end)
{
    entry = next_hopeful(outlet, entry, end);
    while (entry < end && !has_place(link_at(outlet, entry)))
        entry = next_hopeful(outlet, entry + 1, end);
    return entry;
}

static bool is_open(const Model *model, const ActorList *receivers, uint32_t entry)
{
    return actor_list_is_control(receivers, entry) ||
           model->actors[receivers->ids[entry]].inlet == INLET_OPEN;
}

bool receivers_are_open(const Model *model, const ActorList *receivers)
{
    return receivers->count == 0 || is_open(model, receivers, 0);
}

bool receivers_never_block(const Model *model, const ActorList *receivers)
{
    for (uint32_t entry = 0; entry < receivers->count; entry++)
        if (is_open(model, receivers, entry))
            return true;
    return receivers->count == 0;
}

void outlet_start(Outlet *outlet, Actor *actor, const ActorList *receivers, uint16_t port)
{
    const Model *model = actor_model(actor);
    *outlet = (Outlet){.port = port, .count = receivers->count};
    if (receivers->count > 1)
        outlet->others = g_malloc0((receivers->count - 1) * sizeof(Link) +
                                   (receivers->count / 64 + 1) * sizeof(uint64_t));
    for (uint32_t entry = 0; entry < receivers->count; entry++) {
        const ActorId id = receivers->ids[entry];
        Link *link = link_at(outlet, entry);
        link->receiver = actor_peer(actor, id);
        hope_for(outlet, entry);
        link->kind = actor_list_is_control(receivers, entry) ? EVENT_CONTROL : EVENT_PART;
        link->mode = is_open(model, receivers, entry) ? INLET_OPEN : model->actors[id].inlet;
        link->relays = model->actors[id].group->type->traits & TRAIT_RELAYS;
        if (link->mode == INLET_OPEN)
            link->room = UNLIMITED;
        else if (link->mode == INLET_CREDIT)
            link->room = model->actors[id].group->type->room(model, id);
    }
    outlet->has_sole_credit = outlet->count == 1 && outlet->first.mode == INLET_CREDIT;
    outlet->reach = outlet->end = outlet->count;
}

void outlet_stop(Outlet *outlet)
{
    g_free(outlet->others);
}

/* The entry whose credit this is, or `count`. */
static uint32_t find_credit(const Outlet *outlet, const Actor *receiver)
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

bool outlet_owns(const Outlet *outlet, const Event *answer)
{
    if (answer->kind == EVENT_ROOM)
        return find_credit(outlet, answer->from) < outlet->count;
    return answer->port == outlet->port;
}

static Event *tell(const Outlet *outlet, Actor *actor, uint32_t entry, EventKind kind)
{
    Event *event = actor_send(actor, link_at(outlet, entry)->receiver, kind);
    event->entry = entry;
    event->port = outlet->port;
    return event;
}

static Event *decline(Outlet *outlet, Actor *actor, uint32_t entry)
{
    link_at(outlet, entry)->invited = false;
    outlet->invitations--;
    return tell(outlet, actor, entry, EVENT_PASS);
}

static void pass_all_but(Outlet *outlet, Actor *actor, uint32_t kept)
{
    const uint32_t left = kept < outlet->count && link_at(outlet, kept)->invited;
    for (uint32_t entry = 0; outlet->invitations > left; entry++) {
        entry = next_hopeful(outlet, entry, outlet->count);
        if (entry != kept && link_at(outlet, entry)->invited)
            decline(outlet, actor, entry);
    }
}

void outlet_pass(Outlet *outlet, Actor *actor)
{
    pass_all_but(outlet, actor, outlet->count);
}

void outlet_pass_all_but_one(Outlet *outlet, Actor *actor, uint32_t from, uint32_t end)
{
    const uint32_t kept = first_place(outlet, from, end);
    pass_all_but(outlet, actor, kept < end ? kept : outlet->count);
}

OUT_OF_LINE void outlet_give_notice(Outlet *outlet, Actor *actor)
{
    for (uint32_t entry = 0; outlet->owes_notice && entry < outlet->count; entry++) {
        Link *link = link_at(outlet, entry);
        if (link->refused && link->wants_notice) {
            link->refused = false;
            hope_for(outlet, entry);
            tell(outlet, actor, entry, EVENT_PASS)->flags = PASS_AS_NOTICE;
        }
    }
    outlet->owes_notice = false;
}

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

/* It was invited for an earlier part. To keep the place for this one until step 3 would send others
 * past it who have waited longer. */
static void line_up_again(Outlet *outlet, Actor *actor, uint32_t entry)
{
    Link *link = link_at(outlet, entry);
    Event *pass = decline(outlet, actor, entry);
    pass->flags = PASS_TO_LINE_UP;
    pass->time = outlet->since;
    link->refused = true;
    outlet->owes_notice |= link->wants_notice;
}

/* A part needs only one place kept for it until step 3, and others may want the rest. It will ask
 * again at those, should the one fail it. One that retries keeps a place that it has not reached
 * yet: if it gave that up, it would be refused there and invited again, without end. */
static OUT_OF_LINE void keep_one_place(Outlet *outlet, Actor *actor)
{
    if (outlet->invitations == 0)
        return;
    for (uint32_t entry = outlet->from;
         (entry = next_hopeful(outlet, entry, outlet->end)) < outlet->end; entry++)
        if (link_at(outlet, entry)->invited && link_at(outlet, entry)->rank < outlet->since &&
            (entry < outlet->reach || outlet->retries))
            line_up_again(outlet, actor, entry);
    uint32_t kept = find_place(outlet);
    while (outlet->retries && kept < outlet->end && !has_place(link_at(outlet, kept)))
        kept++;
    give_up_places(outlet, actor, kept + (kept < outlet->reach || outlet->retries));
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

bool outlet_may_have_room(const Outlet *outlet, uint32_t from, uint32_t end)
{
    return outlet->count == 0 || next_hopeful(outlet, from, end) < end;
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
