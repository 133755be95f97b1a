/* Writes the trace as CSV, as the rows come. */
#ifndef TAKT_TRACE_H
#define TAKT_TRACE_H

#include "report/outputs.h"
#include "run/observer.h"

typedef struct TraceWriter TraceWriter;

/* `stream` is one of `outputs`. */
TraceWriter *trace_writer_new(const Model *model, const Outputs *outputs, FILE *stream);
void trace_writer_free(TraceWriter *writer);

Observer *trace_writer_observer(TraceWriter *writer);

bool trace_writer_has_rows(const TraceWriter *writer);
/* Whether the run stopped at a fault of the model, so that the trace shows what led to it. */
bool trace_writer_saw_fault(const TraceWriter *writer);

#endif
