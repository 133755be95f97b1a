#include "study/grid.h"

#include "error.h"
#include "model/amount.h"

#define AMOUNT "\\s*([-+]?(?:\\d+(?:\\.\\d+)?|\\.\\d+)(?:[eE][-+]?\\d+)?)\\s*([a-z]*)\\s*"
#define RANGE "^" AMOUNT "\\.\\." AMOUNT "(?:(?::|\\.\\.)" AMOUNT ")?$"

enum { FROM, TO, STEP, BOUNDS };

typedef struct {
    double numbers[BOUNDS];
    char *unit; /* of all three */
} Range;

G_GNUC_PRINTF(3, 4)
static bool refuse(GError **error, const char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, TAKT_ERROR, STATUS_MISTAKE, "--vary %s: %s", text, cause);
    return false;
}

/* Takes the smallest unit that is named. A bare number has that of the others, if they agree. */
static bool read_range(const GMatchInfo *match, Range *range)
{
    double sizes[BOUNDS] = {0};
    double smallest = INFINITY;
    double largest = 0;
    for (int i = 0; i < BOUNDS; i++) {
        g_autofree char *number = g_match_info_fetch(match, 2 * i + 1);
        g_autofree char *unit = g_match_info_fetch(match, 2 * i + 2);
        range->numbers[i] = number && *number ? g_ascii_strtod(number, NULL) : NAN;
        if (!unit || !*unit)
            continue;
        sizes[i] = time_seconds(unit_named(unit, strlen(unit)));
        if (sizes[i] == 0)
            return false;
        largest = MAX(largest, sizes[i]);
        if (sizes[i] < smallest) {
            smallest = sizes[i];
            g_free(range->unit);
            range->unit = g_steal_pointer(&unit);
        }
    }
    for (int i = 0; smallest < largest && i < BOUNDS; i++) {
        if (sizes[i] == 0 && range->numbers[i] != 0)
            return false;
        range->numbers[i] *= sizes[i] / smallest;
    }
    return true;
}

static bool add_range(Axis *axis, const Range *range, const char *text, GError **error)
{
    const double from = range->numbers[FROM];
    const double length = range->numbers[TO] - from;
    double step = fabs(range->numbers[STEP]);
    if (isnan(step) && (from != floor(from) || length != floor(length)))
        return refuse(error, text, "a range of fractions needs a step, as in 0.5..0.9:0.1");
    step = isnan(step) ? 1 : step;
    /* 0.1..0.3:0.1 must reach 0.3. */
    const double steps = floor(fabs(length) / step + 1e-9);
    if (!(steps + axis->values->len < GRID_POINT_LIMIT))
        return refuse(error, text, "a sweep has at most %d points; take a larger step",
                      GRID_POINT_LIMIT);
    if (fmax(fabs(from), fabs(range->numbers[TO])) >= 1e13 * fmin(step, 1))
        return refuse(error, text,
                      "the values of a range have at most 13 digits; list them instead");
    for (uint32_t i = 0; i <= (uint32_t)steps; i++) {
        const double value = from + copysign(i * step, length);
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(digits, sizeof digits, "%.13g", fabs(value) < step * 1e-9 ? 0 : value);
        g_ptr_array_add(axis->values, g_strjoin(" ", digits, range->unit, NULL));
    }
    return true;
}

static bool add_item(Axis *axis, const char *item, const char *text, GError **error)
{
    if (!*item)
        return refuse(error, text, "a value is missing");
    g_autoptr(GRegex) pattern = g_regex_new(RANGE, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, item, 0, &match)) {
        g_ptr_array_add(axis->values, g_strdup(item));
        return true;
    }
    Range range = {0};
    const bool good = read_range(match, &range)
                          ? add_range(axis, &range, text, error)
                          : refuse(error, text,
                                   "give each number of a range a unit of time, as in "
                                   "30s..5min:30s, or none");
    g_free(range.unit);
    return good;
}

/* Up to the first comma that is not in brackets or quotes. */
static size_t item_length(const char *text)
{
    int depth = 0;
    char quote = '\0';
    const char *at = text;
    for (; *at && (*at != ',' || depth > 0 || quote); at++) {
        const bool starts_word = at == text || strchr(" [{,", at[-1]);
        if (quote)
            quote = (char)(*at == quote ? '\0' : quote);
        else if (starts_word && (*at == '"' || *at == '\''))
            quote = *at;
        else
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    return (size_t)(at - text);
}

static bool add_axis(Grid *grid, const char *text, GError **error)
{
    const char *rest = strchr(text, '=');
    if (!rest || rest == text)
        return refuse(error, text, "write PATH=VALUES, such as actors.mill.count=2..8");
    Axis *axis = &grid->axes[grid->axis_count++];
    *axis = (Axis){g_strndup(text, (size_t)(rest - text)), g_ptr_array_new_with_free_func(g_free)};
    for (const Axis *other = grid->axes; other < axis; other++)
        if (g_str_equal(other->path, axis->path))
            return refuse(error, text, "it is varied twice; list all its values in one --vary");

    while (*rest++) {
        const size_t length = item_length(rest);
        g_autofree char *item = g_strndup(rest, length);
        if (!add_item(axis, g_strstrip(item), text, error))
            return false;
        rest += length;
    }
    const uint64_t points = (uint64_t)grid->point_count * axis->values->len;
    grid->point_count = (uint32_t)points;
    return points <= GRID_POINT_LIMIT ||
           refuse(error, text,
                  "that makes %" G_GUINT64_FORMAT " points, and a sweep has at most %d", points,
                  GRID_POINT_LIMIT);
}

Grid *grid_parse(const GPtrArray *texts, GError **error)
{
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){.point_count = 1, .axes = g_new(Axis, texts->len)};
    for (guint i = 0; i < texts->len; i++) {
        if (!add_axis(grid, texts->pdata[i], error)) {
            grid_free(grid);
            return NULL;
        }
    }
    return grid;
}

void grid_free(Grid *grid)
{
    for (uint32_t i = 0; i < grid->axis_count; i++) {
        g_free(grid->axes[i].path);
        g_ptr_array_unref(grid->axes[i].values);
    }
    g_free(grid->axes);
    g_free(grid);
}

const char *grid_value(const Grid *grid, uint32_t point, uint32_t axis)
{
    for (uint32_t later = axis + 1; later < grid->axis_count; later++)
        point /= grid->axes[later].values->len;
    const GPtrArray *values = grid->axes[axis].values;
    return values->pdata[point % values->len];
}

char *grid_describe(const Grid *grid, uint32_t point)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < grid->axis_count; i++)
        g_string_append_printf(text, "%s%s=%s", i ? ", " : "", grid->axes[i].path,
                               grid_value(grid, point, i));
    return g_string_free(text, false);
}

GStrv grid_overrides(const Grid *grid, uint32_t point, const char *const *base)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (base)
        g_strv_builder_addv(builder, (const char **)base);
    for (uint32_t i = 0; i < grid->axis_count; i++) {
        g_autofree char *own =
            g_strdup_printf("--vary %s=%s", grid->axes[i].path, grid_value(grid, point, i));
        g_strv_builder_add(builder, own);
    }
    return g_strv_builder_end(builder);
}
