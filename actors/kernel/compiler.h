/* The only place that uses compiler extensions, apart from those behind GLib's macros. */
#ifndef TAKT_COMPILER_H
#define TAKT_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sums of microseconds over many parts overflow 64 bits. */
__extension__ typedef unsigned __int128 Wide;

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define SELDOM __attribute__((cold, noinline))
#define INLINE_ALL __attribute__((flatten))
#define PREFETCH(address) __builtin_prefetch(address)
#define PREFETCH_AFTER(address, bytes) __builtin_prefetch((void *)((uintptr_t)(address) + (bytes)))

/* Both need bits != 0. */
static inline unsigned lowest_bit(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits);
}

static inline unsigned highest_bit(uint64_t bits)
{
    return 63U ^ (unsigned)__builtin_clzll(bits);
}

#endif
