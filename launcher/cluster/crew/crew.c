#include "cluster/crew/crew.h"

#include "cluster/crew/headroom.h"
#include "cluster/crew/inbox.h"
#include "cluster/crew/liveness.h"
#include "cluster/crew/lobby.h"
#include "cluster/crew/pieces.h"
#include "cluster/crew/slurm.h"
#include "cluster/crew/tether.h"
#include "cluster/crew/vacancies.h"
#include "error.h"
#include "model/bounds.h"

#include <errno.h>

enum { DEFAULT_PATIENCE_MS = 5000, LEAST_PATIENCE_MS = 2 * LIVENESS_PERIOD_MS };

static int64_t patience_ms(const HostOptions *hosts)
{
    if (hosts->patience > 0)
        return (int64_t)CLAMP(hosts->patience * 1000, LEAST_PATIENCE_MS, INT_MAX);
    return DEFAULT_PATIENCE_MS;
}

static bool open_router(Crew *crew, GError **error)
{
    crew->context = zmq_ctx_new();
    crew->router = socket_open(crew->context, ZMQ_ROUTER);
    if (!crew->router) {
        g_set_error(error, TAKT_ERROR, STATUS_FAILED, "cannot open a socket: %s",
                    zmq_strerror(errno));
        return false;
    }
    socket_set(crew->router, ZMQ_ROUTER_MANDATORY, 1);
    socket_set(crew->router, ZMQ_BACKLOG, LIMIT_WORKERS);
    return true;
}

Crew *crew_start(const CrewOptions *options, GError **error)
{
    uint32_t count = options->worker_count;
    uint32_t quota = lobby_quota(&options->hosts, count);
    if (options->hosts.remote && !quota) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "--remote needs --listen, which says where the workers join");
        return NULL;
    }
    if (!headroom_claim(count, count - quota, error))
        return NULL;
    Crew *crew = g_new(Crew, 1);
    *crew = (Crew){
        .options = *options,
        .patience_ms = patience_ms(&options->hosts),
        .router_timeout_ms = -1,
        .seats = g_new0(Seat, count),
        .seat_by_line = g_hash_table_new(NULL, NULL),
        .forker = {.count = count, .main = tether_forked_main, .context = &crew->options},
        .quota = quota,
        .awaited = count,
    };
    zmq_msg_init(&crew->frame);
    if (forker_start(&crew->forker, error) && open_router(crew, error) &&
        (!quota || lobby_open(crew, error)) && vacancies_fill(crew, true, error))
        return crew;
    crew_stop(crew);
    return NULL;
}

void crew_stop(Crew *crew)
{
    if (!crew)
        return;
    for (uint32_t index = 0; index < crew->options.worker_count; index++) {
        Seat *seat = &crew->seats[index];
        if (seat->connected)
            roster_send_sign(crew, seat->line, TAKT__CREW__SIGN__SIGN_FAREWELL);
        seat_clear(seat);
    }
    if (crew->lobby)
        lobby_close(crew);
    forker_stop(&crew->forker);
    inbox_discard_held(crew);
    zmq_msg_close(&crew->frame);
    zmq_close(crew->router);
    context_close(crew->context);
    lobby_free(crew->lobby);
    g_hash_table_unref(crew->seat_by_line);
    g_free(crew->seats);
    g_free(crew);
}

bool crew_replace(Crew *crew, GError **error)
{
    for (uint32_t index = 0; index < crew->options.worker_count; index++)
        if (crew->seats[index].state == SEAT_LOST)
            seat_vacate(crew, &crew->seats[index]);
    return vacancies_fill(crew, false, error);
}

bool crew_restart(Crew *crew, GError **error)
{
    inbox_discard_held(crew);
    for (uint32_t index = 0; index < crew->options.worker_count; index++) {
        Seat *seat = &crew->seats[index];
        if (seat->state == SEAT_WORKING &&
            roster_send_sign(crew, seat->line, TAKT__CREW__SIGN__SIGN_RESTART))
            seat->restarts_pending++;
        else
            seat_drop(crew, seat);
    }
    return crew_replace(crew, error);
}

void crew_send(Crew *crew, uint32_t worker, const void *bytes, size_t size)
{
    Seat *seat = &crew->seats[worker];
    if (seat->state != SEAT_WORKING)
        return;
    while (roster_address(crew, seat->line))
        if (!pieces_send_next(crew->router, &bytes, &size))
            return;
    liveness_note_cut(crew, seat);
}

static Seat *next_loss(Crew *crew)
{
    for (uint32_t index = 0; crew->failing && index < crew->options.worker_count; index++) {
        Seat *seat = &crew->seats[index];
        if (seat->state == SEAT_FAILING && seat->report_at <= crew->awake_ms)
            return seat;
    }
    return NULL;
}

CrewNews crew_receive(Crew *crew, int timeout_ms)
{
    int64_t deadline = liveness_check(crew) + timeout_ms;
    for (int64_t left = timeout_ms;; left = deadline - liveness_check(crew)) {
        Seat *seat = crew->held.length ? NULL : next_loss(crew);
        if (seat) {
            seat_drop(crew, seat);
            return (CrewNews){.kind = CREW_LOST,
                              .worker = seat_index(crew, seat),
                              .cause = seat->cause,
                              .last_words = seat->last_words};
        }
        bool came = inbox_read(crew, (int)CLAMP(left, 0, LIVENESS_PERIOD_MS), &seat);
        if (seat)
            return (CrewNews){.kind = CREW_MESSAGE,
                              .worker = seat_index(crew, seat),
                              .bytes = zmq_msg_data(&crew->frame),
                              .size = zmq_msg_size(&crew->frame)};
        if (came ? left < -LIVENESS_PERIOD_MS : errno == EINTR || left <= LIVENESS_PERIOD_MS)
            return (CrewNews){.kind = CREW_NOTHING};
    }
}

int crew_pid(const Crew *crew, uint32_t worker)
{
    return crew->seats[worker].pid;
}

const char *crew_host(const Crew *crew, uint32_t worker)
{
    return crew->seats[worker].host ? crew->seats[worker].host : g_get_host_name();
}

uint32_t crew_offered(const HostOptions *hosts)
{
    if (hosts->listen || hosts->remote)
        return hosts->remote;
    return hosts->local ? 0 : slurm_processors();
}
