#include "equipment/courier.h"

#include "cluster/net/sockets.h"
#include "error.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    FIRST_RETRY = TIME_SECOND / 100,
    LAST_RETRY = TIME_SECOND / 2,
    CLOSING_TIME = TIME_SECOND / 2,
    ANSWER_LIMIT = 1024,
};

struct Courier {
    Link link;
    Trip trip;
    void *state;
    GDestroyNotify free_state;
    GThread *thread;
    int bell; /* wakes the thread */

    GMutex lock;
    GCond changed;
    Call call, taken; /* each holds a reference to its list of machines */
    bool has_call, closing, ended;
    bool brought; /* in this trip */
    GQueue answers;
    char *trouble;
};

static void hold(Call *place, const Call *call)
{
    if (call->machines)
        g_array_ref(call->machines);
    if (place->machines)
        g_array_unref(place->machines);
    *place = *call;
}

static void drain(int bell)
{
    eventfd_t rings = 0;
    eventfd_read(bell, &rings);
}

static void clear(void *block)
{
    Courier *courier = block;
    courier->free_state(courier->state);
    hold(&courier->call, &(Call){0});
    hold(&courier->taken, &(Call){0});
    g_queue_clear_full(&courier->answers, g_free);
    g_free(courier->trouble);
    g_mutex_clear(&courier->lock);
    g_cond_clear(&courier->changed);
    close(courier->bell);
    close(courier->link.descriptor);
}

bool courier_take(Courier *courier, Call *call)
{
    g_mutex_lock(&courier->lock);
    const bool has_call = courier->has_call;
    courier->has_call = false;
    hold(&courier->taken, &courier->call);
    *call = courier->taken;
    g_mutex_unlock(&courier->lock);
    return has_call;
}

void courier_bring(Courier *courier, const Answer *answer)
{
    g_mutex_lock(&courier->lock);
    /* Values are held, so a later answer says all that an earlier one did. */
    if (courier->answers.length == ANSWER_LIMIT)
        g_free(g_queue_pop_head(&courier->answers));
    g_queue_push_tail(&courier->answers, g_memdup2(answer, sizeof *answer));
    g_clear_pointer(&courier->trouble, g_free);
    courier->brought = true;
    if (courier->answers.length == 1)
        eventfd_write(courier->link.descriptor, 1);
    g_mutex_unlock(&courier->lock);
}

void courier_complain(Courier *courier, char *trouble)
{
    g_mutex_lock(&courier->lock);
    g_free(courier->trouble);
    courier->trouble = trouble;
    g_mutex_unlock(&courier->lock);
}

bool courier_wait(Courier *courier, int descriptor, Time longest)
{
    g_mutex_lock(&courier->lock);
    const bool has_call = courier->has_call;
    const bool closing = courier->closing;
    g_mutex_unlock(&courier->lock);
    if (has_call || closing)
        return has_call;
    struct pollfd polls[] = {{courier->bell, POLLIN, 0}, {descriptor, POLLIN, 0}};
    if (poll(polls, G_N_ELEMENTS(polls), (int)(longest / 1000)) > 0 && polls[0].revents)
        drain(courier->bell);
    return true;
}

/* Returns false once the link is closed. */
static bool rest(Courier *courier, Time duration)
{
    const gint64 end = g_get_monotonic_time() + duration;
    g_mutex_lock(&courier->lock);
    while (!courier->closing && g_cond_wait_until(&courier->changed, &courier->lock, end))
        continue;
    const bool open = !courier->closing;
    g_mutex_unlock(&courier->lock);
    return open;
}

static void *run(void *data)
{
    Courier *courier = data;
    Time retry = 0;
    while (rest(courier, retry)) {
        courier->brought = false;
        courier_complain(courier, courier->trip(courier, courier->state));
        retry = courier->brought ? FIRST_RETRY : CLAMP(2 * retry, FIRST_RETRY, LAST_RETRY);
    }
    g_mutex_lock(&courier->lock);
    courier->ended = true;
    g_cond_broadcast(&courier->changed);
    g_mutex_unlock(&courier->lock);
    g_atomic_rc_box_release_full(courier, clear);
    return NULL;
}

static void send_call(Link *link, const Call *call)
{
    Courier *courier = (Courier *)link;
    g_mutex_lock(&courier->lock);
    hold(&courier->call, call);
    courier->has_call = true;
    g_mutex_unlock(&courier->lock);
    eventfd_write(courier->bell, 1);
}

static bool receive(Link *link, Answer *answer)
{
    Courier *courier = (Courier *)link;
    g_mutex_lock(&courier->lock);
    g_autofree Answer *first = g_queue_pop_head(&courier->answers);
    if (first && g_queue_is_empty(&courier->answers))
        drain(link->descriptor);
    g_mutex_unlock(&courier->lock);
    if (first)
        *answer = *first;
    return first != NULL;
}

static char *trouble(Link *link)
{
    Courier *courier = (Courier *)link;
    g_mutex_lock(&courier->lock);
    char *text = g_strdup(courier->trouble);
    g_mutex_unlock(&courier->lock);
    return text;
}

static void close_link(Link *link)
{
    Courier *courier = (Courier *)link;
    const gint64 end = g_get_monotonic_time() + CLOSING_TIME;
    g_mutex_lock(&courier->lock);
    courier->closing = true;
    eventfd_write(courier->bell, 1);
    g_cond_broadcast(&courier->changed);
    while (!courier->ended && g_cond_wait_until(&courier->changed, &courier->lock, end))
        continue;
    const bool ended = courier->ended;
    courier->has_call = false;
    g_mutex_unlock(&courier->lock);
    if (ended)
        g_thread_join(courier->thread);
    else
        g_thread_unref(courier->thread);
    g_atomic_rc_box_release_full(courier, clear);
}

Link *courier_start(Trip trip, void *state, GDestroyNotify free_state, GError **error)
{
    static const LinkTable table = {send_call, receive, trouble, close_link};
    Courier *courier = g_atomic_rc_box_new0(Courier);
    courier->link = (Link){&table, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    courier->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    courier->trouble = g_strdup("it has not let takt connect yet");
    courier->trip = trip;
    courier->state = state;
    courier->free_state = free_state;
    g_mutex_init(&courier->lock);
    g_cond_init(&courier->changed);
    if (courier->link.descriptor < 0 || courier->bell < 0) {
        g_set_error_literal(error, TAKT_ERROR, STATUS_FAILED, g_strerror(errno));
        g_atomic_rc_box_release_full(courier, clear);
        return NULL;
    }
    courier->thread = thread_new_deaf("link", run, g_atomic_rc_box_acquire(courier));
    return &courier->link;
}
