/* What each device has in hand, and how long it takes beside what the model expects. It sees only
 * commands and reports, so a replay gives the figures of the live run. */
#ifndef TAKT_LEDGER_H
#define TAKT_LEDGER_H

#include "kernel/record.h"
#include "model/equipment.h"

typedef struct Ledger Ledger;

Ledger *ledger_new(const Scenario *scenario);
void ledger_free(Ledger *ledger);

/* False if the machine has a part already. */
bool ledger_start(Ledger *ledger, const Command *start);
/* False if it says done of a part that the machine does not have. */
bool ledger_report(Ledger *ledger, const Report *report);

json_t *ledger_describe(const Ledger *ledger);
void ledger_summarise(const Ledger *ledger, GString *text);

/* Durations, in seconds. */
typedef struct {
    uint64_t count;
    double sum, least, most;
} Spread;

void spread_add(Spread *spread, double seconds);
/* NAN if it is empty. */
double spread_mean(const Spread *spread);
/* Its mean, min and max, or null. */
json_t *spread_describe(const Spread *spread);

#endif
