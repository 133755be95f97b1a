#include "cluster/actor_job.h"

#include "cluster/clock/worker.h"
#include "error.h"

#include <inttypes.h>
#include <stdio.h>

/* The whole stamp is there so that equal words mean the same crash. */
static void describe_crash(void *worker, char *text, size_t size)
{
    Stamp stamp = {0};
    const ActorId actor = worker_position(worker, &stamp);
    snprintf(text, size, "%u %" PRId64 " %u %u %u %u", actor, stamp.time, stamp.blocked,
             stamp.fall_back, stamp.choice, stamp.move);
}

bool actor_job_crash_site(const Model *model, const char *last_words, ActorId *actor, Time *time)
{
    g_auto(GStrv) words = g_strsplit(last_words, " ", 3);
    guint64 id = 0, microseconds = 0;
    if (g_strv_length(words) < 3 ||
        !g_ascii_string_to_unsigned(words[0], 10, 0, ACTOR_NONE, &id, NULL) ||
        !g_ascii_string_to_unsigned(words[1], 10, 0, TIME_NEVER, &microseconds, NULL))
        return false;
    *actor = id < model->actor_count ? (ActorId)id : ACTOR_NONE;
    *time = (Time)microseconds;
    return true;
}

static void send_by_tether(void *tether, const void *bytes, size_t size)
{
    tether_send(tether, bytes, size);
}

static void serve(Tether *tether, const Assignment *assignment, const WorkerSetup *setup)
{
    const Postbox postbox = {send_by_tether, tether};
    Worker *worker = worker_new(assignment->scenario->model, setup, assignment->index, &postbox);
    job_on_crash(describe_crash, worker);
    worker_begin(worker);
    const void *bytes = NULL;
    size_t size = 0;
    while (tether_receive(tether, &bytes, &size))
        worker_answer(worker, bytes, size);
    job_on_crash(NULL, NULL);
    worker_free(worker);
}

int actor_job_run(Tether *tether, const Assignment *assignment)
{
    if (assignment->shared) {
        serve(tether, assignment, assignment->shared);
        return STATUS_ENDED;
    }
    const Model *model = assignment->scenario->model;
    g_autofree Briefing *briefing = briefing_unpack(model, assignment->briefing);
    if (!briefing || assignment->index >= briefing->worker_count)
        return STATUS_FAILED;
    Plan *plan = plan_new(model, briefing->worker_of, briefing->worker_count);
    serve(tether, assignment, &(WorkerSetup){briefing, plan});
    plan_free(plan);
    return STATUS_ENDED;
}
