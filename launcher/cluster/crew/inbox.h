/* Reads the router, and sorts what comes: the job's messages, and the crew's own. */
#ifndef TAKT_CREW_INBOX_H
#define TAKT_CREW_INBOX_H

#include "cluster/crew/roster.h"

/* Handles one message. If it is for the job, it is in crew->frame, and `sender` is set. False if
 * the time ran out or a signal came; errno tells which. */
bool inbox_read(Crew *crew, int timeout_ms, Seat **sender);
/* The same, but a message for the job is kept for crew_receive. */
void inbox_read_and_hold(Crew *crew, int timeout_ms);
void inbox_discard_held(Crew *crew);

#endif
