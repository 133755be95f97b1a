/* Takes a kernel's statistics, and starts them anew after the warm-up. */
#include "kernel/internal.h"
#include "kernel/signal.h"
#include "kernel/stay.h"

Actor *kernel_fullest_actor(const Kernel *kernel)
{
    const ActorList own = kernel_actors(kernel);
    Actor *fullest = kernel->actors[own.ids[0]];
    for (uint32_t i = 1; i < own.count; i++)
        if (kernel->actors[own.ids[i]]->tally.content > fullest->tally.content)
            fullest = kernel->actors[own.ids[i]];
    return fullest;
}

typedef struct {
    PartFigures figures;
    Stamp first_end;
} PartGroup;

PartFigures *kernel_part_group(Kernel *kernel, const Part *part)
{
    const Datum label = part_attribute(part, kernel->model->run.group_by);
    PartGroup *group = g_hash_table_lookup(kernel->part_groups, &label);
    if (!group) {
        group = g_new(PartGroup, 1);
        *group = (PartGroup){{.label = label}, STAMP_NEVER};
        g_hash_table_insert(kernel->part_groups, &group->figures.label, group);
    }
    /* It may be earlier again, after an actor has run ahead. */
    if (stamp_before(kernel->now, group->first_end)) {
        group->first_end = kernel->now;
        g_array_append_vals(kernel->output.labels, &(FirstEnd){kernel->now, label}, 1);
    }
    return &group->figures;
}

void kernel_write_outcome(Kernel *kernel, const Part *part, Time ended, bool dropped)
{
    if (!kernel->options.outcomes || !(part->flags & PART_ORDERED))
        return;
    const Outcome outcome = {.source = part->source,
                             .dropped = dropped,
                             .number = part->number,
                             .started = part->flags & PART_STARTED ? part->started : TIME_NEVER,
                             .ended = ended,
                             .worked = part->worked};
    g_array_append_val(kernel->output.outcomes, outcome);
}

static void reset_parts(gpointer unused_label G_GNUC_UNUSED, gpointer figures,
                        gpointer unused G_GNUC_UNUSED)
{
    PartFigures *parts = figures;
    g_free(parts->buckets);
    *parts = (PartFigures){
        .label = parts->label, .finished = parts->finished, .dropped = parts->dropped};
}

void kernel_reset_statistics(Kernel *kernel, Time at)
{
    kernel->statistics_since = at;
    reset_parts(NULL, &kernel->parts, NULL);
    g_hash_table_foreach(kernel->part_groups, reset_parts, NULL);
    const ActorList own = kernel_actors(kernel);
    for (uint32_t i = 0; i < own.count; i++) {
        Actor *actor = kernel->actors[own.ids[i]];
        signals_keep_counts(actor);
        const int64_t content = (int64_t)actor->tally.content;
        actor->tally = (Tally){0};
        tally_change(&actor->tally, at, content);
        if (actor->group->type->reset)
            actor->group->type->reset(actor, at);
    }
}

static void collect_actor(const Actor *actor, Time at, ActorFigures *figures)
{
    Tally tally = actor->tally;
    tally_change(&tally, at, 0);
    *figures = (ActorFigures){.entered = tally.entered,
                              .left = tally.left,
                              .dropped = tally.dropped,
                              .content = tally.content,
                              .max_content = tally.max_content,
                              .area = (double)tally_area(&tally, at) / (double)TIME_SECOND,
                              .stay = (double)tally.stay / (double)TIME_SECOND};
    if (actor->group->type->collect)
        actor->group->type->collect(actor, actor->kernel->statistics_since, at, figures);
}

static void collect_member(Kernel *kernel, const Part *part, const Part *whole, Figures *figures)
{
    for (unsigned i = 0; i < part->holding_count; i++)
        waits_add(figures->waits, part->holdings[i].resource, whole->holder, 0);
    for (const Part *member = part->members; member; member = member->next)
        collect_member(kernel, member, whole, figures);
    if (part->members)
        return;
    kernel_write_outcome(kernel, part, TIME_NEVER, false);
    if (kernel->model->run.group_by && !(part->flags & PART_TOKEN))
        figures_group(figures, part_attribute(part, kernel->model->run.group_by))->in_system++;
}

static void collect_part(Kernel *kernel, const Part *part, void *figures)
{
    collect_member(kernel, part, part, figures);
}

static void collect_group(gpointer label, gpointer parts, gpointer figures)
{
    part_figures_add(figures_group(figures, *(const Datum *)label), parts);
}

void kernel_collect(Kernel *kernel, Time at, bool final, Figures *figures)
{
    /* The figures of a large model need the memory that its first instant has left behind. */
    if ((size_t)(kernel->moves.limit - kernel->moves.memory) * sizeof(Event) > HUGE_PAGE) {
        kernel_grow_moves(kernel);
        g_ptr_array_set_size(kernel->outgrown, 0);
    }
    figures->since = kernel->statistics_since;
    figures->time = at;
    figures->created += kernel->created;
    part_figures_add(&figures->parts, &kernel->parts);
    figures->parts.in_system += kernel->created - kernel->parts.finished - kernel->parts.dropped;
    g_hash_table_foreach(kernel->part_groups, collect_group, figures);
    const ActorList own = kernel_actors(kernel);
    for (uint32_t i = 0; i < own.count; i++) {
        const Actor *actor = kernel->actors[own.ids[i]];
        collect_actor(actor, at, &figures->actors[actor->id]);
        if (final)
            waits_collect(actor, figures->waits);
    }
    if (final) {
        post_forget_shadows(kernel, at);
        parts_visit(kernel, collect_part, figures);
    }
}
