#include "cluster/outflow.h"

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
} Merge;

struct Outflow {
    EngineOutput output;
    Merge rows, commands;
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

static void put_back(Merge *merge, Sheaf *sheaf)
{
    if (sheaf->next == sheaf->end)
        g_free(sheaf);
    else
        ranking_push(&merge->sheaves, head_stamp(sheaf).time, 0, sheaf);
}

static void merge_take(Merge *merge, Records records, Stamp released)
{
    if (records.count == 0)
        return;
    const size_t size = records.count * merge->record_size;
    Sheaf *sheaf = g_malloc(sizeof(Sheaf) + size);
    *sheaf = (Sheaf){sheaf->records, sheaf->records + size, merge->actor_offset, merge->arrivals++};
    memcpy(sheaf->records, records.items, size);
    while (sheaf->next < sheaf->end && stamp_before(head_stamp(sheaf), released))
        sheaf->next += merge->record_size;
    put_back(merge, sheaf);
}

static const Sheaf *first_sheaf(const Merge *merge)
{
    return ranking_count(&merge->sheaves) > 0 ? ranking_first(&merge->sheaves)->item : NULL;
}

static void merge_release(Outflow *outflow, Merge *merge)
{
    char *buffer = (char *)&outflow->buffer;
    size_t count = 0;
    while (first_sheaf(merge) && stamp_before(head_stamp(first_sheaf(merge)), outflow->released)) {
        Sheaf *sheaf = ranking_pop(&merge->sheaves);
        const Sheaf *rival = first_sheaf(merge);
        const Stamp end =
            rival ? stamp_min(head_stamp(rival), outflow->released) : outflow->released;
        do {
            memcpy(buffer + count * merge->record_size, sheaf->next, merge->record_size);
            sheaf->next += merge->record_size;
            if (++count == RECORDS_AT_A_TIME) {
                merge->hand_on(&outflow->output, buffer, count);
                count = 0;
            }
        } while (sheaf->next < sheaf->end && stamp_before(head_stamp(sheaf), end));
        put_back(merge, sheaf);
    }
    if (count > 0)
        merge->hand_on(&outflow->output, buffer, count);
}

static void merge_clear(Merge *merge)
{
    while (first_sheaf(merge))
        g_free(ranking_pop(&merge->sheaves));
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

Outflow *outflow_new(const EngineOutput *output)
{
    const Ranking sheaves = {.before = sheaf_before};
    Outflow *outflow = g_new0(Outflow, 1);
    outflow->output = *output;
    outflow->rows = (Merge){sizeof(TraceRow), offsetof(TraceRow, actor), hand_on_rows, sheaves, 0};
    outflow->commands =
        (Merge){sizeof(Command), offsetof(Command, actor), hand_on_commands, sheaves, 0};
    outflow->outcomes_seen = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return outflow;
}

void outflow_free(Outflow *outflow)
{
    if (!outflow)
        return;
    outflow_restart(outflow);
    ranking_free(&outflow->rows.sheaves);
    ranking_free(&outflow->commands.sheaves);
    g_hash_table_unref(outflow->outcomes_seen);
    g_free(outflow);
}

static bool is_new(Outflow *outflow, const Outcome *outcome)
{
    gpointer source = GUINT_TO_POINTER(outcome->source);
    GArray *seen = g_hash_table_lookup(outflow->outcomes_seen, source);
    if (!seen) {
        seen = g_array_new(FALSE, TRUE, sizeof(bool));
        g_hash_table_insert(outflow->outcomes_seen, source, seen);
    }
    if (outcome->number >= seen->len)
        g_array_set_size(seen, (guint)outcome->number + 1);
    bool *flag = &g_array_index(seen, bool, outcome->number);
    const bool was_seen = *flag;
    *flag = true;
    return !was_seen;
}

void outflow_take(Outflow *outflow, const Reply *reply)
{
    merge_take(&outflow->rows, reply->rows, outflow->released);
    merge_take(&outflow->commands, reply->commands, outflow->released);
    const Outcome *outcomes = reply->outcomes.items;
    for (size_t index = 0; index < reply->outcomes.count && outflow->output.outcomes; index++)
        if (is_new(outflow, &outcomes[index]))
            outflow->output.outcomes(outflow->output.context, &outcomes[index], 1);
}

void outflow_release(Outflow *outflow, Stamp end)
{
    if (!stamp_before(outflow->released, end))
        return;
    outflow->released = end;
    merge_release(outflow, &outflow->commands);
    merge_release(outflow, &outflow->rows);
}

void outflow_restart(Outflow *outflow)
{
    merge_clear(&outflow->rows);
    merge_clear(&outflow->commands);
}
