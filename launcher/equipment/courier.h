/* A link whose library blocks, and which therefore runs on a thread of its own. */
#ifndef TAKT_COURIER_H
#define TAKT_COURIER_H

#include "equipment/link.h"

typedef struct Courier Courier;

/* Connects, and carries calls and answers until that fails or the link is closed. Returns what
 * failed, which the courier frees; it is then called again. */
typedef char *(*Trip)(Courier *courier, void *state);

/* A thread that is stuck in a library is left behind when the link closes, so `state` must not
 * point into the model, and is freed by whichever ends last. */
Link *courier_start(Trip trip, void *state, GDestroyNotify free_state, GError **error);

/* The rest is for the trip. */

/* Takes the latest call, if there is a new one. Its list of machines lasts until the next. */
bool courier_take(Courier *courier, Call *call);
void courier_bring(Courier *courier, const Answer *answer);
/* Takes the text. It lasts until the next answer. */
void courier_complain(Courier *courier, char *trouble);
/* Waits that long for a call, or for the descriptor unless it is -1. False once the link is closed
 * and its last call has been taken. */
bool courier_wait(Courier *courier, int descriptor, Time longest);

#endif
