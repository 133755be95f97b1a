/* Words as people type them: spaces, accents, case and slips. All text is valid UTF-8. */
#ifndef TAKT_SPELLING_H
#define TAKT_SPELLING_H

#include "kernel/datum.h"

#include <glib.h>

/* Spaces include those that do not break, which come with pasted text. */
const char *skip_spaces(const char *text);
/* Cuts the spaces off both ends, in place. */
char *trim_spaces(char *text, size_t length);
/* The bytes of the letters that the text begins with. */
size_t word_length(const char *text);

/* The composed form (NFC), so that a name is the same on every system. NULL if the text is plain
 * ASCII; else the caller frees it. */
char *spelling_composed(const char *text);
Symbol spelling_symbol(const char *text);

/* Lower case, with one _ between words: "Due Date" gives "due_date". The caller frees it. */
char *spelling_fold(const char *text);

/* Whether a terminal would hide the character or act on it. */
bool spelling_is_hidden(gunichar character);

/* The number of slips of the hand between two words, ignoring case. */
unsigned spelling_distance(const char *a, const char *b);

#endif
