#include "model/decode.h"

#include "model/mistake.h"

#include <string.h>

Place place_in_text(const char *file, const char *text, size_t offset)
{
    Place place = {file, 1, 1};
    for (size_t i = 0; i < offset; i++) {
        if (text[i] == '\n' && i > 0 && text[i - 1] == '\r')
            continue;
        if (text[i] == '\n' || text[i] == '\r')
            place = (Place){file, place.line + 1, 1};
        else if ((text[i] & 0xC0) != 0x80)
            place.column++;
    }
    return place;
}

/* A byte order mark states the encoding; with none it is UTF-8. NULL for broken UTF-16. */
static GBytes *as_utf8(GBytes *content)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(content, &size);
    if (size >= 2 && (memcmp(data, "\xFF\xFE", 2) == 0 || memcmp(data, "\xFE\xFF", 2) == 0)) {
        char *converted = g_convert(data, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
        return converted ? g_bytes_new_take(converted, size) : NULL;
    }
    const size_t mark = size >= 3 && memcmp(data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return size ? g_bytes_new_from_bytes(content, mark, size - mark) : g_bytes_new_static("", 0);
}

GBytes *decode_text(GBytes *content, const char *file, GError **error)
{
    g_autoptr(GBytes) text = as_utf8(content);
    gsize size = 0;
    const char *data = text ? g_bytes_get_data(text, &size) : "";
    const char *end = data;
    if (text && g_utf8_validate_len(data, size, &end))
        return g_steal_pointer(&text);
    mistake_at(error, place_in_text(file, data, (size_t)(end - data)),
               "this is not UTF-8 text; save the file with that encoding, or a workbook as "
               "CSV UTF-8");
    return NULL;
}
