/* Text as people type and save it. */
#ifndef TAKT_TEXT_H
#define TAKT_TEXT_H

#include "kernel/datum.h"
#include "model/node.h"

/* A file's content as valid UTF-8, without its byte order mark. */
GBytes *text_decode(GBytes *content, const char *file, GError **error);

Place text_place(const char *file, const char *text, size_t offset);

/* Spaces include those that do not break, which come with pasted text. */
const char *text_skip_spaces(const char *text);
/* Cuts the spaces off both ends, in place. */
char *text_trim(char *text, size_t length);

/* The composed form (NFC), so that a name is the same on every system. NULL if the text is plain
 * ASCII; else the caller frees it. */
char *text_composed(const char *text);
Symbol text_symbol(const char *text);

/* Lower case, with one _ between words: "Due Date" gives "due_date". The caller frees it. */
char *text_fold(const char *text);

/* Whether a terminal would hide the character or act on it. */
bool text_is_hidden(gunichar character);

/* The number of slips of the hand between two words, ignoring case. */
unsigned text_distance(const char *a, const char *b);

#endif
