/* From a script's text to a Lua function. */
#include "flow/custom/sandbox.h"
#include "kernel/script.h"

#include <stdlib.h>
#include <string.h>

#define CHUNK "script"
#define ARGUMENTS "local part, now = ...; "

/* Past the [==[ ... ]==] that starts here, or NULL if none does. */
static const char *skip_long_bracket(const char *text)
{
    if (*text != '[')
        return NULL;
    const size_t level = strspn(text + 1, "=");
    if (text[level + 1] != '[')
        return NULL;
    for (const char *end = text + level + 2; (end = strchr(end, ']')); end++)
        if (strspn(end + 1, "=") == level && end[level + 1] == ']')
            return end + level + 2;
    return text + strlen(text);
}

static const char *skip_quoted(const char *text)
{
    const char quote = *text++;
    while (*text && *text != quote)
        text += *text == '\\' && text[1] ? 2 : 1;
    return *text ? text + 1 : text;
}

/* Past the comment, the string or else the character that starts here. */
static const char *skip_piece(const char *text)
{
    if (*text == '"' || *text == '\'')
        return skip_quoted(text);
    const bool is_comment = text[0] == '-' && text[1] == '-';
    const char *end = skip_long_bracket(is_comment ? text + 2 : text);
    if (end)
        return end;
    return text + (is_comment ? strcspn(text, "\r\n") : 1);
}

/* The length that Lua gives a table with holes depends on a seed that differs in each process, and
 * `#` has no hook. So `#x` becomes `false^x`, which binds alike; see sandbox_tables.c. */
static void append_with_stable_length(GString *code, const char *text)
{
    while (*text) {
        const char *end = skip_piece(text);
        if (*text == '#')
            g_string_append(code, " false^");
        else
            g_string_append_len(code, text, end - text);
        text = end;
    }
}

/* Leaves the function or the message on the stack. */
static bool compile(lua_State *lua, const char *prefix, const char *text, bool stable_length)
{
    GString *code = g_string_new(prefix);
    if (stable_length)
        append_with_stable_length(code, text);
    else
        g_string_append(code, text);
    const int status = luaL_loadbufferx(lua, code->str, code->len, "=" CHUNK, "t");
    g_string_free(code, true);
    return status == LUA_OK;
}

static bool compile_script(lua_State *lua, const Script *script, bool is_expression,
                           bool stable_length)
{
    const char *text = script->text;
    if (!is_expression)
        return compile(lua, "", text, stable_length);
    if (compile(lua, ARGUMENTS "return ", text, stable_length))
        return true;
    if (!strstr(text, "return"))
        return false;
    lua_pop(lua, 1);
    return compile(lua, ARGUMENTS, text, stable_length);
}

void sandbox_load(lua_State *lua, const Script *script, bool is_expression)
{
    if (!compile_script(lua, script, is_expression, true))
        lua_error(lua);
}

const char *sandbox_split_message(const Script *script, const char *message, unsigned *line)
{
    if (g_str_has_prefix(message, CHUNK ":")) {
        char *end = NULL;
        const unsigned long number = strtoul(message + strlen(CHUNK ":"), &end, 10);
        if (number > 0 && g_str_has_prefix(end, ": ")) {
            *line = (unsigned)number;
            message = end + 2;
        }
    }
    *line += MAX(script->first_line, 1) - 1;
    return message;
}

char *script_check(const Script *script, bool is_expression, unsigned *line)
{
    lua_State *lua = luaL_newstate();
    char *cause = NULL;
    if (!compile_script(lua, script, is_expression, false)) {
        *line = 1;
        cause = g_utf8_make_valid(sandbox_split_message(script, lua_tostring(lua, -1), line), -1);
    }
    lua_close(lua);
    return cause;
}
