/* What the cells of a sheet mean. A cell that could be read two ways is settled by the other cells,
 * by the model, or not at all. */
#include "model/sheet.h"

#include "model/spelling.h"

#include <string.h>

enum { MARK_POINT = 1, MARK_COMMA = 2 };

static bool take_unit(const char *words, Notation *notation)
{
    static const struct {
        const char *pattern;
        Time first;
    } clocks[] = {{"h_mm", TIME_HOUR},     {"hh_mm", TIME_HOUR},  {"h_mm_ss", TIME_HOUR},
                  {"hh_mm_ss", TIME_HOUR}, {"m_ss", TIME_MINUTE}, {"mm_ss", TIME_MINUTE}};
    if (g_str_has_prefix(words, "in_"))
        words += strlen("in_");
    for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++)
        if (g_str_equal(words, clocks[i].pattern))
            notation->clock_unit = clocks[i].first;
    notation->unit = unit_named(words, strlen(words));
    if (notation->unit == TIME_HOUR)
        notation->clock_unit = TIME_HOUR;
    return notation->unit > 0;
}

Column column_from_title(const char *title, GStringChunk *texts)
{
    Column column = {.title = g_string_chunk_insert(texts, title), .name = "", .stem = ""};
    if (strlen(title) > LIMIT_NAME_BYTES)
        return column;
    const size_t length = strcspn(title, "([");
    g_autofree char *before = g_strndup(title, length);
    g_autofree char *name = spelling_fold(before);
    column.name = g_string_chunk_insert(texts, name);
    if (title[length]) {
        g_autofree char *inside = spelling_fold(title + length);
        column.odd_brackets = !take_unit(inside, &column.notation);
    } else {
        for (char *gap = strchr(name, '_'); gap; gap = strchr(gap + 1, '_'))
            if (take_unit(gap + 1, &column.notation)) {
                *gap = '\0';
                break;
            }
    }
    column.stem = g_string_chunk_insert(texts, name);
    return column;
}

/* Reads the text with each decimal mark, and returns those with which it is an amount. */
static unsigned read_both_ways(const char *text, Notation notation, Amount *with_point,
                               Amount *with_comma)
{
    notation.mark = '.';
    const bool point = amount_parse(text, notation, with_point) == AMOUNT_READ;
    notation.mark = ',';
    const bool comma = amount_parse(text, notation, with_comma) == AMOUNT_READ;
    return (point ? MARK_POINT : 0) | (comma ? MARK_COMMA : 0);
}

static bool survey_row(Sheet *sheet, const Row *row, void *unused)
{
    (void)unused;
    for (uint32_t i = 0; i < sheet->column_count; i++) {
        const char *text = row->cells[i];
        if (!g_ascii_isdigit(text[*text == '-']) || !strpbrk(text, ".,/-"))
            continue;
        Date date;
        if (date_parse(text, &sheet->reader->almanac, &date)) {
            if (sheet->columns[i].holds_moments && date.orders)
                sheet->date_orders &= date.orders;
            continue;
        }
        Amount with_point;
        Amount with_comma;
        const unsigned marks = read_both_ways(text, (Notation){0}, &with_point, &with_comma);
        if (marks != (MARK_POINT | MARK_COMMA))
            sheet->columns[i].marks |= marks;
    }
    return true;
}

/* Most files need no second pass, so it is made only for the first cell that does. */
static bool survey(Sheet *sheet)
{
    if (sheet->surveyed)
        return true;
    sheet->surveyed = true;
    sheet->date_orders = DATE_ANY_ORDER;
    return sheet_each(sheet, survey_row, NULL);
}

/* For 1.234 or 1,234. Returns 0 if nothing settles it. */
static unsigned settle_mark(Sheet *sheet, uint32_t column, const char *text)
{
    if (!survey(sheet))
        return 0;
    const unsigned shown = sheet->columns[column].marks;
    if (shown)
        return shown == (MARK_POINT | MARK_COMMA) ? 0 : shown;
    /* Spreadsheets write semicolons where the decimal mark is a comma. */
    const bool semicolons = sheet->separator == ';' && sheet->column_count > 1;
    if (strchr(text, ','))
        return semicolons ? MARK_COMMA : 0;
    return semicolons ? 0 : MARK_POINT;
}

/* Returns false after a mistake. Otherwise `status` says whether the cell is an amount. */
static bool parse_cell(Sheet *sheet, const Row *row, uint32_t column, Notation notation,
                       Amount *amount, AmountStatus *status)
{
    const char *text = row->cells[column];
    const char stated = sheet->reader->decimal_mark;
    notation.mark = stated ? stated : '.';
    *status = amount_parse(text, notation, amount);
    if (stated || !strpbrk(text, ".,"))
        return true;
    Amount with_comma;
    notation.mark = ',';
    if (amount_parse(text, notation, &with_comma) != AMOUNT_READ)
        return true;
    const bool differ = *status == AMOUNT_READ && amount->number != with_comma.number;
    const unsigned mark = differ ? settle_mark(sheet, column, text) : MARK_COMMA;
    if (mark == MARK_COMMA)
        *amount = with_comma;
    *status = mark ? AMOUNT_READ : AMOUNT_MALFORMED;
    return mark != 0 || sheet->columns[column].is_unread ||
           reader_fail(sheet->reader, sheet_place(sheet, row->line, column),
                       "'%s' could have decimals or thousands; set run.decimal_mark to point or "
                       "comma",
                       text);
}

