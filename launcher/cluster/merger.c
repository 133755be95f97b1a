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
    Ranking outcomes; /* by the time at which they ended */
    int64_t outcomes_taken;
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

static void drop_all(Ranking *ranking)
{
    while (ranking_count(ranking) > 0)
        g_free(ranking_pop(ranking));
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
    return merger;
}

void merger_free(Merger *merger)
{
    if (!merger)
        return;
    merger_restart(merger);
    ranking_free(&merger->rows.sheaves);
    ranking_free(&merger->commands.sheaves);
    ranking_free(&merger->outcomes);
    g_free(merger);
}

void merger_take(Merger *merger, const Reply *reply)
{
    stream_take(&merger->rows, reply->rows, merger->released);
    stream_take(&merger->commands, reply->commands, merger->released);
    for (size_t index = 0; index < reply->outcomes.count; index++) {
        const Outcome *outcome = (const Outcome *)reply->outcomes.items + index;
        if (outcome->ended >= merger->released.time)
            ranking_push(&merger->outcomes, outcome->ended, merger->outcomes_taken++,
                         g_memdup2(outcome, sizeof *outcome));
    }
}

void merger_release_outcomes(Merger *merger, Time last)
{
    while (ranking_count(&merger->outcomes) > 0 && ranking_first(&merger->outcomes)->key <= last) {
        g_autofree Outcome *outcome = ranking_pop(&merger->outcomes);
        if (merger->output.outcomes)
            merger->output.outcomes(merger->output.context, outcome, 1);
    }
}

void merger_release(Merger *merger, Stamp end)
{
    if (!stamp_before(merger->released, end))
        return;
    merger->released = end;
    stream_release(merger, &merger->commands);
    stream_release(merger, &merger->rows);
    merger_release_outcomes(merger, end.time - 1);
}

void merger_restart(Merger *merger)
{
    drop_all(&merger->rows.sheaves);
    drop_all(&merger->commands.sheaves);
    drop_all(&merger->outcomes);
}
