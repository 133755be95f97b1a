/* Functions built from the four basic operations, right to a few units of the last digit. */
#include "kernel/random.h"

#include <math.h>

/* The first part has few enough digits that its multiples are exact. */
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33

double portable_log(double x)
{
    static const double odd_inverses[] = {1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15,
                                          1.0 / 13, 1.0 / 11, 1.0 / 9,  1.0 / 7,
                                          1.0 / 5,  1.0 / 3,  1.0};
    if (x <= 0)
        return -HUGE_VAL;
    int exponent = 0;
    double fraction = frexp(x, &exponent);
    if (fraction < M_SQRT1_2) {
        fraction *= 2;
        exponent--;
    }
    /* log(fraction) = 2 artanh(s) */
    const double s = (fraction - 1) / (fraction + 1);
    double series = 0;
    for (size_t i = 0; i < sizeof odd_inverses / sizeof *odd_inverses; i++)
        series = series * (s * s) + odd_inverses[i];
    return exponent * LN2_HIGH + (2 * s * series + exponent * LN2_LOW);
}

double portable_exp(double x)
{
    static const double inverse_factorials[] = {1.0 / 6227020800,
                                                1.0 / 479001600,
                                                1.0 / 39916800,
                                                1.0 / 3628800,
                                                1.0 / 362880,
                                                1.0 / 40320,
                                                1.0 / 5040,
                                                1.0 / 720,
                                                1.0 / 120,
                                                1.0 / 24,
                                                1.0 / 6,
                                                1.0 / 2,
                                                1.0,
                                                1.0};
    if (!(x > -800 && x < 800))
        return x > 0 ? HUGE_VAL : 0;
    const int doublings = (int)(x * M_LOG2E + (x < 0 ? -0.5 : 0.5));
    const double rest = (x - doublings * LN2_HIGH) - doublings * LN2_LOW;
    double series = 0;
    for (size_t i = 0; i < sizeof inverse_factorials / sizeof *inverse_factorials; i++)
        series = series * rest + inverse_factorials[i];
    return ldexp(series, doublings);
}

/* Stirling's series, for an argument that has been raised until five terms are enough. Its error
 * grows with the logarithm of the result. */
double portable_gamma(double x)
{
    double divisor = 1;
    while (x < 16)
        divisor *= x++;
    const double s = 1 / (x * x);
    const double series =
        (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188)))) / x;
    return sqrt(2 * M_PI / x) * portable_exp(x * (portable_log(x) - 1) + series) / divisor;
}
