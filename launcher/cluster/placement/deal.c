/* Deals actors to workers, by cutting the row of islands. */
#include "cluster/placement/islands.h"
#include "cluster/placement/plan.h"
#include "model/load.h"

/* A part that changes workers costs about as much as this many visits to an actor. */
#define CROSSING_COST 2.0

static void give(const Islands *row, uint32_t first, uint32_t end, uint32_t worker,
                 uint32_t *worker_of)
{
    for (uint32_t index = first; index < end; index++)
        worker_of[row->actors[index]] = worker;
}

/* The cut from `first` + 1 to `last` that comes nearest to `share` of work, for little traffic. */
static uint32_t best_cut(const Islands *row, uint32_t first, uint32_t last, double share)
{
    uint32_t best = first + 1;
    double least_cost = INFINITY, work = 0;
    for (uint32_t cut = first + 1; cut <= last && work < 2 * share; cut++) {
        work += row->islands[cut - 1].work;
        const double cost = fabs(work - share) + CROSSING_COST * row->islands[cut].crossing;
        if (cost < least_cost) {
            least_cost = cost;
            best = cut;
        }
    }
    return best;
}

static void deal_whole_islands(const Islands *row, uint32_t worker_count, uint32_t *worker_of)
{
    double work_left = 0;
    for (uint32_t island = 0; island < row->count; island++)
        work_left += row->islands[island].work;
    for (uint32_t worker = 0, next = 0; worker < worker_count; worker++) {
        const uint32_t others = worker_count - worker - 1;
        const uint32_t cut =
            others > 0 ? best_cut(row, next, row->count - others, work_left / (others + 1))
                       : row->count;
        for (; next < cut; next++) {
            const Island *island = &row->islands[next];
            give(row, island->first, island->first + island->count, worker, worker_of);
            work_left -= island->work;
        }
    }
}

/* Each island gets one worker, and a share of the rest by the actors that it has to spare. */
static void split_islands(const Islands *row, uint32_t actor_count, uint32_t worker_count,
                          uint32_t *worker_of)
{
    uint64_t spare_workers = worker_count - row->count, spare_actors = actor_count - row->count;
    uint32_t worker = 0;
    for (const Island *island = row->islands; island < row->islands + row->count; island++) {
        const uint64_t extra =
            spare_actors ? spare_workers * (island->count - 1) / spare_actors : 0;
        spare_workers -= extra;
        spare_actors -= island->count - 1;
        for (uint64_t piece = 0; piece <= extra; piece++)
            give(row, island->first + piece * island->count / (extra + 1),
                 island->first + (piece + 1) * island->count / (extra + 1), worker++, worker_of);
    }
}

/* A pinned actor takes the rest of its island along. Returns which actors are pinned. */
static bool *follow_pins(const Islands *row, const GArray *pins, uint32_t actor_count,
                         uint32_t worker_count, uint32_t *worker_of)
{
    bool *pinned = g_new0(bool, actor_count);
    for (guint index = 0; index < pins->len; index++) {
        const Pin *pin = &g_array_index(pins, Pin, index);
        pinned[pin->actor] = true;
        worker_of[pin->actor] = pin->worker % worker_count;
    }
    for (const Island *island = row->islands; island < row->islands + row->count; island++) {
        const ActorId *actors = row->actors + island->first;
        uint32_t leader = 0;
        while (leader < island->count && !pinned[actors[leader]])
            leader++;
        for (uint32_t index = 0; leader < island->count && index < island->count; index++)
            if (!pinned[actors[index]])
                worker_of[actors[index]] = worker_of[actors[leader]];
    }
    return pinned;
}

/* Gives each empty worker a free actor, or leaves the worker out. Returns how many are left. */
static uint32_t fill_workers(const Islands *row, const bool *pinned, uint32_t actor_count,
                             uint32_t worker_count, uint32_t *worker_of)
{
    uint32_t *size = g_new0(uint32_t, worker_count);
    uint32_t *number = g_new0(uint32_t, worker_count);
    for (ActorId actor = 0; actor < actor_count; actor++)
        size[worker_of[actor]]++;
    uint32_t used = 0, next = 0;
    for (uint32_t worker = 0; worker < worker_count; worker++) {
        while (size[worker] == 0 && next < actor_count) {
            const ActorId actor = row->actors[next++];
            if (!pinned[actor] && size[worker_of[actor]] > 1) {
                size[worker_of[actor]]--;
                size[worker_of[actor] = worker]++;
            }
        }
        number[worker] = used;
        used += size[worker] > 0;
    }
    for (ActorId actor = 0; actor < actor_count; actor++)
        worker_of[actor] = number[worker_of[actor]];
    g_free(size);
    g_free(number);
    return used;
}

uint32_t *place_actors(const Model *model, uint32_t wanted, const GArray *pins,
                       uint32_t *worker_count)
{
    const uint32_t actor_count = model->actor_count;
    uint32_t *worker_of = g_new0(uint32_t, actor_count);
    if (wanted == PROCESSES_EACH) {
        for (ActorId actor = 0; actor < actor_count; actor++)
            worker_of[actor] = actor;
        *worker_count = actor_count;
        return worker_of;
    }
    *worker_count = MIN(wanted, actor_count);
    Islands row = islands_find(model);
    if (row.count >= *worker_count)
        deal_whole_islands(&row, *worker_count, worker_of);
    else
        split_islands(&row, actor_count, *worker_count, worker_of);
    if (pins && pins->len > 0) {
        bool *pinned = follow_pins(&row, pins, actor_count, *worker_count, worker_of);
        *worker_count = fill_workers(&row, pinned, actor_count, *worker_count, worker_of);
        g_free(pinned);
    }
    islands_free(&row);
    return worker_of;
}
