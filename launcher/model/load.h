/* YAML and CSV in, one checked model out. Loading runs no script and no native code. */
#ifndef TAKT_LOAD_H
#define TAKT_LOAD_H

#include "kernel/model.h"

/* The files that a model is made of. Each is read once, so that every point of a sweep and every
 * worker on another host sees the same bytes. Safe to share between threads. */
typedef struct ModelFiles ModelFiles;

/* Reads from disk whatever it does not have yet. */
ModelFiles *model_files_new(void);
/* Never reads from disk: for a worker on another host, and for fuzzing. A `library:` is copied to
 * a file in memory, which goes when this is freed. */
ModelFiles *model_files_new_sealed(void);
void model_files_free(ModelFiles *files);
void model_files_add(ModelFiles *files, const char *path, GBytes *content);
/* In the order in which they were first used. */
guint model_files_count(const ModelFiles *files);
const char *model_files_path(const ModelFiles *files, guint index);
GBytes *model_files_content(const ModelFiles *files, guint index);

/* All that decides what is loaded. */
typedef struct {
    ModelFiles *files;
    const char *path;
    const char *equipment_path; /* a second file with `equipment:`, or NULL */
    /* Ending with NULL; or NULL. Each is PATH=VALUE as --set takes it, or else what the user typed,
     * which a mistake then names: "--vary PATH=VALUE", or "--KEY VALUE" for a key of `run:`. */
    const char *const *overrides;
    bool ignore_equipment; /* check `equipment:`, but simulate every actor */
} ModelRequest;

enum { PROCESSES_EACH = 0 };

typedef struct {
    ActorId actor;
    uint32_t worker; /* from 0 */
} Pin;

/* A model, and how its file says to run it. */
typedef struct {
    Model *model;
    ModelRequest request; /* a copy, but for `files`, which must outlive this */

    /* run: */
    uint64_t seed;
    Time warmup; /* -1 for none */
    bool warmup_auto;
    uint32_t replications;
    GDateTime *start; /* the calendar date of time 0, or NULL */

    /* cluster: */
    uint32_t processes; /* 1, a number of workers, or PROCESSES_EACH */
    GArray *pins;       /* Pin */

    struct Equipment *equipment; /* see model/equipment.h; NULL for none */
    char *doubt;                 /* for the user: what is allowed, but hardly meant; or NULL */
} Scenario;

/* An error is STATUS_MISTAKE, and reads FILE:LINE:COLUMN: what is wrong, and how to mend it. */
Scenario *scenario_load(const ModelRequest *request, GError **error);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

#endif
