#include "study/estimator.h"

#include <glib.h>
#include <math.h>

enum { EXACT_DEGREES = 100 };

/* P(|t| < sqrt(degrees) tan(angle)), a finite series for whole degrees of freedom. */
static double central_probability(double angle, unsigned degrees)
{
    const unsigned odd = degrees % 2;
    const double cosine = cos(angle);
    double term = odd ? cosine : 1;
    double sum = 0;
    for (unsigned power = odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
}

static void *solve_quantiles(void *unused)
{
    (void)unused;
    static double quantiles[EXACT_DEGREES + 1] = {NAN};
    for (unsigned degrees = 1; degrees <= EXACT_DEGREES; degrees++) {
        double low = 0;
        double high = G_PI_2;
        for (int bit = 0; bit < DBL_MANT_DIG; bit++) {
            const double middle = (low + high) / 2;
            *(central_probability(middle, degrees) < 0.95 ? &low : &high) = middle;
        }
        quantiles[degrees] = sqrt(degrees) * tan(low);
    }
    return quantiles;
}

/* Fisher's expansion around the normal quantile: good to 1e-10 past EXACT_DEGREES. */
static double expanded_quantile(double degrees)
{
    const double z = 1.959963984540054;
    const double q = z * z;
    const double first = (q + 1) / 4;
    const double second = ((5 * q + 16) * q + 3) / 96;
    const double third = (((3 * q + 19) * q + 17) * q - 15) / 384;
    const double fourth = ((((79 * q + 776) * q + 1482) * q - 1920) * q - 945) / 92160;
    return z * (1 + (first + (second + (third + fourth / degrees) / degrees) / degrees) / degrees);
}

double student_t(uint32_t degrees_of_freedom)
{
    static GOnce once = G_ONCE_INIT;
    if (degrees_of_freedom > EXACT_DEGREES)
        return expanded_quantile(degrees_of_freedom);
    const double *quantiles = g_once(&once, solve_quantiles, NULL);
    return quantiles[degrees_of_freedom];
}

void estimator_add(Estimator *estimator, double value)
{
    if (isnan(value))
        return;
    if (estimator->count++ == 0)
        estimator->first = value;
    const double difference = value - estimator->first;
    estimator->sum += difference;
    estimator->squares += difference * difference;
}

Estimate estimator_result(const Estimator *estimator)
{
    if (estimator->count < 2)
        return (Estimate){estimator->count ? estimator->first : NAN, NAN};
    const double count = estimator->count;
    const double variance =
        fmax(estimator->squares - estimator->sum * estimator->sum / count, 0) / (count - 1);
    return (Estimate){estimator->first + estimator->sum / count,
                      student_t(estimator->count - 1) * sqrt(variance / count)};
}

bool estimator_is_tight(const Estimator *estimator, double precision)
{
    const Estimate estimate = estimator_result(estimator);
    return estimate.half_width <= precision * fabs(estimate.mean);
}

bool estimator_suffices(const Estimator *estimator, uint32_t replications, StoppingRule rule)
{
    return replications >= rule.least &&
           (rule.precision <= 0 || replications >= rule.most || estimator->count == 0 ||
            estimator_is_tight(estimator, rule.precision));
}
