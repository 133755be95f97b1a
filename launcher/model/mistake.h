/* The wording of a mistake: its place, its cause, and what was probably meant. */
#ifndef TAKT_MISTAKE_H
#define TAKT_MISTAKE_H

#include "model/node.h"

/* Both return false. Whatever the text quotes from a file is made safe for a terminal. */
bool mistake_at(GError **error, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool mistake_at_va(GError **error, Place place, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);

/* NULL if none is near. `given` is valid UTF-8, and `words` ends with NULL. */
const char *word_nearest(const char *given, const char *const *words);

/* "did you mean 'x'?" if one of the words is near, or else a list of them. The caller frees it. */
char *mistake_advice(const char *given, const char *const *words);

#endif
