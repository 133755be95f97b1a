/* takt's side of the handshake, which all links share. It touches no socket and reads no clock.
 *
 * Four rules keep a machine from starting one part twice:
 * - An answer counts only if it echoes a beat of this run that is no older than the last one.
 * - A device takes a command only if its sequence number is the next one, and only in the session
 *   that it was greeted with. One that has lost its memory is in no session.
 * - A command is repeated only after the device has said, since it was last sent, that it has not
 *   taken it. Until then takt sends pings.
 * - Neither a machine in mid-cycle nor a device that lost its memory with work in hand is greeted.
 */
#ifndef TAKT_HANDSHAKE_H
#define TAKT_HANDSHAKE_H

#include "equipment/values.h"
#include "kernel/record.h"

typedef enum {
    STAGE_PROBING,  /* pings, until a fresh answer shows the device's counters */
    STAGE_GREETING, /* HELLO, until it has adopted the session */
    STAGE_READY,
} Stage;

/* Why the run cannot go on with this device. */
typedef enum {
    BREACH_NONE,
    BREACH_SILENT,
    BREACH_BUSY,       /* in a cycle that this run did not start */
    BREACH_RESTARTED,  /* it has forgotten the session */
    BREACH_TAKEN_OVER, /* it is in another session */
    BREACH_COUNTERS,   /* one went back, or counts what was never commanded */
    BREACH_PROMISE,    /* in virtual time */
} Breach;

typedef struct {
    const DeviceSettings *settings;
    Stage stage;
    uint32_t session;
    uint32_t beat;      /* the last one sent */
    uint32_t full_beat; /* the last one that was not a ping */
    Answer last;        /* the last one that counted */
    bool urgent;        /* a call is due before the next heartbeat */

    GQueue commands; /* Call, not yet accepted; only the first has been sent */
    bool told;       /* whether that first one has */
    bool working;    /* a machine has accepted a start, and is not done */

    bool heard, busy, silent, down, exhausted;
    bool expecting; /* in virtual time: it has been given cause to change */
    Time time;      /* in virtual time: the peer's clock */

    /* Wall time. */
    Time called_at, told_at;
    Time asked_at;       /* of the first call since the last echo */
    uint32_t unanswered; /* calls since then */
} Handshake;

/* `random` makes the session and the beats differ from those of any other run. */
void handshake_init(Handshake *handshake, const DeviceSettings *settings, uint64_t random);
void handshake_clear(Handshake *handshake);

/* Queues a command: a call's kind and what goes with it. */
void handshake_command(Handshake *handshake, const Call *command, Time time);

/* The wall time at which handshake_call next has something. */
Time handshake_due(const Handshake *handshake);
bool handshake_call(Handshake *handshake, Time now, Call *call);
/* The last call of a run, which withdraws a command that was not taken. False if none is needed. */
bool handshake_farewell(Handshake *handshake, Call *call);

/* These append ReportKind. The pair of a REPORT_PAIR is in `last`. */
Breach handshake_hear(Handshake *handshake, const Answer *answer, GArray *news);
Breach handshake_watch(Handshake *handshake, Time now, GArray *news);

/* Whether the device may yet report something that moves a part, with no further command. */
bool handshake_has_more(const Handshake *handshake);

/* In virtual time. Unless `expecting` is set, the peer changes nothing before its promise. */
Time handshake_promise(const Handshake *handshake);
void handshake_grant(Handshake *handshake, Time time);

#endif
