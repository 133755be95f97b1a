#include "cluster/crew/forker.h"

#include "error.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zmq.h>

enum { PATH_SIZE = sizeof((struct sockaddr_un){0}.sun_path) };
enum { CHANNEL = 3, FAREWELL_MS = 200, KILL_MS = 3000 };

#define FOLDER_PATTERN "takt-XXXXXX"
#define SOCKET_NAME "socket"

typedef struct {
    char socket_path[PATH_SIZE];
    bool fill;
} Order;

/* The forker's own state. */
typedef struct {
    const Forker *forker;
    GHashTable *living; /* Berth by pid */
    int deaths;         /* a signalfd */
    Order order;
} Nursery;

static void remove_socket_file(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    unlink(path);
    rmdir(folder);
}

static void give_birth(Nursery *nursery, uint32_t index, uint64_t ticket)
{
    const Forker *forker = nursery->forker;
    Berth *berth = &forker->berths[index];
    pid_t pid = child_fork(&berth->vitals);
    if (pid == 0) {
        close(CHANNEL);
        close(nursery->deaths);
        prctl(PR_SET_NAME, "takt");
        char *endpoint = g_strconcat("ipc://", nursery->order.socket_path, NULL);
        child_exit(forker->main(forker->context, index, ticket, endpoint));
    }
    berth->fork_error = pid < 0 ? errno : 0;
    berth->pid = MAX(pid, 0);
    berth->born = ticket;
    if (pid < 0)
        berth->ended = ticket;
    else
        g_hash_table_insert(nursery->living, GINT_TO_POINTER(pid), berth);
}

static bool launcher_is_gone(void)
{
    return poll(&(struct pollfd){.fd = CHANNEL}, 1, 0) > 0;
}

static void fill_berths(Nursery *nursery)
{
    for (uint32_t index = 0; index < nursery->forker->count; index++) {
        Berth *berth = &nursery->forker->berths[index];
        uint64_t wanted = berth->wanted;
        if (wanted == berth->born)
            continue;
        if (g_hash_table_lookup(nursery->living, GINT_TO_POINTER(berth->pid)) == berth) {
            kill(berth->pid, SIGKILL);
            g_hash_table_insert(nursery->living, GINT_TO_POINTER(berth->pid), NULL);
        }
        if (wanted && nursery->order.socket_path[0] && !launcher_is_gone())
            give_birth(nursery, index, wanted);
    }
}

static void bury(Nursery *nursery)
{
    struct signalfd_siginfo ignored;
    if (read(nursery->deaths, &ignored, sizeof ignored) < 0)
        return;
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        Berth *berth = g_hash_table_lookup(nursery->living, GINT_TO_POINTER(pid));
        g_hash_table_remove(nursery->living, GINT_TO_POINTER(pid));
        if (berth) {
            berth->status = status;
            berth->ended = berth->born;
        }
    }
}

static void bury_until_quiet(Nursery *nursery, int quiet_ms)
{
    struct pollfd deaths = {.fd = nursery->deaths, .events = POLLIN};
    while (g_hash_table_size(nursery->living) > 0 && poll(&deaths, 1, quiet_ms) > 0)
        bury(nursery);
}

static void kill_entry(void *pid, void *berth, void *unused)
{
    (void)berth;
    (void)unused;
    kill(GPOINTER_TO_INT(pid), SIGKILL);
}

static void serve(Nursery *nursery)
{
    struct pollfd sources[] = {{.fd = CHANNEL, .events = POLLIN},
                               {.fd = nursery->deaths, .events = POLLIN}};
    while (true) {
        if (poll(sources, G_N_ELEMENTS(sources), -1) < 0)
            continue;
        if (sources[1].revents)
            bury(nursery);
        if (!sources[0].revents)
            continue;
        if (read(CHANNEL, &nursery->order, sizeof(Order)) != sizeof(Order))
            return;
        if (nursery->order.fill)
            fill_berths(nursery);
    }
}

/* The launcher's handlers would act on its state, or on its terminal. */
static void forget_signal_handlers(void)
{
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 &&
            (action.sa_handler != SIG_IGN || number == SIGCHLD))
            (void)signal(number, SIG_DFL);
}

