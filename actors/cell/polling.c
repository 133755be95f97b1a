/* With `retry`, machines and parts ask again and again, and the determiner forgets.
 *
 * Everyone asks at fixed intervals from a time that the determiner knows. So it works out who is
 * asking instead of hearing each of them, and sleeps through polls that could change nothing. */
#include "cell/determiner.h"

enum { SIFT_SLACK = 32 };

struct Polling {
    Ranking parts, machines; /* by their next poll, which is put right when it is looked at */
    Station *held;           /* O2 */
    Time instant;            /* of the requests in the pools */
    GPtrArray *asking;       /* stations */
    uint32_t stopped;
};

void polling_start(Determiner *determiner)
{
    determiner->polling = g_new0(struct Polling, 1);
    determiner->polling->parts.before = ticket_before;
    determiner->polling->asking = g_ptr_array_new();
}

void polling_stop(Determiner *determiner)
{
    struct Polling *polling = determiner->polling;
    if (!polling)
        return;
    ranking_free(&polling->parts);
    ranking_free(&polling->machines);
    g_ptr_array_unref(polling->asking);
    g_free(polling);
}

/* The station does not ask until that time. Earlier entries for it go out of date. */
static void rest(Determiner *determiner, Station *station, Time until)
{
    station_set_state(determiner, station, STATION_BETWEEN_POLLS);
    station->turn++;
    ranking_push(&determiner->polling->machines, until, station_key(station), station);
}

static void forget_requests(Determiner *determiner)
{
    struct Polling *polling = determiner->polling;
    if (polling->instant == actor_now(&determiner->actor))
        return;
    for (guint i = 0; i < polling->asking->len; i++) {
        Station *station = polling->asking->pdata[i];
        if (station->state == STATION_IDLE)
            rest(determiner, station, polling->instant + determiner->settings->retry);
    }
    g_ptr_array_set_size(polling->asking, 0);
    while (determiner->lists[POOLS_POLLED]) {
        Ranking *tickets = &pool_unlist(determiner, POOLS_POLLED)->tickets;
        while (ranking_count(tickets) > 0)
            ticket_release(&determiner->ranker, ranking_pop(tickets));
    }
    polling->instant = actor_now(&determiner->actor);
}

void polling_add_part(Determiner *determiner, Ticket *ticket)
{
    struct Polling *polling = determiner->polling;
    if (ranking_count(&polling->parts) > 2 * determiner->actor.tally.content + SIFT_SLACK)
        ranking_sift(&polling->parts, ticket_still_waits, &determiner->ranker);
    ticket->holders++;
    ranking_push(&polling->parts, actor_now(&determiner->actor), 0, ticket);
    actor_defer(&determiner->actor, EVENT_CHOOSE);
}

static bool is_resting(Ranked *entry, void *unused G_GNUC_UNUSED)
{
    const Station *station = entry->item;
    return station->state == STATION_BETWEEN_POLLS && entry->next_key == station_key(station);
}

void polling_add_machine(Determiner *determiner, Station *station)
{
    struct Polling *polling = determiner->polling;
    if (ranking_count(&polling->machines) > 2 * determiner->settings->machines.count + SIFT_SLACK)
        ranking_sift(&polling->machines, is_resting, NULL);
    polling->stopped -= station->state == STATION_STOPPED;
    rest(determiner, station, actor_now(&determiner->actor));
    actor_defer(&determiner->actor, EVENT_CHOOSE);
}

void polling_remove_machine(Determiner *determiner, Station *station)
{
    struct Polling *polling = determiner->polling;
    polling->stopped += station->state != STATION_STOPPED;
    if (polling->held != station)
        return;
    polling->held = NULL;
    actor_trace(&determiner->actor, TRACE_O1, NULL, station->machine->id);
    actor_defer(&determiner->actor, EVENT_CHOOSE);
}

