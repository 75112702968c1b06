/* Reads decimal numbers, for the command line and standard input alike, whatever the locale. */

enum parsed { PARSED, MALFORMED, OUT_OF_RANGE };

static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/* Skips a sign, and says whether it was a minus. */
static bool take_sign(const char **at, const char *end) {
    return *at < end && (**at == '+' || **at == '-') && *(*at)++ == '-';
}

static enum parsed parse_integer(const char *at, const char *end, enum type type, uint64_t *bits) {
    bool negative = take_sign(&at, end), overflows = false;
    if (at == end) return MALFORMED;
    uint64_t magnitude = 0, mask = UINT64_MAX >> (64 - 8 * type_bytes(type));
    for (; at < end; at++) {
        if (!is_digit(*at)) return MALFORMED;
        overflows |= __builtin_mul_overflow(magnitude, 10, &magnitude);
        overflows |= __builtin_add_overflow(magnitude, *at - '0', &magnitude);
    }
    uint64_t most = type <= I64 ? mask / 2 + negative : negative ? 0 : mask;
    *bits = (negative ? -magnitude : magnitude) & mask;
    return overflows || magnitude > most ? OUT_OF_RANGE : PARSED;
}

static bool spells(const char *at, const char *end, const char *word) {
    while (at < end && *word && (*at | 0x20) == *word) at++, word++;
    return at == end && !*word;
}

/* Digits past these cannot change the rounding, beyond whether any of them is not zero. */
enum { KEPT_DIGITS = 780, EXPONENT_LENGTH = 32 };

/* digits * 10^exponent, rounded once to `type`. */
static double round_decimal(char *digits, int count, long exponent, enum type type) {
    if (!count) return 0;
    if (type == F64 && count <= 15 && labs(exponent) <= 22) {
        /* Both numbers are exact, so one operation rounds correctly. */
        double whole = 0, power = 1;
        for (int k = 0; k < count; k++) whole = whole * 10 + (digits[k] - '0');
        for (long k = labs(exponent); k; k--) power *= 10;
        return exponent < 0 ? whole / power : whole * power;
    }
    snprintf(digits + count, EXPONENT_LENGTH, "e%ld", exponent);
    return type == F32 ? strtof(digits, NULL) : strtod(digits, NULL);
}

static enum parsed parse_magnitude(const char *at, const char *end, enum type type, double *value) {
    char digits[KEPT_DIGITS + 1 + EXPONENT_LENGTH];
    int count = 0;
    long exponent = 0, written = 0;
    bool any_digit = false, after_point = false, inexact = false;
    for (; at < end && (is_digit(*at) || (*at == '.' && !after_point)); at++) {
        if (*at == '.') {
            after_point = true;
            continue;
        }
        any_digit = true;
        exponent -= after_point;
        if (count == KEPT_DIGITS) {
            inexact |= *at != '0';
            exponent++;
        } else if (count || *at != '0') {
            digits[count++] = *at;
        }
    }
    if (inexact) digits[count++] = '1', exponent--;
    if (at < end && (*at | 0x20) == 'e') {
        at++;
        bool negative = take_sign(&at, end);
        if (at == end) return MALFORMED;
        for (; at < end && is_digit(*at); at++) {
            if (written < 1l << 50) written = written * 10 + (*at - '0');
        }
        exponent += negative ? -written : written;
    }
    if (!any_digit || at < end) return MALFORMED;
    *value = round_decimal(digits, count, exponent, type);
    return __builtin_isinf(*value) ? OUT_OF_RANGE : PARSED;
}

/* A number that is out of range still gives its infinity. */
static enum parsed parse_float(const char *at, const char *end, enum type type, uint64_t *bits) {
    bool negative = take_sign(&at, end);
    double value = __builtin_inf();
    enum parsed parsed = PARSED;
    if (spells(at, end, "nan")) {
        value = __builtin_nan("");
    } else if (!spells(at, end, "inf") && !spells(at, end, "infinity")) {
        parsed = parse_magnitude(at, end, type, &value);
    }
    if (negative) value = -value;
    float single = (float)value;
    *bits = 0;
    memcpy(bits, type == F32 ? (void *)&single : (void *)&value, type_bytes(type));
    return parsed;
}
