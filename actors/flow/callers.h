/* The senders of a relay: whose turn it is, and who is owed an invitation. Only for relay.c. */
#ifndef TAKT_CALLERS_H
#define TAKT_CALLERS_H

#include "flow/relay.h"

typedef enum { OWED_NOTHING, OWED_IN_LINE, OWED_ASIDE } Owed;

/* One link of one sender, in one line. */
struct Caller {
    Sender sender;
    uint32_t line;
    uint32_t input;
    Part *part; /* while its offer waits for its turn */
    Time since;
    Time last_passed;
    uint32_t turns; /* parts passed in a row in the instant `last_passed` */
    Owed owed;
    bool was_refused; /* since its last part passed */
    bool gave_notice; /* it has said that it waits no more */
};

GHashTable *callers_new(void);
/* Makes it, if it is new. */
Caller *caller_find(Relay *relay, Sender sender, uint32_t line);

/* Both need a caller whose part is here. With room for others, it is set aside until more comes. */
void caller_line_up(Relay *relay, Caller *caller);
void caller_refuse(Relay *relay, Way *way, Caller *caller, bool has_room_for_others);

/* NULL if nobody waits. */
const Ranked *line_first_waiter(Relay *relay, Line *line);
void way_refuse_offers(Relay *relay, Way *way);
void way_recall_aside(Relay *relay, Way *way);

#endif
