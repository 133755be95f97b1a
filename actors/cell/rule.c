#include "cell/rule.h"

#include "kernel/script.h"

enum { TIE_KEYS = 3, TICKETS_PER_BLOCK = 64, PART_NUMBER_BITS = 39 };

void ranker_start(Ranker *ranker, const Rule *rule, TimeOfWay time_of)
{
    *ranker = (Ranker){.rule = rule,
                       .time_of = time_of,
                       .criteria = rule_is_fifo(rule) ? 0 : rule->count,
                       .key_count = TIE_KEYS,
                       .blocks = g_ptr_array_new_with_free_func(g_free)};
    for (uint32_t i = 0; i < ranker->criteria; i++) {
        const Criterion *criterion = &rule->criteria[i];
        ranker->key_count += criterion->kind == RULE_OLDEST ? 2 : 1;
        ranker->varies |= criterion->kind == RULE_VALUE && criterion->value->form == VALUE_LUA &&
                          script_varies(&criterion->value->script);
    }
}

void ranker_stop(Ranker *ranker)
{
    g_clear_pointer(&ranker->blocks, g_ptr_array_unref);
}

/* An integer in the order of the number. A part that has none goes last. */
static int64_t number_key(Actor *actor, const Part *part, const char *what, Datum datum)
{
    if (datum.text)
        actor_fail(actor, FAULT_MODEL,
                   "the rule needs a number, but %s of the part " PART_FORMAT " is '%s'", what,
                   PART_ID(actor, part), datum.text);
    if (!datum_is_number(datum))
        return INT64_MAX;
    const int64_t size = (int64_t)number_bits(fabs(datum.number));
    return datum.number < 0 ? -size : size;
}

static Time step_time(const Ranker *ranker, Actor *actor, const Part *part, const Step *step)
{
    Time shortest = ranker->time_of(actor, part, step);
    for (unsigned i = 1; step && i < step->ways; i++) {
        const Time time = ranker->time_of(actor, part, &step[i]);
        shortest = MIN(shortest, time);
    }
    return MIN(shortest, TIME_LIMIT);
}

static const Step *next_step(const Actor *actor, const Part *part)
{
    return part->step == NO_ROUTE ? NULL : &actor_model(actor)->steps[part->step];
}

Time ranker_next_work(const Ranker *ranker, Actor *actor, const Part *part)
{
    return part->flags & PART_BROKEN_OFF ? part->remaining
                                         : step_time(ranker, actor, part, next_step(actor, part));
}

static Time work_remaining(const Ranker *ranker, Actor *actor, const Part *part)
{
    Time work = ranker_next_work(ranker, actor, part);
    for (const Step *step = next_step(actor, part); step && step->steps_left > 1;) {
        step += step->ways;
        work += step_time(ranker, actor, part, step);
        work = MIN(work, TIME_LIMIT);
    }
    return work;
}

static int64_t value_key(Actor *actor, const Part *part, const Value *value)
{
    if (value->form == VALUE_ATTRIBUTE)
        return number_key(actor, part, value->attribute, part_attribute(part, value->attribute));
    return number_key(actor, part, "the value", value_draw(actor, value, part));
}

static int64_t criterion_key(const Ranker *ranker, Actor *actor, const Ticket *ticket,
                             const Criterion *criterion)
{
    const Part *part = ticket->part;
    switch (criterion->kind) {
    case RULE_FIFO:
        return ticket->entry;
    case RULE_LIFO:
        return -ticket->entry;
    case RULE_OLDEST:
        return part->created;
    case RULE_PRIORITY: {
        const Datum priority = part_attribute(part, meaning.priority);
        return datum_is_none(priority) ? 0 : number_key(actor, part, "priority", priority);
    }
    case RULE_EDD:
        return number_key(actor, part, "due", part_attribute(part, meaning.due));
    case RULE_SPT:
        return ranker_next_work(ranker, actor, part);
    case RULE_LPT:
        return -ranker_next_work(ranker, actor, part);
    case RULE_MWKR:
        return -work_remaining(ranker, actor, part);
    case RULE_MOR:
        return part->step == NO_ROUTE ? -1 : -(int64_t)next_step(actor, part)->steps_left;
    default:
        return value_key(actor, part, criterion->value);
    }
}

static int64_t id_key(const Part *part)
{
    return (int64_t)((uint64_t)part->source << PART_NUMBER_BITS | part->number);
}

static OUT_OF_LINE int64_t *rank_by_criteria(const Ranker *ranker, Actor *actor, Ticket *ticket)
{
    int64_t *key = ticket->keys;
    for (uint32_t i = 0; i < ranker->criteria; i++) {
        *key++ = criterion_key(ranker, actor, ticket, &ranker->rule->criteria[i]);
        if (ranker->rule->criteria[i].kind == RULE_OLDEST)
            *key++ = id_key(ticket->part);
    }
    return key;
}

