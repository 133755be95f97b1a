#include "run/naming.h"

#include "error.h"

FigureName parts_figure_name(PartsFigure figure)
{
    static const FigureName names[PARTS_FIGURES] = {
        [PARTS_CREATED] = {"created", MEASURE_COUNT, true},
        [PARTS_FINISHED] = {"finished", MEASURE_COUNT, true},
        [PARTS_DROPPED] = {"dropped", MEASURE_COUNT, false},
        [PARTS_IN_SYSTEM] = {"in_system", MEASURE_COUNT, false},
        [PARTS_THROUGHPUT] = {"throughput", MEASURE_RATE, true},
        [PARTS_FLOW_MEAN] = {"flow_time.mean", MEASURE_SECONDS, false},
        [PARTS_FLOW_P50] = {"flow_time.p50", MEASURE_SECONDS, false},
        [PARTS_FLOW_P90] = {"flow_time.p90", MEASURE_SECONDS, false},
        [PARTS_FLOW_P95] = {"flow_time.p95", MEASURE_SECONDS, false},
        [PARTS_FLOW_P99] = {"flow_time.p99", MEASURE_SECONDS, false},
        [PARTS_FLOW_MAX] = {"flow_time.max", MEASURE_SECONDS, false},
        [PARTS_ON_TIME] = {"due.on_time", MEASURE_SHARE, true},
        [PARTS_LATE] = {"due.late", MEASURE_COUNT, false},
        [PARTS_TARDINESS_MEAN] = {"due.tardiness.mean", MEASURE_SECONDS, false},
        [PARTS_TARDINESS_MAX] = {"due.tardiness.max", MEASURE_SECONDS, false},
        [PARTS_TARDINESS_TOTAL] = {"due.tardiness.total", MEASURE_SECONDS, false},
        [PARTS_LATENESS_MEAN] = {"due.lateness.mean", MEASURE_SECONDS, false},
    };
    return names[figure];
}

FigureName actor_figure_name(const ActorType *type, ActorFigure figure)
{
    static const FigureName names[ACTOR_FIGURES] = {
        [ACTOR_ENTERED] = {"entered", MEASURE_COUNT, true},
        [ACTOR_LEFT] = {"left", MEASURE_COUNT, true},
        [ACTOR_DROPPED] = {"dropped", MEASURE_COUNT, false},
        [ACTOR_CONTENT] = {"content", MEASURE_COUNT, false},
        [ACTOR_MEAN_CONTENT] = {"mean_content", MEASURE_COUNT, false},
        [ACTOR_MAX_CONTENT] = {"max_content", MEASURE_COUNT, false},
        [ACTOR_MEAN_STAY] = {"mean_stay", MEASURE_SECONDS, false},
        [ACTOR_SHARE + SHARE_IDLE] = {"share.idle", MEASURE_SHARE, false},
        [ACTOR_SHARE + SHARE_BUSY] = {"share.busy", MEASURE_SHARE, true},
        [ACTOR_SHARE + SHARE_BLOCKED] = {"share.blocked", MEASURE_SHARE, false},
        [ACTOR_SHARE + SHARE_SETUP] = {"share.setup", MEASURE_SHARE, false},
        [ACTOR_SHARE + SHARE_DOWN] = {"share.down", MEASURE_SHARE, false},
        [ACTOR_SHARE + SHARE_OFF] = {"share.off", MEASURE_SHARE, false},
    };
    static const Measure measures[] = {[STATISTIC_COUNT] = MEASURE_COUNT,
                                       [STATISTIC_SHARE] = MEASURE_SHARE,
                                       [STATISTIC_SECONDS] = MEASURE_SECONDS};
    if (figure >= ACTOR_EXTRA && figure < ACTOR_GROWING) {
        const Statistic *statistic = &type->statistics[figure - ACTOR_EXTRA];
        return (FigureName){statistic->name, measures[statistic->unit], false};
    }
    return figure < ACTOR_SHARE || type->traits & TRAIT_SHARES ? names[figure] : (FigureName){0};
}

char *label_name(Datum label)
{
    return datum_is_none(label) ? g_strdup("(none)") : datum_format(label);
}

static FigureName name_at(const Figure *figure, unsigned index)
{
    return figure->group ? actor_figure_name(figure->group->type, index) : parts_figure_name(index);
}

static unsigned name_count(const Figure *figure)
{
    return figure->group ? ACTOR_FIGURES : PARTS_FIGURES;
}

