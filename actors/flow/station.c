#include "flow/station.h"

int64_t one_place(G_GNUC_UNUSED const Model *model, G_GNUC_UNUSED ActorId actor)
{
    return 1;
}

void station_start(Actor *actor)
{
    Station *station = (Station *)actor;
    inlet_start(&station->inlet, actor, 1);
    outlet_start(&station->out.outlet, actor, &actor->group->to, 0);
}

void station_waits(const Actor *actor, GArray *waits)
{
    outlet_waits(&((const Station *)actor)->out.outlet, actor, waits);
}

void station_stop(Actor *actor)
{
    Station *station = (Station *)actor;
    inlet_stop(&station->inlet);
    outlet_stop(&station->out.outlet);
}

Part *station_handle(Station *station, const Event *event)
{
    Actor *actor = &station->actor;
    if (!event_is_for_inlet(event)) {
        departures_serve(&station->out, actor, event);
        return NULL;
    }
    Part *part = inlet_handle(&station->inlet, actor, event);
    if (part) {
        station->taken = true;
        stay_begin(actor, part, event->from->id);
    }
    return part;
}

void station_free_if_empty(Station *station)
{
    if (station->taken && station->actor.tally.content == 0) {
        station->taken = false;
        inlet_free_place(&station->inlet, &station->actor);
    }
}

static void hand_down(Actor *actor, const Part *whole, Symbol name)
{
    const Datum value = part_attribute(whole, name);
    for (Part *member = whole->members; member; member = member->next)
        if (!part_set_attribute(member, name, value))
            actor_fail(actor, FAULT_LIMIT, "a part can have at most %d attributes",
                       PART_ATTRIBUTE_LIMIT);
}

Part *station_unpack(Station *station, Part *whole)
{
    Actor *actor = &station->actor;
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
