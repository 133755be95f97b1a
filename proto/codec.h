/* What the files of the cluster's codec share: its state, stamps and tables. Users need wire.h. */
#ifndef TAKT_CODEC_H
#define TAKT_CODEC_H

#include "arena.h"
#include "takt.pb-c.h"
#include "wire.h"

struct Wire {
    const Model *model;
    const Placement *placement;
    Arena read, written;
    Arena scratch; /* for the columns of one bundle */
    char *problem;

    /* Reused for each bundle; see wire_letters.c. */
    struct Packing *packing;
};

/* Sets wire_problem, and returns false. */
bool wire_refuse(Wire *wire, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Stamps may lie a few durations past TIME_LIMIT before the kernel stops the run. */
#define WIRE_TIME_LIMIT (4 * TIME_LIMIT)

static inline bool wire_is_time(Time time)
{
    return (time >= 0 && time <= WIRE_TIME_LIMIT) || time == TIME_NEVER;
}

Takt__Wire__Stamp *wire_pack_stamp(Wire *wire, Stamp stamp);
bool wire_unpack_stamp(Wire *wire, const Takt__Wire__Stamp *message, Stamp *stamp);

bool wire_send_frame(Wire *wire, Takt__Wire__Frame *frame, const Postbox *postbox);
/* NULL unless it is of this version, and has that body. */
const Takt__Wire__Frame *wire_read_frame(Wire *wire, const void *bytes, size_t size,
                                         Takt__Wire__Frame__BodyCase body);

/* Whether the actor, which must exist, runs in that worker. Refuses it otherwise. */
bool wire_check_owner(Wire *wire, ActorId actor, uint32_t worker);

/* What a column may hold. */
typedef enum {
    HOLDS_ANYTHING, /* that fits its member */
    HOLDS_BELOW,    /* Column.end */
    HOLDS_TIME,     /* also -1 and TIME_NEVER */
    HOLDS_ACTOR,
    HOLDS_ACTOR_OR_NONE,
    HOLDS_STEP, /* or NO_ROUTE */
} ColumnRange;

typedef struct {
    size_t offset, size;
    ColumnRange range;
    uint32_t end;
} Column;

/* Ties a C record to a table of takt.proto. The columns are in the order of the message's fields.
 */
typedef struct {
    const ProtobufCMessageDescriptor *type;
    size_t record_size;
    const Column *columns;
} Table;

#define MEMBER(Type, member) .offset = offsetof(Type, member), .size = sizeof(((Type *)0)->member)
#define STAMP_COLUMNS(Type, member)                                                                \
    {offsetof(Type, member) + offsetof(Stamp, time), sizeof(Time), HOLDS_TIME, 0},                 \
        COUNTER_COLUMN(Type, member, blocked), COUNTER_COLUMN(Type, member, fall_back),            \
        COUNTER_COLUMN(Type, member, choice), COUNTER_COLUMN(Type, member, move)
#define COUNTER_COLUMN(Type, member, counter)                                                      \
    {                                                                                              \
        offsetof(Type, member) + offsetof(Stamp, counter), sizeof(uint32_t), HOLDS_ANYTHING, 0     \
    }

/* NULL if there are no records. */
void *table_pack(Arena *arena, const Table *table, Records list);
/* Checks each column's length and each value's range. `message` may be NULL. */
bool table_unpack(Wire *wire, Arena *arena, const Table *table, const void *message,
                  Records *records);

void wire_pack_first_ends(Wire *wire, Records labels, Takt__Wire__Reply *reply);
bool wire_unpack_first_ends(Wire *wire, const Takt__Wire__Reply *reply, Records *labels);

void wire_free_packing(Wire *wire);

#endif