static bool find_name(Figure *figure, const char *rest)
{
    for (figure->index = 0; figure->index < name_count(figure); figure->index++) {
        figure->name = name_at(figure, figure->index);
        if (g_strcmp0(figure->name.path, rest) == 0)
            return true;
    }
    return false;
}

static bool refuse_name(const Figure *figure, const char *path, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < name_count(figure); i++)
        if (name_at(figure, i).path)
            g_string_append_printf(names, "%s%s", i ? ", " : "", name_at(figure, i).path);
    g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                "there is no figure %s; it must end in one of %s", path, names->str);
    return false;
}

static bool find_actors(const Model *model, const char *name, Figure *figure)
{
    figure->actor = model_find_actor(model, name);
    if (figure->actor != ACTOR_NONE)
        figure->group = model->actors[figure->actor].group;
    for (uint32_t i = 0; !figure->group && i < model->group_count; i++)
        if (g_str_equal(model->groups[i].name, name))
            figure->group = &model->groups[i];
    return figure->group != NULL;
}

static bool find_of_actors(const Model *model, const char *path, Figure *figure, GError **error)
{
    const char *start = strchr(path, '.') + 1;
    figure->owner = FIGURE_OF_ACTORS;
    /* A name may hold dots. */
    g_autofree char *name = g_strdup(start);
    while (!find_actors(model, name, figure) && strchr(name, '.'))
        *strrchr(name, '.') = '\0';
    const char *rest = start + strlen(name);
    if (figure->group)
        return (*rest && find_name(figure, rest + 1)) || refuse_name(figure, path, error);
    g_set_error(error, TAKT_ERROR, STATUS_MISTAKE, "there is no figure %s: no actor is called '%s'",
                path, name);
    return false;
}

static bool find_of_label(const Model *model, const char *path, Figure *figure, GError **error)
{
    if (!model->run.group_by) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "there is no figure %s: the model has no run.group_by", path);
        return false;
    }
    figure->owner = FIGURE_OF_LABEL;
    /* A label may hold dots. */
    const char *start = strchr(path, '.') + 1;
    for (const char *dot = strchr(start, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (find_name(figure, dot + 1)) {
            g_autofree char *label = g_strndup(start, (size_t)(dot - start));
            figure->label = symbol_of(label);
            return true;
        }
    }
    return refuse_name(figure, path, error);
}

bool figure_find(const Model *model, const char *path, Figure *figure, GError **error)
{
    *figure = (Figure){.owner = FIGURE_OF_RUN, .name = {"time", MEASURE_SECONDS, false}};
    if (g_str_equal(path, "time"))
        return true;
    if (g_str_has_prefix(path, "actors."))
        return find_of_actors(model, path, figure, error);
    if (g_str_has_prefix(path, "groups."))
        return find_of_label(model, path, figure, error);
    figure->owner = FIGURE_OF_PARTS;
    if (g_str_has_prefix(path, "parts."))
        return find_name(figure, strchr(path, '.') + 1) || refuse_name(figure, path, error);
    /* Tables leave this word out of their headings. */
    if (find_name(figure, path))
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE, "there is no figure %s; write parts.%s",
                    path, path);
    else
        g_set_error(
            error, TAKT_ERROR, STATUS_MISTAKE,
            "there is no figure %s; give its path in the JSON, such as time, parts.throughput, "
            "parts.flow_time.mean or actors.NAME.mean_stay",
            path);
    return false;
}

static PartsResult parts_labelled(const Results *results, Symbol wanted)
{
    for (guint i = 0; i < results->groups->len; i++) {
        const PartsResult *group = &g_array_index(results->groups, PartsResult, i);
        g_autofree char *name = label_name(group->label);
        if (g_str_equal(name, wanted))
            return *group;
    }
    return parts_result_of_none(DATUM_NONE);
}

double figure_value(const Figure *figure, const Results *results)
{
    switch (figure->owner) {
    case FIGURE_OF_PARTS:
        return results->parts.figures[figure->index];
    case FIGURE_OF_LABEL:
        return parts_labelled(results, figure->label).figures[figure->index];
    case FIGURE_OF_ACTORS:
        return figure->actor == ACTOR_NONE
                   ? results_fold(results, &figure->group->members).figures[figure->index]
                   : results->actors[figure->actor].figures[figure->index];
    default:
        return results->time;
    }
}
