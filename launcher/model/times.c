/* Constant durations and moments in a model file. */
#include "model/loading.h"

#include <string.h>

bool reader_amount(Reader *reader, const Node *node, const char *what, Amount *amount)
{
    const char *text = reader_text(reader, node, what);
    return text && reader_check(reader, node->place,
                                amount_complaint(amount_parse(text, (Notation){0}, amount), text));
}

bool reader_mix(Reader *reader, UnitMix *mix, const Node *node, const Amount *amount)
{
    if (!mix)
        return true;
    if (amount->has_unit && !mix->with_unit)
        mix->with_unit = node;
    if (!amount->has_unit && amount->number != 0 && !mix->bare)
        mix->bare = node;
    return !mix->bare || !mix->with_unit ||
           reader_fail(reader, mix->bare->place,
                       "'%s' has no unit, but '%s' beside it has one; give it a unit too, such as "
                       "'%s s' if it is seconds",
                       mix->bare->text, mix->with_unit->text, mix->bare->text);
}

bool reader_duration_among(Reader *reader, const Node *node, const char *what, UnitMix *mix,
                           Time *duration)
{
    Amount amount;
    if (!reader_amount(reader, node, what, &amount))
        return false;
    *duration = amount.time;
    return reader_check(reader, node->place, amount_time_complaint(&amount, node->text, true)) &&
           reader_mix(reader, mix, node, &amount);
}

bool reader_duration(Reader *reader, const Node *node, const char *what, Time *duration)
{
    return reader_duration_among(reader, node, what, NULL, duration);
}

bool reader_moment(Reader *reader, const Node *node, const char *what, UnitMix *mix, Time *moment)
{
    Date date;
    if (!date_parse(node->text, &reader->almanac, &date))
        return reader_duration_among(reader, node, what, mix, moment);
    if (!reader_check(reader, node->place,
                      almanac_time(&reader->almanac, &date, DATE_ANY_ORDER, node->text, moment)))
        return false;
    return *moment >= 0 || reader_fail(reader, node->place,
                                       "'%s' is before run.start; move one of the two", node->text);
}

static int compare_times(const void *a, const void *b)
{
    const Time left = *(const Time *)a;
    const Time right = *(const Time *)b;
    return (left > right) - (left < right);
}

bool read_moments(Reader *reader, const Node *node, const char *what, TimeList *list)
{
    const uint32_t count = node_item_count(node);
    Time *times = model_alloc(reader->model, count * sizeof(Time));
    UnitMix mix = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!reader_moment(reader, node_item(node, i), what, &mix, &times[i]))
            return false;
    qsort(times, count, sizeof(Time), compare_times);
    *list = (TimeList){count, times};
    return true;
}

bool reader_unit(Reader *reader, const Node *node, const char *what, Time *unit)
{
    const char *text = reader_text(reader, node, what);
    if (!text)
        return false;
    *unit = unit_named(text, strlen(text));
    return *unit > 0 || reader_fail_among(reader, node->place, text, unit_words,
                                          "%s cannot be '%s'", what, text);
}
