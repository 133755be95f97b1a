/* Finds, among the actors that wait, those that wait for each other for good.
 *
 * Each node of the graph is something that may yet happen, and edges lead to it from what could
 * bring that about: any one is enough. A deadlock is a circle of nodes that will never happen, in
 * which somebody is blocked. Where all only wait for parts, the plant has just run dry. */
#include "kernel/actor.h"
#include "kernel/digraph.h"

/* For each actor: it goes on, and it sends a part. For each group: any member sends a part, a part
 * is sent to it, and a control is. */
typedef enum { GOES_ON, SENDS, GROUP_SENDS, GETS_PART, GETS_CONTROL, NODE_KINDS } NodeKind;

typedef uint32_t Node;

typedef struct {
    const Model *model;
    const Figures *figures;
    GArray *edges;
    bool *waits, *by_itself; /* by ActorId: it waits for others, and it goes on without them */
    uint32_t node_count;
} Graph;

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

static void may_follow(Graph *graph, Node effect, Node cause)
{
    edges_add(graph->edges, cause, effect);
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
    if (wait->kind >= G_N_ELEMENTS(targets)) {
        graph->by_itself[wait->waiter] = true;
        return;
    }
    graph->waits[wait->waiter] = true;
    may_follow(graph, node(GOES_ON, wait->waiter), targets[wait->kind]);
}

static void add_controls(Graph *graph, const Group *sender, const ActorList *receivers)
{
    for (uint32_t i = 0; receivers->control && i < receivers->count; i++)
        if (receivers->control[i])
            may_follow(graph,
                       node(GETS_CONTROL, graph->model->actors[receivers->ids[i]].group->index),
                       node(GROUP_SENDS, sender->index));
}

static void add_links(Graph *graph)
{
    const Model *model = graph->model;
    for (guint i = 0; i < model->links->len; i++) {
        const GroupLink *link = &g_array_index(model->links, GroupLink, i);
        if (link->carries_parts)
            may_follow(graph, node(GETS_PART, link->to), node(GROUP_SENDS, link->from));
    }
    for (const Group *group = model->groups; group < model->groups + model->group_count; group++) {
        add_controls(graph, group, &group->to);
        for (const Key *key = group->type->keys; key && key->name; key++)
            if (key->kind == KEY_RECEIVERS)
                add_controls(graph, group, group_setting(group, key));
    }
}

/* An actor that is empty sends only what it gets. A determiner speaks for its machines too. */
static void add_actor(Graph *graph, ActorId id)
{
    const ActorInfo *info = &graph->model->actors[id];
    const bool is_empty = graph->figures->actors[id].content == 0 && !graph->by_itself[id];
    may_follow(graph, node(SENDS, id),
               is_empty ? node(GETS_PART, info->group->index) : node(GOES_ON, id));
    may_follow(graph, node(GROUP_SENDS, info->group->index), node(SENDS, id));
    if (info->determiner != ACTOR_NONE && graph->figures->actors[id].content > 0)
        may_follow(graph, node(SENDS, info->determiner), node(GOES_ON, id));
}

/* For each node that will never happen, the number of its circle. */
static Node *find_circles(const Graph *graph)
{
    Digraph causes = digraph_new(graph->node_count, g_array_ref(graph->edges));
    g_autofree bool *happens = g_new0(bool, graph->node_count);
    for (ActorId id = 0; id < graph->model->actor_count; id++)
        happens[node(GOES_ON, id)] = graph->by_itself[id] || !graph->waits[id];
    digraph_spread(&causes, happens);
    digraph_walk(&causes, NULL);
    Node *circles = g_steal_pointer(&causes.component);
    for (Node id = 0; id < graph->node_count; id++)
        if (happens[id])
            circles[id] = NO_CIRCLE;
    digraph_free(&causes);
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
                   .edges = edges_new(),
                   .waits = g_new0(bool, model->actor_count),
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
    g_free(graph.waits);
    g_free(graph.by_itself);
    return actors;
}
