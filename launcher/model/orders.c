/* An order list: a row for each step, in any order. */
#include "model/order_columns.h"

#include "model/spelling.h"

#include "kernel/part.h"

#include <string.h>

#define NOT_GIVEN INT64_MIN

typedef struct {
    uint32_t order, number, machines, line;
    Time time;
} StepRow;

typedef struct {
    const char *name;
    Time moments[2]; /* release and due */
    uint32_t line;   /* of its first row */
    uint32_t rows;
    uint32_t end; /* of its rows, once they are sorted */
} Draft;

typedef struct {
    Sheet sheet;
    OrderColumns columns;
    GArray *rows;   /* StepRow */
    GArray *drafts; /* Draft, by first appearance */
    GArray *data;   /* Datum: for each draft, one for each further column */
    GStringChunk *names;
    size_t name_bytes;
    GHashTable *by_name; /* to the draft's index + 1 */
    uint32_t last_order;
    /* Release and due mostly repeat the row before, and dates are slow to read. */
    struct {
        char text[32];
        Time moment;
    } last[2];
} Orders;

static Place place_of(const Orders *orders, uint32_t line, OrderField field)
{
    return sheet_place(&orders->sheet, line, orders->columns.fields[field]);
}

static Draft *draft_at(const Orders *orders, uint32_t index)
{
    return &g_array_index(orders->drafts, Draft, index);
}

static bool add_draft(Orders *orders, const char *name, uint32_t line)
{
    Reader *reader = orders->sheet.reader;
    const Place place = place_of(orders, line, FIELD_ORDER);
    const guint further = orders->columns.attributes->len;
    if (!reader_spend(reader, place, &reader->orders, 1, LIMIT_ORDERS, "orders") ||
        !reader_spend(reader, place, &reader->order_attributes, further, LIMIT_ORDER_ATTRIBUTES,
                      "attributes of orders"))
        return false;
    const Draft draft = {.name = g_string_chunk_insert(orders->names, name),
                         .moments = {NOT_GIVEN, NOT_GIVEN},
                         .line = line};
    orders->name_bytes += strlen(name) + 1;
    g_array_append_val(orders->drafts, draft);
    g_hash_table_insert(orders->by_name, (gpointer)draft.name,
                        GUINT_TO_POINTER(orders->drafts->len));
    for (guint i = 0; i < further; i++)
        g_array_append_vals(orders->data, &DATUM_NONE, 1);
    return true;
}

/* Sets `last_order`. Most rows continue the order of the row before. */
static bool find_order(Orders *orders, const char *name, uint32_t line)
{
    if (orders->drafts->len > 0 && g_str_equal(draft_at(orders, orders->last_order)->name, name))
        return true;
    g_autofree char *composed = spelling_composed(name);
    name = composed ? composed : name;
    const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(orders->by_name, name));
    orders->last_order = number ? number - 1 : orders->drafts->len;
    return number || add_draft(orders, name, line);
}

static bool refuse_change(Orders *orders, const Row *row, uint32_t column)
{
    const Draft *draft = draft_at(orders, orders->last_order);
    return reader_fail(orders->sheet.reader, sheet_place(&orders->sheet, row->line, column),
                       "order '%s', which begins on line %u, has another %s than '%s' above; an "
                       "order has only one, so make them agree or leave this cell empty",
                       draft->name, draft->line, orders->sheet.columns[column].title,
                       row->cells[column]);
}

static bool read_moment(Orders *orders, const Row *row, OrderField field, Time *moment)
{
    const uint32_t column = orders->columns.fields[field];
    char *last_text = orders->last[field - FIELD_RELEASE].text;
    Time *last = &orders->last[field - FIELD_RELEASE].moment;
    if (!g_str_equal(row->cells[column], last_text)) {
        if (!cell_moment(&orders->sheet, row, column, last))
            return false;
        if (g_strlcpy(last_text, row->cells[column], sizeof orders->last->text) >=
            sizeof orders->last->text)
            *last_text = '\0';
    }
    *moment = *last;
    return true;
}

static bool take_moments(Orders *orders, const Row *row)
{
    for (OrderField field = FIELD_RELEASE; field < FIELDS; field++) {
        const uint32_t column = orders->columns.fields[field];
        Time *known = &draft_at(orders, orders->last_order)->moments[field - FIELD_RELEASE];
        Time moment = 0;
        if (column == NO_COLUMN || !*row->cells[column])
            continue;
        if (!read_moment(orders, row, field, &moment))
            return false;
        if (*known != NOT_GIVEN && *known != moment)
            return refuse_change(orders, row, column);
        *known = moment;
    }
    return true;
}

static bool read_attribute(Sheet *sheet, const Row *row, const AttributeColumn *attribute,
                           Datum *datum)
{
    *datum = datum_number(0);
    if (attribute->name == meaning.priority)
        return cell_number(sheet, row, attribute->column, &datum->number);
    if (!sheet->columns[attribute->column].is_timed)
        return cell_datum(sheet, row, attribute->column, datum);
    Time duration = 0;
    const bool read = cell_duration(sheet, row, attribute->column, &duration);
    datum->number = time_seconds(duration);
    return read;
}

