/* What the kernel and the loader need from Lua. Each actor has a state of its own, made when it is
 * first used. */
#ifndef TAKT_SCRIPT_H
#define TAKT_SCRIPT_H

#include "kernel/value.h"

/* Compiles without running. Returns NULL, or the cause, which the caller frees, and its line in the
 * script's file. */
char *script_check(const Script *script, bool is_expression, unsigned *line);

/* Whether an expression may give another result for the same part later: it reads the time, a
 * signal or a random number. */
bool script_varies(const Script *script);

/* An error fails the actor and gives DATUM_NONE. `part` may be NULL. Random numbers come from
 * `stream`. */
Datum script_evaluate(Actor *actor, const Script *expression, const Part *part, uint64_t *stream);

/* Frees Actor.script. */
void script_stop(Actor *actor);

#endif
