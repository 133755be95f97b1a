#include "flow/selector.h"

#include "kernel/random.h"

static void select_port(Selector *selector, uint32_t port)
{
    selector->port = port;
    selector->open(&selector->relay, port);
}

static void move_on(Relay *relay)
{
    Selector *selector = (Selector *)relay;
    select_port(selector, selector->port + 1 < selector->count ? selector->port + 1 : 0);
}

static void draw(Relay *relay)
{
    Selector *selector = (Selector *)relay;
    select_port(selector,
                selector->totals
                    ? random_weighted(&selector->stream, selector->totals, selector->count)
                    : (uint32_t)random_below(&selector->stream, selector->count));
}

static void obey(Relay *relay, const Part *control)
{
    Selector *selector = (Selector *)relay;
    select_port(selector, relay_read_port(relay, control, meaning.value, selector->count));
}

void selector_start(Selector *selector, RelayPolicy policy)
{
    if (selector->select == SELECT_CONTROL) {
        policy.chooses = true;
        policy.control = obey;
    } else {
        policy.passed = selector->select == SELECT_ROUND_ROBIN ? move_on : draw;
    }
    relay_start(&selector->relay, &policy);
    selector->stream = actor_stream(&selector->relay.actor, "select");
    if (selector->select == SELECT_EQUIPROBABLE)
        draw(&selector->relay);
    else
        select_port(selector, 0);
}

bool selector_verify(Wiring *wiring, const Group *group, int select)
{
    if (group->controlled && select != SELECT_CONTROL)
        return wiring_refuse(wiring, group, "select",
                             "parts are sent to '%s.control', but the switch does not listen to "
                             "them; give it 'select: control'",
                             group->name);
    return true;
}
