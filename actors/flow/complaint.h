/* The fault of a part whose attribute is not what a block needs. */
#ifndef TAKT_COMPLAINT_H
#define TAKT_COMPLAINT_H

#include "kernel/actor.h"

/* `wanted` completes "it must be ...". */
void fail_on_attribute(Actor *actor, const Part *part, Symbol attribute, const char *wanted);

#endif
