/* The storages of a custom actor, and the parts in them. */
#include "flow/custom/custom.h"

Held *held_new(Custom *custom, Part *part)
{
    Held *held = g_new0(Held, 1);
    held->handle = ++custom->serial;
    held->part = part;
    g_hash_table_insert(custom->parts, GSIZE_TO_POINTER(held->handle), held);
    return held;
}

void held_free(Custom *custom, Held *held)
{
    if (held->reference)
        custom->language->release(custom, held);
    g_hash_table_remove(custom->parts, GSIZE_TO_POINTER(held->handle));
    g_free(held->id);
    g_free(held);
}

int held_compare(gconstpointer first, gconstpointer second)
{
    const Held *a = first;
    const Held *b = second;
    const TaktOrder order = a->storage->order;
    if (a->storage->attribute && !datum_equal(a->key, b->key)) {
        const bool has_both = !datum_is_none(a->key) && !datum_is_none(b->key);
        return order == TAKT_DESCENDING && has_both ? datum_compare(b->key, a->key)
                                                    : datum_compare(a->key, b->key);
    }
    const int by_entry = (a->turn > b->turn) - (a->turn < b->turn);
    return order == TAKT_LIFO ? -by_entry : by_entry;
}

static Datum present_key(const Held *held)
{
    const Storage *storage = held->storage;
    if (!storage->attribute)
        return DATUM_NONE;
    const Datum key = part_attribute(held->part, storage->attribute);
    return datum_is_none(key) && storage->attribute == meaning.priority ? datum_number(0) : key;
}

/* Gives it its place again, after an action that may have changed it. */
static void held_sort(Held *held)
{
    const Datum key = present_key(held);
    if (datum_equal(key, held->key))
        return;
    g_tree_remove(held->storage->parts, held);
    for (GList *link = held->plans.head; link; link = link->next)
        if (((Plan *)link->data)->tree)
            g_tree_remove(((Plan *)link->data)->tree, link->data);
    held->key = key;
    g_tree_insert(held->storage->parts, held, held);
    for (GList *link = held->plans.head; link; link = link->next)
        if (((Plan *)link->data)->tree)
            g_tree_insert(((Plan *)link->data)->tree, link->data, link->data);
}

void held_call(Custom *custom, Held *held, ActionCall call)
{
    call.held = held;
    call.storage = storage_number(held->storage);
    custom_call(custom, call);
    held_sort(held);
}

void held_destroy(Custom *custom, Held *held)
{
    const int storage = storage_leave(custom, held);
    custom_call(custom, (ActionCall){.action = ACTION_DESTROY, .storage = storage, .held = held});
    stay_drop(&custom->actor, held->part);
    held_free(custom, held);
}

Storage *storage_new(int number, int64_t capacity, TaktOrder order, Symbol attribute)
{
    Storage *storage = g_new0(Storage, 1);
    destination_start(&storage->destination, (TaktPlace){TAKT_STORAGE, number});
    storage->capacity = capacity;
    storage->order = order;
    storage->attribute = order == TAKT_PRIORITY ? meaning.priority : attribute;
    storage->parts = g_tree_new(held_compare);
    return storage;
}

void storage_free(gpointer storage)
{
    Storage *freed = storage;
    destination_stop(&freed->destination);
    g_tree_unref(freed->parts);
    ranking_free(&freed->callers);
    g_free(freed);
}

bool storage_has_room(const Storage *storage)
{
    return g_tree_nnodes(storage->parts) + storage->kept < storage->capacity;
}

bool storage_admits(Custom *custom, const Storage *storage, Held *held, TaktPlace source)
{
    return custom_call(custom, (ActionCall){.action = ACTION_TEST_ENTRY,
                                            .storage = storage_number(storage),
                                            .held = held,
                                            .place = source});
}

void storage_enter(Custom *custom, Storage *storage, Held *held, ActionCall call)
{
    held->storage = storage;
    held->key = present_key(held);
    held->turn = ++custom->serial;
    g_tree_insert(storage->parts, held, held);
    held_call(custom, held, call);
}

int storage_leave(Custom *custom, Held *held)
{
    Storage *storage = held->storage;
    for (Plan *plan; (plan = g_queue_peek_head(&held->plans));)
        plan_end(custom, plan);
    g_tree_remove(storage->parts, held);
    held->storage = NULL;
    if (tree_first(storage->destination.waiting))
        destination_serve_soon(custom, &storage->destination);
    return storage_number(storage);
}

void storage_iterate(Custom *custom, Storage *storage, const char *tag)
{
    GPtrArray *seen = g_ptr_array_new();
    ActionCall call = {.action = ACTION_ITERATE, .storage = storage_number(storage), .text = tag};
    for (GTreeNode *node = g_tree_node_first(storage->parts); node; node = g_tree_node_next(node)) {
        call.held = g_tree_node_key(node);
        call.number++;
        g_ptr_array_add(seen, call.held);
        if (!custom_call(custom, call))
            break;
    }
    for (guint i = 0; i < seen->len; i++)
        held_sort(seen->pdata[i]);
    g_ptr_array_unref(seen);
}

static void generate(Custom *custom, Storage *storage, Plan *plan)
{
    char *tag = g_steal_pointer(&plan->tag);
    plan_end(custom, plan);
    Part *part = part_create(&custom->actor, ++custom->generated, false);
    part->moves = custom->moves;
    stay_begin(&custom->actor, part, ACTOR_NONE);
    storage_enter(custom, storage, held_new(custom, part),
                  (ActionCall){.action = ACTION_GENERATE, .text = tag});
    g_free(tag);
}

static void move_in(Custom *custom, Storage *storage, Plan *plan)
{
    Held *held = plan->held;
    const TaktPlace source = held->storage->destination.place;
    if (!storage_admits(custom, storage, held, source)) {
        plan_move(plan, storage->destination.refused);
        g_tree_insert(custom->refusing, GINT_TO_POINTER(storage_number(storage)), storage);
        return;
    }
    storage_leave(custom, held);
    custom_call(custom, (ActionCall){.action = ACTION_EXIT,
                                     .storage = source.index,
                                     .held = held,
                                     .place = storage->destination.place});
    storage_enter(custom, storage, held, (ActionCall){.action = ACTION_ENTRY, .place = source});
}

void storage_serve(Custom *custom, Storage *storage)
{
    Plan *plan = destination_next(&storage->destination);
    if (!plan || !storage_has_room(storage))
        return;
    if (plan->held)
        move_in(custom, storage, plan);
    else
        generate(custom, storage, plan);
    if (tree_first(storage->destination.waiting))
        destination_serve_soon(custom, &storage->destination);
}
