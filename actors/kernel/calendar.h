/* The timers that are set, as a radix heap on their times. A timer lies at the level of the highest
 * six-bit digit in which it differs from the present, so the cost does not depend on how the times
 * are spread, and hardly on how many there are. A zeroed Calendar is empty, at time 0. */
#ifndef TAKT_CALENDAR_H
#define TAKT_CALENDAR_H

#include "kernel/stamp.h"

typedef struct Timer {
    struct Timer *next;
    struct Timer **place; /* what points to it, or NULL while it is not set */
    Time time;
} Timer;

enum { CALENDAR_DIGIT = 6, CALENDAR_SLOTS = 1 << CALENDAR_DIGIT, CALENDAR_LEVELS = 11 };

typedef struct {
    Timer *first;
    Time earliest; /* a bound only, once a timer has been removed */
} CalendarSlot;

typedef struct {
    Time present;
    uint64_t levels; /* a bit for each that may hold a timer, and below for each slot */
    uint64_t filled[CALENDAR_LEVELS];
    Timer spare; /* takes the stores that would otherwise need a branch */
    CalendarSlot slots[CALENDAR_LEVELS * CALENDAR_SLOTS];
} Calendar;

/* `time` is not before that of the last calendar_take. */
void calendar_add(Calendar *calendar, Timer *timer, Time time);
void calendar_remove(Calendar *calendar, Timer *timer);

/* No timer is earlier. TIME_NEVER if there is none. */
Time calendar_next(const Calendar *calendar);

/* Removes and returns the timers of calendar_next, linked by `next`, in no order. There may be none
 * after a removal. The calendar must not be empty. */
Timer *calendar_take(Calendar *calendar);

#endif
