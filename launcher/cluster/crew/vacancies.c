#include "cluster/crew/vacancies.h"

#include "cluster/crew/inbox.h"
#include "cluster/crew/liveness.h"
#include "cluster/crew/lobby.h"
#include "cluster/crew/slurm.h"
#include "error.h"

#include <signal.h>

enum {
    FALSE_START_LIMIT = 3,
    REJOIN_WAIT_MS = 1500,
    REMINDER_MS = 10000,
    STANDSTILL_MS = 60000,
    SLURM_WAIT_MS = 120000,
};

typedef struct {
    Crew *crew;
    bool first;
    uint32_t awaited;
    int64_t began_at, remind_at, advanced_at; /* by Crew.awake_ms */
} Search;

static bool clear_false_start(Crew *crew, Seat *seat, GError **error)
{
    if (seat->state != SEAT_FAILING || seat->has_begun)
        return true;
    if (seat->joined) {
        roster_notice(crew, "a worker on %s %s", seat->host, seat->cause);
    } else if (++seat->false_starts >= FALSE_START_LIMIT) {
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "cannot start %u workers: worker %u %s; if the system is short of processes "
                    "or memory, share the actors among fewer with --processes N",
                    crew->options.worker_count, seat_index(crew, seat) + 1, seat->cause);
        return false;
    }
    seat_vacate(crew, seat);
    return true;
}

/* A run that has begun does not wait long for another host: a forked worker stands in. */
static bool is_left_to_guests(const Search *search, Seat *seat)
{
    Crew *crew = search->crew;
    if (!seat_is_for_guests(crew, seat))
        return false;
    if (lobby_fill(crew, seat) || search->first ||
        crew->awake_ms - search->began_at < REJOIN_WAIT_MS)
        return true;
    roster_notice(crew, "no worker has joined in place of worker %u, so it now runs on this host",
                  seat_index(crew, seat) + 1);
    return false;
}

static bool prepare_to_fork(Crew *crew, GError **error)
{
    /* Forking from a launcher that has threads is the last resort, for a forker that was killed. */
    return (crew->forker.pid || forker_start(&crew->forker, error)) &&
           forker_open_door(&crew->forker, crew->router, error);
}

static bool fill_seats(const Search *search, GError **error)
{
    Crew *crew = search->crew;
    bool connecting = false;
    for (uint32_t index = 0; index < crew->options.worker_count; index++) {
        Seat *seat = &crew->seats[index];
        if (!clear_false_start(crew, seat, error))
            return false;
        if (seat->state == SEAT_VACANT && !is_left_to_guests(search, seat)) {
            if (!prepare_to_fork(crew, error))
                return false;
            seat_assign(crew, seat, false);
        }
        connecting |= seat->state == SEAT_STARTING && !seat->joined;
    }
    if (connecting)
        forker_poke(&crew->forker);
    else
        forker_close_door(&crew->forker);
    return true;
}

static uint32_t count_missing_guests(const Crew *crew)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < crew->options.worker_count; index++) {
        const Seat *seat = &crew->seats[index];
        count += !seat->has_begun && seat_is_for_guests(crew, seat);
    }
    return count;
}

static bool is_interrupted(void)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM);
}

static bool check_srun(const Search *search, uint32_t missing, GError **error)
{
    Crew *crew = search->crew;
    g_autofree char *fate = slurm_check(&crew->lobby->srun);
    if (!fate && crew->awake_ms - search->began_at < SLURM_WAIT_MS)
        return true;
    g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                "srun %s, and %u of %u workers have not joined; every node must have takt at the "
                "same path and reach %s; --local keeps the workers here",
                fate ? fate : "has had two minutes", missing, crew->quota, crew->lobby->endpoint);
    return false;
}

/* The first wait for other hosts has no end of its own, so it says why, and can be interrupted. */
static bool keep_waiting(Search *search, GError **error)
{
    Crew *crew = search->crew;
    uint32_t missing = count_missing_guests(crew);
    if (is_interrupted()) {
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "interrupted while %u of %u workers had not joined", missing, crew->quota);
        return false;
    }
    if (missing && crew->awake_ms >= search->remind_at) {
        search->remind_at = crew->awake_ms + REMINDER_MS;
        roster_notice(
            crew, "waiting for %u %s: %s %s", missing, missing == 1 ? "worker" : "workers",
            crew->lobby->srun ? "srun is to bring them to" : "takt join", crew->lobby->endpoint);
    }
    return !crew->lobby->srun || check_srun(search, missing, error);
}

/* Workers that live but cannot connect, say because something has removed the socket file. */
static bool check_advance(Search *search, GError **error)
{
    Crew *crew = search->crew;
    if (search->awaited != crew->awaited || !crew->forker.socket_path)
        search->advanced_at = crew->awake_ms;
    search->awaited = crew->awaited;
    if (crew->awake_ms - search->advanced_at < STANDSTILL_MS)
        return true;
    g_set_error(error, TAKT_ERROR, STATUS_FAILED, "for a minute, no worker has connected to %s",
                crew->forker.socket_path);
    return false;
}

static bool wait_for_all(Search *search, GError **error)
{
    Crew *crew = search->crew;
    int64_t filled_at = -1;
    while (crew->awaited > 0) {
        liveness_check(crew);
        if (filled_at != crew->awake_ms) {
            filled_at = crew->awake_ms;
            if (!fill_seats(search, error) || !check_advance(search, error) ||
                (search->first && crew->lobby && !keep_waiting(search, error)))
                return false;
        }
        inbox_read_and_hold(crew, LIVENESS_PERIOD_MS / 2);
    }
    return true;
}

bool vacancies_fill(Crew *crew, bool first, GError **error)
{
    sigset_t interrupts;
    sigset_t before;
    sigemptyset(&interrupts);
    if (first && crew->lobby) {
        /* Held back, so that keep_waiting sees them whoever handles them. */
        sigaddset(&interrupts, SIGINT);
        sigaddset(&interrupts, SIGTERM);
    }
    pthread_sigmask(SIG_BLOCK, &interrupts, &before);
    liveness_check(crew);
    Search search = {
        .crew = crew, .first = first, .began_at = crew->awake_ms, .remind_at = crew->awake_ms};
    if (crew->lobby && crew->lobby->srun)
        search.remind_at += REMINDER_MS;
    bool complete = wait_for_all(&search, error);
    forker_close_door(&crew->forker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return complete;
}
