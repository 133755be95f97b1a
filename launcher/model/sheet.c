#include "model/sheet.h"

#include "model/decode.h"
#include "model/spelling.h"

#include <csv.h>
#include <string.h>

enum { LIKELY_TITLE_ROWS = 3 };

/* One pass over some of the rows. */
typedef struct {
    Sheet *sheet;
    char separator;
    RowVisitor visit;
    void *context;
    size_t offset; /* of the next line */
    uint32_t line, row_line, last_line;
    size_t row_offset;
    bool stopped;
    const char *trouble; /* with the row that began at `row_line` */

    uint32_t count, filled; /* cells, and those up to the last that is not empty */
    char *buffer;
    size_t used;
    const char *cells[LIMIT_COLUMNS];
} Scan;

/* A stray quote makes one cell of all rows up to the next one. */
static bool swallows_rows(const Scan *scan, const char *cell)
{
    const char *at = strpbrk(cell, "\r\n");
    uint32_t separators = 0;
    for (; at && *at; at++)
        separators += *at == scan->separator;
    return separators > 0 && scan->sheet->column_count > 0 &&
           separators + 1 >= scan->sheet->column_count;
}

static void take_cell(void *data, size_t length, void *context)
{
    Scan *scan = context;
    char *cell = scan->buffer + scan->used;
    if (length > 0)
        memcpy(cell, data, length);
    cell[length] = '\0';
    if (scan->line > scan->row_line && swallows_rows(scan, cell))
        scan->trouble = "a quote in this row runs on over the next rows; close it, or remove it";
    cell = trim_spaces(cell, length);
    if (scan->count < LIMIT_COLUMNS) {
        scan->used += length + 1;
        scan->cells[scan->count++] = cell;
        if (*cell)
            scan->filled = scan->count;
    } else if (*cell) {
        scan->trouble = "this row has more than the limit of 1000 columns";
    }
}

static void take_row(int terminator, void *context)
{
    (void)terminator;
    Scan *scan = context;
    if (scan->filled > 0 && !scan->trouble) {
        const uint32_t written = scan->count;
        while (scan->count < scan->sheet->column_count)
            scan->cells[scan->count++] = "";
        const Row row = {scan->row_line, MAX(scan->filled, scan->sheet->column_count), written,
                         scan->cells};
        scan->stopped = !scan->visit(scan->sheet, &row, scan->context);
    }
    scan->count = scan->filled = 0;
    scan->used = 0;
    scan->row_offset = scan->offset;
    if (!scan->trouble)
        scan->row_line = scan->line + 1;
}

static bool ends_line(char character)
{
    return character == '\n' || character == '\r';
}

/* libcsv tells no positions, so it gets one line at a time. */
static void scan_rows(Scan *scan)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(scan->sheet->text, &size);
    scan->buffer = g_malloc(MIN(size, LIMIT_ROW_BYTES) + LIMIT_COLUMNS + 2);
    scan->row_line = scan->line;
    scan->row_offset = scan->offset;
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)scan->separator);
    csv_set_blk_size(&parser, 4096);
    for (; scan->offset < size && scan->line <= scan->last_line; scan->line++) {
        const size_t start = scan->offset;
        size_t end = start;
        while (end < size && !ends_line(text[end]))
            end++;
        scan->offset = end + 1 + (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n');
        if (end - scan->row_offset >= LIMIT_ROW_BYTES) {
            scan->trouble = "this row is longer than the limit of 1 MiB; is a quote left open?";
            break;
        }
        csv_parse(&parser, text + start, end - start, take_cell, take_row, scan);
        csv_parse(&parser, "\n", 1, take_cell, take_row, scan);
        if (scan->stopped || scan->trouble)
            break;
    }
    if (!scan->trouble && scan->offset >= size && scan->row_offset < size)
        scan->trouble = "a quote in this row is never closed; close it, or remove it";
    csv_free(&parser);
    g_clear_pointer(&scan->buffer, g_free);
}

static bool report_trouble(Sheet *sheet, const Scan *scan)
{
    return !scan->trouble ||
           reader_fail(sheet->reader, sheet_place(sheet, scan->row_line, 0), "%s", scan->trouble);
}

typedef struct {
    HeaderScore score;
    const void *context;
    const Scan *scan;
    unsigned best;
    uint32_t count;
} Search;

