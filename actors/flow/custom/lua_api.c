#include "flow/custom/lua_api.h"

#include <string.h>

static const char *const kinds[] = {"any",     "forward", "generate", "timer",
                                    "iterate", "destroy", NULL};

static TaktActor *user(lua_State *lua)
{
    return &lua_custom(lua)->user;
}

/* Turns a misuse into an error of Lua's, which has a line. */
static int finish(lua_State *lua, int results)
{
    Custom *custom = lua_custom(lua);
    if (custom->failed)
        sandbox_charge(lua, INT64_MAX);
    if (!custom->misuse)
        return results;
    lua_pushstring(lua, custom->misuse);
    g_free(g_steal_pointer(&custom->misuse));
    return lua_error(lua);
}

static int give(lua_State *lua, lua_Integer result)
{
    lua_pushinteger(lua, result);
    return finish(lua, 1);
}

/* Of the table that is argument 1, or NULL. A key that is no text counts as "". */
static const char *first_unknown_key(lua_State *lua, const char *const *fields)
{
    const char *unknown = NULL;
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
        if (!g_strv_contains(fields, key) && (!unknown || strcmp(key, unknown) < 0))
            unknown = key;
    }
    return unknown;
}

/* Argument 1 is a table with no other keys than these, so that a slip is not passed over. */
static void check_fields(lua_State *lua, const char *const *fields)
{
    lua_settop(lua, 1);
    const char *unknown = lua_istable(lua, 1) ? first_unknown_key(lua, fields) : "";
    if (!unknown)
        return;
    lua_pushfstring(lua, *unknown ? "'%s' is unknown here" : "each value needs a name", unknown);
    for (size_t i = 0; fields[i]; i++)
        lua_pushfstring(lua, i ? ", %s" : ": write {NAME = VALUE, ...}, with %s", fields[i]);
    lua_concat(lua, lua_gettop(lua) - 1);
    lua_error(lua);
}

/* Whether the field is given. It stays on the stack, so that a text remains valid. */
static bool has_field(lua_State *lua, const char *name, int type)
{
    const int found = lua_getfield(lua, 1, name);
    if (found != LUA_TNIL && found != type)
        luaL_error(lua, "`%s` must be a %s, not a %s", name,
                   type == LUA_TUSERDATA ? "part" : lua_typename(lua, type),
                   luaL_typename(lua, -1));
    return found != LUA_TNIL;
}

static int check_int(lua_State *lua, int index, const char *name)
{
    int is_whole = 0;
    const lua_Integer number = lua_tointegerx(lua, index, &is_whole);
    if (!is_whole || number < INT_MIN || number > INT_MAX)
        luaL_error(lua, "`%s` must be a whole number", name);
    return (int)number;
}

/* 0 if it is not given. */
static int index_field(lua_State *lua, const char *name)
{
    if (!has_field(lua, name, LUA_TNUMBER))
        return 0;
    const int index = check_int(lua, -1, name);
    if (index == 0)
        luaL_error(lua, "`%s` counts from 1", name);
    return index;
}

static const char *text_field(lua_State *lua, const char *name)
{
    return has_field(lua, name, LUA_TSTRING) ? lua_tostring(lua, -1) : NULL;
}

