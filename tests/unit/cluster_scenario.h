/* A scenario from the text of its model, for the tests of the cluster. */
#ifndef TAKT_CLUSTER_SCENARIO_H
#define TAKT_CLUSTER_SCENARIO_H

#include "model/load.h"

#include <string.h>

static inline void add_text(ModelFiles *files, const char *path, const char *text)
{
    g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
    model_files_add(files, path, content);
}

/* The model may name orders.csv, which has three orders for the group `mill`. */
static inline Scenario *scenario_of(const char *model)
{
    static const char *const no_overrides[] = {NULL};
    const ModelRequest request = {
        .files = model_files_new_sealed(), .path = "model.yaml", .overrides = no_overrides};
    add_text(request.files, request.path, model);
    add_text(request.files, "orders.csv",
             "order,step,machine,time\na,1,mill,3\na,2,mill,1\nb,1,mill,2\nc,1,mill,5\n");
    GError *error = NULL;
    Scenario *scenario = scenario_load(&request, &error);
    if (!scenario)
        g_error("%s", error->message);
    return scenario;
}

static inline void scenario_drop(Scenario *scenario)
{
    ModelFiles *files = scenario->request.files;
    scenario_free(scenario);
    model_files_free(files);
}

#endif
