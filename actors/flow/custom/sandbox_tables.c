/* What Lua leaves to the hash seed, the clock or addresses: the order of keys, the length of a
 * table with holes, and the order of equal items after sorting. Here the contents alone decide. */
#include "flow/custom/sandbox.h"

#include <lualib.h>

static bool has_item(lua_State *lua, int table, lua_Integer index)
{
    const bool has = lua_rawgeti(lua, table, index) != LUA_TNIL;
    lua_pop(lua, 1);
    return has;
}

static lua_Integer raw_length(lua_State *lua, int table)
{
    lua_Integer present = 0;
    lua_Integer absent = 1;
    while (absent < LUA_MAXINTEGER / 2 && has_item(lua, table, absent)) {
        present = absent;
        absent *= 2;
    }
    while (absent - present > 1) {
        const lua_Integer middle = present + (absent - present) / 2;
        *(has_item(lua, table, middle) ? &present : &absent) = middle;
    }
    return present;
}

static lua_Integer length(lua_State *lua, int index)
{
    if (luaL_getmetafield(lua, index, "__len") != LUA_TNIL)
        lua_pop(lua, 1);
    else if (lua_istable(lua, index))
        return raw_length(lua, index);
    else if (lua_type(lua, index) != LUA_TSTRING)
        luaL_error(lua, "attempt to get length of a %s value", luaL_typename(lua, index));
    return luaL_len(lua, index);
}

/* `#x`, as sandbox_load.c writes it. */
static int length_operator(lua_State *lua)
{
    if (!lua_isboolean(lua, 1) || lua_toboolean(lua, 1))
        return luaL_error(lua, "attempt to perform arithmetic on a boolean value");
    lua_pushinteger(lua, length(lua, 2));
    return 1;
}

static int rawlen(lua_State *lua)
{
    if (!lua_istable(lua, 1))
        return sandbox_call_replaced(lua);
    lua_pushinteger(lua, raw_length(lua, 1));
    return 1;
}

static lua_Integer list_length(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    const lua_Integer count = length(lua, 1);
    luaL_argcheck(lua, count >= 0 && count < INT_MAX, 1, "the list is too long");
    return count;
}

/* For a function whose argument `last` is the length unless it is given. */
static int call_with_end(lua_State *lua, int last)
{
    lua_settop(lua, last);
    if (lua_isnil(lua, last)) {
        lua_pushinteger(lua, list_length(lua));
        lua_replace(lua, last);
    }
    return sandbox_call_replaced(lua);
}

static int concat(lua_State *lua)
{
    return call_with_end(lua, 4);
}

static int unpack(lua_State *lua)
{
    return call_with_end(lua, 3);
}

static int move(lua_State *lua)
{
    const double count = (double)luaL_checkinteger(lua, 3) - (double)luaL_checkinteger(lua, 2);
    sandbox_charge(lua, (int64_t)CLAMP(count, 0, INT_MAX));
    return sandbox_call_replaced(lua);
}

static int insert(lua_State *lua)
{
    const lua_Integer end = list_length(lua) + 1;
    const int count = lua_gettop(lua);
    if (count != 2 && count != 3)
        return luaL_error(lua, "table.insert takes a list, perhaps a position, and a value");
    const lua_Integer place = count == 3 ? luaL_checkinteger(lua, 2) : end;
    luaL_argcheck(lua, place >= 1 && place <= end, 2, "position out of bounds");
    sandbox_charge(lua, end - place);
    for (lua_Integer i = end; i > place; i--) {
        lua_geti(lua, 1, i - 1);
        lua_seti(lua, 1, i);
    }
    lua_seti(lua, 1, place);
    return 0;
}

static int remove_item(lua_State *lua)
{
    const lua_Integer last = list_length(lua);
    lua_Integer place = luaL_optinteger(lua, 2, last);
    luaL_argcheck(lua, place == last || (place >= 1 && place <= last + 1), 2,
                  "position out of bounds");
    sandbox_charge(lua, MAX(last - place, 0));
    lua_geti(lua, 1, place);
    for (; place < last; place++) {
        lua_geti(lua, 1, place + 1);
        lua_seti(lua, 1, place);
    }
    lua_pushnil(lua);
    lua_seti(lua, 1, place);
    return 1;
}

/* Whether the value at the absolute index `a` goes before that at `b`. */
typedef bool (*Before)(lua_State *lua, int a, int b);

/* Merges the sorted runs [from, middle) and [middle, end) of `list`, through the table on top. */
static void merge(lua_State *lua, int list, const lua_Integer bounds[3], Before before)
{
    const int spare = lua_gettop(lua);
    const lua_Integer count = bounds[1] - bounds[0];
    for (lua_Integer i = 0; i < count; i++) {
        lua_geti(lua, list, bounds[0] + i);
        lua_rawseti(lua, spare, i + 1);
    }
    lua_Integer right = bounds[1];
    for (lua_Integer left = 1, to = bounds[0]; left <= count; to++) {
        lua_rawgeti(lua, spare, left);
        if (right < bounds[2] && (lua_geti(lua, list, right), before(lua, spare + 2, spare + 1))) {
            right++;
        } else {
            lua_settop(lua, spare + 1);
            left++;
        }
        lua_seti(lua, list, to);
        lua_settop(lua, spare);
    }
}

