/* A worker's statistics, to and from the wire. */
#include "codec.h"

typedef struct {
    ActorId actor;
    ActorFigures figures;
} NamedFigures;

_Static_assert(SHARES == 6 && EXTRA_FIGURES == 4, "takt.proto has a column for each");

static const Column actor_columns[] = {
    {MEMBER(NamedFigures, actor), .range = HOLDS_ACTOR},
    {MEMBER(NamedFigures, figures.entered)},
    {MEMBER(NamedFigures, figures.left)},
    {MEMBER(NamedFigures, figures.dropped)},
    {MEMBER(NamedFigures, figures.content)},
    {MEMBER(NamedFigures, figures.max_content)},
    {MEMBER(NamedFigures, figures.area)},
    {MEMBER(NamedFigures, figures.stay)},
    {MEMBER(NamedFigures, figures.spent[SHARE_IDLE]), .range = HOLDS_TIME},
    {MEMBER(NamedFigures, figures.spent[SHARE_BUSY]), .range = HOLDS_TIME},
    {MEMBER(NamedFigures, figures.spent[SHARE_BLOCKED]), .range = HOLDS_TIME},
    {MEMBER(NamedFigures, figures.spent[SHARE_SETUP]), .range = HOLDS_TIME},
    {MEMBER(NamedFigures, figures.spent[SHARE_DOWN]), .range = HOLDS_TIME},
    {MEMBER(NamedFigures, figures.spent[SHARE_OFF]), .range = HOLDS_TIME},
    {MEMBER(NamedFigures, figures.extra[0])},
    {MEMBER(NamedFigures, figures.extra[1])},
    {MEMBER(NamedFigures, figures.extra[2])},
    {MEMBER(NamedFigures, figures.extra[3])},
    {MEMBER(NamedFigures, figures.part_number)},
    {MEMBER(NamedFigures, figures.part_source), .range = HOLDS_ACTOR_OR_NONE},
    {MEMBER(NamedFigures, figures.state), .range = HOLDS_BELOW, .end = SHARES},
};
static const Column bucket_columns[] = {
    {MEMBER(Bucket, count)},
    {MEMBER(Bucket, largest), .range = HOLDS_TIME},
};
static const Column wait_columns[] = {
    {MEMBER(Wait, waiter), .range = HOLDS_ACTOR},
    {MEMBER(Wait, target), .range = HOLDS_ACTOR},
    {MEMBER(Wait, since), .range = HOLDS_TIME},
    {MEMBER(Wait, kind), .range = HOLDS_BELOW, .end = WAIT_FOR_TIME + 1},
};
static const Table actor_table = {&takt__wire__actor_figures__descriptor, sizeof(NamedFigures),
                                  actor_columns};
static const Table bucket_table = {&takt__wire__buckets__descriptor, sizeof(Bucket),
                                   bucket_columns};
static const Table wait_table = {&takt__wire__waits__descriptor, sizeof(Wait), wait_columns};

static Takt__Wire__Sum *pack_sum(Wire *wire, Wide sum)
{
    Takt__Wire__Sum *message = arena_message(&wire->written, &takt__wire__sum__descriptor);
    message->low = (uint64_t)sum;
    message->high = (uint64_t)(sum >> 64);
    return message;
}

static Wide unpack_sum(const Takt__Wire__Sum *message)
{
    return message ? (Wide)message->high << 64 | message->low : 0;
}

static Takt__Wire__Label *pack_label(Wire *wire, Datum label)
{
    Takt__Wire__Label *message = arena_message(&wire->written, &takt__wire__label__descriptor);
    if (label.text) {
        message->value_case = TAKT__WIRE__LABEL__VALUE_TEXT;
        message->text = (char *)label.text;
    } else if (datum_is_number(label)) {
        message->value_case = TAKT__WIRE__LABEL__VALUE_NUMBER;
        message->number = label.number;
    }
    return message;
}

static Datum unpack_label(const Takt__Wire__Label *message)
{
    if (message && message->value_case == TAKT__WIRE__LABEL__VALUE_TEXT)
        return datum_text(message->text);
    if (message && message->value_case == TAKT__WIRE__LABEL__VALUE_NUMBER)
        return datum_number(message->number);
    return DATUM_NONE;
}

void wire_pack_first_ends(Wire *wire, Records labels, Takt__Wire__Reply *reply)
{
    reply->n_labels = labels.count;
    reply->labels = ARENA_NEW(&wire->written, Takt__Wire__FirstEnd *, labels.count);
    for (size_t index = 0; index < labels.count; index++) {
        const FirstEnd *end = (const FirstEnd *)labels.items + index;
        reply->labels[index] = arena_message(&wire->written, &takt__wire__first_end__descriptor);
        reply->labels[index]->stamp = wire_pack_stamp(wire, end->stamp);
        reply->labels[index]->label = pack_label(wire, end->label);
    }
}

