/* Lua's pattern matcher runs no hook, and can backtrack for years. So a search that might be long
 * is rehearsed first, where its steps count. Lua still matches each item, and gives the result. */
#include "flow/custom/sandbox.h"

#include <lualib.h>
#include <string.h>

enum {
    SURELY_SHORT = 1000000,
    STEPS_PER_ITEM = 4,
    BYTES_PER_STEP = 8,
    /* Lua refuses a pattern past these. */
    CAPTURE_LIMIT = 32,
    DEPTH_LIMIT = 200,
    NO_MATCH = -1,
};

/* Its address is the key of Lua's own string.find in the registry. */
static const char find_key;

typedef struct {
    lua_State *lua; /* the text is its first argument */
    const char *text, *pattern_end;
    lua_Integer length;
    lua_Integer capture_starts[CAPTURE_LIMIT], capture_ends[CAPTURE_LIMIT];
} Search;

/* One way through the pattern, as far as it has come. */
typedef struct {
    const char *item;
    lua_Integer at; /* in the text, or NO_MATCH */
    int depth, captures;
    gulong open; /* a bit for each capture */
} Attempt;

/* Past `end` if the item is malformed. */
static const char *item_end(const char *item, const char *end)
{
    if (*item == '%' && item[1] != 'f')
        return item + (item[1] == 'b' ? 4 : 2);
    if (*item == '%')
        item += 2;
    if (*item++ != '[')
        return item;
    item += *item == '^';
    do
        item += *item == '%' ? 2 : 1;
    while (item < end && *item != ']');
    return item + 1;
}

/* Where the text goes on after the piece of the pattern from `item` to `end`, or NO_MATCH. */
static lua_Integer probe(const Search *search, const char *item, const char *end, lua_Integer at)
{
    lua_State *lua = search->lua;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &find_key);
    lua_pushvalue(lua, 1);
    lua_pushliteral(lua, "^");
    lua_pushlstring(lua, item, (size_t)(end - item));
    lua_pushliteral(lua, "()"); /* so that a $ is no anchor */
    lua_concat(lua, 3);
    lua_pushinteger(lua, at + 1);
    lua_call(lua, 3, 2);
    const lua_Integer next = lua_isnil(lua, -1) ? NO_MATCH : lua_tointeger(lua, -1);
    lua_pop(lua, 2);
    const bool is_unbalanced =
        next == NO_MATCH && g_str_has_prefix(item, "%b") && search->text[at] == item[2];
    const lua_Integer seen = is_unbalanced ? search->length : MAX(next, at);
    sandbox_charge(lua, STEPS_PER_ITEM + (seen - at) / BYTES_PER_STEP);
    return next;
}

static lua_Integer probe_capture(const Search *search, int capture, lua_Integer at)
{
    const lua_Integer start = search->capture_starts[capture];
    const lua_Integer size = search->capture_ends[capture] - start;
    if (size < 0 || size > search->length - at)
        return NO_MATCH;
    sandbox_charge(search->lua, size / BYTES_PER_STEP);
    return memcmp(search->text + start, search->text + at, (size_t)size) ? NO_MATCH : at + size;
}

static void note_capture(Search *search, Attempt *attempt, const char *bracket)
{
    if (*bracket == ')') {
        const int capture = g_bit_nth_msf(attempt->open, -1);
        search->capture_ends[capture] = attempt->at;
        attempt->open ^= 1UL << capture;
    } else if (bracket[1] == ')') {
        search->capture_ends[attempt->captures++] = NO_MATCH; /* a position equals no text */
        attempt->item++;
    } else {
        search->capture_starts[attempt->captures] = attempt->at;
        attempt->open |= 1UL << attempt->captures++;
    }
}

static lua_Integer follow(Search *search, Attempt attempt);

/* Follows each number of repetitions but the last that Lua would try, and leaves that one in
 * `attempt`. Returns the end of the first match. */