static void sort_list(lua_State *lua, int list, lua_Integer count, Before before)
{
    lua_newtable(lua);
    for (lua_Integer run = 1; run < count; run *= 2) {
        sandbox_charge(lua, count);
        for (lua_Integer from = 1; from + run <= count; from += 2 * run)
            merge(lua, list, (lua_Integer[]){from, from + run, MIN(from + 2 * run, count + 1)},
                  before);
    }
    lua_pop(lua, 1);
}

static bool item_before(lua_State *lua, int a, int b)
{
    if (lua_isnil(lua, 2))
        return lua_compare(lua, a, b, LUA_OPLT);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, a);
    lua_pushvalue(lua, b);
    lua_call(lua, 2, 1);
    const bool before = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return before;
}

static int sort(lua_State *lua)
{
    const lua_Integer count = list_length(lua);
    lua_settop(lua, 2);
    luaL_argexpected(lua, lua_isnil(lua, 2) || lua_isfunction(lua, 2), 2, "function");
    sort_list(lua, 1, count, item_before);
    return 0;
}

typedef enum { KEY_IS_NUMBER, KEY_IS_TEXT, KEY_IS_BOOLEAN, KEY_IS_PART, KEY_IS_OTHER } KeyClass;

static KeyClass key_class(lua_State *lua, int key)
{
    switch (lua_type(lua, key)) {
    case LUA_TNUMBER:
        return KEY_IS_NUMBER;
    case LUA_TSTRING:
        return KEY_IS_TEXT;
    case LUA_TBOOLEAN:
        return KEY_IS_BOOLEAN;
    default:
        return luaL_testudata(lua, key, SCRIPT_PART) ? KEY_IS_PART : KEY_IS_OTHER;
    }
}

static bool key_before(lua_State *lua, int a, int b)
{
    const KeyClass class = key_class(lua, a);
    const KeyClass other = key_class(lua, b);
    if (class == KEY_IS_OTHER || other == KEY_IS_OTHER)
        luaL_error(lua, "keys that are tables or functions have no order: use numbers or texts");
    if (class != other)
        return class < other;
    if (class == KEY_IS_BOOLEAN)
        return lua_toboolean(lua, a) < lua_toboolean(lua, b);
    if (class == KEY_IS_PART)
        return ((ScriptPart *)lua_touserdata(lua, a))->serial <
               ((ScriptPart *)lua_touserdata(lua, b))->serial;
    return lua_compare(lua, a, b, LUA_OPLT);
}

static int next(lua_State *lua)
{
    enum { TABLE = 1, AFTER, BEST, KEY };
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, AFTER);
    lua_pushnil(lua);
    int64_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, TABLE); lua_settop(lua, KEY), count++)
        if ((lua_isnil(lua, AFTER) || key_before(lua, AFTER, KEY)) &&
            (lua_isnil(lua, BEST) || key_before(lua, KEY, BEST)))
            lua_copy(lua, KEY, BEST);
    sandbox_charge(lua, count);
    if (lua_isnil(lua, BEST))
        return 1;
    lua_pushvalue(lua, BEST);
    lua_rawget(lua, TABLE);
    return 2;
}

/* Its upvalues are the table, its sorted keys and how many of them have been given. */
static int next_pair(lua_State *lua)
{
    for (lua_Integer i = lua_tointeger(lua, lua_upvalueindex(3)) + 1;; i++) {
        lua_settop(lua, 0);
        if (lua_rawgeti(lua, lua_upvalueindex(2), i) == LUA_TNIL)
            return 1;
        lua_pushvalue(lua, 1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) {
            lua_pushinteger(lua, i);
            lua_replace(lua, lua_upvalueindex(3));
            return 2;
        }
    }
}

static int pairs(lua_State *lua)
{
    luaL_checkany(lua, 1);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    lua_newtable(lua);
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, 1);) {
        lua_copy(lua, -2, -1);
        lua_rawseti(lua, 2, ++count);
    }
    sort_list(lua, 2, count, key_before);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_pair, 3);
    return 1;
}

void sandbox_open_tables(lua_State *lua)
{
    static const luaL_Reg base[] = {
        {"next", next}, {"pairs", pairs}, {"rawlen", rawlen}, {NULL, NULL}};
    static const luaL_Reg table[] = {
        {"concat", concat}, {"insert", insert}, {"move", move}, {"remove", remove_item},
        {"sort", sort},     {"unpack", unpack}, {NULL, NULL},
    };
    luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, true);
    sandbox_replace(lua, LUA_GNAME, base);
    sandbox_replace(lua, LUA_TABLIBNAME, table);

    lua_pushboolean(lua, false);
    lua_createtable(lua, 0, 1);
    lua_pushcfunction(lua, length_operator);
    lua_setfield(lua, -2, "__pow");
    lua_setmetatable(lua, -2);
    lua_pop(lua, 2);
}
