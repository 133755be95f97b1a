/* The mean of a figure over replications, with its Student-t interval, in constant memory. */
#ifndef TAKT_TALLY_H
#define TAKT_TALLY_H

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. The sums are of differences from the first value, so that they lose no digits, and
 * equal values give exactly that value and an interval of 0. */
typedef struct {
    double first, sum, squares;
    uint32_t count;
} Tally;

/* `half_width` is that of the 95% interval. The mean needs one value and the interval two, or they
 * are NAN. */
typedef struct {
    double mean, half_width;
} Estimate;

/* NAN is skipped. */
void tally_add(Tally *tally, double value);
Estimate tally_estimate(const Tally *tally);

/* Whether the half-width is at most that share of the mean. */
bool tally_is_tight(const Tally *tally, double precision);

/* When there are enough replications. */
typedef struct {
    uint32_t least, most;
    double precision; /* for tally_is_tight; 0 to stop at `least` */
} StoppingRule;

/* More replications are no help to a figure that has no value. */
bool tally_suffices(const Tally *tally, uint32_t replications, StoppingRule rule);

/* The 0.975 quantile of Student's t. */
double student_t(uint32_t degrees_of_freedom);

#endif
