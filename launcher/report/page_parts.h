/* The pieces of a report's data. Each *_to_json gives a tree that the caller releases. */
#ifndef TAKT_PAGE_PARTS_H
#define TAKT_PAGE_PARTS_H

#include "report/json.h"
#include "run/observer.h"

/* Work in progress and queue lengths, on a grid that doubles its step whenever it is full. */
typedef struct Curves Curves;
Curves *curves_new(const Model *model);
void curves_free(Curves *curves);
Time curves_next_sample(const Curves *curves);
void curves_add(Curves *curves, const Figures *figures);
json_t *curves_to_json(Curves *curves, const Figures *final);

/* What machines did, from the start until the chart is full. */
typedef struct Gantt Gantt;
Gantt *gantt_new(const Model *model);
void gantt_free(Gantt *gantt);
/* Returns whether it wants more. */
bool gantt_add(Gantt *gantt, const TraceRow *rows, size_t count);
json_t *gantt_to_json(const Gantt *gantt, Time end);

/* The latest of the orders. NULL if the model has none with a due date. */
typedef struct LateOrders LateOrders;
LateOrders *late_orders_new(const Model *model);
void late_orders_free(LateOrders *late);
void late_orders_add(LateOrders *late, const Outcome *outcomes, size_t count);
json_t *late_orders_to_json(LateOrders *late, Time end);

json_t *diagram_to_json(const Results *results);

#endif
