#include "model/date.h"

#include "model/text.h"

#include <string.h>

/* Years of two digits tell the order of the fields only by lying near the start. */
enum { NEAR_YEARS = 10, SPREADSHEET_EPOCH = 693593 /* 1899-12-30, in days */ };

const char *const date_order_words[] = {"dmy", "mdy", "ymd", NULL};

typedef struct {
    int number;
    int digits; /* 0 for the name of a month */
} Field;

static int named(const char *const *names, const char *word, size_t length)
{
    for (int i = 0; names[i] && length >= 3; i++)
        if (length <= strlen(names[i]) && g_ascii_strncasecmp(names[i], word, length) == 0)
            return i;
    return -1;
}

int weekday_named(const char *word, size_t length)
{
    static const char *const names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday",    NULL};
    return named(names, word, length);
}

static size_t letters(const char *text)
{
    size_t count = 0;
    while (g_ascii_isalpha(text[count]))
        count++;
    return count;
}

static const char *scan_number(const char *at, int most_digits, Field *field)
{
    *field = (Field){0};
    for (; g_ascii_isdigit(*at); at++) {
        if (++field->digits > most_digits)
            return NULL;
        field->number = field->number * 10 + (*at - '0');
    }
    return field->digits > 0 ? at : NULL;
}

static const char *scan_field(const char *at, Field *field)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    const size_t length = letters(at);
    if (length == 0)
        return scan_number(at, 4, field);
    *field = (Field){named(months, at, length) + 1, 0};
    return field->number > 0 ? at + length : NULL;
}

static const char *scan_half_day(const char *end, int *hour)
{
    const char *at = text_skip_spaces(end);
    const char half = g_ascii_tolower(*at);
    if ((half != 'a' && half != 'p') || g_ascii_tolower(at[1]) != 'm')
        return end;
    if (*hour < 1 || *hour > 12)
        return NULL;
    *hour = *hour % 12 + (half == 'p' ? 12 : 0);
    return at + 2;
}

const char *clock_scan(const char *text, Time *time)
{
    Field hour;
    const char *at = scan_number(text, 2, &hour);
    if (!at || *at != ':')
        return NULL;
    Time rest = 0;
    Time unit = TIME_HOUR;
    while (*at == ':' && unit > TIME_SECOND) {
        Field field;
        at = scan_number(at + 1, 2, &field);
        if (!at || field.digits != 2 || field.number > 59)
            return NULL;
        unit /= 60;
        rest += field.number * unit;
    }
    if (unit == TIME_SECOND && (*at == '.' || *at == ','))
        for (at++; g_ascii_isdigit(*at); at++) {
            unit /= 10;
            rest += (*at - '0') * unit;
        }
    at = scan_half_day(at, &hour.number);
    *time = hour.number * TIME_HOUR + rest;
    return *time <= TIME_DAY ? at : NULL;
}

static bool parse_zone(const char *at, Date *date)
{
    date->zoned = *at != '\0';
    if (!date->zoned || g_str_equal(at, "Z") || g_str_equal(at, "UTC"))
        return true;
    Field hours;
    Field minutes = {0};
    const char *end = *at == '+' || *at == '-' ? scan_number(at + 1, 4, &hours) : NULL;
    if (end && hours.digits == 4) {
        minutes.number = hours.number % 100;
        hours.number /= 100;
    } else if (end && *end == ':') {
        end = scan_number(end + 1, 2, &minutes);
    }
    if (!end || *end || hours.number > 14 || minutes.number > 59)
        return false;
    date->offset =
        (hours.number * TIME_HOUR + minutes.number * TIME_MINUTE) * (*at == '-' ? -1 : 1);
    return true;
}

static bool parse_time_of_day(const char *at, Date *date, Time *time)
{
    *time = 0;
    if (*at == '\0')
        return true;
    at = clock_scan(text_skip_spaces(at + (*at == 'T' || *at == ',')), time);
    return at && parse_zone(text_skip_spaces(at), date);
}

static GDate day_of(Time wall)
{
    GDate day;
    g_date_clear(&day, 1);
    g_date_set_julian(&day, (guint32)(wall / TIME_DAY) + 1);
    return day;
}

static int start_year(const Almanac *almanac)
{
    const GDate day = day_of(almanac->start);
    return g_date_get_year(&day);
}

static bool read_in_order(const Field *fields, DateOrder order, const Almanac *almanac, Time *wall)
{
    static const int places[DATE_ORDERS][3] = {{0, 1, 2}, {1, 0, 2}, {2, 1, 0}};
    const Field day = fields[places[order][0]];
    const Field month = fields[places[order][1]];
    Field year = fields[places[order][2]];
    if (day.digits == 0 || day.digits > 2 || month.digits > 2 ||
        (year.digits != 2 && year.digits != 4))
        return false;
    if (year.digits == 2) {
        year.number += 2000;
        if (!almanac->has_start || abs(year.number - start_year(almanac)) > NEAR_YEARS)
            return false;
    }
    if (!g_date_valid_dmy((GDateDay)day.number, month.number, (GDateYear)year.number))
        return false;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)day.number, month.number, (GDateYear)year.number);
    *wall = (g_date_get_julian(&date) - 1) * TIME_DAY;
    return true;
}

