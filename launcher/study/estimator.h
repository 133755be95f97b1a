/* The mean of a figure over replications, with its Student-t interval, in constant memory. */
#ifndef TAKT_ESTIMATOR_H
#define TAKT_ESTIMATOR_H

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. The sums are of differences from the first value, so that they lose no digits, and
 * equal values give exactly that value and an interval of 0. */
typedef struct {
    double first, sum, squares;
    uint32_t count;
} Estimator;

/* `half_width` is that of the 95% interval. The mean needs one value and the interval two, or they
 * are NAN. */
typedef struct {
    double mean, half_width;
} Estimate;

/* NAN is skipped. */
void estimator_add(Estimator *estimator, double value);
Estimate estimator_result(const Estimator *estimator);

/* Whether the half-width is at most that share of the mean. */
bool estimator_is_tight(const Estimator *estimator, double precision);

/* When there are enough replications. */
typedef struct {
    uint32_t least, most;
    double precision; /* for estimator_is_tight; 0 to stop at `least` */
} StoppingRule;

/* More replications are no help to a figure that has no value. */
bool estimator_suffices(const Estimator *estimator, uint32_t replications, StoppingRule rule);

/* The 0.975 quantile of Student's t. */
double student_t(uint32_t degrees_of_freedom);

#endif
