#include "model/spelling.h"

#include <string.h>

enum { COMPARED_CHARACTERS = 48 };

static bool is_space(const char *text)
{
    if ((*text & 0x80) == 0)
        return g_ascii_isspace(*text);
    const gunichar character = g_utf8_get_char(text);
    return g_unichar_isspace(character) || character == 0x200B || character == 0xFEFF;
}

const char *skip_spaces(const char *text)
{
    while (is_space(text))
        text = g_utf8_next_char(text);
    return text;
}

char *trim_spaces(char *text, size_t length)
{
    char *end = text + length;
    *end = '\0';
    if (length > 0 && g_ascii_isalnum(*text) && g_ascii_isalnum(end[-1]))
        return text;
    text += skip_spaces(text) - text;
    while (end > text) {
        char *last = (end[-1] & 0x80) ? g_utf8_prev_char(end) : end - 1;
        if (!is_space(last))
            break;
        end = last;
    }
    *end = '\0';
    return text;
}

size_t word_length(const char *text)
{
    const char *at = text;
    while ((*at & 0x80) ? g_unichar_isalpha(g_utf8_get_char(at)) : g_ascii_isalpha(*at))
        at = g_utf8_next_char(at);
    return (size_t)(at - text);
}

char *spelling_composed(const char *text)
{
    /* Composing is quadratic in a run of accents, and no name is this long. */
    if (g_str_is_ascii(text) || strlen(text) > 1000)
        return NULL;
    return g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
}

Symbol spelling_symbol(const char *text)
{
    g_autofree char *composed = spelling_composed(text);
    return symbol_of(composed ? composed : text);
}

char *spelling_fold(const char *text)
{
    g_autofree char *composed = spelling_composed(text);
    GString *folded = g_string_new(NULL);
    bool gap = false;
    for (const char *at = composed ? composed : text; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        const bool in_word = g_unichar_isalnum(character) || g_unichar_ismark(character);
        if (in_word && gap && folded->len > 0)
            g_string_append_c(folded, '_');
        if (in_word)
            g_string_append_unichar(folded, g_unichar_tolower(character));
        gap = !in_word;
    }
    return g_string_free(folded, FALSE);
}

bool spelling_is_hidden(gunichar character)
{
    /* Persian and the scripts of India spell words with the two joiners. */
    if (character == 0x200C || character == 0x200D)
        return false;
    const GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           (character > 0x7F && g_unichar_isspace(character));
}

static unsigned lower_characters(const char *text, gunichar *characters)
{
    unsigned count = 0;
    for (; *text && count < COMPARED_CHARACTERS; text = g_utf8_next_char(text))
        characters[count++] = g_unichar_tolower(g_utf8_get_char(text));
    return count;
}

unsigned spelling_distance(const char *a, const char *b)
{
    gunichar x[COMPARED_CHARACTERS];
    gunichar y[COMPARED_CHARACTERS];
    const unsigned rows = lower_characters(a, x);
    const unsigned columns = lower_characters(b, y);
    unsigned slips[COMPARED_CHARACTERS + 1][COMPARED_CHARACTERS + 1];
    for (unsigned j = 0; j <= columns; j++)
        slips[0][j] = j;
    for (unsigned i = 1; i <= rows; i++) {
        slips[i][0] = i;
        for (unsigned j = 1; j <= columns; j++) {
            unsigned best = MIN(slips[i - 1][j], slips[i][j - 1]) + 1;
            best = MIN(best, slips[i - 1][j - 1] + (x[i - 1] != y[j - 1]));
            if (i > 1 && j > 1 && x[i - 1] == y[j - 2] && x[i - 2] == y[j - 1])
                best = MIN(best, slips[i - 2][j - 2] + 1);
            slips[i][j] = best;
        }
    }
    return slips[rows][columns];
}
