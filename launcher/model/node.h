/* A YAML document as a tree whose nodes know where they stand. Aliases and merge keys are already
 * resolved, so one node may have several parents. */
#ifndef TAKT_NODE_H
#define TAKT_NODE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Lines and columns count from 1. With no line, `file` is a whole file or an option. */
typedef struct {
    const char *file;
    uint32_t line, column;
} Place;

typedef enum { NODE_EMPTY, NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;

typedef struct {
    const Node *key; /* a scalar; NULL in a list */
    const Node *value;
} Entry;

struct Node {
    Place place;
    const char *text;     /* of a scalar: UTF-8. Empty for the other kinds */
    const Entry *entries; /* a list's as written; a map's in name order, each key once */
    uint32_t count;
    uint32_t weight; /* its size with every alias written out */
    uint32_t room;   /* for entries, in a copy that only overrides have used; else 0 */
    uint8_t kind;    /* NodeKind */
    uint8_t height;
    bool quoted, is_block;
};

/* NULL if `map` is NULL, is no map, or lacks the key. */
const Entry *node_entry(const Node *map, const char *key);
const Node *node_get(const Node *map, const char *key);
/* The index that the key has in a map, or would have. */
uint32_t node_position(const Node *map, const char *key);

/* For a key that takes one item or a list of them. */
static inline uint32_t node_item_count(const Node *node)
{
    return node->kind == NODE_LIST ? node->count : 1;
}

static inline const Node *node_item(const Node *node, uint32_t index)
{
    return node->kind == NODE_LIST ? node->entries[index].value : node;
}

#endif
