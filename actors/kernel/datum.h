/* What an attribute holds: a number, a text or nothing. Durations are numbers of seconds. */
#ifndef TAKT_DATUM_H
#define TAKT_DATUM_H

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* A string from symbol_of: equal texts are equal pointers. Never order by the pointer. */
typedef const char *Symbol;

/* It lasts as long as the process. NULL gives NULL. */
Symbol symbol_of(const char *text);

typedef struct {
    double number; /* NAN unless this is a number */
    Symbol text;
} Datum;

typedef struct {
    Symbol name;
    Datum value;
} Attribute;

#define DATUM_NONE ((Datum){NAN, NULL})

static inline uint64_t number_bits(double number)
{
    const union {
        double number;
        uint64_t bits;
    } as = {number};
    return as.bits;
}

static inline Datum datum_number(double number)
{
    return (Datum){number, NULL};
}

static inline Datum datum_text(const char *text)
{
    return (Datum){NAN, symbol_of(text)};
}

static inline bool datum_is_number(Datum datum)
{
    return !isnan(datum.number);
}

static inline bool datum_is_none(Datum datum)
{
    return !datum.text && isnan(datum.number);
}

static inline bool datum_equal(Datum a, Datum b)
{
    return datum_is_number(a) ? a.number == b.number : !datum_is_number(b) && a.text == b.text;
}

/* Numbers first, then texts in name order, then nothing. */
int datum_compare(Datum a, Datum b);

/* For a GHashTable whose keys point to a Datum. */
guint datum_hash(gconstpointer datum);
gboolean datum_hash_equal(gconstpointer a, gconstpointer b);

/* The caller frees the text. Nothing gives an empty one. */
char *datum_format(Datum datum);

/* Natural order: mill-2 comes before mill-10. Only equal names compare as 0. */
int name_compare(const char *a, const char *b);

#endif
