#include "report/summary_tables.h"

#include "report/table.h"
#include "run/naming.h"

enum { LARGEST_UNFOLDED = 8, MOST_ROWS = 30 };

/* An actor, or all members of a group. */
typedef struct {
    ActorList actors;
    double load;
} Row;

typedef struct {
    const char *heading;
    ActorFigure figure;
    bool with_interval;
    bool only_if_used;
} Column;

static const Column machine_columns[] = {
    {"parts", ACTOR_LEFT, false, false},
    {"dropped", ACTOR_DROPPED, false, true},
    {"busy", ACTOR_SHARE + SHARE_BUSY, true, false},
    {"idle", ACTOR_SHARE + SHARE_IDLE, false, false},
    {"blocked", ACTOR_SHARE + SHARE_BLOCKED, false, true},
    {"setup", ACTOR_SHARE + SHARE_SETUP, false, true},
    {"down", ACTOR_SHARE + SHARE_DOWN, false, true},
    {"off", ACTOR_SHARE + SHARE_OFF, false, true},
    {"mean stay", ACTOR_MEAN_STAY, true, false},
    {0},
};

static const Column other_columns[] = {
    {"entered", ACTOR_ENTERED, false, false},
    {"left", ACTOR_LEFT, false, false},
    {"dropped", ACTOR_DROPPED, false, true},
    {"mean content", ACTOR_MEAN_CONTENT, true, true},
    {"most", ACTOR_MAX_CONTENT, false, true},
    {"mean stay", ACTOR_MEAN_STAY, true, true},
    {0},
};

static void add_row(GArray *rows, const Results *results, ActorList actors, bool machines)
{
    const ActorResult fold = results_fold(results, &actors);
    const double load = machines ? results_utilisation(&fold) : fold.figures[ACTOR_MEAN_CONTENT];
    const Row row = {actors, isnan(load) ? 0 : load};
    g_array_append_val(rows, row);
}

static int by_load(const void *a, const void *b)
{
    const double first = ((const Row *)a)->load;
    const double second = ((const Row *)b)->load;
    return (first < second) - (first > second);
}

static GArray *choose_rows(const Results *results, bool machines)
{
    GArray *rows = g_array_new(false, false, sizeof(Row));
    const Model *model = results->model;
    for (const Group *group = model->groups; group < model->groups + model->group_count; group++) {
        if (machines != ((group->type->traits & TRAIT_SHARES) != 0))
            continue;
        if (group->members.count > LARGEST_UNFOLDED)
            add_row(rows, results, group->members, machines);
        else
            for (uint32_t i = 0; i < group->members.count; i++)
                add_row(rows, results, (ActorList){1, &group->members.ids[i], NULL}, machines);
    }
    if (rows->len > MOST_ROWS)
        g_array_sort(rows, by_load);
    return rows;
}

static char *describe_extras(const ActorType *type, const ActorResult *actor)
{
    GString *text = g_string_new(NULL);
    for (ActorFigure figure = ACTOR_EXTRA; figure < ACTOR_GROWING; figure++) {
        const FigureName name = actor_figure_name(type, figure);
        const double value = actor->figures[figure];
        if (name.path && value != 0 && !isnan(value))
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", name.path,
                                   text_measured(name.measure, value, NAN).text);
    }
    return g_strdelimit(g_string_free(text, false), "_", ' ');
}

static void fill_row(Table *table, const Results *results, const Row *row, const Column *columns)
{
    const ActorId first = row->actors.ids[0];
    const ActorInfo *info = &results->model->actors[first];
    const ActorType *type = info->group->type;
    const bool folded = row->actors.count > 1;
    g_autofree char *name = folded ? g_strdup_printf("%s (all %s)", info->group->name,
                                                     text_number(row->actors.count).text)
                                   : g_strdup(info->name);
    table_add(table, name);
    table_add(table, columns == machine_columns ? "" : type->name);

    const ActorResult actor = results_fold(results, &row->actors);
    for (const Column *column = columns; column->heading; column++) {
        const double value = actor.figures[column->figure];
        const double half_width =
            results->intervals && column->with_interval && !folded && value != 0
                ? results->intervals->actors[first].figures[column->figure]
                : NAN;
        const Measure measure = actor_figure_name(type, column->figure).measure;
        const bool minor = column->only_if_used && !(value > 0);
        (minor ? table_add_minor : table_add)(table,
                                              text_measured(measure, value, half_width).text);
    }
    g_autofree char *extras = describe_extras(type, &actor);
    table_add(table, extras);
}

static void append_actors(GString *out, const Results *results, bool machines)
{
    const Column *columns = machines ? machine_columns : other_columns;
    g_autoptr(Table) table = table_new();
    table_add_text_column(table, machines ? "machine" : "actor");
    table_add_text_column(table, "type");
    for (const Column *column = columns; column->heading; column++)
        table_add_number_column(table, column->heading);
    table_add_text_column(table, "");

    g_autoptr(GArray) rows = choose_rows(results, machines);
    for (guint i = 0; i < MIN(rows->len, MOST_ROWS); i++)
        fill_row(table, results, &g_array_index(rows, Row, i), columns);
    table_append_to(table, out);
    if (rows->len > MOST_ROWS)
        g_string_append_printf(out, "and %s with less load; --json has them all\n",
                               text_number(rows->len - MOST_ROWS).text);
}

Brief summary_parts_figure(const PartsResult *parts, const PartsResult *intervals,
                           PartsFigure figure)
{
    return text_measured(parts_figure_name(figure).measure, parts->figures[figure],
                         intervals ? intervals->figures[figure] : NAN);
}

static void append_labels(GString *out, const Results *results)
{
    static const struct {
        const char *heading;
        PartsFigure figure;
        bool with_interval;
    } columns[] = {
        {"created", PARTS_CREATED, false},    {"finished", PARTS_FINISHED, false},
        {"dropped", PARTS_DROPPED, false},    {"throughput", PARTS_THROUGHPUT, true},
        {"flow time", PARTS_FLOW_MEAN, true}, {"95% within", PARTS_FLOW_P95, false},
        {"on time", PARTS_ON_TIME, true},     {"tardiness", PARTS_TARDINESS_MEAN, false},
    };
    g_autoptr(Table) table = table_new();
    table_add_text_column(table, results->model->run.group_by);
    for (size_t k = 0; k < G_N_ELEMENTS(columns); k++)
        table_add_number_column(table, columns[k].heading);
    for (guint i = 0; i < MIN(results->groups->len, MOST_ROWS); i++) {
        const PartsResult *group = &g_array_index(results->groups, PartsResult, i);
        const PartsResult *widths =
            results->intervals ? &g_array_index(results->intervals->groups, PartsResult, i) : NULL;
        g_autofree char *name = label_name(group->label);
        table_add(table, name);
        for (size_t k = 0; k < G_N_ELEMENTS(columns); k++) {
            const PartsFigure figure = columns[k].figure;
            const bool minor = isnan(group->figures[figure]) ||
                               (figure == PARTS_DROPPED && group->figures[figure] == 0);
            (minor ? table_add_minor : table_add)(
                table,
                summary_parts_figure(group, columns[k].with_interval ? widths : NULL, figure).text);
        }
    }
    table_append_to(table, out);
    if (results->groups->len > MOST_ROWS)
        g_string_append_printf(out, "and %s more; --json has them all\n",
                               text_number(results->groups->len - MOST_ROWS).text);
}

void summary_append_tables(GString *out, const Results *results)
{
    append_actors(out, results, true);
    append_actors(out, results, false);
    if (results->model->run.group_by)
        append_labels(out, results);
}
