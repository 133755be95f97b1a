/* What every script sees of the simulation: parts, signals and the units of time. */
#include "flow/custom/sandbox.h"
#include "kernel/signal.h"

#include <string.h>

void sandbox_push_datum(lua_State *lua, Datum datum)
{
    if (!datum_is_number(datum))
        lua_pushstring(lua, datum.text);
    else if (fabs(datum.number) < 0x1p53 && datum.number == floor(datum.number))
        lua_pushinteger(lua, (lua_Integer)datum.number); /* so that it reads as 3, not 3.0 */
    else
        lua_pushnumber(lua, datum.number);
}

Datum sandbox_check_datum(lua_State *lua, int index, const char *what)
{
    const int type = lua_type(lua, index);
    if (type == LUA_TBOOLEAN)
        return datum_number(lua_toboolean(lua, index));
    if (type == LUA_TNUMBER) {
        if (isnan(lua_tonumber(lua, index)))
            luaL_error(lua, "%s is not a number, as after 0/0", what);
        return datum_number(lua_tonumber(lua, index));
    }
    if (type != LUA_TSTRING)
        luaL_error(lua, "%s is %s%s, but must be a number or a text", what,
                   type == LUA_TNIL ? "" : "a ", luaL_typename(lua, index));
    size_t length = 0;
    const char *text = lua_tolstring(lua, index, &length);
    if (!g_utf8_validate_len(text, length, NULL))
        luaL_error(lua, "%s is a text that is not UTF-8", what);
    return datum_text(text);
}

ScriptPart *sandbox_push_part(lua_State *lua, ScriptPart part)
{
    ScriptPart *pushed = lua_newuserdatauv(lua, sizeof *pushed, 0);
    *pushed = part;
    luaL_setmetatable(lua, SCRIPT_PART);
    return pushed;
}

/* Only for metamethods, which no script can reach to call them with something else. */
static Part *own_part(lua_State *lua)
{
    const ScriptPart *handle = lua_touserdata(lua, 1);
    if (!handle->part)
        luaL_error(lua, "this part is no longer here");
    return handle->part;
}

static int part_id(lua_State *lua)
{
    const Part *part = own_part(lua);
    lua_pushfstring(lua, "%s:%I", actor_model(sandbox_of(lua)->actor)->actors[part->source].name,
                    (lua_Integer)part->number);
    return 1;
}

static int part_read(lua_State *lua)
{
    const Part *part = own_part(lua);
    const char *name = luaL_checkstring(lua, 2);
    /* Interning the name would take a lock that all threads share. */
    for (unsigned i = 0; i < part->attribute_count; i++) {
        if (strcmp(part->attributes[i].name, name) == 0) {
            sandbox_push_datum(lua, part->attributes[i].value);
            return 1;
        }
    }
    if (strcmp(name, "id") == 0)
        return part_id(lua);
    if (strcmp(name, "priority") == 0)
        lua_pushinteger(lua, 0);
    else if (strcmp(name, "created") == 0)
        lua_pushnumber(lua, time_seconds(part->created));
    else if (strcmp(name, "entered") == 0)
        lua_pushnumber(lua, time_seconds(part->entered));
    else
        lua_pushnil(lua);
    return 1;
}

static int part_write(lua_State *lua)
{
    Part *part = own_part(lua);
    if (!((const ScriptPart *)lua_touserdata(lua, 1))->owner)
        return luaL_error(lua, "the part can only be read here");
    luaL_checktype(lua, 2, LUA_TSTRING);
    Symbol name = sandbox_check_datum(lua, 2, "the attribute's name").text;
    if (!part_set_attribute(part, name, sandbox_check_datum(lua, 3, "the attribute's value")))
        return luaL_error(lua, "a part has %d attributes at most", PART_ATTRIBUTE_LIMIT);
    return 0;
}

static int read_signal(lua_State *lua)
{
    const Actor *actor = sandbox_of(lua)->actor;
    const SignalInputs *inputs = &actor->group->signals;
    const char *name = luaL_checkstring(lua, 2);
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (strcmp(inputs->items[i].name, name) == 0) {
            sandbox_push_datum(lua, datum_number(signal_read(actor, i)));
            return 1;
        }
    }
    return luaL_error(
        lua, "there is no signal '%s': add `signals: {%s: ACTOR.SIGNAL}` to the actor", name, name);
}

void sandbox_open_world(lua_State *lua)
{
    static const luaL_Reg part[] = {
        {"__index", part_read}, {"__newindex", part_write}, {"__tostring", part_id}, {NULL, NULL}};
    luaL_newmetatable(lua, SCRIPT_PART);
    luaL_setfuncs(lua, part, 0);
    lua_pop(lua, 1);

    lua_newuserdatauv(lua, 0, 0);
    luaL_newmetatable(lua, "signals");
    lua_pushcfunction(lua, read_signal);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, "signals");

    static const struct {
        const char *name;
        lua_Integer seconds;
    } units[] = {{"minute", 60}, {"hour", 3600}, {"day", 86400}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        lua_pushinteger(lua, units[i].seconds);
        lua_setglobal(lua, units[i].name);
    }
}
