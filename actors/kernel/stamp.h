/* Simulated time, and the stamps that order events within one instant. */
#ifndef TAKT_STAMP_H
#define TAKT_STAMP_H

#include "kernel/compiler.h"

/* Whole microseconds. */
typedef int64_t Time;

#define TIME_SECOND INT64_C(1000000)
/* 10,000 years: the latest instant and the longest duration. Sums of a few cannot overflow. */
#define TIME_LIMIT (TIME_SECOND * 86400 * 3652500)
#define TIME_NEVER INT64_MAX

static inline double time_seconds(Time time)
{
    return (double)time / (double)TIME_SECOND;
}

/* Rounds a number of microseconds that is not negative. */
static inline Time time_round(double microseconds)
{
    const double half_up = microseconds + 0.5;
    return LIKELY(half_up < (double)TIME_LIMIT) ? (Time)half_up : TIME_LIMIT;
}

static inline Time time_from_seconds(double seconds)
{
    return time_round(seconds * (double)TIME_SECOND);
}

/* A time, and a counter for each step of an instant, the most significant first. */
typedef struct {
    Time time;
    uint32_t blocked, fall_back, choice, move;
} Stamp;

static inline Stamp stamp_at(Time time)
{
    return (Stamp){.time = time};
}

#define STAMP_NEVER stamp_at(TIME_NEVER)

static inline bool stamp_before(Stamp a, Stamp b)
{
    if (a.time != b.time)
        return a.time < b.time;
    if (a.blocked != b.blocked)
        return a.blocked < b.blocked;
    if (a.fall_back != b.fall_back)
        return a.fall_back < b.fall_back;
    if (a.choice != b.choice)
        return a.choice < b.choice;
    return a.move < b.move;
}

static inline bool stamp_equal(Stamp a, Stamp b)
{
    return !stamp_before(a, b) && !stamp_before(b, a);
}

static inline Stamp stamp_min(Stamp a, Stamp b)
{
    return stamp_before(b, a) ? b : a;
}

/* The earliest stamp of anything sent in answer to `cause` by one who needs `lookahead` to answer.
 */
static inline Stamp stamp_answer(Stamp cause, Time lookahead)
{
    if (cause.time == TIME_NEVER || lookahead == TIME_NEVER)
        return STAMP_NEVER;
    if (lookahead > 0)
        cause = stamp_at(cause.time + lookahead);
    cause.move++;
    return cause;
}

#endif
