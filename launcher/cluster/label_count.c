#include "cluster/label_count.h"

struct LabelCount {
    GHashTable *first_ends; /* by label */
    Fault fault;
};

Fault label_fault(const Model *model, Stamp stamp)
{
    return (Fault){
        FAULT_LIMIT, stamp, ACTOR_NONE,
        g_strdup_printf(
            "the attribute '%s' of group_by has over %d values; group by one that has few",
            model->run.group_by ? model->run.group_by : "", GROUP_BY_LIMIT)};
}

LabelCount *label_count_new(const Model *model)
{
    LabelCount *count = g_new(LabelCount, 1);
    count->first_ends = g_hash_table_new_full(datum_hash, datum_hash_equal, NULL, g_free);
    count->fault = label_fault(model, STAMP_NEVER);
    return count;
}

void label_count_free(LabelCount *count)
{
    if (!count)
        return;
    g_hash_table_unref(count->first_ends);
    g_free(count->fault.text);
    g_free(count);
}

static gint compare_stamps(gconstpointer a, gconstpointer b)
{
    const Stamp left = ((const FirstEnd *)a)->stamp, right = ((const FirstEnd *)b)->stamp;
    return stamp_before(right, left) - stamp_before(left, right);
}

const Fault *label_count_add(LabelCount *count, Records labels, const Fault *fault)
{
    for (size_t index = 0; index < labels.count; index++) {
        const FirstEnd *end = (const FirstEnd *)labels.items + index;
        const FirstEnd *known = g_hash_table_lookup(count->first_ends, &end->label);
        if (known && !stamp_before(end->stamp, known->stamp))
            continue;
        FirstEnd *copy = g_memdup2(end, sizeof *end);
        g_hash_table_replace(count->first_ends, &copy->label, copy);
    }
    if (labels.count == 0 || g_hash_table_size(count->first_ends) <= GROUP_BY_LIMIT)
        return fault;
    g_autoptr(GList) ends = g_list_sort(g_hash_table_get_values(count->first_ends), compare_stamps);
    count->fault.stamp = ((const FirstEnd *)g_list_nth_data(ends, GROUP_BY_LIMIT))->stamp;
    const bool is_first =
        fault->kind == FAULT_NONE || stamp_before(count->fault.stamp, fault->stamp);
    return is_first ? &count->fault : fault;
}
