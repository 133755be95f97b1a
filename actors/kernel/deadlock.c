/* Finds, among the actors that wait, those that wait for each other for good. */
#include "kernel/figures.h"

#include <stdlib.h>

/* The waits, sorted by one end, and where each actor's begin. */
typedef struct {
    ActorId *others;
    uint32_t *first;
} Edges;

static Edges edges_new(const Figures *figures, bool by_waiter)
{
    const Wait *waits = (const Wait *)figures->waits->data;
    Edges edges = {g_new0(ActorId, figures->waits->len),
                   g_new0(uint32_t, figures->actor_count + 2U)};
    for (guint i = 0; i < figures->waits->len; i++)
        edges.first[(by_waiter ? waits[i].waiter : waits[i].target) + 2]++;
    for (ActorId id = 0; id < figures->actor_count; id++)
        edges.first[id + 2] += edges.first[id + 1];
    for (guint i = 0; i < figures->waits->len; i++) {
        const Wait *wait = &waits[i];
        edges.others[edges.first[(by_waiter ? wait->waiter : wait->target) + 1]++] =
            by_waiter ? wait->target : wait->waiter;
    }
    return edges;
}

static void edges_free(Edges edges)
{
    g_free(edges.others);
    g_free(edges.first);
}

/* Marks what can be reached from `start` through unmarked actors, and lists them as each is done.
 */
static void walk(Edges edges, ActorId start, bool *marked, GArray *done)
{
    typedef struct {
        ActorId actor;
        uint32_t next;
    } Visit;
    if (marked[start])
        return;
    GArray *path = g_array_new(FALSE, FALSE, sizeof(Visit));
    marked[start] = true;
    g_array_append_val(path, ((Visit){start, edges.first[start]}));
    while (path->len > 0) {
        Visit *visit = &g_array_index(path, Visit, path->len - 1);
        if (visit->next == edges.first[visit->actor + 1]) {
            g_array_append_val(done, visit->actor);
            g_array_set_size(path, path->len - 1);
            continue;
        }
        const ActorId other = edges.others[visit->next++];
        if (!marked[other])
            g_array_append_val(path, ((Visit){other, edges.first[other]}));
        marked[other] = true;
    }
    g_array_unref(path);
}

static bool waits_for_itself(Edges targets, ActorId actor)
{
    for (uint32_t i = targets.first[actor]; i < targets.first[actor + 1]; i++)
        if (targets.others[i] == actor)
            return true;
    return false;
}

/* Those on a circle, by Kosaraju's two walks. The others only wait behind one. */
static bool *find_circles(Edges targets, Edges waiters, const bool *can_go_on, uint32_t count)
{
    bool *on_circle = g_new0(bool, count);
    bool *marked = g_memdup2(can_go_on, count);
    GArray *order = g_array_new(FALSE, FALSE, sizeof(ActorId));
    GArray *circle = g_array_new(FALSE, FALSE, sizeof(ActorId));
    for (ActorId id = 0; id < count; id++)
        walk(targets, id, marked, order);
    for (ActorId id = 0; id < count; id++)
        marked[id] = can_go_on[id];
    for (guint i = order->len; i-- > 0;) {
        const ActorId start = g_array_index(order, ActorId, i);
        g_array_set_size(circle, 0);
        walk(waiters, start, marked, circle);
        for (guint member = 0; member < circle->len; member++)
            on_circle[g_array_index(circle, ActorId, member)] =
                circle->len > 1 || waits_for_itself(targets, start);
    }
    g_array_unref(order);
    g_array_unref(circle);
    g_free(marked);
    return on_circle;
}

void waits_add(GArray *waits, ActorId waiter, ActorId target, Time since)
{
    g_array_append_val(waits, ((Wait){waiter, target, since}));
}

GArray *figures_deadlock(const Figures *figures, Time *closed)
{
    if (figures->waits->len == 0)
        return NULL;
    const uint32_t count = figures->actor_count;
    const Edges targets = edges_new(figures, true);
    const Edges waiters = edges_new(figures, false);
    bool *can_go_on = g_new0(bool, count);
    GArray *actors = g_array_new(FALSE, FALSE, sizeof(ActorId));
    for (ActorId id = 0; id < count; id++)
        if (targets.first[id] == targets.first[id + 1])
            walk(waiters, id, can_go_on, actors);
    bool *on_circle = find_circles(targets, waiters, can_go_on, count);
    g_array_set_size(actors, 0);
    for (ActorId id = 0; id < count; id++)
        if (on_circle[id])
            g_array_append_val(actors, id);
    *closed = 0;
    for (guint i = 0; i < figures->waits->len; i++) {
        const Wait *wait = &g_array_index(figures->waits, Wait, i);
        if (on_circle[wait->waiter])
            *closed = MAX(*closed, wait->since);
    }
    edges_free(targets);
    edges_free(waiters);
    g_free(can_go_on);
    g_free(on_circle);
    if (actors->len == 0)
        g_clear_pointer(&actors, g_array_unref);
    return actors;
}