bool wire_unpack_first_ends(Wire *wire, const Takt__Wire__Reply *reply, Records *labels)
{
    FirstEnd *ends = ARENA_NEW(&wire->read, FirstEnd, reply->n_labels);
    *labels = (Records){ends, reply->n_labels};
    for (size_t index = 0; index < reply->n_labels; index++) {
        ends[index].label = unpack_label(reply->labels[index]->label);
        if (!wire_unpack_stamp(wire, reply->labels[index]->stamp, &ends[index].stamp))
            return false;
        if (ends[index].stamp.time == TIME_NEVER)
            return wire_refuse(wire, "a part's end has no time");
    }
    return true;
}

static Takt__Wire__PartFigures *pack_parts(Wire *wire, const PartFigures *parts)
{
    Takt__Wire__PartFigures *message =
        arena_message(&wire->written, &takt__wire__part_figures__descriptor);
    message->label = pack_label(wire, parts->label);
    message->finished = parts->finished;
    message->dropped = parts->dropped;
    message->in_system = parts->in_system;
    message->flow_time = pack_sum(wire, parts->flow_time);
    message->with_due = parts->with_due;
    message->late = parts->late;
    message->tardiness = pack_sum(wire, parts->tardiness);
    message->earliness = pack_sum(wire, parts->earliness);
    message->max_tardiness = parts->max_tardiness;
    message->first_bucket = parts->first_bucket;
    message->buckets =
        table_pack(&wire->written, &bucket_table, (Records){parts->buckets, parts->bucket_count});
    return message;
}

PackedFigures *wire_pack_figures(Wire *wire, const Figures *figures, ActorList actors)
{
    PackedFigures *message = arena_message(&wire->written, &takt__wire__figures__descriptor);
    message->since = figures->since;
    message->time = figures->time;
    message->created = figures->created;

    NamedFigures *named = ARENA_NEW(&wire->written, NamedFigures, actors.count);
    for (uint32_t index = 0; index < actors.count; index++)
        named[index] = (NamedFigures){actors.ids[index], figures->actors[actors.ids[index]]};
    message->actors = table_pack(&wire->written, &actor_table, (Records){named, actors.count});

    message->parts = pack_parts(wire, &figures->parts);
    message->n_groups = figures->groups->len;
    message->groups = ARENA_NEW(&wire->written, Takt__Wire__PartFigures *, message->n_groups);
    for (guint index = 0; index < figures->groups->len; index++)
        message->groups[index] = pack_parts(wire, figures->groups->pdata[index]);
    message->waits = table_pack(&wire->written, &wait_table, records_of(figures->waits));
    return message;
}

static bool add_parts(Wire *wire, const Takt__Wire__PartFigures *message, PartFigures *sum)
{
    Records buckets;
    if (!table_unpack(wire, &wire->read, &bucket_table, message->buckets, &buckets))
        return false;
    if (message->first_bucket + buckets.count > HISTOGRAM_BUCKETS ||
        !wire_is_time(message->max_tardiness))
        return wire_refuse(wire, "a histogram or a tardiness is out of range");
    const PartFigures parts = {
        .finished = message->finished,
        .dropped = message->dropped,
        .in_system = message->in_system,
        .flow_time = unpack_sum(message->flow_time),
        .with_due = message->with_due,
        .late = message->late,
        .tardiness = unpack_sum(message->tardiness),
        .earliness = unpack_sum(message->earliness),
        .max_tardiness = message->max_tardiness,
        .first_bucket = message->first_bucket,
        .bucket_count = (uint32_t)buckets.count,
        .buckets = (Bucket *)buckets.items,
    };
    part_figures_add(sum, &parts);
    return true;
}

bool wire_add_figures(Wire *wire, uint32_t sender, const PackedFigures *packed, Figures *sum)
{
    if (!packed->parts || !wire_is_time(packed->since) || !wire_is_time(packed->time))
        return wire_refuse(wire, "its figures are incomplete or out of range");
    Records actors, waits;
    if (!table_unpack(wire, &wire->read, &actor_table, packed->actors, &actors) ||
        !table_unpack(wire, &wire->read, &wait_table, packed->waits, &waits) ||
        !add_parts(wire, packed->parts, &sum->parts))
        return false;
    for (size_t index = 0; index < actors.count; index++) {
        const NamedFigures *named = (const NamedFigures *)actors.items + index;
        if (!wire_check_owner(wire, named->actor, sender))
            return false;
        if (named->figures.part_number > 0 && named->figures.part_source == ACTOR_NONE)
            return wire_refuse(wire, "a machine's part has no source");
        sum->actors[named->actor] = named->figures;
    }
    for (size_t index = 0; index < packed->n_groups; index++) {
        const Takt__Wire__PartFigures *group = packed->groups[index];
        if (!add_parts(wire, group, figures_group(sum, unpack_label(group->label))))
            return false;
    }
    g_array_append_vals(sum->waits, waits.items, (guint)waits.count);
    sum->since = packed->since;
    sum->time = packed->time;
    sum->created += packed->created;
    return true;
}
