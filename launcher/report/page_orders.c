#include "report/page_parts.h"

enum { ORDERS_SHOWN = 200, NAME_SHOWN = 200 };

typedef struct {
    const Order *order;
    Outcome outcome;
    Time tardiness;
} Late;

struct LateOrders {
    const Model *model;
    GArray *latest; /* Late */
    GArray *open;   /* Late: not finished, so the end of the run decides */
    uint64_t count;
};

static bool has_due_dates(const OrderList *list)
{
    for (uint32_t i = 0; list && i < list->count; i++)
        if (list->orders[i].due != TIME_NEVER)
            return true;
    return false;
}

LateOrders *late_orders_new(const Model *model)
{
    for (uint32_t i = 0; i < model->group_count; i++) {
        if (has_due_dates(group_orders(&model->groups[i]))) {
            LateOrders *late = g_new(LateOrders, 1);
            *late = (LateOrders){model, g_array_new(false, false, sizeof(Late)),
                                 g_array_new(false, false, sizeof(Late)), 0};
            return late;
        }
    }
    return NULL;
}

void late_orders_free(LateOrders *late)
{
    g_array_unref(late->latest);
    g_array_unref(late->open);
    g_free(late);
}

/* Outcomes come in no fixed order, so every tie is settled. */
static int latest_first(gconstpointer first, gconstpointer second)
{
    const Late *a = first;
    const Late *b = second;
    if (a->tardiness != b->tardiness)
        return a->tardiness > b->tardiness ? -1 : 1;
    if (a->outcome.source != b->outcome.source)
        return a->outcome.source < b->outcome.source ? -1 : 1;
    return a->outcome.number < b->outcome.number ? -1 : 1;
}

static void keep_latest(GArray *orders)
{
    g_array_sort(orders, latest_first);
    g_array_set_size(orders, MIN(orders->len, ORDERS_SHOWN));
}

static void add_late(LateOrders *late, Late order)
{
    const GArray *kept = late->latest;
    late->count++;
    /* By then the front of the array is sorted, and this order would not get into it. */
    if (late->count > 2 * ORDERS_SHOWN &&
        latest_first(&order, &g_array_index(kept, Late, ORDERS_SHOWN - 1)) > 0)
        return;
    g_array_append_val(late->latest, order);
    if (kept->len == 2 * ORDERS_SHOWN)
        keep_latest(late->latest);
}

void late_orders_add(LateOrders *late, const Outcome *outcomes, size_t count)
{
    for (const Outcome *outcome = outcomes; outcome < outcomes + count; outcome++) {
        const OrderList *list = group_orders(late->model->actors[outcome->source].group);
        if (!list || outcome->dropped || outcome->number - 1 >= list->count)
            continue;
        const Order *order = &list->orders[outcome->number - 1];
        if (outcome->ended <= order->due)
            continue;
        if (outcome->ended == TIME_NEVER)
            g_array_append_vals(late->open, &(Late){order, *outcome, 0}, 1);
        else
            add_late(late, (Late){order, *outcome, outcome->ended - order->due});
    }
}

json_t *late_orders_to_json(LateOrders *late, Time end)
{
    const uint64_t finished = late->count;
    for (guint i = 0; i < late->open->len; i++) {
        Late entry = g_array_index(late->open, Late, i);
        entry.tardiness = end - entry.order->due;
        if (entry.tardiness > 0)
            add_late(late, entry);
    }
    keep_latest(late->latest);
    json_t *rows = json_array();
    for (guint i = 0; i < late->latest->len; i++) {
        const Late *entry = &g_array_index(late->latest, Late, i);
        const Time ended = entry->outcome.ended;
        g_autofree char *name = g_strndup(entry->order->name, NAME_SHOWN);
        json_array_append_new(
            rows,
            json_pack("{so sf sf so sf}", "order", json_text(name), "release",
                      time_seconds(entry->order->release), "due", time_seconds(entry->order->due),
                      "finish", ended == TIME_NEVER ? json_null() : json_real(time_seconds(ended)),
                      "tardiness", time_seconds(entry->tardiness)));
    }
    return json_pack("{so sI sI}", "rows", rows, "finished", (json_int_t)finished, "open",
                     (json_int_t)(late->count - finished));
}
