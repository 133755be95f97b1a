#include "text.h"

#include <csv.h>
#include <math.h>

enum { READABLE_DIGITS = 3, MICROSECOND_DIGITS = 6 };

static Brief joined(const char *first, const char *between, const char *second)
{
    Brief brief;
    g_snprintf(brief.text, sizeof brief.text, "%s%s%s", first, between, second);
    return brief;
}

static Brief with_thousands(double number)
{
    char digits[TEXT_EXACT_SIZE];
    const char *end = text_put_whole(digits, (uint64_t)round(fabs(number)));
    Brief brief = {""};
    char *at = brief.text;
    if (number < 0)
        *at++ = '-';
    for (const char *digit = digits; digit < end; digit++) {
        if (digit > digits && (end - digit) % 3 == 0)
            *at++ = ',';
        *at++ = *digit;
    }
    return brief;
}

Brief text_number(double number)
{
    Brief brief = {"-"};
    if (fabs(number) >= 100 && fabs(number) < 1e15)
        return with_thousands(number);
    if (!isnan(number))
        g_snprintf(brief.text, sizeof brief.text, "%.*g", READABLE_DIGITS, number);
    return brief;
}

Brief text_percent(double share)
{
    Brief brief = {"-"};
    if (!isnan(share))
        g_snprintf(brief.text, sizeof brief.text, "%.*f%%", share == 0 || share == 1 ? 0 : 1,
                   share * 100);
    return brief;
}

typedef struct {
    const char *name;
    double seconds;
} TimeUnit;

static TimeUnit time_unit(double seconds)
{
    static const struct {
        double from;
        TimeUnit unit;
    } units[] = {{2 * 86400, {"d", 86400}}, {2 * 3600, {"h", 3600}}, {2 * 60, {"min", 60}},
                 {0.1, {"s", 1}},           {1e-3, {"ms", 1e-3}},    {1e-12, {"us", 1e-6}}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (fabs(seconds) >= units[i].from)
            return units[i].unit;
    return (TimeUnit){"s", 1};
}

static TimeUnit rate_unit(double per_second)
{
    if (fabs(per_second) >= 0.25)
        return (TimeUnit){"s", 1};
    const bool rare = per_second != 0 && fabs(per_second) * 3600 < 0.5;
    return rare ? (TimeUnit){"d", 86400} : (TimeUnit){"h", 3600};
}

/* With as many decimals as two digits of the half-width need. */
static Brief with_interval(double value, double half_width)
{
    enum { MOST_DECIMALS = 6 };
    if (isnan(half_width))
        return text_number(value);
    if (half_width == 0 || half_width >= 10 || fabs(value) >= 1e15)
        return joined(text_number(half_width >= 10 ? round(value) : value).text, " ± ",
                      text_number(round(half_width)).text);
    const int decimals = MIN(1 - (int)floor(log10(half_width)), MOST_DECIMALS);
    Brief brief;
    g_snprintf(brief.text, sizeof brief.text, "%.*f ± %.*f", decimals, value, decimals, half_width);
    return brief;
}

Brief text_measured(Measure measure, double value, double half_width)
{
    if (isnan(value) || measure == MEASURE_COUNT)
        return with_interval(value, isnan(value) ? NAN : half_width);
    if (measure == MEASURE_SHARE)
        return isnan(half_width)
                   ? text_percent(value)
                   : joined(with_interval(value * 100, half_width * 100).text, "", "%");
    const bool is_rate = measure == MEASURE_RATE;
    const TimeUnit unit = is_rate ? rate_unit(value) : time_unit(value);
    const double scale = is_rate ? unit.seconds : 1 / unit.seconds;
    return joined(with_interval(value * scale, half_width * scale).text, is_rate ? "/" : " ",
                  unit.name);
}

Brief text_duration(double seconds)
{
    return text_measured(MEASURE_SECONDS, seconds, NAN);
}

/* Fills the `count` places from `at` with the last digits of `number`, two at a time. */
static char *put_digits(char *at, uint64_t number, unsigned count)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    unsigned left = count;
    for (; left >= 2; left -= 2, number /= 100) {
        at[left - 2] = pairs[number % 100 * 2];
        at[left - 1] = pairs[number % 100 * 2 + 1];
    }
    if (left)
        *at = (char)('0' + number);
    return at + count;
}

char *text_put_whole(char *at, uint64_t number)
{
    unsigned count = 1;
    for (uint64_t power = 10; count < 20 && number >= power; power *= 10)
        count++;
    return put_digits(at, number, count);
}

char *text_put_time(char *at, Time time)
{
    if (time < 0) {
        *at++ = '-';
        time = -time;
    }
    at = text_put_whole(at, (uint64_t)(time / TIME_SECOND));
    if (time % TIME_SECOND == 0)
        return at;
    *at++ = '.';
    at = put_digits(at, (uint64_t)(time % TIME_SECOND), MICROSECOND_DIGITS);
    while (at[-1] == '0')
        at--;
    return at;
}

char *text_put_exact(char *at, double number)
{
    /* Counts and times get their short form: 0.1, not 0.10000000000000001. */
    const double millionths = round(number * (double)TIME_SECOND);
    if (fabs(millionths) < 1e15 && millionths / (double)TIME_SECOND == number)
        return text_put_time(at, (Time)millionths);
    g_ascii_formatd(at, TEXT_EXACT_SIZE, "%.17g", number);
    return at + strlen(at);
}

static bool commands_a_terminal(gunichar letter)
{
    const bool turns_text =
        (letter >= 0x202A && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);
    return turns_text || g_unichar_iscntrl(letter);
}

void text_append_safe(GString *out, const char *text, bool lines)
{
    while (*text) {
        const gunichar letter = g_utf8_get_char_validated(text, -1);
        if (!g_unichar_validate(letter)) {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
            continue;
        }
        if (commands_a_terminal(letter) && !(lines && letter == '\n'))
            g_string_append_printf(out, letter < 0x80 ? "\\x%02x" : "\\u%04x", letter);
        else
            g_string_append_unichar(out, letter);
        text = g_utf8_next_char(text);
    }
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar letter = g_utf8_get_char(text);
        if (!g_unichar_iszerowidth(letter))
            width += g_unichar_iswide(letter) ? 2 : 1;
    }
    return width;
}

static bool is_formula(const char *text)
{
    if (*text == '\t' || *text == '\r')
        return true;
    text += strspn(text, " \t\r\n");
    if (!*text || !strchr("=+-@", *text))
        return false;
    char *end = NULL;
    g_ascii_strtod(text, &end);
    return *end || !g_ascii_isdigit(text[1]);
}

void text_append_cell(GString *out, const char *text)
{
    g_autofree char *defused = is_formula(text) ? g_strconcat("'", text, NULL) : NULL;
    if (defused)
        text = defused;
    /* Semicolons and tabs too: many spreadsheets split there, which would start a new cell. */
    if (!strpbrk(text, ",;\t\"\r\n")) {
        g_string_append(out, text);
        return;
    }
    const size_t start = out->len;
    const size_t size = csv_write(NULL, 0, text, strlen(text));
    g_string_set_size(out, start + size);
    csv_write(out->str + start, size, text, strlen(text));
}
