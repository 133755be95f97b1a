#include "flow/fan.h"

enum { PORT_LIMIT = INT16_MAX };

bool ports_suffice(Wiring *wiring, const Group *group, const char *key, const ActorList *receivers)
{
    return receivers->count <= PORT_LIMIT ||
           wiring_refuse(wiring, group, key, "%u receivers are too many for one %s; use at most %d",
                         receivers->count, group->type->name, PORT_LIMIT);
}

/* Credit comes back without a port, but a receiver that gives credit has only one link. */
static void note_port(GHashTable *ports, const Outlet *outlet)
{
    if (outlet->first.mode == INLET_CREDIT)
        g_hash_table_insert(ports, outlet->first.receiver, (gpointer)&outlet->port);
}

void port_start(GHashTable *ports, Outlet *outlet, Actor *actor, const ActorList *receivers,
                uint32_t index, uint32_t port)
{
    const ActorList one = {
        .count = 1,
        .ids = &receivers->ids[index],
        .control = receivers->control ? &receivers->control[index] : NULL,
    };
    outlet_start(outlet, actor, &one, (uint16_t)port);
    note_port(ports, outlet);
}

uint32_t port_of(GHashTable *ports, const Event *answer)
{
    if (answer->kind != EVENT_ROOM)
        return answer->port;
    const uint16_t *port = g_hash_table_lookup(ports, answer->from);
    return port ? *port : 0;
}

void fan_start(Fan *fan, Actor *actor, const ActorList *receivers)
{
    fan->count = receivers->count;
    fan->exits = g_new0(Departures, fan->count);
    fan->ports = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < fan->count; i++)
        port_start(fan->ports, &fan->exits[i].outlet, actor, receivers, i, i + 1);
}

void fan_stop(Fan *fan)
{
    for (uint32_t i = 0; i < fan->count; i++)
        outlet_stop(&fan->exits[i].outlet);
    g_free(fan->exits);
    g_hash_table_destroy(fan->ports);
}

bool fan_serve(Fan *fan, Actor *actor, const Event *event)
{
    if (event_is_answer(event)) {
        const uint32_t port = port_of(fan->ports, event);
        if (port > 0)
            departures_serve(&fan->exits[port - 1], actor, event);
        return port > 0;
    }
    if (event->kind == EVENT_BLOCKED)
        for (uint32_t i = 0; i < fan->count; i++)
            departures_serve(&fan->exits[i], actor, event);
    return false;
}

void fan_waits(const Fan *fan, const Actor *actor, GArray *waits)
{
    for (uint32_t i = 0; i < fan->count; i++)
        outlet_waits(&fan->exits[i].outlet, actor, waits);
}

void fan_copy(Fan *fan, Actor *actor, const Part *original, uint64_t *made)
{
    for (uint32_t i = 0; i < fan->count; i++) {
        Part *copy = part_create_copy(actor, ++*made, original);
        stay_recount(actor, 1);
        departures_add(&fan->exits[i], actor, copy);
    }
}
