/* What equipment reported in one run, as a file of JSON lines: docs/equipment.md has the format. */
#ifndef TAKT_RECORDING_H
#define TAKT_RECORDING_H

#include "kernel/record.h"
#include "model/equipment.h"

#include <stdio.h>

typedef struct Recorder Recorder;

/* Never replaces a file. Without a path it makes up a name in the working folder. */
Recorder *recorder_open(const char *path, const Scenario *scenario, uint64_t seed, GError **error);
const char *recorder_path(const Recorder *recorder);

/* Each line has reached the operating system on return, and the disk about a second later. */
bool recorder_report(Recorder *recorder, const Report *report, GError **error);
bool recorder_start(Recorder *recorder, const Command *start, GError **error);
/* Call it often. It notes once a second that every report up to `reached` is in the file. */
bool recorder_tick(Recorder *recorder, Time reached, Time now, GError **error);
/* `last` is as in Recording, or -1 if the run never began, which removes the file. */
bool recorder_close(Recorder *recorder, Time last, GError **error);

typedef struct {
    GArray *reports; /* Report, in the order of time; the caller frees it */
    Time last;       /* up to which the run is known; TIME_NEVER if it drained */
    bool crashed;    /* the file has no last line */
} Recording;

/* Refuses a recording of another model, seed or equipment. `name` is for messages. */
bool recording_read(FILE *file, const char *name, const Scenario *scenario, uint64_t seed,
                    Recording *recording, GError **error);

enum { RECORDING_VERSION = 1 };
#define RECORDING_FORMAT "takt recording"

/* By ReportKind, ending with NULL. */
extern const char *const report_names[];

/* The devices as a recording lists them: {NAME: ROLE}. */
json_t *recording_devices(const Equipment *equipment);

#endif
