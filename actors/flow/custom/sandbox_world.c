/* What every script sees of the simulation: parts, signals and the units of time. */
#include "flow/custom/names.h"
#include "flow/custom/sandbox.h"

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
    g_assert(handle->part); /* luaL_error does not return */
    return *handle->part;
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
    const Datum field = part_field(part, name);
    if (datum_is_none(field) && strcmp(name, "id") == 0)
        return part_id(lua);
    sandbox_push_datum(lua, field);
    return 1;
}

static int part_write(lua_State *lua)
{
    return luaL_error(lua, "a value can only read the part: change it with `set`");
}

static int read_signal(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 2);
    const double value = signal_by_name(sandbox_of(lua)->actor, name);
    if (isnan(value))
        return luaL_error(lua, NO_SUCH_SIGNAL, name, name);
    sandbox_push_datum(lua, datum_number(value));
    return 1;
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
