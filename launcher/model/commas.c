#include "model/commas.h"

#include "model/mistake.h"

#include <string.h>

/* Whether YAML has split what reads as one number, 2,5. */
static bool split_at_comma(const Node *left, const Node *right)
{
    const size_t length = strlen(left->text);
    return length > 0 && !left->quoted && !right->quoted &&
           g_ascii_isdigit(left->text[length - 1]) && g_ascii_isdigit(right->text[0]) &&
           strspn(left->text, "-0123456789") == length && right->place.line == left->place.line &&
           (left->place.line == 0 || right->place.column == left->place.column + length + 1);
}

static bool refuse(const Node *left, const Node *right, GError **error)
{
    return mistake_at(error, left->place,
                      "YAML reads %s,%s as two items; write a decimal with a point (%s.%s), "
                      "thousands with no comma, and two items with a space after the comma",
                      left->text, right->text, left->text, right->text);
}

/* [1,2,3] and [1, 2, 3] are plain, but [1,5, 2,5] is probably two numbers. */
bool commas_check_list(const Entry *entries, uint32_t count, GError **error)
{
    uint32_t last_split = 0;
    for (uint32_t i = 1; i < count && count > 2 && entries[i].value->place.line > 0; i++) {
        if (!split_at_comma(entries[i - 1].value, entries[i].value))
            continue;
        if (last_split > 0 && last_split == i - 1)
            return true;
        last_split = i;
    }
    if (last_split == 0)
        return true;
    for (uint32_t i = 1; i < count; i++) {
        const Node *left = entries[i - 1].value;
        const Place next = entries[i].value->place;
        if (next.line != left->place.line ||
            next.column > left->place.column + strlen(left->text) + 1)
            return refuse(entries[last_split - 1].value, entries[last_split].value, error);
    }
    return true;
}

bool commas_check_map(const Entry *entries, uint32_t count, GError **error)
{
    for (uint32_t i = 1; i < count; i++)
        if (entries[i].value->kind == NODE_EMPTY &&
            split_at_comma(entries[i - 1].value, entries[i].key))
            return refuse(entries[i - 1].value, entries[i].key, error);
    return true;
}
