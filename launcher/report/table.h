/* A table for the terminal, filled cell by cell. A column with nothing under its heading is left
 * out, and users' text is made safe. */
#ifndef TAKT_TABLE_H
#define TAKT_TABLE_H

#include <glib.h>

typedef struct Table Table;

Table *table_new(void);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* All columns come before the first cell. */
void table_add_text_column(Table *table, const char *heading);
void table_add_number_column(Table *table, const char *heading);

void table_add(Table *table, const char *cell);
/* A cell that is shown only if another in its column is worth showing. */
void table_add_minor(Table *table, const char *cell);

/* An empty line and the table, or nothing if it has no rows. */
void table_append_to(const Table *table, GString *out);

#endif
