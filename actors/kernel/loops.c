/* Walks the graph of groups, and refuses loops that no part could pass or leave. The members of a
 * group share their links, so a loop of groups is a loop of actors. */
#include "kernel/wiring.h"

Neighbours neighbours_new(const Model *model)
{
    return g_new0(GArray *, model->group_count);
}

GArray *group_list_of(uint32_t group)
{
    return g_array_append_val(g_array_new(FALSE, FALSE, sizeof group), group);
}

void neighbours_add(Neighbours neighbours, uint32_t group, uint32_t other)
{
    if (neighbours[group])
        g_array_append_val(neighbours[group], other);
    else
        neighbours[group] = group_list_of(other);
}

void neighbours_free(Neighbours neighbours, const Model *model)
{
    for (uint32_t i = 0; i < model->group_count; i++)
        if (neighbours[i])
            g_array_unref(neighbours[i]);
    g_free(neighbours);
}

void neighbours_reach(Neighbours neighbours, GArray *todo, bool *reached)
{
    for (guint done = 0; done < todo->len; done++) {
        const GArray *next = neighbours[g_array_index(todo, uint32_t, done)];
        for (guint i = 0; next && i < next->len; i++) {
            const uint32_t group = g_array_index(next, uint32_t, i);
            if (!reached[group])
                g_array_append_val(todo, group);
            reached[group] = true;
        }
    }
    g_array_unref(todo);
}

bool wiring_in_loop(Wiring *wiring, const Group *group)
{
    bool *reached = g_new0(bool, wiring->model->group_count);
    neighbours_reach(wiring->downstream, group_list_of(group->index), reached);
    const bool in_loop = reached[group->index];
    g_free(reached);
    return in_loop;
}

/* Takes away, again and again, the groups that nothing leads to. What is left lies on or behind a
 * loop, and this returns for each such group one that leads to it; for the others, UINT32_MAX. */
static uint32_t *find_ways_back(const Model *model, Neighbours next)
{
    uint32_t *senders = g_new0(uint32_t, model->group_count);
    for (uint32_t group = 0; group < model->group_count; group++)
        for (guint i = 0; next[group] && i < next[group]->len; i++)
            senders[g_array_index(next[group], uint32_t, i)]++;
    GArray *free_groups = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t group = 0; group < model->group_count; group++)
        if (senders[group] == 0)
            g_array_append_val(free_groups, group);
    for (guint done = 0; done < free_groups->len; done++) {
        const GArray *others = next[g_array_index(free_groups, uint32_t, done)];
        for (guint i = 0; others && i < others->len; i++)
            if (--senders[g_array_index(others, uint32_t, i)] == 0)
                g_array_append_val(free_groups, g_array_index(others, uint32_t, i));
    }
    uint32_t *back = g_new(uint32_t, model->group_count);
    for (uint32_t group = 0; group < model->group_count; group++)
        back[group] = UINT32_MAX;
    for (uint32_t group = 0; group < model->group_count; group++)
        for (guint i = 0; senders[group] > 0 && next[group] && i < next[group]->len; i++)
            back[g_array_index(next[group], uint32_t, i)] = group;
    g_array_unref(free_groups);
    g_free(senders);
    return back;
}

/* A group on a loop, with the loop's names, or NULL. */
static const Group *find_loop(const Model *model, Neighbours next, GString *names)
{
    enum { NAMES_SHOWN = 400 };
    uint32_t *back = find_ways_back(model, next);
    uint32_t start = 0;
    while (start < model->group_count && back[start] == UINT32_MAX)
        start++;
    const bool found = start < model->group_count;
    for (uint32_t i = 0; found && i < model->group_count; i++)
        start = back[start];
    if (found) {
        g_string_assign(names, model->groups[start].name);
        uint32_t group = start;
        do {
            group = back[group];
            g_string_prepend(g_string_prepend(names, " -> "), model->groups[group].name);
        } while (group != start && names->len < NAMES_SHOWN);
    }
    g_free(back);
    return found ? &model->groups[start] : NULL;
}

static bool check_relays(Wiring *wiring, GString *names)
{
    const Model *model = wiring->model;
    Neighbours next = neighbours_new(model);
    for (uint32_t group = 0; group < model->group_count; group++) {
        const GArray *feeds = wiring->feeds_into[group];
        if (!(model->groups[group].type->traits & TRAIT_RELAYS))
            continue;
        for (guint i = 0; feeds && i < feeds->len; i++) {
            const Feed *feed =
                &g_array_index(wiring->feeds, Feed, g_array_index(feeds, uint32_t, i));
            neighbours_add(next, model->actors[feed->senders.ids[0]].group->index, group);
        }
    }
    const Group *group = find_loop(model, next, names);
    neighbours_free(next, model);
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

/* A loop with no way out and a receiver that never refuses cannot even end in a deadlock. */
static bool check_closed_loops(Wiring *wiring, GString *names)
{
    const Model *model = wiring->model;
    Neighbours upstream = neighbours_new(model);
    Neighbours closed = neighbours_new(model);
    bool *can_leave = g_new0(bool, model->group_count);
    GArray *ways_out = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const GroupLink *links = (const GroupLink *)model->links->data;
    for (guint i = 0; i < model->links->len; i++)
        if (links[i].carries_parts)
            neighbours_add(upstream, links[i].to, links[i].from);
    for (uint32_t group = 0; group < model->group_count; group++) {
        can_leave[group] = is_way_out(&model->groups[group]);
        if (can_leave[group])
            g_array_append_val(ways_out, group);
    }
    neighbours_reach(upstream, ways_out, can_leave);
    bool has_open = false;
    for (guint i = 0; i < model->links->len; i++) {
        if (links[i].carries_parts && !can_leave[links[i].from]) {
            neighbours_add(closed, links[i].from, links[i].to);
            has_open |= !links[i].answered && model->groups[links[i].from].takes_parts;
        }
    }
    const Group *group = has_open ? find_loop(model, closed, names) : NULL;
    g_free(can_leave);
    neighbours_free(upstream, model);
    neighbours_free(closed, model);
    g_string_prepend(names, "no part can leave the loop ");
    return !group || wiring_demand_until(wiring, group, "to", names->str);
}

bool wiring_check_loops(Wiring *wiring)
{
    GString *names = g_string_new("");
    const bool sound = check_relays(wiring, names) && check_closed_loops(wiring, names);
    g_string_free(names, TRUE);
    return sound;
}
