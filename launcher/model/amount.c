#include "model/amount.h"

#include "model/mistake.h"
#include "model/spelling.h"

#include <string.h>

#define TOO_LONG (TIME_LIMIT + 1)
#define GREATEST_BEND 0.001

enum { EXACT_DIGITS = 15, EXACT_POWER = 22, GREATEST_POWER = 38 };

/* digits * 10^exponent */
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

const char *const unit_words[] = {"us", "ms", "s", "min", "h", "d", NULL};

static const struct {
    const char *word;
    Time length;
} units[] = {
    {"s", TIME_SECOND},
    {"min", TIME_MINUTE},
    {"h", TIME_HOUR},
    {"d", TIME_DAY},
    {"ms", 1000},
    {"us", 1},
    {"\u00B5s", 1},
    {"\u03BCs", 1},
    {"sec", TIME_SECOND},
    {"secs", TIME_SECOND},
    {"second", TIME_SECOND},
    {"seconds", TIME_SECOND},
    {"mins", TIME_MINUTE},
    {"minute", TIME_MINUTE},
    {"minutes", TIME_MINUTE},
    {"hr", TIME_HOUR},
    {"hrs", TIME_HOUR},
    {"hour", TIME_HOUR},
    {"hours", TIME_HOUR},
    {"day", TIME_DAY},
    {"days", TIME_DAY},
    {"week", TIME_WEEK},
    {"weeks", TIME_WEEK},
};

Time unit_named(const char *word, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (strlen(units[i].word) == length &&
            g_ascii_strncasecmp(units[i].word, word, length) == 0)
            return units[i].length;
    return 0;
}

static const char *scan_digits(const char *at, bool is_fraction, Decimal *decimal)
{
    for (; g_ascii_isdigit(*at); at++) {
        const bool fits = decimal->digits < UINT64_MAX / 10 - 1;
        if (fits)
            decimal->digits = decimal->digits * 10 + (uint64_t)(*at - '0');
        decimal->exponent += (int)!fits - (int)is_fraction;
    }
    return at;
}

/* The next three digits, if a sign that groups thousands stands at `at`. */
static const char *next_thousands(const char *at, char mark)
{
    static const char *const signs[] = {" ", "_", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
    const char *digits = NULL;
    /* In a model, [5 100] is a list that lacks a comma. */
    if (*at == '\0' || (*at == ' ' && !mark))
        return NULL;
    if (*at == '.' || *at == ',')
        digits = mark && *at != mark ? at + 1 : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(signs) && !digits; i++)
        if (*at == signs[i][0] && g_str_has_prefix(at, signs[i]))
            digits = at + strlen(signs[i]);
    return digits && strspn(digits, "0123456789") == 3 ? digits : NULL;
}

static const char *scan_exponent(const char *at, Decimal *decimal)
{
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digit = at + 1 + (at[1] == '+' || at[1] == '-');
    if (!g_ascii_isdigit(*digit))
        return at;
    int exponent = 0;
    for (; g_ascii_isdigit(*digit); digit++)
        exponent = MIN(exponent * 10 + (*digit - '0'), 10000000);
    decimal->exponent += at[1] == '-' ? -exponent : exponent;
    return digit;
}

/* Returns the end of the number, or NULL if there is none. */
static const char *scan_decimal(const char *text, char mark, Decimal *decimal)
{
    *decimal = (Decimal){0};
    const char *at = scan_digits(text, false, decimal);
    if (at > text && at - text <= 3 && *text != '0')
        for (const char *digits = next_thousands(at, mark); digits;
             digits = next_thousands(at, mark))
            at = scan_digits(digits, false, decimal);
    if (*at == (mark ? mark : '.') && (at > text || g_ascii_isdigit(at[1])))
        at = scan_digits(at + 1, true, decimal);
    return at > text ? scan_exponent(at, decimal) : NULL;
}

