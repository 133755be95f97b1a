/* A determiner whose pairs a real controller makes. It tells the controller who is waiting, and
 * checks each pair that it is given, so that no machine or part is booked twice. */
#include "cell/determiner.h"

typedef struct {
    uint64_t number;
    ActorId source, machine;
} Wish;

struct Controller {
    GHashTable *tickets; /* Wish, with no machine, to the Ticket that this holds */
    GArray *wishes;      /* of this instant */
};

static guint hash_part(gconstpointer key)
{
    const Wish *wish = key;
    return (guint)wish->number * 31U + wish->source;
}

static gboolean same_part(gconstpointer a, gconstpointer b)
{
    return ((const Wish *)a)->number == ((const Wish *)b)->number &&
           ((const Wish *)a)->source == ((const Wish *)b)->source;
}

void controller_start(Determiner *determiner)
{
    determiner->controller = g_new(struct Controller, 1);
    *determiner->controller =
        (struct Controller){g_hash_table_new_full(hash_part, same_part, g_free, NULL),
                            g_array_new(FALSE, FALSE, sizeof(Wish))};
}

void controller_stop(Determiner *determiner)
{
    if (!determiner->controller)
        return;
    g_hash_table_unref(determiner->controller->tickets);
    g_array_unref(determiner->controller->wishes);
    g_free(determiner->controller);
}

static void command(Determiner *determiner, CommandKind kind, Wish wish, uint32_t step, Time time)
{
    actor_command(&determiner->actor, (Command){.kind = kind,
                                                .part_number = wish.number,
                                                .part_source = wish.source,
                                                .machine = wish.machine,
                                                .step = step,
                                                .duration = time});
}

void controller_add_part(Determiner *determiner, Ticket *ticket)
{
    const Part *part = ticket->part;
    const Wish id = {part->number, part->source, ACTOR_NONE};
    ticket->holders++;
    g_hash_table_insert(determiner->controller->tickets, g_memdup2(&id, sizeof id), ticket);
    command(determiner, COMMAND_PART_WAITING, id, part->step,
            ranker_next_work(&determiner->ranker, &determiner->actor, part) % TIME_LIMIT);
}

static void forget(Determiner *determiner, const Wish *id)
{
    Ticket *ticket = g_hash_table_lookup(determiner->controller->tickets, id);
    if (g_hash_table_remove(determiner->controller->tickets, id))
        ticket_release(&determiner->ranker, ticket);
}

void controller_remove_part(Determiner *determiner, const Part *part)
{
    const Wish id = {part->number, part->source, ACTOR_NONE};
    forget(determiner, &id);
    command(determiner, COMMAND_PART_GONE, id, part->step, 0);
}

void controller_tell(Determiner *determiner, CommandKind kind, const Station *station)
{
    command(determiner, kind, (Wish){.machine = station->machine->id}, NO_ROUTE, 0);
}

/* Pairs wait for the choice, by when every machine that stops in this instant has said so. */
void controller_take_report(Determiner *determiner, const Event *report)
{
    if (report->port != REPORT_PAIR)
        return;
    const Wish wish = {report->payload.count, (ActorId)report->time, report->entry};
    g_array_append_val(determiner->controller->wishes, wish);
    actor_defer(&determiner->actor, EVENT_CHOOSE);
}

static bool grant_wish(Determiner *determiner, const Wish *wish)
{
    const Model *model = actor_model(&determiner->actor);
    Ticket *ticket = g_hash_table_lookup(determiner->controller->tickets, wish);
    if (!ticket || wish->machine >= model->actor_count ||
        model->actors[wish->machine].determiner != determiner->actor.id)
        return false;
    Station *station = &determiner->stations[model->actors[wish->machine].machine_slot];
    const Choice choice = {station, station_way(determiner, station, ticket->part)};
    if (station->state != STATION_IDLE || choice.way == UINT32_MAX)
        return false;
    determiner_pair(determiner, ticket, choice, false);
    forget(determiner, wish);
    return true;
}

void controller_choose(Determiner *determiner)
{
    GArray *wishes = determiner->controller->wishes;
    for (guint i = 0; i < wishes->len; i++) {
        const Wish *wish = &g_array_index(wishes, Wish, i);
        const bool made = grant_wish(determiner, wish);
        command(determiner, made ? COMMAND_PAIR_MADE : COMMAND_PAIR_REFUSED, *wish, NO_ROUTE, 0);
    }
    g_array_set_size(wishes, 0);
}

bool controller_has_parts(const Determiner *determiner)
{
    return g_hash_table_size(determiner->controller->tickets) > 0;
}
