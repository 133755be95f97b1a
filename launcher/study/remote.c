/* The pool that is a crew of worker processes, and the workers' end of it. A task depends on
 * nothing but itself, so those of a lost worker are simply given again. */
#include "study/pool.h"

#include "error.h"
#include "run/memory.h"
#include "study/task.h"

/* An exit status and a message, or 0 and the answer. */
#define REPLY_TYPE "(uayv)"
#define REPLY_FORMAT "(u^ayv)"

enum {
    /* On one task. A crash would only repeat; a kill may be bad luck. */
    CRASH_LIMIT = 2,
    LOSS_LIMIT = 10,
};

typedef struct {
    Errand *errand; /* in hand, or NULL */
    unsigned losses, crashes;
} Hand;

typedef struct {
    Pool pool;
    Crew *crew;
    void (*notice)(const char *text);
    Hand *hands;
    GQueue waiting; /* Errand */
    GQueue idle;    /* Hand */
} CrewPool;

/* The wire is little-endian. Takes over the reference. */
static GVariant *in_other_order(GVariant *value)
{
    g_autoptr(GVariant) held = g_variant_take_ref(value);
    return G_BYTE_ORDER == G_BIG_ENDIAN ? g_variant_byteswap(held) : g_steal_pointer(&held);
}

static GVariant *decode(const char *type, const void *message, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(message, size);
    return in_other_order(g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, false));
}

static void send_task(CrewPool *crew, const Hand *hand)
{
    g_autoptr(GVariant) wire = in_other_order(g_variant_new_variant(hand->errand->task));
    crew_send(crew->crew, (uint32_t)(hand - crew->hands), g_variant_get_data(wire),
              g_variant_get_size(wire));
    crew->pool.effort.messages++;
}

static void deal(CrewPool *crew)
{
    while (crew->idle.length > 0 && crew->waiting.length > 0) {
        Hand *hand = g_queue_pop_head(&crew->idle);
        *hand = (Hand){.errand = g_queue_pop_head(&crew->waiting)};
        send_task(crew, hand);
    }
}

static void give(Pool *pool, Errand *errand)
{
    CrewPool *crew = (CrewPool *)pool;
    g_queue_push_tail(&crew->waiting, errand);
    deal(crew);
}

static Errand *release(CrewPool *crew, Hand *hand)
{
    Errand *errand = g_steal_pointer(&hand->errand);
    g_queue_push_tail(&crew->idle, hand);
    return errand;
}

static char *name_worker(const CrewPool *crew, uint32_t worker)
{
    return g_strdup_printf("worker %u on %s", worker + 1, crew_host(crew->crew, worker));
}

static void read_reply(Errand *errand, const CrewNews *news)
{
    g_autoptr(GVariant) reply = decode(REPLY_TYPE, news->bytes, news->size);
    guint32 status = 0;
    g_autofree char *message = NULL;
    g_autoptr(GVariant) answer = NULL;
    g_variant_get(reply, REPLY_FORMAT, &status, &message, &answer);
    if (status == STATUS_ENDED)
        errand->answer = g_steal_pointer(&answer);
    else
        g_set_error_literal(&errand->error, TAKT_ERROR,
                            status > STATUS_STUCK ? STATUS_FAILED : (int)status, message);
}

static Errand *hear(CrewPool *crew, const CrewNews *news, GError **error)
{
    Hand *hand = &crew->hands[news->worker];
    crew->pool.effort.messages++;
    if (!hand->errand) {
        g_autofree char *name = name_worker(crew, news->worker);
        g_set_error(error, TAKT_ERROR, STATUS_FAILED, "%s sent more than it was asked for", name);
        return NULL;
    }
    read_reply(hand->errand, news);
    return release(crew, hand);
}

