/* --set PATH=VALUE */
#include "model/bounds.h"
#include "model/document.h"
#include "model/mistake.h"
#include "model/text.h"

#include <string.h>

typedef struct {
    Document *document;
    Place place;
    const Node *value; /* empty to remove the key */
    const Node *actors;
    GError **error;
} Override;

static const Node *change(const Override *override, const Node *node, const char *path);

static Node *new_node(const Override *override, NodeKind kind, const char *text)
{
    Node *node = document_alloc(override->document, sizeof(Node));
    *node = (Node){.place = override->place, .text = text, .kind = kind};
    return node;
}

/* `rest` is what follows the entry's key in the path. */
static const Node *change_entry(const Override *override, const Node *node, uint32_t index,
                                const char *rest)
{
    const Node *value = override->value;
    if (*rest)
        value = change(override, node->entries[index].value, rest + 1);
    if (!value)
        return NULL;
    Node *copy = document_alloc(override->document, sizeof(Node));
    Entry *entries = document_alloc(override->document, node->count * sizeof(Entry));
    *copy = *node;
    copy->entries = memcpy(entries, node->entries, node->count * sizeof(Entry));
    entries[index].value = value;
    if (value->kind == NODE_EMPTY)
        memmove(&entries[index], &entries[index + 1], (--copy->count - index) * sizeof(Entry));
    return copy;
}

static const Node *change_list(const Override *override, const Node *list, const char *path)
{
    char *rest = NULL;
    const guint64 number = g_ascii_strtoull(path, &rest, 10);
    if (number >= 1 && number <= list->count && (*rest == '\0' || *rest == '.'))
        return change_entry(override, list, (uint32_t)number - 1, rest);
    mistake_at(override->error, override->place,
               "'%s' leads into a list of %u items; name one by its number, from 1", path,
               list->count);
    return NULL;
}

/* A name may hold dots, so the longest key that the map has wins. */
static const char *first_key(const Override *override, const Node *map, const char *path)
{
    char *key = document_keep(override->document, path, strlen(path));
    while (!node_entry(map, key) && strchr(key, '.'))
        *strrchr(key, '.') = '\0';
    return key;
}

static void refuse_actor(const Override *override, const char *name)
{
    const Node *actors = override->actors;
    g_autofree const char **names = g_new0(const char *, actors->count + 1);
    for (uint32_t i = 0; i < actors->count; i++)
        names[i] = actors->entries[i].key->text;
    g_autofree char *advice = mistake_advice(name, names);
    mistake_at(override->error, override->place, "there is no entry '%s' under actors; %s", name,
               advice);
}

static const Node *change_map(const Override *override, const Node *map, const char *path)
{
    const char *key = first_key(override, map, path);
    const char *rest = path + strlen(key);
    if (!node_entry(map, key)) {
        const bool removes = override->value->kind == NODE_EMPTY;
        if (map == override->actors && (removes || (*rest && !g_str_equal(rest, ".type")))) {
            refuse_actor(override, key);
            return NULL;
        }
        if (removes) {
            mistake_at(override->error, override->place, "there is no '%s' to remove", key);
            return NULL;
        }
        const Entry entry = {new_node(override, NODE_SCALAR, key),
                             new_node(override, NODE_MAP, "")};
        const Node addition = {.kind = NODE_MAP, .entries = &entry, .count = 1};
        map = document_merge(override->document, map, &addition);
    }
    return change_entry(override, map, (uint32_t)(node_entry(map, key) - map->entries), rest);
}

static const Node *change(const Override *override, const Node *node, const char *path)
{
    if (node->kind == NODE_LIST)
        return change_list(override, node, path);
    if (node->kind != NODE_SCALAR)
        return change_map(override, node, path);
    mistake_at(override->error, override->place,
               "'%s' leads into the single value '%s'; set that value as a whole", path,
               node->text);
    return NULL;
}

static bool is_path(const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", LIMIT_NESTING + 1);
    return keys[0] && g_strv_length(keys) <= LIMIT_NESTING &&
           !g_strv_contains((const char *const *)keys, "");
}

const Node *document_override(Document *document, const Node *root, const char *text,
                              GError **error)
{
    g_autofree char *option = g_strconcat("--set ", text, NULL);
    const Place place = {document_keep(document, option, strlen(option)), 0, 0};
    const char *equals = g_utf8_validate(text, -1, NULL) ? strchr(text, '=') : NULL;
    g_autofree char *path = g_strstrip(g_strndup(text, equals ? (size_t)(equals - text) : 0));
    /* An empty value is more likely an unset shell variable than a wish to remove the key. */
    if (!equals || !is_path(path) || !*text_skip_spaces(equals + 1)) {
        mistake_at(error, place,
                   "write PATH=VALUE, as in actors.mill.count=3, or PATH=null to remove a key");
        return NULL;
    }
    const Node *value = document_parse(document, equals + 1, strlen(equals + 1), place, error);
    const Override override = {document, place, value, node_get(root, "actors"), error};
    g_autofree char *composed = text_composed(path);
    return value ? change(&override, root, composed ? composed : path) : NULL;
}
