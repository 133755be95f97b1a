/* Workers in the order of a stamp each, as a binary heap in which any can be moved or removed. */
#ifndef TAKT_LINEUP_H
#define TAKT_LINEUP_H

#include "kernel/stamp.h"

typedef struct {
    Stamp stamp;
    uint32_t worker;
} LineupEntry;

/* Zeroed, with `places` set, it is empty and ready. */
typedef struct {
    /* By worker: its entry, from 1, or 0. Lineups that have no worker in common may share it. */
    uint32_t *places;
    LineupEntry *entries;
    uint32_t count, room;
} Lineup;

void lineup_free(Lineup *lineup);
/* Adds the worker, or moves it. */
void lineup_set(Lineup *lineup, uint32_t worker, Stamp stamp);
void lineup_remove(Lineup *lineup, uint32_t worker);

/* The earliest stamp, or STAMP_NEVER. */
static inline Stamp lineup_least(const Lineup *lineup)
{
    return lineup->count > 0 ? lineup->entries[0].stamp : STAMP_NEVER;
}

Stamp lineup_least_of_others(const Lineup *lineup, uint32_t worker);

/* It must not be empty. */
static inline uint32_t lineup_first(const Lineup *lineup)
{
    return lineup->entries[0].worker;
}

#endif
