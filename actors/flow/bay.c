#include "flow/bay.h"

int64_t one_place(G_GNUC_UNUSED const Model *model, G_GNUC_UNUSED ActorId actor)
{
    return 1;
}

void bay_start(Actor *actor)
{
    Bay *bay = (Bay *)actor;
    inlet_start(&bay->inlet, actor, 1);
    outlet_start(&bay->out.outlet, actor, &actor->group->to, 0);
}

void bay_waits(const Actor *actor, GArray *waits)
{
    outlet_waits(&((const Bay *)actor)->out.outlet, actor, waits);
}

void bay_stop(Actor *actor)
{
    Bay *bay = (Bay *)actor;
    inlet_stop(&bay->inlet);
    outlet_stop(&bay->out.outlet);
}

Part *bay_handle(Bay *bay, const Event *event)
{
    Actor *actor = &bay->actor;
    if (!event_is_for_inlet(event)) {
        departures_serve(&bay->out, actor, event);
        return NULL;
    }
    Part *part = inlet_handle(&bay->inlet, actor, event);
    if (part) {
        bay->taken = true;
        stay_begin(actor, part, event->from->id);
    }
    return part;
}

void bay_free_if_empty(Bay *bay)
{
    if (bay->taken && bay->actor.tally.content == 0) {
        bay->taken = false;
        inlet_free_place(&bay->inlet, &bay->actor);
    }
}

static void hand_down(Actor *actor, const Part *whole, Symbol name)
{
    const Datum value = part_attribute(whole, name);
    for (Part *member = whole->members; member; member = member->next)
        part_put(actor, member, name, value);
}

Part *bay_unpack(Bay *bay, Part *whole)
{
    Actor *actor = &bay->actor;
    if (!whole->members) {
        whole->next = NULL;
        return whole;
    }
    for (uint32_t i = 0; i < actor->group->set.count; i++)
        hand_down(actor, whole, actor->group->set.names[i]);

    Part *members = part_unpack(actor, whole);
    int64_t count = 0;
    for (Part *member = members; member; member = member->next, count++)
        member->flags &= (uint8_t)~PART_TRACED_BLOCKED;
    stay_recount(actor, count - 1);
    return members;
}
