/* How long each worker takes, at least, to answer anything that it is sent. */
#include "kernel/kernel.h"
#include "kernel/type.h"

#define SEVERAL_WORKERS (UINT32_MAX - 1)
#define NO_WORKER UINT32_MAX

static void note_worker(uint32_t *only, uint32_t worker)
{
    *only = *only == NO_WORKER || *only == worker ? worker : SEVERAL_WORKERS;
}

/* A signal goes out as a part comes in. */
Time group_lookahead(const Model *model, const Group *group)
{
    return group->type->lookahead && !group->watched ? group->type->lookahead(model, group) : 0;
}

Time *placement_lookaheads(const Model *model, const uint32_t *worker_of, uint32_t worker_count)
{
    /* For each group: the one worker of its members, and that of all whom it sends to. */
    uint32_t *home = g_new0(uint32_t, model->group_count);
    uint32_t *target = g_new0(uint32_t, model->group_count);
    for (uint32_t group = 0; group < model->group_count; group++)
        home[group] = target[group] = NO_WORKER;
    for (ActorId id = 0; id < model->actor_count; id++)
        note_worker(&home[model->actors[id].group->index], worker_of[id]);
    for (guint i = 0; i < model->links->len; i++) {
        const GroupLink *link = &g_array_index(model->links, GroupLink, i);
        note_worker(&target[link->from], home[link->to]);
    }
    Time *lookaheads = g_new0(Time, worker_count);
    for (uint32_t worker = 0; worker < worker_count; worker++)
        lookaheads[worker] = TIME_NEVER;
    for (uint32_t index = 0; index < model->group_count; index++) {
        const Group *group = &model->groups[index];
        const Time least = group_lookahead(model, group);
        for (uint32_t i = 0; target[index] != NO_WORKER && i < group->members.count; i++) {
            const uint32_t worker = worker_of[group->members.ids[i]];
            if (worker != target[index])
                lookaheads[worker] = MIN(lookaheads[worker], least);
        }
    }
    g_free(home);
    g_free(target);
    return lookaheads;
}