static Errand *replace(CrewPool *crew, const CrewNews *news, GError **error)
{
    Hand *hand = &crew->hands[news->worker];
    g_autofree char *name = name_worker(crew, news->worker);
    hand->crashes += news->last_words != NULL;
    Errand *hopeless = NULL;
    if (hand->errand && (++hand->losses >= LOSS_LIMIT || hand->crashes >= CRASH_LIMIT)) {
        hopeless = release(crew, hand);
        g_set_error(&hopeless->error, TAKT_ERROR, STATUS_FAILED, "%s %s, again", name, news->cause);
    } else if (crew->notice) {
        g_autofree char *text = g_strdup_printf("%s %s; another takes its work", name, news->cause);
        crew->notice(text);
    }
    crew->pool.effort.recoveries++;
    if (!crew_replace(crew->crew, error))
        g_clear_pointer(&hopeless, errand_free);
    else if (hand->errand)
        send_task(crew, hand);
    return hopeless;
}

static Errand *take(Pool *pool, GError **error)
{
    CrewPool *crew = (CrewPool *)pool;
    const CrewNews news = crew_receive(crew->crew, POOL_WAIT_MS);
    if (news.kind == CREW_NOTHING)
        return NULL;
    Errand *done = (news.kind == CREW_MESSAGE ? hear : replace)(crew, &news, error);
    deal(crew);
    return done;
}

static void stop(Pool *pool)
{
    CrewPool *crew = (CrewPool *)pool;
    g_clear_pointer(&crew->crew, crew_stop);
    for (uint32_t i = 0; i < pool->size; i++)
        if (crew->hands[i].errand)
            errand_free(release(crew, &crew->hands[i]));
    g_queue_clear_full(&crew->waiting, (GDestroyNotify)errand_free);
    g_queue_clear(&crew->idle);
    g_free(crew->hands);
    g_free(crew);
}

static void pass_notice(void *context, const char *text)
{
    const CrewPool *crew = context;
    if (crew->notice)
        crew->notice(text);
}

Pool *pool_start_crew(const Scenario *scenario, const SessionOptions *options, uint32_t size,
                      GError **error)
{
    const gint64 began = g_get_monotonic_time();
    CrewPool *crew = g_new(CrewPool, 1);
    *crew = (CrewPool){
        .pool = {.size = size, .give = give, .take = take, .stop = stop},
        .notice = options->notice,
    };
    g_autoptr(GBytes) briefing = g_bytes_new(NULL, 0);
    const CrewOptions hiring = {
        .scenario = scenario,
        .hosts = options->hosts,
        .worker_count = size,
        .job = JOB_STUDY,
        .main = worker_run_study,
        .briefing = briefing,
        .notice = pass_notice,
        .context = crew,
    };
    crew->crew = crew_start(&hiring, error);
    if (!crew->crew) {
        g_free(crew);
        return NULL;
    }
    crew->hands = g_new0(Hand, size);
    for (uint32_t i = 0; i < size; i++)
        g_queue_push_tail(&crew->idle, &crew->hands[i]);
    crew->pool.effort.processes = size + 1;
    crew->pool.effort.startup_seconds = time_seconds(g_get_monotonic_time() - began);
    return &crew->pool;
}

static void say_crashed(void *context, char *text, size_t size)
{
    (void)context;
    g_strlcpy(text, "in a replication", size);
}

static void send_reply(Tether *tether, GVariant *answer, const GError *error)
{
    g_autoptr(GVariant) reply = in_other_order(
        g_variant_new(REPLY_FORMAT, error ? error->code : STATUS_ENDED, error ? error->message : "",
                      answer ? answer : g_variant_new("()")));
    tether_send(tether, g_variant_get_data(reply), g_variant_get_size(reply));
}

int worker_run_study(Tether *tether, const Assignment *assignment)
{
    /* Other workers share this host, and may all be overloaded at once. */
    const SessionOptions options = {
        .processes = 1,
        .memory = memory_available() / g_get_num_processors(),
    };
    job_on_crash(say_crashed, NULL);
    const void *message = NULL;
    size_t size = 0;
    while (tether_receive(tether, &message, &size)) {
        g_autoptr(GVariant) wrapped = decode("v", message, size);
        g_autoptr(GVariant) task = g_variant_get_variant(wrapped);
        g_autoptr(GError) error = NULL;
        g_autoptr(GVariant) answer = task_do(assignment->scenario, &options, task, &error);
        send_reply(tether, answer, error);
    }
    return STATUS_ENDED;
}
