/* Working hours that repeat. */
#ifndef TAKT_SHIFTS_H
#define TAKT_SHIFTS_H

#include "kernel/stamp.h"

/* What becomes of the work in hand when a machine stops. */
typedef enum { WORK_RESUME, WORK_RESTART, WORK_SCRAP, WORK_RELEASE, WORK_FINISH } WorkPolicy;

/* The words for WorkPolicy, ending with NULL. */
extern const char *const shift_policy_words[];

typedef struct {
    Time from, to;
} Window;

typedef struct {
    Time period;
    uint32_t count;
    Window *windows;
    WorkPolicy part;
    Time working; /* in one period; set by shifts_prepare */
} Shifts;

/* Splits windows that run past the period's end, then sorts and joins them, so `windows` needs room
 * for twice `count`. Returns what is wrong, or NULL. */
const char *shifts_prepare(Shifts *shifts);

/* A window includes its start but not its end. */
bool shifts_working(const Shifts *shifts, Time time);

/* The first change after `time`, or TIME_NEVER. */
Time shifts_next_change(const Shifts *shifts, Time time);

/* The first moment on shift by which `work` of working time has passed since `time`. */
Time shifts_after(const Shifts *shifts, Time time, Time work);

#endif
