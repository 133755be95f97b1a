#include "system.h"

#include <glib.h>

enum { KILOBYTE = 1024, CGROUP_VERSIONS = 2 };

typedef struct {
    const char *controller; /* as in /proc/self/cgroup */
    const char *root, *limit;
    const char *usage, *usage_label;
} Hierarchy;

uint64_t system_number(const char *folder, const char *name, const char *label, uint64_t otherwise)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    if (!found)
        return otherwise;
    char *end = NULL;
    const uint64_t number = g_ascii_strtoull(found + strlen(label), &end, 10);
    return end > found + strlen(label) ? number : otherwise;
}

static uint64_t room_in_hierarchy(const Hierarchy *hierarchy, const char *membership)
{
    const char *line = strstr(membership, hierarchy->controller);
    if (!line)
        return UINT64_MAX;
    line += strlen(hierarchy->controller);
    g_autofree char *group = g_strndup(line, strcspn(line, "\n"));
    uint64_t room = UINT64_MAX;
    for (char *slash = strchr(group, '\0'); slash; slash = strrchr(group, '/')) {
        *slash = '\0';
        g_autofree char *folder = g_strconcat(hierarchy->root, group, NULL);
        const uint64_t limit = system_number(folder, hierarchy->limit, "", UINT64_MAX);
        const uint64_t used = system_number(folder, hierarchy->usage, hierarchy->usage_label, 0);
        room = MIN(room, remainder_of(limit, used));
    }
    return room;
}

static uint64_t room_in_cgroups(const Hierarchy hierarchies[CGROUP_VERSIONS], uint64_t room)
{
    g_autofree char *membership = NULL;
    g_file_get_contents("/proc/self/cgroup", &membership, NULL, NULL);
    for (size_t i = 0; membership && i < CGROUP_VERSIONS; i++) {
        const uint64_t left = room_in_hierarchy(&hierarchies[i], membership);
        room = MIN(room, left);
    }
    return room;
}

uint64_t system_free_bytes(void)
{
    /* Cached files do not count as used, since they give way. */
    static const Hierarchy hierarchies[] = {
        {"0::", "/sys/fs/cgroup", "memory.max", "memory.stat", "anon "},
        {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.stat", "total_rss "},
    };
    const uint64_t free = system_number("/proc", "meminfo", "MemAvailable:", UINT64_MAX / KILOBYTE);
    return room_in_cgroups(hierarchies, free * KILOBYTE);
}

uint64_t system_free_threads(void)
{
    static const Hierarchy hierarchies[] = {
        {"0::", "/sys/fs/cgroup", "pids.max", "pids.current", ""},
        {":pids:", "/sys/fs/cgroup/pids", "pids.max", "pids.current", ""},
    };
    const uint64_t threads = system_number("/proc/sys/kernel", "threads-max", "", UINT64_MAX);
    const uint64_t ids = system_number("/proc/sys/kernel", "pid_max", "", UINT64_MAX);
    const uint64_t used = system_number("/proc", "loadavg", "/", 0);
    return room_in_cgroups(hierarchies, remainder_of(MIN(threads, ids), used));
}
