/* Numbers and users' text, as they are shown to people and to spreadsheets. */
#ifndef TAKT_OUTPUT_TEXT_H
#define TAKT_OUTPUT_TEXT_H

#include "kernel/stamp.h"

#include <glib.h>

/* A short text by value, so that printf("%s", text_duration(90).text) frees nothing. */
typedef struct {
    char text[64];
} Brief;

/* Rounded for reading. NAN gives "-". */
Brief text_number(double number);    /* 1,234,567 or 3.14 or 0.00271 */
Brief text_percent(double share);    /* 88.2% */
Brief text_duration(double seconds); /* 250 ms, 4.5 min, 8 h */

/* One of the above, or a rate: 19.6/h. With a half-width that is not NAN: 4.5 ± 0.2 min. */
typedef enum { MEASURE_COUNT, MEASURE_SHARE, MEASURE_SECONDS, MEASURE_RATE } Measure;
Brief text_measured(Measure measure, double value, double half_width);

/* Not rounded, for files. These write at most TEXT_EXACT_SIZE bytes and no NUL, and return the end.
 * A time is in decimal seconds; a number must be finite, and reads back as the same double. */
enum { TEXT_EXACT_SIZE = 32 };
char *text_put_whole(char *at, uint64_t number);
char *text_put_time(char *at, Time time);
char *text_put_exact(char *at, double number);

/* Appends `text` with control characters, direction overrides and broken UTF-8 spelled out, so that
 * it cannot command a terminal. With `lines`, line feeds are kept. */
void text_append_safe(GString *out, const char *text, bool lines);
/* How many columns of a terminal safe text takes. */
size_t text_width(const char *text);

/* Appends one CSV cell, quoted if need be. Text that a spreadsheet would run as a formula gets an
 * apostrophe in front; a plain number such as -5 does not. */
void text_append_cell(GString *out, const char *text);

#endif
