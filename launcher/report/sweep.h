/* A sweep's results: as a table, as CSV and as JSON. */
#ifndef TAKT_REPORT_SWEEP_H
#define TAKT_REPORT_SWEEP_H

#include "study/sweep.h"

#include <stdio.h>

/* The best `most_rows` points, with the first `figure_count` figures. The caller frees the text. */
char *sweep_summary(const Sweep *sweep, uint32_t figure_count, uint32_t most_rows);

/* These need every point to be done. */
void sweep_write_csv(const Sweep *sweep, FILE *stream);
json_t *sweep_to_json(const Sweep *sweep);

#endif
