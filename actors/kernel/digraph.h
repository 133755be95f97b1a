/* A directed graph, and its strongly connected components. */
#ifndef TAKT_DIGRAPH_H
#define TAKT_DIGRAPH_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_NODE UINT32_MAX

typedef struct {
    uint32_t from, to;
} Edge;

typedef struct {
    uint32_t node_count;
    uint32_t *first;   /* by node, and one more: where its successors begin */
    uint32_t *targets; /* each node's in the order of its edges */

    /* The rest is set by digraph_walk. */
    uint32_t *component;    /* by node; an edge never leads to a lower one */
    uint32_t *by_component; /* the nodes, in the order of their components */
    uint32_t *in_order;     /* the nodes, so that only an edge that closes a loop leads back */
} Digraph;

GArray *edges_new(void);
void edges_add(GArray *edges, uint32_t from, uint32_t to);

/* Frees the edges. */
Digraph digraph_new(uint32_t node_count, GArray *edges);
void digraph_free(Digraph *graph);

/* Depth first, so that a chain stays together in both orders. It starts from each of `roots`, which
 * lists every node or is NULL to start where no edge leads. */
void digraph_walk(Digraph *graph, const uint32_t *roots);

/* After the walk: the first successor from which a way leads back to `node`, or NO_NODE. */
uint32_t digraph_next_on_loop(const Digraph *graph, uint32_t node);

/* Marks every node that can be reached from a marked one. */
void digraph_spread(const Digraph *graph, bool *marked);

#endif
