/* Sorts workers into tiers, so that letters never lead to a lower one. */
#include "cluster/placement/plan.h"

#include "kernel/digraph.h"

#include <stdlib.h>

/* The workers come first. Each group adds a way in and a way out, through which its workers reach
 * each other, so that a link between two large groups is one edge. */
static Digraph graph_of_workers(const Model *model, const Placement *placement)
{
    const uint32_t ways_in = placement->worker_count, ways_out = ways_in + model->group_count;
    GArray *edges = edges_new();
    for (uint32_t group = 0; group < model->group_count; group++) {
        const ActorList *members = &model->groups[group].members;
        for (uint32_t index = 0; index < members->count; index++) {
            const uint32_t worker = placement->worker_of[members->ids[index]];
            if (index > 0 && worker == placement->worker_of[members->ids[index - 1]])
                continue;
            edges_add(edges, ways_in + group, worker);
            edges_add(edges, worker, ways_out + group);
        }
    }
    for (guint index = 0; index < model->links->len; index++) {
        const GroupLink *link = &g_array_index(model->links, GroupLink, index);
        edges_add(edges, ways_out + link->from, ways_in + link->to);
    }
    Digraph graph = digraph_new(ways_out + model->group_count, edges);
    digraph_walk(&graph, NULL);
    return graph;
}

/* Workers of one rank share a tier. */
typedef struct {
    uint32_t depth; /* the most components with workers that lie on a path to it */
    uint32_t loop;  /* its component, from 1, or 0 if it is the only worker there */
    uint32_t worker;
} Rank;

static int compare_ranks(const void *a, const void *b)
{
    const Rank *left = a, *right = b;
    if (left->depth != right->depth)
        return left->depth < right->depth ? -1 : 1;
    return (left->loop > right->loop) - (left->loop < right->loop);
}

static Rank *rank_workers(const Digraph *graph, uint32_t worker_count)
{
    uint32_t *workers_in = g_new0(uint32_t, graph->node_count);
    uint32_t *depth = g_new0(uint32_t, graph->node_count);
    for (uint32_t worker = 0; worker < worker_count; worker++)
        workers_in[graph->component[worker]]++;
    for (uint32_t index = 0; index < graph->node_count; index++) {
        const uint32_t node = graph->by_component[index], from = graph->component[node];
        for (uint32_t edge = graph->first[node]; edge < graph->first[node + 1]; edge++) {
            const uint32_t to = graph->component[graph->targets[edge]];
            if (to != from)
                depth[to] = MAX(depth[to], depth[from] + (workers_in[from] > 0));
        }
    }
    Rank *ranks = g_new(Rank, worker_count);
    for (uint32_t worker = 0; worker < worker_count; worker++) {
        const uint32_t component = graph->component[worker];
        ranks[worker] =
            (Rank){depth[component], workers_in[component] > 1 ? component + 1 : 0, worker};
    }
    g_free(workers_in);
    g_free(depth);
    qsort(ranks, worker_count, sizeof *ranks, compare_ranks);
    return ranks;
}

/* Past TIER_LIMIT, neighbouring ranks share a tier, which is safe but slower. */
static uint32_t *assign_tiers(Plan *plan, const Rank *ranks, uint32_t worker_count)
{
    uint64_t rank_count = 1;
    for (uint32_t index = 1; index < worker_count; index++)
        rank_count += compare_ranks(&ranks[index - 1], &ranks[index]) != 0;

    uint32_t *tier_of = g_new(uint32_t, worker_count);
    for (uint64_t index = 0, rank = 0; index < worker_count; index++) {
        const bool is_new = index > 0 && compare_ranks(&ranks[index - 1], &ranks[index]) != 0;
        rank += is_new;
        const uint32_t tier = (uint32_t)(rank * MIN(rank_count, TIER_LIMIT) / rank_count);
        if (tier == plan->tier_count)
            plan->loose[plan->tier_count++] = ranks[index].loop == 0;
        else if (is_new)
            plan->loose[tier] = false;
        tier_of[ranks[index].worker] = tier;
    }
    return tier_of;
}

Plan *plan_new(const Model *model, const uint32_t *worker_of, uint32_t worker_count)
{
    Plan *plan = g_new0(Plan, 1);
    plan->placement = (Placement){
        .worker_count = worker_count,
        .worker_of = worker_of,
        .lookahead = placement_lookaheads(model, worker_of, worker_count),
    };
    Digraph graph = graph_of_workers(model, &plan->placement);
    Rank *ranks = rank_workers(&graph, worker_count);
    plan->placement.tier = assign_tiers(plan, ranks, worker_count);
    g_free(ranks);
    digraph_free(&graph);
    return plan;
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    g_free((void *)plan->placement.tier);
    g_free((void *)plan->placement.lookahead);
    g_free(plan);
}
