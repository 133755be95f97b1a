/* The points of a sweep: every combination of the values of its axes. The last axis changes
 * fastest. */
#ifndef TAKT_GRID_H
#define TAKT_GRID_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { GRID_POINT_LIMIT = 100000 };

typedef struct {
    char *path;
    GPtrArray *values; /* char *, as --set takes them */
} Axis;

typedef struct {
    uint32_t axis_count, point_count;
    Axis *axes;
} Grid;

/* Each text is PATH=VALUES. Commas part the values, unless they are in brackets or quotes, and
 * FROM..TO or FROM..TO:STEP stands for a range of numbers or durations. */
Grid *grid_parse(const GPtrArray *texts, GError **error);
void grid_free(Grid *grid);

const char *grid_value(const Grid *grid, uint32_t point, uint32_t axis);

/* Such as "actors.mill.count=2, run.seed=5". The caller frees it. */
char *grid_describe(const Grid *grid, uint32_t point);

/* For a ModelRequest: `base`, which may be NULL, and then the point's own. The caller frees them.
 */
GStrv grid_overrides(const Grid *grid, uint32_t point, const char *const *base);

#endif
