#include "kernel/digraph.h"

GArray *edges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Edge));
}

void edges_add(GArray *edges, uint32_t from, uint32_t to)
{
    const Edge edge = {from, to};
    g_array_append_val(edges, edge);
}

Digraph digraph_new(uint32_t node_count, GArray *edges)
{
    const Digraph graph = {
        .node_count = node_count,
        .first = g_new0(uint32_t, node_count + 1),
        .targets = g_new(uint32_t, edges->len),
    };
    const Edge *list = (const void *)edges->data;
    for (guint index = 0; index < edges->len; index++)
        graph.first[list[index].from]++;
    for (uint32_t node = 1; node <= node_count; node++)
        graph.first[node] += graph.first[node - 1];
    for (guint index = edges->len; index-- > 0;)
        graph.targets[--graph.first[list[index].from]] = list[index].to;
    g_array_unref(edges);
    return graph;
}

void digraph_free(Digraph *graph)
{
    g_free(graph->first);
    g_free(graph->targets);
    g_free(graph->component);
    g_free(graph->by_component);
    g_free(graph->in_order);
}

/* Tarjan's algorithm, without recursion, for a chain may be a million nodes long. */
typedef struct {
    uint32_t number; /* in the order of discovery, from 1; PLACED once its component is known */
    uint32_t lowest; /* number that it reaches */
    uint32_t edge;   /* the next to follow */
    uint32_t parent, below; /* on the path, and on the stack of nodes without a component */
} Visit;

#define PLACED UINT32_MAX

typedef struct {
    Digraph *graph;
    Visit *visits;
    uint32_t discovered, top;
    /* Results come last first, so these count down. */
    uint32_t unfinished, unplaced;
} Walk;

static void discover(Walk *walk, uint32_t node, uint32_t parent)
{
    walk->discovered++;
    walk->visits[node] =
        (Visit){walk->discovered, walk->discovered, walk->graph->first[node], parent, walk->top};
    walk->top = node;
}

static void finish(Walk *walk, uint32_t node)
{
    const Visit *visit = &walk->visits[node];
    walk->graph->in_order[--walk->unfinished] = node;
    if (visit->lowest < visit->number) {
        Visit *parent = &walk->visits[visit->parent];
        parent->lowest = MIN(parent->lowest, visit->lowest);
        return;
    }
    const uint32_t component = walk->unplaced - 1;
    for (uint32_t member = NO_NODE; member != node;) {
        member = walk->top;
        walk->top = walk->visits[member].below;
        walk->visits[member].number = PLACED;
        walk->graph->component[member] = component;
        walk->graph->by_component[--walk->unplaced] = member;
    }
}

static void walk_from(Walk *walk, uint32_t root)
{
    if (walk->visits[root].number != 0)
        return;
    discover(walk, root, NO_NODE);
    for (uint32_t node = root; node != NO_NODE;) {
        Visit *visit = &walk->visits[node];
        if (visit->edge == walk->graph->first[node + 1]) {
            finish(walk, node);
            node = visit->parent;
            continue;
        }
        const uint32_t next = walk->graph->targets[visit->edge++];
        if (walk->visits[next].number == 0) {
            discover(walk, next, node);
            node = next;
        } else {
            visit->lowest = MIN(visit->lowest, walk->visits[next].number);
        }
    }
}

void digraph_walk(Digraph *graph, const uint32_t *roots)
{
    const uint32_t count = graph->node_count;
    graph->component = g_new(uint32_t, count);
    graph->by_component = g_new(uint32_t, count);
    graph->in_order = g_new(uint32_t, count);
    Walk walk = {graph, g_new0(Visit, count), 0, NO_NODE, count, count};

    if (!roots) {
        bool *reached = g_new0(bool, count);
        for (uint32_t edge = 0; edge < graph->first[count]; edge++)
            reached[graph->targets[edge]] = true;
        for (uint32_t node = 0; node < count; node++)
            if (!reached[node])
                walk_from(&walk, node);
        g_free(reached);
    }
    for (uint32_t index = 0; index < count; index++)
        walk_from(&walk, roots ? roots[index] : index);
    g_free(walk.visits);
}

uint32_t digraph_next_on_loop(const Digraph *graph, uint32_t node)
{
    for (uint32_t edge = graph->first[node]; edge < graph->first[node + 1]; edge++)
        if (graph->component[graph->targets[edge]] == graph->component[node])
            return graph->targets[edge];
    return NO_NODE;
}

void digraph_spread(const Digraph *graph, bool *marked)
{
    uint32_t *todo = g_new(uint32_t, graph->node_count);
    uint32_t count = 0;
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (marked[node])
            todo[count++] = node;
    while (count > 0) {
        const uint32_t node = todo[--count];
        for (uint32_t edge = graph->first[node]; edge < graph->first[node + 1]; edge++) {
            const uint32_t next = graph->targets[edge];
            if (!marked[next])
                todo[count++] = next;
            marked[next] = true;
        }
    }
    g_free(todo);
}
