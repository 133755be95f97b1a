/* What users' code reads by name. Interning the name would take a lock that all threads share. */
#ifndef TAKT_CUSTOM_NAMES_H
#define TAKT_CUSTOM_NAMES_H

#include "kernel/signal.h"

#include <string.h>

/* An attribute, or else `priority`, `created` or `entered`. */
static inline Datum part_field(const Part *part, const char *name)
{
    for (unsigned i = 0; i < part->attribute_count; i++)
        if (strcmp(part->attributes[i].name, name) == 0)
            return part->attributes[i].value;
    if (strcmp(name, "created") == 0)
        return datum_number(time_seconds(part->created));
    if (strcmp(name, "entered") == 0)
        return datum_number(time_seconds(part->entered));
    return strcmp(name, "priority") == 0 ? datum_number(0) : DATUM_NONE;
}

#define NO_SUCH_SIGNAL "there is no signal '%s': add `signals: {%s: ACTOR.SIGNAL}` to the actor"

/* NAN if the actor reads none of that name. */
static inline double signal_by_name(const Actor *actor, const char *name)
{
    const SignalInputs *inputs = &actor->group->signals;
    for (uint32_t i = 0; i < inputs->count; i++)
        if (strcmp(inputs->items[i].name, name) == 0)
            return signal_read(actor, i);
    return NAN;
}

#endif
