/* What repeats with the day or the week: shifts, and rates of arrival. Both take durations from
 * time 0, or weekdays and clock times, which run.start places. */
#include "model/loading.h"
#include "model/spelling.h"

#include <string.h>

enum { WEEKDAYS = 7 };

/* The instants of one `shifts` or `rate`, and the form that the first of them has set. */
typedef struct {
    Reader *reader;
    Time period; /* as written, or 0 */
    UnitMix mix;
    bool is_rate; /* which need not repeat */
    bool by_day;  /* the days are named apart, so every instant is a time of day */
    const Node *duration, *clock, *weekday;
} Cycle;

/* Mon 06:00, or 06:00. Notes which it was, and returns the end, or NULL. */
static const char *scan_instant(Cycle *cycle, const Node *node, const char *text, Time *instant)
{
    const int weekday = cycle->by_day ? -1 : weekday_named(text);
    if (weekday >= 0)
        text = skip_spaces(text + word_length(text));
    const char *end = clock_scan(text, instant);
    if (!end)
        return NULL;
    *instant += MAX(weekday, 0) * TIME_DAY;
    *(weekday >= 0 ? &cycle->weekday : &cycle->clock) = node;
    return end;
}

static bool read_instant(Cycle *cycle, const Node *node, Time *instant)
{
    Reader *reader = cycle->reader;
    const char *text = reader_text(reader, node, "a time of the period");
    if (!text)
        return false;
    /* In a period other than the day, 6:00:00 is a duration. */
    const bool has_seconds = g_ascii_isdigit(*text) && strchr(text, ':') != strrchr(text, ':');
    if (!has_seconds || cycle->by_day || cycle->period == TIME_DAY ||
        (cycle->period == 0 && !cycle->is_rate)) {
        const char *end = scan_instant(cycle, node, text, instant);
        if (end && *end == '\0')
            return true;
        if (strchr(text, ':') || g_ascii_isalpha(*text))
            return reader_fail(reader, node->place, "'%s' is not a time of day; write it like %s",
                               text, cycle->by_day ? "06:00" : "06:00 or Mon 06:00");
    }
    if (!reader_duration_among(reader, node, "a time", &cycle->mix, instant))
        return false;
    if (cycle->by_day && (cycle->mix.bare || *instant > TIME_DAY))
        return reader_fail(reader, node->place, "'%s' is not a time of day; write it like 06:00",
                           text);
    if (*instant > 0 && !cycle->by_day)
        cycle->duration = node;
    return true;
}

/* Settles the period, and how far into it time 0 lies. */
static bool cycle_close(Cycle *cycle, const Node *map, Time *phase)
{
    Reader *reader = cycle->reader;
    const Node *named = cycle->weekday ? cycle->weekday : cycle->clock;
    const Node *other = cycle->weekday && cycle->clock ? cycle->clock : cycle->duration;
    *phase = 0;
    /* From midnight, 6 h and 06:00 are the same. */
    const bool agree = !cycle->weekday && cycle->period == TIME_DAY && !cycle->mix.bare &&
                       reader->almanac.start % TIME_DAY == 0;
    if (named && other && !agree)
        return reader_fail(reader, other->place,
                           "'%s' is written in another form than '%s'; write all times here alike",
                           other->text, named->text);
    if (!named && !cycle->by_day) {
        const bool whole_days = cycle->period > 0 && cycle->period % TIME_DAY == 0;
        if (!whole_days || cycle->period > TIME_WEEK || !cycle->duration ||
            reader->almanac.start % TIME_DAY == 0)
            return true;
        return reader_fail(reader, cycle->duration->place,
                           "'%s' could count from midnight or from run.start, which is not at "
                           "midnight; write clock times, like 06:00 or Mon 06:00",
                           cycle->duration->text);
    }
    const Time period = cycle->weekday || cycle->by_day ? TIME_WEEK : TIME_DAY;
    if (cycle->period && cycle->period != period && !(cycle->by_day && cycle->period == TIME_DAY))
        return reader_fail(reader, node_get(map, "period")->place,
                           "%s; remove the period, or write durations such as 6 h",
                           period == TIME_DAY ? "clock times repeat every day"
                                              : "weekdays repeat every week");
    cycle->period = period;
    *phase = reader->almanac.start % period;
    return true;
}

static bool read_period(Cycle *cycle, const Node *map)
{
    Reader *reader = cycle->reader;
    const Node *period = node_get(map, "period");
    return !period ||
           (reader_duration_among(reader, period, "period", &cycle->mix, &cycle->period) &&
            (cycle->period > 0 || reader_fail(reader, period->place, "period must be above 0")));
}

