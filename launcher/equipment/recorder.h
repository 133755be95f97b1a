/* Writes the recording of a live run, so that it survives a crash. */
#ifndef TAKT_RECORDER_H
#define TAKT_RECORDER_H

#include "equipment/recording.h"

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

#endif
