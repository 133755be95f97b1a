#include "flow/shelf.h"

#include "cell/determiner.h"

extern const ActorType determiner_type;

/* A queue below this length is cleared out no more often, for each pass allocates. */
enum { SHORT_QUEUE = 64 };

/* Rules see the time that a route gives, or else that of the first machine downstream. */
static Time time_of(Actor *actor, const Part *part, const Step *way)
{
    enum { HOPS = 16 };
    if (way && way->value)
        return value_mean_time(actor, way->value, part);
    if (way && way->time != STEP_MACHINE_TIME)
        return way->time;
    const Group *group = actor->group;
    for (int hop = 0; hop < HOPS && group->type != &machine_type; hop++) {
        const ActorList *next = group->type == &determiner_type
                                    ? &((const DeterminerSettings *)group->settings)->machines
                                    : &group->to;
        if (next->count == 0)
            break;
        group = actor_model(actor)->actors[next->ids[0]].group;
    }
    return group->type == &machine_type ? group_time_of(actor, group, part, NULL) : 0;
}

void shelf_start(Shelf *shelf, const Rule *rule, bool tracks_age)
{
    ranker_start(&shelf->ranker, rule, time_of);
    shelf->by_rule.before = ticket_before;
    shelf->tracks_age = tracks_age;
}

void shelf_stop(Shelf *shelf)
{
    ranking_free(&shelf->by_rule);
    ranking_free(&shelf->by_age);
    ranking_free(&shelf->by_deadline);
    ranker_stop(&shelf->ranker);
}

static void clear_out(Shelf *shelf, Ranking *tickets)
{
    ranking_trim(tickets, MAX(shelf->count, SHORT_QUEUE), ticket_still_waits, &shelf->ranker);
}

static void add_by(Shelf *shelf, Ranking *tickets, int64_t key, Ticket *ticket)
{
    clear_out(shelf, tickets);
    tickets_add_under(tickets, key, ticket->entry, ticket);
}

void shelf_add(Shelf *shelf, Actor *actor, Part *part, Time deadline)
{
    Ticket *ticket = ticket_new(&shelf->ranker, actor, part, shelf->entries++);
    shelf->count++;
    clear_out(shelf, &shelf->by_rule);
    tickets_add(&shelf->by_rule, ticket);
    if (shelf->tracks_age)
        add_by(shelf, &shelf->by_age, ticket->entry, ticket);
    if (deadline != TIME_NEVER)
        add_by(shelf, &shelf->by_deadline, deadline, ticket);
}

void shelf_remove(Shelf *shelf, Ticket *ticket)
{
    shelf->count--;
    ticket->part = NULL;
    ticket_release(&shelf->ranker, ticket);
}

Ticket *shelf_best(Shelf *shelf, Actor *actor)
{
    if (shelf->ranker.varies) {
        tickets_rank_all(&shelf->ranker, actor);
        tickets_reorder(&shelf->ranker, &shelf->by_rule);
    }
    return tickets_best(&shelf->ranker, &shelf->by_rule);
}

Ticket *shelf_oldest(Shelf *shelf)
{
    return tickets_best(&shelf->ranker, &shelf->by_age);
}

Time shelf_deadline(Shelf *shelf)
{
    return tickets_next_key(&shelf->ranker, &shelf->by_deadline);
}

Ticket *shelf_overdue(Shelf *shelf, Time now)
{
    return shelf_deadline(shelf) <= now ? ranking_first(&shelf->by_deadline)->item : NULL;
}
