#include "kernel/part.h"
#include "kernel/random.h"
#include "kernel/type.h"

#include <stdlib.h>
#include <string.h>

struct Meanings meaning;

static gpointer name_meanings(gpointer unused)
{
    meaning = (struct Meanings){symbol_of("priority"), symbol_of("due"), symbol_of("patience"),
                                symbol_of("value")};
    for (unsigned share = 0; share < SHARES; share++)
        share_symbols[share] = symbol_of(share_names[share]);
    return unused;
}

Model *model_new(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, name_meanings, NULL);
    random_prepare();
    Model *model = g_new0(Model, 1);
    model->run.until = TIME_NEVER;
    model->run.max_parts = DEFAULT_MAX_PARTS;
    model->links = g_array_new(FALSE, FALSE, sizeof(GroupLink));
    model->watchers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    model->owned = g_ptr_array_new_with_free_func(g_free);
    return model;
}

void model_free(Model *model)
{
    if (!model)
        return;
    for (uint32_t i = 0; model->groups && i < model->group_count; i++)
        if (model->groups[i].streams)
            g_ptr_array_unref(model->groups[i].streams);
    g_array_unref(model->links);
    g_hash_table_unref(model->watchers);
    g_ptr_array_unref(model->owned);
    g_free(model);
}

void *model_own(Model *model, void *block)
{
    g_ptr_array_add(model->owned, block);
    return block;
}

void *model_alloc(Model *model, size_t size)
{
    return model_own(model, g_malloc0(MAX(size, 1)));
}

const char *model_add_value(Model *model, Group *group, Value *value, const char *path,
                            bool is_duration)
{
    value->path = model_own(model, g_strdup(path));
    value->stream_key = random_branch_text(0, path);
    if (value->form != VALUE_CONSTANT && value->form != VALUE_ATTRIBUTE &&
        value->form != VALUE_BY) {
        if (!group->streams)
            group->streams = g_ptr_array_new();
        value->stream = group->streams->len;
        g_ptr_array_add(group->streams, value);
    }
    if (value->weights)
        value->totals = model_own(model, random_add_up(value->weights, value->count));
    return value_prepare(value, is_duration);
}

Digraph model_graph(const Model *model, bool only_parts, const uint32_t *roots)
{
    GArray *edges = edges_new();
    for (guint index = 0; index < model->links->len; index++) {
        const GroupLink *link = &g_array_index(model->links, GroupLink, index);
        if (link->carries_parts || !only_parts)
            edges_add(edges, link->from, link->to);
    }
    Digraph graph = digraph_new(model->group_count, edges);
    digraph_walk(&graph, roots);
    return graph;
}

const OrderList *group_orders(const Group *group)
{
    for (const Key *key = group->type->keys; key && key->name; key++)
        if (key->kind == KEY_ORDERS)
            return *(const OrderList *const *)group_setting(group, key);
    return NULL;
}

const Value *const *group_time_value(const Group *group, const char *name)
{
    for (const Key *key = group->type->keys; key && key->name; key++)
        if (key->kind == KEY_TIME_VALUE && strcmp(key->name, name) == 0)
            return group_setting(group, key);
    return NULL;
}

static int compare_with_actor(const void *name, const void *actor)
{
    return name_compare(name, ((const ActorInfo *)actor)->name);
}

ActorId model_find_actor(const Model *model, const char *name)
{
    const ActorInfo *found =
        bsearch(name, model->actors, model->actor_count, sizeof *found, compare_with_actor);
    return found ? (ActorId)(found - model->actors) : ACTOR_NONE;
}
