/* Ctrl-C, for the commands that end early with partial results. */
#ifndef TAKT_INTERRUPT_H
#define TAKT_INTERRUPT_H

#include <glib.h>
#include <stdatomic.h>

/* From now on SIGINT, SIGTERM and SIGHUP set the flag that is returned, and one that comes a second
 * or more after the first ends the process. A closed pipe and the limit on the size of files become
 * errors of the write. */
const atomic_bool *interrupt_catch(void);

/* 128 plus the number of the signal that came, as a shell would say; 0 if none did. */
int interrupt_status(void);

/* For work that has failed with `error`. If a signal came first, that is the exit status. */
void interrupt_take_blame(GError *error);

#endif
