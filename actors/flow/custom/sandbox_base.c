/* Lua's base and string libraries, without files, addresses or any sight of the collector. */
#include "flow/custom/sandbox.h"

#include <lualib.h>
#include <string.h>

/* Running out of steps or memory ends the run, whatever the script does to catch it. */
static bool call_protected(lua_State *lua, int function)
{
    const int status = lua_pcall(lua, lua_gettop(lua) - function, LUA_MULTRET, 0);
    if (status == LUA_ERRMEM)
        lua_error(lua);
    sandbox_charge(lua, 0);
    luaL_checkstack(lua, 2, NULL);
    lua_pushboolean(lua, status == LUA_OK);
    lua_insert(lua, function);
    return status == LUA_OK;
}

static int protected_call(lua_State *lua)
{
    luaL_checkany(lua, 1);
    call_protected(lua, 1);
    return lua_gettop(lua);
}

/* The handler runs after unwinding. Lua would run it inside the hook, where no steps count. */
static int protected_call_with_handler(lua_State *lua)
{
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_pushvalue(lua, 1);
    lua_copy(lua, 2, 1);
    lua_replace(lua, 2);
    if (!call_protected(lua, 2)) {
        lua_pushvalue(lua, 1);
        lua_insert(lua, -2);
        lua_call(lua, 1, 1);
    }
    return lua_gettop(lua) - 1;
}

/* Replaces a value that Lua would show as an address by the name of its type. */
static void hide_address(lua_State *lua, int index)
{
    if (lua_type(lua, index) < LUA_TTABLE)
        return;
    if (luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL) {
        lua_pop(lua, 1);
        return;
    }
    lua_pushstring(lua, luaL_typename(lua, index));
    lua_replace(lua, index);
}

static int to_string(lua_State *lua)
{
    hide_address(lua, 1);
    return sandbox_call_replaced(lua);
}

static int format(lua_State *lua)
{
    size_t length = 0;
    const char *pattern = luaL_checklstring(lua, 1, &length);
    for (size_t i = 0; i < length; i++) {
        if (pattern[i] != '%')
            continue;
        i += 1 + strspn(pattern + i + 1, "-+ #0123456789.");
        luaL_argcheck(lua, pattern[i] != 'p', 1, "a script cannot see addresses");
    }
    for (int i = lua_gettop(lua); i > 1; i--)
        hide_address(lua, i);
    return sandbox_call_replaced(lua);
}

static int repeat(lua_State *lua)
{
    sandbox_charge(lua, MAX(luaL_checkinteger(lua, 2), 0) / 8);
    return sandbox_call_replaced(lua);
}

static int print(lua_State *lua)
{
    const int count = lua_gettop(lua);
    lua_pushliteral(lua, "");
    for (int i = 1; i <= count; i++) {
        hide_address(lua, i);
        lua_pushliteral(lua, " ");
        luaL_tolstring(lua, i, NULL);
        lua_concat(lua, 3);
    }
    sandbox_charge(lua, 1000);
    char *text = g_utf8_make_valid(lua_tostring(lua, -1), -1);
    for (char *at = text; *at; at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            memset(at, ' ', (size_t)(g_utf8_next_char(at) - at));
    const Actor *actor = sandbox_of(lua)->actor;
    g_printerr("%s at %.15g s:%s\n", actor_info(actor)->name, time_seconds(actor_now(actor)), text);
    g_free(text);
    return 0;
}

/* The table gets a copy of the metamethods, so that it cannot be made weak later. */
static int set_metatable(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argexpected(lua, lua_isnil(lua, 2) || lua_istable(lua, 2), 2, "nil or table");
    lua_settop(lua, 2);
    if (lua_istable(lua, 2)) {
        lua_newtable(lua);
        for (lua_pushnil(lua); lua_next(lua, 2); lua_pop(lua, 1)) {
            const char *name = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
            luaL_argcheck(lua, strcmp(name, "__gc") != 0 && strcmp(name, "__mode") != 0, 2,
                          "a script cannot use __gc or __mode");
            if (g_str_has_prefix(name, "__")) {
                lua_pushvalue(lua, -1);
                lua_setfield(lua, 3, name);
            }
        }
        lua_pushvalue(lua, 2);
        lua_setfield(lua, 3, "__metatable");
    }
    lua_setmetatable(lua, 1);
    lua_settop(lua, 1);
    return 1;
}

static int get_metatable(lua_State *lua)
{
    luaL_checkany(lua, 1);
    if (luaL_getmetafield(lua, 1, "__metatable") == LUA_TNIL)
        lua_pushnil(lua);
    return 1;
}

void sandbox_open_base(lua_State *lua)
{
    static const luaL_Reg base[] = {
        {"collectgarbage", NULL},
        {"dofile", NULL},
        {"getmetatable", get_metatable},
        {"load", NULL},
        {"loadfile", NULL},
        {"pcall", protected_call},
        {"print", print},
        {"setmetatable", set_metatable},
        {"tostring", to_string},
        {"warn", NULL},
        {"xpcall", protected_call_with_handler},
        {NULL, NULL},
    };
    static const luaL_Reg string[] = {
        {"dump", NULL}, {"format", format}, {"rep", repeat}, {NULL, NULL}};
    luaL_requiref(lua, LUA_GNAME, luaopen_base, true);
    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, true);
    luaL_requiref(lua, LUA_UTF8LIBNAME, luaopen_utf8, true);
    lua_pop(lua, 3);
    sandbox_replace(lua, LUA_GNAME, base);
    sandbox_replace(lua, LUA_STRLIBNAME, string);
}
