/* The memory of parts, and what they carry. */
#include "kernel/internal.h"

#include "kernel/memory.h"

/* A small model has a few small blocks, and a large one whole pages. */
static size_t block_size(guint index)
{
    enum { SMALL_BLOCKS = 16, SMALL_BLOCK = 256 };
    return index < SMALL_BLOCKS ? SMALL_BLOCK : HUGE_PAGE / sizeof(Part);
}

/* Returns the first spare part. */
static SELDOM Part *add_block(Kernel *kernel)
{
    const uint64_t limit = kernel->options.part_limit;
    if (limit > 0 && kernel->part_room >= limit)
        actor_fail(kernel->running ? kernel->running : kernel_fullest_actor(kernel), FAULT_LIMIT,
                   "the memory holds no more than %" G_GUINT64_FORMAT
                   " parts, and the most of them are at '%s'. Parts come faster than they leave: "
                   "add capacity, or slow the source down",
                   limit, actor_info(kernel_fullest_actor(kernel))->name);
    const size_t size = block_size(kernel->part_blocks->len);
    Part *block = table_alloc(size * sizeof(Part));
    g_ptr_array_add(kernel->part_blocks, block);
    kernel->part_room += size;
    for (size_t i = size; i-- > 0;)
        part_free(kernel, &block[i]);
    return block;
}

/* A spare part keeps the memory for its attributes, and has no holder, members or holdings.
 * The times that only a flag makes valid are left as they are. */
Part *part_new(Kernel *kernel)
{
    Part *part = LIKELY(kernel->spare_parts) ? kernel->spare_parts : add_block(kernel);
    kernel->spare_parts = part->next;
    part->next = NULL;
    part->number = 0;
    part->created = part->entered = part->worked = 0;
    part->source = 0;
    part->step = NO_ROUTE;
    part->last_machine = ACTOR_NONE;
    part->moves = part->attribute_count = part->holding_count = 0;
    part->state = part->flags = 0;
    return part;
}

static OUT_OF_LINE void free_belongings(Kernel *kernel, Part *part)
{
    for (Part *member = part->members, *next; member; member = next) {
        next = member->next;
        part_free(kernel, member);
    }
    g_free(part->holdings);
    part->holdings = NULL;
    part->members = NULL;
}

void part_free(Kernel *kernel, Part *part)
{
    if (UNLIKELY(part->members || part->holdings))
        free_belongings(kernel, part);
    part->holder = ACTOR_NONE;
    part->next = kernel->spare_parts;
    kernel->spare_parts = part;
}

Part *part_clone(Kernel *kernel, const Part *part)
{
    Part *clone = part_new(kernel);
    const Part blank = *clone;
    *clone = *part;
    clone->next = clone->members = NULL;
    clone->attributes = blank.attributes;
    clone->attribute_room = blank.attribute_room;
    clone->holdings = g_memdup2(part->holdings, part->holding_count * sizeof(Holding));
    part_copy_attributes(clone, part);
    Part **last = &clone->members;
    for (const Part *member = part->members; member; member = member->next) {
        *last = part_clone(kernel, member);
        last = &(*last)->next;
    }
    return clone;
}

void parts_stop(Kernel *kernel)
{
    for (guint i = 0; i < kernel->part_blocks->len; i++) {
        Part *block = kernel->part_blocks->pdata[i];
        for (Part *part = block; part != block + block_size(i); part++) {
            g_free(part->attributes);
            g_free(part->holdings);
        }
    }
    g_ptr_array_unref(kernel->part_blocks);
}

void parts_visit(Kernel *kernel, void (*visit)(Kernel *kernel, const Part *part, void *context),
                 void *context)
{
    for (guint i = 0; i < kernel->part_blocks->len; i++) {
        const Part *block = kernel->part_blocks->pdata[i];
        for (const Part *part = block; part != block + block_size(i); part++)
            if (part->holder != ACTOR_NONE)
                visit(kernel, part, context);
    }
}

Datum part_attribute(const Part *part, Symbol name)
{
    for (unsigned i = 0; i < part->attribute_count; i++)
        if (part->attributes[i].name == name)
            return part->attributes[i].value;
    return DATUM_NONE;
}

static void reserve_attributes(Part *part, unsigned count)
{
    if (count <= part->attribute_room)
        return;
    part->attribute_room = (uint16_t)MAX(count, 2U * part->attribute_room);
    part->attributes = g_renew(Attribute, part->attributes, part->attribute_room);
}

bool part_set_attribute(Part *part, Symbol name, Datum value)
{
    unsigned index = 0;
    while (index < part->attribute_count && part->attributes[index].name != name)
        index++;
    if (index == PART_ATTRIBUTE_LIMIT)
        return false;
    if (index == part->attribute_count)
        reserve_attributes(part, ++part->attribute_count);
    part->attributes[index] = (Attribute){name, value};
    if (name == meaning.patience)
        part->flags |= PART_IMPATIENT;
    return true;
}

void part_copy_attributes(Part *part, const Part *from)
{
    part->flags |= from->flags & PART_IMPATIENT;
    part->attribute_count = from->attribute_count;
    reserve_attributes(part, from->attribute_count);
    for (unsigned i = 0; i < from->attribute_count; i++)
        part->attributes[i] = from->attributes[i];
}

bool part_hold(Part *part, ActorId resource, uint32_t amount)
{
    for (unsigned i = 0; i < part->holding_count; i++) {
        if (part->holdings[i].resource == resource) {
            part->holdings[i].amount += amount;
            return true;
        }
    }
    if (part->holding_count == PART_HOLDING_LIMIT)
        return false;
    part->holdings = g_renew(Holding, part->holdings, part->holding_count + 1U);
    part->holdings[part->holding_count++] = (Holding){resource, amount};
    return true;
}

uint32_t part_let_go(Part *part, ActorId resource, uint32_t amount)
{
    uint32_t given = 0;
    for (unsigned i = 0; i < part->holding_count; i++) {
        Holding *holding = &part->holdings[i];
        if (holding->resource != resource)
            continue;
        given = MIN(amount, holding->amount);
        holding->amount -= given;
        if (holding->amount == 0)
            *holding = part->holdings[--part->holding_count];
        break;
    }
    for (Part *member = part->members; member && given < amount; member = member->next)
        given += part_let_go(member, resource, amount - given);
    return given;
}
