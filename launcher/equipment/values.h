/* The two sets of values in the handshake, and how they look in registers and in JSON. Their
 * meaning is in proto/equipment.proto. */
#ifndef TAKT_VALUES_H
#define TAKT_VALUES_H

#include "model/equipment.h"

typedef enum {
    CALL_NOTHING,
    CALL_HELLO,
    CALL_START,
    CALL_WAITING,
    CALL_GONE,
    CALL_FREE,
    CALL_STOPPED,
    CALL_PAIRED,
    CALL_REFUSED,
    CALL_KINDS
} CallKind;

/* What takt holds for a device. */
typedef struct {
    uint32_t beat;
    uint32_t session; /* 0 in a ping, which leaves every other value as it is */
    uint32_t kind;    /* CallKind */
    uint32_t sequence;
    uint32_t part, source, machine;
    uint32_t more;
    Time duration, time;
    Symbol source_name, machine_name; /* or NULL */
    GArray *machines;                 /* uint32_t, or NULL for all; never changed once it is set */
} Call;

/* What a device holds for takt. */
typedef struct {
    uint32_t beat, session, accepted;
    uint32_t done, downs, ups;
    uint32_t parts, exhausted;
    uint32_t pairs, pair_part, pair_source, pair_machine;
    Time promise;
} Answer;

/* Room for any call or answer. */
enum { REGISTER_ROOM = 24 };

/* Returns how many registers to write. */
int call_to_registers(const Call *call, const DeviceSettings *device, uint16_t *registers);
Answer answer_from_registers(const uint16_t *registers, const DeviceSettings *device);
/* The same from the side of a machine. */
Call call_from_registers(const uint16_t *registers, const DeviceSettings *device);
void answer_to_registers(const Answer *answer, const DeviceSettings *device, uint16_t *registers);

/* The caller frees the text. */
char *call_to_json(const Call *call);
/* Returns NULL, or what is wrong, which the caller frees. */
char *answer_from_json(const char *text, size_t size, Role role, Answer *answer);
/* The same from the side of a machine. */
bool call_from_json(const char *text, size_t size, Call *call);
char *answer_to_json(const Answer *answer, Role role);

/* SOURCE:N. The caller frees it. */
char *call_part_name(const Call *call);

#endif
