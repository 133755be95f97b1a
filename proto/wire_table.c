/* Records to and from the tables of takt.proto. */
#include "codec.h"

#include <inttypes.h>
#include <string.h>

typedef union {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
} Cell;

HOT_INLINE uint64_t load(const char *place, size_t size)
{
    Cell cell = {.u64 = 0};
    if (size == 8) {
        memcpy(&cell, place, 8);
        return cell.u64;
    }
    if (size == 4) {
        memcpy(&cell, place, 4);
        return cell.u32;
    }
    if (size == 2) {
        memcpy(&cell, place, 2);
        return cell.u16;
    }
    return (uint8_t)*place;
}

HOT_INLINE void store(char *place, size_t size, uint64_t value)
{
    if (size == 8)
        memcpy(place, &value, 8);
    else if (size == 4)
        memcpy(place, &(uint32_t){(uint32_t)value}, 4);
    else if (size == 2)
        memcpy(place, &(uint16_t){(uint16_t)value}, 2);
    else
        *place = (char)value;
}

/* Of an entry on the wire. */
static size_t entry_size(const Column *column)
{
    return MAX(column->size, sizeof(uint32_t));
}

/* A record with a bit set wherever any of these differs from the first. */
static const char *differences(Arena *arena, const char *records, size_t size, size_t count)
{
    const size_t words = size / sizeof(uint32_t);
    uint32_t *restrict bits = memset(arena_alloc(arena, size), 0, size);
    for (const char *record = records + size; count > 1; count--, record += size)
        for (size_t word = 0; word < words; word++)
            bits[word] |= (uint32_t)(load(record + 4 * word, 4) ^ load(records + 4 * word, 4));
    return (const char *)bits;
}

void *table_pack(Arena *arena, const Table *table, Records list)
{
    const char *records = list.items;
    const size_t count = list.count;
    if (count == 0)
        return NULL;
    const size_t stride = table->record_size;
    char *message = arena_message(arena, table->type);
    const char *varying = differences(arena, records, stride, count);

    for (unsigned index = 0; index < table->type->n_fields; index++) {
        const Column column = table->columns[index];
        const char *member = records + column.offset;
        size_t length = count;
        if (index > 0 && load(varying + column.offset, column.size) == 0)
            length = load(member, column.size) != 0;
        if (length == 0)
            continue;
        const size_t width = entry_size(&column);
        char *entries = arena_alloc(arena, length * width);
        for (size_t row = 0; row < length; row++)
            store(entries + row * width, width, load(member + row * stride, column.size));

        const ProtobufCFieldDescriptor *field = &table->type->fields[index];
        memcpy(message + field->quantifier_offset, &length, sizeof length);
        memcpy(message + field->offset, &entries, sizeof entries);
    }
    return message;
}

/* The `count` values from `least` on, which may wrap, and one more. */
typedef struct {
    uint64_t least, count, also;
} Range;

static Range range_of(const Model *model, const Column *column)
{
    switch (column->range) {
    case HOLDS_BELOW:
        return (Range){0, column->end, 0};
    case HOLDS_TIME:
        return (Range){(uint64_t)-1, WIRE_TIME_LIMIT + 2, TIME_NEVER};
    case HOLDS_ACTOR:
        return (Range){0, model->actor_count, 0};
    case HOLDS_ACTOR_OR_NONE:
        return (Range){0, model->actor_count, ACTOR_NONE};
    case HOLDS_STEP:
        return (Range){0, MAX(model->step_count, 1), NO_ROUTE};
    case HOLDS_ANYTHING:
        break;
    }
    const uint64_t largest = UINT64_MAX >> (64 - 8 * column->size);
    return (Range){0, largest, largest};
}

static size_t length_of(const Table *table, const char *message, unsigned index)
{
    size_t length = 0;
    memcpy(&length, message + table->type->fields[index].quantifier_offset, sizeof length);
    return length;
}

/* Gives a column's entries to as many records. */
static bool scatter(Wire *wire, const Table *table, const char *message, unsigned index,
                    char *records)
{
    const ProtobufCFieldDescriptor *field = &table->type->fields[index];
    const Column column = table->columns[index];
    const Range range = range_of(wire->model, &column);
    const size_t length = length_of(table, message, index);
    const size_t width = entry_size(&column), stride = table->record_size;
    const char *entries = NULL;
    memcpy(&entries, message + field->offset, sizeof entries);

    for (size_t row = 0; row < length; row++) {
        const uint64_t value = load(entries + row * width, width);
        if (UNLIKELY(value - range.least >= range.count && value != range.also))
            return wire_refuse(wire, "%s.%s is %" PRId64 ", which is out of range",
                               table->type->short_name, field->name, (int64_t)value);
        store(records + row * stride + column.offset, column.size, value);
    }
    return true;
}

bool table_unpack(Wire *wire, Arena *arena, const Table *table, const void *message,
                  Records *records)
{
    *records = (Records){0};
    if (!message)
        return true;
    const size_t count = length_of(table, message, 0), size = table->record_size;
    if (count == 0)
        return wire_refuse(wire, "a table of %s has no records", table->type->short_name);

    /* What all share goes into the first record, which is copied; then the rest is filled in. */
    char *first = memset(arena_alloc(arena, count * size), 0, size);
    for (unsigned index = 0; index < table->type->n_fields; index++) {
        const size_t length = length_of(table, message, index);
        if (length > 1 && length != count)
            return wire_refuse(wire, "%s.%s has %zu entries for %zu records",
                               table->type->short_name, table->type->fields[index].name, length,
                               count);
        if (length == 1 && !scatter(wire, table, message, index, first))
            return false;
    }
    for (size_t filled = 1; filled < count; filled *= 2)
        memcpy(first + filled * size, first, MIN(filled, count - filled) * size);
    for (unsigned index = 0; index < table->type->n_fields; index++)
        if (length_of(table, message, index) > 1 && !scatter(wire, table, message, index, first))
            return false;
    *records = (Records){first, count};
    return true;
}
