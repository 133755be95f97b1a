#include "model/node.h"

#include "kernel/datum.h"

#include <string.h>

enum { SCANNED_ENTRIES = 16 };

static int compare_key(const void *key, const void *entry)
{
    return name_compare(key, ((const Entry *)entry)->key->text);
}

const Entry *node_entry(const Node *map, const char *key)
{
    if (!map || map->kind != NODE_MAP)
        return NULL;
    if (map->count > SCANNED_ENTRIES)
        return bsearch(key, map->entries, map->count, sizeof(Entry), compare_key);
    for (uint32_t i = 0; i < map->count; i++)
        if (strcmp(map->entries[i].key->text, key) == 0)
            return &map->entries[i];
    return NULL;
}

const Node *node_get(const Node *map, const char *key)
{
    const Entry *entry = node_entry(map, key);
    return entry ? entry->value : NULL;
}
