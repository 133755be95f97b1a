/* What actors tell each other. proto/takt.proto carries the same fields between processes. */
#ifndef TAKT_EVENT_H
#define TAKT_EVENT_H

#include "kernel/keys.h"

typedef enum {
    /* From an actor to itself. These never cross the wire. */
    EVENT_WAKE,      /* its timer; look at the deadlines, for one may have moved since */
    EVENT_CHOOSE,    /* step 2 of the instant */
    EVENT_FALL_BACK, /* step 3 */
    EVENT_BLOCKED,   /* step 4 */
    EVENT_GO_ON,     /* one move later, when the events of this round have all come */

    /* Hand-over. `port` and `entry` name the sender's link, in both directions. */
    EVENT_PART,    /* part: the receiver has room for it */
    EVENT_CONTROL, /* part: for the control port */
    EVENT_OFFER,   /* part; time: since when it has been blocked */
    EVENT_ACCEPT,
    EVENT_REFUSE, /* part, going back; flags: REFUSAL_... */
    EVENT_INVITE, /* a place is kept until the sender offers or passes; time: see below */
    EVENT_PASS,
    EVENT_ROOM, /* one more place, on a link with credit */

    /* The cell. `entry` is the machine's slot at its determiner. */
    EVENT_MACHINE_FREE,    /* _O2; time: the least that its next part will take */
    EVENT_ASSIGN_PART,     /* _C2; part; port: the way of its step; time: as it was told */
    EVENT_MACHINE_STOPPED, /* it takes back its request, or will be empty but cannot ask */
    EVENT_PROGRESS,        /* under `preempt`; flags: a Progress; time: the work done so far */
    EVENT_BREAK_LINK,      /* the determiner wants the part back */
    EVENT_PART_BACK,       /* part: it has steps left, or its link was broken */
    EVENT_LINK_ENDED,      /* the work is over, and the part will not come back */

    /* Resources. `entry` is the amount, and `port` is the asker's own label, given back. */
    EVENT_REQUEST,
    EVENT_GRANT,
    EVENT_RELEASE,
    EVENT_CANCEL, /* the request with this label; if a grant crosses it, the asker releases that */

    EVENT_SIGNAL, /* number; entry: the reader's input */
    EVENT_REPORT, /* from equipment: port is a ReportKind, and entry, time, count its fields */
    EVENT_KINDS
} EventKind;

enum {
    /* Another part of the same sender might be taken, so that one must be offered. */
    REFUSAL_OF_THIS_PART = 1,
    /* The receiver keeps the run alive for its waiters, so it must hear when one waits no more. */
    REFUSAL_WANTS_NOTICE = 2,
    /* In EVENT_PASS: that notice. It answers no invitation. */
    PASS_AS_NOTICE = 1,
    /* In EVENT_INVITE: the sender came first because its part was blocked since `time`. */
    INVITE_BY_RANK = 1,
    /* In EVENT_PASS, in answer to that: it goes back into the line, with a part of a later `time`.
     */
    PASS_TO_LINE_UP = 2,
    /* In EVENT_REQUEST: no part need be waiting for it, so it does not keep the run alive. */
    REQUEST_IN_BACKGROUND = 1,
};

/* Such an event owns its part, which thus travels with an offer and comes back with a refusal. */
static inline bool event_has_part(unsigned kind)
{
    return kind == EVENT_PART || kind == EVENT_CONTROL || kind == EVENT_OFFER ||
           kind == EVENT_REFUSE || kind == EVENT_ASSIGN_PART || kind == EVENT_PART_BACK;
}

typedef union {
    Part *part;
    double number;
    uint64_t count;
} Payload;

typedef struct {
    Actor *to, *from;
    Payload payload;
    Time time;
    uint32_t entry;
    uint16_t port;
    uint8_t kind, flags;
} Event;

typedef void (*Handler)(Actor *actor, const Event *event);

/* An event between two kernels. */
typedef struct {
    Stamp stamp;
    Stamp effect; /* nothing that it causes leaves the receiver's kernel with an earlier stamp */
    ActorId to, from;
    Payload payload;
    Time time;
    uint32_t entry;
    uint16_t port;
    uint8_t kind, flags;
} Letter;

#endif
