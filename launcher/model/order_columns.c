#include "model/order_columns.h"

#include "model/spelling.h"

#include "kernel/part.h"

#include <string.h>

/* The proper name comes first. Another counts only if no column has an earlier one. */
static const char *const field_names[FIELDS][12] = {
    {"order", "order_id", "order_no", "order_nr", "order_number", "order_name", "job", "job_id"},
    {"step", "step_no", "step_nr", "step_number", "operation_no", "op_no", "op", "operation"},
    {"machine", "machine_id", "machine_name", "work_center", "work_centre"},
    {"time", "process_time", "processing_time", "duration"},
    {"release", "release_date", "release_time", "release_at", "released", "released_at",
     "releasedate", "releasetime"},
    {"due", "due_date", "due_time", "due_at", "due_by", "duedate", "duetime", "deadline"},
};

static bool is_timed(OrderField field)
{
    return field >= FIELD_TIME;
}

static const char *name_as(const Column *column, OrderField field)
{
    return is_timed(field) ? column->stem : column->name;
}

static uint32_t find_field(const Column *columns, uint32_t count, OrderField field)
{
    for (const char *const *name = field_names[field]; *name; name++)
        for (uint32_t i = 0; i < count; i++)
            if (g_str_equal(name_as(&columns[i], field), *name))
                return i;
    return NO_COLUMN;
}

unsigned order_header_score(const Column *columns, uint32_t count, const void *unused)
{
    (void)unused;
    unsigned score = 0;
    for (OrderField field = 0; field < FIELDS; field++)
        score += find_field(columns, count, field) != NO_COLUMN;
    return score;
}

static bool refuse_missing(Sheet *sheet, OrderField field)
{
    const char *wanted = field_names[field][0];
    for (uint32_t i = 0; i < sheet->column_count; i++) {
        const Column *column = &sheet->columns[i];
        if (spelling_distance(column->stem, wanted) <= 2 || strstr(column->stem, wanted))
            return reader_fail(sheet->reader, sheet_place(sheet, sheet->header_line, i),
                               "there is no column '%s'; if '%s' is that, rename it", wanted,
                               column->title);
    }
    return reader_fail(sheet->reader, sheet_place(sheet, sheet->header_line, 0),
                       "there is no column '%s'; an order list needs a header with order, step, "
                       "machine and time, and may have release and due",
                       wanted);
}

static bool refuse_twice(Sheet *sheet, uint32_t first, uint32_t second, const char *name)
{
    return reader_fail(sheet->reader, sheet_place(sheet, sheet->header_line, MAX(first, second)),
                       "the columns '%s' and '%s' both stand for %s; rename or remove one",
                       sheet->columns[first].title, sheet->columns[second].title, name);
}

static void apply_order_unit(const Sheet *sheet, Column *column)
{
    column->is_timed = true;
    if (!column->notation.unit && !column->odd_brackets) {
        column->notation.unit = sheet->reader->order_unit;
        column->unit_is_general = true;
    }
}

static bool find_fields(Sheet *sheet, uint32_t *fields)
{
    for (OrderField field = 0; field < FIELDS; field++) {
        const uint32_t found = find_field(sheet->columns, sheet->column_count, field);
        fields[field] = found;
        if (found == NO_COLUMN && field < FIELD_RELEASE)
            return refuse_missing(sheet, field);
        if (found == NO_COLUMN)
            continue;
        Column *column = &sheet->columns[found];
        for (uint32_t i = found + 1; i < sheet->column_count; i++)
            if (g_str_equal(name_as(&sheet->columns[i], field), name_as(column, field)))
                return refuse_twice(sheet, found, i, field_names[field][0]);
        column->holds_moments = field >= FIELD_RELEASE;
        if (is_timed(field))
            apply_order_unit(sheet, column);
    }
    return true;
}

/* The attribute gets the model's spelling. A unit at the end of the title counts only if the model
 * leaves it out: size_d need not be a number of days. */
