/* libtakt: build and run a model from C. It runs the code of `takt run`, so it gives the same
 * results. It prints nothing, handles no signal and commands no equipment.
 *
 * Link with `pkg-config --libs takt`. One thread at a time may use a model; different models may
 * run at once. A model that asks for several processes forks them, which needs a program that has
 * only one thread. */
#ifndef TAKT_TAKT_H
#define TAKT_TAKT_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TaktModel TaktModel;
typedef struct TaktResults TaktResults;

/* The exit statuses of the command. */
typedef enum {
    TAKT_OK = 0,
    TAKT_FAILED = 1,  /* a script failed, or a process was lost */
    TAKT_MISTAKE = 2, /* in the model */
    TAKT_STUCK = 3,   /* a deadlock, or time stands still */
} TaktStatus;

const char *takt_version(void);

/* These never fail: a model is read and checked when it is run. Each of its files is read once. */
TaktModel *takt_model_new(void);
TaktModel *takt_model_from_file(const char *path);
TaktModel *takt_model_from_text(const char *yaml);
void takt_model_free(TaktModel *model);

/* As --set PATH=VALUE: adds or replaces what is at a path such as "actors.mill.count". The value is
 * YAML, such as "3", "8 h" or "{type: sink}". */
void takt_model_set(TaktModel *model, const char *path, const char *value);
void takt_model_set_number(TaktModel *model, const char *path, double value);

/* As `takt check`. */
TaktStatus takt_model_check(TaktModel *model);

/* Runs the model as its `run:` and `cluster:` say. `*results` is set to the results, which the
 * caller frees, or to NULL if there are none. A deadlock gives results and TAKT_STUCK. */
TaktStatus takt_model_run(TaktModel *model, TaktResults **results);

/* Why the last check or run did not give TAKT_OK, or else "". Valid until the next of them. */
const char *takt_model_error(const TaktModel *model);

/* Ends the model's present run early, or else its next: the results have "end": "interrupted". Safe
 * in a signal handler, and from any thread. */
void takt_model_interrupt(TaktModel *model);

/* A figure by its path in the JSON, such as "parts.flow_time.mean". Times are in seconds. A
 * group's name stands for its members together, as in "actors.mill.share.busy". With replications,
 * "intervals." before a path gives the 95% half-width. NAN if there is no such number. */
double takt_results_number(const TaktResults *results, const char *path);
/* The same for text, such as "end" or "bottleneck.actor". NULL if there is none. */
const char *takt_results_text(const TaktResults *results, const char *path);
/* What --json writes. Like all text from results, it is valid until they are freed. */
const char *takt_results_json(TaktResults *results);
void takt_results_free(TaktResults *results);

#ifdef __cplusplus
}
#endif

#endif
