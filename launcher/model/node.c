#include "model/node.h"

#include "kernel/datum.h"

#include <string.h>

enum { SCANNED_ENTRIES = 16 };

uint32_t node_position(const Node *map, const char *key)
{
    uint32_t low = 0;
    for (uint32_t high = map->count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (name_compare(map->entries[middle].key->text, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Entry *node_entry(const Node *map, const char *key)
{
    if (!map || map->kind != NODE_MAP)
        return NULL;
    const uint32_t first = map->count > SCANNED_ENTRIES ? node_position(map, key) : 0;
    for (uint32_t i = first; i < MIN(map->count, first + SCANNED_ENTRIES); i++)
        if (strcmp(map->entries[i].key->text, key) == 0)
            return &map->entries[i];
    return NULL;
}

const Node *node_get(const Node *map, const char *key)
{
    const Entry *entry = node_entry(map, key);
    return entry ? entry->value : NULL;
}
