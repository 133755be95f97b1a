/* Loading from memory, for the fuzzers of the model and of the order list. */
#ifndef TAKT_FUZZ_SEALED_H
#define TAKT_FUZZ_SEALED_H

#include "error.h"
#include "model/load.h"

#include <string.h>

static inline void add_file(ModelFiles *files, const char *path, const void *data, size_t size)
{
    g_autoptr(GBytes) content = g_bytes_new(data, size);
    model_files_add(files, path, content);
}

/* Whatever the input, a refusal is one line of valid text that begins with a place. */
static inline void check_refusal(const GError *error)
{
    g_assert_true(g_error_matches(error, TAKT_ERROR, STATUS_MISTAKE));
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
    g_assert_null(strpbrk(error->message, "\n\r\033"));
    static GRegex *place;
    if (!place)
        place = g_regex_new("^(--|[a-z]+\\.[a-z]+:[1-9]\\d*:[1-9]\\d*: .)", 0, 0, NULL);
    g_assert_true(g_regex_match(place, error->message, 0, NULL));
}

static inline void check_model(const Model *model)
{
    for (uint32_t i = 1; i < model->actor_count; i++)
        g_assert_true(name_compare(model->actors[i - 1].name, model->actors[i].name) < 0);
    for (uint32_t i = 0; i < model->step_count; i += model->steps[i].ways) {
        const Step *step = &model->steps[i];
        g_assert_true(step->ways > 0 && step->ways <= model->step_count - i);
        g_assert_true(step->machines < model->machine_set_count);
        g_assert_true(step->time >= STEP_MACHINE_TIME && step->time <= TIME_LIMIT);
        if (step->steps_left != 1)
            g_assert_true(step[step->ways].steps_left == step->steps_left - 1);
    }
}

static inline void load_and_check(const ModelRequest *request)
{
    g_autoptr(GError) error = NULL;
    Scenario *scenario = scenario_load(request, &error);
    g_assert_true(!scenario != !error);
    if (scenario)
        check_model(scenario->model);
    else
        check_refusal(error);
    scenario_free(scenario);
}

#endif
