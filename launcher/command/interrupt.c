#include "command/interrupt.h"

#include <signal.h>
#include <stdbool.h>
#include <time.h>

enum { SHELL_SIGNAL_BASE = 128, ECHO_MS = 1000 };

static atomic_bool interrupted;
static atomic_int first_signal;
static atomic_llong first_ms;

static void on_signal(int number)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    /* timeout(1) signals the process and then its group, which is not a user who insists. */
    if (!interrupted) {
        first_signal = number;
        first_ms = now_ms;
        interrupted = true;
    } else if (now_ms - first_ms >= ECHO_MS) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    }
}

const atomic_bool *interrupt_catch(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction before;
        sigaction(endings[i], &action, &before);
        if (endings[i] == SIGHUP && before.sa_handler == SIG_IGN)
            sigaction(SIGHUP, &before, NULL); /* under nohup */
    }
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    return &interrupted;
}

void interrupt_take_blame(GError *error)
{
    if (interrupted)
        error->code = interrupt_status();
}

int interrupt_status(void)
{
    return interrupted ? SHELL_SIGNAL_BASE + first_signal : 0;
}