static bool take_attributes(Orders *orders, const Row *row)
{
    const GArray *attributes = orders->columns.attributes;
    for (guint i = 0; i < attributes->len; i++) {
        AttributeColumn *attribute = &g_array_index(attributes, AttributeColumn, i);
        Datum *known =
            &g_array_index(orders->data, Datum, orders->last_order * attributes->len + i);
        const char *text = row->cells[attribute->column];
        Datum datum;
        if (attribute->dropped || !*text || (known->text && g_str_equal(known->text, text)))
            continue;
        if (!read_attribute(&orders->sheet, row, attribute, &datum))
            return false;
        const bool changes = !datum_is_none(*known) && !datum_equal(*known, datum);
        if (changes && !orders->sheet.columns[attribute->column].is_unread)
            return refuse_change(orders, row, attribute->column);
        attribute->dropped = changes;
        *known = datum;
    }
    return true;
}

static bool read_step_row(Orders *orders, const Row *row, StepRow *step)
{
    Sheet *sheet = &orders->sheet;
    const uint32_t *fields = orders->columns.fields;
    double number = 0;
    if (!cell_number(sheet, row, fields[FIELD_STEP], &number))
        return false;
    if (number < 0 || number > UINT32_MAX || number != floor(number))
        return reader_fail(sheet->reader, place_of(orders, row->line, FIELD_STEP),
                           "'%s' is no step's number; number the steps like 1, 2, 3 or 10, 20, 30",
                           row->cells[fields[FIELD_STEP]]);
    *step = (StepRow){orders->last_order, (uint32_t)number, 0, row->line, STEP_MACHINE_TIME};
    if (!find_machine_set(sheet->reader, place_of(orders, row->line, FIELD_MACHINE),
                          row->cells[fields[FIELD_MACHINE]], &step->machines))
        return false;
    if (*row->cells[fields[FIELD_TIME]])
        return cell_duration(sheet, row, fields[FIELD_TIME], &step->time);
    return check_machine_time(sheet->reader, place_of(orders, row->line, FIELD_TIME),
                              step->machines);
}

static bool take_row(Sheet *sheet, const Row *row, void *context)
{
    Orders *orders = context;
    const uint32_t *fields = orders->columns.fields;
    if (!sheet_check_row(sheet, row, fields[FIELD_TIME]))
        return false;
    for (OrderField field = 0; field < FIELD_TIME; field++)
        if (!*row->cells[fields[field]])
            return reader_fail(sheet->reader, place_of(orders, row->line, field),
                               "this row has no %s; fill it in, or remove the row if it is a note "
                               "or a total",
                               sheet->columns[fields[field]].title);
    StepRow step = {0};
    if (!find_order(orders, row->cells[fields[FIELD_ORDER]], row->line) ||
        !read_step_row(orders, row, &step) || !take_moments(orders, row) ||
        !take_attributes(orders, row))
        return false;
    draft_at(orders, step.order)->rows++;
    g_array_append_val(orders->rows, step);
    return true;
}

static int compare_rows(const void *a, const void *b, void *rows)
{
    const StepRow *left = (const StepRow *)rows + *(const uint32_t *)a;
    const StepRow *right = (const StepRow *)rows + *(const uint32_t *)b;
    if (left->number != right->number)
        return left->number < right->number ? -1 : 1;
    return (left > right) - (left < right);
}

/* The indices of the rows, by order. Sets each Draft.end. */
static uint32_t *group_rows(Orders *orders)
{
    uint32_t *indices =
        document_alloc(orders->sheet.reader->document, orders->rows->len * sizeof(uint32_t));
    for (guint i = 0, start = 0; i < orders->drafts->len; start += draft_at(orders, i++)->rows)
        draft_at(orders, i)->end = start;
    for (guint i = 0; i < orders->rows->len; i++)
        indices[draft_at(orders, g_array_index(orders->rows, StepRow, i).order)->end++] = i;
    return indices;
}

static bool refuse_repeat(Orders *orders, const uint32_t *indices, uint32_t machines)
{
    const StepRow *rows = (const StepRow *)orders->rows->data;
    while (rows[*indices].machines != machines)
        indices++;
    const StepRow *first = &rows[*indices++];
    while (rows[*indices].machines != machines)
        indices++;
    return reader_fail(orders->sheet.reader, place_of(orders, rows[*indices].line, FIELD_STEP),
                       "step %u of order '%s' is on this machine on line %u already; remove one "
                       "row, or give it another step",
                       first->number, draft_at(orders, first->order)->name, first->line);
}

