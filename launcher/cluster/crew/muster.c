#include "cluster/crew/muster.h"

#include "cluster/crew/post.h"
#include "cluster/crew/watch.h"
#include "error.h"

enum { FALSE_START_LIMIT = 3 };

static bool clear_false_start(Crew *crew, Seat *seat, GError **error)
{
    if (seat->state != SEAT_FAILING || seat->has_begun)
        return true;
    if (!seat->joined && ++seat->false_starts >= FALSE_START_LIMIT) {
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "cannot start %u workers: worker %u %s; if the system is short of processes "
                    "or memory, share the actors among fewer with --processes N",
                    crew->options.worker_count, seat_index(crew, seat) + 1, seat->cause);
        return false;
    }
    seat_vacate(crew, seat);
    return true;
}

static bool prepare_to_fork(Crew *crew, GError **error)
{
    /* Forking from a launcher that has threads is the last resort, for a keeper that was killed. */
    return (crew->keeper.pid || keeper_start(&crew->keeper, error)) &&
           keeper_open_door(&crew->keeper, crew->router, error);
}

static bool fill_seats(Crew *crew, GError **error)
{
    bool forks = false;
    for (uint32_t index = 0; index < crew->options.worker_count; index++) {
        Seat *seat = &crew->seats[index];
        if (!clear_false_start(crew, seat, error))
            return false;
        if (seat->state != SEAT_VACANT)
            continue;
        if (!forks && !prepare_to_fork(crew, error))
            return false;
        forks = true;
        seat_assign(crew, seat, false);
    }
    if (forks)
        keeper_poke(&crew->keeper);
    return true;
}

bool muster_crew(Crew *crew, GError **error)
{
    bool sound = true;
    int64_t filled_at = -1;
    while (sound && crew->awaited > 0) {
        watch_crew(crew);
        if (filled_at != crew->awake_ms)
            sound = fill_seats(crew, error);
        filled_at = crew->awake_ms;
        if (sound)
            post_read_and_hold(crew, WATCH_PERIOD_MS);
    }
    keeper_close_door(&crew->keeper);
    return sound;
}
