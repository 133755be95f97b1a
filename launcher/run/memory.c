#include "run/memory.h"

#include "kernel/kernel.h"
#include "run/results.h"

#include <sys/resource.h>

enum {
    KILOBYTE = 1024,
    RUN_BYTES = 8 << 20,
    ACTOR_OVERHEAD = 64,
    /* Its entries in queues and the calendar, which grow by doubling. */
    PART_OVERHEAD = 160,
    LEAST_PARTS = 1000,
};

/* The number after `label` in a file of the system, or `otherwise`. */
static uint64_t read_number(const char *folder, const char *name, const char *label,
                            uint64_t otherwise)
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

static uint64_t remainder_of(uint64_t limit, uint64_t used)
{
    return limit > used ? limit - used : 0;
}

static uint64_t room_in_rlimit(int resource, const char *usage)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    return remainder_of(limit.rlim_cur, read_number("/proc/self", "status", usage, 0) * KILOBYTE);
}

typedef struct {
    const char *controller; /* as in /proc/self/cgroup */
    const char *root, *limit;
    const char *usage; /* in memory.stat; cached files do not count, since they give way */
} Hierarchy;

static uint64_t room_in_cgroups(const Hierarchy *hierarchy, const char *membership)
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
        const uint64_t limit = read_number(folder, hierarchy->limit, "", UINT64_MAX);
        const uint64_t used = read_number(folder, "memory.stat", hierarchy->usage, 0);
        room = MIN(room, remainder_of(limit, used));
    }
    return room;
}

uint64_t memory_available(void)
{
    static const Hierarchy hierarchies[] = {
        {"0::", "/sys/fs/cgroup", "memory.max", "anon "},
        {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
    };
    g_autofree char *membership = NULL;
    g_file_get_contents("/proc/self/cgroup", &membership, NULL, NULL);
    const uint64_t rooms[] = {
        read_number("/proc", "meminfo", "MemAvailable:", UINT64_MAX / KILOBYTE) * KILOBYTE,
        room_in_rlimit(RLIMIT_AS, "VmSize:"),
        room_in_rlimit(RLIMIT_DATA, "VmData:"),
        room_in_cgroups(&hierarchies[0], membership ? membership : ""),
        room_in_cgroups(&hierarchies[1], membership ? membership : ""),
    };
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(rooms); i++)
        least = MIN(least, rooms[i]);
    return least;
}

uint64_t memory_of_run(const Model *model)
{
    uint64_t bytes = RUN_BYTES;
    for (uint32_t i = 0; i < model->group_count; i++) {
        const Group *group = &model->groups[i];
        bytes += group->members.count *
                 (group->type->state_size + sizeof(ActorFigures) + ACTOR_OVERHEAD);
    }
    return bytes;
}

/* The most that a source gives a part, and all that `set` may add on its way. */
static uint64_t count_attributes(const Model *model)
{
    uint64_t given = 0;
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < model->group_count; i++) {
        const Group *group = &model->groups[i];
        for (uint32_t k = 0; k < group->set.count; k++)
            g_hash_table_add(added, (char *)group->set.names[k]);
        for (const Key *key = group->type->keys; key && key->name; key++) {
            const void *setting = (const char *)group->settings + key->offset;
            if (key->kind == KEY_ASSIGNMENTS)
                given = MAX(given, ((const Assignments *)setting)->count);
        }
    }
    return MIN(given + g_hash_table_size(added), PART_ATTRIBUTE_LIMIT);
}

uint64_t memory_part_limit(const Scenario *scenario, uint64_t bytes)
{
    const uint64_t stated = scenario->part_limit ? scenario->part_limit : DEFAULT_PART_LIMIT;
    const uint64_t part_bytes =
        sizeof(Part) + PART_OVERHEAD + 2 * sizeof(Attribute) * count_attributes(scenario->model);
    const uint64_t fitting = remainder_of(bytes, memory_of_run(scenario->model)) / part_bytes;
    return MIN(stated, MAX(fitting, LEAST_PARTS));
}
