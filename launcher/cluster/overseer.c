#include "cluster/overseer.h"

#include "cluster/driver.h"
#include "cluster/worker.h"
#include "error.h"

enum { OVERDUE_AFTER = 5 * G_USEC_PER_SEC, LOSSES_WITHOUT_PROGRESS = 10 };

struct Overseer {
    const Model *model;
    const Crew *crew;
    uint32_t count;
    WorkerHealth *workers;
    int64_t *called_at;
    uint64_t messages, null_messages;

    int64_t overdue_call, overdue_after; /* the call of the last notice, and when the next is due */

    uint32_t recoveries, losses_in_a_row;
    Stamp furthest;      /* that the clock had come at any loss */
    GHashTable *crashes; /* last words */
};

Overseer *overseer_new(const Model *model, const Placement *placement, const Crew *crew,
                       int64_t now)
{
    Overseer *overseer = g_new(Overseer, 1);
    *overseer = (Overseer){
        .model = model,
        .crew = crew,
        .count = placement->worker_count,
        .workers = g_new0(WorkerHealth, placement->worker_count),
        .called_at = g_new(int64_t, placement->worker_count),
        .crashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (ActorId actor = 0; actor < model->actor_count; actor++) {
        WorkerHealth *worker = &overseer->workers[placement->worker_of[actor]];
        if (worker->actor_count++ == 0)
            worker->first_actor = actor;
    }
    overseer_note_restart(overseer, now);
    return overseer;
}

void overseer_free(Overseer *overseer)
{
    if (!overseer)
        return;
    g_hash_table_unref(overseer->crashes);
    g_free(overseer->called_at);
    g_free(overseer->workers);
    g_free(overseer);
}

char *overseer_name(const Overseer *overseer, uint32_t worker)
{
    if (worker == WIRE_COORDINATOR)
        return g_strdup("the coordinator");
    const WorkerHealth *health = &overseer->workers[worker];
    GString *name = g_string_new(NULL);
    g_string_printf(name, "worker %u (%s", worker + 1,
                    overseer->model->actors[health->first_actor].name);
    if (health->actor_count > 1)
        g_string_append_printf(name, " and %u more actor%s", health->actor_count - 1,
                               health->actor_count > 2 ? "s" : "");
    g_string_append_c(name, ')');
    const char *host = crew_host(overseer->crew, worker);
    if (g_strcmp0(host, g_get_host_name()) != 0)
        g_string_append_printf(name, " on %s", host);
    return g_string_free(name, FALSE);
}

void overseer_note_call(Overseer *overseer, uint32_t worker, const Call *call, int64_t now)
{
    overseer->called_at[worker] = now;
    overseer->messages++;
    overseer->null_messages += call->bundles.count + call->reports.count == 0;
}

void overseer_note_reply(Overseer *overseer, uint32_t worker, const Reply *reply)
{
    overseer->workers[worker].events = reply->events;
    overseer->messages++;
    overseer->null_messages += reply->bundles.count == 0;
}

void overseer_note_wait(Overseer *overseer, uint32_t worker, int64_t duration)
{
    overseer->workers[worker].held_clock_seconds += time_seconds(duration);
}

void overseer_note_restart(Overseer *overseer, int64_t now)
{
    for (uint32_t worker = 0; worker < overseer->count; worker++)
        overseer->called_at[worker] = now;
}

void overseer_health(Overseer *overseer, const Coordinator *coordinator, int64_t now,
                     EngineHealth *health)
{
    for (uint32_t index = 0; index < overseer->count; index++) {
        WorkerHealth *worker = &overseer->workers[index];
        worker->pid = crew_pid(overseer->crew, index);
        worker->host = crew_host(overseer->crew, index);
        worker->silent_seconds = coordinator_awaits(coordinator, index)
                                     ? time_seconds(now - overseer->called_at[index])
                                     : 0;
        health->events += worker->events;
    }
    health->processes = overseer->count + 1;
    health->messages = overseer->messages;
    health->null_messages = overseer->null_messages;
    health->recoveries = overseer->recoveries;
    health->worker_count = overseer->count;
    health->workers = overseer->workers;
}

char *overseer_overdue(Overseer *overseer, const Coordinator *coordinator, int64_t now)
{
    if (coordinator_owed(coordinator) == 0)
        return NULL;
    const uint32_t worker = coordinator_laggard(coordinator);
    const int64_t called_at = overseer->called_at[worker], waited = now - called_at;
    if (waited < (called_at == overseer->overdue_call ? overseer->overdue_after : OVERDUE_AFTER))
        return NULL;
    overseer->overdue_call = called_at;
    overseer->overdue_after = 3 * waited;
    g_autofree char *name = overseer_name(overseer, worker);
    g_autofree char *when = time_describe(coordinator_next(coordinator).time);
    return g_strdup_printf("the run stands at %s, and has been waiting for %d s for %s, which is "
                           "process %d",
                           when, (int)(waited / G_USEC_PER_SEC), name,
                           crew_pid(overseer->crew, worker));
}

static char *describe_loss(const Overseer *overseer, const CrewNews *loss, Time clock)
{
    g_autofree char *name = overseer_name(overseer, loss->worker);
    ActorId actor = ACTOR_NONE;
    if (loss->last_words)
        worker_crash_site(overseer->model, loss->last_words, &actor, &clock);
    g_autofree char *when = clock == TIME_NEVER ? g_strdup("the end") : time_describe(clock);
    if (actor == ACTOR_NONE)
        return g_strdup_printf("%s %s, at %s", name, loss->cause, when);
    return g_strdup_printf("%s %s while it ran %s, at %s", name, loss->cause,
                           overseer->model->actors[actor].name, when);
}

char *overseer_judge_loss(Overseer *overseer, const Coordinator *coordinator, const CrewNews *loss,
                          GError **error)
{
    const Stamp clock = coordinator_next(coordinator);
    g_autofree char *what =
        describe_loss(overseer, loss, MIN(clock.time, coordinator_latest(coordinator)));
    if (loss->last_words && !g_hash_table_add(overseer->crashes, g_strdup(loss->last_words))) {
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "%s. It did so twice at the same point, so it would again", what);
        return NULL;
    }
    if (stamp_before(overseer->furthest, clock)) {
        overseer->furthest = clock;
        overseer->losses_in_a_row = 0;
    }
    if (++overseer->losses_in_a_row == LOSSES_WITHOUT_PROGRESS) {
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "%s. Workers were lost %d times before the run got any further", what,
                    LOSSES_WITHOUT_PROGRESS);
        return NULL;
    }
    overseer->recoveries++;
    return g_strdup_printf("%s. Recovering: the workers run again from the start, with the same "
                           "results",
                           what);
}
