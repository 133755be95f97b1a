#include "model/date.h"

#include "model/spelling.h"

#include <string.h>
#include <time.h>

#define HALF_DAY (12 * TIME_HOUR)
#define GREATEST_OFFSET (14 * TIME_HOUR)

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

int weekday_named(const char *text)
{
    static const char *const names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday",    NULL};
    return named(names, text, word_length(text));
}

static const char *scan_field(const char *at, Field *field)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    *field = (Field){0};
    for (; g_ascii_isdigit(*at) && field->digits < 4; at++, field->digits++)
        field->number = field->number * 10 + (*at - '0');
    if (field->digits > 0)
        return g_ascii_isdigit(*at) ? NULL : at;
    const size_t length = word_length(at);
    field->number = named(months, at, length) + 1;
    return field->number > 0 ? at + length : NULL;
}

const char *clock_scan(const char *text, Time *time)
{
    const bool has_hour = g_ascii_isdigit(*text) && text[1 + g_ascii_isdigit(text[1])] == ':';
    Amount amount = {0};
    const char *end = has_hour ? amount_scan_clock(text, TIME_HOUR, &amount) : NULL;
    if (!end || amount.time > TIME_DAY)
        return NULL;
    *time = amount.time;
    const char *half = skip_spaces(end);
    const bool is_pm = *half == 'p' || *half == 'P';
    if ((!is_pm && *half != 'a' && *half != 'A') || g_ascii_tolower(half[1]) != 'm')
        return end;
    *time = amount.time % HALF_DAY + (is_pm ? HALF_DAY : 0);
    return amount.time >= TIME_HOUR && amount.time < HALF_DAY + TIME_HOUR ? half + 2 : NULL;
}

static bool parse_zone(const char *at, Date *date)
{
    date->zoned = *at != '\0';
    if (!date->zoned || g_str_equal(at, "UTC"))
        return true;
    struct tm zone = {0};
    const char *end = strptime(at, "%z", &zone);
    date->offset = zone.tm_gmtoff * TIME_SECOND;
    return end && !*end && ABS(date->offset) <= GREATEST_OFFSET;
}

static bool parse_time_of_day(const char *at, Date *date, Time *time)
{
    *time = 0;
    if (*at == '\0')
        return true;
    at = clock_scan(skip_spaces(at + (*at == 'T' || *at == ',')), time);
    return at && parse_zone(skip_spaces(at), date);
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
    if (weekday_named(at) >= 0) {
        at += word_length(at);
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
    Time day = 0;
    bool exists = evident < DATE_ORDERS && read_in_order(fields, evident, almanac, &day);
    for (DateOrder order = 0; order < DATE_ORDERS; order++) {
        if (evident == DATE_ORDERS)
            exists = read_in_order(fields, order, almanac, &day);
        date->orders |= (unsigned)exists << order;
        date->wall[order] = day + time_of_day;
    }
    return true;
}

static bool is_ambiguous(const Date *date, unsigned orders)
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
    if (is_ambiguous(date, orders))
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
