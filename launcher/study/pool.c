#include "study/pool.h"

#include "error.h"
#include "run/memory.h"
#include "study/task.h"

#include <sched.h>

/* A thread's stack and malloc arena, and room for parts. */
enum { THREAD_BYTES = 256 << 20 };

typedef struct {
    Pool pool;
    const Scenario *scenario;
    SessionOptions session;
    atomic_bool interrupted;
    GThreadPool *threads; /* NULL if the caller does the work */
    GAsyncQueue *queue;   /* of errands that are done or, without threads, waiting */
} LocalPool;

void errand_free(Errand *errand)
{
    g_clear_pointer(&errand->task, g_variant_unref);
    g_clear_pointer(&errand->answer, g_variant_unref);
    g_clear_error(&errand->error);
    g_free(errand);
}

static Errand *work(const LocalPool *local, Errand *errand)
{
    errand->answer = task_do(local->scenario, &local->session, errand->task, &errand->error);
    return errand;
}

static void work_on_thread(void *errand, void *pool)
{
    LocalPool *local = pool;
    g_async_queue_push(local->queue, work(local, errand));
}

static void give(Pool *pool, Errand *errand)
{
    LocalPool *local = (LocalPool *)pool;
    if (local->threads)
        g_thread_pool_push(local->threads, errand, NULL);
    else
        g_async_queue_push(local->queue, errand);
}

static Errand *take(Pool *pool, GError **error)
{
    (void)error;
    LocalPool *local = (LocalPool *)pool;
    Errand *errand =
        g_async_queue_timeout_pop(local->queue, POOL_WAIT_MS * G_TIME_SPAN_MILLISECOND);
    return errand && !local->threads ? work(local, errand) : errand;
}

static void interrupt(Pool *pool)
{
    atomic_store(&((LocalPool *)pool)->interrupted, true);
}

static void stop(Pool *pool)
{
    LocalPool *local = (LocalPool *)pool;
    interrupt(pool);
    if (local->threads)
        g_thread_pool_free(local->threads, false, true);
    g_async_queue_unref(local->queue);
    g_free(local);
}

static uint32_t count_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

static bool start_threads(LocalPool *local, uint64_t wanted, uint64_t run_bytes, GError **error)
{
    const uint64_t memory = local->session.memory;
    const uint64_t fitting = memory / (4 * run_bytes + THREAD_BYTES);
    const uint32_t allowed = (uint32_t)MIN(fitting, wanted);
    const uint32_t size = MAX(allowed, 1);
    local->pool.size = local->pool.effort.threads = size;
    local->session.memory = memory / size / 2;
    local->session.interrupted = &local->interrupted;
    g_autoptr(GError) cause = NULL;
    local->threads = g_thread_pool_new(work_on_thread, local, (gint)size, true, &cause);
    if (cause)
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "cannot start %u threads (%s); ask for fewer with --threads", size,
                    cause->message);
    return !cause;
}

static Pool *start_local(const Scenario *scenario, const StudyOptions *options, PoolNeeds needs,
                         GError **error)
{
    LocalPool *local = g_new(LocalPool, 1);
    *local = (LocalPool){
        .pool = {.size = 1, .give = give, .take = take, .interrupt = interrupt, .stop = stop},
        .scenario = scenario,
        .session = options->session,
        .queue = g_async_queue_new_full((GDestroyNotify)errand_free),
    };
    local->session.observers = NULL;
    if (!local->session.memory)
        local->session.memory = memory_available();
    const uint32_t threads = options->threads ? options->threads : count_cores();
    /* A cluster forks, which it cannot do among threads. */
    if (local->session.processes == PROCESSES_EACH ||
        start_threads(local, MIN(threads, needs.runs), needs.run_bytes, error))
        return &local->pool;
    stop(&local->pool);
    return NULL;
}

/* 0 for none. */
static uint32_t count_workers(const StudyOptions *options, uint64_t runs)
{
    const SessionOptions *session = &options->session;
    if (session->processes != 1)
        return session->processes;
    const uint32_t offered = crew_offered(&session->hosts);
    if (session->hosts.listen || session->hosts.remote)
        return MAX(offered, 1);
    return options->threads || runs == 1 ? 0 : (uint32_t)MIN(offered, runs);
}

Pool *pool_start(const Scenario *scenario, const StudyOptions *options, PoolNeeds needs,
                 GError **error)
{
    const SessionOptions *session = &options->session;
    if (session->processes == PROCESSES_EACH && session->hosts.listen) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "workers that join take whole replications; leave out --processes each");
        return NULL;
    }
    const uint32_t workers = count_workers(options, needs.runs);
    return workers ? pool_start_crew(scenario, session, workers, error)
                   : start_local(scenario, options, needs, error);
}

void pool_stop(Pool *pool, Effort *effort)
{
    effort_add(effort, &pool->effort);
    pool->stop(pool);
}

bool pool_has_room(const Pool *pool)
{
    return pool->outstanding < 2 * pool->size;
}

void pool_give(Pool *pool, uint64_t ticket, GVariant *task)
{
    Errand *errand = g_new(Errand, 1);
    *errand = (Errand){.ticket = ticket, .task = task};
    pool->outstanding++;
    pool->give(pool, errand);
}

Errand *pool_take(Pool *pool, GError **error)
{
    Errand *errand = pool->take(pool, error);
    pool->outstanding -= errand != NULL;
    return errand;
}
