/* Changes to the model from the command line: --set PATH=VALUE, and its short forms. */
#include "model/bounds.h"
#include "model/document.h"
#include "model/mistake.h"
#include "model/spelling.h"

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

/* A list or map to change, with room for one more entry. One from a text may have other parents, so
 * it is copied. A copy has only one, and is changed in place: else many overrides of a large map
 * would take memory by the square. */
static Node *editable(const Override *override, const Node *node)
{
    if (node->room > node->count)
        return (Node *)node;
    Node *copy = document_alloc(override->document, sizeof(Node));
    *copy = *node;
    copy->room = node->count + node->count / 2 + 1;
    Entry *entries = document_alloc(override->document, copy->room * sizeof(Entry));
    if (node->count > 0)
        memcpy(entries, node->entries, node->count * sizeof(Entry));
    copy->entries = entries;
    return copy;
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
    Node *changed = editable(override, node);
    Entry *entry = (Entry *)&changed->entries[index];
    entry->value = value;
    if (value->kind == NODE_EMPTY)
        memmove(entry, entry + 1, (--changed->count - index) * sizeof(Entry));
    return changed;
}

static const Node *add_entry(const Override *override, const Node *node, const char *key)
{
    Node *map = editable(override, node);
    Entry *entries = (Entry *)map->entries;
    const uint32_t index = node_position(map, key);
    memmove(&entries[index + 1], &entries[index], (map->count++ - index) * sizeof(Entry));
    entries[index] =
        (Entry){new_node(override, NODE_SCALAR, key), new_node(override, NODE_MAP, "")};
    map->kind = NODE_MAP;
    return map;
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
        map = add_entry(override, map, key);
    }
    return change_entry(override, map, node_position(map, key), rest);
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

/* The PATH=VALUE that an option stands for. The caller frees it. */
static char *assignment_of(const char *option)
{
    const int length = (int)strcspn(option, " ");
    const char *argument = option + length + (option[length] == ' ');
    if (g_str_has_prefix(option, "--set ") || g_str_has_prefix(option, "--vary "))
        return g_strdup(argument);
    return g_strdup_printf("run.%.*s=%s", length - 2, option + 2, argument);
}

const Node *document_override(Document *document, const Node *root, const char *given,
                              GError **error)
{
    g_autofree char *option =
        g_strconcat(g_str_has_prefix(given, "--") ? "" : "--set ", given, NULL);
    g_autofree char *text = assignment_of(option);
    const Place place = {document_keep(document, option, strlen(option)), 0, 0};
    const char *equals = g_utf8_validate(text, -1, NULL) ? strchr(text, '=') : NULL;
    g_autofree char *path = g_strstrip(g_strndup(text, equals ? (size_t)(equals - text) : 0));
    /* An empty value is more likely an unset shell variable than a wish to remove the key. */
    if (!equals || !is_path(path) || !*skip_spaces(equals + 1)) {
        mistake_at(error, place,
                   "write PATH=VALUE, as in actors.mill.count=3, or PATH=null to remove a key");
        return NULL;
    }
    const Node *value = document_parse(document, equals + 1, strlen(equals + 1), place, error);
    const Override override = {document, place, value, node_get(root, "actors"), error};
    g_autofree char *composed = spelling_composed(path);
    return value ? change(&override, root, composed ? composed : path) : NULL;
}
