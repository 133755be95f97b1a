#include "cluster/lineup.h"

#include <glib.h>

void lineup_free(Lineup *lineup)
{
    g_free(lineup->entries);
}

static void put(Lineup *lineup, uint32_t index, LineupEntry entry)
{
    lineup->entries[index] = entry;
    lineup->places[entry.worker] = index + 1;
}

/* Fills the hole at `index`, moving it up or down until the entry belongs there. */
static void settle(Lineup *lineup, uint32_t index, LineupEntry entry)
{
    const LineupEntry *entries = lineup->entries;
    while (index > 0 && stamp_before(entry.stamp, entries[(index - 1) / 2].stamp)) {
        put(lineup, index, entries[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (uint32_t child = 2 * index + 1; child < lineup->count; child = 2 * index + 1) {
        if (child + 1 < lineup->count &&
            stamp_before(entries[child + 1].stamp, entries[child].stamp))
            child++;
        if (!stamp_before(entries[child].stamp, entry.stamp))
            break;
        put(lineup, index, entries[child]);
        index = child;
    }
    put(lineup, index, entry);
}

void lineup_set(Lineup *lineup, uint32_t worker, Stamp stamp)
{
    if (lineup->places[worker] == 0) {
        if (lineup->count == lineup->room) {
            lineup->room = 2 * lineup->room + 1;
            lineup->entries = g_renew(LineupEntry, lineup->entries, lineup->room);
        }
        lineup->places[worker] = ++lineup->count;
    }
    settle(lineup, lineup->places[worker] - 1, (LineupEntry){stamp, worker});
}

void lineup_remove(Lineup *lineup, uint32_t worker)
{
    const uint32_t index = lineup->places[worker] - 1;
    lineup->places[worker] = 0;
    if (index < --lineup->count)
        settle(lineup, index, lineup->entries[lineup->count]);
}

Stamp lineup_least_of_others(const Lineup *lineup, uint32_t worker)
{
    if (lineup->count == 0 || lineup_first(lineup) != worker)
        return lineup_least(lineup);
    Stamp least = STAMP_NEVER;
    for (uint32_t child = 1; child <= 2 && child < lineup->count; child++)
        least = stamp_min(least, lineup->entries[child].stamp);
    return least;
}