static int word_field(lua_State *lua, const char *name, const char *const *words)
{
    const char *word = text_field(lua, name);
    for (int i = 0; word && words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return word ? luaL_error(lua, "there is no %s '%s'", name, word) : 0;
}

static TaktPlan read_plan(lua_State *lua)
{
    TaktPlan plan = {.storage = index_field(lua, "storage"), .tag = text_field(lua, "tag")};
    if (has_field(lua, "part", LUA_TUSERDATA))
        plan.part = ((ScriptPart *)luaL_checkudata(lua, -1, SCRIPT_PART))->serial;
    if (has_field(lua, "delay", LUA_TNUMBER))
        plan.delay = lua_tonumber(lua, -1);
    if (has_field(lua, "priority", LUA_TNUMBER))
        plan.priority = check_int(lua, -1, "priority");
    const int storage = index_field(lua, "to_storage");
    const int output = index_field(lua, "to_output");
    if (storage && output)
        luaL_error(lua, "give `to_storage` or `to_output`, not both");
    if (storage || output)
        plan.to = storage ? (TaktPlace){TAKT_STORAGE, storage} : (TaktPlace){TAKT_OUTPUT, output};
    return plan;
}

static int schedule(lua_State *lua)
{
    static const char *const fields[] = {"part",  "storage",  "to_storage", "to_output",
                                         "delay", "priority", "tag",        NULL};
    check_fields(lua, fields);
    const TaktEventKind kind = (TaktEventKind)lua_tointeger(lua, lua_upvalueindex(1));
    return give(lua, (lua_Integer)takt_schedule(user(lua), kind, read_plan(lua)));
}

static int cancel(lua_State *lua)
{
    lua_pushboolean(lua, takt_cancel(user(lua), (TaktEvent)luaL_checkinteger(lua, 1)));
    return finish(lua, 1);
}

static int cancel_all(lua_State *lua)
{
    static const char *const fields[] = {"kind",      "part", "storage", "to_storage",
                                         "to_output", "tag",  NULL};
    check_fields(lua, fields);
    const TaktEventKind kind = (TaktEventKind)word_field(lua, "kind", kinds);
    return give(lua, takt_cancel_all(user(lua), kind, read_plan(lua)));
}

static int add_storage(lua_State *lua)
{
    static const char *const fields[] = {"capacity", "order", "by", NULL};
    static const char *const orders[] = {"fifo",      "lifo",       "priority",
                                         "ascending", "descending", NULL};
    if (lua_isnone(lua, 1))
        lua_newtable(lua);
    check_fields(lua, fields);
    int64_t capacity = TAKT_UNLIMITED;
    if (has_field(lua, "capacity", LUA_TNUMBER) && lua_tonumber(lua, -1) != HUGE_VAL)
        capacity = check_int(lua, -1, "capacity");
    const TaktOrder order = (TaktOrder)word_field(lua, "order", orders);
    return give(lua, takt_add_storage(user(lua), capacity, order, text_field(lua, "by")));
}

static int connect_input(lua_State *lua)
{
    const int input = check_int(lua, 1, "input");
    takt_connect(user(lua), input, check_int(lua, 2, "storage"));
    return finish(lua, 0);
}

static int count(lua_State *lua)
{
    return give(lua, takt_count(user(lua), check_int(lua, 1, "storage")));
}

static int write_signal(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    takt_write_signal(user(lua), name,
                      lua_isboolean(lua, 2) ? lua_toboolean(lua, 2) : luaL_checknumber(lua, 2));
    return finish(lua, 0);
}

static int write_part(lua_State *lua)
{
    const ScriptPart *part = lua_touserdata(lua, 1);
    if (!part->serial)
        return sandbox_call_replaced(lua);
    luaL_checktype(lua, 2, LUA_TSTRING);
    const Datum value = sandbox_check_datum(lua, 3, "the attribute's value");
    custom_api.set(user(lua), part->serial, lua_tostring(lua, 2),
                   (TaktValue){value.number, value.text});
    return finish(lua, 0);
}

static void open_parameters(lua_State *lua)
{
    const Parameters *parameters = &lua_custom(lua)->settings->parameters;
    lua_newtable(lua);
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Parameter *parameter = &parameters->items[i];
        if (parameter->is_list)
            lua_newtable(lua);
        for (uint32_t item = 0; item < parameter->count; item++) {
            sandbox_push_datum(lua, parameter->values[item]);
            if (parameter->is_list)
                lua_rawseti(lua, -2, item + 1);
        }
        lua_setfield(lua, -2, parameter->name);
    }
    lua_setglobal(lua, "parameters");
}

void lua_api_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"add_storage", add_storage},
        {"cancel", cancel},
        {"cancel_all", cancel_all},
        {"connect", connect_input},
        {"count", count},
        {"write_signal", write_signal},
        {NULL, NULL},
    };
    lua_newtable(lua);
    luaL_setfuncs(lua, functions, 0);
    for (int kind = TAKT_FORWARD; kinds[kind]; kind++) {
        lua_pushinteger(lua, kind);
        lua_pushcclosure(lua, schedule, 1);
        lua_setfield(lua, -2, kinds[kind]);
    }
    lua_pushstring(lua, takt_name(user(lua)));
    lua_setfield(lua, -2, "name");
    lua_pushinteger(lua, takt_places(user(lua), TAKT_INPUT));
    lua_setfield(lua, -2, "inputs");
    lua_pushinteger(lua, takt_places(user(lua), TAKT_OUTPUT));
    lua_setfield(lua, -2, "outputs");
    lua_setglobal(lua, "takt");
    open_parameters(lua);

    luaL_getmetatable(lua, SCRIPT_PART);
    lua_getfield(lua, -1, "__newindex");
    lua_pushcclosure(lua, write_part, 1);
    lua_setfield(lua, -2, "__newindex");
    lua_pop(lua, 1);
}
