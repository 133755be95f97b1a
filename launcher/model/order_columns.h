/* What the columns of an order list stand for. */
#ifndef TAKT_ORDER_COLUMNS_H
#define TAKT_ORDER_COLUMNS_H

#include "model/sheet.h"

typedef enum {
    FIELD_ORDER,
    FIELD_STEP,
    FIELD_MACHINE,
    FIELD_TIME,
    FIELD_RELEASE, /* this and the next are optional */
    FIELD_DUE,
    FIELDS,
} OrderField;

#define NO_COLUMN UINT32_MAX

/* A further column. */
typedef struct {
    Symbol name;
    uint32_t column;
    bool dropped; /* it differs between the steps of an order, and nothing reads it */
} AttributeColumn;

typedef struct {
    uint32_t fields[FIELDS];
    GArray *attributes; /* AttributeColumn, in name order */
} OrderColumns;

unsigned order_header_score(const Column *columns, uint32_t count, const void *unused);

/* Also gives each column of the sheet its unit. The caller frees `attributes`, in any case. */
bool order_columns_find(Sheet *sheet, OrderColumns *columns);

/* After the last row: refuses bare numbers beside a column whose header has a unit. */
bool order_columns_check_units(Sheet *sheet);

#endif
