/* Letters and their parts, to and from bundles. */
#include "codec.h"

#include <string.h>

/* Its pointers mean nothing. */
typedef struct {
    Part part;
    uint32_t member_count;
} FlatPart;

typedef struct {
    uint32_t name, text;
    double number;
} FlatAttribute;

static const Column letter_columns[] = {
    STAMP_COLUMNS(Letter, stamp),
    STAMP_COLUMNS(Letter, effect),
    {MEMBER(Letter, to), .range = HOLDS_ACTOR},
    {MEMBER(Letter, from), .range = HOLDS_ACTOR},
    {MEMBER(Letter, payload)},
    {MEMBER(Letter, time), .range = HOLDS_TIME},
    {MEMBER(Letter, entry)},
    {MEMBER(Letter, port)},
    {MEMBER(Letter, kind), .range = HOLDS_BELOW, .end = EVENT_REPORT},
    {MEMBER(Letter, flags)},
};
static const Column part_columns[] = {
    {MEMBER(FlatPart, part.number)},
    {MEMBER(FlatPart, part.source), .range = HOLDS_ACTOR},
    {MEMBER(FlatPart, part.created), .range = HOLDS_TIME},
    {MEMBER(FlatPart, part.entered), .range = HOLDS_TIME},
    {MEMBER(FlatPart, part.step), .range = HOLDS_STEP},
    {MEMBER(FlatPart, part.last_machine), .range = HOLDS_ACTOR_OR_NONE},
    {MEMBER(FlatPart, part.moves)},
    {MEMBER(FlatPart, part.state), .range = HOLDS_BELOW, .end = PART_DONE + 1},
    {MEMBER(FlatPart, part.flags)},
    {MEMBER(FlatPart, part.worked), .range = HOLDS_TIME},
    {MEMBER(FlatPart, part.started), .range = HOLDS_TIME},
    {MEMBER(FlatPart, part.remaining), .range = HOLDS_TIME},
    {MEMBER(FlatPart, part.queued), .range = HOLDS_TIME},
    {MEMBER(FlatPart, part.attribute_count), .range = HOLDS_BELOW, .end = PART_ATTRIBUTE_LIMIT + 1},
    {MEMBER(FlatPart, part.holding_count), .range = HOLDS_BELOW, .end = PART_HOLDING_LIMIT + 1},
    {MEMBER(FlatPart, member_count)},
};
static const Column attribute_columns[] = {
    {MEMBER(FlatAttribute, name)},
    {MEMBER(FlatAttribute, text)},
    {MEMBER(FlatAttribute, number)},
};
static const Column holding_columns[] = {
    {MEMBER(Holding, resource), .range = HOLDS_ACTOR},
    {MEMBER(Holding, amount)},
};
static const Table letter_table = {&takt__wire__letters__descriptor, sizeof(Letter),
                                   letter_columns};
static const Table part_table = {&takt__wire__parts__descriptor, sizeof(FlatPart), part_columns};
static const Table attribute_table = {&takt__wire__attributes__descriptor, sizeof(FlatAttribute),
                                      attribute_columns};
static const Table holding_table = {&takt__wire__holdings__descriptor, sizeof(Holding),
                                    holding_columns};

/* The bundle that is being written. */
typedef struct Packing {
    FlatPart *parts;
    size_t part_count, part_room;
    GArray *attributes, *holdings;
    GPtrArray *texts;
    GHashTable *text_numbers;
    uint32_t *letters_for; /* by worker; all 0 between two uses */
} Packing;

static Packing *packing_of(Wire *wire)
{
    if (!wire->packing) {
        wire->packing = g_new(Packing, 1);
        *wire->packing = (Packing){
            .attributes = g_array_new(FALSE, FALSE, sizeof(FlatAttribute)),
            .holdings = g_array_new(FALSE, FALSE, sizeof(Holding)),
            .texts = g_ptr_array_new(),
            .text_numbers = g_hash_table_new(NULL, NULL),
            .letters_for = g_new0(uint32_t, wire->placement->worker_count),
        };
    }
    return wire->packing;
}

