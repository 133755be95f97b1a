/* Finds, among the actors that wait, those that wait for each other for good.
 *
 * Each node of the graph is something that may yet happen, and its edges lead to what could bring
 * that about: any one is enough. A deadlock is a circle of nodes that will never happen, in which
 * somebody is blocked. Where all only wait for parts, the plant has just run dry. */
#include "kernel/actor.h"

/* For each actor: it goes on, and it sends a part. For each group: any member sends a part, a part
 * is sent to it, and a control is. */
typedef enum { GOES_ON, SENDS, GROUP_SENDS, GETS_PART, GETS_CONTROL, NODE_KINDS } NodeKind;

typedef uint32_t Node;

typedef struct {
    Node from, to;
} Edge;

typedef struct {
    const Model *model;
    const Figures *figures;
    GArray *edges;   /* Edge */
    bool *by_itself; /* by ActorId */
    uint32_t node_count;
} Graph;

/* The edges sorted by one end, and where each node's begin. */
typedef struct {
    Node *others;
    uint32_t *first;
} Index;

#define NO_CIRCLE UINT32_MAX

void waits_add_kind(GArray *waits, WaitKind kind, ActorId waiter, ActorId target, Time since)
{
    g_array_append_val(waits, ((Wait){waiter, target, since, kind}));
}

void waits_add(GArray *waits, ActorId waiter, ActorId target, Time since)
{
    waits_add_kind(waits, WAIT_BLOCKED, waiter, target, since);
}

void waits_collect(const Actor *actor, GArray *waits)
{
    const ActorType *type = actor->group->type;
    if (type->waits)
        type->waits(actor, waits);
    const bool stirs = (actor->timer.place && actor->timer_counts) || actor->keeps_alive ||
                       actor->group->signals.count > 0;
    if (actor->tally.content == 0 && stirs && !(type->traits & TRAIT_RELAYS))
        waits_add_kind(waits, WAIT_FOR_TIME, actor->id, actor->id, 0);
}

/* `index` is an ActorId or a group's, and there are never more groups than actors. */
static Node node(NodeKind kind, uint32_t index)
{
    return index * NODE_KINDS + kind;
}

static void add_edge(Graph *graph, Node from, Node to)
{
    g_array_append_val(graph->edges, ((Edge){from, to}));
}

static void add_wait(Graph *graph, const Wait *wait)
{
    const uint32_t group = graph->model->actors[wait->waiter].group->index;
    const Node targets[] = {
        [WAIT_BLOCKED] = node(GOES_ON, wait->target),
        [WAIT_FOR_SENDER] = node(SENDS, wait->target),
        [WAIT_FOR_ANY_SENDER] = node(GETS_PART, group),
        [WAIT_FOR_CONTROL] = node(GETS_CONTROL, group),
    };
    if (wait->kind >= G_N_ELEMENTS(targets))
        graph->by_itself[wait->waiter] = true;
    else
        add_edge(graph, node(GOES_ON, wait->waiter), targets[wait->kind]);
}

static void add_controls(Graph *graph, const Group *sender, const ActorList *receivers)
{
    for (uint32_t i = 0; receivers->control && i < receivers->count; i++)
        if (receivers->control[i])
            add_edge(graph,
                     node(GETS_CONTROL, graph->model->actors[receivers->ids[i]].group->index),
                     node(GROUP_SENDS, sender->index));
}

static void add_links(Graph *graph)
{
    const Model *model = graph->model;
    for (guint i = 0; i < model->links->len; i++) {
        const GroupLink *link = &g_array_index(model->links, GroupLink, i);
        if (link->carries_parts)
            add_edge(graph, node(GETS_PART, link->to), node(GROUP_SENDS, link->from));
    }
    for (const Group *group = model->groups; group < model->groups + model->group_count; group++) {
        add_controls(graph, group, &group->to);
        for (const Key *key = group->type->keys; key && key->name; key++)
            if (key->kind == KEY_RECEIVERS)
                add_controls(graph, group,
                             (const ActorList *)((const char *)group->settings + key->offset));
    }
}

/* An actor that is empty sends only what it gets. A determiner speaks for its machines too. */
static void add_actor(Graph *graph, ActorId id)
{
    const ActorInfo *info = &graph->model->actors[id];
    const bool is_empty = graph->figures->actors[id].content == 0 && !graph->by_itself[id];
    add_edge(graph, node(SENDS, id),
             is_empty ? node(GETS_PART, info->group->index) : node(GOES_ON, id));
    add_edge(graph, node(GROUP_SENDS, info->group->index), node(SENDS, id));
    if (info->determiner != ACTOR_NONE && graph->figures->actors[id].content > 0)
        add_edge(graph, node(SENDS, info->determiner), node(GOES_ON, id));
}