static bool consider_header(Sheet *sheet, const Row *row, void *context)
{
    Search *search = context;
    g_autoptr(GStringChunk) titles = g_string_chunk_new(256);
    g_autofree Column *columns = g_new(Column, row->count);
    for (uint32_t i = 0; i < row->count; i++)
        columns[i] = column_from_title(row->cells[i], titles);
    const unsigned score = search->score(columns, row->count, search->context);
    /* A later row wins a tie only over a title, which is a single cell. */
    const bool wider = row->count > search->count &&
                       (search->count <= 1 || score == 0 || row->line <= sheet->header_line);
    if (score < search->best || (score == search->best && !wider))
        return true;
    search->best = score;
    search->count = row->count;
    g_free(sheet->columns);
    g_clear_pointer(&sheet->titles, g_string_chunk_free);
    sheet->columns = g_steal_pointer(&columns);
    sheet->titles = g_steal_pointer(&titles);
    sheet->separator = search->scan->separator;
    sheet->header_line = row->line;
    sheet->header_cells = row->written;
    sheet->body = search->scan->offset;
    sheet->body_line = search->scan->line + 1;
    return true;
}

static void search_header(Sheet *sheet, Search *search, Scan *scan, uint32_t last_line)
{
    /* The comma comes last, so that it does not split a lone column of decimals. */
    for (const char *separator = ";\t|,"; *separator; separator++) {
        *scan = (Scan){.sheet = sheet,
                       .separator = *separator,
                       .visit = consider_header,
                       .context = search,
                       .line = 1,
                       .last_line = last_line};
        scan_rows(scan);
    }
}

bool sheet_open(Sheet *sheet, Reader *reader, const Node *name, HeaderScore score,
                const void *context)
{
    *sheet = (Sheet){.reader = reader};
    GBytes *content = reader_file(reader, name, LIMIT_CSV_BYTES, &sheet->file);
    if (!content || !reader_spend(reader, name->place, &reader->csv_bytes,
                                  g_bytes_get_size(content), LIMIT_CSV_BYTES, "bytes of CSV"))
        return false;
    sheet->text = decode_text(content, sheet->file, &reader->error);
    if (!sheet->text)
        return false;
    Scan scan;
    Search search = {.score = score, .context = context, .scan = &scan};
    search_header(sheet, &search, &scan, LIKELY_TITLE_ROWS);
    if (search.best < HEADER_FOUND)
        search_header(sheet, &search, &scan, LIMIT_TITLE_ROWS);
    sheet->column_count = search.count;
    return search.count > 0 ||
           (report_trouble(sheet, &scan) &&
            reader_fail(reader, sheet_place(sheet, 1, 0),
                        "the file is empty, or has nothing in its first %d lines",
                        LIMIT_TITLE_ROWS));
}

void sheet_close(Sheet *sheet)
{
    g_clear_pointer(&sheet->text, g_bytes_unref);
    g_clear_pointer(&sheet->titles, g_string_chunk_free);
    g_free(sheet->columns);
}

bool sheet_check_length(Sheet *sheet, uint64_t spent, uint64_t limit, const char *what)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(sheet->text, &size);
    if (spent + size <= limit)
        return true;
    uint64_t lines = 0;
    for (size_t i = sheet->body; i < size; i++)
        lines += !ends_line(text[i]) && (i == 0 || ends_line(text[i - 1]));
    return reader_spend(sheet->reader, sheet_place(sheet, sheet->body_line, 0), &spent, lines,
                        limit, what);
}

bool sheet_each(Sheet *sheet, RowVisitor visit, void *context)
{
    Scan scan = {.sheet = sheet,
                 .separator = sheet->separator,
                 .visit = visit,
                 .context = context,
                 .offset = sheet->body,
                 .line = sheet->body_line,
                 .last_line = UINT32_MAX};
    scan_rows(&scan);
    return !scan.stopped && report_trouble(sheet, &scan);
}

static bool is_digits(const char *text)
{
    return *text && text[strspn(text, "0123456789")] == '\0';
}

/* Some files end every row with a comma, so a long row is suspect only beside one that fits. */
static bool check_split_number(Sheet *sheet, const Row *row, uint32_t number)
{
    if (row->written == sheet->header_cells)
        sheet->fitting_line = row->line;
    if (row->written > sheet->header_cells && number + 1 < row->count &&
        is_digits(row->cells[number]) && is_digits(row->cells[number + 1]))
        sheet->long_line = row->line;
    return !sheet->long_line || !sheet->fitting_line ||
           reader_fail(sheet->reader, sheet_place(sheet, sheet->long_line, number),
                       "this row has more cells than the header, perhaps from a decimal comma; "
                       "write a point, or remove the last comma");
}

bool sheet_check_row(Sheet *sheet, const Row *row, uint32_t number)
{
    /* The first column may be the unnamed index that a data frame writes. */
    for (uint32_t i = 1; i < row->count; i++)
        if (*row->cells[i] && (i >= sheet->column_count || !*sheet->columns[i].title))
            return reader_fail(sheet->reader, sheet_place(sheet, row->line, i),
                               "'%s' stands in a column that has no name on line %u; name the "
                               "column, or put a cell that holds '%c'%s in quotes",
                               row->cells[i], sheet->header_line, sheet->separator,
                               sheet->separator == ',' ? ", such as a decimal comma," : "");
    return sheet->separator != ',' || check_split_number(sheet, row, number);
}
