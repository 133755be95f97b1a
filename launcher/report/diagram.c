#include "report/diagram.h"

#include "kernel/type.h"

#include <string.h>

const char *const arrow_names[ARROW_KINDS] = {"parts", "both", "control", "resource", "signal"};

static gpointer pair_key(const Model *model, uint32_t from, uint32_t to)
{
    return GSIZE_TO_POINTER((gsize)from * model->group_count + to);
}

static void add_arrow(GArray *arrows, uint32_t from, uint32_t to, ArrowKind kind)
{
    const Arrow arrow = {from, to, kind};
    g_array_append_val(arrows, arrow);
}

static int compare_arrows(gconstpointer first, gconstpointer second)
{
    const Arrow *a = first;
    const Arrow *b = second;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    if (a->to != b->to)
        return a->to < b->to ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

/* Adds the signals, and takes the links that reach only a control port out of `carrying`. */
static void add_own_arrows(const Model *model, const Group *group, GHashTable *carrying,
                           GArray *arrows)
{
    for (uint32_t i = 0; i < group->signals.count; i++)
        add_arrow(arrows, model->actors[group->signals.items[i].writer].group->index, group->index,
                  ARROW_SIGNAL);
    for (int control = 1; control >= 0 && group->to.control; control--) {
        for (uint32_t i = 0; i < group->to.count; i++) {
            const uint32_t to = model->actors[group->to.ids[i]].group->index;
            if (group->to.control[i] != control)
                continue;
            if (!control)
                g_hash_table_add(carrying, pair_key(model, group->index, to));
            else if (g_hash_table_remove(carrying, pair_key(model, group->index, to)))
                add_arrow(arrows, group->index, to, ARROW_CONTROL);
        }
    }
}

/* A part with steps left goes back from the machine to its determiner. */
static bool parts_come_back(const Model *model)
{
    for (uint32_t i = 0; i < model->step_count; i++)
        if (model->steps[i].steps_left > 1)
            return true;
    return false;
}

static void add_links(const Model *model, GHashTable *carrying, GArray *arrows)
{
    const ArrowKind to_machine = parts_come_back(model) ? ARROW_PARTS_BOTH_WAYS : ARROW_PARTS;
    for (guint i = 0; i < model->links->len; i++) {
        const GroupLink *link = &g_array_index(model->links, GroupLink, i);
        const ActorId determiner = model->actors[model->groups[link->to].members.ids[0]].determiner;
        const bool assigns =
            determiner != ACTOR_NONE && model->actors[determiner].group->index == link->from;
        if (g_str_equal(model->groups[link->from].type->name, "resource") && link->answered)
            add_arrow(arrows, link->from, link->to, ARROW_RESOURCE);
        else if (g_hash_table_contains(carrying, pair_key(model, link->from, link->to)))
            add_arrow(arrows, link->from, link->to, assigns ? to_machine : ARROW_PARTS);
    }
}

GArray *diagram_arrows(const Model *model)
{
    GArray *arrows = g_array_new(false, false, sizeof(Arrow));
    g_autoptr(GHashTable) carrying = g_hash_table_new(NULL, NULL);
    const GroupLink *links = (const GroupLink *)model->links->data;
    for (guint i = 0; i < model->links->len; i++)
        if (links[i].carries_parts)
            g_hash_table_add(carrying, pair_key(model, links[i].from, links[i].to));
    for (uint32_t i = 0; i < model->group_count; i++)
        add_own_arrows(model, &model->groups[i], carrying, arrows);
    add_links(model, carrying, arrows);

    g_array_sort(arrows, compare_arrows);
    Arrow *all = (Arrow *)arrows->data;
    guint kept = 0;
    for (guint i = 0; i < arrows->len; i++)
        if (kept == 0 || compare_arrows(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    return g_array_set_size(arrows, kept);
}

GArray *diagram_pick(const Model *model, unsigned traits, uint32_t limit, ActorId wanted)
{
    bool *picked = g_new0(bool, model->actor_count);
    uint32_t count = 0;
    if (wanted != ACTOR_NONE && limit > 0) {
        picked[wanted] = true;
        count++;
    }
    bool more = true;
    for (uint32_t member = 0; more; member++) {
        more = false;
        for (uint32_t i = 0; i < model->group_count && count < limit; i++) {
            const Group *group = &model->groups[i];
            if ((group->type->traits & traits) != traits || member >= group->members.count)
                continue;
            count += !picked[group->members.ids[member]];
            picked[group->members.ids[member]] = more = true;
        }
    }
    GArray *ids = g_array_sized_new(false, false, sizeof(ActorId), count);
    for (ActorId id = 0; id < model->actor_count; id++)
        if (picked[id])
            g_array_append_val(ids, id);
    g_free(picked);
    return ids;
}

uint32_t diagram_count_machines(const Model *model)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->group_count; i++)
        if (model->groups[i].type->traits & TRAIT_SHARES)
            count += model->groups[i].members.count;
    return count;
}

bool diagram_is_queue(const Group *group, uint64_t most)
{
    return (group->type->traits & (TRAIT_HOLDS | TRAIT_SHARES | TRAIT_DELAYS)) == TRAIT_HOLDS &&
           (group->type->traits & TRAIT_RECEIVES || most > 1);
}
