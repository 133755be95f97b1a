#include "arena.h"

#include <stdalign.h>

enum { FIRST_BLOCK = 4096, LARGEST_KEPT = 16 << 20 };

void *arena_alloc(Arena *arena, size_t size)
{
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->block || size > arena->size - arena->used) {
        if (arena->block)
            arena->filled = g_slist_prepend(arena->filled, arena->block);
        arena->size = MAX(size + FIRST_BLOCK, MIN(2 * arena->size, LARGEST_KEPT));
        arena->block = g_malloc(arena->size);
        arena->used = 0;
    }
    void *memory = arena->block + arena->used;
    arena->used += size;
    return memory;
}

void arena_clear(Arena *arena)
{
    g_slist_free_full(g_steal_pointer(&arena->filled), g_free);
    arena->used = 0;
    if (arena->size > LARGEST_KEPT) {
        g_free(arena->block);
        *arena = (Arena){0};
    }
}

void arena_free(Arena *arena)
{
    arena_clear(arena);
    g_free(arena->block);
    *arena = (Arena){0};
}

void *arena_message(Arena *arena, const ProtobufCMessageDescriptor *type)
{
    void *message = arena_alloc(arena, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

ProtobufCBinaryData arena_pack(Arena *arena, const ProtobufCMessage *message)
{
    uint8_t *bytes = arena_alloc(arena, protobuf_c_message_get_packed_size(message));
    return (ProtobufCBinaryData){.len = protobuf_c_message_pack(message, bytes), .data = bytes};
}

typedef struct {
    Arena *arena;
    size_t left;
} Allowance;

static void *alloc_within(void *context, size_t size)
{
    Allowance *allowance = context;
    if (size > allowance->left)
        return NULL;
    allowance->left -= size;
    return arena_alloc(allowance->arena, size);
}

static void free_nothing(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

void *arena_unpack(Arena *arena, const ProtobufCMessageDescriptor *type, const void *bytes,
                   size_t size)
{
    /* protobuf-c merges a field that is given twice by copying, which grows with the square. */
    Allowance allowance = {arena, 64 * size + 65536};
    ProtobufCAllocator allocator = {alloc_within, free_nothing, &allowance};
    return protobuf_c_message_unpack(type, &allocator, size, bytes);
}
