#include "kernel/internal.h"

#include <string.h>

Symbol share_symbols[SHARES];
const char *const share_names[SHARES + 1] = {"idle", "busy", "blocked", "setup",
                                             "down", "off",  NULL};

void part_figures_free(gpointer parts)
{
    g_free(((PartFigures *)parts)->buckets);
    g_free(parts);
}

Figures *figures_new(uint32_t actor_count)
{
    Figures *figures = g_new0(Figures, 1);
    figures->actor_count = actor_count;
    figures->actors = g_new0(ActorFigures, actor_count);
    figures->parts.label = DATUM_NONE;
    figures->groups = g_ptr_array_new_with_free_func(part_figures_free);
    figures->waits = g_array_new(FALSE, FALSE, sizeof(Wait));
    return figures;
}

void figures_free(Figures *figures)
{
    if (!figures)
        return;
    g_free(figures->actors);
    g_free(figures->parts.buckets);
    g_ptr_array_unref(figures->groups);
    g_array_unref(figures->waits);
    g_free(figures);
}

void figures_clear(Figures *figures)
{
    g_free(figures->parts.buckets);
    figures->parts = (PartFigures){.label = DATUM_NONE};
    figures->created = 0;
    g_ptr_array_set_size(figures->groups, 0);
    g_array_set_size(figures->waits, 0);
}

PartFigures *figures_group(Figures *figures, Datum label)
{
    guint low = 0;
    for (guint high = figures->groups->len; low < high;) {
        const guint middle = (low + high) / 2;
        PartFigures *group = figures->groups->pdata[middle];
        const int order = datum_compare(label, group->label);
        if (order == 0)
            return group;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    if (figures->groups->len > GROUP_BY_LIMIT)
        return figures->groups->pdata[0];
    PartFigures *group = g_new0(PartFigures, 1);
    group->label = label;
    g_ptr_array_insert(figures->groups, (gint)low, group);
    return group;
}

/* Grows by whole octaves, so only a few times. */
SELDOM void part_figures_cover(PartFigures *parts, uint32_t bucket)
{
    enum { OCTAVE = 1 << HISTOGRAM_BITS };
    if (bucket - parts->first_bucket < parts->bucket_count)
        return;
    uint32_t first = bucket / OCTAVE * OCTAVE;
    uint32_t end = first + OCTAVE;
    if (parts->bucket_count > 0) {
        first = MIN(first, parts->first_bucket);
        end = MAX(end, parts->first_bucket + parts->bucket_count);
    }
    Bucket *buckets = g_new0(Bucket, end - first);
    for (uint32_t i = 0; i < parts->bucket_count; i++)
        buckets[parts->first_bucket - first + i] = parts->buckets[i];
    g_free(parts->buckets);
    parts->buckets = buckets;
    parts->first_bucket = first;
    parts->bucket_count = end - first;
}

void part_figures_add(PartFigures *sum, const PartFigures *more)
{
    sum->finished += more->finished;
    sum->dropped += more->dropped;
    sum->in_system += more->in_system;
    sum->flow_time += more->flow_time;
    sum->with_due += more->with_due;
    sum->late += more->late;
    sum->tardiness += more->tardiness;
    sum->earliness += more->earliness;
    sum->max_tardiness = MAX(sum->max_tardiness, more->max_tardiness);
    if (more->bucket_count == 0)
        return;
    part_figures_cover(sum, more->first_bucket);
    part_figures_cover(sum, more->first_bucket + more->bucket_count - 1);
    Bucket *buckets = &sum->buckets[more->first_bucket - sum->first_bucket];
    for (uint32_t i = 0; i < more->bucket_count; i++) {
        buckets[i].count += more->buckets[i].count;
        buckets[i].largest = MAX(buckets[i].largest, more->buckets[i].largest);
    }
}

uint64_t part_figures_measured(const PartFigures *parts)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < parts->bucket_count; i++)
        count += parts->buckets[i].count;
    return count;
}

Time part_figures_percentile(const PartFigures *parts, double share)
{
    /* 0.07 * 100 is a little above 7, and must not become the eighth. */
    const double rank = share * (double)part_figures_measured(parts) * (1 - 0x1p-50);
    uint64_t passed = 0;
    for (uint32_t i = 0; i < parts->bucket_count; i++) {
        passed += parts->buckets[i].count;
        if (passed > 0 && (double)passed >= rank)
            return parts->buckets[i].largest;
    }
    return 0;
}
