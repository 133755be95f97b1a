#include "cluster/placement/islands.h"

#include "kernel/digraph.h"
#include "kernel/kernel.h"
#include "kernel/type.h"

/* What an actor costs by being there, against the work that parts bring. */
#define IDLE_SHARE 0.02

/* Its components are the islands: loops, but for their links with lookahead. */
static Digraph graph_of_ties(const Model *model, const Digraph *all)
{
    GArray *edges = edges_new();
    for (uint32_t group = 0; group < model->group_count; group++) {
        if (group_lookahead(model, &model->groups[group]) > 0)
            continue;
        for (uint32_t edge = all->first[group]; edge < all->first[group + 1]; edge++) {
            const uint32_t other = all->targets[edge];
            if (all->component[other] == all->component[group]) {
                edges_add(edges, group, other);
                edges_add(edges, other, group);
            }
        }
    }
    Digraph graph = digraph_new(model->group_count, edges);
    digraph_walk(&graph, NULL);
    return graph;
}

/* Parts a second, or 0 if the model does not say so plainly. */
static double rate_of(const Group *group)
{
    const Value *const *setting = group_time_value(group, "interval");
    const Value *interval = setting ? *setting : NULL;
    return interval && !interval->reads_part && interval->mean > 0 ? 1 / interval->mean : 0;
}

/* What each group brings in. One whose rate is not known counts as the average of the others. */
static double *supplies(const Model *model)
{
    double *flow = g_new0(double, model->group_count);
    double sum = 0, known = 0;
    for (uint32_t index = 0; index < model->group_count; index++) {
        flow[index] = rate_of(&model->groups[index]);
        sum += flow[index];
        known += flow[index] > 0;
    }
    for (uint32_t index = 0; index < model->group_count; index++) {
        const Group *group = &model->groups[index];
        if (flow[index] == 0 && !group->takes_parts && group->to.count > 0)
            flow[index] = known > 0 ? sum / known : 1;
        flow[index] *= group->members.count;
    }
    return flow;
}

/* Follows the parts once through the model, split evenly at each fork. */
static void estimate_work(const Model *model, const Digraph *parts, const uint32_t *island_of,
                          Islands *row)
{
    double *flow = supplies(model);
    bool *passed = g_new0(bool, model->group_count);
    double total = 0;
    for (uint32_t index = 0; index < model->group_count; index++) {
        const uint32_t group = parts->in_order[index];
        const uint32_t begin = parts->first[group], end = parts->first[group + 1];
        passed[group] = true;
        row->islands[island_of[group]].work += flow[group];
        total += flow[group];
        uint32_t ways = 0;
        for (uint32_t edge = begin; edge < end; edge++)
            ways += !passed[parts->targets[edge]];
        for (uint32_t edge = begin; edge < end && ways > 0; edge++) {
            const uint32_t next = parts->targets[edge];
            const double share = passed[next] ? 0 : flow[group] / ways;
            flow[next] += share;
            /* As differences, which are summed below. */
            row->islands[MIN(island_of[group], island_of[next]) + 1].crossing += share;
            row->islands[MAX(island_of[group], island_of[next]) + 1].crossing -= share;
        }
    }
    g_free(flow);
    g_free(passed);
    const double scale = total > 0 && isfinite(total) ? 1 / total : 0;
    double crossing = 0;
    for (Island *island = row->islands; island < row->islands + row->count; island++) {
        crossing += island->crossing;
        island->crossing = scale > 0 ? crossing * scale : 0;
        island->work = (scale > 0 ? island->work * scale : 0) +
                       IDLE_SHARE * island->count / model->actor_count;
    }
}

/* Numbers the islands in the order of the loops that they lie in, then in the direction of flow. */
static uint32_t *number_islands(const Digraph *parts, const Digraph *all, const Digraph *ties,
                                uint32_t *island_count)
{
    const uint32_t count = parts->node_count;
    g_assert(count > 0);
    GArray *members = edges_new();
    for (uint32_t index = 0; index < count; index++)
        edges_add(members, all->component[parts->in_order[index]], parts->in_order[index]);
    Digraph loops = digraph_new(count, members);

    uint32_t *number = g_new0(uint32_t, count);
    uint32_t *island_of = g_new(uint32_t, count);
    *island_count = 0;
    for (uint32_t index = 0; index < count; index++) {
        const uint32_t group = loops.targets[index], island = ties->component[group];
        if (number[island] == 0)
            number[island] = ++*island_count;
        island_of[group] = number[island] - 1;
    }
    g_free(number);
    digraph_free(&loops);
    return island_of;
}

static void list_actors(const Model *model, const Digraph *parts, const uint32_t *island_of,
                        Islands *row)
{
    for (uint32_t group = 0; group < model->group_count; group++)
        row->islands[island_of[group] + 1].first += model->groups[group].members.count;
    for (uint32_t island = 1; island < row->count; island++)
        row->islands[island].first += row->islands[island - 1].first;
    for (uint32_t index = 0; index < model->group_count; index++) {
        const uint32_t group = parts->in_order[index];
        const ActorList *members = &model->groups[group].members;
        Island *island = &row->islands[island_of[group]];
        for (uint32_t member = 0; member < members->count; member++)
            row->actors[island->first + island->count++] = members->ids[member];
    }
}

Islands islands_find(const Model *model)
{
    Digraph parts = model_graph(model, true, NULL);
    Digraph all = model_graph(model, false, parts.in_order);
    Digraph ties = graph_of_ties(model, &all);

    Islands row = {.actors = g_new(ActorId, model->actor_count)};
    uint32_t *island_of = number_islands(&parts, &all, &ties, &row.count);
    row.islands = g_new0(Island, (size_t)row.count + 1);
    list_actors(model, &parts, island_of, &row);
    estimate_work(model, &parts, island_of, &row);

    g_free(island_of);
    digraph_free(&parts);
    digraph_free(&all);
    digraph_free(&ties);
    return row;
}

void islands_free(Islands *islands)
{
    g_free(islands->islands);
    g_free(islands->actors);
}
