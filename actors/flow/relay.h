/* What switches, gates and the replicator share. A relay holds nothing: it passes a sender's offer
 * on, and gives the sender the answer that it gets, within the instant.
 *
 * Senders stand in a line, and a way serves one line at a time. A gate has one of each, and closes
 * by serving no line. An input switch may have a line for each input. An output switch that reads
 * the part has a line and a way for each output. */
#ifndef TAKT_RELAY_H
#define TAKT_RELAY_H

#include "flow/inputs.h"
#include "kernel/outlet.h"

typedef struct Relay Relay;
typedef struct Caller Caller;

#define NO_LINE UINT32_MAX

typedef struct {
    Ranking offers;  /* Caller, whose part is here and needs an answer */
    Ranking waiters; /* Caller, who was refused and is owed an invitation */
} Line;

typedef struct {
    Outlet outlet;
    Line *line;              /* the one that it serves, or NULL */
    uint32_t from, end;      /* the entries of the outlet that it uses */
    Time changed;            /* when it began to serve that line with those entries */
    Caller *passing;         /* its part is in the outlet */
    bool outdated;           /* the line or the entries have changed since that part set out */
    Caller *awaited;         /* invited, and ahead of every offer */
    uint32_t passes_awaited; /* of step 3 */
    GPtrArray *aside;        /* Caller: there is room, but not for its part */
} Way;

/* Set by the type before relay_start. Any function may be NULL. */
typedef struct {
    uint32_t line_count;  /* 0 means 1 */
    bool way_per_line;    /* line N leads to receiver N alone */
    bool chooses;         /* a part goes through in step 2 of the instant */
    const Inputs *ranked; /* serve in this order, and not the longest blocked first */
    uint32_t (*line_of)(Relay *relay, ActorId sender, const Part *part);
    /* The last sight of a part that may be about to pass. */
    void (*trying)(Relay *relay, const Part *part);
    void (*passed)(Relay *relay);
    void (*control)(Relay *relay, const Part *part);
} RelayPolicy;

/* The first member of the actor's state. */
struct Relay {
    Actor actor;
    RelayPolicy policy;
    Line *lines;
    Way *ways;
    uint32_t way_count;
    uint32_t pause;  /* rounds until it goes on */
    Time invited_at; /* when it last called a waiter */
    Caller *last_caller;
    GHashTable *callers, *ports;
    GPtrArray *awaiting; /* the ways that await a caller */
};

/* At first, each way serves its line with all of its receivers. */
void relay_start(Relay *relay, const RelayPolicy *policy);
/* These two fit ActorType. */
void relay_handle(Actor *actor, const Event *event);
void relay_stop(Actor *actor);

/* For a relay with one way. They take effect when the present event has been handled. */
void relay_open_line(Relay *relay, uint32_t line);
void relay_open_output(Relay *relay, uint32_t output);

/* For ActorType.waits. The first is true if it has added any, the second adds none without a
 * control port. */
bool relay_waits_for_room(const Relay *relay, GArray *waits);
void relay_waits_for_control(const Relay *relay, GArray *waits);

/* The part's attribute as a port from 1 to `count`, less one. If it is none, the actor fails. */
uint32_t relay_read_port(Relay *relay, const Part *part, Symbol attribute, uint32_t count);

#endif