static double decimal_number(Decimal decimal)
{
    if (decimal.digits >> 53 == 0 && abs(decimal.exponent) <= EXACT_POWER) {
        double power = 1;
        for (int i = abs(decimal.exponent); i > 0; i--)
            power *= 10;
        const double digits = (double)decimal.digits;
        return decimal.exponent < 0 ? digits / power : digits * power;
    }
    char text[48];
    g_snprintf(text, sizeof text, "%" G_GUINT64_FORMAT "e%d", decimal.digits, decimal.exponent);
    return g_ascii_strtod(text, NULL);
}

/* Adds `decimal` units. */
static void add_term(Amount *amount, Decimal decimal, Time unit)
{
    Wide time = (Wide)decimal.digits * (Wide)unit;
    bool whole = true;
    for (int i = 0; i < decimal.exponent && time > 0 && time < TOO_LONG; i++)
        time *= 10;
    if (decimal.exponent < 0) {
        Wide divisor = 1;
        for (int i = 0; i < MIN(-decimal.exponent, GREATEST_POWER); i++)
            divisor *= 10;
        whole = time % divisor == 0;
        time = (time + divisor / 2) / divisor;
    }
    amount->time = (Time)MIN(time + (Wide)amount->time, TOO_LONG);
    if (whole && unit != TIME_SECOND && time < TOO_LONG)
        amount->number += time_seconds((Time)time);
    else
        amount->number += decimal_number(decimal) * time_seconds(unit);
}

const char *amount_scan_clock(const char *at, Time unit, Amount *amount)
{
    Decimal field = {0};
    at = scan_digits(at, false, &field);
    add_term(amount, field, unit);
    while (*at == ':' && unit > TIME_SECOND) {
        unit /= 60;
        field = (Decimal){0};
        const char *first = at + 1;
        at = scan_digits(first, false, &field);
        if (at - first != 2 || field.digits > 59)
            return NULL;
        if (unit == TIME_SECOND && (*at == '.' || *at == ','))
            at = scan_digits(at + 1, true, &field);
        add_term(amount, field, unit);
    }
    return at;
}

static AmountStatus parse_clock(const char *at, Notation notation, Amount *amount)
{
    const bool is_short = strchr(at, ':') == strrchr(at, ':');
    const Time unit = is_short && notation.clock_unit ? notation.clock_unit : TIME_HOUR;
    const char *end = amount_scan_clock(at, unit, amount);
    amount->has_unit = true;
    if (!end || *end)
        return AMOUNT_BAD_CLOCK;
    return is_short && !notation.clock_unit ? AMOUNT_SHORT_CLOCK : AMOUNT_READ;
}

/* Allows "1 day, 2:00:00" and "5 min.". */
static const char *next_term(const char *end)
{
    return skip_spaces(end + (*end == ',' || g_str_equal(end, ".")));
}

static AmountStatus parse_terms(const char *at, Notation notation, Amount *amount)
{
    for (Time above = TIME_NEVER; *at;) {
        Decimal decimal;
        const char *end = scan_decimal(at, notation.mark, &decimal);
        if (!end)
            return amount->has_unit ? AMOUNT_MALFORMED : AMOUNT_NO_NUMBER;
        if (*end == '\0' && !amount->has_unit) {
            add_term(amount, decimal, notation.unit ? notation.unit : TIME_SECOND);
            return AMOUNT_READ;
        }
        if (*end == ':' && above >= TIME_DAY)
            return parse_clock(at, notation, amount);
        if (*end == ',' && g_ascii_isdigit(end[1]) && !notation.mark)
            return AMOUNT_COMMA;
        at = skip_spaces(end);
        const size_t length = word_length(at);
        const Time unit = unit_named(at, length);
        if (length == 0 || unit >= above)
            return AMOUNT_MALFORMED;
        if (unit == 0)
            return AMOUNT_UNKNOWN_UNIT;
        add_term(amount, decimal, unit);
        amount->has_unit = true;
        above = unit;
        at = next_term(at + length);
    }
    return amount->has_unit ? AMOUNT_READ : AMOUNT_NO_NUMBER;
}

