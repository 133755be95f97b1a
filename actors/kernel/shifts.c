#include "kernel/shifts.h"

#include <glib.h>
#include <stdlib.h>

const char *const shift_policy_words[] = {"resume", "restart", "scrap", "release", "finish", NULL};

static int compare_windows(const void *a, const void *b)
{
    const Time left = ((const Window *)a)->from;
    const Time right = ((const Window *)b)->from;
    return (left > right) - (left < right);
}

static const char *split_at_period(Shifts *shifts)
{
    const uint32_t given = shifts->count;
    for (uint32_t i = 0; i < given; i++) {
        Window *window = &shifts->windows[i];
        if (window->from < 0 || window->to < 0 || window->from > shifts->period ||
            window->to > shifts->period)
            return "a window lies outside the period; one that runs past the period's end is "
                   "written like [22 h, 6 h]";
        if (window->from == window->to || (window->from == shifts->period && window->to == 0))
            return "a window ends where it starts; for the whole period write [0, PERIOD]";
        if (window->from < window->to)
            continue;
        const Window morning = {0, window->to};
        window->to = shifts->period;
        if (window->from == window->to)
            *window = morning;
        else if (morning.to > 0)
            shifts->windows[shifts->count++] = morning;
    }
    return NULL;
}

const char *shifts_prepare(Shifts *shifts)
{
    if (shifts->period <= 0)
        return "the period must be above 0";
    if (shifts->count == 0)
        return "there is no working time; give at least one [FROM, TO]";
    const char *mistake = split_at_period(shifts);
    if (mistake)
        return mistake;
    qsort(shifts->windows, shifts->count, sizeof *shifts->windows, compare_windows);
    Window *last = shifts->windows;
    for (uint32_t i = 1; i < shifts->count; i++) {
        if (shifts->windows[i].from <= last->to)
            last->to = MAX(last->to, shifts->windows[i].to);
        else
            *++last = shifts->windows[i];
    }
    shifts->count = (uint32_t)(last - shifts->windows) + 1;
    shifts->working = 0;
    for (uint32_t i = 0; i < shifts->count; i++)
        shifts->working += shifts->windows[i].to - shifts->windows[i].from;
    return NULL;
}

/* The first window that ends after this time of the period, or `count`. */
static uint32_t window_after(const Shifts *shifts, Time phase)
{
    uint32_t low = 0;
    for (uint32_t high = shifts->count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (shifts->windows[middle].to > phase)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

OUT_OF_LINE bool shifts_working(const Shifts *shifts, Time time)
{
    const Time phase = time % shifts->period;
    const uint32_t index = window_after(shifts, phase);
    return index < shifts->count && shifts->windows[index].from <= phase;
}

Time shifts_next_change(const Shifts *shifts, Time time)
{
    if (shifts->working == shifts->period)
        return TIME_NEVER;
    const Time phase = time % shifts->period;
    const Time start = time - phase;
    const Window *first = shifts->windows;
    const uint32_t index = window_after(shifts, phase);
    if (index == shifts->count)
        return start + shifts->period + first->from;
    const Window *window = &shifts->windows[index];
    if (phase < window->from)
        return start + window->from;
    const bool runs_on = window->to == shifts->period && first->from == 0;
    return start + window->to + (runs_on ? first->to : 0);
}

OUT_OF_LINE Time shifts_after(const Shifts *shifts, Time time, Time work)
{
    const Time periods = work / shifts->working;
    if (periods > TIME_LIMIT / shifts->period)
        return time + TIME_LIMIT + 1;
    time += periods * shifts->period;
    work %= shifts->working;
    for (;;) {
        const Time change = shifts_next_change(shifts, time);
        if (shifts_working(shifts, time)) {
            if (work < change - time)
                return time + work;
            work -= change - time;
        }
        time = change;
    }
}
