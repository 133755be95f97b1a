/* Numbers and durations as text. Durations are worked out in integers, so 0.1 s is exact. */
#ifndef TAKT_AMOUNT_H
#define TAKT_AMOUNT_H

#include "kernel/datum.h"
#include "kernel/stamp.h"

#define TIME_MINUTE (60 * TIME_SECOND)
#define TIME_HOUR (60 * TIME_MINUTE)
#define TIME_DAY (24 * TIME_HOUR)
#define TIME_WEEK (7 * TIME_DAY)

/* All zero is how a model file writes them. */
typedef struct {
    char mark;       /* the decimal mark; the other of . and , may then group thousands */
    Time unit;       /* of a bare number, if not seconds */
    Time clock_unit; /* of the 1 in 1:30; without it that form is refused */
} Notation;

typedef struct {
    double number; /* in seconds, if it is a duration */
    Time time;     /* rounded; beyond TIME_LIMIT if it is too long */
    bool has_unit; /* of its own */
} Amount;

typedef enum {
    AMOUNT_READ,
    AMOUNT_NO_NUMBER,
    AMOUNT_COMMA,
    AMOUNT_UNKNOWN_UNIT,
    AMOUNT_SHORT_CLOCK,
    AMOUNT_BAD_CLOCK,
    AMOUNT_MALFORMED,
} AmountStatus;

/* Reads 5, 1e-3, 5 min, 1 h 30 min or 1:30:00. */
AmountStatus amount_parse(const char *text, Notation notation, Amount *amount);
/* Adds 1:30 or 1:30:00.5, whose first field counts `unit`. Returns the end, or NULL. */
const char *amount_scan_clock(const char *at, Time unit, Amount *amount);

/* These give the cause of a mistake, which the caller frees, or NULL if there is none. */
char *amount_complaint(AmountStatus status, const char *text);
/* Refuses what is negative or too long and, if it must be `exact`, what rounding would bend. */
char *amount_time_complaint(const Amount *amount, const char *text, bool exact);
/* A duration as the command line gives it. */
char *duration_parse(const char *text, Time *duration);

/* Whether a text that reads as an amount is rather a label: 007, 3D, or more digits than a number
 * holds. */
bool amount_is_label(const char *text, const Amount *amount);

/* The usual spellings, ending with NULL. */
extern const char *const unit_words[];
/* Takes other spellings too. 0 if the word is no unit. */
Time unit_named(const char *word, size_t length);

#endif
