/* The timers that are set, as a radix heap on their times. A timer lies at the level of the highest
 * six-bit digit in which it differs from the present, so the cost does not depend on how the times
 * are spread, and hardly on how many there are. */
#ifndef TAKT_CALENDAR_H
#define TAKT_CALENDAR_H

#include "kernel/stamp.h"

typedef struct Timer {
    struct Timer *next;
    struct Timer **place; /* what points to it, or NULL while it is not set */
    Time time;
} Timer;

/* Times have 60 bits. The last level has one slot that is always filled, with TIME_NEVER. */
enum { CALENDAR_DIGIT = 6, CALENDAR_SLOTS = 1 << CALENDAR_DIGIT, CALENDAR_LEVELS = 11 };

typedef struct {
    Timer *first;
    Time earliest; /* a bound only, once a timer has been removed */
} CalendarSlot;

typedef struct {
    Time present;
    uint64_t levels; /* a bit for each that may hold a timer, and below for each slot */
    uint64_t filled[CALENDAR_LEVELS];
    Timer end; /* of every list */
    CalendarSlot slots[CALENDAR_LEVELS * CALENDAR_SLOTS];
} Calendar;

void calendar_start(Calendar *calendar);
void calendar_remove(Calendar *calendar, Timer *timer);

HOT_INLINE size_t calendar_level(const Calendar *calendar, Time time)
{
    /* Times 43, over 256, is a division by six for these few numbers. */
    return highest_bit((uint64_t)(time ^ calendar->present) | 1) * 43 >> 8;
}

HOT_INLINE size_t calendar_digit(Time time, size_t level)
{
    return (uint64_t)time >> (level * CALENDAR_DIGIT) & (CALENDAR_SLOTS - 1);
}

/* `time` is not before that of the last calendar_take. */
HOT_INLINE void calendar_add(Calendar *calendar, Timer *timer, Time time)
{
    const size_t level = calendar_level(calendar, time);
    const size_t digit = calendar_digit(time, level);
    CalendarSlot *slot = &calendar->slots[level * CALENDAR_SLOTS + digit];
    *timer = (Timer){slot->first, &slot->first, time};
    slot->first->place = &timer->next;
    slot->first = timer;
    slot->earliest = time < slot->earliest ? time : slot->earliest;
    calendar->filled[level] |= UINT64_C(1) << digit;
    calendar->levels |= UINT64_C(1) << level;
}

HOT_INLINE const CalendarSlot *calendar_first_slot(const Calendar *calendar)
{
    const size_t level = lowest_bit(calendar->levels);
    return &calendar->slots[level * CALENDAR_SLOTS + lowest_bit(calendar->filled[level])];
}

/* No timer is earlier. TIME_NEVER if there is none. */
HOT_INLINE Time calendar_next(const Calendar *calendar)
{
    return calendar_first_slot(calendar)->earliest;
}

HOT_INLINE void calendar_empty_slot(Calendar *calendar, size_t level, size_t digit)
{
    calendar->slots[level * CALENDAR_SLOTS + digit] = (CalendarSlot){&calendar->end, TIME_NEVER};
    calendar->filled[level] ^= UINT64_C(1) << digit;
    calendar->levels ^= (uint64_t)(calendar->filled[level] == 0) << level;
}

/* Removes and returns the timers of calendar_next, which must not be TIME_NEVER. They are linked by
 * `next`, in no order, and the caller clears each `place`. There may be none after a removal. */
HOT_INLINE Timer *calendar_take(Calendar *calendar)
{
    const size_t level = lowest_bit(calendar->levels);
    const size_t digit = lowest_bit(calendar->filled[level]);
    const CalendarSlot slot = calendar->slots[level * CALENDAR_SLOTS + digit];
    calendar_empty_slot(calendar, level, digit);
    calendar->present = slot.earliest;
    Timer *due = NULL;
    for (Timer *timer = slot.first, *next; timer != &calendar->end; timer = next) {
        next = timer->next;
        if (timer->time == slot.earliest) {
            timer->next = due;
            due = timer;
        } else {
            calendar_add(calendar, timer, timer->time);
        }
    }
    return due;
}

#endif
