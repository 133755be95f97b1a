/* Writes a row of CSV for each order of the model's order lists, when the run has ended. */
#ifndef TAKT_REPORT_ORDERS_H
#define TAKT_REPORT_ORDERS_H

#include "run/observer.h"

#include <stdio.h>

typedef struct OrderWriter OrderWriter;

/* NULL if no source has `orders`. */
OrderWriter *order_writer_new(const Scenario *scenario, FILE *stream);
void order_writer_free(OrderWriter *writer);

Observer *order_writer_observer(OrderWriter *writer);

#endif
