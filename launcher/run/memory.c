#include "run/memory.h"

#include "error.h"
#include "kernel/kernel.h"
#include "system.h"

#include <sys/resource.h>

enum {
    KILOBYTE = 1024,
    RUN_BYTES = 8 << 20,
    /* Its events of the first instant, its place at a determiner, and a part in hand. */
    ACTOR_OVERHEAD = 224,
    /* Its entries in queues and the calendar, which grow by doubling. */
    PART_OVERHEAD = 160,
    LEAST_PARTS = 1000,
};

static uint64_t room_in_rlimit(int resource, const char *usage)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    return remainder_of(limit.rlim_cur, system_number("/proc/self", "status", usage, 0) * KILOBYTE);
}

uint64_t memory_available(void)
{
    const uint64_t shared = system_free_bytes();
    const uint64_t addresses = room_in_rlimit(RLIMIT_AS, "VmSize:");
    const uint64_t data = room_in_rlimit(RLIMIT_DATA, "VmData:");
    return MIN(shared, MIN(addresses, data));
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

bool memory_check(uint64_t needed, GError **error)
{
    const uint64_t available = memory_available();
    if (needed > available)
        g_set_error(error, TAKT_ERROR, STATUS_FAILED,
                    "the model's actors need about %.0f MB of memory, and only %.0f MB can be had",
                    (double)needed / 1e6, (double)available / 1e6);
    return needed <= available;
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
            if (key->kind == KEY_ASSIGNMENTS)
                given = MAX(given, ((const Assignments *)group_setting(group, key))->count);
        }
    }
    return MIN(given + g_hash_table_size(added), PART_ATTRIBUTE_LIMIT);
}

uint64_t memory_part_limit(const Scenario *scenario, uint64_t bytes)
{
    const uint64_t part_bytes =
        sizeof(Part) + PART_OVERHEAD + 2 * sizeof(Attribute) * count_attributes(scenario->model);
    const uint64_t fitting = remainder_of(bytes, memory_of_run(scenario->model)) / part_bytes;
    return MAX(fitting, LEAST_PARTS) + scenario->model->actor_count;
}
