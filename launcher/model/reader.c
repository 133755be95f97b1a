#include "model/loading.h"
#include "model/mistake.h"
#include "model/spelling.h"

#include <string.h>

Model *reader_model(Reader *reader)
{
    return reader->model;
}

bool reader_fail(Reader *reader, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!reader->error)
        mistake_at_va(&reader->error, place, format, arguments);
    va_end(arguments);
    return false;
}

bool reader_fail_among(Reader *reader, Place place, const char *given, const char *const *words,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *advice = mistake_advice(given, words);
    return reader_fail(reader, place, "%s; %s", cause, advice);
}

bool reader_check(Reader *reader, Place place, char *cause)
{
    if (!cause)
        return true;
    reader_fail(reader, place, "%s", cause);
    g_free(cause);
    return false;
}

bool reader_spend(Reader *reader, Place place, uint64_t *total, uint64_t more, uint64_t limit,
                  const char *what)
{
    *total += more;
    return *total <= limit ||
           reader_fail(reader, place,
                       "the model has more than the limit of %" G_GUINT64_FORMAT " %s", limit,
                       what);
}

static bool refuse_kind(Reader *reader, const Node *node, const char *what, const char *wanted)
{
    if (node->kind == NODE_SCALAR && *node->text) {
        enum { SHOWN = 60 }; /* of what may be a whole file of another kind */
        const bool is_long = g_utf8_strlen(node->text, -1) > SHOWN;
        const char *end =
            is_long ? g_utf8_offset_to_pointer(node->text, SHOWN) : strchr(node->text, 0);
        return reader_fail(reader, node->place, "%s must be %s, not '%.*s%s'", what, wanted,
                           (int)(end - node->text), node->text, is_long ? "..." : "");
    }
    if (node->count == 0)
        return reader_fail(reader, node->place, "%s is empty; it must be %s", what, wanted);
    return reader_fail(reader, node->place, "%s must be %s, not a %s", what, wanted,
                       node->kind == NODE_LIST ? "list" : "map");
}

bool reader_map(Reader *reader, const Node *node, const char *what)
{
    return node->kind == NODE_MAP || node->kind == NODE_EMPTY ||
           refuse_kind(reader, node, what, "a map of KEY: VALUE, with a space after each colon");
}

bool reader_list(Reader *reader, const Node *node, const char *what, const char *example)
{
    if (node->kind == NODE_LIST && node->count > 0)
        return true;
    g_autofree char *wanted = g_strconcat("a list, as in ", example, NULL);
    return refuse_kind(reader, node, what, wanted);
}

bool reader_map_of(Reader *reader, const Node *node, const char *what, const char *const *keys)
{
    if (!reader_map(reader, node, what))
        return false;
    for (uint32_t i = 0; i < node->count; i++) {
        const Node *key = node->entries[i].key;
        if (g_strv_contains(keys, key->text))
            continue;
        const bool alone = node->entries[i].value->kind == NODE_EMPTY;
        if (alone && strpbrk(key->text, ":="))
            return reader_fail(reader, key->place,
                               "'%s' is read as one word; write KEY: VALUE, with a space after "
                               "the colon",
                               key->text);
        return reader_fail_among(reader, key->place, key->text, keys, "%s has no key '%s'%s", what,
                                 key->text, alone ? " (if it belongs to a list, add [ ])" : "");
    }
    return true;
}

const Node *reader_required(Reader *reader, const Node *map, const char *what, const char *key)
{
    const Node *node = node_get(map, key);
    if (!node)
        reader_fail(reader, map->place, "%s needs the key '%s'; add it", what, key);
    return node;
}

const char *reader_text(Reader *reader, const Node *node, const char *what)
{
    const size_t length = strlen(node->text);
    const char *text = node->text;
    if (length > 0 && !(g_ascii_isgraph(text[0]) && g_ascii_isgraph(text[length - 1])))
        text = trim_spaces(document_keep(reader->document, text, length), length);
    if (*text)
        return text;
    refuse_kind(reader, node, what, "a single value");
    return NULL;
}

