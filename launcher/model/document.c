#include "model/document.h"

#include "model/bounds.h"
#include "model/commas.h"
#include "model/decode.h"
#include "model/mistake.h"
#include "model/spelling.h"

#include <string.h>
#include <yaml.h>

/* A long text costs as much to read again as several nodes do. */
enum { BLOCK_BYTES = 16384, BYTES_PER_WEIGHT = 16, TAG_DIRECTIVES = 100 };

struct Document {
    GPtrArray *blocks;
    char *free;
    size_t room;
    uint32_t nodes, weight;
};

typedef struct {
    Document *document;
    yaml_parser_t yaml;
    yaml_event_t event;
    const char *text;
    size_t size;
    Place origin;
    GHashTable *anchors; /* a node that is not complete yet is NULL */
    GArray *pending;     /* Entry: those of every open list and map */
    GError **error;
} Parser;

Document *document_new(void)
{
    Document *document = g_new0(Document, 1);
    document->blocks = g_ptr_array_new_with_free_func(g_free);
    return document;
}

void document_free(Document *document)
{
    g_ptr_array_unref(document->blocks);
    g_free(document);
}

void *document_alloc(Document *document, size_t size)
{
    size = (size / sizeof(void *) + 1) * sizeof(void *);
    if (size > document->room) {
        document->room = size > BLOCK_BYTES / 8 ? size : BLOCK_BYTES;
        document->free = g_malloc0(document->room);
        g_ptr_array_add(document->blocks, document->free);
    }
    document->free += size;
    document->room -= size;
    return document->free - size;
}

char *document_keep(Document *document, const char *text, size_t length)
{
    return memcpy(document_alloc(document, length + 1), text, length);
}

static int compare_entries(const void *a, const void *b)
{
    return name_compare(((const Entry *)a)->key->text, ((const Entry *)b)->key->text);
}

const Node *document_merge(Document *document, const Node *first, const Node *second)
{
    Node *map = document_alloc(document, sizeof(Node));
    Entry *entries = document_alloc(document, (first->count + second->count) * sizeof(Entry));
    *map = *first;
    map->kind = NODE_MAP;
    map->entries = entries;
    map->count = 0;
    for (uint32_t i = 0, j = 0; i < first->count || j < second->count;) {
        int order = i < first->count ? -1 : 1;
        if (i < first->count && j < second->count)
            order = compare_entries(&first->entries[i], &second->entries[j]);
        entries[map->count++] = order <= 0 ? first->entries[i] : second->entries[j];
        i += order <= 0;
        j += order >= 0;
    }
    return map;
}

