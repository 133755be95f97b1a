#include "cluster/join/joiner.h"

#include "cluster/crew/headroom.h"
#include "cluster/join/guest.h"
#include "error.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum {
    TICK_MS = 200,
    PATIENCE_BEFORE_WELCOME_MS = 1000,
    FALSE_START_LIMIT = 10,
    PARTING_MS = 1000,
};

/* One worker after another. */
typedef struct {
    pid_t pid; /* 0 once the line has ended */
    Visit *visit;
    unsigned false_starts;
    int64_t frozen_ms;
    bool killed_frozen;
} Lineage;

typedef struct {
    const JoinOptions *options;
    Lineage *lineages;
    uint32_t living;
    bool over;
    GError *failure; /* the first */
} Joiner;

static void give_up(Joiner *joiner, const char *cause)
{
    if (!joiner->failure)
        joiner->failure = g_error_new_literal(TAKT_ERROR, STATUS_FAILED, cause);
}

static void begin_visit(Joiner *joiner, Lineage *lineage, Takt__Crew__Obituary *predecessor)
{
    Visit *visit = lineage->visit;
    bool follows_another = visit->follows_another || visit->admitted;
    memset(visit, 0, sizeof *visit);
    visit->follows_another = follows_another;
    visit->patience_ms = PATIENCE_BEFORE_WELCOME_MS;
    pid_t pid = child_fork(&visit->vitals);
    if (pid == 0)
        guest_main(joiner->options, visit, predecessor);
    if (pid < 0) {
        g_autofree char *cause = g_strconcat("cannot fork a worker: ", g_strerror(errno), NULL);
        give_up(joiner, cause);
    }
    *lineage = (Lineage){.pid = MAX(pid, 0), .visit = visit, .false_starts = lineage->false_starts};
    joiner->living += pid > 0;
}

static char *cause_of_end(const Lineage *lineage, int status)
{
    if (lineage->visit->end == VISIT_CUT_OFF)
        return g_strdup("was cut off");
    return lineage->killed_frozen ? g_strdup("was frozen") : child_fate(status);
}

static void end_visit(Joiner *joiner, Lineage *lineage, int status)
{
    const Visit *visit = lineage->visit;
    lineage->pid = 0;
    joiner->living--;
    joiner->over |= visit->end == VISIT_OVER;
    if (visit->end == VISIT_FAILED)
        give_up(joiner, visit->failure);
    if (joiner->over || visit->end == VISIT_FAILED)
        return;

    g_autofree char *cause = cause_of_end(lineage, status);
    g_autofree char *last_words = g_strdup(visit->vitals.last_words);
    lineage->false_starts = visit->ready ? 0 : lineage->false_starts + (visit->ticket != 0);
    if (lineage->false_starts == FALSE_START_LIMIT) {
        g_autofree char *text = g_strdup_printf("a worker %s each time it loaded the model", cause);
        give_up(joiner, text);
        return;
    }
    if (!joiner->options->quiet)
        g_printerr("takt: a worker %s; joining again\n", cause);
    if (!visit->ready)
        uplink_flush(); /* whatever is wrong, do not fork in a tight loop */
    Takt__Crew__Obituary obituary = TAKT__CREW__OBITUARY__INIT;
    obituary.ticket = visit->ticket;
    obituary.cause = cause;
    obituary.last_words = last_words;
    begin_visit(joiner, lineage, &obituary);
}

static void bury(Joiner *joiner)
{
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        for (uint32_t index = 0; index < joiner->options->workers; index++)
            if (joiner->lineages[index].pid == pid)
                end_visit(joiner, &joiner->lineages[index], status);
}

static void kill_if_frozen(Lineage *lineage)
{
    bool frozen = child_seems_frozen(lineage->pid, &lineage->visit->vitals);
    lineage->frozen_ms = frozen ? lineage->frozen_ms + TICK_MS : 0;
    if (lineage->frozen_ms < lineage->visit->patience_ms)
        return;
    lineage->killed_frozen = true;
    kill(lineage->pid, SIGKILL);
}

static void supervise(Joiner *joiner, const sigset_t *signals)
{
    for (int parting_ms = 0; joiner->living > 0 && parting_ms < PARTING_MS;) {
        int number = sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = TICK_MS * 1000000L});
        if (number == SIGCHLD) {
            bury(joiner);
        } else if (number > 0) {
            give_up(joiner, "interrupted; the run goes on without this host");
            return;
        } else if (errno == EAGAIN) {
            parting_ms += joiner->over ? TICK_MS : 0;
            for (uint32_t index = 0; index < joiner->options->workers; index++)
                if (joiner->lineages[index].pid)
                    kill_if_frozen(&joiner->lineages[index]);
        }
    }
}

bool joiner_run(const JoinOptions *options, GError **error)
{
    uint32_t count = options->workers;
    if (!headroom_claim(count, count, error))
        return false;
    Visit *visits = shared_memory_new(count * sizeof(Visit));
    if (!visits) {
        g_set_error(error, TAKT_ERROR, STATUS_FAILED, "cannot join: %s", g_strerror(errno));
        return false;
    }
    const sigset_t signals = child_block_signals(NULL);
    (void)signal(SIGCHLD, SIG_DFL);

    Lineage *lineages = g_new0(Lineage, count);
    Joiner joiner = {.options = options, .lineages = lineages};
    for (uint32_t index = 0; index < count; index++) {
        lineages[index].visit = &visits[index];
        begin_visit(&joiner, &lineages[index], NULL);
    }
    supervise(&joiner, &signals);
    for (uint32_t index = 0; index < count; index++)
        if (lineages[index].pid && kill(lineages[index].pid, SIGKILL) == 0)
            waitpid(lineages[index].pid, NULL, 0);
    g_free(lineages);
    munmap(visits, count * sizeof(Visit));
    if (joiner.over)
        g_clear_error(&joiner.failure);
    else
        g_propagate_error(error, joiner.failure);
    return joiner.over;
}
