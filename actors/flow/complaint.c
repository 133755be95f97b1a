#include "flow/complaint.h"

void fail_on_attribute(Actor *actor, const Part *part, Symbol attribute, const char *wanted)
{
    const Datum found = part_attribute(part, attribute);
    g_autofree char *text = datum_format(found);
    if (datum_is_none(found))
        actor_fail(actor, FAULT_MODEL,
                   "the part " PART_FORMAT " has no attribute '%s'; it must be %s",
                   PART_ID(actor, part), attribute, wanted);
    else
        actor_fail(actor, FAULT_MODEL,
                   "the attribute '%s' of the part " PART_FORMAT " is '%s'; it must be %s",
                   attribute, PART_ID(actor, part), text, wanted);
}
