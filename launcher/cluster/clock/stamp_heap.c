#include "cluster/clock/stamp_heap.h"

#include <glib.h>

void stamp_heap_free(StampHeap *heap)
{
    g_free(heap->entries);
}

static void put(StampHeap *heap, uint32_t index, StampEntry entry)
{
    heap->entries[index] = entry;
    heap->places[entry.worker] = index + 1;
}

/* Fills the hole at `index`, moving it up or down until the entry belongs there. */
static void settle(StampHeap *heap, uint32_t index, StampEntry entry)
{
    const StampEntry *entries = heap->entries;
    while (index > 0 && stamp_before(entry.stamp, entries[(index - 1) / 2].stamp)) {
        put(heap, index, entries[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (uint32_t child = 2 * index + 1; child < heap->count; child = 2 * index + 1) {
        if (child + 1 < heap->count && stamp_before(entries[child + 1].stamp, entries[child].stamp))
            child++;
        if (!stamp_before(entries[child].stamp, entry.stamp))
            break;
        put(heap, index, entries[child]);
        index = child;
    }
    put(heap, index, entry);
}

void stamp_heap_set(StampHeap *heap, uint32_t worker, Stamp stamp)
{
    if (heap->places[worker] == 0) {
        if (heap->count == heap->room) {
            heap->room = 2 * heap->room + 1;
            heap->entries = g_renew(StampEntry, heap->entries, heap->room);
        }
        heap->places[worker] = ++heap->count;
    }
    settle(heap, heap->places[worker] - 1, (StampEntry){stamp, worker});
}

void stamp_heap_remove(StampHeap *heap, uint32_t worker)
{
    const uint32_t index = heap->places[worker] - 1;
    heap->places[worker] = 0;
    if (index < --heap->count)
        settle(heap, index, heap->entries[heap->count]);
}

Stamp stamp_heap_least_of_others(const StampHeap *heap, uint32_t worker)
{
    if (heap->count == 0 || stamp_heap_first(heap) != worker)
        return stamp_heap_least(heap);
    Stamp least = STAMP_NEVER;
    for (uint32_t child = 1; child <= 2 && child < heap->count; child++)
        least = stamp_min(least, heap->entries[child].stamp);
    return least;
}
