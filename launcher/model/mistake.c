#include "model/mistake.h"

#include "error.h"
#include "model/spelling.h"

#include <string.h>

enum { SHOWN_AT_EACH_END = 300, LISTED_WORDS = 24 };

static void append_visibly(GString *message, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const glong length = g_utf8_strlen(valid, -1);
    glong index = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at), index++) {
        const gunichar character = g_utf8_get_char(at);
        if (index >= SHOWN_AT_EACH_END && index < length - SHOWN_AT_EACH_END)
            g_string_append(message, index == SHOWN_AT_EACH_END ? "..." : "");
        else if (spelling_is_hidden(character))
            g_string_append_printf(message, "<U+%04X>", character);
        else
            g_string_append_unichar(message, character);
    }
}

bool mistake_at_va(GError **error, Place place, const char *format, va_list arguments)
{
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    g_autoptr(GString) message = g_string_new(NULL);
    append_visibly(message, place.file);
    if (place.line > 0)
        g_string_append_printf(message, ":%u:%u", place.line, place.column);
    g_string_append(message, ": ");
    append_visibly(message, cause);
    g_set_error_literal(error, TAKT_ERROR, STATUS_MISTAKE, message->str);
    return false;
}

bool mistake_at(GError **error, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    mistake_at_va(error, place, format, arguments);
    va_end(arguments);
    return false;
}

const char *word_nearest(const char *given, const char *const *words)
{
    const size_t length = (size_t)g_utf8_strlen(given, -1);
    const char *nearest = NULL;
    unsigned least = UINT_MAX;
    for (; *words; words++) {
        const unsigned distance = spelling_distance(given, *words);
        const bool overlaps =
            length >= 3 && strlen(*words) >= 3 && (strstr(*words, given) || strstr(given, *words));
        /* Letters are left out more often than they are added. */
        const bool nearer =
            !nearest || distance < least || (distance == least && strlen(*words) > strlen(nearest));
        if (nearer && (distance <= MIN((length + 1) / 3, 4) || overlaps)) {
            least = distance;
            nearest = *words;
        }
    }
    return nearest;
}

char *mistake_advice(const char *given, const char *const *words)
{
    const char *nearest = word_nearest(given, words);
    if (nearest)
        return g_strdup_printf("did you mean '%s'?", nearest);
    if (!words[0])
        return g_strdup("there is none to choose from");
    GString *advice = g_string_new("use ");
    for (size_t i = 0; words[i]; i++) {
        if (i == LISTED_WORDS) {
            g_string_append(advice, ", ...");
            break;
        }
        if (i > 0)
            g_string_append(advice, words[i + 1] ? ", " : " or ");
        g_string_append(advice, words[i]);
    }
    return g_string_free(advice, FALSE);
}