/* The order that the form itself shows, or DATE_ORDERS. */
static DateOrder evident_order(const Field *fields, char separator, const Almanac *almanac)
{
    if (fields[0].digits == 4)
        return DATE_YMD;
    if (fields[0].digits == 0)
        return DATE_MDY;
    if (fields[1].digits == 0 || (separator == '.' && almanac->orders == DATE_ANY_ORDER))
        return DATE_DMY;
    return DATE_ORDERS;
}

static const char *scan_fields(const char *at, Field *fields, char *separator)
{
    if (weekday_named(at, letters(at)) >= 0) {
        at += letters(at);
        at += strspn(at, "., ");
    }
    char separators[2] = {0};
    for (int i = 0; i < 3; i++) {
        at = scan_field(at, &fields[i]);
        if (!at || (i < 2 && strspn(at, "-/., ") == 0))
            return NULL;
        if (i < 2) {
            separators[i] = *at;
            at += strspn(at, "-/., ");
        }
    }
    *separator = separators[0];
    const bool has_name = fields[0].digits == 0 || fields[1].digits == 0;
    const bool in_figures =
        separators[0] == separators[1] && strchr("-/.", separators[0]) && fields[1].digits <= 2;
    return has_name || in_figures ? at : NULL;
}

bool date_parse(const char *text, const Almanac *almanac, Date *date)
{
    *date = (Date){0};
    Field fields[3];
    char separator = 0;
    const char *end = scan_fields(text, fields, &separator);
    Time time_of_day = 0;
    if (!end || !parse_time_of_day(end, date, &time_of_day))
        return end != NULL;
    const DateOrder evident = evident_order(fields, separator, almanac);
    for (DateOrder order = 0; order < DATE_ORDERS; order++) {
        if (read_in_order(fields, evident < DATE_ORDERS ? evident : order, almanac,
                          &date->wall[order]))
            date->orders |= 1U << order;
        date->wall[order] += time_of_day;
    }
    return true;
}

bool date_is_ambiguous(const Date *date, unsigned orders)
{
    orders &= date->orders;
    for (DateOrder order = 0; order < DATE_ORDERS; order++)
        if ((orders >> order & 1) && date->wall[order] != date->wall[lowest_bit(orders)])
            return true;
    return false;
}

static char *choose_reading(const Date *date, unsigned orders, const char *text, Time *wall)
{
    if (date->orders == 0)
        return g_strdup_printf("'%s' is not a valid date; write it like 2027-03-01 or "
                               "2027-03-01 06:30",
                               text);
    if ((date->orders & orders) == 0)
        return g_strdup_printf("'%s' has day and month in another order than run.date_order or the "
                               "other dates; write it like 2027-03-01",
                               text);
    if (date_is_ambiguous(date, orders))
        return g_strdup_printf("the date '%s' could be read two ways; write it like 2027-03-01, or "
                               "set run.date_order to dmy, mdy or ymd",
                               text);
    *wall = date->wall[lowest_bit(date->orders & orders)];
    return NULL;
}

char *almanac_set_start(Almanac *almanac, const char *text)
{
    Date date;
    date_parse(text, almanac, &date);
    char *cause = choose_reading(&date, almanac->orders, text, &almanac->start);
    almanac->has_start = !cause;
    almanac->zoned = date.zoned;
    almanac->offset = date.offset;
    return cause;
}

char *almanac_time(const Almanac *almanac, const Date *date, unsigned orders, const char *text,
                   Time *time)
{
    if (!almanac->has_start)
        return g_strdup_printf("'%s' is a date, but the model does not say when it starts; add "
                               "run: {start: 2027-03-01 06:00} with the date of time 0",
                               text);
    if (date->zoned && !almanac->zoned)
        return g_strdup_printf("'%s' has a time zone, but run.start has none; add the factory's "
                               "there, as in 2027-03-01 06:00+01:00",
                               text);
    Time wall = 0;
    char *cause = choose_reading(date, orders & almanac->orders, text, &wall);
    *time = wall - almanac->start + (date->zoned ? almanac->offset - date->offset : 0);
    return cause;
}

bool almanac_suspects_date(const Almanac *almanac, double number)
{
    if (!almanac->has_start)
        return false;
    const Time start = almanac->start / TIME_DAY - SPREADSHEET_EPOCH;
    return fabs(number - (double)start) < 2 * 365 ||
           fabs(floor(number / 10000) - start_year(almanac)) <= 1;
}

GDateTime *almanac_start(const Almanac *almanac)
{
    if (!almanac->has_start)
        return NULL;
    g_autoptr(GTimeZone) zone = g_time_zone_new_offset((gint32)(almanac->offset / TIME_SECOND));
    const GDate day = day_of(almanac->start);
    g_autoptr(GDateTime) midnight = g_date_time_new(
        zone, g_date_get_year(&day), g_date_get_month(&day), g_date_get_day(&day), 0, 0, 0);
    return midnight ? g_date_time_add(midnight, almanac->start % TIME_DAY) : NULL;
}