Symbol reader_name(Reader *reader, const Node *node, const char *what)
{
    const char *text = reader_text(reader, node, what);
    if (!text)
        return NULL;
    if (strlen(text) > LIMIT_NAME_BYTES) {
        reader_fail(reader, node->place, "this name is longer than the limit of %d bytes",
                    LIMIT_NAME_BYTES);
        return NULL;
    }
    for (const char *at = node->text; *at; at = g_utf8_next_char(at))
        if (spelling_is_hidden(g_utf8_get_char(at))) {
            reader_fail(reader, node->place,
                        "the name '%s' holds a character that cannot be seen; remove it",
                        node->text);
            return NULL;
        }
    return spelling_symbol(text);
}

Symbol reader_attribute(Reader *reader, const Node *node, const char *what)
{
    const Symbol name = reader_name(reader, node, what);
    if (name)
        attribute_note(reader->attributes, name, ATTRIBUTE_READ, node->place);
    return name;
}

bool reader_flag(Reader *reader, const Node *node, const char *what, bool *flag)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(node->text, words[i]) == 0) {
            *flag = i % 2 == 0;
            return true;
        }
    return refuse_kind(reader, node, what, "true or false");
}

bool reader_word(Reader *reader, const Node *node, const char *what, const char *const *words,
                 int *index)
{
    const char *text = reader_text(reader, node, what);
    if (!text)
        return false;
    for (*index = 0; words[*index]; ++*index)
        if (g_ascii_strcasecmp(words[*index], text) == 0)
            return true;
    return reader_fail_among(reader, node->place, text, words, "%s cannot be '%s'", what, text);
}

bool reader_number(Reader *reader, const Node *node, const char *what, double *number)
{
    const char *text = reader_text(reader, node, what);
    if (!text)
        return false;
    Amount amount;
    const AmountStatus status = amount_parse(text, (Notation){0}, &amount);
    if (status == AMOUNT_COMMA)
        return reader_check(reader, node->place, amount_complaint(status, text));
    *number = amount.number;
    return (status == AMOUNT_READ && !amount.has_unit && isfinite(amount.number)) ||
           refuse_kind(reader, node, what, "a number");
}

bool reader_count(Reader *reader, const Node *node, const char *what, int64_t least, int64_t most,
                  int64_t *count)
{
    /* Beyond this, a double no longer holds every whole number. */
    most = MIN(most, INT64_C(1000000000000000));
    double number = 0;
    if (!reader_number(reader, node, what, &number))
        return false;
    if (number != floor(number))
        return refuse_kind(reader, node, what, "a whole number");
    if (number < (double)least)
        return reader_fail(reader, node->place, "%s must be %" G_GINT64_FORMAT " or more, not %s",
                           what, least, node->text);
    if (number > (double)most)
        return reader_fail(reader, node->place, "%s is %s, above the limit of %" G_GINT64_FORMAT,
                           what, node->text, most);
    *count = (int64_t)number;
    return true;
}

const char *reader_path(Reader *reader, const Node *node, const char *what)
{
    const char *name = reader_text(reader, node, what);
    if (!name)
        return NULL;
    const char *file = node->place.line > 0 ? node->place.file : reader->model_path;
    g_autofree char *folder = g_path_get_dirname(file);
    const bool as_it_is = g_path_is_absolute(name) || g_str_equal(folder, ".");
    return model_own(reader->model,
                     as_it_is ? g_strdup(name) : g_build_filename(folder, name, NULL));
}

GBytes *reader_file(Reader *reader, const Node *name, size_t limit, const char **path)
{
    *path = reader_path(reader, name, "a file's name");
    if (!*path)
        return NULL;
    GBytes *content = NULL;
    g_autofree char *cause = model_files_read(reader->files, *path, FILE_REGULAR, limit, &content);
    if (!cause)
        return content;
    reader_fail(reader, name->place, "cannot read '%s': %s%s", *path, cause,
                g_path_is_absolute(name->text) ? "" : " (a path starts at the model's folder)");
    return NULL;
}

size_t reader_enter(Reader *reader, const char *key)
{
    const size_t length = reader->path->len;
    if (length > 0)
        g_string_append_c(reader->path, '.');
    g_string_append(reader->path, key);
    return length;
}

size_t reader_enter_item(Reader *reader, uint32_t index)
{
    char number[16];
    g_snprintf(number, sizeof number, "%u", index + 1);
    return reader_enter(reader, number);
}