void wire_free_packing(Wire *wire)
{
    Packing *packing = wire->packing;
    if (!packing)
        return;
    g_free(packing->parts);
    g_array_unref(packing->attributes);
    g_array_unref(packing->holdings);
    g_ptr_array_unref(packing->texts);
    g_hash_table_unref(packing->text_numbers);
    g_free(packing->letters_for);
    g_free(packing);
}

static uint32_t text_number(Packing *packing, Symbol text)
{
    if (!text)
        return 0;
    const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(packing->text_numbers, text));
    if (known > 0)
        return known;
    g_ptr_array_add(packing->texts, (gpointer)text);
    g_hash_table_insert(packing->text_numbers, (gpointer)text,
                        GUINT_TO_POINTER(packing->texts->len));
    return packing->texts->len;
}

static void flatten(Packing *packing, const Part *part)
{
    if (packing->part_count == packing->part_room) {
        packing->part_room = 2 * packing->part_room + 1;
        packing->parts = g_renew(FlatPart, packing->parts, packing->part_room);
    }
    const size_t place = packing->part_count++;
    packing->parts[place] = (FlatPart){*part, 0};
    for (unsigned index = 0; index < part->attribute_count; index++) {
        const Attribute *attribute = &part->attributes[index];
        const uint32_t name = text_number(packing, attribute->name);
        const FlatAttribute entry = {name, text_number(packing, attribute->value.text),
                                     attribute->value.number};
        g_array_append_val(packing->attributes, entry);
    }
    if (part->holding_count > 0)
        g_array_append_vals(packing->holdings, part->holdings, part->holding_count);
    for (const Part *member = part->members; member; member = member->next) {
        packing->parts[place].member_count++;
        flatten(packing, member);
    }
}

/* Fills in a bundle whose `worker` and `count` are set. */
static void pack_bundle(Wire *wire, Kernel *kernel, Letter *letters, Bundle *bundle)
{
    Packing *packing = wire->packing;
    bundle->first = bundle->effect = STAMP_NEVER;
    for (Letter *letter = letters; letter < letters + bundle->count; letter++) {
        if (stamp_before(letter->stamp, bundle->first))
            bundle->first = letter->stamp;
        if (stamp_before(letter->effect, bundle->effect))
            bundle->effect = letter->effect;
        if (event_has_part(letter->kind)) {
            flatten(packing, letter->payload.part);
            part_free(kernel, letter->payload.part);
            letter->payload.count = 0;
        }
    }
    Takt__Wire__Mail mail = TAKT__WIRE__MAIL__INIT;
    mail.letters = table_pack(&wire->scratch, &letter_table, (Records){letters, bundle->count});
    mail.parts =
        table_pack(&wire->scratch, &part_table, (Records){packing->parts, packing->part_count});
    mail.attributes = table_pack(&wire->scratch, &attribute_table, records_of(packing->attributes));
    mail.holdings = table_pack(&wire->scratch, &holding_table, records_of(packing->holdings));
    mail.n_texts = packing->texts->len;
    mail.texts = (char **)packing->texts->pdata;
    const ProtobufCBinaryData packed = arena_pack(&wire->written, &mail.base);
    bundle->mail = packed.data;
    bundle->size = packed.len;

    packing->part_count = packing->attributes->len = packing->holdings->len = 0;
    if (packing->texts->len > 0) {
        g_ptr_array_set_size(packing->texts, 0);
        g_hash_table_remove_all(packing->text_numbers);
    }
}

/* A stable counting sort into the order of the bundles. */
static Letter *sort_by_bundle(Wire *wire, const GArray *letters, const Bundle *bundles,
                              size_t bundle_count)
{
    uint32_t *place = wire->packing->letters_for;
    uint32_t start = 0;
    for (size_t index = 0; index < bundle_count; index++) {
        place[bundles[index].worker] = start;
        start += bundles[index].count;
    }
    Letter *sorted = ARENA_NEW(&wire->scratch, Letter, letters->len);
    for (guint index = 0; index < letters->len; index++) {
        const Letter *letter = &g_array_index(letters, Letter, index);
        sorted[place[wire->placement->worker_of[letter->to]]++] = *letter;
    }
    return sorted;
}

