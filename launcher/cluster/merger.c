#include "cluster/merger.h"

#include "kernel/ranking.h"

#include <stdalign.h>
#include <string.h>

enum { RECORDS_AT_A_TIME = 1024 };

/* The rows or commands of one reply, which are in order. Each begins with its stamp. */
typedef struct {
    const char *next, *end;
    size_t actor_offset;
    uint64_t arrival;
    alignas(Stamp) char records[];
} Sheaf;

typedef struct {
    size_t record_size, actor_offset;
    void (*hand_on)(const EngineOutput *output, const void *records, size_t count);
    Ranking sheaves;
    uint64_t arrivals;
} Stream;

struct Merger {
    EngineOutput output;
    Stream rows, commands;
    Stamp released;
    GHashTable *outcomes_seen; /* by source: a GArray with a bool for each order */
    union {
        TraceRow rows[RECORDS_AT_A_TIME];
        Command commands[RECORDS_AT_A_TIME];
    } buffer;
};

static Stamp head_stamp(const Sheaf *sheaf)
{
    return *(const Stamp *)sheaf->next;
}

static bool sheaf_before(const void *a, const void *b)
{
    const Sheaf *left = a, *right = b;
    const ActorId left_actor = *(const ActorId *)(left->next + left->actor_offset);
    const ActorId right_actor = *(const ActorId *)(right->next + right->actor_offset);
    if (left_actor == right_actor && stamp_equal(head_stamp(left), head_stamp(right)))
        return left->arrival < right->arrival;
    return record_before(head_stamp(left), left_actor, head_stamp(right), right_actor);
}

static void put_back(Stream *stream, Sheaf *sheaf)
{
    if (sheaf->next == sheaf->end)
        g_free(sheaf);
    else
        ranking_push(&stream->sheaves, head_stamp(sheaf).time, 0, sheaf);
}

static void stream_take(Stream *stream, Records records, Stamp released)
{
    if (records.count == 0)
        return;
    const size_t size = records.count * stream->record_size;
    Sheaf *sheaf = g_malloc(sizeof(Sheaf) + size);
    *sheaf =
        (Sheaf){sheaf->records, sheaf->records + size, stream->actor_offset, stream->arrivals++};
    memcpy(sheaf->records, records.items, size);
    while (sheaf->next < sheaf->end && stamp_before(head_stamp(sheaf), released))
        sheaf->next += stream->record_size;
    put_back(stream, sheaf);
}

static const Sheaf *first_sheaf(const Stream *stream)
{
    return ranking_count(&stream->sheaves) > 0 ? ranking_first(&stream->sheaves)->item : NULL;
}

static void stream_release(Merger *merger, Stream *stream)
{
    char *buffer = (char *)&merger->buffer;
    size_t count = 0;
    while (first_sheaf(stream) && stamp_before(head_stamp(first_sheaf(stream)), merger->released)) {
        Sheaf *sheaf = ranking_pop(&stream->sheaves);
        const Sheaf *rival = first_sheaf(stream);
        const Stamp end = rival ? stamp_min(head_stamp(rival), merger->released) : merger->released;
        do {
            memcpy(buffer + count * stream->record_size, sheaf->next, stream->record_size);
            sheaf->next += stream->record_size;
            if (++count == RECORDS_AT_A_TIME) {
                stream->hand_on(&merger->output, buffer, count);
                count = 0;
            }
        } while (sheaf->next < sheaf->end && stamp_before(head_stamp(sheaf), end));
        put_back(stream, sheaf);
    }
    if (count > 0)
        stream->hand_on(&merger->output, buffer, count);
}

static void stream_clear(Stream *stream)
{
    while (first_sheaf(stream))
        g_free(ranking_pop(&stream->sheaves));
}

static void hand_on_rows(const EngineOutput *output, const void *rows, size_t count)
{
    if (output->rows)
        output->rows(output->context, rows, count);
}

static void hand_on_commands(const EngineOutput *output, const void *commands, size_t count)
{
    if (output->commands)
        output->commands(output->context, commands, count);
}

Merger *merger_new(const EngineOutput *output)
{
    const Ranking sheaves = {.before = sheaf_before};
    Merger *merger = g_new0(Merger, 1);
    merger->output = *output;
    merger->rows = (Stream){sizeof(TraceRow), offsetof(TraceRow, actor), hand_on_rows, sheaves, 0};
    merger->commands =
        (Stream){sizeof(Command), offsetof(Command, actor), hand_on_commands, sheaves, 0};
    merger->outcomes_seen = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return merger;
}

void merger_free(Merger *merger)
{
    if (!merger)
        return;
    merger_restart(merger);
    ranking_free(&merger->rows.sheaves);
    ranking_free(&merger->commands.sheaves);
    g_hash_table_unref(merger->outcomes_seen);
    g_free(merger);
}

static bool is_new(Merger *merger, const Outcome *outcome)
{
    gpointer source = GUINT_TO_POINTER(outcome->source);
    GArray *seen = g_hash_table_lookup(merger->outcomes_seen, source);
    if (!seen) {
        seen = g_array_new(FALSE, TRUE, sizeof(bool));
        g_hash_table_insert(merger->outcomes_seen, source, seen);
    }
    if (outcome->number >= seen->len)
        g_array_set_size(seen, (guint)outcome->number + 1);
    bool *flag = &g_array_index(seen, bool, outcome->number);
    const bool was_seen = *flag;
    *flag = true;
    return !was_seen;
}

void merger_take(Merger *merger, const Reply *reply)
{
    stream_take(&merger->rows, reply->rows, merger->released);
    stream_take(&merger->commands, reply->commands, merger->released);
    const Outcome *outcomes = reply->outcomes.items;
    for (size_t index = 0; index < reply->outcomes.count && merger->output.outcomes; index++)
        if (is_new(merger, &outcomes[index]))
            merger->output.outcomes(merger->output.context, &outcomes[index], 1);
}

void merger_release(Merger *merger, Stamp end)
{
    if (!stamp_before(merger->released, end))
        return;
    merger->released = end;
    stream_release(merger, &merger->commands);
    stream_release(merger, &merger->rows);
}

void merger_restart(Merger *merger)
{
    stream_clear(&merger->rows);
    stream_clear(&merger->commands);
}
