/* What the three measurements share. measure.py writes `list.h`, and loopc `functions.h`. */

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "functions.h"

typedef float f32;
typedef double f64;

/* The arguments of a function of this arity. */
#define ARGUMENTS_1(x, y) x
#define ARGUMENTS_2(x, y) x, y
#define CALL(function, ...) function(__VA_ARGS__)

#ifdef WITH_SLEEF
#include <sleef.h>
#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define SLEEF_f32(name, accuracy) Sleef_##name##f16##accuracy
#define SLEEF_f64(name, accuracy) Sleef_##name##d8##accuracy
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define SLEEF_f32(name, accuracy) Sleef_##name##f8##accuracy
#define SLEEF_f64(name, accuracy) Sleef_##name##d4##accuracy
#else
#define VECTOR_BYTES 16
#define SLEEF_f32(name, accuracy) Sleef_##name##f4##accuracy
#define SLEEF_f64(name, accuracy) Sleef_##name##d2##accuracy
#endif
typedef f32 vector_f32 __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef f64 vector_f64 __attribute__((vector_size(VECTOR_BYTES), may_alias));
#endif

/* SplitMix64, from a fixed seed. */
static inline uint64_t random_bits(void) {
    static uint64_t state;
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

static inline double uniform(double low, double high) {
    return low + (high - low) * ldexp((double)(random_bits() >> 11), -53);
}
