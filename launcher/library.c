/* The public API of libtakt, over the loader and the study that `takt run` uses. */
#include <takt/takt.h>

#include "error.h"
#include "report/json.h"
#include "report/summary.h"
#include "run/naming.h"
#include "study/study.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct TaktModel {
    ModelFiles **files; /* a counted box, which results share, so that they may outlive this */
    char *path;
    GPtrArray *overrides;  /* PATH=VALUE, in order */
    GHashTable *set_paths; /* every PATH that has been among them */
    GError *error;
    atomic_bool interrupted;
};

struct TaktResults {
    ModelFiles **files;
    Scenario *scenario;
    Results *results;
    json_t *outline; /* the JSON without the actors, of which there may be millions */
    char *json;      /* once it has been asked for */
};

const char *takt_version(void)
{
    return TAKT_VERSION;
}

static void clear_files(void *box)
{
    model_files_free(*(ModelFiles **)box);
}

TaktModel *takt_model_from_file(const char *path)
{
    TaktModel *model = g_new0(TaktModel, 1);
    model->files = g_atomic_rc_box_new(ModelFiles *);
    *model->files = model_files_new();
    model->path = g_strdup(path);
    model->overrides = g_ptr_array_new_with_free_func(g_free);
    model->set_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return model;
}

TaktModel *takt_model_from_text(const char *yaml)
{
    TaktModel *model = takt_model_from_file("<text>");
    g_autoptr(GBytes) content = g_bytes_new(yaml, strlen(yaml));
    model_files_add(*model->files, model->path, content);
    return model;
}

TaktModel *takt_model_new(void)
{
    return takt_model_from_text("actors: {}\n");
}

void takt_model_free(TaktModel *model)
{
    if (!model)
        return;
    g_atomic_rc_box_release_full(model->files, clear_files);
    g_free(model->path);
    g_ptr_array_unref(model->overrides);
    g_hash_table_unref(model->set_paths);
    g_clear_error(&model->error);
    g_free(model);
}

static bool is_removal(const char *override)
{
    const char *value = strchr(override, '=') + 1;
    return g_ascii_strcasecmp(value, "null") == 0 || g_str_equal(value, "~");
}

/* Whether the path of one PATH=VALUE is that of another, or lies within it. */
static bool is_within(const char *inner, const char *outer)
{
    const size_t length = strcspn(outer, "=");
    return strncmp(inner, outer, length) == 0 && (inner[length] == '=' || inner[length] == '.');
}

/* A program that sets a value before each of many runs must not pile up what it has replaced. The
 * new value takes the old one's place, since later ones may need the entry that it made. Nothing
 * moves past a removal, which needs what it removes, and renumbers a list. */
static bool replace_override(GPtrArray *overrides, char *override)
{
    for (guint i = overrides->len; i-- > 0;) {
        char **earlier = (char **)&overrides->pdata[i];
        const bool replaced = is_within(*earlier, override);
        const bool around = is_within(override, *earlier);
        if (is_removal(*earlier) || (around && !replaced))
            return false;
        if (around) {
            g_free(*earlier);
            *earlier = override;
            return true;
        }
        if (replaced)
            g_ptr_array_remove_index(overrides, i);
    }
    return false;
}

void takt_model_set(TaktModel *model, const char *path, const char *value)
{
    char *override = g_strconcat(path, "=", value, NULL);
    const bool is_new = g_hash_table_add(model->set_paths, g_strdup(path));
    if (is_new || is_removal(override) || !replace_override(model->overrides, override))
        g_ptr_array_add(model->overrides, override);
}

void takt_model_set_number(TaktModel *model, const char *path, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    takt_model_set(model, path, g_ascii_dtostr(text, sizeof text, value));
}

