#include "cluster/crew/liveness.h"

#include <time.h>

enum {
    LONGEST_STEP_MS = 3 * LIVENESS_PERIOD_MS,
    OBITUARY_WAIT_MS = 1000,
    CHECKS_IN_PATIENCE = 5,
};

void liveness_note_cut(Crew *crew, Seat *seat)
{
    seat_fail(crew, seat, g_strdup("was cut off"), OBITUARY_WAIT_MS);
}

void liveness_note_death(Crew *crew, Seat *seat, const char *cause, const char *last_words)
{
    seat_fail(crew, seat, NULL, LIVENESS_PERIOD_MS);
    if (seat->state != SEAT_FAILING)
        return;
    seat->report_at = MIN(seat->report_at, crew->awake_ms + LIVENESS_PERIOD_MS);
    g_free(seat->cause);
    g_free(seat->last_words);
    seat->cause = control_printable(cause);
    seat->last_words = last_words[0] ? control_printable(last_words) : NULL;
}

static bool is_due_for_check(Crew *crew, Seat *seat)
{
    if (seat->heard)
        seat->alive_at = seat->checked_at = crew->awake_ms;
    seat->heard = false;
    if (crew->awake_ms - seat->checked_at < crew->patience_ms / CHECKS_IN_PATIENCE)
        return false;
    seat->checked_at = crew->awake_ms;
    return true;
}

static void lose_if_overdue(Crew *crew, Seat *seat, const char *state)
{
    if (crew->awake_ms - seat->alive_at >= crew->patience_ms)
        seat_fail(crew, seat,
                  g_strdup_printf("has been %s for %g s", state, (double)crew->patience_ms / 1000),
                  0);
}

static void watch_forked(Crew *crew, Seat *seat)
{
    Berth *berth = &crew->forker.berths[seat_index(crew, seat)];
    if (berth->ended == seat->ticket) {
        g_autofree char *cause = berth->fork_error ? g_strdup_printf("could not be forked (%s)",
                                                                     g_strerror(berth->fork_error))
                                                   : child_fate(berth->status);
        liveness_note_death(crew, seat, cause, berth->vitals.last_words);
    } else if (is_due_for_check(crew, seat)) {
        if (berth->born == seat->ticket && child_seems_frozen(berth->pid, &berth->vitals))
            lose_if_overdue(crew, seat, "frozen");
        else
            seat->alive_at = crew->awake_ms;
    }
}

/* A worker that has joined gives signs of life from a thread of its own, however busy it is. */
static void watch_joined(Crew *crew, Seat *seat)
{
    if (!is_due_for_check(crew, seat))
        return;
    if (roster_send_sign(crew, seat->line, TAKT__CREW__SIGN__SIGN_ALIVE))
        lose_if_overdue(crew, seat, "silent");
    else
        liveness_note_cut(crew, seat);
}

static void watch_seats(Crew *crew)
{
    bool forker_lives = forker_check(&crew->forker);
    for (uint32_t index = 0; index < crew->options.worker_count; index++) {
        Seat *seat = &crew->seats[index];
        if (seat->state == SEAT_VACANT || seat->state == SEAT_LOST)
            continue;
        if (seat->joined)
            watch_joined(crew, seat);
        else if (forker_lives)
            watch_forked(crew, seat);
        else
            liveness_note_death(crew, seat, "was killed with its parent process", "");
    }
}

int64_t liveness_check(Crew *crew)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    int64_t now_ms = time.tv_sec * 1000 + time.tv_nsec / 1000000;
    int64_t step_ms = now_ms - crew->watched_at_ms;
    if (step_ms >= LIVENESS_PERIOD_MS / 2) {
        crew->awake_ms += MIN(step_ms, LONGEST_STEP_MS);
        crew->watched_at_ms = now_ms;
        watch_seats(crew);
    }
    return now_ms;
}
