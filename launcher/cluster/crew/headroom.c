#include "cluster/crew/headroom.h"

#include "cluster/crew.h"
#include "error.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    THREADS_EACH = 3, /* its own and two of ZeroMQ's; each counts as a process */
    SPARE_THREADS = 8,
    SPARE_DESCRIPTORS = 32,
    BYTES_EACH = 1 << 20, /* with what the kernel keeps for it */
    FEW_WORKERS = 16,     /* fit anywhere, so the system is not searched for them */
};

#define PLENTY (INT64_MAX / 1024)

/* The number that follows `label` in a file, or PLENTY if there is none, as for "max". */
static int64_t read_number(const char *folder, const char *name, const char *label)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    const char *at = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    if (!at)
        return PLENTY;
    at += strlen(label);
    char *end = NULL;
    int64_t number = g_ascii_strtoll(at, &end, 10);
    return end == at ? PLENTY : MIN(number, PLENTY);
}

/* The least that is left under this process's control group and those above it. */
static int64_t left_in_cgroup(const char *limit_name, const char *usage_name, const char *label)
{
    static const char root[] = "/sys/fs/cgroup";
    g_autofree char *groups = NULL;
    bool known = g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL);
    char *own = known ? strstr(groups, "0::/") : NULL;
    if (!own)
        return PLENTY;
    g_autofree char *folder = g_strconcat(root, g_strchomp(own + strlen("0::")), NULL);
    int64_t left = PLENTY;
    for (; strlen(folder) >= strlen(root); *strrchr(folder, '/') = '\0') {
        int64_t limit = read_number(folder, limit_name, "");
        if (limit < PLENTY)
            left = MIN(left, limit - read_number(folder, usage_name, label) % PLENTY);
    }
    return left;
}

static int64_t raise_limit(int resource)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
    getrlimit(resource, &limit);
    return (int64_t)MIN(limit.rlim_cur, (rlim_t)PLENTY);
}

static int64_t threads_left(uint32_t forked)
{
    int64_t own_limit = raise_limit(RLIMIT_NPROC);
    int64_t left =
        MIN(getuid() == 0 ? PLENTY : own_limit, left_in_cgroup("pids.max", "pids.current", ""));
    if (forked <= FEW_WORKERS)
        return left;
    int64_t limit = MIN(read_number("/proc/sys/kernel", "threads-max", ""),
                        read_number("/proc/sys/kernel", "pid_max", ""));
    return MIN(left, limit - read_number("/proc", "loadavg", "/") % PLENTY);
}

static int64_t bytes_left(uint32_t forked)
{
    if (forked <= FEW_WORKERS)
        return PLENTY;
    return MIN(read_number("/proc", "meminfo", "MemAvailable:") * 1024,
               left_in_cgroup("memory.max", "memory.stat", "anon "));
}

static bool fits(uint32_t wanted, int64_t room, const char *limit, GError **error)
{
    if (wanted == 0 || wanted <= room)
        return true;
    room = MAX(room, 0);
    g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                "cannot start %u workers: %s leaves room for %" G_GINT64_FORMAT
                "; share the actors among fewer with --processes N, such as --processes %d",
                wanted, limit, room, (int)CLAMP(room, 1, g_get_num_processors()));
    return false;
}

bool headroom_claim(uint32_t workers, uint32_t forked, GError **error)
{
    if (workers > WORKER_LIMIT) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "%u workers are more than the limit of %d; share the actors among fewer with "
                    "--processes N, such as --processes %u",
                    workers, WORKER_LIMIT, g_get_num_processors());
        return false;
    }
    return fits(workers, raise_limit(RLIMIT_NOFILE) - SPARE_DESCRIPTORS,
                "the limit on open files (ulimit -Hn)", error) &&
           fits(forked, (threads_left(forked) - SPARE_THREADS) / THREADS_EACH,
                "the limit on processes (ulimit -Hu, or the system's)", error) &&
           fits(forked, bytes_left(forked) / BYTES_EACH, "the free memory", error);
}