static const char *skip_dash(const char *at)
{
    static const char *const dashes[] = {"-", "\u2013", "\u2014", "..", "to "};
    at = skip_spaces(at);
    for (size_t i = 0; i < G_N_ELEMENTS(dashes); i++)
        if (g_str_has_prefix(at, dashes[i]))
            return skip_spaces(at + strlen(dashes[i]));
    return NULL;
}

/* mon, or mon-fri, or several of those with commas between them. */
static bool add_days(Reader *reader, const Node *node, unsigned *days)
{
    const char *at = reader_text(reader, node, "a day");
    if (!at)
        return false;
    while (*at) {
        int day = weekday_named(at);
        at += word_length(at);
        int last = day;
        const char *rest = skip_dash(at);
        if (rest) {
            last = weekday_named(rest);
            at = rest + word_length(rest);
        }
        if (day < 0 || last < 0)
            return reader_fail(reader, node->place,
                               "'%s' is not a weekday; use mon, tue, wed, thu, fri, sat, sun or "
                               "a range like mon-fri",
                               node->text);
        for (*days |= 1U << day; day != last; *days |= 1U << day)
            day = (day + 1) % WEEKDAYS;
        at += strspn(at, ", ");
    }
    return true;
}

static bool parse_window(Cycle *cycle, const Node *node, Window *window)
{
    const char *at = scan_instant(cycle, node, node->text, &window->from);
    at = at ? skip_dash(at) : NULL;
    at = at ? scan_instant(cycle, node, at, &window->to) : NULL;
    return at && *at == '\0';
}

/* [FROM, TO], or 06:00-14:00. */
static bool read_window(Cycle *cycle, const Node *node, Window *window)
{
    if (node->kind == NODE_LIST && node->count == 2)
        return read_instant(cycle, node_item(node, 0), &window->from) &&
               read_instant(cycle, node_item(node, 1), &window->to);
    return parse_window(cycle, node, window) ||
           reader_fail(cycle->reader, node->place,
                       "a working window is [FROM, TO] or 06:00-14:00, as in "
                       "working: [[6 h, 14 h], [15 h, 22 h]]");
}

static bool is_one_window(const Node *node)
{
    if (node->kind != NODE_LIST)
        return true;
    const Node *first = node->count == 2 ? node_item(node, 0) : NULL;
    return first && first->kind == NODE_SCALAR && !parse_window(&(Cycle){0}, first, &(Window){0});
}

/* A night shift belongs to the day on which it begins. */
static void add_daily(GArray *windows, Window window, unsigned days)
{
    for (int day = 0; day < WEEKDAYS; day++) {
        Window of_day = {day * TIME_DAY + window.from, day * TIME_DAY + window.to};
        if (window.to < window.from)
            of_day.to = (of_day.to + TIME_DAY) % TIME_WEEK;
        if (days >> day & 1)
            g_array_append_val(windows, of_day);
    }
}

static bool add_windows(Cycle *cycle, const Node *node, unsigned days, GArray *windows)
{
    const bool single = is_one_window(node);
    for (uint32_t i = 0; i < (single ? 1 : node->count); i++) {
        const Node *item = single ? node : node_item(node, i);
        Window window = {0};
        if (!read_window(cycle, item, &window))
            return false;
        if (window.from == window.to)
            return reader_fail(cycle->reader, item->place,
                               "this window ends where it starts; a whole day is [00:00, 24:00], "
                               "and a whole period [0, PERIOD]");
        if (cycle->by_day)
            add_daily(windows, window, days);
        else
            g_array_append_val(windows, window);
    }
    return true;
}

static bool read_working(Cycle *cycle, const Node *working, const Node *named_days, GArray *windows)
{
    Reader *reader = cycle->reader;
    cycle->by_day = named_days || working->kind == NODE_MAP;
    unsigned days = 0;
    if (working->kind != NODE_MAP) {
        for (uint32_t i = 0; named_days && i < node_item_count(named_days); i++)
            if (!add_days(reader, node_item(named_days, i), &days))
                return false;
        return add_windows(cycle, working, days, windows);
    }
    if (named_days)
        return reader_fail(reader, named_days->place,
                           "working names the days already; remove days");
    for (uint32_t i = 0; i < working->count; i++) {
        const Node *key = working->entries[i].key;
        unsigned these = 0;
        if (!add_days(reader, key, &these) ||
            !add_windows(cycle, working->entries[i].value, these, windows))
            return false;
        if (these & days)
            return reader_fail(
                reader, key->place,
                "'%s' has a day that another entry has too; give each day its hours once",
                key->text);
        days |= these;
    }
    return true;
}

static Window turned(Window window, Time phase, Time period)
{
    if (phase == 0 || period == 0 || window.to - window.from == period)
        return window;
    return (Window){(window.from + period - phase) % period, (window.to + period - phase) % period};
}

