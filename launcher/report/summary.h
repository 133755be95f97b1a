/* Results for a person at a terminal. The caller frees each text. */
#ifndef TAKT_SUMMARY_H
#define TAKT_SUMMARY_H

#include "run/results.h"

char *results_summary(const Results *results);

/* One sentence on who waits for whom, and since when. NULL if there was no deadlock. */
char *results_describe_deadlock(const Results *results);

/* The last line of a summary. */
void effort_append_summary(GString *out, const Effort *effort);

#endif