bool cell_number(Sheet *sheet, const Row *row, uint32_t column, double *number)
{
    Amount amount;
    AmountStatus status = AMOUNT_READ;
    if (!parse_cell(sheet, row, column, (Notation){0}, &amount, &status))
        return false;
    *number = amount.number;
    return (status == AMOUNT_READ && !amount.has_unit && isfinite(amount.number)) ||
           reader_fail(sheet->reader, sheet_place(sheet, row->line, column),
                       "%s must be a number, not '%s'", sheet->columns[column].title,
                       row->cells[column]);
}

/* A bare number is in seconds only if nothing suggests another unit. */
static bool check_unit(Sheet *sheet, const Row *row, uint32_t index, const Amount *amount)
{
    Column *column = &sheet->columns[index];
    if (column->notation.unit || (!amount->has_unit && amount->number == 0))
        return true;
    uint32_t *first = amount->has_unit ? &column->unit_line : &column->bare_line;
    if (*first == 0)
        *first = row->line;
    if (column->bare_line == 0)
        return true;
    const Place place = sheet_place(sheet, column->bare_line, index);
    if (column->unit_line)
        return reader_fail(sheet->reader, place,
                           "this %s has no unit, but the one on line %u has; give it one, or state "
                           "it in the header, as in '%s (s)'",
                           column->name, column->unit_line, column->name);
    return !column->odd_brackets ||
           reader_fail(sheet->reader, place,
                       "this number has no unit, and the header '%s' states none that is known; "
                       "write us, ms, s, min, h or d in the brackets",
                       column->title);
}

bool cell_amount(Sheet *sheet, const Row *row, uint32_t column, Amount *amount)
{
    AmountStatus status = AMOUNT_READ;
    if (!parse_cell(sheet, row, column, sheet->columns[column].notation, amount, &status))
        return false;
    if (!isfinite(amount->number))
        status = AMOUNT_MALFORMED;
    if (status != AMOUNT_READ)
        return reader_check(sheet->reader, sheet_place(sheet, row->line, column),
                            amount_complaint(status, row->cells[column]));
    return check_unit(sheet, row, column, amount);
}

static bool read_time(Sheet *sheet, const Row *row, uint32_t column, Amount *amount)
{
    return cell_amount(sheet, row, column, amount) &&
           reader_check(sheet->reader, sheet_place(sheet, row->line, column),
                        amount_time_complaint(amount, row->cells[column], true));
}

bool cell_duration(Sheet *sheet, const Row *row, uint32_t column, Time *duration)
{
    Amount amount = {0};
    const bool read = read_time(sheet, row, column, &amount);
    *duration = amount.time;
    return read;
}

static bool read_date(Sheet *sheet, const Row *row, uint32_t column, const Date *date, Time *moment)
{
    const Almanac *almanac = &sheet->reader->almanac;
    const bool is_open = date->orders != DATE_ANY_ORDER && almanac->orders == DATE_ANY_ORDER;
    if (is_open && !survey(sheet))
        return false;
    const unsigned orders = is_open ? sheet->date_orders : DATE_ANY_ORDER;
    return reader_check(sheet->reader, sheet_place(sheet, row->line, column),
                        almanac_time(almanac, date, orders, row->cells[column], moment)) &&
           check_unit(sheet, row, column, &(Amount){.has_unit = true});
}

bool cell_moment(Sheet *sheet, const Row *row, uint32_t index, Time *moment)
{
    const Almanac *almanac = &sheet->reader->almanac;
    const Column *column = &sheet->columns[index];
    Date date;
    if (date_parse(row->cells[index], almanac, &date))
        return read_date(sheet, row, index, &date, moment);
    Amount amount = {0};
    if (!read_time(sheet, row, index, &amount))
        return false;
    *moment = amount.time;
    const Time unit = column->notation.unit;
    const double written = unit ? amount.number / time_seconds(unit) : amount.number;
    return amount.has_unit || (unit && !column->unit_is_general) ||
           !almanac_suspects_date(almanac, written) ||
           reader_fail(sheet->reader, sheet_place(sheet, row->line, index),
                       "'%s' could be a date saved as a number; write it like 2027-03-01, or state "
                       "the unit in the header, as in '%s (s)'",
                       row->cells[index], column->name);
}

bool cell_datum(Sheet *sheet, const Row *row, uint32_t column, Datum *datum)
{
    const char *text = row->cells[column];
    Amount amount;
    AmountStatus status = AMOUNT_READ;
    if (!parse_cell(sheet, row, column, sheet->columns[column].notation, &amount, &status))
        return false;
    const bool is_number = status == AMOUNT_READ && !amount_is_label(text, &amount);
    *datum = is_number ? datum_number(amount.number) : (Datum){NAN, spelling_symbol(text)};
    return true;
}
