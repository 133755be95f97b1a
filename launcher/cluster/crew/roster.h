/* Who is in the crew, and in what state. Shared by the files that make up the crew. */
#ifndef TAKT_CREW_ROSTER_H
#define TAKT_CREW_ROSTER_H

#include "cluster/crew/control.h"
#include "cluster/crew/crew.h"
#include "cluster/crew/forker.h"

/* The router's name for one connection. A worker that reconnects gets another, so a connection
 * that may have dropped messages is never mistaken for a sound one. */
typedef uint32_t Line;

typedef enum {
    SEAT_VACANT,
    SEAT_STARTING,
    SEAT_WORKING,
    SEAT_FAILING, /* has a cause, but its last messages may still come */
    SEAT_LOST,    /* and reported */
} SeatState;

/* One worker's place in the crew, which one process after another may fill. */
typedef struct {
    SeatState state;
    bool connected, has_begun, heard;
    bool joined; /* over TCP; else it was forked */
    Line line;
    uint32_t restarts_pending; /* until it has confirmed them, its messages are stale */
    uint32_t false_starts;
    GByteArray *pieces; /* of the message that is coming, or NULL */
    uint64_t ticket;
    int pid;
    char *host, *cause, *last_words;
    /* By Crew.awake_ms. */
    int64_t alive_at, checked_at, report_at;
} Seat;

typedef struct Lobby Lobby;

struct Crew {
    CrewOptions options;
    int64_t patience_ms;
    void *context, *router;
    int router_timeout_ms;
    zmq_msg_t frame;

    Seat *seats;
    GHashTable *seat_by_line;
    Forker forker;
    uint32_t quota; /* the last so many seats are for workers that join */
    Lobby *lobby;   /* NULL if nobody may join */

    GQueue held;      /* the job's messages that came while the crew waited for a worker */
    uint32_t failing; /* seats in that state */
    uint32_t awaited; /* seats whose worker has not begun */

    /* A clock that stands still while the launcher is suspended or busy elsewhere, so that nobody
     * is blamed for that silence. */
    int64_t awake_ms;
    int64_t watched_at_ms;
};

static inline uint32_t seat_index(const Crew *crew, const Seat *seat)
{
    return (uint32_t)(seat - crew->seats);
}

static inline bool seat_is_for_guests(const Crew *crew, const Seat *seat)
{
    return seat_index(crew, seat) >= crew->options.worker_count - crew->quota;
}

/* Begins a message on the router. False if that connection is gone. */
bool roster_address(Crew *crew, Line line);
/* Reads the first frame of a message as a line. */
bool roster_read_line(zmq_msg_t *frame, Line *line);
bool roster_send_sign(Crew *crew, Line line, Sign sign);
void roster_notice(const Crew *crew, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives a vacant seat a new ticket. */
void seat_assign(Crew *crew, Seat *seat, bool joined);
void seat_connect(Crew *crew, Seat *seat, Line line);
void seat_begin_work(Crew *crew, Seat *seat);
/* Takes the cause. The loss is reported after `delay_ms`; only the first cause counts. */
void seat_fail(Crew *crew, Seat *seat, char *cause, int delay_ms);
/* Hears no more from the worker, and ends or dismisses it. */
void seat_drop(Crew *crew, Seat *seat);
void seat_vacate(Crew *crew, Seat *seat);
void seat_clear(Seat *seat);

#endif
