/* Which machines a part can go to, and when it can be there. */
#include "cell/determiner.h"

static Pool *pool_new(Determiner *determiner, const Group *group, Symbol name)
{
    Pool *pool = g_new0(Pool, 1);
    pool->tickets.before = ticket_before;
    pool->group = group;
    pool->name = name;
    g_ptr_array_add(determiner->pools, pool);
    return pool;
}

static void pool_free(gpointer data)
{
    Pool *pool = data;
    ranking_free(&pool->tickets);
    ranking_free(&pool->idle);
    ranking_free(&pool->running[WORK_ADVANCES]);
    ranking_free(&pool->running[WORK_HELD_UP]);
    if (pool->by_setup)
        g_hash_table_unref(pool->by_setup);
    g_free(pool);
}

static void join(Station *station, Pool *pool)
{
    station->pools[station->pool_count++] = pool;
    pool->size++;
}

static const Group *station_group(const Determiner *determiner, uint32_t slot)
{
    return actor_model(&determiner->actor)->actors[determiner->settings->machines.ids[slot]].group;
}

/* Whether it can matter to a part with no route which group a machine is of. */
static bool groups_differ(const Determiner *determiner)
{
    const DeterminerSettings *settings = determiner->settings;
    bool differ =
        settings->pick == PICK_FASTEST || settings->pick == PICK_LEAST_SETUP || settings->travel;
    for (uint32_t slot = 0; slot < settings->machines.count; slot++) {
        const MachineSettings *machine = station_group(determiner, slot)->settings;
        differ |= machine->can.count > 0 || !machine->process_time;
    }
    return differ;
}

static void make_plain_pools(Determiner *determiner)
{
    const uint32_t count = determiner->settings->machines.count;
    const bool differ = groups_differ(determiner);
    GHashTable *pool_of_group = g_hash_table_new(NULL, NULL);
    Pool *pool = differ ? NULL : pool_new(determiner, NULL, NULL);
    for (uint32_t slot = 0; slot < count; slot++) {
        const Group *group = station_group(determiner, slot);
        if (!g_hash_table_contains(pool_of_group, group)) {
            g_ptr_array_add(determiner->groups, (gpointer)group);
            g_hash_table_insert(pool_of_group, (gpointer)group,
                                differ ? pool_new(determiner, group, group->name) : pool);
        }
        join(&determiner->stations[slot], g_hash_table_lookup(pool_of_group, group));
    }
    g_hash_table_unref(pool_of_group);
    determiner->plain_pool_count = determiner->pools->len;
    determiner->plain_pools =
        g_memdup2(determiner->pools->pdata, determiner->pools->len * sizeof(Pool *));
}

/* A step that names a whole group shares the pool of parts with no route, if they have one. */
static void make_route_pools(Determiner *determiner)
{
    const Model *model = actor_model(&determiner->actor);
    determiner->pool_of_set = g_new0(Pool *, model->machine_set_count);
    for (uint32_t index = 0; index < model->machine_set_count; index++) {
        const MachineSet *set = &model->machine_sets[index];
        Pool **pool = &determiner->pool_of_set[index];
        for (uint32_t i = 0; i < set->machines.count; i++) {
            const ActorInfo *machine = &model->actors[set->machines.ids[i]];
            if (machine->determiner != determiner->actor.id)
                continue;
            Station *station = &determiner->stations[machine->machine_slot];
            if (station->pools[0]->name == set->name) {
                *pool = station->pools[0];
                break;
            }
            if (!*pool)
                *pool = pool_new(determiner, machine->group, set->name);
            join(station, *pool);
        }
    }
}

void pools_start(Determiner *determiner)
{
    const ActorList *machines = &determiner->settings->machines;
    determiner->pools = g_ptr_array_new_with_free_func(pool_free);
    determiner->groups = g_ptr_array_new();
    determiner->stations = table_alloc(machines->count * sizeof(Station));
    if (determiner->settings->pick == PICK_LEAST_SETUP)
        determiner->families = g_new(Datum, machines->count);
    if (determiner->settings->travel)
        determiner->names = g_new(Symbol, machines->count);
    for (uint32_t slot = 0; slot < machines->count; slot++) {
        determiner->stations[slot].machine = actor_peer(&determiner->actor, machines->ids[slot]);
        determiner->stations[slot].slot = slot;
        if (determiner->families)
            determiner->families[slot] = DATUM_NONE;
        if (determiner->names)
            determiner->names[slot] =
                symbol_of(actor_model(&determiner->actor)->actors[machines->ids[slot]].name);
    }
    make_plain_pools(determiner);
    make_route_pools(determiner);
}

void pools_stop(Determiner *determiner)
{
    g_ptr_array_unref(determiner->pools);
    g_ptr_array_unref(determiner->groups);
    g_aligned_free(determiner->stations);
    g_free(determiner->families);
    g_free(determiner->names);
    g_free(determiner->plain_pools);
    g_free(determiner->pool_of_set);
}

static OUT_OF_LINE bool pool_can_do(const Determiner *determiner, const Pool *pool,
                                    const Part *part)
{
    const MachineSettings *machine = pool->group->settings;
    return machine_can_do(machine, part) &&
           (part->step != NO_ROUTE || machine->process_time ||
            actor_model(&determiner->actor)->actors[pool->group->members.ids[0]].external);
}