AmountStatus amount_parse(const char *text, Notation notation, Amount *amount)
{
    *amount = (Amount){0};
    const bool typeset_minus = text[0] == '\xE2' && g_str_has_prefix(text, "\u2212");
    const bool negative = *text == '-' || typeset_minus;
    if (negative || *text == '+')
        text = g_utf8_next_char(text);
    const AmountStatus status = parse_terms(text, notation, amount);
    if (negative && amount->number > 0) {
        amount->number = -amount->number;
        amount->time = -amount->time;
    }
    return status;
}

static char *unit_complaint(const char *text)
{
    const char *at = text;
    size_t length = 0;
    for (; *at; at = length ? at + length : g_utf8_next_char(at)) {
        length = word_length(at);
        const bool is_exponent = length == 1 && g_ascii_tolower(*at) == 'e' && at[1];
        if (length > 0 && !is_exponent && !unit_named(at, length))
            break;
    }
    g_autofree char *unit = g_strndup(at, *at ? length : 0);
    g_autofree char *advice = mistake_advice(unit, unit_words);
    return g_strdup_printf("'%s' has the unknown unit '%s'; %s", text, unit,
                           g_str_equal(unit, "m") ? "write min for minutes" : advice);
}

char *amount_complaint(AmountStatus status, const char *text)
{
    switch (status) {
    case AMOUNT_READ:
        return NULL;
    case AMOUNT_COMMA:
        return g_strdup_printf("'%s' has a comma in a number; write decimals with a point (2.5), "
                               "thousands with no comma (2500), and a list in [ ]",
                               text);
    case AMOUNT_UNKNOWN_UNIT:
        return unit_complaint(text);
    case AMOUNT_SHORT_CLOCK:
        return g_strdup_printf("'%s' could be hours and minutes, or minutes and seconds; write all "
                               "three fields, as in 1:30:00, or use a unit",
                               text);
    case AMOUNT_BAD_CLOCK:
        return g_strdup_printf("'%s' is not H:MM:SS, with minutes and seconds from 00 to 59", text);
    default:
        return g_strdup_printf("'%s' is not a number or a duration; write it like 90, 1.5 min, "
                               "1 h 30 min or 1:30:00",
                               text);
    }
}

char *amount_time_complaint(const Amount *amount, const char *text, bool exact)
{
    if (amount->number < 0)
        return g_strdup_printf("'%s' is negative; a duration is 0 or more", text);
    if (amount->time > TIME_LIMIT)
        return g_strdup_printf("'%s' is more than the clock holds; the limit is 10,000 years",
                               text);
    if (exact && fabs(time_seconds(amount->time) - amount->number) > GREATEST_BEND * amount->number)
        return g_strdup_printf("'%s' would be rounded to %d us, because the clock counts whole "
                               "microseconds; write a whole number of them, or scale all times up",
                               text, (int)amount->time);
    return NULL;
}

bool amount_is_label(const char *text, const Amount *amount)
{
    if (amount->has_unit)
        return !strchr(text, ' ') && strpbrk(text, "DHMSUW");
    const size_t digits = strspn(text, "0123456789");
    return !isfinite(amount->number) ||
           (text[digits] == '\0' && (digits > EXACT_DIGITS || (digits > 1 && *text == '0')));
}

char *duration_parse(const char *text, Time *duration)
{
    g_autofree char *copy = g_utf8_make_valid(text, -1);
    const char *trimmed = trim_spaces(copy, strlen(copy));
    Amount amount;
    char *cause = amount_complaint(amount_parse(trimmed, (Notation){0}, &amount), trimmed);
    *duration = amount.time;
    return cause ? cause : amount_time_complaint(&amount, trimmed, true);
}
