/* What pictures show of a model: the arrows between the entries under `actors:`, and which actors
 * get a place. */
#ifndef TAKT_DIAGRAM_H
#define TAKT_DIAGRAM_H

#include "kernel/model.h"

typedef enum {
    ARROW_PARTS,
    ARROW_PARTS_BOTH_WAYS,
    ARROW_CONTROL,
    ARROW_RESOURCE, /* from the resource to one that asks for it */
    ARROW_SIGNAL,
    ARROW_KINDS
} ArrowKind;

extern const char *const arrow_names[ARROW_KINDS];

typedef struct {
    uint32_t from, to; /* in Model.groups */
    ArrowKind kind;
} Arrow;

/* Sorted, and each once. The caller frees the array of Arrow. */
GArray *diagram_arrows(const Model *model);

/* Up to `limit` actors whose type has all of `traits`, in name order. If there are more, each group
 * gives its first members in turn, but `wanted` is among them. The caller frees the array. */
GArray *diagram_pick(const Model *model, unsigned traits, uint32_t limit, ActorId wanted);

uint32_t diagram_count_machines(const Model *model);

/* Whether parts wait at its members, as opposed to being worked on or passing through. A source
 * counts only with a backlog, which shows in the `most` parts that a member has held. */
bool diagram_is_queue(const Group *group, uint64_t most);

#endif
