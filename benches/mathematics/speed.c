/* Times each function on arrays in cache, and in a chain where each call waits for the last. */

#define WITH_SLEEF
#include "common.h"

#include <time.h>

enum { LENGTH = 1024, ROUNDS = 60, CALLS = 8 };
enum contender { OURS, SLEEF, LIBRARY, OUR_CHAIN, LIBRARY_CHAIN, BARE_CHAIN, CONTENDERS };

typedef int32_t kernel(int64_t, void *, const void *, const void *);

#define KERNEL(name) static int32_t name(int64_t n, void *restrict out, const void *x, const void *y)
#define EACH(name, type, count, function, arity)                                                              \
    KERNEL(name) {                                                                                            \
        (void)y;                                                                                              \
        for (int64_t i = 0; i < (int64_t)(count); i++)                                                        \
            ((type *)out)[i] = CALL(function, ARGUMENTS_##arity(((const type *)x)[i], ((const type *)y)[i])); \
        return 0;                                                                                             \
    }
#define CHAIN(name, type, function, arity)                                                                   \
    KERNEL(name) {                                                                                           \
        (void)y;                                                                                             \
        type last = 0;                                                                                       \
        for (int64_t i = 0; i < n; i++)                                                                      \
            last = CALL(function, ARGUMENTS_##arity(((const type *)x)[i] + 0 * last, ((const type *)y)[i])); \
        *(type *)out = last;                                                                                 \
        return 0;                                                                                            \
    }
#define PEERS(label, type, sleef, library, arity)                                                \
    EACH(sleef_##label##_##type, vector_##type, n * sizeof(type) / VECTOR_BYTES, sleef, arity) \
    EACH(library_##label##_##type, type, n, library, arity)                                      \
    CHAIN(library_chain_##label##_##type, type, library, arity)

CHAIN(bare_chain_f32, f32, +, 1)
CHAIN(bare_chain_f64, f64, +, 1)
#define FUNCTION(label, name, arity, accuracy, ...)             \
    PEERS(label, f32, SLEEF_f32(name, accuracy), name##f, arity) \
    PEERS(label, f64, SLEEF_f64(name, accuracy), name, arity)
#include "list.h"
#undef FUNCTION

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static struct {
    double logarithms, least, greatest;
} ratios[3] = {{0, INFINITY, 0}, {0, INFINITY, 0}, {0, INFINITY, 0}};
static int rows;

/* The contenders take turns, and each is held to its best round. */
static void race(const char *name, size_t bytes, double low, double high, kernel *const contenders[CONTENDERS]) {
    static _Alignas(64) union {
        f32 single[LENGTH];
        f64 doubled[LENGTH + 40];
    } arrays[3];
    for (int k = 0; k < 2 * LENGTH; k++) {
        if (bytes == sizeof(f32)) arrays[k % 2].single[k / 2] = (f32)uniform(low, high);
        else arrays[k % 2].doubled[k / 2] = uniform(low, high);
    }
    double best[CONTENDERS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int k = 0; k < CONTENDERS; k++) {
            double start = now();
            for (int call = 0; call < CALLS; call++) contenders[k](LENGTH, &arrays[2], &arrays[0], &arrays[1]);
            double nanoseconds = (now() - start) / (CALLS * LENGTH);
            best[k] = round == 0 ? nanoseconds : fmin(best[k], nanoseconds);
        }
    }
    double latency = best[OUR_CHAIN] - best[BARE_CHAIN];
    double library_latency = best[LIBRARY_CHAIN] - best[BARE_CHAIN];
    double found[3] = {best[SLEEF] / best[OURS], best[LIBRARY] / best[OURS], latency / library_latency};
    printf("| `%s` | f%zu | %.2f | %.2f | %.2f | %.1f | %.2f |\n", name, 8 * bytes, best[OURS], found[0], found[1],
           latency, found[2]);
    for (int k = 0; k < 3; k++) {
        ratios[k].logarithms += log(found[k]);
        ratios[k].least = fmin(ratios[k].least, found[k]);
        ratios[k].greatest = fmax(ratios[k].greatest, found[k]);
    }
    rows++;
}

#define RACE(label, type, low, high)                                                                           \
    race(#label, sizeof(type), low, high,                                                                      \
         (kernel *const[]){(kernel *)each_##label##_##type, sleef_##label##_##type, library_##label##_##type,  \
                           (kernel *)chain_##label##_##type, library_chain_##label##_##type, bare_chain_##type});

int main(void) {
    printf("| function | type | ns an element | speed-up over SLEEF | over the C library ");
    printf("| ns a call | time over the C library's |\n");
    printf("|---|---|---|---|---|---|---|\n");
#define FUNCTION(label, name, arity, accuracy, low, high, ...) RACE(label, f32, low, high) RACE(label, f64, low, high)
#include "list.h"
    printf("| geometric mean | | | %.2f | %.2f | | %.2f |\n", exp(ratios[0].logarithms / rows),
           exp(ratios[1].logarithms / rows), exp(ratios[2].logarithms / rows));
    printf("| worst | | | %.2f | %.2f | | %.2f |\n", ratios[0].least, ratios[1].least, ratios[2].greatest);
    return 0;
}