const Shifts *read_shifts(Reader *reader, const Node *node)
{
    static const char *const keys[] = {"period", "working", "days", "part", NULL};
    Cycle cycle = {.reader = reader};
    if (!reader_map_of(reader, node, "shifts", keys) || !read_period(&cycle, node))
        return NULL;
    const Node *working = reader_required(reader, node, "shifts", "working");
    const Node *part = node_get(node, "part");
    g_autoptr(GArray) windows = g_array_new(FALSE, FALSE, sizeof(Window));
    Time phase = 0;
    int policy = WORK_RESUME;
    if (!working || !read_working(&cycle, working, node_get(node, "days"), windows) ||
        !cycle_close(&cycle, node, &phase) ||
        (cycle.period == 0 && !reader_required(reader, node, "shifts", "period")) ||
        (part && !reader_word(reader, part, "part", shift_policy_words, &policy)) ||
        !reader_spend(reader, node->place, &reader->windows, windows->len, LIMIT_WINDOWS,
                      "working windows"))
        return NULL;

    Shifts *shifts = model_alloc(reader->model, sizeof(Shifts));
    *shifts = (Shifts){.period = cycle.period, .count = windows->len, .part = policy};
    shifts->windows = model_alloc(reader->model, 2 * windows->len * sizeof(Window));
    for (guint i = 0; i < windows->len; i++)
        shifts->windows[i] = turned(g_array_index(windows, Window, i), phase, cycle.period);
    return reader_check(reader, working->place, g_strdup(shifts_prepare(shifts))) ? shifts : NULL;
}

static bool read_rate_row(Cycle *cycle, const Node *row, Time *from, double *rate)
{
    Reader *reader = cycle->reader;
    if (row->kind != NODE_LIST || row->count != 2)
        return reader_fail(reader, row->place,
                           "a row of this table is [FROM, RATE], as in [6 h, 12]");
    return read_instant(cycle, node_item(row, 0), from) &&
           reader_number(reader, node_item(row, 1), "a rate", rate) &&
           (*rate >= 0 || reader_fail(reader, node_item(row, 1)->place, "a rate is 0 or more"));
}

static bool read_per(Reader *reader, const Node *node, Time *per)
{
    if (word_length(node->text) > 0)
        return reader_unit(reader, node, "per", per);
    return reader_duration(reader, node, "per", per) &&
           (*per > 0 || reader_fail(reader, node->place, "per must be above 0"));
}

static bool check_rate_order(Reader *reader, const Node *rows, const Time *from, Time period)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        const Place place = node_item(rows, i)->place;
        if (i > 0 && from[i] <= from[i - 1])
            return reader_fail(reader, place,
                               "this row is not later than the one before it; list "
                               "the times in rising order");
        if (period > 0 && from[i] >= period)
            return reader_fail(reader, place,
                               "this row begins at or after the end of the period; "
                               "remove it, or lengthen the period");
    }
    return true;
}

const RateTable *read_rate(Reader *reader, const Node *node)
{
    static const char *const keys[] = {"period", "per", "table", NULL};
    Cycle cycle = {.reader = reader, .is_rate = true};
    RateTable *table = model_alloc(reader->model, sizeof(RateTable));
    const Node *per = node_get(node, "per");
    const Node *rows = node_get(node, "table");
    table->per = TIME_SECOND;
    if (!reader_map_of(reader, node, "rate", keys) || !read_period(&cycle, node) ||
        !reader_required(reader, node, "rate", "table") ||
        !reader_list(reader, rows, "table", "[[0 h, 0], [6 h, 12]]") ||
        (per && !read_per(reader, per, &table->per)))
        return NULL;
    Time *written = document_alloc(reader->document, rows->count * sizeof(Time));
    double *written_rates = document_alloc(reader->document, rows->count * sizeof(double));
    for (uint32_t i = 0; i < rows->count; i++)
        if (!read_rate_row(&cycle, node_item(rows, i), &written[i], &written_rates[i]))
            return NULL;
    Time phase = 0;
    /* Beside hours and days, nobody means arrivals per second. */
    if (!cycle_close(&cycle, node, &phase) ||
        !check_rate_order(reader, rows, written, cycle.period) ||
        ((cycle.mix.with_unit || cycle.clock || cycle.weekday) &&
         !reader_required(reader, node, "rate", "per")))
        return NULL;

    Time *from = model_alloc(reader->model, rows->count * sizeof(Time));
    double *rates = model_alloc(reader->model, rows->count * sizeof(double));
    uint32_t first = 0;
    while (first < rows->count && written[first] < phase)
        first++;
    for (uint32_t i = 0; i < rows->count; i++) {
        const uint32_t row = (first + i) % rows->count;
        from[i] = written[row] - phase + (written[row] < phase ? cycle.period : 0);
        rates[i] = written_rates[row];
    }
    *table = (RateTable){cycle.period, table->per, rows->count, from, rates};
    return table;
}
