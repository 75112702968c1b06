/* The worst error of each function on every `f32`. The reference is within 2^-28 of an ulp of the true result. */

#define WITH_SLEEF
#include "common.h"

enum { BATCH = 1024 };

static _Alignas(64) f32 x[BATCH], found[BATCH];
static _Alignas(64) f64 exact[BATCH];

static inline int64_t bits_of(double value) {
    int64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double from_bits(int64_t bits) {
    double value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

/* Without a branch, so that it runs in vectors. Infinite for a wrong sign of zero, or a wrong NaN. */
static inline double error_in_ulps(double result, double wanted) {
    double size = __builtin_fabs(result), wanted_size = __builtin_fabs(wanted);
    size = size < 0x1p128 ? size : 0x1p128;
    wanted_size = wanted_size < 0x1p128 ? wanted_size : 0x1p128;
    /* Of a power of two, the smaller ulp counts. */
    int64_t exponent = (bits_of(wanted_size > 0x1p-125 ? wanted_size : 0x1p-125) - 1) >> 52;
    double error = __builtin_fabs(size - wanted_size) * from_bits((2 * 1023 + 23 - exponent) << 52);
    error = (bits_of(result) ^ bits_of(wanted)) < 0 ? INFINITY : error;
    error = (result != result) | (wanted != wanted) ? INFINITY : error;
    return (result != result) & (wanted != wanted) ? 0 : error;
}

static bool is_within_one_ulp(const char *name, int32_t (*function)(int64_t, f32 *, const f32 *, const f32 *),
                              vector_f64 (*reference)(vector_f64)) {
    int64_t worst = 0;
    f32 worst_x = 0;
    for (uint64_t first = 0; first >> 32 == 0; first += BATCH) {
        for (uint32_t k = 0; k < BATCH; k++) {
            uint32_t bits = (uint32_t)first + k;
            __builtin_memcpy(&x[k], &bits, sizeof bits);
            exact[k] = x[k];
        }
        if (function(BATCH, found, x, x)) return false;
        for (vector_f64 *vector = (vector_f64 *)exact; vector < (vector_f64 *)(exact + BATCH); vector++) {
            *vector = reference(*vector);
        }
        int64_t before = worst;
        for (int k = 0; k < BATCH; k++) {
            int64_t error = bits_of(error_in_ulps(found[k], exact[k]));
            worst = error > worst ? error : worst;
        }
        for (int k = 0; worst > before && k < BATCH; k++) {
            if (bits_of(error_in_ulps(found[k], exact[k])) == worst) worst_x = x[k];
        }
    }
    printf("| `%s` | %.3f | %a |\n", name, from_bits(worst), worst_x);
    fflush(stdout);
    return from_bits(worst) < 1;
}

int main(void) {
    bool has_passed = true;
    printf("| function | ulps | at |\n|---|---|---|\n");
#define FUNCTION(label, name, arity, accuracy, ...)                                        \
    vector_f64 (*reference_##label)(vector_f64) = (void *)SLEEF_f64(name, accuracy);       \
    has_passed &= is_within_one_ulp(#label, each_##label##_f32, reference_##label);
#include "list.h"
    return !has_passed;
}
