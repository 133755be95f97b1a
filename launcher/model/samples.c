/* {samples: FILE, column: NAME, unit: min, order: sequence} */
#include "model/sheet.h"

#include "model/spelling.h"

#include <string.h>

const char *const sample_order_words[] = {"random", "sequence", NULL};

typedef struct {
    const char *title; /* NULL if the file has only one column */
    char *folded;
    uint32_t column;
    bool is_duration;
    GArray *numbers;
} Samples;

static unsigned column_score(const Column *column, const Samples *samples)
{
    g_autofree char *whole = spelling_fold(column->title);
    if (g_str_equal(column->title, samples->title))
        return 3;
    if (!*samples->folded)
        return 0;
    if (g_str_equal(whole, samples->folded))
        return 2;
    return g_str_equal(column->name, samples->folded) || g_str_equal(column->stem, samples->folded);
}

static unsigned score_header(const Column *columns, uint32_t count, const void *context)
{
    const Samples *samples = context;
    for (uint32_t i = 0; i < count && samples->title; i++)
        if (column_score(&columns[i], samples) > 0)
            return count > 1 ? HEADER_FOUND : 1;
    return 0;
}

static bool find_column(Sheet *sheet, const Node *map, Samples *samples)
{
    const char **titles =
        document_alloc(sheet->reader->document, (sheet->column_count + 1) * sizeof(char *));
    unsigned best = 0;
    bool tied = false;
    for (uint32_t i = 0; i < sheet->column_count; i++) {
        titles[i] = sheet->columns[i].title;
        const unsigned score = samples->title ? column_score(&sheet->columns[i], samples) : 0;
        tied = score == best || (tied && score < best);
        if (score > best) {
            best = score;
            samples->column = i;
        }
    }
    if (!samples->title)
        return sheet->column_count == 1 ||
               reader_fail(sheet->reader, map->place,
                           "'%s' has several columns, or decimal commas; say which to take with "
                           "column: NAME",
                           sheet->file);
    if (best == 0)
        return reader_fail_among(sheet->reader, node_get(map, "column")->place, samples->title,
                                 titles, "'%s' has no column '%s'", sheet->file, samples->title);
    return !tied ||
           reader_fail(sheet->reader, sheet_place(sheet, sheet->header_line, samples->column),
                       "two columns could be '%s'; rename one", samples->title);
}

static bool is_summary(const char *label)
{
    static const char *const words[] = {"total",  "sum",         "mean", "average",
                                        "median", "grand_total", NULL};
    g_autofree char *folded = g_ascii_isalpha(*label) ? spelling_fold(label) : NULL;
    return folded && g_strv_contains(words, folded);
}

static bool take_sample(Sheet *sheet, const Row *row, void *context)
{
    Samples *samples = context;
    const char *text = row->cells[samples->column];
    const Place place = sheet_place(sheet, row->line, samples->column);
    Amount amount;
    if (!sheet_check_row(sheet, row, samples->column))
        return false;
    if (!*text)
        return true;
    const char *first = row->cells[0];
    if (samples->column > 0 && is_summary(first))
        return reader_fail(sheet->reader, place,
                           "the row '%s' sums up the others and is no sample; remove it", first);
    if (!cell_amount(sheet, row, samples->column, &amount) ||
        (samples->is_duration &&
         !reader_check(sheet->reader, place, amount_time_complaint(&amount, text, false))))
        return false;
    g_array_append_val(samples->numbers, amount.number);
    return true;
}

static bool read_column(Sheet *sheet, const Node *map, Time unit, Samples *samples)
{
    if (!find_column(sheet, map, samples))
        return false;
    Column *column = &sheet->columns[samples->column];
    if (!samples->title && strchr("0123456789+-.", *column->title)) {
        /* There is no header: what was taken for it is the first sample. */
        *column = (Column){.title = "a sample", .name = "sample"};
        sheet->body = 0;
        sheet->body_line = 1;
    }
    if (unit && column->notation.unit && unit != column->notation.unit)
        return reader_fail(sheet->reader, node_get(map, "unit")->place,
                           "the header '%s' states another unit; remove one of the two",
                           column->title);
    if (unit)
        column->notation.unit = unit;
    column->odd_brackets &= samples->is_duration;
    return sheet_check_length(sheet, sheet->reader->sample_count, LIMIT_SAMPLES, "samples") &&
           sheet_each(sheet, take_sample, samples) &&
           (samples->numbers->len > 0 ||
            reader_fail(sheet->reader, sheet_place(sheet, sheet->header_line, samples->column),
                        "the column '%s' is empty; it needs a sample or more", column->title));
}

static bool read_file(Reader *reader, const Node *map, Time unit, Samples *samples, Value *value)
{
    samples->folded = spelling_fold(samples->title ? samples->title : "");
    samples->numbers = g_array_new(FALSE, FALSE, sizeof(double));
    Sheet sheet;
    const bool read = sheet_open(&sheet, reader, node_get(map, "samples"), score_header, samples) &&
                      read_column(&sheet, map, unit, samples);
    sheet_close(&sheet);
    g_free(samples->folded);
    value->count = samples->numbers->len;
    value->samples = model_own(reader->model, g_array_free(samples->numbers, FALSE));
    return read;
}

bool read_samples(Reader *reader, const Node *map, ValueUse use, Value *value)
{
    const Node *column = node_get(map, "column");
    const Node *unit_name = node_get(map, "unit");
    const Node *order = node_get(map, "order");
    const char *file = reader_text(reader, node_get(map, "samples"), "samples");
    Samples samples = {.title = column ? reader_text(reader, column, "column") : NULL,
                       .is_duration = use == VALUE_FOR_DURATION};
    Time unit = 0;
    int in_turn = 0;
    if (reader->error || (unit_name && !reader_unit(reader, unit_name, "unit", &unit)) ||
        (order && !reader_word(reader, order, "order", sample_order_words, &in_turn)))
        return false;
    value->form = in_turn ? VALUE_SAMPLES_IN_TURN : VALUE_SAMPLES;

    g_autofree char *key = g_strdup_printf("%d %" G_GINT64_FORMAT " %zu %s%s", samples.is_duration,
                                           unit, strlen(file), file, column ? samples.title : "");
    const Value *known = g_hash_table_lookup(reader->samples, key);
    if (known) {
        value->count = known->count;
        value->samples = known->samples;
    } else if (read_file(reader, map, unit, &samples, value)) {
        g_hash_table_insert(reader->samples, g_steal_pointer(&key), value);
    } else {
        return false;
    }
    return reader_spend(reader, map->place, &reader->sample_count, value->count, LIMIT_SAMPLES,
                        "samples, counted once for each use");
}
