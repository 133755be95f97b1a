/* From the bytes of a file to text. */
#ifndef TAKT_DECODE_H
#define TAKT_DECODE_H

#include "model/node.h"

/* Valid UTF-8 with no byte order mark, whose data is never NULL. The caller frees it. */
GBytes *decode_text(GBytes *content, const char *file, GError **error);

Place place_in_text(const char *file, const char *text, size_t offset);

#endif
