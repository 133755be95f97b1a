#include "model/attributes.h"

#include "kernel/part.h"
#include "model/mistake.h"
#include "model/spelling.h"

enum { ANY_READING = ATTRIBUTE_MENTIONED | ATTRIBUTE_READ };

typedef struct {
    Symbol name;
    unsigned uses;
    Place read, set; /* the first of each */
} Record;

struct AttributeUses {
    GPtrArray *records; /* in the order of their first use */
    GHashTable *by_name, *spellings;
};

AttributeUses *attribute_uses_new(void)
{
    AttributeUses *uses = g_new(AttributeUses, 1);
    uses->records = g_ptr_array_new_with_free_func(g_free);
    uses->by_name = g_hash_table_new(NULL, NULL);
    uses->spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    attribute_note(uses, meaning.priority, ATTRIBUTE_MENTIONED, (Place){0});
    attribute_note(uses, meaning.due, ATTRIBUTE_MENTIONED, (Place){0});
    attribute_note(uses, meaning.patience, ATTRIBUTE_MENTIONED | ATTRIBUTE_TIMED, (Place){0});
    return uses;
}

void attribute_uses_free(AttributeUses *uses)
{
    g_ptr_array_unref(uses->records);
    g_hash_table_unref(uses->by_name);
    g_hash_table_unref(uses->spellings);
    g_free(uses);
}

bool attribute_is(const AttributeUses *uses, Symbol name, unsigned any_of)
{
    const Record *record = g_hash_table_lookup(uses->by_name, name);
    return record && (record->uses & any_of);
}

Symbol attribute_spelling(const AttributeUses *uses, const char *folded)
{
    return g_hash_table_lookup(uses->spellings, folded);
}

void attribute_note(AttributeUses *uses, Symbol name, unsigned use, Place place)
{
    Record *record = g_hash_table_lookup(uses->by_name, name);
    if (!record) {
        record = g_new0(Record, 1);
        record->name = name;
        g_ptr_array_add(uses->records, record);
        g_hash_table_insert(uses->by_name, (gpointer)name, record);
    }
    const unsigned added = use & ~record->uses;
    record->uses |= use;
    if (added & ATTRIBUTE_SET)
        record->set = place;
    if (added & ATTRIBUTE_READ)
        record->read = place;
    if (!(added & ANY_READING))
        return;
    /* A name that is surely read goes before a word of a script. */
    g_autofree char *folded = spelling_fold(name);
    if ((added & ATTRIBUTE_READ) || !attribute_spelling(uses, folded))
        g_hash_table_insert(uses->spellings, g_steal_pointer(&folded), (gpointer)name);
}

static bool refuse_unset(const AttributeUses *uses, const Record *unset, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < uses->records->len; i++) {
        const Record *record = g_ptr_array_index(uses->records, i);
        if (record->uses & ATTRIBUTE_SET)
            g_ptr_array_add(names, (gpointer)record->name);
    }
    g_ptr_array_add(names, NULL);
    const char *near = word_nearest(unset->name, (const char **)names->pdata);
    if (near)
        return mistake_at(error, unset->read, "no part has the attribute '%s'; did you mean '%s'?",
                          unset->name, near);
    return mistake_at(error, unset->read,
                      "no part has the attribute '%s'; give it under a source's attributes, in "
                      "set, or as a column of the order list",
                      unset->name);
}

/* The attribute with a meaning that this name is a slip away from, or NULL. */
static Symbol near_meaning(Symbol name)
{
    if (spelling_distance(name, meaning.priority) <= 1)
        return meaning.priority;
    if (spelling_distance(name, meaning.patience) <= 1)
        return meaning.patience;
    return spelling_distance(name, meaning.due) == 0 ? meaning.due : NULL;
}

bool attribute_uses_check(const AttributeUses *uses, GError **error)
{
    for (guint i = 0; i < uses->records->len; i++) {
        const Record *record = g_ptr_array_index(uses->records, i);
        const Symbol name = record->name;
        const bool has_meaning =
            name == meaning.priority || name == meaning.due || name == meaning.patience;
        if ((record->uses & ATTRIBUTE_READ) && !(record->uses & ATTRIBUTE_SET) && !has_meaning)
            return refuse_unset(uses, record, error);
        const Symbol meant = record->uses & ANY_READING ? NULL : near_meaning(name);
        if (meant && !attribute_is(uses, meant, ATTRIBUTE_SET))
            return mistake_at(error, record->set,
                              "nothing reads the attribute '%s'; did you mean '%s'?", name, meant);
    }
    return true;
}
