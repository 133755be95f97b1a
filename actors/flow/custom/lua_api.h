/* The table `takt` of a custom actor's script. */
#ifndef TAKT_LUA_API_H
#define TAKT_LUA_API_H

#include "flow/custom/custom.h"
#include "flow/custom/sandbox.h"

static inline Custom *lua_custom(lua_State *lua)
{
    return (Custom *)sandbox_of(lua)->actor;
}

/* Sets the globals `takt` and `parameters`, and lets the script change parts. */
void lua_api_open(lua_State *lua);

#endif
