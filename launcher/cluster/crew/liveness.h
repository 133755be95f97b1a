/* Finds the workers that have died, frozen or been cut off. */
#ifndef TAKT_CREW_LIVENESS_H
#define TAKT_CREW_LIVENESS_H

#include "cluster/crew/roster.h"

enum { LIVENESS_PERIOD_MS = 100 };

/* Looks at every seat if it is time to. Returns the time in milliseconds, coarse but cheap enough
 * to ask for with every message. */
int64_t liveness_check(Crew *crew);
/* For a connection that has gone. Its process may be about to give a better cause. */
void liveness_note_cut(Crew *crew, Seat *seat);
/* Puts what is known of a process's end in place of any cause that was guessed. */
void liveness_note_death(Crew *crew, Seat *seat, const char *cause, const char *last_words);

#endif
