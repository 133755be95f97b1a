/* The steps of routes, and `route:` itself. */
#include "model/loading.h"
#include "model/spelling.h"

static const MachineSet *machine_set(const Reader *reader, uint32_t index)
{
    return &g_array_index(reader->machine_sets, MachineSet, index);
}

bool find_machine_set(Reader *reader, Place place, const char *name, uint32_t *index)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->set_by_name, name));
    if (number == 0) {
        MachineSet set = {spelling_symbol(name), {0}};
        number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->set_by_name, set.name));
        if (number == 0) {
            if (!find_actors(reader, place, name, "machine", &set.machines))
                return false;
            g_array_append_val(reader->machine_sets, set);
            number = reader->machine_sets->len;
            g_hash_table_insert(reader->set_by_name, (gpointer)set.name, GUINT_TO_POINTER(number));
        }
    }
    *index = number - 1;
    return true;
}

bool check_machine_time(Reader *reader, Place place, uint32_t set)
{
    const MachineSet *machines = machine_set(reader, set);
    const Group *group = reader->model->actors[machines->machines.ids[0]].group;
    return reader->has_equipment || node_entry(group_node(reader, group), "process_time") ||
           reader_fail(reader, place,
                       "this step has no time, and '%s' has no process_time; give one of the two",
                       machines->name);
}

static int compare_ways(const void *a, const void *b, void *reader)
{
    return name_compare(machine_set(reader, ((const Step *)a)->machines)->name,
                        machine_set(reader, ((const Step *)b)->machines)->name);
}

const Step *sort_ways(const Reader *reader, Step *ways, uint32_t count)
{
    if (count > 1)
        qsort_r(ways, count, sizeof(Step), compare_ways, (void *)reader);
    for (uint32_t i = 1; i < count; i++)
        if (ways[i].machines == ways[i - 1].machines)
            return &ways[i];
    return NULL;
}

Step *add_steps(Reader *reader, Place place, uint64_t count)
{
    const guint first = reader->steps->len;
    uint64_t total = first;
    if (!reader_spend(reader, place, &total, count, LIMIT_STEPS, "steps"))
        return NULL;
    g_array_set_size(reader->steps, (guint)total);
    return &g_array_index(reader->steps, Step, first);
}

static bool read_step_time(Reader *reader, const Node *time, Step *way)
{
    *way = (Step){.time = STEP_MACHINE_TIME};
    if (!time)
        return true;
    if (time->kind == NODE_SCALAR)
        return reader_duration(reader, time, "time", &way->time);
    const size_t length = reader_enter(reader, "time");
    *way = (Step){.value = read_value(reader, time, VALUE_FOR_DURATION, NULL)};
    g_string_truncate(reader->path, length);
    return way->value != NULL;
}

/* {machine: NAME or [NAMES], time: VALUE}, or a name alone. */
static bool read_ways(Reader *reader, const Node *node)
{
    static const char *const keys[] = {"machine", "time", NULL};
    const bool is_name = node->kind == NODE_SCALAR;
    if (!is_name && !reader_map_of(reader, node, "a step", keys))
        return false;
    const Node *names = is_name ? node : reader_required(reader, node, "a step", "machine");
    const Node *time = node_get(node, "time");
    Step way;
    if (!names || !read_step_time(reader, time, &way))
        return false;
    for (uint32_t i = 0; i < node_item_count(names); i++) {
        const Node *name = node_item(names, i);
        const char *text = reader_text(reader, name, "machine");
        if (!text || !find_machine_set(reader, name->place, text, &way.machines) ||
            (!time && !check_machine_time(reader, name->place, way.machines)))
            return false;
        Step *added = add_steps(reader, name->place, 1);
        if (!added)
            return false;
        *added = way;
    }
    return true;
}

static bool read_step(Reader *reader, const Node *node, uint32_t steps_left)
{
    const guint first = reader->steps->len;
    for (uint32_t i = 0; i < node_item_count(node); i++) {
        const size_t length =
            node->kind == NODE_LIST ? reader_enter_item(reader, i) : reader->path->len;
        if (!read_ways(reader, node_item(node, i)))
            return false;
        g_string_truncate(reader->path, length);
    }
    const uint32_t count = reader->steps->len - first;
    if (count == 0 || count > LIMIT_ROUTE_STEPS)
        return reader_fail(reader, node->place, "a step takes from 1 to %d machines or groups",
                           LIMIT_ROUTE_STEPS);
    Step *ways = &g_array_index(reader->steps, Step, first);
    for (uint32_t i = 0; i < count; i++) {
        ways[i].ways = (uint16_t)count;
        ways[i].steps_left = (uint16_t)steps_left;
    }
    const Step *twice = sort_ways(reader, ways, count);
    return !twice || reader_fail(reader, node->place, "this step names '%s' twice; name it once",
                                 machine_set(reader, twice->machines)->name);
}

bool read_route(Reader *reader, const Node *node, Route *route)
{
    if (!reader_list(reader, node, "route", "[{machine: saw, time: 4 min}, {machine: drill}]"))
        return false;
    if (node->count > LIMIT_ROUTE_STEPS)
        return reader_fail(reader, node->place, "this route has %u steps, above the limit of %d",
                           node->count, LIMIT_ROUTE_STEPS);
    *route = (Route){true, reader->steps->len};
    for (uint32_t i = 0; i < node->count; i++) {
        const size_t length = reader_enter_item(reader, i);
        if (!read_step(reader, node_item(node, i), node->count - i))
            return false;
        g_string_truncate(reader->path, length);
    }
    return true;
}