Pool *pool_of_way(const Determiner *determiner, const Part *part, uint32_t way)
{
    const Step *steps = actor_model(&determiner->actor)->steps;
    Pool *pool = part->step == NO_ROUTE ? determiner->plain_pools[way]
                                        : determiner->pool_of_set[steps[part->step + way].machines];
    return pool && (!pool->group || pool_can_do(determiner, pool, part)) ? pool : NULL;
}

Time group_time_of(Actor *actor, const Group *group, const Part *part, const Step *way)
{
    const MachineSettings *machine = group->settings;
    if (!machine_can_do(machine, part))
        return TIME_NEVER;
    if (way && !way->value && way->time != STEP_MACHINE_TIME)
        return machine_at_speed(machine, way->time);
    const Value *value = way && way->value ? way->value : machine->process_time;
    return value ? machine_at_speed(machine, value_mean_time(actor, value, part)) : TIME_NEVER;
}

Time pools_time_of(Actor *actor, const Part *part, const Step *way)
{
    const Determiner *determiner = (const Determiner *)actor;
    if (way) {
        const Pool *pool = determiner->pool_of_set[way->machines];
        return pool ? group_time_of(actor, pool->group, part, way) : TIME_NEVER;
    }
    Time shortest = TIME_NEVER;
    for (guint i = 0; i < determiner->groups->len; i++) {
        const Time time = group_time_of(actor, determiner->groups->pdata[i], part, NULL);
        shortest = MIN(shortest, time);
    }
    return shortest;
}

/* The table's entry for the machines themselves counts before that for their groups. */
static const Value *travel_time(const Determiner *determiner, const ActorInfo *from, const Pool *to)
{
    const Travel *travel = determiner->settings->travel;
    const Symbol origin = determiner->names[from->machine_slot];
    const Symbol origins[] = {origin, from->group->name};
    const Symbol targets[] = {to->name, to->group->name};
    for (int i = 0; i < 4 && to->name != origin; i++) {
        const Value *listed = pair_table_find(&travel->table, (Datum){NAN, origins[i / 2]},
                                              (Datum){NAN, targets[i % 2]});
        if (listed)
            return listed;
    }
    return to->name == origin || to->name == from->group->name ? NULL : travel->time;
}

Time pool_arrival(Determiner *determiner, const Pool *pool, const Part *part)
{
    Actor *actor = &determiner->actor;
    const Value *time =
        determiner->settings->travel && part->last_machine != ACTOR_NONE
            ? travel_time(determiner, &actor_model(actor)->actors[part->last_machine], pool)
            : NULL;
    return part->entered + (time ? value_draw_route_time(actor, time, part) : 0);
}

uint32_t station_way(Determiner *determiner, const Station *station, const Part *part)
{
    for (uint32_t way = 0; way < way_count(determiner, part); way++) {
        const Pool *pool = pool_of_way(determiner, part, way);
        for (unsigned i = 0; pool && i < station->pool_count; i++)
            if (station->pools[i] == pool &&
                pool_arrival(determiner, pool, part) <= actor_now(&determiner->actor))
                return way;
    }
    return UINT32_MAX;
}

/* A polling determiner fills its pools in the choice itself. */
HOT_INLINE void ask_for_choice(Determiner *determiner)
{
    if (!determiner->polling)
        actor_defer(&determiner->actor, EVENT_CHOOSE);
}

HOT_INLINE void mark_ready(Determiner *determiner, Pool *pool)
{
    pool_list(determiner, pool, POOLS_READY);
    ask_for_choice(determiner);
}

static OUT_OF_LINE void mind_new_ticket(Determiner *determiner, Pool *pool)
{
    if (pool->stopped_count > 0)
        pool_list(determiner, pool, POOLS_NEEDED);
    if (determiner->polling)
        pool_list(determiner, pool, POOLS_POLLED);
    if (determiner->preemption) {
        pool_list(determiner, pool, POOLS_CONTESTED);
        ask_for_choice(determiner);
    }
}

void pool_add_ticket(Determiner *determiner, Pool *pool, Ticket *ticket)
{
    /* Parts that went another way leave their tickets behind. */
    if (UNLIKELY(is_mostly_stale(ranking_count(&pool->tickets), pool->sifted_count))) {
        if (determiner->leaves_tickets)
            tickets_reorder(&determiner->ranker, &pool->tickets);
        pool->sifted_count = ranking_count(&pool->tickets);
    }
    tickets_add(&pool->tickets, ticket);
    if (pool->idle_count > 0)
        mark_ready(determiner, pool);
    if (UNLIKELY(determiner->minds_more))
        mind_new_ticket(determiner, pool);
}

void station_set_state(Determiner *determiner, Station *station, StationState state)
{
    const StationState old = station->state;
    station->state = (uint8_t)state;
    station->turn += old == STATION_IDLE;
    for (unsigned i = 0; i < station->pool_count; i++) {
        Pool *pool = station->pools[i];
        pool->idle_count += (uint32_t)((state == STATION_IDLE) - (old == STATION_IDLE));
        pool->stopped_count += (uint32_t)((state == STATION_STOPPED) - (old == STATION_STOPPED));
        if (state == STATION_STOPPED)
            pool_list(determiner, pool, POOLS_NEEDED);
        if (state == STATION_IDLE) {
            pick_add_idle(determiner, pool, station);
            if (ranking_count(&pool->tickets) > 0)
                mark_ready(determiner, pool);
        }
    }
}
