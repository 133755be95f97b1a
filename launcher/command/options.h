/* Reading a subcommand's arguments. One table gives both the parsing and the --help. */
#ifndef TAKT_OPTIONS_H
#define TAKT_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

/* Stores an option's argument, which is NULL if there is none. Returns NULL, or what was expected
 * instead, such as "a whole number from 1". */
typedef const char *(*OptionReader)(const char *text, void *target);

const char *option_flag(const char *text, void *target);      /* bool */
const char *option_text(const char *text, void *target);      /* const char *, not empty */
const char *option_texts(const char *text, void *target);     /* GPtrArray *, which must exist */
const char *option_count(const char *text, void *target);     /* uint32_t, from 1 */
const char *option_whole(const char *text, void *target);     /* uint64_t, below 2^63 */
const char *option_factor(const char *text, void *target);    /* double above 0; 1 if left out */
const char *option_duration(const char *text, void *target);  /* Time */
const char *option_seconds(const char *text, void *target);   /* double: a duration above 0 */
const char *option_processes(const char *text, void *target); /* uint32_t, or PROCESSES_EACH */

/* A table ends with an entry that has no name. */
typedef struct {
    const char *name;     /* without the dashes */
    const char *argument; /* "FILE"; "[FACTOR]" for a number that may be left out; or NULL */
    const char *help;
    OptionReader read;
    void *target;
} Option;

typedef struct {
    const char *operands; /* for the usage line: "MODEL", "[FILE]" or "" */
    const char *about;
    int least, most;       /* operands */
    const Option *options; /* or NULL */
} Usage;

/* argv[0] is the subcommand's name. Returns the operands, which are the end of argv and so end with
 * NULL. Returns NULL after a mistake, which sets the error, or after --help, which does not: either
 * way the command returns 0 at once. */
char **options_parse(int argc, char **argv, const Usage *usage, GError **error);

#endif
