/* Lua's math library and the table `random`, on the actor's stream. */
#include "flow/custom/sandbox.h"
#include "kernel/random.h"

#include <float.h>
#include <lualib.h>

static uint64_t *stream_of(lua_State *lua)
{
    return sandbox_of(lua)->stream;
}

static int push(lua_State *lua, double number)
{
    lua_pushnumber(lua, number);
    return 1;
}

static double check_not_negative(lua_State *lua, int index)
{
    const double number = luaL_checknumber(lua, index);
    luaL_argcheck(lua, number >= 0, index, "it must be 0 or more");
    return number;
}

static int math_random(lua_State *lua)
{
    const int count = lua_gettop(lua);
    if (count == 0)
        return push(lua, random_uniform(stream_of(lua)));
    luaL_argcheck(lua, count <= 2, 3, "it takes two numbers at most");
    const lua_Integer low = count == 2 ? luaL_checkinteger(lua, 1) : 1;
    const lua_Integer high = luaL_checkinteger(lua, count);
    luaL_argcheck(lua, low <= high, count, "interval is empty");
    const uint64_t span = (uint64_t)high - (uint64_t)low + 1;
    const uint64_t draw = span ? random_below(stream_of(lua), span) : random_bits(stream_of(lua));
    const uint64_t result = (uint64_t)low + draw;
    lua_pushinteger(lua, (lua_Integer)result);
    return 1;
}

static int math_exp(lua_State *lua)
{
    const double x = luaL_checknumber(lua, 1);
    return push(lua, isnan(x) ? x : portable_exp(x));
}

static double logarithm(double x)
{
    if (x < 0)
        return NAN;
    return isfinite(x) ? portable_log(x) : x;
}

static int math_log(lua_State *lua)
{
    const double natural = logarithm(luaL_checknumber(lua, 1));
    if (lua_isnoneornil(lua, 2))
        return push(lua, natural);
    /* Scripts count digits with this, so a power of the base must give a whole number. */
    const double ratio = natural / logarithm(luaL_checknumber(lua, 2));
    const double whole = round(ratio);
    return push(lua, fabs(ratio - whole) <= 2 * DBL_EPSILON * fabs(whole) ? whole : ratio);
}

static int uniform(lua_State *lua)
{
    const double low = luaL_optnumber(lua, 1, 0);
    const double high = lua_isnone(lua, 1) ? 1 : luaL_checknumber(lua, 2);
    luaL_argcheck(lua, low <= high, 2, "interval is empty");
    return push(lua, low + (high - low) * random_uniform(stream_of(lua)));
}

static int exponential(lua_State *lua)
{
    const double mean = check_not_negative(lua, 1);
    return push(lua, mean * random_exponential(stream_of(lua)));
}

static int normal(lua_State *lua)
{
    const double mean = luaL_checknumber(lua, 1);
    const double deviation = check_not_negative(lua, 2);
    return push(lua, mean + deviation * random_normal(stream_of(lua)));
}

void sandbox_open_numbers(lua_State *lua)
{
    static const luaL_Reg math[] = {
        {"exp", math_exp},    {"log", math_log}, {"random", math_random},
        {"randomseed", NULL}, {NULL, NULL},
    };
    /* Only some builds of Lua 5.4 still have these. */
    static const luaL_Reg outdated[] = {{"cosh", NULL},  {"frexp", NULL}, {"ldexp", NULL},
                                        {"log10", NULL}, {"pow", NULL},   {"sinh", NULL},
                                        {"tanh", NULL},  {NULL, NULL}};
    static const luaL_Reg draws[] = {
        {"exponential", exponential}, {"normal", normal}, {"uniform", uniform}, {NULL, NULL}};
    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, true);
    lua_pop(lua, 1);
    sandbox_replace(lua, LUA_MATHLIBNAME, math);
    sandbox_replace(lua, LUA_MATHLIBNAME, outdated);
    lua_newtable(lua);
    luaL_setfuncs(lua, draws, 0);
    lua_setglobal(lua, "random");
}
