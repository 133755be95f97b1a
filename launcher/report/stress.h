/* What the stress test found, for a person and as JSON. */
#ifndef TAKT_REPORT_STRESS_H
#define TAKT_REPORT_STRESS_H

#include "study/stress.h"

/* The caller frees each text. */
char *stress_describe(const StressPlan *plan, const StressReport *report);
char *stress_describe_curve(const StressReport *reports, size_t count);

json_t *stress_to_json(const StressPlan *plan, const StressReport *reports, size_t count);

#endif
