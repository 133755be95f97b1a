/* The finished points of a sweep, kept in the user's cache folder until the sweep is complete, so
 * that the same command can carry on from them. */
#ifndef TAKT_JOURNAL_H
#define TAKT_JOURNAL_H

#include "study/sweep.h"

/* Restores the points that an earlier sweep finished, if all that decides their results is the
 * same: the version, the bytes of every file, the grid, the options and the figures. A journal that
 * cannot be written gives a notice, and the sweep goes on without. */
Journal *journal_open(Sweep *sweep, const StudyOptions *options, bool fresh);
void journal_add(Journal *journal, const Sweep *sweep, uint32_t point);
/* Whether it holds every point that was added. */
bool journal_is_whole(const Journal *journal);
/* Once the results are delivered. */
void journal_discard(Journal *journal);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

#endif
