/* Finds the workers that have died, frozen or been cut off. */
#ifndef TAKT_CREW_WATCH_H
#define TAKT_CREW_WATCH_H

#include "cluster/crew/roster.h"

enum { WATCH_PERIOD_MS = 100 };

/* Looks at every seat if it is time to. Returns the time in milliseconds, coarse but cheap enough
 * to ask for with every message. */
int64_t watch_crew(Crew *crew);
/* For a connection that has gone. Its process may be about to give a better cause. */
void watch_cut_off(Crew *crew, Seat *seat);
/* Puts what is known of a process's end in place of any cause that was guessed. */
void watch_death(Crew *crew, Seat *seat, const char *cause, const char *last_words);

#endif
