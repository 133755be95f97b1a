/* A Poisson stream whose rate changes, by inverting the expected number of arrivals. */
#include "cell/source.h"

typedef struct {
    double rate; /* in a microsecond */
    Time end;
} Stretch;

static Stretch stretch_at(const RateTable *table, Time time)
{
    const Time phase = table->period > 0 ? time % table->period : time;
    uint32_t next = 0;
    for (uint32_t high = table->count; next < high;) {
        const uint32_t middle = (next + high) / 2;
        if (table->from[middle] > phase)
            high = middle;
        else
            next = middle + 1;
    }
    const double before_first = table->period > 0 ? table->rates[table->count - 1] : 0;
    Stretch stretch = {(next > 0 ? table->rates[next - 1] : before_first) / (double)table->per,
                       TIME_NEVER};
    if (next < table->count)
        stretch.end = time - phase + table->from[next];
    else if (table->period > 0)
        stretch.end = time - phase + table->period + table->from[0];
    return stretch;
}

Time rate_time_after(const RateTable *table, Time time, double arrivals)
{
    Time lap_ends = TIME_NEVER;
    double in_lap = 0;
    for (;;) {
        const Stretch stretch = stretch_at(table, time);
        const double expected = stretch.rate * (double)(stretch.end - time);
        if (arrivals < expected) {
            const Time wait = time_round(arrivals / stretch.rate);
            return MIN(time + wait, stretch.end - 1);
        }
        if (stretch.end == TIME_NEVER)
            return TIME_NEVER;
        arrivals -= expected;
        in_lap += expected;
        time = stretch.end;
        if (time == lap_ends) {
            /* Rare arrivals must not cost a step for each period between them. */
            const double laps = floor(arrivals / in_lap);
            if (!(laps * (double)table->period < (double)TIME_LIMIT))
                return TIME_NEVER;
            time += (Time)laps * table->period;
            arrivals = MAX(arrivals - laps * in_lap, 0);
        }
        if (table->period > 0 && (lap_ends == TIME_NEVER || time >= lap_ends)) {
            lap_ends = time + table->period;
            in_lap = 0;
        }
    }
}
