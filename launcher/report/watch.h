/* --watch: a live view on standard error. It draws in place and changes no mode of the terminal, so
 * there is nothing to restore if takt is killed. Without a terminal it prints a view now and then.
 */
#ifndef TAKT_WATCH_H
#define TAKT_WATCH_H

#include "run/observer.h"
#include "run/pacer.h"

typedef struct Watch Watch;

/* `pacer` may be NULL. Both must outlive the run. */
Watch *watch_new(const Scenario *scenario, const Pacer *pacer);
void watch_free(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

Observer *watch_observer(Watch *watch);

#endif
