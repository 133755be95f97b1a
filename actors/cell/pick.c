/* Which idle machine gets a part. */
#include "cell/determiner.h"
#include "kernel/random.h"

static bool is_current(Ranked *entry, void *unused G_GNUC_UNUSED)
{
    return (uint32_t)entry->next_key == ((const Station *)entry->item)->turn;
}

HOT_INLINE void add_idle(Ranking *idle, const Pool *pool, Station *station, Time key)
{
    ranking_trim(idle, pool->size, is_current, NULL);
    ranking_push(idle, key, station_key(station), station);
}

HOT_INLINE Station *first_idle(Ranking *idle)
{
    const Ranked *first = ranking_first_kept(idle, is_current, NULL);
    return first ? first->item : NULL;
}

/* The idle machines of a pool that are set up for one family. */
typedef struct {
    Datum family;
    Ranking idle;
} Readiness;

static void readiness_free(gpointer data)
{
    ranking_free(&((Readiness *)data)->idle);
    g_free(data);
}

static gboolean readiness_is_empty(gpointer family G_GNUC_UNUSED, gpointer readiness,
                                   gpointer unused G_GNUC_UNUSED)
{
    return !first_idle(&((Readiness *)readiness)->idle);
}

static OUT_OF_LINE void add_by_setup(Pool *pool, Station *station, Datum family)
{
    if (!pool->by_setup)
        pool->by_setup = g_hash_table_new_full(datum_hash, datum_hash_equal, NULL, readiness_free);
    if (is_mostly_stale(g_hash_table_size(pool->by_setup), pool->size))
        g_hash_table_foreach_remove(pool->by_setup, readiness_is_empty, NULL);
    Readiness *readiness = g_hash_table_lookup(pool->by_setup, &family);
    if (!readiness) {
        readiness = g_new0(Readiness, 1);
        readiness->family = family;
        g_hash_table_insert(pool->by_setup, &readiness->family, readiness);
    }
    add_idle(&readiness->idle, pool, station, 0);
}

void pick_add_idle(Determiner *determiner, Pool *pool, Station *station)
{
    add_idle(&pool->idle, pool, station, idle_key(determiner, station));
    if (UNLIKELY(determiner->settings->pick == PICK_LEAST_SETUP))
        add_by_setup(pool, station, determiner->families[station->slot]);
}

typedef struct {
    Station *station;
    Time cost;
} Candidate;

static bool is_better(Candidate a, Candidate b)
{
    return a.station && (!b.station || a.cost < b.cost ||
                         (a.cost == b.cost && a.station->slot < b.station->slot));
}

static Candidate with_setup(Determiner *determiner, const Setup *setup, const Part *part,
                            Station *station)
{
    Actor *actor = &determiner->actor;
    const Datum family = setup->by ? part_attribute(part, setup->by) : DATUM_NONE;
    const Value *change =
        station ? setup_for(setup, determiner->families[station->slot], family) : NULL;
    return (Candidate){station, change ? value_mean_time(actor, change, part) : 0};
}

/* Without a table every change takes the same time, so only the part's own family needs a look. */
static Candidate least_setup(Determiner *determiner, Pool *pool, const Part *part)
{
    const Setup *setup = ((const MachineSettings *)pool->group->settings)->setup;
    if (!setup)
        return (Candidate){first_idle(&pool->idle), 0};
    Candidate best = with_setup(determiner, setup, part, first_idle(&pool->idle));
    const Datum family = setup->by ? part_attribute(part, setup->by) : DATUM_NONE;
    gpointer readiness = g_hash_table_lookup(pool->by_setup, &family);
    GHashTableIter families;
    g_hash_table_iter_init(&families, pool->by_setup);
    do {
        const Candidate other =
            with_setup(determiner, setup, part,
                       readiness ? first_idle(&((Readiness *)readiness)->idle) : NULL);
        best = is_better(other, best) ? other : best;
    } while (setup->table.count > 0 && g_hash_table_iter_next(&families, NULL, &readiness));
    return best;
}

static Station *random_idle(Determiner *determiner, Pool *pool)
{
    ranking_trim(&pool->idle, pool->idle_count, is_current, NULL);
    for (;;) {
        const uint64_t index = random_below(&determiner->pick_stream, ranking_count(&pool->idle));
        Ranked entry = *ranking_at(&pool->idle, (uint32_t)index);
        if (is_current(&entry, NULL))
            return entry.item;
    }
}

/* `seen` counts the idle machines of the ways so far, so that each is as likely as any other. */
static Candidate best_of_way(Determiner *determiner, Pool *pool, const Part *part, uint32_t way,
                             uint32_t seen)
{
    Actor *actor = &determiner->actor;
    switch (determiner->settings->pick) {
    case PICK_LONGEST_IDLE: {
        Station *station = first_idle(&pool->idle);
        return (Candidate){station, station ? station->idle_since : 0};
    }
    case PICK_FASTEST: {
        const Step *step =
            part->step == NO_ROUTE ? NULL : &actor_model(actor)->steps[part->step + way];
        return (Candidate){first_idle(&pool->idle), group_time_of(actor, pool->group, part, step)};
    }
    case PICK_LEAST_SETUP:
        return least_setup(determiner, pool, part);
    case PICK_RANDOM:
        if (random_below(&determiner->pick_stream, seen) >= pool->idle_count)
            return (Candidate){NULL, 0};
        return (Candidate){random_idle(determiner, pool), -(Time)way};
    default:
        return (Candidate){first_idle(&pool->idle), 0};
    }
}

static OUT_OF_LINE Choice pick_among_ways(Determiner *determiner, const Part *part)
{
    Candidate best = {NULL, 0};
    Choice choice = {NULL, 0};
    uint32_t seen = 0;
    for (uint32_t way = 0; way < way_count(determiner, part); way++) {
        Pool *pool = pool_of_way(determiner, part, way);
        if (!pool || pool->idle_count == 0 ||
            pool_arrival(determiner, pool, part) > actor_now(&determiner->actor))
            continue;
        seen += pool->idle_count;
        const Candidate candidate = best_of_way(determiner, pool, part, way, seen);
        if (is_better(candidate, best)) {
            best = candidate;
            choice = (Choice){candidate.station, way};
        }
    }
    return choice;
}

Choice pick_machine(Determiner *determiner, Pool *ready, const Part *part)
{
    if (way_count(determiner, part) == 1 && determiner->settings->pick <= PICK_FASTEST)
        return (Choice){first_idle(&ready->idle), 0};
    return pick_among_ways(determiner, part);
}

Station *pick_to_hold(Determiner *determiner, Station *const *stations, uint32_t count)
{
    const Pick pick = determiner->settings->pick;
    if (pick == PICK_RANDOM)
        return stations[random_below(&determiner->pick_stream, count)];
    Candidate best = {NULL, 0};
    for (uint32_t i = 0; i < count; i++) {
        Candidate candidate = {stations[i],
                               pick == PICK_LONGEST_IDLE ? stations[i]->idle_since : 0};
        if (pick == PICK_FASTEST) {
            const MachineSettings *machine = stations[i]->pools[0]->group->settings;
            const Value *time = machine->process_time;
            candidate.cost = machine_at_speed(
                machine, time && !time->reads_part ? time_from_seconds(time->mean) : TIME_SECOND);
        }
        best = is_better(candidate, best) ? candidate : best;
    }
    return best.station;
}
