#include "kernel/calendar.h"

void calendar_start(Calendar *calendar)
{
    *calendar = (Calendar){.levels = UINT64_C(1) << (CALENDAR_LEVELS - 1)};
    calendar->filled[CALENDAR_LEVELS - 1] = 1;
    for (size_t i = 0; i < sizeof calendar->slots / sizeof *calendar->slots; i++)
        calendar->slots[i] = (CalendarSlot){&calendar->end, TIME_NEVER};
}

void calendar_remove(Calendar *calendar, Timer *timer)
{
    *timer->place = timer->next;
    timer->next->place = timer->place;
    timer->place = NULL;
    const size_t level = calendar_level(calendar, timer->time);
    const size_t digit = calendar_digit(timer->time, level);
    if (calendar->slots[level * CALENDAR_SLOTS + digit].first == &calendar->end)
        calendar_empty_slot(calendar, level, digit);
}
