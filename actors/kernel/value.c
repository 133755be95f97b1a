/* Checks values, and derives what their draws need. */
#include "kernel/value.h"
#include "kernel/random.h"

/* Below this, rounding to microseconds would change a distribution by more than a few per mille. */
#define SHORTEST_RANDOM_MEAN 10e-6

static const char *prepare_range(Value *value, double low, double high)
{
    value->least = low > 0 ? time_from_seconds(low) : 0;
    return low > high ? "the minimum is above the maximum; write the smaller one first" : NULL;
}

static const char *prepare_triangular(Value *value)
{
    const double *p = value->parameters;
    value->mean = (p[0] + p[1] + p[2]) / 3;
    if (p[0] <= p[2] && (p[1] < p[0] || p[1] > p[2]))
        return "the mode must lie between the ends; write [MIN, MODE, MAX]";
    return prepare_range(value, p[0], p[2]);
}

static const char *prepare_mean_and_deviation(Value *value)
{
    const double mean = value->parameters[0];
    const double deviation = value->parameters[1];
    value->mean = mean;
    if (deviation < 0)
        return "a standard deviation cannot be negative";
    if (value->form == VALUE_NORMAL)
        return NULL;
    if (mean <= 0)
        return "the mean must be above 0";
    const double variation = deviation / mean;
    if (variation > 1e6)
        return "the standard deviation is over a million times the mean";
    if (value->form == VALUE_LOGNORMAL) {
        const double variance = portable_log(1 + variation * variation);
        value->derived[0] = portable_log(mean) - variance / 2;
        value->derived[1] = sqrt(variance);
    } else {
        const double inverse_shape = MAX(variation * variation, 1e-24);
        value->derived[0] = 1 / inverse_shape;
        value->derived[1] = mean * inverse_shape;
    }
    return NULL;
}

static const char *prepare_distribution(Value *value)
{
    const double *p = value->parameters;
    switch (value->form) {
    case VALUE_EXPONENTIAL:
        value->mean = p[0];
        value->derived[0] = p[0] * (double)TIME_SECOND;
        return p[0] > 0 ? NULL : "the mean must be above 0";
    case VALUE_UNIFORM:
        value->mean = (p[0] + p[1]) / 2;
        return prepare_range(value, p[0], p[1]);
    case VALUE_TRIANGULAR:
        return prepare_triangular(value);
    case VALUE_WEIBULL:
        if (p[0] <= 0 || p[1] < 0.01)
            return "the scale must be above 0 and the shape at least 0.01; write [SCALE, SHAPE]";
        value->mean = p[0] * portable_gamma(1 + 1 / p[1]);
        return NULL;
    default:
        return prepare_mean_and_deviation(value);
    }
}

static const char *check_random_duration(const Value *value)
{
    if (value->parameters[0] < 0)
        return "a duration cannot be negative";
    const bool is_zero = value->mean == 0 && value->parameters[1] == 0;
    if (!is_zero && value->mean < SHORTEST_RANDOM_MEAN)
        return "the mean is so short that rounding to whole microseconds would bend it; "
               "it must be at least 10 us, so scale the model's times up";
    return NULL;
}

static const char *prepare_items(Value *value)
{
    if (value->count == 0)
        return "the list is empty; give at least one value";
    double total = 0;
    double sum = 0;
    value->least = TIME_LIMIT;
    value->reads_part = value->form == VALUE_BY;
    for (uint32_t i = 0; i < value->count; i++) {
        const double weight = value->weights ? value->weights[i] : 1;
        if (weight < 0)
            return "a weight cannot be negative";
        total += weight;
        sum += weight * value->items[i]->mean;
        value->least = MIN(value->least, value->items[i]->least);
        value->reads_part |= value->items[i]->reads_part;
    }
    value->mean = sum / total;
    return total > 0 && isfinite(total) ? NULL : "the weights must add up to a number above 0";
}

static const char *prepare_samples(Value *value, bool is_duration)
{
    if (value->count == 0)
        return "there are no samples";
    double sum = 0;
    double least = value->samples[0];
    for (uint32_t i = 0; i < value->count; i++) {
        sum += value->samples[i];
        least = MIN(least, value->samples[i]);
    }
    value->mean = sum / value->count;
    value->least = least > 0 ? time_from_seconds(least) : 0;
    if (is_duration && least < 0)
        return "a sample is negative, and a duration cannot be";
    return is_duration ? check_random_duration(value) : NULL;
}

const char *value_prepare(Value *value, bool is_duration)
{
    switch (value->form) {
    case VALUE_CONSTANT:
        value->mean = is_duration ? time_seconds(value->time) : value->constant.number;
        value->least = value->time;
        return is_duration && value->time < 0 ? "a duration cannot be negative" : NULL;
    case VALUE_CHOICE:
    case VALUE_SEQUENCE:
    case VALUE_BY:
        return prepare_items(value);
    case VALUE_SAMPLES:
    case VALUE_SAMPLES_IN_TURN:
        return prepare_samples(value, is_duration);
    case VALUE_ATTRIBUTE:
    case VALUE_LUA:
        value->reads_part = true;
        return NULL;
    default: {
        const char *mistake = prepare_distribution(value);
        value->redraws_negative = is_duration;
        return mistake || !is_duration ? mistake : check_random_duration(value);
    }
    }
}
