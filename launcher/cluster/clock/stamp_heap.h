/* Workers in the order of a stamp each, as a binary heap in which any can be moved or removed. */
#ifndef TAKT_STAMP_HEAP_H
#define TAKT_STAMP_HEAP_H

#include "kernel/stamp.h"

typedef struct {
    Stamp stamp;
    uint32_t worker;
} StampEntry;

/* Zeroed, with `places` set, it is empty and ready. */
typedef struct {
    /* By worker: its entry, from 1, or 0. Heaps that have no worker in common may share it. */
    uint32_t *places;
    StampEntry *entries;
    uint32_t count, room;
} StampHeap;

void stamp_heap_free(StampHeap *heap);
/* Adds the worker, or moves it. */
void stamp_heap_set(StampHeap *heap, uint32_t worker, Stamp stamp);
void stamp_heap_remove(StampHeap *heap, uint32_t worker);

/* The earliest stamp, or STAMP_NEVER. */
static inline Stamp stamp_heap_least(const StampHeap *heap)
{
    return heap->count > 0 ? heap->entries[0].stamp : STAMP_NEVER;
}

Stamp stamp_heap_least_of_others(const StampHeap *heap, uint32_t worker);

/* It must not be empty. */
static inline uint32_t stamp_heap_first(const StampHeap *heap)
{
    return heap->entries[0].worker;
}

#endif
