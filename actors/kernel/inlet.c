#include "kernel/inlet.h"

#include "kernel/random.h"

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
    g_clear_pointer(&inlet->current, g_hash_table_unref);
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

/* A waiter that gives notice leaves its entry behind, but never as the first. */
typedef struct {
    int64_t sender, since;
} Waiter;

static bool still_waits(Ranked *entry, void *current)
{
    const Waiter *waiter = g_hash_table_lookup(current, &entry->next_key);
    return waiter && waiter->since == entry->key;
}

static OUT_OF_LINE void forget_waiter(Inlet *inlet, int64_t sender)
{
    g_hash_table_remove(inlet->current, &sender);
    ranking_first_kept(inlet->waiters, still_waits, inlet->current);
}

static guint hash_sender(gconstpointer key)
{
    return (guint)random_mix(*(const uint64_t *)key);
}

static OUT_OF_LINE void note_waiter(Inlet *inlet, Waiter waiter)
{
    if (!inlet->current)
        inlet->current = g_hash_table_new_full(hash_sender, g_int64_equal, g_free, NULL);
    ranking_trim(inlet->waiters, g_hash_table_size(inlet->current), still_waits, inlet->current);
    g_hash_table_add(inlet->current, g_memdup2(&waiter, sizeof waiter));
}

OUT_OF_LINE void inlet_add_room(Inlet *inlet, Actor *actor, int64_t places)
{
    inlet->room += places;
    for (; inlet->room > 0 && !inlet->shut && inlet_has_waiters(inlet); inlet->room--) {
        inlet->kept++;
        const Time since = ranking_first(inlet->waiters)->key;
        const int64_t key = ranking_first(inlet->waiters)->next_key;
        const Sender sender = {.actor = ranking_pop(inlet->waiters),
                               .entry = key & ((1 << ENTRY_BITS) - 1),
                               .port = key >> ENTRY_BITS & ((1 << PORT_BITS) - 1)};
        Event *invitation = answer(actor, sender, EVENT_INVITE);
        invitation->flags = INVITE_BY_RANK;
        invitation->time = since;
        if (UNLIKELY(inlet->current))
            forget_waiter(inlet, key);
    }
}

void inlet_shut(Inlet *inlet, Actor *actor, bool shut)
{
    inlet->shut = shut;
    inlet_add_room(inlet, actor, 0);
}

/* Through switches, senders can keep a place from each other for ever: each declines it while it
 * has it, and asks while the other has. Turn by turn, a line needs no more refusals than it is
 * long. So after far more, with a place free all the while, whoever asks gets it. */
static OUT_OF_LINE bool runs_out_of_patience(Inlet *inlet)
{
    enum { SPARE_REFUSALS = 8 };
    inlet->longest_line = MAX(inlet->longest_line, ranking_count(inlet->waiters));
    return ++inlet->vain_refusals > 2 * (uint64_t)inlet->longest_line + SPARE_REFUSALS;
}

static bool admits(Inlet *inlet, const Ranked *offer)
{
    if (inlet->shut || inlet->room + inlet->kept <= 0)
        return false;
    /* A sender is invited for the part that it had then. With another, it may be outranked. */
    const bool is_outranked = inlet_has_waiters(inlet) &&
                              ranking_before(inlet->waiters, ranking_first(inlet->waiters), offer);
    return (inlet->room > 0 && !is_outranked) || runs_out_of_patience(inlet);
}

static void line_up(Inlet *inlet, Ranked offer)
{
    if (!inlet->waiters)
        inlet->waiters = g_new0(Ranking, 1);
    if (UNLIKELY(inlet->refusal & REFUSAL_WANTS_NOTICE))
        note_waiter(inlet, (Waiter){offer.next_key, offer.key});
    ranking_push(inlet->waiters, offer.key, offer.next_key, offer.item);
}

static void end_invitation(Inlet *inlet)
{
    inlet->kept--;
    inlet->room++;
}

static void take_pass(Inlet *inlet, Actor *actor, Ranked sender, unsigned flags)
{
    if (flags & PASS_AS_NOTICE) {
        if (inlet->current)
            forget_waiter(inlet, sender.next_key);
        return;
    }
    end_invitation(inlet);
    if (flags & PASS_TO_LINE_UP)
        line_up(inlet, sender);
    inlet_add_room(inlet, actor, 0);
}

Part *inlet_answer(Inlet *inlet, Actor *actor, const Event *event)
{
    const Ranked offer = {event->time, sender_key(event), event->from};
    if (event->kind == EVENT_PASS) {
        take_pass(inlet, actor, offer, event->flags);
        return NULL;
    }
    if (event->flags & OFFER_INVITED)
        end_invitation(inlet);
    if (admits(inlet, &offer)) {
        inlet->room--;
        inlet->longest_line = inlet->vain_refusals = 0;
        sender_accept(actor, sender_of(event));
        return event->payload.part;
    }
    sender_refuse(actor, sender_of(event), event->payload.part, inlet->refusal);
    line_up(inlet, offer);
    inlet_add_room(inlet, actor, 0);
    return NULL;
}