static AttributeColumn name_attribute(Sheet *sheet, uint32_t index)
{
    AttributeUses *uses = sheet->reader->attributes;
    Column *column = &sheet->columns[index];
    g_autofree char *whole = spelling_fold(column->title);
    Symbol name = spelling_symbol(column->title);
    if (!attribute_is(uses, name, ATTRIBUTE_READ))
        name = attribute_spelling(uses, whole);
    if (!name)
        name = attribute_spelling(uses, column->name);
    const Symbol by_stem = name ? NULL : attribute_spelling(uses, column->stem);
    if (by_stem)
        name = by_stem;
    else if (!g_str_equal(column->name, column->stem))
        column->notation = (Notation){0};
    column->is_unread = name == NULL;
    if (!name)
        name = symbol_of(column->name);
    if (attribute_is(uses, name, ATTRIBUTE_TIMED))
        apply_order_unit(sheet, column);
    attribute_note(uses, name, ATTRIBUTE_SET, sheet_place(sheet, sheet->header_line, index));
    return (AttributeColumn){name, index, false};
}

/* A misspelt `release` or `due` must not pass as an attribute that nothing reads. */
static bool check_spelling(Sheet *sheet, const OrderColumns *columns, uint32_t index)
{
    const Column *column = &sheet->columns[index];
    for (OrderField field = FIELD_RELEASE; field < FIELDS; field++) {
        const char *name = field_names[field][0];
        const bool is_near =
            spelling_distance(column->stem, name) <= (field == FIELD_DUE ? 1 : 2) ||
            spelling_distance(column->stem, field_names[field][1]) <= 2 ||
            g_str_has_prefix(column->stem, name);
        if (is_near && columns->fields[field] == NO_COLUMN)
            return reader_fail(sheet->reader, sheet_place(sheet, sheet->header_line, index),
                               "nothing reads the column '%s'; did you mean '%s'? If not, give it "
                               "a name less like that",
                               column->title, name);
    }
    return true;
}

static int compare_attributes(const void *a, const void *b)
{
    return name_compare(((const AttributeColumn *)a)->name, ((const AttributeColumn *)b)->name);
}

static bool find_attributes(Sheet *sheet, OrderColumns *columns)
{
    for (uint32_t i = 0; i < sheet->column_count; i++) {
        bool is_field = false;
        for (OrderField field = 0; field < FIELDS; field++)
            is_field |= columns->fields[field] == i;
        if (is_field || !*sheet->columns[i].name)
            continue;
        const AttributeColumn attribute = name_attribute(sheet, i);
        if (sheet->columns[i].is_unread && !check_spelling(sheet, columns, i))
            return false;
        g_array_append_val(columns->attributes, attribute);
    }
    g_array_sort(columns->attributes, compare_attributes);
    for (guint i = 1; i < columns->attributes->len; i++) {
        const AttributeColumn *second = &g_array_index(columns->attributes, AttributeColumn, i);
        if (second[-1].name == second->name)
            return refuse_twice(sheet, second[-1].column, second->column, second->name);
    }
    /* `due` takes a place too. */
    return columns->attributes->len < PART_ATTRIBUTE_LIMIT ||
           reader_fail(sheet->reader, sheet_place(sheet, sheet->header_line, 0),
                       "there are %u further columns, above the limit of %d; remove some",
                       columns->attributes->len, PART_ATTRIBUTE_LIMIT - 1);
}

bool order_columns_find(Sheet *sheet, OrderColumns *columns)
{
    columns->attributes = g_array_new(FALSE, FALSE, sizeof(AttributeColumn));
    return find_fields(sheet, columns->fields) && find_attributes(sheet, columns);
}

bool order_columns_check_units(Sheet *sheet)
{
    const Column *stated = NULL;
    uint32_t bare = NO_COLUMN;
    for (uint32_t i = 0; i < sheet->column_count; i++) {
        const Column *column = &sheet->columns[i];
        if (column->is_timed && column->notation.unit && column->notation.unit != TIME_SECOND)
            stated = column;
        if (column->bare_line)
            bare = i;
    }
    if (!stated || bare == NO_COLUMN)
        return true;
    const Column *column = &sheet->columns[bare];
    return reader_fail(sheet->reader, sheet_place(sheet, column->bare_line, bare),
                       "this number could be seconds, or have the unit of '%s'; state it in the "
                       "header, as in '%s (min)', or in run.order_unit",
                       stated->title, column->title);
}