static void ticket_rank(const Ranker *ranker, Actor *actor, Ticket *ticket)
{
    int64_t *ties =
        UNLIKELY(ranker->criteria > 0) ? rank_by_criteria(ranker, actor, ticket) : ticket->keys;
    ties[0] = ticket->entry;
    ties[1] = ticket->part->created;
    ties[2] = id_key(ticket->part);
}

static SELDOM void add_block(Ranker *ranker)
{
    const size_t size = sizeof(Ticket) + ranker->key_count * sizeof(int64_t);
    char *block = g_malloc0(size * TICKETS_PER_BLOCK);
    g_ptr_array_add(ranker->blocks, block);
    for (size_t i = TICKETS_PER_BLOCK; i-- > 0;) {
        Ticket *ticket = (Ticket *)(block + i * size);
        ticket->key_count = ranker->key_count;
        ticket->next = ranker->spare;
        ranker->spare = ticket;
    }
}

Ticket *ticket_new(Ranker *ranker, Actor *actor, Part *part, int64_t entry)
{
    if (UNLIKELY(!ranker->spare))
        add_block(ranker);
    Ticket *ticket = ranker->spare;
    ranker->spare = ticket->next;
    ticket->part = part;
    ticket->entry = entry;
    ticket->holders = 1;
    ticket_rank(ranker, actor, ticket);
    return ticket;
}

void ticket_release(Ranker *ranker, Ticket *ticket)
{
    if (--ticket->holders > 0)
        return;
    ticket->part = NULL;
    ticket->next = ranker->spare;
    ranker->spare = ticket;
}

void tickets_rank_all(const Ranker *ranker, Actor *actor)
{
    const size_t size = sizeof(Ticket) + ranker->key_count * sizeof(int64_t);
    for (guint block = 0; block < ranker->blocks->len; block++) {
        for (size_t i = 0; i < TICKETS_PER_BLOCK; i++) {
            Ticket *ticket = (Ticket *)((char *)ranker->blocks->pdata[block] + i * size);
            if (ticket->part)
                ticket_rank(ranker, actor, ticket);
        }
    }
}

bool ticket_before(const void *a, const void *b)
{
    const Ticket *left = a;
    const Ticket *right = b;
    for (uint32_t i = 0; i < left->key_count; i++)
        if (left->keys[i] != right->keys[i])
            return left->keys[i] < right->keys[i];
    return false;
}

void tickets_add_under(Ranking *tickets, int64_t key, int64_t next_key, Ticket *ticket)
{
    ticket->holders++;
    ranking_push(tickets, key, next_key, ticket);
}

void tickets_add(Ranking *tickets, Ticket *ticket)
{
    tickets_add_under(tickets, ticket->keys[0], ticket->keys[1], ticket);
}

Ticket *tickets_best(Ranker *ranker, Ranking *tickets)
{
    const Ranked *first = ranking_first_kept(tickets, ticket_still_waits, ranker);
    if (!first)
        return NULL;
    Ticket *best = first->item;
    /* In a long line it has left the cache by the time that its turn comes. */
    PREFETCH(best->part);
    PREFETCH(&best->part->queued);
    return best;
}

bool ticket_still_waits(Ranked *entry, void *ranker)
{
    Ticket *ticket = entry->item;
    if (ticket->part)
        return true;
    ticket_release(ranker, ticket);
    return false;
}

static bool take_up_keys(Ranked *entry, void *ranker)
{
    const Ticket *ticket = entry->item;
    entry->key = ticket->keys[0];
    entry->next_key = ticket->keys[1];
    return ticket_still_waits(entry, ranker);
}

void tickets_reorder(Ranker *ranker, Ranking *tickets)
{
    ranking_sift(tickets, take_up_keys, ranker);
}

Time part_patience_ends(Actor *actor, const Part *part)
{
    if (LIKELY(!(part->flags & PART_IMPATIENT)))
        return TIME_NEVER;
    const Datum patience = part_attribute(part, meaning.patience);
    if (patience.number >= 0)
        return actor_now(actor) + time_from_seconds(patience.number);
    if (!datum_is_none(patience))
        actor_fail(actor, FAULT_MODEL,
                   "the patience of the part " PART_FORMAT " is not a duration of 0 or more",
                   PART_ID(actor, part));
    return TIME_NEVER;
}

bool tickets_any(const Ranking *tickets)
{
    for (uint32_t i = ranking_count(tickets); i-- > 0;)
        if (((const Ticket *)ranking_at(tickets, i)->item)->part)
            return true;
    return false;
}
