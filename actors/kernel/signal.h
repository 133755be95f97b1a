/* Named numbers that one actor writes and others read. A change travels as a move, and the kernel
 * keeps the last value that has arrived, 0 at first, before it passes EVENT_SIGNAL to the reader.
 */
#ifndef TAKT_SIGNAL_H
#define TAKT_SIGNAL_H

#include "kernel/actor.h"

/* Those that every actor offers, ending with NULL. */
extern const char *const tally_signals[];

/* Sends the value to each reader, if it has changed. Cheap to skip: see Group.watched. */
void signal_write(Actor *actor, Symbol name, double value);

/* `input` is an index in the group's `signals`. */
double signal_read(const Actor *actor, uint32_t input);

/* For the kernel. */
bool signals_wire(Wiring *wiring, Group *group);
void signals_start(Actor *actor);
void signals_stop(Actor *actor);
void signals_write_tally(Actor *actor);
/* Before statistics are reset, which must not change what the model does. */
void signals_keep_counts(Actor *actor);
void signals_store(Actor *actor, const Event *event);

#endif
