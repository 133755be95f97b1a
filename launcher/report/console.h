/* Standard error: lines for the user and, on a terminal, one line of progress below them. */
#ifndef TAKT_CONSOLE_H
#define TAKT_CONSOLE_H

#include "run/observer.h"

/* Prints "takt: TEXT", made safe for a terminal. */
void console_notice(const char *text);
/* The same, but a text that begins with its place in a file keeps that first, for editors. */
void console_error(const char *text);

/* Shows itself only on a terminal, and only once the work has taken a while. */
typedef struct {
    Observer observer; /* for a single run */
    Time until;
    const char *noun; /* what progress_count counts */
    gint64 began, shown;
    uint64_t head_start; /* done before it began */
} Progress;

void progress_init(Progress *progress, Time until, const char *noun);
/* Fits StudyOptions.progress. */
void progress_count(void *progress, uint64_t done, uint64_t total);
void progress_erase(void);

#endif
