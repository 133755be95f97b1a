/* The Lua state of one actor. Nothing that a script can see depends on the process that it runs in,
 * and it can take only so much time and memory. */
#ifndef TAKT_SANDBOX_H
#define TAKT_SANDBOX_H

#include "kernel/actor.h"

#include <lauxlib.h>
#include <locale.h>
#include <lua.h>

enum { SANDBOX_MEGABYTES = 256, SANDBOX_MILLION_STEPS = 50 };

typedef struct {
    lua_State *state;
    lua_State *thread; /* code runs here, because a thread keeps its stack after any error */
    Actor *actor;
    uint64_t *stream; /* for random numbers, during a run */
    locale_t locale;
    size_t bytes;
    int64_t steps_left;
    bool failed;
} Sandbox;

/* Actor.script, made if need be. */
Sandbox *sandbox_of_actor(Actor *actor);
void sandbox_free(Sandbox *sandbox);

static inline Sandbox *sandbox_of(lua_State *lua)
{
    return *(Sandbox **)lua_getextraspace(lua);
}

/* Calls `body` with `context` as its argument. An error fails the actor, with the line in `script`.
 * Then this and every later run gives false. */
bool sandbox_run(Sandbox *sandbox, const Script *script, uint64_t *stream, lua_CFunction body,
                 void *context);

/* Counts work that is done outside the interpreter, and raises an error once it is too much. */
void sandbox_charge(lua_State *lua, int64_t steps);

/* Pushes the compiled text, or raises an error. An expression takes `part` and `now`. */
void sandbox_load(lua_State *lua, const Script *script, bool is_expression);

/* Takes the place off the front of Lua's message. `line` is then a line of the script's file. */
const char *sandbox_split_message(const Script *script, const char *message, unsigned *line);

/* Each adds to the globals, in this order. */
void sandbox_open_base(lua_State *lua);
void sandbox_open_patterns(lua_State *lua);
void sandbox_open_tables(lua_State *lua);
void sandbox_open_numbers(lua_State *lua);
void sandbox_open_world(lua_State *lua);

/* Puts functions into a global table. Each gets the one that it replaces as its upvalue. */
void sandbox_replace(lua_State *lua, const char *library, const luaL_Reg *functions);
/* In such a function: passes the whole stack on to the one that it replaced. */
int sandbox_call_replaced(lua_State *lua);

/* A part, as a script sees it. */
typedef struct {
    Part *const *part; /* NULL once it is out of the script's reach */
    uint64_t serial;   /* its handle in a custom actor, or 0 */
} ScriptPart;

#define SCRIPT_PART "part"

ScriptPart *sandbox_push_part(lua_State *lua, ScriptPart part);
void sandbox_push_datum(lua_State *lua, Datum datum);
/* Raises an error, which begins with `what`, unless this is a number, a text or a boolean. */
Datum sandbox_check_datum(lua_State *lua, int index, const char *what);

#endif
