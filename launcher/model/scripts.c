/* Lua text, which is compiled but not run, and libraries, which are read but not loaded. */
#include "model/decode.h"
#include "model/loading.h"
#include "model/spelling.h"

#include "kernel/script.h"

/* Any word of a script may be the name of an attribute that it reads. */
static void mention_words(Reader *reader, const char *text)
{
    while (*text) {
        size_t length = 0;
        while (g_ascii_isalnum(text[length]) || text[length] == '_' || (text[length] & 0x80))
            length++;
        if (length > 0 && length <= LIMIT_NAME_BYTES) {
            g_autofree char *word = g_strndup(text, length);
            attribute_note(reader->attributes, spelling_symbol(word), ATTRIBUTE_MENTIONED,
                           (Place){0});
        }
        text += MAX(length, 1);
    }
}

static bool check(Reader *reader, const Script *script, bool is_expression, Place place)
{
    unsigned line = 0;
    char *cause = script_check(script, is_expression, &line);
    if (place.line > 0 && line > place.line)
        place = (Place){place.file, line, 1};
    mention_words(reader, script->text);
    return reader_check(reader, place, cause);
}

bool read_expression(Reader *reader, const Node *node, Script *script)
{
    if (!reader_text(reader, node, "lua"))
        return false;
    script->text = model_own(reader->model, g_strdup(node->text));
    script->file = symbol_of(node->place.file);
    script->first_line = MAX(node->place.line, 1) + node->is_block;
    return check(reader, script, true, node->place);
}

const Script *read_script(Reader *reader, const Node *name)
{
    const char *path = NULL;
    reader->has_custom_code = true;
    GBytes *content = reader_file(reader, name, LIMIT_SCRIPT_BYTES, &path);
    if (!content)
        return NULL;
    Script *script = g_hash_table_lookup(reader->scripts, path);
    if (script)
        return script;
    g_autoptr(GBytes) text = decode_text(content, path, &reader->error);
    if (!text)
        return NULL;
    script = model_alloc(reader->model, sizeof(Script));
    char *source = g_strndup(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    *script = (Script){model_own(reader->model, source), path, 1};
    g_hash_table_insert(reader->scripts, (gpointer)path, script);
    return check(reader, script, false, (Place){path, 1, 1}) ? script : NULL;
}

const char *read_library(Reader *reader, const Node *name)
{
    const char *path = NULL;
    char *absolute = NULL;
    reader->has_custom_code = true;
    if (!reader_file(reader, name, LIMIT_LIBRARY_BYTES, &path) ||
        !reader_check(reader, name->place, model_files_locate(reader->files, path, &absolute)))
        return NULL;
    return model_own(reader->model, absolute);
}