void wire_pack_letters(Wire *wire, Kernel *kernel, GArray *letters, GArray *bundles)
{
    uint32_t *letters_for = packing_of(wire)->letters_for;
    const uint32_t *worker_of = wire->placement->worker_of;
    const guint known = bundles->len;
    for (guint index = 0; index < letters->len; index++) {
        const uint32_t worker = worker_of[g_array_index(letters, Letter, index).to];
        if (letters_for[worker]++ == 0)
            g_array_append_vals(bundles, &(Bundle){.worker = worker}, 1);
    }
    const size_t count = bundles->len - known;
    if (count == 0)
        return;
    Bundle *added = &g_array_index(bundles, Bundle, known);
    for (size_t index = 0; index < count; index++)
        added[index].count = letters_for[added[index].worker];

    arena_clear(&wire->scratch);
    Letter *next = count > 1 ? sort_by_bundle(wire, letters, added, count) : (void *)letters->data;
    for (size_t index = 0; index < count; index++) {
        letters_for[added[index].worker] = 0;
        pack_bundle(wire, kernel, next, &added[index]);
        next += added[index].count;
    }
    letters->len = 0;
}

/* The bundle that is being read. Each list shrinks from the front. */
typedef struct {
    Wire *wire;
    Kernel *kernel;
    Records parts, attributes, holdings;
    Symbol *texts; /* the first is NULL */
    size_t text_count;
} Unpacking;

/* NULL if there are not that many. */
static const void *take(Records *records, size_t count, size_t size)
{
    if (count > records->count)
        return NULL;
    const char *taken = records->items;
    *records = (Records){taken + count * size, records->count - count};
    return taken;
}

static bool restore_attributes(Unpacking *from, Part *part, unsigned count)
{
    const FlatAttribute *flat = take(&from->attributes, count, sizeof *flat);
    if (!flat)
        return false;
    for (const FlatAttribute *end = flat + count; flat < end; flat++) {
        if (flat->name == 0 || flat->name > from->text_count || flat->text > from->text_count)
            return false;
        const Datum value = {flat->text ? NAN : flat->number, from->texts[flat->text]};
        part_set_attribute(part, from->texts[flat->name], value);
    }
    return true;
}

static bool restore_holdings(Unpacking *from, Part *part, unsigned count)
{
    const Holding *holdings = take(&from->holdings, count, sizeof *holdings);
    for (unsigned index = 0; holdings && index < count; index++)
        part_hold(part, holdings[index].resource, holdings[index].amount);
    return holdings != NULL;
}

static void restore_fields(Part *part, const Part *flat)
{
    part->number = flat->number;
    part->source = flat->source;
    part->created = flat->created;
    part->entered = flat->entered;
    part->step = flat->step;
    part->last_machine = flat->last_machine;
    part->moves = flat->moves;
    part->state = flat->state;
    part->flags = flat->flags;
    part->worked = flat->worked;
    part->started = flat->started;
    part->remaining = flat->remaining;
    part->queued = flat->queued;
}

/* NULL if the tables do not fit together. */
static Part *restore_part(Unpacking *from, unsigned depth)
{
    const FlatPart *flat = take(&from->parts, 1, sizeof *flat);
    if (!flat || depth > PART_NESTING_LIMIT ||
        (flat->part.step != NO_ROUTE && flat->part.step >= from->wire->model->step_count))
        return NULL;
    Part *part = part_new(from->kernel);
    restore_fields(part, &flat->part);
    const unsigned attributes = flat->part.attribute_count, holdings = flat->part.holding_count;
    bool fits = (attributes == 0 || restore_attributes(from, part, attributes)) &&
                (holdings == 0 || restore_holdings(from, part, holdings));
    Part **end = &part->members;
    for (uint32_t index = 0; fits && index < flat->member_count; index++) {
        *end = restore_part(from, depth + 1);
        fits = *end != NULL;
        if (fits) {
            end = &(*end)->next;
            *end = NULL;
        }
    }
    if (fits)
        return part;
    part_free(from->kernel, part);
    return NULL;
}

