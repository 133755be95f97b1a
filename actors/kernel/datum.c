#include "kernel/datum.h"

#include "kernel/random.h"

#include <string.h>

static int datum_class(Datum datum)
{
    if (datum_is_number(datum))
        return 0;
    return datum.text ? 1 : 2;
}

int datum_compare(Datum a, Datum b)
{
    const int classes = datum_class(a) - datum_class(b);
    if (classes != 0 || a.text == b.text)
        return classes != 0 ? classes : (a.number > b.number) - (a.number < b.number);
    return name_compare(a.text, b.text);
}

guint datum_hash(gconstpointer datum)
{
    const Datum *key = datum;
    if (!datum_is_number(*key))
        return g_direct_hash(key->text);
    /* g_double_hash gives the same for all numbers with the same whole part. */
    return (guint)random_mix(number_bits(key->number + 0.0)); /* -0 becomes 0, which it equals */
}

gboolean datum_hash_equal(gconstpointer a, gconstpointer b)
{
    return datum_equal(*(const Datum *)a, *(const Datum *)b);
}

char *datum_format(Datum datum)
{
    if (!datum_is_number(datum))
        return g_strdup(datum.text ? datum.text : "");
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.15g", datum.number + 0.0);
    if (g_ascii_strtod(text, NULL) != datum.number)
        g_ascii_dtostr(text, sizeof text, datum.number);
    return g_strdup(text);
}

/* Compares the numbers at which both texts start, and moves past them if they are equal. */
static int compare_numbers(const char **a, const char **b)
{
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    size_t digits = 0;
    int order = 0;
    for (; g_ascii_isdigit((*a)[digits]) && g_ascii_isdigit((*b)[digits]); digits++)
        order = order != 0 ? order : (*a)[digits] - (*b)[digits];
    *a += digits;
    *b += digits;
    const int longer = g_ascii_isdigit(**a) - g_ascii_isdigit(**b);
    return longer != 0 ? longer : order;
}

int name_compare(const char *a, const char *b)
{
    const char *left = a;
    const char *right = b;
    while (*left || *right) {
        const int order = g_ascii_isdigit(*left) && g_ascii_isdigit(*right)
                              ? compare_numbers(&left, &right)
                              : (unsigned char)*left++ - (unsigned char)*right++;
        if (order != 0)
            return order;
    }
    return strcmp(a, b);
}

/* Not g_intern_string, whose memory grows with the square of the number of texts. */
Symbol symbol_of(const char *text)
{
    static GMutex lock;
    static GStringChunk *symbols;
    if (!text)
        return NULL;
    g_mutex_lock(&lock);
    if (!symbols)
        symbols = g_string_chunk_new(4096);
    const Symbol symbol = g_string_chunk_insert_const(symbols, text);
    g_mutex_unlock(&lock);
    return symbol;
}