static lua_Integer branch(Search *search, Attempt *attempt, const char *item, const char *mark)
{
    Attempt other = *attempt;
    other.depth++;
    lua_Integer end = NO_MATCH;
    if (*mark == '-') {
        lua_Integer next = 0;
        while (end == NO_MATCH && (next = probe(search, item, mark, other.at)) != NO_MATCH) {
            end = follow(search, other);
            attempt->at = other.at = next;
        }
        return end;
    }
    const lua_Integer least = attempt->at + (*mark == '+');
    other.at = probe(search, item, mark + 1, attempt->at);
    for (; end == NO_MATCH && other.at > least; other.at--)
        end = follow(search, other);
    attempt->at = other.at;
    return end;
}

/* The end of the match, or NO_MATCH. It stops early at what Lua will refuse. */
static lua_Integer follow(Search *search, Attempt attempt)
{
    const char *const last = search->pattern_end;
    while (attempt.item < last && attempt.at != NO_MATCH && attempt.depth < DEPTH_LIMIT) {
        const char *item = attempt.item;
        const char *end = attempt.item = item_end(item, last);
        if (end > last || (*item == '(' && attempt.captures == CAPTURE_LIMIT) ||
            (*item == ')' && !attempt.open))
            break;
        sandbox_charge(search->lua, 1);
        if (*item == '(' || *item == ')') {
            note_capture(search, &attempt, item);
        } else if (*item == '$' && end == last) {
            return attempt.at == search->length ? attempt.at : NO_MATCH;
        } else if (*item == '%' && item[1] >= '1' && item[1] <= '9') {
            attempt.at = probe_capture(search, item[1] - '1', attempt.at);
        } else if (*end && strchr("*+-?", *end) && (*item != '%' || end == item + 2)) {
            attempt.item++;
            const lua_Integer found = branch(search, &attempt, item, end);
            if (found != NO_MATCH)
                return found;
        } else {
            attempt.at = probe(search, item, end, attempt.at);
        }
    }
    return attempt.at;
}

/* At worst, a search tries each way to place its start and the ends of its repetitions. */
static bool may_be_long(const char *pattern, size_t size, size_t length)
{
    double steps = (double)size * (double)(length + 1);
    double places = 1;
    for (const char *at = pattern; at < pattern + size; at++) {
        if (strchr("*+-?", *at) || (*at == '%' && at[1] == 'b')) {
            places++;
            steps *= ((double)length + places) / places;
        }
    }
    return places > 1 && steps > SURELY_SHORT;
}

/* Rehearses up to `matches` matches from the position `first`, and then lets Lua do the call. */
static int search_text(lua_State *lua, lua_Integer first, lua_Integer matches, bool may_anchor)
{
    size_t length = 0;
    size_t size = 0;
    const char *text = luaL_checklstring(lua, 1, &length);
    const char *pattern = luaL_checklstring(lua, 2, &size);
    if (!may_be_long(pattern, size, length))
        return sandbox_call_replaced(lua);
    Search search = {lua, text, pattern + size, .length = (lua_Integer)length};
    const bool anchored = may_anchor && *pattern == '^';
    lua_Integer at = MAX(first < 0 ? search.length + first : first - 1, 0);
    for (lua_Integer last = NO_MATCH; at <= search.length && matches > 0;) {
        const lua_Integer end = follow(&search, (Attempt){pattern + anchored, .at = at});
        if (anchored)
            break;
        if (end == NO_MATCH || end == last) {
            at++;
        } else {
            at = last = end;
            matches--;
        }
    }
    return sandbox_call_replaced(lua);
}

static int match(lua_State *lua)
{
    return search_text(lua, luaL_optinteger(lua, 3, 1), 1, true);
}

static int find(lua_State *lua)
{
    const bool is_plain = lua_toboolean(lua, 4);
    return is_plain ? sandbox_call_replaced(lua) : match(lua);
}

static int match_each(lua_State *lua)
{
    return search_text(lua, luaL_optinteger(lua, 3, 1), LUA_MAXINTEGER, false);
}

static int substitute(lua_State *lua)
{
    return search_text(lua, 1, luaL_optinteger(lua, 4, LUA_MAXINTEGER), true);
}

void sandbox_open_patterns(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"find", find},   {"gmatch", match_each}, {"gsub", substitute},
        {"match", match}, {NULL, NULL},
    };
    lua_getglobal(lua, LUA_STRLIBNAME);
    lua_getfield(lua, -1, "find");
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &find_key);
    lua_pop(lua, 1);
    sandbox_replace(lua, LUA_STRLIBNAME, functions);
}
