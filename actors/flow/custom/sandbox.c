#include "flow/custom/sandbox.h"

enum { STEPS_PER_HOOK = 1000, BYTES_PER_STEP = 128 };

static void *allocate(void *context, void *block, size_t old_size, size_t size)
{
    Sandbox *sandbox = context;
    const size_t had = block ? old_size : 0;
    if (size > had && size - had > ((size_t)SANDBOX_MEGABYTES << 20) - sandbox->bytes)
        return NULL;
    /* One instruction can copy a text of any length. */
    if (!block && old_size == LUA_TSTRING)
        sandbox->steps_left -= (int64_t)(size / BYTES_PER_STEP);
    sandbox->bytes += size - had;
    return g_realloc(block, size);
}

void sandbox_charge(lua_State *lua, int64_t steps)
{
    Sandbox *sandbox = sandbox_of(lua);
    if (steps <= sandbox->steps_left) {
        sandbox->steps_left -= steps;
        return;
    }
    sandbox->steps_left = -1;
    lua_pushfstring(lua, "the script does not end: it was stopped after %d million steps",
                    SANDBOX_MILLION_STEPS);
    lua_error(lua);
}

static void count_steps(lua_State *lua, G_GNUC_UNUSED lua_Debug *place)
{
    sandbox_charge(lua, STEPS_PER_HOOK);
}

void sandbox_replace(lua_State *lua, const char *library, const luaL_Reg *functions)
{
    lua_getglobal(lua, library);
    for (; functions->name; functions++) {
        if (!functions->func) {
            lua_pushnil(lua);
        } else {
            lua_getfield(lua, -1, functions->name);
            lua_pushcclosure(lua, functions->func, 1);
        }
        lua_setfield(lua, -2, functions->name);
    }
    lua_pop(lua, 1);
}

int sandbox_call_replaced(lua_State *lua)
{
    /* A direct call keeps the function's name in its messages. */
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

Sandbox *sandbox_of_actor(Actor *actor)
{
    if (actor->script)
        return actor->script;
    Sandbox *sandbox = g_new0(Sandbox, 1);
    sandbox->actor = actor;
    sandbox->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    lua_State *lua = sandbox->state = lua_newstate(allocate, sandbox);
    *(Sandbox **)lua_getextraspace(lua) = sandbox;
    sandbox_open_base(lua);
    sandbox_open_patterns(lua);
    sandbox_open_tables(lua);
    sandbox_open_numbers(lua);
    sandbox_open_world(lua);
    sandbox->thread = lua_newthread(lua);
    lua_sethook(sandbox->thread, count_steps, LUA_MASKCOUNT, STEPS_PER_HOOK);
    actor->script = sandbox;
    return sandbox;
}

void sandbox_free(Sandbox *sandbox)
{
    lua_close(sandbox->state);
    freelocale(sandbox->locale);
    g_free(sandbox);
}

/* The line that the innermost Lua function had reached, or 1. */
static unsigned line_reached(lua_State *lua)
{
    lua_Debug place;
    for (int level = 0; lua_getstack(lua, level, &place); level++)
        if (lua_getinfo(lua, "l", &place) && place.currentline > 0)
            return (unsigned)place.currentline;
    return 1;
}

static void report_error(Sandbox *sandbox, const Script *script, int status)
{
    lua_State *lua = sandbox->thread;
    unsigned line = line_reached(lua);
    const char *message =
        lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "an error that is not a text";
    char *cause = g_utf8_make_valid(sandbox_split_message(script, message, &line), -1);
    if (status == LUA_ERRMEM)
        actor_fail(sandbox->actor, FAULT_MODEL, "%s:%u: the script needs more than %d MB",
                   script->file, line, SANDBOX_MEGABYTES);
    else
        actor_fail(sandbox->actor, FAULT_MODEL, "%s:%u: %.1000s", script->file, line, cause);
    g_free(cause);
}

bool sandbox_run(Sandbox *sandbox, const Script *script, uint64_t *stream, lua_CFunction body,
                 void *context)
{
    if (sandbox->failed)
        return false;
    lua_State *lua = sandbox->thread;
    sandbox->stream = stream;
    sandbox->steps_left = INT64_C(1000000) * SANDBOX_MILLION_STEPS;
    lua_pushcfunction(lua, body);
    lua_pushlightuserdata(lua, context);
    /* Lua compares texts and writes numbers as the locale says. */
    locale_t outer = uselocale(sandbox->locale);
    int results = 0;
    const int status = lua_resume(lua, NULL, 1, &results);
    uselocale(outer);
    if (status != LUA_OK) {
        sandbox->failed = true;
        report_error(sandbox, script, status);
        return false;
    }
    lua_pop(lua, results);
    return true;
}
