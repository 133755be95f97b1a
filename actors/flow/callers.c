#include "flow/callers.h"

static guint caller_hash(gconstpointer key)
{
    const Caller *caller = key;
    return sender_hash(caller->sender) * 65599U + caller->line;
}

static gboolean caller_equal(gconstpointer first, gconstpointer second)
{
    const Caller *a = first;
    const Caller *b = second;
    return sender_equal(a->sender, b->sender) && a->line == b->line;
}

GHashTable *callers_new(void)
{
    return g_hash_table_new_full(caller_hash, caller_equal, g_free, NULL);
}

Caller *caller_find(Relay *relay, Sender sender, uint32_t line)
{
    const Caller wanted = {.sender = sender, .line = line};
    if (relay->last_caller && caller_equal(relay->last_caller, &wanted))
        return relay->last_caller;
    Caller *caller = g_hash_table_lookup(relay->callers, &wanted);
    if (!caller) {
        caller = g_memdup2(&wanted, sizeof wanted);
        if (relay->policy.ranked)
            caller->input =
                inputs_find(relay->policy.ranked, actor_model(&relay->actor), sender.actor->id);
        g_hash_table_add(relay->callers, caller);
    }
    return relay->last_caller = caller;
}

/* Senders whose parts come in one instant take turns. Ranked inputs that had to wait do not. */
static Ranked rank(const Relay *relay, Caller *caller, bool takes_turns)
{
    const Time now = actor_now(&relay->actor);
    const int64_t turn = takes_turns && caller->last_passed == now ? caller->turns : 0;
    const int64_t name = caller->sender.actor->id;
    if (relay->policy.ranked)
        return (Ranked){relay->invited_at == now ? 0 : turn, (int64_t)caller->input << 32 | name,
                        caller};
    return (Ranked){caller->since, turn << 32 | name, caller};
}

static void add_waiter(Relay *relay, Caller *caller)
{
    const Ranked entry = rank(relay, caller, false);
    ranking_push(&relay->lines[caller->line].waiters, entry.key, entry.next_key, caller);
    caller->owed = OWED_IN_LINE;
}

/* A waiter may have offered a later part since it took its place, or have none left. */
const Ranked *line_first_waiter(Relay *relay, Line *line)
{
    while (ranking_count(&line->waiters) > 0) {
        const Ranked *first = ranking_first(&line->waiters);
        Caller *caller = first->item;
        if (!caller->gave_notice && (relay->policy.ranked || first->key == caller->since))
            return first;
        ranking_pop(&line->waiters);
        caller->owed = OWED_NOTHING;
        if (!caller->gave_notice)
            add_waiter(relay, caller);
    }
    return NULL;
}

void way_recall_aside(Relay *relay, Way *way)
{
    while (way->aside->len > 0)
        add_waiter(relay, g_ptr_array_steal_index(way->aside, way->aside->len - 1));
}

void caller_refuse(Relay *relay, Way *way, Caller *caller, bool has_room_for_others)
{
    const bool of_this_part = has_room_for_others || relay->policy.way_per_line;
    sender_refuse(&relay->actor, caller->sender, caller->part,
                  (of_this_part ? REFUSAL_OF_THIS_PART : 0) |
                      (way->outlet.owes_notice ? REFUSAL_WANTS_NOTICE : 0));
    caller->gave_notice = false;
    caller->was_refused = true;
    caller->part = NULL;
    caller->turns = 0;
    if (has_room_for_others) {
        if (caller->owed == OWED_NOTHING) {
            caller->owed = OWED_ASIDE;
            g_ptr_array_add(way->aside, caller);
        }
    } else if (caller->owed == OWED_NOTHING) {
        add_waiter(relay, caller);
    } else if (caller->owed == OWED_ASIDE) {
        way_recall_aside(relay, way);
    }
}

void way_refuse_offers(Relay *relay, Way *way)
{
    while (way->line && ranking_count(&way->line->offers) > 0)
        caller_refuse(relay, way, ranking_pop(&way->line->offers), false);
}

void caller_line_up(Relay *relay, Caller *caller)
{
    const Ranked entry = rank(relay, caller, true);
    ranking_push(&relay->lines[caller->line].offers, entry.key, entry.next_key, caller);
}
