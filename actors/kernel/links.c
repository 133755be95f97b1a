/* What an outlet does with its links whether or not it has a part. */
#include "kernel/links.h"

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

bool outlet_owns(const Outlet *outlet, const Event *answer)
{
    if (answer->kind == EVENT_ROOM)
        return find_credit(outlet, answer->from) < outlet->count;
    return answer->port == outlet->port;
}

bool outlet_may_have_room(const Outlet *outlet, uint32_t from, uint32_t end)
{
    return outlet->count == 0 || next_hopeful(outlet, from, end) < end;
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
