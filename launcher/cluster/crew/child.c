#include "cluster/crew/child.h"

#include "error.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Ignored by default, so it harms nobody who has since been given a dead child's id. */
enum { PROBE_SIGNAL = SIGURG };

/* Signal handlers have no argument for these. */
static struct {
    Vitals *vitals;
    Describe *describe;
    void *context;
} self;

void *shared_memory_new(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void say_last_words(void)
{
    if (self.describe)
        self.describe(self.context, self.vitals->last_words, LAST_WORDS_SIZE - 1);
}

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    sigaction(number, &action, NULL);
}

static void on_crash(int number)
{
    say_last_words();
    (void)raise(number);
}

/* A custom actor has called exit. */
static void on_exit_call(int status, void *unused)
{
    (void)unused;
    say_last_words();
    child_exit(status);
}

static void on_probe(int number)
{
    (void)number;
    self.vitals->probed = false;
}

/* timeout(1) and service managers signal a whole job at once. Holding out for a moment lets the
 * launcher collect the results so far. */
static void on_terminate(int number)
{
    (void)number;
    alarm(1);
}

static void on_alarm(int number)
{
    (void)number;
    (void)raise(SIGTERM);
}

static void take_over_signals(void)
{
    static char crash_stack[1 << 16]; /* the usual one may be what has overflowed */
    sigaltstack(&(stack_t){.ss_sp = crash_stack, .ss_size = sizeof crash_stack}, NULL);
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        handle(crashes[i], on_crash, SA_ONSTACK | SA_RESETHAND);
    handle(PROBE_SIGNAL, on_probe, SA_RESTART);
    handle(SIGTERM, on_terminate, SA_RESTART | SA_RESETHAND);
    handle(SIGALRM, on_alarm, SA_RESTART);
    handle(SIGINT, SIG_IGN, 0);
    handle(SIGHUP, SIG_IGN, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

pid_t child_fork(Vitals *vitals)
{
    vitals->probed = false;
    memset(vitals->last_words, 0, sizeof vitals->last_words);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(STATUS_FAILED);
    self.vitals = vitals;
    take_over_signals();
    on_exit(on_exit_call, NULL);
    return 0;
}

void child_on_crash(Describe *describe, void *context)
{
    self.context = context;
    self.describe = describe;
}

noreturn void child_exit(int status)
{
    (void)fflush(NULL);
    _exit(status);
}

static bool is_runnable(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *stat = NULL;
    const char *name_end = g_file_get_contents(path, &stat, NULL, NULL) ? strrchr(stat, ')') : NULL;
    return name_end && g_str_has_prefix(name_end, ") R");
}

bool child_seems_frozen(pid_t pid, Vitals *vitals)
{
    bool frozen = atomic_exchange(&vitals->probed, true) && !is_runnable(pid);
    kill(pid, PROBE_SIGNAL);
    return frozen;
}

char *child_fate(int status)
{
    if (!WIFSIGNALED(status))
        return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
    return g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(status),
                           g_strsignal(WTERMSIG(status)));
}

sigset_t child_block_signals(sigset_t *before)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, before);
    return signals;
}
