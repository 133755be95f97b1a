#include "report/table.h"

#include "text.h"

enum { GAP = 2 };

typedef struct {
    bool to_right, shown;
    size_t width;
} Column;

struct Table {
    GArray *columns;
    GPtrArray *cells; /* row by row, from the headings on */
};

Table *table_new(void)
{
    Table *table = g_new(Table, 1);
    table->columns = g_array_new(false, false, sizeof(Column));
    table->cells = g_ptr_array_new_with_free_func(g_free);
    return table;
}

void table_free(Table *table)
{
    g_array_unref(table->columns);
    g_ptr_array_unref(table->cells);
    g_free(table);
}

static Column *column_of(const Table *table, guint cell)
{
    return &g_array_index(table->columns, Column, cell % table->columns->len);
}

void table_add_minor(Table *table, const char *cell)
{
    GString *safe = g_string_new(NULL);
    text_append_safe(safe, cell, false);
    Column *column = column_of(table, table->cells->len);
    const size_t width = text_width(safe->str);
    column->width = MAX(column->width, width);
    g_ptr_array_add(table->cells, g_string_free(safe, false));
}

void table_add(Table *table, const char *cell)
{
    column_of(table, table->cells->len)->shown |= *cell != '\0';
    table_add_minor(table, cell);
}

static void add_column(Table *table, const char *heading, bool to_right)
{
    const Column column = {.to_right = to_right};
    g_array_append_val(table->columns, column);
    table_add_minor(table, heading);
}

void table_add_text_column(Table *table, const char *heading)
{
    add_column(table, heading, false);
}

void table_add_number_column(Table *table, const char *heading)
{
    add_column(table, heading, true);
}

void table_append_to(const Table *table, GString *out)
{
    if (table->cells->len == table->columns->len)
        return;
    g_string_append_c(out, '\n');
    for (guint i = 0; i < table->cells->len; i++) {
        const Column *column = column_of(table, i);
        const char *cell = table->cells->pdata[i];
        const int padding = (int)(column->width - text_width(cell));
        if (column->shown)
            g_string_append_printf(out, "%*s%s%*s", column->to_right ? padding : 0, "", cell,
                                   GAP + (column->to_right ? 0 : padding), "");
        if ((i + 1) % table->columns->len == 0) {
            while (out->str[out->len - 1] == ' ')
                g_string_truncate(out, out->len - 1);
            g_string_append_c(out, '\n');
        }
    }
}