static Index index_new(const Graph *graph, bool forwards)
{
    const Edge *edges = (const Edge *)graph->edges->data;
    Index index = {g_new0(Node, graph->edges->len), g_new0(uint32_t, graph->node_count + 2U)};
    for (guint i = 0; i < graph->edges->len; i++)
        index.first[(forwards ? edges[i].from : edges[i].to) + 2]++;
    for (Node id = 0; id < graph->node_count; id++)
        index.first[id + 2] += index.first[id + 1];
    for (guint i = 0; i < graph->edges->len; i++)
        index.others[index.first[(forwards ? edges[i].from : edges[i].to) + 1]++] =
            forwards ? edges[i].to : edges[i].from;
    return index;
}

static void index_free(Index index)
{
    g_free(index.others);
    g_free(index.first);
}

/* Marks what can be reached from `start` through unmarked nodes, and lists them as each is done. */
static void walk(Index index, Node start, bool *marked, GArray *done)
{
    typedef struct {
        Node node;
        uint32_t next;
    } Visit;
    if (marked[start])
        return;
    GArray *path = g_array_new(FALSE, FALSE, sizeof(Visit));
    marked[start] = true;
    g_array_append_val(path, ((Visit){start, index.first[start]}));
    while (path->len > 0) {
        Visit *visit = &g_array_index(path, Visit, path->len - 1);
        if (visit->next == index.first[visit->node + 1]) {
            g_array_append_val(done, visit->node);
            g_array_set_size(path, path->len - 1);
            continue;
        }
        const Node other = index.others[visit->next++];
        if (!marked[other])
            g_array_append_val(path, ((Visit){other, index.first[other]}));
        marked[other] = true;
    }
    g_array_unref(path);
}

/* For each node that will never happen, a node of its circle, by Kosaraju's two walks. */
static Node *find_circles(const Graph *graph)
{
    const Index forwards = index_new(graph, true);
    const Index backwards = index_new(graph, false);
    g_autofree bool *happens = g_new0(bool, graph->node_count);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Node));
    for (ActorId id = 0; id < graph->model->actor_count; id++) {
        const Node goes_on = node(GOES_ON, id);
        if (graph->by_itself[id] || forwards.first[goes_on] == forwards.first[goes_on + 1])
            walk(backwards, goes_on, happens, found);
    }

    Node *circles = g_new(Node, graph->node_count);
    g_autofree bool *marked = g_memdup2(happens, graph->node_count);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(Node));
    for (Node id = 0; id < graph->node_count; id++) {
        circles[id] = NO_CIRCLE;
        walk(forwards, id, marked, order);
    }
    for (guint i = order->len; i-- > 0;) {
        const Node start = g_array_index(order, Node, i);
        g_array_set_size(found, 0);
        walk(backwards, start, happens, found);
        for (guint member = 0; member < found->len; member++)
            circles[g_array_index(found, Node, member)] = start;
    }
    index_free(forwards);
    index_free(backwards);
    return circles;
}

static GArray *name_deadlocked(const Graph *graph, const Node *circles, Time *closed)
{
    const GArray *list = graph->figures->waits;
    const Wait *waits = (const Wait *)list->data;
    bool *blocks = g_new0(bool, graph->node_count);
    for (const Wait *wait = waits; wait < waits + list->len; wait++) {
        const Node circle = circles[node(GOES_ON, wait->waiter)];
        if (wait->kind == WAIT_BLOCKED && circle != NO_CIRCLE &&
            circle == circles[node(GOES_ON, wait->target)])
            blocks[circle] = true;
    }
    *closed = 0;
    for (const Wait *wait = waits; wait < waits + list->len; wait++) {
        const Node circle = circles[node(GOES_ON, wait->waiter)];
        if (circle != NO_CIRCLE && blocks[circle])
            *closed = MAX(*closed, wait->since);
    }
    GArray *actors = g_array_new(FALSE, FALSE, sizeof(ActorId));
    for (ActorId id = 0; id < graph->model->actor_count; id++) {
        const Node as_waiter = circles[node(GOES_ON, id)];
        const Node as_sender = circles[node(SENDS, id)];
        if ((as_waiter != NO_CIRCLE && blocks[as_waiter]) ||
            (as_sender != NO_CIRCLE && blocks[as_sender]))
            g_array_append_val(actors, id);
    }
    g_free(blocks);
    if (actors->len == 0)
        g_clear_pointer(&actors, g_array_unref);
    return actors;
}

GArray *figures_deadlock(const Figures *figures, const Model *model, Time *closed)
{
    Graph graph = {.model = model,
                   .figures = figures,
                   .edges = g_array_new(FALSE, FALSE, sizeof(Edge)),
                   .by_itself = g_new0(bool, model->actor_count),
                   .node_count = model->actor_count * NODE_KINDS};
    for (guint i = 0; i < figures->waits->len; i++)
        add_wait(&graph, &g_array_index(figures->waits, Wait, i));
    GArray *actors = NULL;
    if (graph.edges->len > 0) {
        add_links(&graph);
        for (ActorId id = 0; id < model->actor_count; id++)
            add_actor(&graph, id);
        g_autofree Node *circles = find_circles(&graph);
        actors = name_deadlocked(&graph, circles, closed);
    }
    g_array_unref(graph.edges);
    g_free(graph.by_itself);
    return actors;
}
