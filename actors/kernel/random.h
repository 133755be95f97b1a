/* Random streams and draws. A stream is one word of state. Draws use only arithmetic that IEEE 754
 * fixes, so they are the same on every host. */
#ifndef TAKT_RANDOM_H
#define TAKT_RANDOM_H

#include "kernel/compiler.h"

/* Builds the tables, once. model_new calls it. */
void random_prepare(void);

HOT_INLINE uint64_t random_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* SplitMix64, by Steele, Lea and Flood. */
HOT_INLINE uint64_t random_bits(uint64_t *stream)
{
    return random_mix(*stream += UINT64_C(0x9e3779b97f4a7c15));
}

/* The stream for one name, or one number, under another. */
uint64_t random_branch_text(uint64_t stream, const char *name);
uint64_t random_branch(uint64_t stream, uint64_t number);

/* In [0, 1). */
static inline double random_uniform(uint64_t *stream)
{
    return (double)(int64_t)(random_bits(stream) >> 11) * 0x1p-53;
}

/* In [0, count). */
static inline uint64_t random_below(uint64_t *stream, uint64_t count)
{
    return (uint64_t)(((Wide)random_bits(stream) * count) >> 64);
}

/* The running totals of weights. The caller frees them. */
double *random_add_up(const double *weights, uint32_t count);
/* An index, in proportion to its weight. */
uint32_t random_weighted(uint64_t *stream, const double *totals, uint32_t count);

/* With mean 1. */
double random_exponential(uint64_t *stream);
/* With mean 0 and deviation 1. */
double random_normal(uint64_t *stream);
/* With scale 1. */
double random_gamma(uint64_t *stream, double shape);

/* The C library's last digit differs from host to host; that of these does not. */
double portable_log(double x);
double portable_exp(double x);
/* For x from 1 to 170. */
double portable_gamma(double x);

#endif
