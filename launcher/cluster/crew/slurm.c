#include "cluster/crew/slurm.h"

#include "cluster/crew/child.h"
#include "cluster/crew/crew.h"
#include "error.h"
#include "model/bounds.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STOP_STEP_MS = 5, STOP_PATIENCE_MS = 3000, NODE_LIMIT = 1 << 16 };

static uint32_t read_count(const char *text, char **end)
{
    uint64_t count = text ? g_ascii_strtoull(text, end, 10) : 0;
    return (uint32_t)MIN(count, NODE_LIMIT);
}

/* Slurm writes 72(x2),36 for two nodes of 72 processors and one of 36. */
static GArray *processors_by_node(void)
{
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const char *list = g_getenv("SLURM_JOB_CPUS_PER_NODE");
    g_auto(GStrv) entries = g_strsplit(list ? list : "", ",", -1);
    for (char **entry = entries; *entry; entry++) {
        char *end = *entry;
        uint32_t processors = read_count(*entry, &end);
        uint32_t repeats = g_str_has_prefix(end, "(x") ? read_count(end + 2, NULL) : 1;
        for (; processors && repeats && nodes->len < NODE_LIMIT; repeats--)
            g_array_append_val(nodes, processors);
    }
    return nodes;
}

static uint64_t sum(const GArray *nodes)
{
    uint64_t total = 0;
    for (guint node = 0; node < nodes->len; node++)
        total += g_array_index(nodes, uint32_t, node);
    return total;
}

uint32_t slurm_processors(void)
{
    /* Each task of a step that has several is a job of its own, with its own share of the nodes. */
    if (!g_getenv("SLURM_JOB_ID") || read_count(g_getenv("SLURM_STEP_NUM_TASKS"), NULL) > 1)
        return 0;
    g_autoptr(GArray) nodes = processors_by_node();
    bool on_its_only_node = nodes->len == 1 && g_getenv("SLURMD_NODENAME");
    return on_its_only_node ? 0 : (uint32_t)MIN(sum(nodes), LIMIT_WORKERS);
}

static char *deal(const GArray *nodes, uint32_t workers)
{
    GString *shares = g_string_new("--srun=");
    uint64_t left = sum(nodes);
    for (guint node = 0; node < nodes->len && left > 0; node++) {
        uint64_t processors = g_array_index(nodes, uint32_t, node);
        uint32_t share = (uint32_t)((workers * processors + left - 1) / left);
        g_string_append_printf(shares, node ? ",%u" : "%u", share);
        workers -= share;
        left -= processors;
    }
    return g_string_free(shares, FALSE);
}

/* A program that embeds takt is not the command. */
static char *find_takt(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    return self && g_str_has_suffix(self, "/takt") ? g_steal_pointer(&self) : g_strdup("takt");
}

/* Ctrl-C must not reach srun, which would end the workers before their results are in. */
static void detach(void *unused)
{
    (void)unused;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

GPid slurm_start(const char *endpoint, const Pass *pass, uint32_t workers, GError **error)
{
    /* srun copies its standard input to every task, so the key needs no file and no argument. */
    int input[2] = {-1, -1};
    g_autofree char *key = pass_to_text(pass);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) == 0)
        send(input[1], key, strlen(key), 0);
    close(input[1]);

    g_autoptr(GArray) nodes = processors_by_node();
    g_autofree char *node_count = g_strdup_printf("--nodes=%u", nodes->len);
    g_autofree char *task_count = g_strdup_printf("--ntasks=%u", nodes->len);
    g_autofree char *shares = deal(nodes, workers);
    g_autofree char *takt = find_takt();
    const char *command[] = {"srun",
                             node_count,
                             task_count,
                             "--ntasks-per-node=1",
                             "--whole",
                             "--overlap",
                             "--cpu-bind=none",
                             "--mpi=none",
                             "--input=all",
                             "--chdir=/",
                             "--no-kill",
                             "--kill-on-bad-exit=0",
                             "--wait=0",
                             "--quiet",
                             "--job-name=takt",
                             takt,
                             "join",
                             endpoint,
                             shares,
                             "--keys=-",
                             "--allow-native",
                             NULL};
    GPid srun = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async_with_fds(NULL, (char **)command, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, detach, NULL,
                                &srun, input[0], -1, -1, &cause))
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "cannot start workers in the Slurm allocation: %s; --local keeps them here",
                    cause->message);
    close(input[0]);
    return srun;
}

char *slurm_check(GPid *srun)
{
    int status = 0;
    if (!*srun || waitpid(*srun, &status, WNOHANG) == 0)
        return NULL;
    *srun = 0;
    return child_fate(status);
}

void slurm_stop(GPid srun)
{
    for (int waited_ms = 0; srun; waited_ms += STOP_STEP_MS) {
        if (waited_ms == STOP_PATIENCE_MS)
            kill(srun, SIGTERM);
        if (waited_ms == 2 * STOP_PATIENCE_MS)
            kill(srun, SIGKILL);
        g_usleep(STOP_STEP_MS * G_TIME_SPAN_MILLISECOND);
        g_free(slurm_check(&srun));
    }
}

char *slurm_task(const char *endpoint, const char *shares, uint32_t *workers)
{
    /* The launcher's name need not resolve on a node, but srun knows an address that works. */
    const char *launcher = g_getenv("SLURM_LAUNCH_NODE_IPADDR");
    const char *port = strrchr(endpoint, ':');
    uint32_t task = read_count(g_getenv("SLURM_PROCID"), NULL);
    g_auto(GStrv) counts = g_strsplit(shares, ",", -1);
    if (!launcher || !port || task >= g_strv_length(counts))
        return NULL;
    *workers = read_count(counts[task], NULL);
    return strchr(launcher, ':') ? g_strdup(endpoint) : g_strconcat(launcher, port, NULL);
}
