/* Walks the graph of groups, and refuses loops that no part could pass or leave. The members of a
 * group share their links, so a loop of groups is a loop of actors. */
#include "kernel/wiring.h"

bool wiring_in_loop(Wiring *wiring, const Group *group)
{
    return digraph_next_on_loop(&wiring->downstream, group->index) != NO_NODE;
}

/* A group on a loop of these edges, which it frees, with the loop's names; or NULL. */
static const Group *find_loop(const Model *model, GArray *edges, GString *names)
{
    enum { NAMES_SHOWN = 400 };
    Digraph graph = digraph_new(model->group_count, edges);
    digraph_walk(&graph, NULL);
    uint32_t start = 0;
    while (start < model->group_count && digraph_next_on_loop(&graph, start) == NO_NODE)
        start++;
    const bool found = start < model->group_count;
    if (found) {
        /* The way from there may run into a smaller loop. */
        bool *passed = g_new0(bool, model->group_count);
        for (; !passed[start]; start = digraph_next_on_loop(&graph, start))
            passed[start] = true;
        g_free(passed);
        g_string_assign(names, model->groups[start].name);
        uint32_t group = start;
        do {
            group = digraph_next_on_loop(&graph, group);
            g_string_append_printf(names, " -> %s", model->groups[group].name);
        } while (group != start && names->len < NAMES_SHOWN);
    }
    digraph_free(&graph);
    return found ? &model->groups[start] : NULL;
}

static bool check_relays(Wiring *wiring, GString *names)
{
    const Model *model = wiring->model;
    GArray *edges = edges_new();
    const Edge *inputs = (const Edge *)wiring->inputs->data;
    for (guint i = 0; i < wiring->inputs->len; i++) {
        const ActorId sender = g_array_index(wiring->feeds, Feed, inputs[i].to).senders.ids[0];
        if (model->groups[inputs[i].from].type->traits & TRAIT_RELAYS)
            edges_add(edges, model->actors[sender].group->index, inputs[i].from);
    }
    const Group *group = find_loop(model, edges, names);
    return !group || wiring_refuse(wiring, group, "to",
                                   "nothing in the loop %s can hold a part; put a queue, a delay "
                                   "or a machine into it",
                                   names->str);
}

/* A part may end at it, or it decides for itself where parts go. */
static bool is_way_out(const Group *group)
{
    return group->to.count == 0 || group->to.control || group->on_blocked == ON_BLOCKED_DROP ||
           !group->type->room;
}

/* For each group, whether a part can get from there to a way out. */
static bool *find_ways_out(const Model *model)
{
    GArray *edges = edges_new();
    const GroupLink *links = (const GroupLink *)model->links->data;
    for (guint i = 0; i < model->links->len; i++)
        if (links[i].carries_parts)
            edges_add(edges, links[i].to, links[i].from);
    Digraph upstream = digraph_new(model->group_count, edges);
    bool *can_leave = g_new0(bool, model->group_count);
    for (uint32_t group = 0; group < model->group_count; group++)
        can_leave[group] = is_way_out(&model->groups[group]);
    digraph_spread(&upstream, can_leave);
    digraph_free(&upstream);
    return can_leave;
}

/* A loop with no way out and a receiver that never refuses cannot even end in a deadlock. */
static bool check_closed_loops(Wiring *wiring, GString *names)
{
    const Model *model = wiring->model;
    g_autofree bool *can_leave = find_ways_out(model);
    g_autoptr(GArray) closed = edges_new();
    bool has_open = false;
    const GroupLink *links = (const GroupLink *)model->links->data;
    for (guint i = 0; i < model->links->len; i++) {
        if (links[i].carries_parts && !can_leave[links[i].from]) {
            edges_add(closed, links[i].from, links[i].to);
            has_open |= !links[i].answered && model->groups[links[i].from].takes_parts;
        }
    }
    const Group *group = has_open ? find_loop(model, g_steal_pointer(&closed), names) : NULL;
    g_string_prepend(names, "no part can leave the loop ");
    return !group || wiring_demand_until(wiring, group, "to", names->str);
}

bool wiring_check_loops(Wiring *wiring)
{
    g_autoptr(GString) names = g_string_new("");
    return check_relays(wiring, names) && check_closed_loops(wiring, names);
}
