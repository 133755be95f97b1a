/* The order within one round. At each receiver, parts that have been blocked longer come first.
 * Then senders take turns, a part each, in name order. One sender's events keep their order. */
#include "kernel/internal.h"
#include "kernel/signal.h"

#include <string.h>

enum { FEW = 24 };

static uint64_t address(const Event *event)
{
    return (uint64_t)event->to->id << 32 | event->from->id;
}

static int compare_addresses(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return (address(a) > address(b)) - (address(a) < address(b));
}

static void sort_by_address(Event *events, size_t count)
{
    size_t sorted = 1;
    while (sorted < count && address(&events[sorted - 1]) <= address(&events[sorted]))
        sorted++;
    if (sorted < count && count > FEW) {
        g_qsort_with_data(events, (gint)count, sizeof *events, compare_addresses, NULL);
        return;
    }
    for (; sorted < count; sorted++) {
        const Event event = events[sorted];
        size_t place = sorted;
        for (; place > 0 && address(&event) < address(&events[place - 1]); place--)
            events[place] = events[place - 1];
        events[place] = event;
    }
}

typedef struct {
    Time since;
    size_t turn;
    Event event;
} Turn;

static int compare_turns(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    const Turn *left = a;
    const Turn *right = b;
    if (left->since != right->since)
        return left->since < right->since ? -1 : 1;
    return (left->turn > right->turn) - (left->turn < right->turn);
}

static Time blocked_since(const Event *event)
{
    return event->kind == EVENT_OFFER ? event->time : event->to->kernel->now.time;
}

/* The events are for one receiver, by sender. */
static void take_turns(Event *events, size_t count)
{
    Turn *turns = g_new(Turn, count);
    for (size_t i = 0; i < count; i++) {
        const bool follows = i > 0 && events[i].from == events[i - 1].from;
        const size_t turn = follows ? turns[i - 1].turn + event_has_part(events[i - 1].kind) : 0;
        turns[i] = (Turn){blocked_since(&events[i]), turn, events[i]};
    }
    for (size_t i = count - 1; i > 0; i--)
        if (events[i].from == events[i - 1].from)
            turns[i - 1].since = MIN(turns[i - 1].since, turns[i].since);
    g_qsort_with_data(turns, (gint)count, sizeof *turns, compare_turns, NULL);
    for (size_t i = 0; i < count; i++)
        events[i] = turns[i].event;
    g_free(turns);
}

static OUT_OF_LINE void sort_round(Event *events, size_t count)
{
    sort_by_address(events, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool by_name = true;
        for (; end < count && events[end].to == events[first].to; end++) {
            const Event *event = &events[end];
            if (event->kind == EVENT_SIGNAL)
                signals_store(event->to, event);
            if (end > first && ((event->from == event[-1].from && event_has_part(event[-1].kind)) ||
                                blocked_since(event) < blocked_since(event - 1)))
                by_name = false;
        }
        if (!by_name && events[first].from != events[end - 1].from)
            take_turns(&events[first], end - first);
    }
}

/* Nearly always a receiver has one event in a round, or one each from two senders. Its mark tells
 * where in this round it was seen, if it was. */
OUT_OF_LINE void order_round(Kernel *kernel, Event *events, size_t count)
{
    const uint64_t first_mark = kernel->marks + 1;
    const uint64_t seen_twice = kernel->marks = first_mark + count;
    bool sorted = !kernel->has_signals;
    for (size_t i = 0; i < count && sorted; i++) {
        Event *event = &events[i];
        const uint64_t mark = event->to->mark;
        event->to->mark = first_mark + i;
        if (mark < first_mark)
            continue;
        Event *earlier = &events[mark - first_mark];
        sorted = mark != seen_twice && earlier->from != event->from &&
                 earlier->kind != EVENT_OFFER && event->kind != EVENT_OFFER;
        event->to->mark = seen_twice;
        if (sorted && earlier->from->id > event->from->id) {
            const Event first = *event;
            *event = *earlier;
            *earlier = first;
        }
    }
    if (LIKELY(sorted))
        return;
    kernel->has_signals = false;
    sort_round(events, count);
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return (int)((const TraceRow *)a)->actor - (int)((const TraceRow *)b)->actor;
}

static int compare_commands(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return (int)((const Command *)a)->actor - (int)((const Command *)b)->actor;
}

/* Each record begins with its stamp. */
HOT_INLINE void sort_rounds(GArray *records, size_t first, size_t size, GCompareDataFunc compare)
{
    char *const end = records->data + records->len * size;
    for (char *round = records->data + first * size, *next; round < end; round = next) {
        bool sorted = true;
        for (next = round + size; next < end && memcmp(next, round, sizeof(Stamp)) == 0;
             next += size)
            sorted &= compare(next - size, next, NULL) <= 0;
        if (!sorted)
            g_qsort_with_data(round, (gint)((size_t)(next - round) / size), size, compare, NULL);
    }
}

void order_records(KernelOutput *output, guint first_row, guint first_command)
{
    if (output->rows->len > first_row)
        sort_rounds(output->rows, first_row, sizeof(TraceRow), compare_rows);
    if (output->commands->len > first_command)
        sort_rounds(output->commands, first_command, sizeof(Command), compare_commands);
}
