/* The source's settings, shared by its table, its timetable and its behaviour. */
#ifndef TAKT_SOURCE_H
#define TAKT_SOURCE_H

#include "kernel/type.h"

typedef struct {
    const Value *interval, *due_in;
    Time start;
    int64_t limit;
    bool backlog, token;
    const RateTable *rate;
    TimeList at;
    const OrderList *orders;
    Route route;
    Assignments attributes;
    const Shifts *shifts;
} SourceSettings;

extern const Key source_keys[];
bool source_wire(Wiring *wiring, Group *group);
bool source_verify(Wiring *wiring, const Group *group);

/* The time by which `arrivals` are expected since `time`, or TIME_NEVER. */
Time rate_time_after(const RateTable *table, Time time, double arrivals);

#endif
