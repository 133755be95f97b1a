#include "kernel/inlet.h"

enum { ENTRY_BITS = 24, PORT_BITS = 15 };

void inlet_start(Inlet *inlet, Actor *actor, int64_t room)
{
    const ActorInfo *info = actor_info(actor);
    *inlet = (Inlet){.mode = info->inlet, .room = room};
    if (inlet->mode == INLET_CREDIT)
        inlet->sole_sender = actor_peer(actor, info->sole_sender);
}

void inlet_stop(Inlet *inlet)
{
    if (inlet->waiters)
        ranking_free(inlet->waiters);
    g_free(inlet->waiters);
}

static Event *answer(Actor *actor, Sender sender, EventKind kind)
{
    Event *event = actor_send(actor, sender.actor, kind);
    event->entry = sender.entry;
    event->port = sender.port;
    return event;
}

void sender_accept(Actor *actor, Sender sender)
{
    answer(actor, sender, EVENT_ACCEPT);
}

void sender_refuse(Actor *actor, Sender sender, Part *part, unsigned flags)
{
    Event *event = answer(actor, sender, EVENT_REFUSE);
    event->payload.part = part;
    event->flags = (uint8_t)flags;
}

void sender_invite(Actor *actor, Sender sender)
{
    answer(actor, sender, EVENT_INVITE);
}

/* The second key of a waiter: name order, and all that is needed to answer it. */
static int64_t sender_key(const Event *event)
{
    return ((int64_t)event->from->id << PORT_BITS | event->port) << ENTRY_BITS | event->entry;
}

OUT_OF_LINE void inlet_add_room(Inlet *inlet, Actor *actor, int64_t places)
{
    inlet->room += places;
    for (; inlet->room > 0 && !inlet->shut && inlet_has_waiters(inlet); inlet->room--) {
        const int64_t key = ranking_first(inlet->waiters)->next_key;
        sender_invite(actor, (Sender){.actor = ranking_pop(inlet->waiters),
                                      .entry = key & ((1 << ENTRY_BITS) - 1),
                                      .port = key >> ENTRY_BITS & ((1 << PORT_BITS) - 1)});
    }
}

void inlet_shut(Inlet *inlet, Actor *actor, bool shut)
{
    inlet->shut = shut;
    inlet_add_room(inlet, actor, 0);
}

static bool is_other_sender(Ranked *waiter, void *key)
{
    return waiter->next_key != *(const int64_t *)key;
}

Part *inlet_answer(Inlet *inlet, Actor *actor, const Event *event)
{
    Ranked offer = {event->time, sender_key(event), event->from};
    if (event->kind == EVENT_PASS) {
        if (!(event->flags & PASS_AS_NOTICE))
            inlet_add_room(inlet, actor, 1);
        else if (inlet->waiters)
            ranking_sift(inlet->waiters, is_other_sender, &offer.next_key);
        return NULL;
    }
    /* A sender is invited for the part that it had then. If it has another now, it may be
     * outranked.
     */
    inlet->room += event->flags & OFFER_INVITED;
    if (inlet->room > 0 && !inlet->shut &&
        !(inlet_has_waiters(inlet) &&
          ranking_before(inlet->waiters, ranking_first(inlet->waiters), &offer))) {
        inlet->room--;
        sender_accept(actor, sender_of(event));
        return event->payload.part;
    }
    sender_refuse(actor, sender_of(event), event->payload.part, inlet->refusal);
    if (!inlet->waiters)
        inlet->waiters = g_new0(Ranking, 1);
    ranking_push(inlet->waiters, offer.key, offer.next_key, offer.item);
    inlet_add_room(inlet, actor, 0);
    return NULL;
}
