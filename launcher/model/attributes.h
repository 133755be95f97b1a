/* Which attributes a model reads and sets. That gives the columns of an order list their spelling,
 * and shows up a misspelt name, which a run would take for a part without that attribute. */
#ifndef TAKT_ATTRIBUTES_H
#define TAKT_ATTRIBUTES_H

#include "kernel/datum.h"
#include "model/node.h"

typedef struct AttributeUses AttributeUses;

typedef enum {
    ATTRIBUTE_MENTIONED = 1 << 0, /* by a script or its parameters, so it may be read */
    ATTRIBUTE_READ = 1 << 1,
    ATTRIBUTE_TIMED = 1 << 2, /* read as a duration */
    ATTRIBUTE_SET = 1 << 3,
} AttributeUse;

AttributeUses *attribute_uses_new(void);
void attribute_uses_free(AttributeUses *uses);

void attribute_note(AttributeUses *uses, Symbol name, unsigned use, Place place);
bool attribute_is(const AttributeUses *uses, Symbol name, unsigned any_of);

/* The name that is read or mentioned and folds to `folded` (see spelling_fold), or NULL. */
Symbol attribute_spelling(const AttributeUses *uses, const char *folded);

/* For a model in which nothing but its files can set an attribute. */
bool attribute_uses_check(const AttributeUses *uses, GError **error);

#endif
