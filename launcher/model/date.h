/* Dates and clock times as text. The calendar is that of a wall clock with no summer time: every
 * day has 24 hours. */
#ifndef TAKT_DATE_H
#define TAKT_DATE_H

#include "model/amount.h"

typedef enum { DATE_DMY, DATE_MDY, DATE_YMD, DATE_ORDERS } DateOrder;
enum { DATE_ANY_ORDER = (1 << DATE_ORDERS) - 1 };

/* Ends with NULL. */
extern const char *const date_order_words[];

/* The readings of one text. */
typedef struct {
    unsigned orders;        /* a bit for each DateOrder under which the day exists */
    Time wall[DATE_ORDERS]; /* since 0001-01-01, which was a Monday */
    bool zoned;
    Time offset; /* ahead of UTC */
} Date;

/* What the `run:` section says about dates. */
typedef struct {
    unsigned orders; /* those that it allows */
    bool has_start, zoned;
    Time start, offset; /* as in a Date */
} Almanac;

/* Returns false if the text does not look like a date. */
bool date_parse(const char *text, const Almanac *almanac, Date *date);

/* These return the cause of a mistake, which the caller frees, or NULL. */
char *almanac_set_start(Almanac *almanac, const char *text);
/* The time from the start, which may be negative, under the `orders` that are still possible. */
char *almanac_time(const Almanac *almanac, const Date *date, unsigned orders, const char *text,
                   Time *time);

/* Whether a bare number looks like a day near the start: a spreadsheet's count, or 20270301. */
bool almanac_suspects_date(const Almanac *almanac, double number);
/* NULL if there is no start. */
GDateTime *almanac_start(const Almanac *almanac);

/* 6:00, 06:00:30, 24:00 or 2:30 pm. Returns the end, or NULL. */
const char *clock_scan(const char *text, Time *time);
/* From 0 for Monday, if the first word is three letters or more of the English name; else -1. */
int weekday_named(const char *text);

#endif
