#include "report/trace.h"

#include "text.h"

/* Texts are copied in blocks of this size, which compiles to one move and may run past the end. */
enum { BLOCK = 16 };
enum { BUFFER_SIZE = 1 << 17 };

/* A cell in TraceWriter.cells, with the comma before it. */
typedef struct {
    uint32_t start, length;
} Cell;

struct TraceWriter {
    Observer observer;
    const Outputs *outputs;
    FILE *stream;
    bool saw_fault;

    GString *cells;
    Cell events[TRACE_EVENTS];
    Cell *actors;

    Time time; /* most rows repeat the time of the row before */
    char time_text[TEXT_EXACT_SIZE];
    size_t time_length;

    char *buffer; /* BUFFER_SIZE bytes, and room for one more row */
    char *end;
};

static Cell add_cell(GString *cells, const char *text)
{
    const size_t start = cells->len;
    g_string_append_c(cells, ',');
    text_append_cell(cells, text);
    return (Cell){(uint32_t)start, (uint32_t)(cells->len - start)};
}

static inline char *put_cell(char *at, const char *cells, Cell cell)
{
    for (uint32_t done = 0; done < cell.length; done += BLOCK)
        memcpy(at + done, cells + cell.start + done, BLOCK);
    return at + cell.length;
}

static inline char *put_part(char *at, const char *cells, Cell source, uint64_t number)
{
    const bool quoted = cells[source.start + 1] == '"';
    at = put_cell(at, cells, source) - quoted;
    *at++ = ':';
    at = text_put_whole(at, number);
    *at = '"';
    return at + quoted;
}

static void flush(TraceWriter *writer)
{
    (void)fwrite(writer->buffer, 1, (size_t)(writer->end - writer->buffer), writer->stream);
    writer->end = writer->buffer;
    if (!writer->observer.error)
        outputs_check(writer->outputs, &writer->observer.error);
}

static inline void put_row(TraceWriter *writer, const TraceRow *row)
{
    if (row->stamp.time != writer->time) {
        writer->time = row->stamp.time;
        writer->time_length =
            (size_t)(text_put_time(writer->time_text, writer->time) - writer->time_text);
    }
    const char *cells = writer->cells->str;
    char *at = memcpy(writer->end, writer->time_text, sizeof writer->time_text);
    at = put_cell(at + writer->time_length, cells, writer->actors[row->actor]);
    at = put_cell(at, cells, writer->events[row->event]);
    if (row->part_number)
        at = put_part(at, cells, writer->actors[row->part_source], row->part_number);
    else
        *at++ = ',';
    if (row->peer != ACTOR_NONE)
        at = put_cell(at, cells, writer->actors[row->peer]);
    else
        *at++ = ',';
    *at++ = '\n';
    writer->end = at;
}

static void write_rows(Observer *observer, const TraceRow *rows, size_t count)
{
    TraceWriter *writer = (TraceWriter *)observer;
    for (const TraceRow *row = rows; row < rows + count; row++) {
        if (row->event != TRACE_STATE)
            put_row(writer, row);
        if (writer->end >= writer->buffer + BUFFER_SIZE)
            flush(writer);
    }
}

/* So that whoever reads a pipe keeps up with a paced run. */
static void tick(Observer *observer, Engine *engine, const Figures *figures)
{
    (void)engine;
    (void)figures;
    TraceWriter *writer = (TraceWriter *)observer;
    flush(writer);
    (void)fflush(writer->stream);
}

static void finish(Observer *observer, Engine *engine, const Figures *figures)
{
    ((TraceWriter *)observer)->saw_fault = !figures && engine_faulted(engine);
    if (!observer->error)
        tick(observer, engine, figures);
}

TraceWriter *trace_writer_new(const Model *model, const Outputs *outputs, FILE *stream)
{
    TraceWriter *writer = g_new(TraceWriter, 1);
    *writer = (TraceWriter){
        .observer = {.trace = TRACE_PARTS, .rows = write_rows, .tick = tick, .finish = finish},
        .outputs = outputs,
        .stream = stream,
        .cells = g_string_new(NULL),
        .actors = g_new(Cell, model->actor_count),
        .time = TIME_NEVER,
    };
    size_t longest = BLOCK;
    for (int event = 0; event < TRACE_EVENTS; event++)
        writer->events[event] = add_cell(writer->cells, trace_event_names[event]);
    for (ActorId id = 0; id < model->actor_count; id++) {
        const char *name = model->actors[id].name;
        /* -5 is a number by itself, but a formula in the id of a part, -5:1. */
        g_autofree char *defused =
            *name == '-' || *name == '+' ? g_strconcat("'", name, NULL) : NULL;
        writer->actors[id] = add_cell(writer->cells, defused ? defused : name);
        longest = MAX(longest, writer->actors[id].length);
    }
    g_string_append_printf(writer->cells, "%*s", BLOCK, "");
    writer->buffer = g_malloc(BUFFER_SIZE + 4 * (longest + TEXT_EXACT_SIZE));
    writer->end = g_stpcpy(writer->buffer, "time,actor,event,part,peer\n");
    return writer;
}

void trace_writer_free(TraceWriter *writer)
{
    g_clear_error(&writer->observer.error);
    g_string_free(writer->cells, true);
    g_free(writer->actors);
    g_free(writer->buffer);
    g_free(writer);
}

Observer *trace_writer_observer(TraceWriter *writer)
{
    return &writer->observer;
}

bool trace_writer_has_rows(const TraceWriter *writer)
{
    return writer->time != TIME_NEVER;
}

bool trace_writer_saw_fault(const TraceWriter *writer)
{
    return writer->saw_fault;
}
