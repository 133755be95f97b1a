/* The values of `group_by` that parts have ended with, over all kernels of a run, and the stamp at
 * which they pass GROUP_BY_LIMIT. */
#ifndef TAKT_LABEL_COUNT_H
#define TAKT_LABEL_COUNT_H

#include "wire.h"

typedef struct LabelCount LabelCount;

/* The caller frees its text. */
Fault label_fault(const Model *model, Stamp stamp);

LabelCount *label_count_new(const Model *model);
void label_count_free(LabelCount *count);

/* Takes a kernel's FirstEnd records. Returns that kernel's fault, which may be FAULT_NONE, or else
 * its own if the limit is passed earlier. Records that come later can make that earlier still. */
const Fault *label_count_add(LabelCount *count, Records labels, const Fault *fault);

#endif
