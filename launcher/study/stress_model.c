/* The plants of the stress test, as ordinary model files. Times grow with the size, so that what
 * happens stays far apart on a clock that counts microseconds. */
#include "study/stress.h"

#include <inttypes.h>
#include <math.h>

const char *const shape_names[SHAPES] = {"cell", "line", "shop"};

/* Each writes its actors, and returns how many parts leave machines in a simulated second. */

static double write_cell(GString *text, uint32_t machines)
{
    g_string_append_printf(
        text,
        "  feed: {type: source, interval: {exponential: 1 s}, to: determiner}\n"
        "  determiner: {type: determiner, machines: mill}\n"
        "  mill: {type: machine, count: %u, process_time: {exponential: %.0f ms}}\n",
        machines, STRESS_CELL_LOAD * machines * 1000);
    return 1;
}

/* The queues start with parts, or most of a long line would stay empty to the end. */
static double write_line(GString *text, uint32_t machines)
{
    g_string_append(text, "  feed: {type: source, interval: 0, to: m1}\n");
    for (uint32_t n = 1; n <= machines; n++) {
        g_string_append_printf(text, "  m%u: {type: machine, process_time: {exponential: %u s}", n,
                               machines);
        if (n < machines)
            g_string_append_printf(
                text, ", to: q%u}\n  q%u: {type: queue, capacity: 3, initial: 2, to: m%u", n, n,
                n + 1);
        g_string_append(text, "}\n");
    }
    return 0.7; /* about the share of the time that such a machine works */
}

/* Centres of like machines, and as many families of parts. Each family starts at its own centre and
 * skips further at each step, so all centres get the same number of visits. */
static double write_shop(GString *text, uint32_t machines)
{
    enum { STEPS = 5 };
    const double load = 0.8;
    const uint32_t centres = (uint32_t)sqrt(machines);
    g_autofree uint32_t *sizes = g_new0(uint32_t, centres);

    g_string_append(text, "  determiner: {type: determiner, rule: [spt, oldest], machines: [");
    for (uint32_t c = 0; c < centres; c++) {
        sizes[c] = machines / centres + (c < machines % centres);
        g_string_append_printf(text, "%scentre%u", c ? ", " : "", c + 1);
    }
    g_string_append(text, "]}\n");

    for (uint32_t c = 0; c < centres; c++) {
        g_string_append_printf(text,
                               "  centre%u: {type: machine, count: %u}\n"
                               "  family%u:\n"
                               "    type: source\n"
                               "    interval: {exponential: %u s}\n"
                               "    to: determiner\n"
                               "    route:\n",
                               c + 1, sizes[c], c + 1, STEPS * centres);
        for (uint32_t step = 0, at = c; step < STEPS; step++, at = (at + step) % centres) {
            /* From a third of the centre's mean to five thirds, so that the rule has a choice. */
            const double seconds = load * sizes[at] * centres * (step + 1) * 2 / (STEPS + 1);
            g_string_append_printf(text,
                                   "      - {machine: centre%u, time: {exponential: %.0f ms}}\n",
                                   at + 1, seconds * 1000);
        }
    }
    return 1;
}

/* Enough that each machine works many times, and few enough for a run of some seconds. */
static uint64_t suitable_parts(const StressPlan *plan)
{
    if (plan->processes == 1)
        return 2000000 + 5ULL * plan->machines;
    return 20000 + (plan->processes == PROCESSES_EACH ? 30ULL : 5ULL) * plan->machines;
}

char *stress_model(const StressPlan *plan)
{
    static double (*const writers[SHAPES])(GString *, uint32_t) = {write_cell, write_line,
                                                                   write_shop};
    GString *text = g_string_new("actors:\n");
    const double rate = writers[plan->shape](text, plan->machines);
    const uint64_t parts = plan->parts ? plan->parts : suitable_parts(plan);
    g_string_append_printf(text, "run: {until: %.0f s, seed: %" PRIu64 "}\n",
                           ceil((double)parts / rate), plan->seed);
    return g_string_free(text, false);
}
