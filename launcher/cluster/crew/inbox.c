#include "cluster/crew/inbox.h"

#include "cluster/crew/liveness.h"
#include "cluster/crew/lobby.h"
#include "cluster/crew/pieces.h"

enum { HELLO_SIZE_LIMIT = 1 << 16 };

typedef struct {
    Seat *sender;
    zmq_msg_t frame;
} Held;

static void greet(Crew *crew, Line line, const Hello *hello)
{
    /* Only the guard's connections have this property. */
    if (crew->lobby && zmq_msg_gets(&crew->frame, "User-Id")) {
        lobby_greet(crew, line, hello);
        return;
    }
    Seat *seat = hello->index < crew->options.worker_count ? &crew->seats[hello->index] : NULL;
    if (!seat || seat->state != SEAT_STARTING || seat->joined || seat->ticket != hello->ticket)
        return;
    seat_connect(crew, seat, line);
    seat->pid = (int)hello->pid;
    seat_begin_work(crew, seat);
}

static void obey(Crew *crew, Seat *seat, const Control *control)
{
    if (control_is_sign(control, TAKT__CREW__SIGN__SIGN_RESTART) && seat->restarts_pending) {
        seat->restarts_pending--;
    } else if (control_is_sign(control, TAKT__CREW__SIGN__SIGN_READY) &&
               seat->state == SEAT_STARTING) {
        seat_begin_work(crew, seat);
    } else if (control && control->kind_case == TAKT__CREW__CONTROL__KIND_REFUSAL) {
        g_autofree char *reason = control_printable(control->refusal->reason);
        seat_fail(crew, seat, g_strconcat("declined: ", reason, NULL), 0);
    } else if (!control_is_sign(control, TAKT__CREW__SIGN__SIGN_ALIVE) &&
               !pieces_add(&seat->pieces, control)) {
        seat_fail(crew, seat, g_strdup("sent a malformed message"), 0);
    }
}

static void read_control(Crew *crew, const Line *line, Seat *seat)
{
    Control *control =
        control_receive(crew->router, &crew->frame, seat ? MESSAGE_SIZE_LIMIT : HELLO_SIZE_LIMIT);
    if (seat)
        obey(crew, seat, control);
    else if (line && control && control->kind_case == TAKT__CREW__CONTROL__KIND_HELLO)
        greet(crew, *line, control->hello);
    control_free(control);
}

static bool read_message(Crew *crew, int timeout_ms, Seat **sender)
{
    if (timeout_ms != crew->router_timeout_ms)
        socket_set(crew->router, ZMQ_RCVTIMEO, timeout_ms);
    crew->router_timeout_ms = timeout_ms;
    if (zmq_msg_recv(&crew->frame, crew->router, 0) < 0)
        return false;
    Line line = 0;
    bool named = roster_read_line(&crew->frame, &line);
    Seat *seat = named ? g_hash_table_lookup(crew->seat_by_line, GUINT_TO_POINTER(line)) : NULL;
    if (seat)
        seat->heard = true;
    socket_receive(crew->router, &crew->frame);
    if (control_follows(&crew->frame)) {
        read_control(crew, named ? &line : NULL, seat);
    } else if (seat) {
        pieces_join(&seat->pieces, &crew->frame);
        if (!seat->restarts_pending && seat->has_begun)
            *sender = seat;
    }
    return true;
}

bool inbox_read(Crew *crew, int timeout_ms, Seat **sender)
{
    Held *held = crew->held.length ? g_queue_pop_head(&crew->held) : NULL;
    if (!held)
        return read_message(crew, timeout_ms, sender);
    *sender = held->sender;
    zmq_msg_move(&crew->frame, &held->frame);
    g_free(held);
    return true;
}

void inbox_read_and_hold(Crew *crew, int timeout_ms)
{
    Seat *sender = NULL;
    if (!read_message(crew, timeout_ms, &sender) || !sender)
        return;
    Held *held = g_new(Held, 1);
    held->sender = sender;
    zmq_msg_init(&held->frame);
    zmq_msg_move(&held->frame, &crew->frame);
    g_queue_push_tail(&crew->held, held);
}

void inbox_discard_held(Crew *crew)
{
    for (Held *held = NULL; (held = g_queue_pop_head(&crew->held));) {
        zmq_msg_close(&held->frame);
        g_free(held);
    }
}