static bool build_route(Orders *orders, const Draft *draft, uint32_t *indices, Step *steps)
{
    StepRow *rows = (StepRow *)orders->rows->data;
    for (uint32_t i = 1; i < draft->rows; i++)
        if (rows[indices[i]].number < rows[indices[i - 1]].number) {
            qsort_r(indices, draft->rows, sizeof(uint32_t), compare_rows, rows);
            break;
        }
    uint32_t steps_left = 0;
    for (uint32_t end = draft->rows, first = end; end > 0; end = first) {
        while (first > 0 && rows[indices[first - 1]].number == rows[indices[end - 1]].number)
            first--;
        if (++steps_left > LIMIT_ROUTE_STEPS || end - first > LIMIT_ROUTE_STEPS)
            return reader_fail(orders->sheet.reader, place_of(orders, draft->line, FIELD_ORDER),
                               "order '%s' has more than the limit of %d steps, or of machines for "
                               "one step",
                               draft->name, LIMIT_ROUTE_STEPS);
        for (uint32_t i = first; i < end; i++)
            steps[i] = (Step){rows[indices[i]].machines, (uint16_t)(end - first),
                              (uint16_t)steps_left, rows[indices[i]].time, NULL};
        const Step *twice = sort_ways(orders->sheet.reader, steps + first, end - first);
        if (twice)
            return refuse_repeat(orders, indices + first, twice->machines);
    }
    return true;
}

static uint32_t copy_attributes(const Orders *orders, uint32_t index, Attribute *copies)
{
    const GArray *attributes = orders->columns.attributes;
    uint32_t count = 0;
    for (guint i = 0; i < attributes->len; i++) {
        const AttributeColumn *attribute = &g_array_index(attributes, AttributeColumn, i);
        const Datum datum = g_array_index(orders->data, Datum, index * attributes->len + i);
        if (!attribute->dropped && !datum_is_none(datum))
            copies[count++] = (Attribute){attribute->name, datum};
    }
    return count;
}

/* Steps lie in the order of first appearance. */
static int compare_orders(const void *a, const void *b)
{
    const Order *left = a;
    const Order *right = b;
    if (left->release != right->release)
        return left->release < right->release ? -1 : 1;
    return (left->first_step > right->first_step) - (left->first_step < right->first_step);
}

static bool build_list(Orders *orders, OrderList *list)
{
    Reader *reader = orders->sheet.reader;
    const Place header = place_of(orders, orders->sheet.header_line, FIELD_ORDER);
    if (orders->rows->len == 0)
        return reader_fail(reader, header, "there are no orders below this header; add a row");
    Order *built = model_alloc(reader->model, orders->drafts->len * sizeof(Order));
    char *name = model_alloc(reader->model, orders->name_bytes);
    Attribute *attributes = model_alloc(reader->model, orders->data->len * sizeof(Attribute));
    *list = (OrderList){orders->drafts->len, built, reader->steps->len, orders->rows->len};
    Step *steps = add_steps(reader, header, list->step_count);
    uint32_t *indices = group_rows(orders);
    for (uint32_t i = 0; i < list->count; i++) {
        const Draft *draft = draft_at(orders, i);
        const uint32_t first = draft->end - draft->rows;
        if (!steps || !build_route(orders, draft, indices + first, steps + first))
            return false;
        built[i] = (Order){.name = name,
                           .release = draft->moments[0] == NOT_GIVEN ? 0 : draft->moments[0],
                           .due = draft->moments[1] == NOT_GIVEN ? TIME_NEVER : draft->moments[1],
                           .first_step = list->first_step + first,
                           .attribute_count = copy_attributes(orders, i, attributes),
                           .attributes = attributes};
        attributes += built[i].attribute_count;
        name = g_stpcpy(name, draft->name) + 1;
    }
    qsort(built, list->count, sizeof(Order), compare_orders);
    /* What was released before the start is there from the start. */
    for (uint32_t i = 0; i < list->count && built[i].release < 0; i++)
        built[i].release = 0;
    return true;
}

bool read_orders(Reader *reader, const Node *name, OrderList *list)
{
    Orders orders = {.rows = g_array_new(FALSE, FALSE, sizeof(StepRow)),
                     .drafts = g_array_new(FALSE, FALSE, sizeof(Draft)),
                     .data = g_array_new(FALSE, FALSE, sizeof(Datum)),
                     .names = g_string_chunk_new(4096),
                     .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    const bool read = sheet_open(&orders.sheet, reader, name, order_header_score, NULL) &&
                      order_columns_find(&orders.sheet, &orders.columns) &&
                      sheet_check_length(&orders.sheet, reader->steps->len, LIMIT_STEPS, "steps") &&
                      sheet_each(&orders.sheet, take_row, &orders) &&
                      order_columns_check_units(&orders.sheet) && build_list(&orders, list);
    sheet_close(&orders.sheet);
    if (orders.columns.attributes)
        g_array_unref(orders.columns.attributes);
    g_array_unref(orders.rows);
    g_array_unref(orders.drafts);
    g_array_unref(orders.data);
    g_string_chunk_free(orders.names);
    g_hash_table_unref(orders.by_name);
    return read;
}
