/* Memory for one message, given back all at once. A zeroed Arena is empty and ready. */
#ifndef TAKT_ARENA_H
#define TAKT_ARENA_H

#include <glib.h>
#include <protobuf-c/protobuf-c.h>

typedef struct {
    char *block;
    size_t size, used;
    GSList *filled; /* earlier blocks of this message */
} Arena;

/* Not zeroed, and aligned for any type. */
void *arena_alloc(Arena *arena, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc((arena), sizeof(Type) * (count)))

/* Keeps a block for the next message. */
void arena_clear(Arena *arena);
void arena_free(Arena *arena);

/* A message with no field set. */
void *arena_message(Arena *arena, const ProtobufCMessageDescriptor *type);
ProtobufCBinaryData arena_pack(Arena *arena, const ProtobufCMessage *message);
/* NULL if the bytes are malformed, or would take memory out of all proportion to their number. */
void *arena_unpack(Arena *arena, const ProtobufCMessageDescriptor *type, const void *bytes,
                   size_t size);

#endif
