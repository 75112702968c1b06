/* The worst error of each function in both types: on every pair of special values, and then on seeded arguments. */

#include "common.h"

#ifdef WITH_MPFR
#include <mpfr.h>
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct format {
    const char *name;
    int precision, greatest_exponent;
};

static const struct format SINGLE = {"f32", 24, 127}, DOUBLE = {"f64", 53, 1023};

struct function {
    const char *label, *name;
    int arity;
    double low, high, exponent;
    int32_t (*single)(int64_t, f32 *, const f32 *, const f32 *);
    int32_t (*doubled)(int64_t, f64 *, const f64 *, const f64 *);
    long double (*exact)(double, double);
};

#ifdef WITH_MPFR
/* A `long double` holds the result to 1/2000 of the ulp of an `f64`. */
#define FUNCTION(label, name, arity, ...)                                \
    static long double exact_##label(double x, double y) {               \
        MPFR_DECL_INIT(a, 53);                                           \
        MPFR_DECL_INIT(b, 53);                                           \
        MPFR_DECL_INIT(result, 64);                                      \
        mpfr_set_d(a, x, MPFR_RNDN);                                     \
        mpfr_set_d(b, y, MPFR_RNDN);                                     \
        CALL((mpfr_##name), result, ARGUMENTS_##arity(a, b), MPFR_RNDN); \
        return mpfr_get_ld(result, MPFR_RNDN);                           \
    }
#else
#define FUNCTION(label, name, arity, ...)                  \
    static long double exact_##label(double x, double y) { \
        (void)y;                                           \
        return CALL(name##l, ARGUMENTS_##arity(x, y));     \
    }
#endif
#include "list.h"
#undef FUNCTION

#define FUNCTION(label, name, arity, accuracy, low, high, exponent) \
    {#label, #name, arity, low, high, exponent, each_##label##_f32, each_##label##_f64, exact_##label},
static const struct function FUNCTIONS[] = {
#include "list.h"
};

static double rounded(const struct format *format, double x) { return format == &SINGLE ? (float)x : x; }

static double random_sign(void) { return random_bits() & 1 ? 1 : -1; }

static double whole(double low, double high) { return floor(uniform(low, high + 1)); }

/* Each with either sign. The last is the `f64` that comes closest to a multiple of pi/2. */
static double special(const struct format *format, size_t k) {
    int p = format->precision, e = format->greatest_exponent;
    double largest = ldexp(2 - ldexp(1, 1 - p), e), normal = ldexp(1, 1 - e), least = ldexp(normal, 1 - p);
    const double sizes[] = {0,        least,    3 * least,     normal - least,  normal, ldexp(1, -p), 0.25, 0.5,
                            1,        1.5,      2,             3,               8,      10,           27,   1000,
                            largest,  INFINITY, ldexp(1, p) - 1, ldexp(1, p), NAN,    0x1.6ac5b262ca1ffp849};
    return k / 2 < COUNT(sizes) ? rounded(format, k % 2 ? -sizes[k / 2] : sizes[k / 2]) : 0;
}

enum { SPECIALS = 44 };

/* Where a method changes, cancels, overflows or underflows. */
static double landmark(const struct format *format) {
    int p = format->precision, e = format->greatest_exponent;
    switch (random_bits() % 8) {
    case 0: return M_PI_4 * whole(0, exp2(uniform(0, 30)));
    case 1: return M_LN2 / 4 * whole(0, exp2(uniform(0, 13)));
    case 2: return ldexp(random_bits() & 1 ? 1 : M_SQRT2, (int)whole(-3, 3));
    case 3: return ldexp(random_bits() & 1 ? 1 : M_SQRT2, (int)whole(-e - p, e));
    case 4: return whole(0, exp2(uniform(0, 9))) / 16;
    case 5: return (random_bits() & 1 ? 1 : M_LN2) * (e + whole(-3, p + 2));
    case 6: return pow(10, whole(-20, 22));
    default: return pow(whole(1, 200), 3);
    }
}

static double argument(const struct function *function, const struct format *format) {
    int p = format->precision, e = format->greatest_exponent;
    switch (random_bits() % 8) {
    case 0: return random_sign() * ldexp(uniform(1, 2), (int)whole(-e - p, e));
    case 1: return random_sign() * exp2(uniform(-p - 4, 11));
    case 2: return random_sign() * exp2(uniform(-4, 5));
    case 3: return random_sign() * landmark(format) * (1 + whole(-2, 2) * ldexp(1, 1 - p));
    case 4: return random_sign() * landmark(format) * (1 + random_sign() * exp2(-uniform(3, p)));
    case 5: return uniform(-1.5, 1.5);
    default: return uniform(function->low, function->high);
    }
}

/* Often one that suits `x`: an exponent that spans the range of results, or a number of about its size. */
static double second_argument(const struct function *function, const struct format *format, double x) {
    double reach = format->greatest_exponent + format->precision;
    bool is_power = strcmp(function->name, "pow") == 0;
    switch (random_bits() % 4) {
    case 0: return argument(function, format);
    case 1: return is_power ? whole(-40, 40) / 2 : x * random_sign() * exp2(uniform(-40, 40));
    default: return is_power ? uniform(-reach, reach) / log2(fabs(x)) : x * random_sign() * exp2(uniform(-2, 2));
    }
}

/* Infinite for a wrong sign of zero, or a wrong NaN. */
static double error_in_ulps(const struct format *format, double found, long double exact) {
    if (isnan(found) || isnan(exact)) return isnan(found) && isnan(exact) ? 0 : INFINITY;
    if (!signbit(found) != !signbit(exact)) return INFINITY;
    if (isinf(exact)) return found == exact ? 0 : INFINITY;
    long double beyond = ldexpl(1, format->greatest_exponent + 1);
    long double size = fminl(fabsl(found), beyond), wanted = fminl(fabsl(exact), beyond);
    int least = 1 - format->greatest_exponent, exponent = wanted < ldexpl(1, least) ? least : ilogbl(wanted);
    /* Below a power of two the ulp is half as large, and a result that can be exact must be. */
    if (size < wanted && wanted == ldexpl(1, exponent) && exponent > least) exponent -= 1;
    return (double)ldexpl(fabsl(size - wanted), format->precision - 1 - exponent);
}

static double worst_error(const struct function *function, const struct format *format, long samples) {
    enum { BATCH = SPECIALS * SPECIALS };
    static f64 x[BATCH], y[BATCH], found[BATCH];
    static f32 short_x[BATCH], short_y[BATCH], short_found[BATCH];
    double worst = 0, worst_x = 0, worst_y = 0;
    for (long done = -BATCH; done < samples; done += BATCH) {
        for (int k = 0; k < BATCH; k++) {
            x[k] = done < 0 ? special(format, k % SPECIALS) : rounded(format, argument(function, format));
            y[k] = done < 0 ? special(format, k / SPECIALS) : rounded(format, second_argument(function, format, x[k]));
            if (!isnan(function->exponent)) y[k] = function->exponent;
            if (isnan(y[k])) y[k] = NAN; /* loopc's NaN has no sign. */
            short_x[k] = (f32)x[k], short_y[k] = (f32)y[k];
        }
        bool is_single = format == &SINGLE;
        if (is_single && function->single(BATCH, short_found, short_x, short_y) != 0) return INFINITY;
        if (!is_single && function->doubled(BATCH, found, x, y) != 0) return INFINITY;
        for (int k = 0; k < BATCH; k++) {
            if (done < 0 && function->arity == 1 && k == SPECIALS) break;
            double error = error_in_ulps(format, is_single ? short_found[k] : found[k], function->exact(x[k], y[k]));
            if (error > worst) worst = error, worst_x = x[k], worst_y = y[k];
        }
    }
    if (worst >= 1) {
        fprintf(stderr, "%s in %s is %g ulp off at %a, %a\n", function->label, format->name, worst, worst_x, worst_y);
    }
    return worst;
}

int main(int count, char **arguments) {
    long samples = count > 1 ? atol(arguments[1]) : 0;
    bool has_failed = false;
    printf("| function | `f32` | `f64` |\n|---|---|---|\n");
    for (const struct function *function = FUNCTIONS; function < FUNCTIONS + COUNT(FUNCTIONS); function++) {
        double single = worst_error(function, &SINGLE, samples), doubled = worst_error(function, &DOUBLE, samples);
        printf("| `%s` | %.3f | %.3f |\n", function->label, single, doubled);
        has_failed |= single >= 1 || doubled >= 1;
    }
    return has_failed;
}
