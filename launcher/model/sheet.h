/* A CSV file as spreadsheets save it: any of four separators, any line ends, perhaps a title above
 * the header. The place of a cell is its line, and its column counted in cells. */
#ifndef TAKT_SHEET_H
#define TAKT_SHEET_H

#include "model/loading.h"

/* Cells are trimmed. Below the header, a row has at least one for each column. */
typedef struct {
    uint32_t line, count;
    uint32_t written; /* cells, with the empty ones at its end */
    const char *const *cells;
} Row;

typedef struct {
    const char *title; /* as written */
    const char *name;  /* folded, without what stands in brackets: "time" for "Time (min)" */
    const char *stem;  /* the same without a unit at its end: "time" for "time_min" too */
    Notation notation; /* with the unit that the title states */
    bool odd_brackets; /* they hold something that is no unit of time */
    /* Set by whoever reads the sheet. */
    bool is_timed, holds_moments;
    bool unit_is_general; /* it is that of run.order_unit */
    bool is_unread;       /* by the model, so a cell that reads two ways may stay text */

    unsigned marks;                /* the decimal marks that its cells show, once surveyed */
    uint32_t bare_line, unit_line; /* the first duration without a unit, and with one */
} Column;

typedef struct {
    Reader *reader;
    const char *file;
    GBytes *text;
    char separator;
    size_t body; /* where the rows below the header begin */
    uint32_t header_line, body_line;
    uint32_t column_count, header_cells;
    Column *columns;
    GStringChunk *titles;

    uint32_t long_line, fitting_line; /* see sheet_check_row */
    bool surveyed;
    unsigned date_orders; /* those that fit every date in the file, once surveyed */
} Sheet;

/* The header is the first of the rows near the top that scores best. If none scores above 0, it is
 * the first with the most cells. A row that scores HEADER_FOUND cuts the search short. Close the
 * sheet even if this fails. */
enum { HEADER_FOUND = 4 };
typedef unsigned (*HeaderScore)(const Column *columns, uint32_t count, const void *context);
bool sheet_open(Sheet *sheet, Reader *reader, const Node *name, HeaderScore score,
                const void *context);
void sheet_close(Sheet *sheet);

/* Refuses at once a file whose lines below the header, with the `spent` ones of other files, pass a
 * limit. Reading them all first would take seconds, and gigabytes. */
bool sheet_check_length(Sheet *sheet, uint64_t spent, uint64_t limit, const char *what);

/* Visits each row below the header that is not empty, until the visitor returns false. */
typedef bool (*RowVisitor)(Sheet *sheet, const Row *row, void *context);
bool sheet_each(Sheet *sheet, RowVisitor visit, void *context);

/* Refuses a cell that has no column, and a decimal comma that has pushed cells to the right.
 * `number` is a column that may hold one. */
bool sheet_check_row(Sheet *sheet, const Row *row, uint32_t number);

static inline Place sheet_place(const Sheet *sheet, uint32_t line, uint32_t column)
{
    return (Place){sheet->file, line, column + 1};
}

/* cells.c: each takes a cell that is not empty. */

/* Keeps its texts in `texts`. */
Column column_from_title(const char *title, GStringChunk *texts);

bool cell_number(Sheet *sheet, const Row *row, uint32_t column, double *number);
/* A number, or a duration in seconds, which may be negative. */
bool cell_amount(Sheet *sheet, const Row *row, uint32_t column, Amount *amount);
bool cell_duration(Sheet *sheet, const Row *row, uint32_t column, Time *duration);
/* A duration from the start, or a date, which may lie before it. */
bool cell_moment(Sheet *sheet, const Row *row, uint32_t column, Time *moment);
bool cell_datum(Sheet *sheet, const Row *row, uint32_t column, Datum *datum);

#endif
