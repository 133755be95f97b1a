#include "cluster/join/uplink.h"

#include "cluster/net/guard.h"
#include "error.h"

#define JOB_ENDPOINT "inproc://job"
#define EVENTS_ENDPOINT "inproc://events"

enum {
    TICK_MS = 50,
    FLUSH_MS = 200,
    SIGNS_IN_PATIENCE = 5,
    CONNECT_MS = 3000,
    DEAD_LINK_MS = 20000,
    BROKEN_HANDSHAKE_LIMIT = 12,
};

typedef struct {
    const JoinOptions *options;
    Visit *visit;
    void *coordinator, *job, *events;
    zmq_msg_t frame;
    int broken_handshakes;
    int64_t waited_ms, silent_ms;
} Uplink;

static bool settle(Visit *visit, VisitEnd end)
{
    VisitEnd open = VISIT_OPEN;
    return atomic_compare_exchange_strong(&visit->end, &open, end);
}

static noreturn void leave(Visit *visit, VisitEnd end)
{
    settle(visit, end);
    child_exit(STATUS_ENDED);
}

noreturn void visit_fail(Visit *visit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (settle(visit, VISIT_FAILED))
        g_vsnprintf(visit->failure, sizeof visit->failure, format, arguments);
    va_end(arguments);
    uplink_flush();
    child_exit(STATUS_FAILED);
}

void uplink_flush(void)
{
    g_usleep(FLUSH_MS * G_TIME_SPAN_MILLISECOND);
}

static bool take(Uplink *uplink, void *socket)
{
    return zmq_msg_recv(&uplink->frame, socket, ZMQ_DONTWAIT) >= 0;
}

static void pass_control_down(Uplink *uplink)
{
    Control *control = control_receive(uplink->coordinator, &uplink->frame, SIZE_MAX);
    if (!control)
        visit_fail(uplink->visit, "the coordinator sent a malformed message");
    if (control_is_sign(control, TAKT__CREW__SIGN__SIGN_DISMISS))
        leave(uplink->visit, VISIT_CUT_OFF);
    bool over = control_is_sign(control, TAKT__CREW__SIGN__SIGN_FAREWELL);
    if (over)
        settle(uplink->visit, VISIT_OVER);
    if (!control_is_sign(control, TAKT__CREW__SIGN__SIGN_ALIVE))
        control_send_packed(uplink->job, &uplink->frame);
    control_free(control);
    if (over) {
        uplink_flush(); /* a job that is not busy ends by itself */
        leave(uplink->visit, VISIT_OVER);
    }
}

static bool pass_down(Uplink *uplink)
{
    if (!take(uplink, uplink->coordinator))
        return false;
    if (control_follows(&uplink->frame))
        pass_control_down(uplink);
    else
        socket_pass(uplink->job, &uplink->frame, 0);
    return true;
}

static void pass_up(Uplink *uplink)
{
    for (bool more = true; more && take(uplink, uplink->job);) {
        more = zmq_msg_more(&uplink->frame);
        socket_pass(uplink->coordinator, &uplink->frame, more ? ZMQ_SNDMORE : 0);
    }
}

static void on_disconnection(Uplink *uplink)
{
    if (uplink->visit->admitted) {
        while (pass_down(uplink)) {
        }
        /* A refusal may be on its way to the job's thread. */
        if (!uplink->visit->ready)
            uplink_flush();
        leave(uplink->visit, VISIT_CUT_OFF);
    }
    /* A server that cannot decrypt the first message hangs up without a word. */
    if (++uplink->broken_handshakes == BROKEN_HANDSHAKE_LIMIT && !uplink->visit->follows_another)
        visit_fail(uplink->visit,
                   "%s hangs up in the handshake: this key is for another coordinator, or that is "
                   "not takt; copy " DEFAULT_PASS ".key from the coordinator's host",
                   uplink->options->endpoint);
}