static noreturn void keep(const Forker *forker, int channel)
{
    prctl(PR_SET_NAME, "takt-forker");
    prctl(PR_SET_PDEATHSIG, SIGCONT); /* a stopped forker could not clean up */
    dup2(channel, CHANNEL);
    closefrom(CHANNEL + 1);
    /* Spares each worker's threads a heap of their own. */
    mallopt(M_ARENA_MAX, 1);
    sigset_t deaths;
    sigemptyset(&deaths);
    sigaddset(&deaths, SIGCHLD);
    forget_signal_handlers();
    Nursery nursery = {.forker = forker,
                       .living = g_hash_table_new(NULL, NULL),
                       .deaths = signalfd(-1, &deaths, SFD_NONBLOCK)};
    serve(&nursery);
    if (nursery.order.socket_path[0])
        remove_socket_file(nursery.order.socket_path);
    bury_until_quiet(&nursery, FAREWELL_MS);
    g_hash_table_foreach(nursery.living, kill_entry, NULL);
    bury_until_quiet(&nursery, KILL_MS);
    _exit(0);
}

static bool fail(GError **error, const char *action)
{
    g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                "cannot %s: %s; --processes 1 runs the model without workers", action,
                g_strerror(errno));
    return false;
}

bool forker_start(Forker *forker, GError **error)
{
    if (!forker->berths)
        forker->berths = shared_memory_new(forker->count * sizeof(Berth));
    int ends[2];
    if (!forker->berths || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return fail(error, "start workers");
    (void)fflush(NULL); /* or each worker would write it again */
    sigset_t held;
    sigset_t before;
    sigfillset(&held);
    sigdelset(&held, SIGTSTP);
    pthread_sigmask(SIG_SETMASK, &held, &before);
    pid_t pid = fork();
    if (pid == 0)
        keep(forker, ends[1]);
    bool started = pid > 0 || fail(error, "start workers");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return false;
    }
    forker->pid = pid;
    forker->channel = ends[0];
    return true;
}

void forker_stop(Forker *forker)
{
    forker_close_door(forker);
    if (forker->pid) {
        close(forker->channel);
        int status = 0;
        pid_t result = 0;
        do {
            kill(forker->pid, SIGCONT);
            result = waitpid(forker->pid, &status, WUNTRACED);
        } while (result < 0 ? errno == EINTR : WIFSTOPPED(status));
    }
    if (forker->berths)
        munmap(forker->berths, forker->count * sizeof(Berth));
}

bool forker_check(Forker *forker)
{
    int status = 0;
    pid_t result = forker->pid ? waitpid(forker->pid, &status, WNOHANG | WUNTRACED) : 0;
    if (result == 0)
        return true;
    if (result > 0 && WIFSTOPPED(status)) {
        kill(forker->pid, SIGCONT);
        return true;
    }
    close(forker->channel);
    forker->pid = 0;
    return false;
}

static void send_order(const Forker *forker, bool fill)
{
    Order order = {.fill = fill};
    if (forker->socket_path)
        g_strlcpy(order.socket_path, forker->socket_path, sizeof order.socket_path);
    /* The channel is full only if the forker is stopped, or busy with an earlier order. */
    if (forker->pid)
        send(forker->channel, &order, sizeof order, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* In the first place that can be written, and leaves room in a socket's short address. */
static char *make_private_folder(void)
{
    const char *places[] = {g_get_tmp_dir(), g_getenv("XDG_RUNTIME_DIR"), "/tmp"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (!places[i] || !g_path_is_absolute(places[i]))
            continue;
        g_autofree char *folder = g_build_filename(places[i], FOLDER_PATTERN, NULL);
        if (strlen(folder) + sizeof("/" SOCKET_NAME) <= PATH_SIZE && g_mkdtemp(folder))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

bool forker_open_door(Forker *forker, void *router, GError **error)
{
    if (forker->socket_path)
        return true;
    g_autofree char *folder = make_private_folder();
    if (!folder)
        return fail(error, "make a folder for the workers' socket in $TMPDIR or /tmp");
    forker->socket_path = g_build_filename(folder, SOCKET_NAME, NULL);
    send_order(forker, false);
    g_autofree char *endpoint = g_strconcat("ipc://", forker->socket_path, NULL);
    while (zmq_bind(router, endpoint) < 0)
        if (errno != EINTR)
            return fail(error, "open the workers' socket");
    return true;
}

/* The listener stays, since unbinding would also cut the connections that it accepted. */
void forker_close_door(Forker *forker)
{
    if (!forker->socket_path)
        return;
    remove_socket_file(forker->socket_path);
    g_clear_pointer(&forker->socket_path, g_free);
    send_order(forker, false);
}

void forker_poke(Forker *forker)
{
    send_order(forker, true);
}