/* The command never leaves the C locale, but a host program may have: say, for decimal commas. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t host)
{
    freelocale(uselocale(host));
}

static Scenario *load(TaktModel *model)
{
    g_clear_error(&model->error);
    g_ptr_array_add(model->overrides, NULL);
    const ModelRequest request = {
        .files = *model->files,
        .path = model->path,
        .overrides = (const char *const *)model->overrides->pdata,
    };
    Scenario *scenario = scenario_load(&request, &model->error);
    g_ptr_array_remove_index(model->overrides, model->overrides->len - 1);
    return scenario;
}

static TaktStatus status_of(const TaktModel *model)
{
    if (!model->error)
        return TAKT_OK;
    return model->error->domain == TAKT_ERROR ? (TaktStatus)model->error->code : TAKT_FAILED;
}

TaktStatus takt_model_check(TaktModel *model)
{
    locale_t host = enter_c_locale();
    scenario_free(load(model));
    leave_c_locale(host);
    return status_of(model);
}

static Results *run(TaktModel *model, const Scenario *scenario)
{
    if (scenario->equipment) {
        g_set_error(&model->error, TAKT_ERROR, STATUS_MISTAKE,
                    "%s has equipment, which only 'takt run --live' commands", model->path);
        return NULL;
    }
    StudyOptions options = study_defaults(scenario);
    options.session.interrupted = &model->interrupted;
    Results *results = study_run(scenario, &options, &model->error);
    atomic_store(&model->interrupted, false);

    g_autofree char *deadlock = results ? results_describe_deadlock(results) : NULL;
    if (deadlock)
        g_set_error_literal(&model->error, TAKT_ERROR, STATUS_STUCK, deadlock);
    return results;
}

TaktStatus takt_model_run(TaktModel *model, TaktResults **results)
{
    locale_t host = enter_c_locale();
    g_autoptr(Scenario) scenario = load(model);
    Results *found = scenario ? run(model, scenario) : NULL;
    *results = NULL;
    if (found) {
        *results = g_new(TaktResults, 1);
        **results = (TaktResults){
            .files = g_atomic_rc_box_acquire(model->files),
            .scenario = g_steal_pointer(&scenario),
            .results = found,
            .outline = results_to_json(found, &(ActorList){0}),
        };
    }
    leave_c_locale(host);
    return status_of(model);
}

const char *takt_model_error(const TaktModel *model)
{
    return model->error ? model->error->message : "";
}

void takt_model_interrupt(TaktModel *model)
{
    atomic_store(&model->interrupted, true);
}

static json_t *find_in_outline(const TaktResults *results, const char *path)
{
    json_t *found = results->outline;
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    for (char **key = keys; *key; key++)
        found = json_object_get(found, *key);
    return found;
}

double takt_results_number(const TaktResults *results, const char *path)
{
    static const char intervals[] = "intervals.";
    const bool half_width = g_str_has_prefix(path, intervals);
    const Results *figures = half_width ? results->results->intervals : results->results;
    Figure figure;
    if (figures &&
        figure_find(figures->model, half_width ? path + strlen(intervals) : path, &figure, NULL)) {
        /* The half-width of a group does not follow from those of its members. */
        const bool folded = figure.owner == FIGURE_OF_ACTORS && figure.actor == ACTOR_NONE;
        const bool unknown = half_width && folded && figure.group->members.count > 1;
        return unknown ? NAN : figure_value(&figure, figures);
    }
    const json_t *found = find_in_outline(results, path);
    return json_is_number(found) ? json_number_value(found) : NAN;
}

const char *takt_results_text(const TaktResults *results, const char *path)
{
    return json_string_value(find_in_outline(results, path));
}

const char *takt_results_json(TaktResults *results)
{
    size_t size = 0;
    FILE *stream = results->json ? NULL : open_memstream(&results->json, &size);
    if (stream) {
        locale_t host = enter_c_locale();
        results_write_json(results->results, stream);
        fclose(stream);
        leave_c_locale(host);
    }
    return results->json;
}

void takt_results_free(TaktResults *results)
{
    if (!results)
        return;
    free(results->json);
    json_decref(results->outline);
    results_free(results->results);
    scenario_free(results->scenario);
    g_atomic_rc_box_release_full(results->files, clear_files);
    g_free(results);
}
