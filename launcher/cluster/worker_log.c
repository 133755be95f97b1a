#include "cluster/worker_log.h"

#include "cluster/actor_job.h"
#include "cluster/engine_driver.h"
#include "error.h"

enum { OVERDUE_AFTER = 5 * G_USEC_PER_SEC, LOSSES_WITHOUT_PROGRESS = 10 };

struct WorkerLog {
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

WorkerLog *worker_log_new(const Model *model, const Placement *placement, const Crew *crew,
                          int64_t now)
{
    WorkerLog *log = g_new(WorkerLog, 1);
    *log = (WorkerLog){
        .model = model,
        .crew = crew,
        .count = placement->worker_count,
        .workers = g_new0(WorkerHealth, placement->worker_count),
        .called_at = g_new(int64_t, placement->worker_count),
        .crashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (ActorId actor = 0; actor < model->actor_count; actor++) {
        WorkerHealth *worker = &log->workers[placement->worker_of[actor]];
        if (worker->actor_count++ == 0)
            worker->first_actor = actor;
    }
    worker_log_note_restart(log, now);
    return log;
}

void worker_log_free(WorkerLog *log)
{
    if (!log)
        return;
    g_hash_table_unref(log->crashes);
    g_free(log->called_at);
    g_free(log->workers);
    g_free(log);
}

char *worker_log_name(const WorkerLog *log, uint32_t worker)
{
    if (worker == WIRE_COORDINATOR)
        return g_strdup("the coordinator");
    const WorkerHealth *health = &log->workers[worker];
    GString *name = g_string_new(NULL);
    g_string_printf(name, "worker %u (%s", worker + 1,
                    log->model->actors[health->first_actor].name);
    if (health->actor_count > 1)
        g_string_append_printf(name, " and %u more actor%s", health->actor_count - 1,
                               health->actor_count > 2 ? "s" : "");
    g_string_append_c(name, ')');
    const char *host = crew_host(log->crew, worker);
    if (g_strcmp0(host, g_get_host_name()) != 0)
        g_string_append_printf(name, " on %s", host);
    return g_string_free(name, FALSE);
}

void worker_log_note_call(WorkerLog *log, uint32_t worker, const Call *call, int64_t now)
{
    log->called_at[worker] = now;
    log->messages++;
    log->null_messages += call->bundles.count + call->reports.count == 0;
}

void worker_log_note_reply(WorkerLog *log, uint32_t worker, const Reply *reply)
{
    log->workers[worker].events = reply->events;
    log->messages++;
    log->null_messages += reply->bundles.count == 0;
}

void worker_log_note_wait(WorkerLog *log, uint32_t worker, int64_t duration)
{
    log->workers[worker].held_clock_seconds += time_seconds(duration);
}

void worker_log_note_restart(WorkerLog *log, int64_t now)
{
    for (uint32_t worker = 0; worker < log->count; worker++)
        log->called_at[worker] = now;
}

void worker_log_health(WorkerLog *log, const Coordinator *coordinator, int64_t now,
                       EngineHealth *health)
{
    for (uint32_t index = 0; index < log->count; index++) {
        WorkerHealth *worker = &log->workers[index];
        worker->pid = crew_pid(log->crew, index);
        worker->host = crew_host(log->crew, index);
        worker->silent_seconds =
            coordinator_awaits(coordinator, index) ? time_seconds(now - log->called_at[index]) : 0;
        health->events += worker->events;
    }
    health->processes = log->count + 1;
    health->messages = log->messages;
    health->null_messages = log->null_messages;
    health->recoveries = log->recoveries;
    health->worker_count = log->count;
    health->workers = log->workers;
}

char *worker_log_overdue(WorkerLog *log, const Coordinator *coordinator, int64_t now)
{
    if (coordinator_owed(coordinator) == 0)
        return NULL;
    const uint32_t worker = coordinator_laggard(coordinator);
    const int64_t called_at = log->called_at[worker], waited = now - called_at;
    if (waited < (called_at == log->overdue_call ? log->overdue_after : OVERDUE_AFTER))
        return NULL;
    log->overdue_call = called_at;
    log->overdue_after = 3 * waited;
    g_autofree char *name = worker_log_name(log, worker);
    const Brief when = time_describe(coordinator_next(coordinator).time);
    return g_strdup_printf("the run stands at %s, and has been waiting for %d s for %s, which is "
                           "process %d",
                           when.text, (int)(waited / G_USEC_PER_SEC), name,
                           crew_pid(log->crew, worker));
}

static char *describe_loss(const WorkerLog *log, const CrewNews *loss, Time clock)
{
    g_autofree char *name = worker_log_name(log, loss->worker);
    ActorId actor = ACTOR_NONE;
    if (loss->last_words)
        actor_job_crash_site(log->model, loss->last_words, &actor, &clock);
    const Brief when = clock == TIME_NEVER ? (Brief){"the end"} : time_describe(clock);
    if (actor == ACTOR_NONE)
        return g_strdup_printf("%s %s, at %s", name, loss->cause, when.text);
    return g_strdup_printf("%s %s while it ran %s, at %s", name, loss->cause,
                           log->model->actors[actor].name, when.text);
}

char *worker_log_judge_loss(WorkerLog *log, const Coordinator *coordinator, const CrewNews *loss,
                            GError **error)
{
    const Stamp clock = coordinator_next(coordinator);
    g_autofree char *what =
        describe_loss(log, loss, MIN(clock.time, coordinator_latest(coordinator)));
    if (loss->last_words && !g_hash_table_add(log->crashes, g_strdup(loss->last_words))) {
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "%s. It did so twice at the same point, so it would again", what);
        return NULL;
    }
    if (stamp_before(log->furthest, clock)) {
        log->furthest = clock;
        log->losses_in_a_row = 0;
    }
    if (++log->losses_in_a_row == LOSSES_WITHOUT_PROGRESS) {
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "%s. Workers were lost %d times before the run got any further", what,
                    LOSSES_WITHOUT_PROGRESS);
        return NULL;
    }
    log->recoveries++;
    return g_strdup_printf("%s. Recovering: the workers run again from the start, with the same "
                           "results",
                           what);
}
