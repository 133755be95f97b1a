/* Fills the vacant seats of a crew. */
#ifndef TAKT_CREW_VACANCIES_H
#define TAKT_CREW_VACANCIES_H

#include "cluster/crew/roster.h"

/* Returns once every seat has had a worker begin in it. Those that fail before that are replaced,
 * up to a point. */
bool vacancies_fill(Crew *crew, bool first, GError **error);

#endif
