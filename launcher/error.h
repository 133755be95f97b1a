/* Errors of the launcher are GErrors of one domain, whose code is the exit status. */
#ifndef TAKT_ERROR_H
#define TAKT_ERROR_H

#include <glib.h>

typedef enum {
    STATUS_ENDED = 0,
    STATUS_FAILED = 1,  /* a lost process, silent equipment, a full disk */
    STATUS_MISTAKE = 2, /* in the command or the model */
    STATUS_STUCK = 3,   /* a deadlock, or time stands still */
} Status;

#define TAKT_ERROR g_quark_from_static_string("takt")

#endif
