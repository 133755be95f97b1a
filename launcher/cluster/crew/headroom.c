#include "cluster/crew/headroom.h"

#include "cluster/crew/crew.h"
#include "error.h"
#include "model/bounds.h"
#include "system.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    THREADS_EACH = 3, /* its own and two of ZeroMQ's; each counts as a process */
    SPARE_THREADS = 8,
    SPARE_DESCRIPTORS = 24,
    BYTES_EACH = 1 << 20, /* with what the kernel keeps for it */
};

static uint64_t raise_limit(int resource)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

static uint64_t threads_left(void)
{
    uint64_t own_limit = raise_limit(RLIMIT_NPROC);
    uint64_t left = system_free_threads();
    return getuid() == 0 ? left : MIN(left, own_limit);
}

static bool fits(uint32_t wanted, uint64_t room, const char *limit, GError **error)
{
    if (wanted <= room)
        return true;
    g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                "cannot start %u workers: %s leaves room for %" PRIu64
                "; share the actors among fewer with --processes N, such as --processes %u",
                wanted, limit, room, (unsigned)CLAMP(room, 1, g_get_num_processors()));
    return false;
}

bool headroom_claim(uint32_t workers, uint32_t forked, GError **error)
{
    if (workers > LIMIT_WORKERS) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "%u workers are more than the limit of %d; share the actors among fewer with "
                    "--processes N, such as --processes %u",
                    workers, LIMIT_WORKERS, g_get_num_processors());
        return false;
    }
    return fits(workers, remainder_of(raise_limit(RLIMIT_NOFILE), SPARE_DESCRIPTORS),
                "the limit on open files (ulimit -Hn)", error) &&
           fits(forked, remainder_of(threads_left(), SPARE_THREADS) / THREADS_EACH,
                "the limit on processes (ulimit -Hu, or the system's)", error) &&
           fits(forked, system_free_bytes() / BYTES_EACH, "the free memory", error);
}
