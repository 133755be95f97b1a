#include "cluster/crew/roster.h"

/* The routing ids that ZeroMQ makes up are a zero byte and a counter. */
enum { ROUTING_ID_SIZE = 1 + sizeof(Line) };

bool roster_address(Crew *crew, Line line)
{
    unsigned char id[ROUTING_ID_SIZE] = {0};
    memcpy(id + 1, &line, sizeof line);
    return socket_send(crew->router, id, sizeof id, ZMQ_SNDMORE);
}

bool roster_read_line(zmq_msg_t *frame, Line *line)
{
    const unsigned char *id = zmq_msg_data(frame);
    if (zmq_msg_size(frame) != ROUTING_ID_SIZE || id[0] != 0)
        return false;
    memcpy(line, id + 1, sizeof *line);
    return true;
}

bool roster_send_sign(Crew *crew, Line line, Sign sign)
{
    if (!roster_address(crew, line))
        return false;
    control_send_sign(crew->router, sign);
    return true;
}

void roster_notice(const Crew *crew, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (crew->options.notice)
        crew->options.notice(crew->options.context, text);
}

void seat_assign(Crew *crew, Seat *seat, bool joined)
{
    seat->state = SEAT_STARTING;
    seat->joined = joined;
    seat->ticket = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    seat->alive_at = seat->checked_at = crew->awake_ms;
    if (!joined)
        crew->forker.berths[seat_index(crew, seat)].wanted = seat->ticket;
}

void seat_connect(Crew *crew, Seat *seat, Line line)
{
    seat->connected = true;
    seat->line = line;
    g_hash_table_insert(crew->seat_by_line, GUINT_TO_POINTER(line), seat);
}

void seat_begin_work(Crew *crew, Seat *seat)
{
    seat->state = SEAT_WORKING;
    seat->has_begun = true;
    seat->false_starts = 0;
    crew->awaited--;
}

void seat_fail(Crew *crew, Seat *seat, char *cause, int delay_ms)
{
    if (seat->state != SEAT_STARTING && seat->state != SEAT_WORKING) {
        g_free(cause);
        return;
    }
    seat->state = SEAT_FAILING;
    seat->cause = cause;
    seat->report_at = crew->awake_ms + delay_ms;
    crew->failing++;
}

void seat_drop(Crew *crew, Seat *seat)
{
    if (seat->state == SEAT_FAILING)
        crew->failing--;
    seat->state = SEAT_LOST;
    if (seat->connected && seat->joined)
        roster_send_sign(crew, seat->line, TAKT__CREW__SIGN__SIGN_DISMISS);
    if (seat->connected)
        g_hash_table_remove(crew->seat_by_line, GUINT_TO_POINTER(seat->line));
    seat->connected = false;
    if (atomic_exchange(&crew->forker.berths[seat_index(crew, seat)].wanted, 0))
        forker_poke(&crew->forker);
}

void seat_vacate(Crew *crew, Seat *seat)
{
    seat_drop(crew, seat);
    crew->awaited += seat->has_begun;
    seat_clear(seat);
}

void seat_clear(Seat *seat)
{
    g_clear_pointer(&seat->pieces, g_byte_array_unref);
    g_free(seat->host);
    g_free(seat->cause);
    g_free(seat->last_words);
    *seat = (Seat){.false_starts = seat->false_starts};
}