static Place place_of(const Parser *parser, yaml_mark_t mark)
{
    if (parser->origin.line == 0)
        return parser->origin;
    return (Place){parser->origin.file, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static Place here(const Parser *parser)
{
    return place_of(parser, parser->event.start_mark);
}

static const char *syntax_advice(const char *problem)
{
    static const char *const advice[][2] = {
        {"tab character", "indent with spaces, not tabs"},
        {"cannot start any token", "indent with spaces, not tabs, and put a text that begins with "
                                   "@, % or ` in quotes"},
        {"mapping values", "check the indentation, and put a text that holds ': ' in quotes"},
        {"expected ',' or", "close the bracket, or put a text that holds , [ ] { } or : in quotes"},
        {"expected ':'", "write KEY: VALUE, with a space after the colon"},
        {"end of stream", "close the quotes"},
        {"escape", "put a text that holds \\ in single quotes"},
        {"control characters", "remove the character"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(advice); i++)
        if (strstr(problem, advice[i][0]))
            return advice[i][1];
    return "check the indentation and the brackets";
}

/* Pasted text has no-break spaces, which look like those that YAML needs. */
static bool check_spaces(const Parser *parser, uint32_t line)
{
    static const char *const signs[] = {":\u00A0", "\n\u00A0"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        const char *sign = memmem(parser->text, parser->size, signs[i], strlen(signs[i]));
        if (!sign)
            continue;
        const Place place =
            place_in_text(parser->origin.file, parser->text, (size_t)(sign + 1 - parser->text));
        if (place.line <= line)
            return mistake_at(parser->error, place,
                              "this is a no-break space, which YAML takes for a letter; type an "
                              "ordinary one");
    }
    return true;
}

static bool advance(Parser *parser)
{
    yaml_event_delete(&parser->event);
    const yaml_parser_t *yaml = &parser->yaml;
    if (yaml_parser_parse(&parser->yaml, &parser->event))
        return true;
    Place place = place_of(parser, yaml->problem_mark);
    if (yaml->error == YAML_READER_ERROR && place.line > 0)
        place = place_in_text(place.file, parser->text, yaml->problem_offset);
    if (!check_spaces(parser, place.line))
        return false;
    const char *problem = yaml->problem ? yaml->problem : "there is not enough memory";
    g_autofree char *context = NULL;
    if (yaml->context && yaml->context_mark.line != yaml->problem_mark.line && place.line > 0)
        context = g_strdup_printf(" %s from line %zu", yaml->context, yaml->context_mark.line + 1);
    return mistake_at(parser->error, place, "this is not YAML: %s%s; %s", problem,
                      context ? context : "", syntax_advice(problem));
}

static bool weigh(Parser *parser, size_t weight)
{
    if (weight > LIMIT_EXPANDED_NODES - parser->document->weight)
        return mistake_at(parser->error, here(parser),
                          "with its aliases written out, the model has more than the limit of %d "
                          "items; use count: for actors that are alike",
                          LIMIT_EXPANDED_NODES);
    parser->document->weight += (uint32_t)weight;
    return true;
}

static bool fits_nesting(Parser *parser, unsigned depth)
{
    return depth <= LIMIT_NESTING ||
           mistake_at(parser->error, here(parser),
                      "lists and maps are nested deeper than the limit of %d", LIMIT_NESTING);
}

static const Node *parse_alias(Parser *parser, unsigned depth)
{
    const char *name = (const char *)parser->event.data.alias.anchor;
    const Node *node = g_hash_table_lookup(parser->anchors, name);
    if (node)
        return weigh(parser, node->weight) && fits_nesting(parser, depth + node->height) ? node
                                                                                         : NULL;
    if (g_hash_table_contains(parser->anchors, name))
        mistake_at(parser->error, here(parser),
                   "the alias *%s stands inside its own anchor, so it would never end", name);
    else
        mistake_at(parser->error, here(parser), "there is no anchor &%s above this alias", name);
    return NULL;
}

static bool parse_scalar(Parser *parser, Node *node)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    const yaml_scalar_style_t style = parser->event.data.scalar.style;
    const char *text = (const char *)parser->event.data.scalar.value;
    const size_t length = parser->event.data.scalar.length;
    if (length > LIMIT_SCALAR_BYTES)
        return mistake_at(parser->error, node->place,
                          "this text is longer than the limit of %d MiB",
                          LIMIT_SCALAR_BYTES / MEBIBYTE);
    if (!g_utf8_validate_len(text, length, NULL))
        return mistake_at(parser->error, node->place, "this text holds a NUL character; remove it");
    node->quoted = style != YAML_PLAIN_SCALAR_STYLE;
    node->is_block = style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
    if (node->quoted || !g_strv_contains(nulls, text)) {
        node->kind = NODE_SCALAR;
        node->text = document_keep(parser->document, text, length);
    }
    return weigh(parser, length / BYTES_PER_WEIGHT);
}

static bool check_keys(Parser *parser, Entry *entries, uint32_t count)
{
    if (!commas_check_map(entries, count, parser->error))
        return false;
    qsort(entries, count, sizeof(Entry), compare_entries);
    for (uint32_t i = 1; i < count; i++) {
        const Node *one = entries[i - 1].key;
        const Node *other = entries[i].key;
        if (strcmp(one->text, other->text) != 0)
            continue;
        const bool swapped = one->place.line > other->place.line;
        return mistake_at(parser->error, (swapped ? one : other)->place,
                          "'%s' is given twice, first on line %u; rename or remove one", one->text,
                          MAX((swapped ? other : one)->place.line, 1));
    }
    return true;
}

static bool apply_merge_key(Parser *parser, Node *map, Entry *entries)
{
    const Entry *merge = node_entry(map, "<<");
    if (!merge || merge->key->quoted)
        return true;
    const Node *sources = merge->value;
    const size_t index = (size_t)(merge - entries);
    memmove(&entries[index], &entries[index + 1], (--map->count - index) * sizeof(Entry));
    for (uint32_t i = 0; i < node_item_count(sources); i++) {
        const Node *source = node_item(sources, i);
        if (source->kind != NODE_MAP)
            return mistake_at(parser->error, sources->place,
                              "<< takes a map or a list of maps, as in <<: *defaults");
        if (!weigh(parser, map->count))
            return false;
        *map = *document_merge(parser->document, map, source);
    }
    return true;
}

static const Node *parse_node(Parser *parser, unsigned depth);

static const Node *parse_key(Parser *parser, unsigned depth)
{
    const Node *key = parse_node(parser, depth);
    if (key && key->kind != NODE_SCALAR) {
        mistake_at(parser->error, key->place, "a key must be a word or a number; write KEY: VALUE");
        return NULL;
    }
    g_autofree char *composed = key ? spelling_composed(key->text) : NULL;
    if (!composed)
        return key;
    Node *copy = memcpy(document_alloc(parser->document, sizeof(Node)), key, sizeof(Node));
    copy->text = document_keep(parser->document, composed, strlen(composed));
    return copy;
}

static bool parse_entries(Parser *parser, Node *node, unsigned depth)
{
    const guint first = parser->pending->len;
    if (!fits_nesting(parser, depth) || !advance(parser))
        return false;
    node->height = 1;
    while (parser->event.type != YAML_SEQUENCE_END_EVENT &&
           parser->event.type != YAML_MAPPING_END_EVENT) {
        Entry entry = {0};
        if (node->kind == NODE_MAP) {
            entry.key = parse_key(parser, depth);
            if (!entry.key || !advance(parser))
                return false;
        }
        entry.value = parse_node(parser, depth);
        if (!entry.value || !advance(parser))
            return false;
        node->height = MAX(node->height, entry.value->height + 1);
        g_array_append_val(parser->pending, entry);
    }
    node->count = parser->pending->len - first;
    Entry *entries = document_alloc(parser->document, node->count * sizeof(Entry));
    if (node->count > 0)
        memcpy(entries, &g_array_index(parser->pending, Entry, first), node->count * sizeof(Entry));
    g_array_set_size(parser->pending, first);
    node->entries = entries;
    if (node->kind == NODE_LIST)
        return commas_check_list(entries, node->count, parser->error);
    return check_keys(parser, entries, node->count) && apply_merge_key(parser, node, entries);
}

static bool admit_node(Parser *parser, const char *tag)
{
    static const char *const plain_tags[] = {
        YAML_STR_TAG, YAML_INT_TAG, YAML_FLOAT_TAG,     YAML_BOOL_TAG, YAML_NULL_TAG,
        YAML_SEQ_TAG, YAML_MAP_TAG, YAML_TIMESTAMP_TAG, "!",           NULL};
    if (tag && !g_strv_contains(plain_tags, tag))
        return mistake_at(parser->error, here(parser),
                          "the YAML tag '%s' has no meaning in a model; remove it, or put the text "
                          "in quotes",
                          tag);
    if (++parser->document->nodes > LIMIT_NODES)
        return mistake_at(parser->error, here(parser),
                          "the model has more than the limit of %d items; use count: for actors "
                          "that are alike, and a CSV file for long lists",
                          LIMIT_NODES);
    return weigh(parser, 1);
}

/* Begins at the node's first event, and ends at its last. */
static const Node *parse_node(Parser *parser, unsigned depth)
{
    const yaml_event_t *event = &parser->event;
    if (event->type == YAML_ALIAS_EVENT)
        return parse_alias(parser, depth);

    /* The events of scalars, lists and maps all begin with the anchor and the tag. */
    const char *name = (const char *)event->data.scalar.anchor;
    const uint32_t weight_before = parser->document->weight;
    if (!admit_node(parser, (const char *)event->data.scalar.tag))
        return NULL;
    char *anchor = name ? document_keep(parser->document, name, strlen(name)) : NULL;
    if (anchor)
        g_hash_table_insert(parser->anchors, anchor, NULL);

    Node *node = document_alloc(parser->document, sizeof(Node));
    *node = (Node){.place = here(parser), .text = ""};
    if (event->type != YAML_SCALAR_EVENT)
        node->kind = event->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
    if (node->kind == NODE_EMPTY ? !parse_scalar(parser, node)
                                 : !parse_entries(parser, node, depth + 1))
        return NULL;
    node->weight = parser->document->weight - weight_before;
    if (anchor)
        g_hash_table_insert(parser->anchors, anchor, node);
    return node;
}

/* Empty documents do not count, so a file may end with ---. */
static const Node *parse_stream(Parser *parser)
{
    Node *nothing = document_alloc(parser->document, sizeof(Node));
    *nothing = (Node){.place = parser->origin, .text = ""};
    const Node *root = nothing;
    while (advance(parser)) {
        if (parser->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (parser->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const Place start = here(parser);
        const Node *node = advance(parser) ? parse_node(parser, 0) : NULL;
        if (!node)
            return NULL;
        if (node->kind != NODE_EMPTY && root != nothing) {
            mistake_at(parser->error, start,
                       "a second YAML document begins here; a file holds one, so remove the ---");
            return NULL;
        }
        root = node->kind == NODE_EMPTY ? root : node;
    }
    return NULL;
}

/* libyaml compares each directive with all before it, and reports none until it has read all. */
static bool check_directives(const char *text, size_t size, Place origin, GError **error)
{
    const char *at = text;
    for (int count = 0; count <= TAG_DIRECTIVES; count++) {
        at = memmem(at, size - (size_t)(at - text), "%TAG", 4);
        if (!at)
            return true;
        at++;
    }
    return mistake_at(error, origin, "%%TAG has no meaning in a model; remove those lines");
}

const Node *document_parse(Document *document, const char *text, size_t size, Place origin,
                           GError **error)
{
    if (!check_directives(text, size, origin, error))
        return NULL;
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Entry));
    Parser parser = {.document = document,
                     .text = text,
                     .size = size,
                     .origin = origin,
                     .anchors = anchors,
                     .pending = pending,
                     .error = error};
    yaml_parser_initialize(&parser.yaml);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)text, size);
    const Node *root = parse_stream(&parser);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    return root;
}