/* Moves the first entry on to its first poll from `time`. False if it is there already. */
static bool catch_up(const Determiner *determiner, Ranking *agenda, Time time)
{
    const Ranked first = *ranking_first(agenda);
    if (first.key >= time)
        return false;
    const Time retry = determiner->settings->retry;
    ranking_pop(agenda);
    ranking_push(agenda, first.key + (time - first.key + retry - 1) / retry * retry, first.next_key,
                 first.item);
    return true;
}

static Time next_part_poll(Determiner *determiner, Time from)
{
    Ranking *parts = &determiner->polling->parts;
    while (tickets_best(&determiner->ranker, parts))
        if (!catch_up(determiner, parts, from))
            return ranking_first(parts)->key;
    return TIME_NEVER;
}

static Time next_machine_poll(Determiner *determiner, Time from)
{
    Ranking *machines = &determiner->polling->machines;
    while (ranking_count(machines) > 0) {
        if (!is_resting((Ranked *)ranking_first(machines), NULL))
            ranking_pop(machines);
        else if (!catch_up(determiner, machines, from))
            return ranking_first(machines)->key;
    }
    return TIME_NEVER;
}

static void pair_held_machine(Determiner *determiner)
{
    Station *held = determiner->polling->held;
    Ticket *best = NULL;
    for (unsigned i = 0; held && i < held->pool_count; i++) {
        Ticket *first = tickets_best(&determiner->ranker, &held->pools[i]->tickets);
        best = first && (!best || ticket_before(first, best)) ? first : best;
    }
    if (!best)
        return;
    determiner->polling->held = NULL;
    determiner_pair(determiner, best, (Choice){held, station_way(determiner, held, best->part)},
                    true);
}

void polling_open(Determiner *determiner)
{
    struct Polling *polling = determiner->polling;
    const Time now = actor_now(&determiner->actor);
    forget_requests(determiner);
    while (next_machine_poll(determiner, now) == now) {
        Station *station = ranking_pop(&polling->machines);
        station_set_state(determiner, station, STATION_IDLE);
        g_ptr_array_add(polling->asking, station);
    }
    while (next_part_poll(determiner, now) == now) {
        determiner_enlist(determiner, ranking_first(&polling->parts)->item);
        catch_up(determiner, &polling->parts, now + 1);
    }
    pair_held_machine(determiner);
}

void polling_close(Determiner *determiner)
{
    struct Polling *polling = determiner->polling;
    guint unpaired = 0;
    for (guint i = 0; i < polling->asking->len; i++)
        if (((Station *)polling->asking->pdata[i])->state == STATION_IDLE)
            polling->asking->pdata[unpaired++] = polling->asking->pdata[i];
    g_ptr_array_set_size(polling->asking, (gint)unpaired);
    if (polling->held || unpaired == 0)
        return;
    polling->held = pick_to_hold(determiner, (Station **)polling->asking->pdata, unpaired);
    station_set_state(determiner, polling->held, STATION_BUSY);
    actor_trace(&determiner->actor, TRACE_O2, NULL, polling->held->machine->id);
}

Time polling_next(Determiner *determiner, bool *awaited)
{
    struct Polling *polling = determiner->polling;
    const Time now = actor_now(&determiner->actor);
    /* The choice of this instant is still to come, and the timer is set after it. */
    if (actor_has_deferred(&determiner->actor, EVENT_CHOOSE))
        return TIME_NEVER;
    const bool parts_wait = tickets_best(&determiner->ranker, &polling->parts);
    /* In O1 a part can be paired only when a machine asks too, and in O2 only when it asks itself.
     */
    Time next = TIME_NEVER;
    if (polling->held || determiner->preemption)
        next = next_part_poll(determiner, now + 1);
    if (!polling->held) {
        const Time machine = next_machine_poll(determiner, now + 1);
        next = MIN(next, machine);
    }
    *awaited = parts_wait && (polling->held || polling->stopped > 0 ||
                              next_machine_poll(determiner, now + 1) != TIME_NEVER);
    return next;
}