/* Whether the slot, way or input that it names is there at its receiver. */
static bool fits_receiver(const Model *model, const Letter *letter)
{
    const ActorInfo *from = &model->actors[letter->from], *to = &model->actors[letter->to];
    switch (letter->kind) {
    case EVENT_MACHINE_FREE:
    case EVENT_MACHINE_STOPPED:
    case EVENT_PROGRESS:
    case EVENT_PART_BACK:
    case EVENT_LINK_ENDED:
        return from->determiner == letter->to && from->machine_slot == letter->entry;
    case EVENT_ASSIGN_PART: {
        const uint32_t step = letter->payload.part->step;
        return to->determiner == letter->from &&
               (step == NO_ROUTE || (letter->port < model->steps[step].ways &&
                                     letter->port < model->step_count - step));
    }
    case EVENT_BREAK_LINK:
        return to->determiner == letter->from;
    case EVENT_SIGNAL:
        return letter->entry < to->group->signals.count;
    default:
        return letter->kind >= EVENT_PART;
    }
}

static bool check_letter(Wire *wire, const Bundle *bundle, const Letter *letter, uint32_t receiver)
{
    if (stamp_before(letter->stamp, bundle->first) || stamp_before(letter->effect, bundle->effect))
        return wire_refuse(wire, "a letter is earlier than its bundle says");
    if (letter->stamp.time == TIME_NEVER)
        return wire_refuse(wire, "a letter has no time");
    return wire_check_owner(wire, letter->from, bundle->worker) &&
           wire_check_owner(wire, letter->to, receiver);
}

static bool deliver_letter(Unpacking *from, Letter *letter)
{
    const bool has_part = event_has_part(letter->kind);
    if (has_part) {
        letter->payload.part = restore_part(from, 0);
        if (!letter->payload.part)
            return wire_refuse(from->wire, "its parts do not match their counts");
    }
    const bool fits = fits_receiver(from->wire->model, letter);
    if (fits && kernel_deliver(from->kernel, letter))
        return true;
    if (has_part)
        part_free(from->kernel, letter->payload.part);
    return wire_refuse(from->wire, "a letter for %s %s", from->wire->model->actors[letter->to].name,
                       fits ? "is stamped in its past" : "does not fit the model");
}

bool wire_deliver(Wire *wire, const Bundle *bundle, Kernel *kernel, uint32_t receiver)
{
    arena_clear(&wire->scratch);
    const Takt__Wire__Mail *mail =
        arena_unpack(&wire->scratch, &takt__wire__mail__descriptor, bundle->mail, bundle->size);
    if (!mail)
        return wire_refuse(wire, "a bundle does not hold mail");
    Records letters;
    Unpacking from = {.wire = wire, .kernel = kernel, .text_count = mail->n_texts};
    if (!table_unpack(wire, &wire->scratch, &letter_table, mail->letters, &letters) ||
        !table_unpack(wire, &wire->scratch, &part_table, mail->parts, &from.parts) ||
        !table_unpack(wire, &wire->scratch, &attribute_table, mail->attributes, &from.attributes) ||
        !table_unpack(wire, &wire->scratch, &holding_table, mail->holdings, &from.holdings))
        return false;
    if (letters.count != bundle->count)
        return wire_refuse(wire, "a bundle of %u letters holds %zu", bundle->count, letters.count);
    from.texts = ARENA_NEW(&wire->scratch, Symbol, mail->n_texts + 1);
    from.texts[0] = NULL;
    for (size_t index = 0; index < mail->n_texts; index++)
        from.texts[index + 1] = symbol_of(mail->texts[index]);

    for (size_t index = 0; index < letters.count; index++) {
        Letter *letter = (Letter *)letters.items + index;
        if (!check_letter(wire, bundle, letter, receiver) || !deliver_letter(&from, letter))
            return false;
    }
    return from.parts.count + from.attributes.count + from.holdings.count == 0 ||
           wire_refuse(wire, "it has parts or attributes that belong to no letter");
}