static void read_event(Uplink *uplink)
{
    uint16_t event = 0;
    if (!take(uplink, uplink->events))
        return;
    memcpy(&event, zmq_msg_data(&uplink->frame), sizeof event);
    socket_receive(uplink->events, &uplink->frame);
    if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED)
        uplink->visit->admitted = true;
    else if (event == ZMQ_EVENT_DISCONNECTED)
        on_disconnection(uplink);
    else
        visit_fail(uplink->visit,
                   "%s does not admit this key; `takt keys` on that host lists those that it does",
                   uplink->options->endpoint);
}

/* Time is counted in ticks, so that a suspension does not use it up. */
static void tick(Uplink *uplink)
{
    if (uplink->visit->admitted) {
        uplink->silent_ms += TICK_MS;
        if (uplink->silent_ms < uplink->visit->patience_ms / SIGNS_IN_PATIENCE)
            return;
        control_send_sign(uplink->coordinator, TAKT__CREW__SIGN__SIGN_ALIVE);
        uplink->silent_ms = 0;
        return;
    }
    uplink->waited_ms += TICK_MS;
    if ((double)uplink->waited_ms >= uplink->options->wait * 1000)
        visit_fail(uplink->visit, "%s no coordinator has answered at %s for %g s",
                   uplink->visit->follows_another ? "the connection was lost, and" : "cannot join:",
                   uplink->options->endpoint, uplink->options->wait);
}

static noreturn void *relay(void *argument)
{
    Uplink *uplink = argument;
    zmq_pollitem_t sources[] = {{.socket = uplink->job, .events = ZMQ_POLLIN},
                                {.socket = uplink->coordinator, .events = ZMQ_POLLIN},
                                {.socket = uplink->events, .events = ZMQ_POLLIN}};
    int64_t ticked_at = g_get_monotonic_time();
    while (true) {
        zmq_poll(sources, G_N_ELEMENTS(sources), TICK_MS);
        if (sources[0].revents)
            pass_up(uplink);
        if (sources[1].revents)
            pass_down(uplink);
        if (sources[2].revents)
            read_event(uplink);
        int64_t now = g_get_monotonic_time();
        if (now - ticked_at >= TICK_MS * G_TIME_SPAN_MILLISECOND) {
            ticked_at = now;
            tick(uplink);
        }
    }
}

static void *open_pair(void *context, int (*attach)(void *, const char *), const char *endpoint)
{
    void *socket = socket_open(context, ZMQ_PAIR);
    socket_set(socket, ZMQ_RCVHWM, 0);
    attach(socket, endpoint);
    return socket;
}

void *uplink_open(const JoinOptions *options, Visit *visit)
{
    void *context = zmq_ctx_new();
    Uplink *uplink = g_new(Uplink, 1);
    *uplink = (Uplink){.options = options,
                       .visit = visit,
                       .coordinator = socket_open(context, ZMQ_DEALER),
                       .job = open_pair(context, zmq_bind, JOB_ENDPOINT)};
    zmq_msg_init(&uplink->frame);
    zmq_socket_monitor(uplink->coordinator, EVENTS_ENDPOINT,
                       ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH |
                           ZMQ_EVENT_DISCONNECTED);
    uplink->events = open_pair(context, zmq_connect, EVENTS_ENDPOINT);
    socket_face_network(uplink->coordinator);
    /* The kernel of a suspended coordinator still acknowledges, so this finds only a dead link. */
    socket_set(uplink->coordinator, ZMQ_TCP_MAXRT, DEAD_LINK_MS);
    socket_set(uplink->coordinator, ZMQ_CONNECT_TIMEOUT, CONNECT_MS);
    g_autoptr(GError) error = NULL;
    if (!guard_connect(&options->pass, uplink->coordinator, options->endpoint, &error))
        visit_fail(visit, "%s", error->message);
    void *socket = open_pair(context, zmq_connect, JOB_ENDPOINT);
    g_thread_unref(thread_new_deaf("takt-uplink", relay, uplink));
    return socket;
}
