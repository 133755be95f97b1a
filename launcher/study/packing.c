#include "study/packing.h"

/* End, time, parts, groups, actors, the time and the actors of a deadlock, effort. */
#define RESULTS_TYPE "(udada(dmayad)adxau" EFFORT_TYPE ")"
#define RESULTS_FORMAT "(ud@ad@a(dmayad)@adx@au@" EFFORT_TYPE ")"

GVariant *effort_pack(const Effort *effort)
{
    return g_variant_new(EFFORT_TYPE, effort->processes, effort->threads, effort->recoveries,
                         effort->events, effort->messages, effort->null_messages,
                         effort->startup_seconds, effort->wall_seconds);
}

Effort effort_unpack(GVariant *packed)
{
    Effort effort;
    g_variant_get(packed, EFFORT_TYPE, &effort.processes, &effort.threads, &effort.recoveries,
                  &effort.events, &effort.messages, &effort.null_messages, &effort.startup_seconds,
                  &effort.wall_seconds);
    return effort;
}

GVariant *numbers_pack(const double *numbers, size_t count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, numbers, count, sizeof *numbers);
}

bool numbers_unpack(GVariant *packed, double *numbers, size_t count)
{
    gsize found = 0;
    const double *source = g_variant_get_fixed_array(packed, &found, sizeof *numbers);
    if (found == count && count > 0)
        memcpy(numbers, source, count * sizeof *numbers);
    return found == count;
}

static GVariant *groups_pack(const GArray *groups)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE("a(dmayad)"));
    for (guint i = 0; i < groups->len; i++) {
        const PartsResult *group = &g_array_index(groups, PartsResult, i);
        g_variant_builder_add(&builder, "(dm^ay@ad)", group->label.number, group->label.text,
                              numbers_pack(group->figures, PARTS_FIGURES));
    }
    return g_variant_builder_end(&builder);
}

static bool groups_unpack(GVariant *packed, GArray *groups)
{
    if (g_variant_n_children(packed) > GROUP_BY_LIMIT + 1)
        return false;
    for (gsize i = 0; i < g_variant_n_children(packed); i++) {
        PartsResult group;
        g_autofree char *text = NULL;
        g_autoptr(GVariant) figures = NULL;
        g_variant_get_child(packed, i, "(dm^ay@ad)", &group.label.number, &text, &figures);
        group.label.text = symbol_of(text);
        if (!numbers_unpack(figures, group.figures, PARTS_FIGURES))
            return false;
        g_array_append_val(groups, group);
    }
    return true;
}

static bool deadlock_unpack(GVariant *packed, Results *results)
{
    gsize count = 0;
    const ActorId *ids = g_variant_get_fixed_array(packed, &count, sizeof *ids);
    for (gsize i = 0; i < count; i++)
        if (ids[i] >= results->model->actor_count)
            return false;
    g_array_append_vals(results->deadlock, ids, (guint)count);
    results->deadlocks = count > 0;
    return true;
}

static size_t actor_numbers(const Model *model)
{
    return (size_t)model->actor_count * ACTOR_FIGURES;
}

GVariant *results_pack(const Results *results)
{
    return g_variant_new(RESULTS_FORMAT, results->end, results->time,
                         numbers_pack(results->parts.figures, PARTS_FIGURES),
                         groups_pack(results->groups),
                         numbers_pack((const void *)results->actors, actor_numbers(results->model)),
                         results->deadlock_time,
                         g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, results->deadlock->data,
                                                   results->deadlock->len, sizeof(ActorId)),
                         effort_pack(&results->effort));
}

Results *results_unpack(const Model *model, GVariant *packed)
{
    if (!g_variant_is_of_type(packed, G_VARIANT_TYPE(RESULTS_TYPE)))
        return NULL;
    g_autoptr(Results) results = results_new(model);
    g_autoptr(GVariant) parts = NULL;
    g_autoptr(GVariant) groups = NULL;
    g_autoptr(GVariant) actors = NULL;
    g_autoptr(GVariant) deadlock = NULL;
    g_autoptr(GVariant) effort = NULL;
    guint32 end = 0;
    g_variant_get(packed, RESULTS_FORMAT, &end, &results->time, &parts, &groups, &actors,
                  &results->deadlock_time, &deadlock, &effort);
    results->end = end;
    results->effort = effort_unpack(effort);
    const bool whole = end < ENDS && numbers_unpack(parts, results->parts.figures, PARTS_FIGURES) &&
                       groups_unpack(groups, results->groups) &&
                       numbers_unpack(actors, (void *)results->actors, actor_numbers(model)) &&
                       deadlock_unpack(deadlock, results);
    return whole ? g_steal_pointer(&results) : NULL;
}
