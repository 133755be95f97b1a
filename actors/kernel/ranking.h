/* A priority queue, smallest first. Items that come in order, as most do in a factory, cost no more
 * than in a plain queue; the others go to a heap. A zeroed Ranking is empty and ready. */
#ifndef TAKT_RANKING_H
#define TAKT_RANKING_H

#include "kernel/compiler.h"

typedef struct {
    int64_t key, next_key;
    void *item;
} Ranked;

typedef struct {
    Ranked *ring;
    uint32_t head, tail, ring_size; /* the size is a power of two; head and tail wrap */
    uint32_t heap_count, heap_size;
    int64_t last_key; /* of the latest entry in the ring, which may have left */
    Ranked *heap;
    /* Settles a tie of both keys. Without it, the keys must differ. */
    bool (*before)(const void *a, const void *b);
} Ranking;

void ranking_free(Ranking *ranking);

/* An entry cannot be taken from the middle. It goes out of date instead, which a test of this kind
 * tells. */
typedef bool (*RankedTest)(Ranked *entry, void *context);
/* Keeps the entries for which `keep` is true. It may change their keys. */
void ranking_sift(Ranking *ranking, RankedTest keep, void *context);

/* The slow sides of the functions below. */
void ranking_grow_ring(Ranking *ranking);
/* Places the entry that lies after the ring's tail. */
void ranking_push_close(Ranking *ranking);
void ranking_heap_pop(Ranking *ranking);

HOT_INLINE uint32_t ranking_count(const Ranking *ranking)
{
    return ranking->tail - ranking->head + ranking->heap_count;
}

/* For visiting every entry, in no order. */
static inline const Ranked *ranking_at(const Ranking *ranking, uint32_t index)
{
    if (index < ranking->heap_count)
        return &ranking->heap[index];
    return &ranking->ring[(ranking->head + index - ranking->heap_count) & (ranking->ring_size - 1)];
}

HOT_INLINE bool ranking_before(const Ranking *ranking, const Ranked *a, const Ranked *b)
{
    if (LIKELY(a->key != b->key))
        return a->key < b->key;
    if (a->next_key != b->next_key)
        return a->next_key < b->next_key;
    return ranking->before && ranking->before(a->item, b->item);
}

HOT_INLINE void ranking_push(Ranking *ranking, int64_t key, int64_t next_key, void *item)
{
    if (UNLIKELY(ranking->tail - ranking->head == ranking->ring_size))
        ranking_grow_ring(ranking);
    ranking->ring[ranking->tail & (ranking->ring_size - 1)] = (Ranked){key, next_key, item};
    if (UNLIKELY(key <= ranking->last_key)) {
        ranking_push_close(ranking);
        return;
    }
    ranking->last_key = key;
    ranking->tail++;
}

HOT_INLINE bool ranking_heap_leads(const Ranking *ranking)
{
    return UNLIKELY(ranking->heap_count > 0) &&
           (ranking->head == ranking->tail ||
            ranking_before(ranking, ranking->heap,
                           &ranking->ring[ranking->head & (ranking->ring_size - 1)]));
}

/* These two need an entry. */
HOT_INLINE const Ranked *ranking_first(const Ranking *ranking)
{
    if (ranking_heap_leads(ranking))
        return ranking->heap;
    return &ranking->ring[ranking->head & (ranking->ring_size - 1)];
}

HOT_INLINE void *ranking_pop(Ranking *ranking)
{
    if (ranking_heap_leads(ranking)) {
        void *item = ranking->heap->item;
        ranking_heap_pop(ranking);
        return item;
    }
    return ranking->ring[ranking->head++ & (ranking->ring_size - 1)].item;
}

/* Pops what is out of date, and gives the first of the rest, or NULL. */
HOT_INLINE const Ranked *ranking_first_kept(Ranking *ranking, RankedTest keep, void *context)
{
    for (; ranking_count(ranking) > 0; ranking_pop(ranking))
        if (keep((Ranked *)ranking_first(ranking), context))
            return ranking_first(ranking);
    return NULL;
}

/* Whether most of `count` things must be out of date, so that a pass over them pays. */
static inline bool is_mostly_stale(uint64_t count, uint64_t most_current)
{
    enum { SLACK = 8 };
    return count > 2 * most_current + SLACK;
}

/* Call it with each push, to keep the memory in proportion to what is current. */
HOT_INLINE void ranking_trim(Ranking *ranking, uint64_t most_current, RankedTest keep,
                             void *context)
{
    if (UNLIKELY(is_mostly_stale(ranking_count(ranking), most_current)))
        ranking_sift(ranking, keep, context);
}

#endif
