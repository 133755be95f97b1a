/* What equipment reported in one run, as a file of JSON lines: docs/equipment.md has the format. */
#ifndef TAKT_RECORDING_H
#define TAKT_RECORDING_H

#include "kernel/record.h"
#include "model/equipment.h"

#include <stdio.h>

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
