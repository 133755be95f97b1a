/* {lua: ...} values. */
#include "flow/custom/sandbox.h"
#include "kernel/script.h"

#include <string.h>

typedef struct {
    const Script *expression;
    Part *part;
    Datum result;
} Evaluation;

/* Their addresses are keys in the registry. */
static const char environment_key, part_key;

static int read_global(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 2);
    if (lua_getglobal(lua, name) == LUA_TNIL)
        return luaL_error(lua, "'%s' is unknown: an attribute is part.%s, and a signal signals.%s",
                          name, name, name);
    return 1;
}

static int refuse_global(lua_State *lua)
{
    return luaL_error(lua, "a value keeps nothing from one part to the next: write `local %s`",
                      luaL_checkstring(lua, 2));
}

static void push_environment(lua_State *lua)
{
    static const luaL_Reg access[] = {
        {"__index", read_global}, {"__newindex", refuse_global}, {NULL, NULL}};
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &environment_key) != LUA_TNIL)
        return;
    lua_pop(lua, 1);
    lua_newuserdatauv(lua, 0, 0);
    lua_newtable(lua);
    luaL_setfuncs(lua, access, 0);
    lua_setmetatable(lua, -2);
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &environment_key);
}

static void push_compiled(lua_State *lua, const Script *expression)
{
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, expression) != LUA_TNIL)
        return;
    lua_pop(lua, 1);
    sandbox_load(lua, expression, true);
    push_environment(lua);
    lua_setupvalue(lua, -2, 1);
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, expression);
}

/* All evaluations share one handle, so that none allocates. */
static ScriptPart *push_handle(lua_State *lua)
{
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &part_key) == LUA_TNIL) {
        lua_pop(lua, 1);
        sandbox_push_part(lua, (ScriptPart){0});
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, &part_key);
    }
    return lua_touserdata(lua, -1);
}

static int evaluate(lua_State *lua)
{
    Evaluation *evaluation = lua_touserdata(lua, 1);
    push_compiled(lua, evaluation->expression);
    ScriptPart *handle = push_handle(lua);
    handle->part = &evaluation->part;
    if (!evaluation->part) {
        lua_pop(lua, 1);
        lua_pushnil(lua);
    }
    lua_pushnumber(lua, time_seconds(actor_now(sandbox_of(lua)->actor)));
    lua_call(lua, 2, 1);
    handle->part = NULL;
    evaluation->result = sandbox_check_datum(lua, -1, "the result");
    return 0;
}

Datum script_evaluate(Actor *actor, const Script *expression, const Part *part, uint64_t *stream)
{
    Evaluation evaluation = {expression, (Part *)part, DATUM_NONE};
    sandbox_run(sandbox_of_actor(actor), expression, stream, evaluate, &evaluation);
    return evaluation.result;
}

bool script_varies(const Script *script)
{
    /* The last four can reach the others without naming them. */
    static const char *const words[] = {"now", "signals", "random", "_G", "_ENV", "...", "math["};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strstr(script->text, words[i]))
            return true;
    return false;
}

void script_stop(Actor *actor)
{
    if (actor->script)
        sandbox_free(actor->script);
    actor->script = NULL;
}
