#include "kernel/ranking.h"

#include "kernel/memory.h"

#include <glib.h>

/* Four children lie in two cache lines, and halve the depth. */
enum { CHILDREN = 4, FIRST_SIZE = 4, DEEP = 256 };

void ranking_free(Ranking *ranking)
{
    g_free(ranking->ring);
    g_free(ranking->heap);
    *ranking = (Ranking){.before = ranking->before};
}

SELDOM void ranking_grow_ring(Ranking *ranking)
{
    const uint32_t count = ranking->ring_size;
    const uint32_t size = MAX(2 * count, FIRST_SIZE);
    Ranked *ring = g_new0(Ranked, size);
    for (uint32_t i = 0; i < count; i++)
        ring[i] = ranking->ring[(ranking->head + i) & (count - 1)];
    g_free(ranking->ring);
    ranking->ring = ring;
    ranking->ring_size = size;
    ranking->head = 0;
    ranking->tail = count;
    ranking->last_key = count > 0 ? ring[count - 1].key : INT64_MIN;
}

static void heap_push(Ranking *ranking, Ranked entry)
{
    if (ranking->heap_count == ranking->heap_size) {
        ranking->heap_size = MAX(2 * ranking->heap_size, FIRST_SIZE);
        ranking->heap = g_renew(Ranked, ranking->heap, ranking->heap_size);
    }
    Ranked *heap = ranking->heap;
    size_t place = ranking->heap_count++;
    while (place > 0 && ranking_before(ranking, &entry, &heap[(place - 1) / CHILDREN])) {
        heap[place] = heap[(place - 1) / CHILDREN];
        place = (place - 1) / CHILDREN;
    }
    heap[place] = entry;
}

OUT_OF_LINE void ranking_push_close(Ranking *ranking)
{
    const uint32_t mask = ranking->ring_size - 1;
    const Ranked *entry = &ranking->ring[ranking->tail & mask];
    if (ranking->head != ranking->tail &&
        ranking_before(ranking, entry, &ranking->ring[(ranking->tail - 1) & mask])) {
        heap_push(ranking, *entry);
        return;
    }
    ranking->last_key = entry->key;
    ranking->tail++;
}

OUT_OF_LINE void ranking_heap_pop(Ranking *ranking)
{
    Ranked *heap = ranking->heap;
    const size_t count = --ranking->heap_count;
    const Ranked last = heap[count];
    size_t place = 0;
    for (size_t first = 1; first < count; first = place * CHILDREN + 1) {
        /* A deep heap is not in the cache, so the next level is fetched while this one is read. */
        for (size_t byte = 0; count > DEEP && byte < sizeof(Ranked[CHILDREN * CHILDREN]);
             byte += CACHE_LINE)
            PREFETCH_AFTER(heap, (first * CHILDREN + 1) * sizeof(Ranked) + byte);
        size_t best = first;
        for (size_t child = first + 1; child < MIN(first + CHILDREN, count); child++)
            best = ranking_before(ranking, &heap[child], &heap[best]) ? child : best;
        if (!ranking_before(ranking, &heap[best], &last))
            break;
        heap[place] = heap[best];
        place = best;
    }
    heap[place] = last;
}

OUT_OF_LINE void ranking_sift(Ranking *ranking, RankedTest keep, void *context)
{
    Ranking old = *ranking;
    *ranking = (Ranking){.before = old.before};
    /* The ring first, so that what was in order stays so. */
    for (uint32_t i = 0, count = ranking_count(&old); i < count; i++) {
        Ranked entry = *ranking_at(&old, (i + old.heap_count) % count);
        if (keep(&entry, context))
            ranking_push(ranking, entry.key, entry.next_key, entry.item);
    }
    ranking_free(&old);
}
