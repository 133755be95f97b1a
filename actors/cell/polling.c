/* With `retry`, machines and parts ask again and again, and the determiner forgets.
 *
 * Everyone asks at fixed intervals from a time that the determiner knows. So it works out who is
 * asking instead of hearing each of them, and sleeps through polls that could change nothing. */
#include "cell/determiner.h"

/* The parts that ask together: those that came at the same point of the interval. */
typedef struct {
    Time phase;
    Ranking tickets;
} Beat;

struct Polling {
    GTree *beats;      /* by phase */
    Ranking machines;  /* by their next poll, which is put right when it is looked at */
    Station *held;     /* O2 */
    Time instant;      /* of the machines' requests in the pools */
    GPtrArray *asking; /* stations */
    uint32_t stopped;
    uint64_t tickets; /* in all beats, with those that wait no more */
};

static gint compare_phases(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return (*(const Time *)a > *(const Time *)b) - (*(const Time *)a < *(const Time *)b);
}

static void beat_free(gpointer beat)
{
    ranking_free(&((Beat *)beat)->tickets);
    g_free(beat);
}

void polling_start(Determiner *determiner)
{
    determiner->polling = g_new0(struct Polling, 1);
    determiner->polling->beats = g_tree_new_full(compare_phases, NULL, NULL, beat_free);
    determiner->polling->asking = g_ptr_array_new();
}

void polling_stop(Determiner *determiner)
{
    struct Polling *polling = determiner->polling;
    if (!polling)
        return;
    g_tree_unref(polling->beats);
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
    while (determiner->lists[POOLS_POLLED]) {
        Ranking *tickets = &pool_unlist(determiner, POOLS_POLLED)->tickets;
        while (ranking_count(tickets) > 0)
            ticket_release(&determiner->ranker, ranking_pop(tickets));
    }
    if (polling->instant == actor_now(&determiner->actor))
        return;
    for (guint i = 0; i < polling->asking->len; i++) {
        Station *station = polling->asking->pdata[i];
        if (station->state == STATION_IDLE)
            rest(determiner, station, polling->instant + determiner->settings->retry);
    }
    g_ptr_array_set_size(polling->asking, 0);
    polling->instant = actor_now(&determiner->actor);
}

/* Parts that lose patience leave their tickets in beats that may not be looked at for long. */
static void sift_beats(Determiner *determiner)
{
    struct Polling *polling = determiner->polling;
    polling->tickets = 0;
    for (GTreeNode *node = g_tree_node_first(polling->beats); node;) {
        Beat *beat = g_tree_node_value(node);
        const Time phase = beat->phase;
        tickets_reorder(&determiner->ranker, &beat->tickets);
        polling->tickets += ranking_count(&beat->tickets);
        if (ranking_count(&beat->tickets) == 0)
            g_tree_remove(polling->beats, &phase);
        node = g_tree_upper_bound(polling->beats, &phase);
    }
}

void polling_add_part(Determiner *determiner, Ticket *ticket)
{
    struct Polling *polling = determiner->polling;
    if (is_mostly_stale(polling->tickets++, determiner->actor.tally.content))
        sift_beats(determiner);
    const Time phase = actor_now(&determiner->actor) % determiner->settings->retry;
    Beat *beat = g_tree_lookup(polling->beats, &phase);
    if (!beat) {
        beat = g_new(Beat, 1);
        *beat = (Beat){phase, {.before = ticket_before}};
        g_tree_insert(polling->beats, &beat->phase, beat);
    }
    tickets_add(&beat->tickets, ticket);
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
    ranking_trim(&polling->machines, determiner->settings->machines.count, is_resting, NULL);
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

/* The next parts to ask, from that time on, or NULL if none waits. */
static Beat *next_beat(Determiner *determiner, Time from)
{
    GTree *beats = determiner->polling->beats;
    const Time phase = from % determiner->settings->retry;
    while (g_tree_nnodes(beats) > 0) {
        GTreeNode *node = g_tree_lower_bound(beats, &phase);
        Beat *beat = g_tree_node_value(node ? node : g_tree_node_first(beats));
        if (tickets_best(&determiner->ranker, &beat->tickets))
            return beat;
        const Time empty = beat->phase;
        g_tree_remove(beats, &empty);
    }
    return NULL;
}

/* The first time from `from` that is a whole number of intervals from `poll`. */
static Time poll_from(const Determiner *determiner, Time poll, Time from)
{
    const Time retry = determiner->settings->retry;
    return from + ((poll - from) % retry + retry) % retry;
}

static Time next_machine_poll(Determiner *determiner, Time from)
{
    Ranking *machines = &determiner->polling->machines;
    for (const Ranked *first; (first = ranking_first_kept(machines, is_resting, NULL));) {
        if (first->key >= from)
            return first->key;
        const Time next = poll_from(determiner, first->key, from);
        Station *station = ranking_pop(machines);
        ranking_push(machines, next, station_key(station), station);
    }
    return TIME_NEVER;
}

/* Where every machine can do every part, only the best few of those that ask can matter: one for
 * each machine that asks, one for the one that is held, and one that may preempt. */
static void hear_parts(Determiner *determiner, Ranking *tickets)
{
    const bool alike = determiner->pools->len == 1 && !determiner->plain_pools[0]->group &&
                       !determiner->ranker.varies;
    const guint wanted = alike ? determiner->polling->asking->len + 2 : UINT32_MAX;
    if (wanted >= ranking_count(tickets)) {
        for (uint32_t i = 0; i < ranking_count(tickets); i++)
            if (((Ticket *)ranking_at(tickets, i)->item)->part)
                determiner_enlist(determiner, ranking_at(tickets, i)->item);
        return;
    }
    GPtrArray *heard = g_ptr_array_new();
    while (heard->len < wanted && tickets_best(&determiner->ranker, tickets))
        g_ptr_array_add(heard, ranking_pop(tickets));
    for (guint i = 0; i < heard->len; i++) {
        determiner_enlist(determiner, heard->pdata[i]);
        tickets_add(tickets, heard->pdata[i]);
        ticket_release(&determiner->ranker, heard->pdata[i]);
    }
    g_ptr_array_unref(heard);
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
    Beat *beat = next_beat(determiner, now);
    if (beat && poll_from(determiner, beat->phase, now) == now)
        hear_parts(determiner, &beat->tickets);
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
    const Beat *beat = next_beat(determiner, now + 1);
    /* In O1 a part can be paired only when a machine asks too, and in O2 only when it asks itself.
     */
    Time next = TIME_NEVER;
    if (beat && (polling->held || determiner->preemption))
        next = poll_from(determiner, beat->phase, now + 1);
    if (!polling->held) {
        const Time machine = next_machine_poll(determiner, now + 1);
        next = MIN(next, machine);
    }
    *awaited = beat && (polling->held || polling->stopped > 0 ||
                        next_machine_poll(determiner, now + 1) != TIME_NEVER);
    return next;
}
