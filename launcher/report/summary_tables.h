/* The tables of the summary. Large groups are folded into one row, and of very many rows only the
 * most loaded are shown. */
#ifndef TAKT_SUMMARY_TABLES_H
#define TAKT_SUMMARY_TABLES_H

#include "run/results.h"
#include "text.h"

void summary_append_tables(GString *out, const Results *results);

/* `intervals` may be NULL. */
Brief summary_parts_figure(const PartsResult *parts, const PartsResult *intervals,
                           PartsFigure figure);

#endif
