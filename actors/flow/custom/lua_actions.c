/* Actions in a Lua script: the global functions of those names. */
#include "flow/custom/lua_api.h"

typedef struct {
    int functions[ACTIONS]; /* references in the registry */
} Program;

typedef struct {
    const ActionCall *call;
    bool answer;
} Invocation;

static bool run(Custom *custom, lua_CFunction body, void *context)
{
    const bool done = sandbox_run(sandbox_of_actor(&custom->actor), custom->settings->script,
                                  &custom->stream, body, context);
    custom->failed |= !done;
    return done;
}

static void set_clock(lua_State *lua)
{
    lua_pushnumber(lua, takt_now(&lua_custom(lua)->user));
    lua_setglobal(lua, "now");
}

static int load(lua_State *lua)
{
    Custom *custom = lua_custom(lua);
    Program *program = custom->program;
    lua_api_open(lua);
    set_clock(lua);
    sandbox_load(lua, custom->settings->script, false);
    lua_call(lua, 0, 0);
    bool any = false;
    for (int action = 0; action < ACTIONS; action++) {
        any |= custom->defines[action] = lua_getglobal(lua, action_names[action]) == LUA_TFUNCTION;
        program->functions[action] = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    if (!any)
        luaL_error(lua, "the script defines no action, such as a global `function setup()`");
    return 0;
}

static void open_script(Custom *custom)
{
    custom->program = g_new0(Program, 1);
    run(custom, load, NULL);
}

/* A part keeps one handle for its stay, so that it can be compared and be a key. */
static void push_part(lua_State *lua, Held *held)
{
    if (!held) {
        lua_pushnil(lua);
    } else if (held->reference) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, held->reference);
    } else {
        sandbox_push_part(lua, (ScriptPart){&held->part, held->handle});
        lua_pushvalue(lua, -1);
        held->reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
}

static void release_part(Custom *custom, Held *held)
{
    lua_State *lua = sandbox_of_actor(&custom->actor)->state;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, held->reference);
    ((ScriptPart *)lua_touserdata(lua, -1))->part = NULL;
    lua_pop(lua, 1);
    luaL_unref(lua, LUA_REGISTRYINDEX, held->reference);
}

static void push_arguments(lua_State *lua, const ActionCall *call)
{
    if (call->action == ACTION_SIGNAL) {
        lua_pushstring(lua, call->text);
        sandbox_push_datum(lua, datum_number(call->number));
        return;
    }
    if (call->storage)
        lua_pushinteger(lua, call->storage);
    else
        lua_pushnil(lua);
    push_part(lua, call->held);
    if (!call->place.type) {
        lua_pushstring(lua, *call->text ? call->text : NULL);
        if (call->action == ACTION_ITERATE)
            lua_pushinteger(lua, (lua_Integer)call->number);
        return;
    }
    lua_createtable(lua, 0, 2);
    lua_pushstring(lua, place_names[call->place.type]);
    lua_setfield(lua, -2, "type");
    lua_pushinteger(lua, call->place.index);
    lua_setfield(lua, -2, "index");
}

static int invoke(lua_State *lua)
{
    Invocation *invocation = lua_touserdata(lua, 1);
    const Action action = invocation->call->action;
    const Program *program = lua_custom(lua)->program;
    set_clock(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, program->functions[action]);
    push_arguments(lua, invocation->call);
    lua_call(lua, lua_gettop(lua) - 2, 1);
    /* An `iterate` that returns nothing goes on, but a `test_entry` that does has refused. */
    invocation->answer = lua_toboolean(lua, -1) || (action == ACTION_ITERATE && lua_isnil(lua, -1));
    return 0;
}

static bool call_script(Custom *custom, const ActionCall *call)
{
    Invocation invocation = {call, false};
    return run(custom, invoke, &invocation) && invocation.answer;
}

static void close_script(Custom *custom)
{
    g_free(custom->program);
}

const Language lua_language = {
    .open = open_script, .call = call_script, .release = release_part, .close = close_script};
