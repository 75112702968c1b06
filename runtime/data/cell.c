/* The cells of a text table, and the numbers in them. A line end and a zero end the text, and stop every scan. */

/* The separator of a table whose cells are parted by any run of blanks and tabs, and of a line that is one cell. */
enum { BLANKS = ' ', NO_SEPARATOR = 0 };

/* Without its quotes and the blanks around it. */
struct cell {
    char *start, *end;
    bool quoted;
};

static inline bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }

static inline char *skip_padding(char *at, char separator) {
    while (*at == ' ' || (*at == '\t' && separator != '\t')) at++;
    return at;
}

static inline bool ends_cell(char byte, char separator) {
    return byte == separator || is_line_end(byte) || (byte == '\t' && separator == BLANKS);
}

/* Moves from the end of a cell to the next one, and says whether the line has one. */
static inline bool pass_separator(char **at, char separator) {
    if (separator == BLANKS) return !is_line_end(*(*at = skip_padding(*at, separator)));
    return **at == separator && ++*at;
}

/* The quote that closes the one at `at`, on any line, or NULL. Doubled ones between them are text. */
static char *closing_quote(char *at) {
    while ((at = strchr(at + 1, '"')) && at[1] == '"') at++;
    return at;
}

/* Says whether another cell follows in the record. Quotes that do not enclose the whole cell are text. */
static bool take_cell(char **at, char separator, struct cell *cell) {
    char *start = skip_padding(*at, separator), *end = *start == '"' ? closing_quote(start) : NULL;
    if (end && !ends_cell(end[1], separator) && !ends_cell(*skip_padding(end + 1, separator), separator)) end = NULL;
    cell->quoted = end;
    if (end) {
        start = skip_padding(start + 1, separator);
        *at = skip_padding(end + 1, separator);
    } else {
        for (end = start; !ends_cell(*end, separator);) end++;
        *at = end;
    }
    while (end > start && is_blank(end[-1])) end--;
    cell->start = start;
    cell->end = end;
    return pass_separator(at, separator);
}

/* digits * 10^exponent, and a little more where it is inexact. */
struct number {
    uint64_t digits;
    int64_t exponent;
    bool negative, inexact;
    char *magnitude, *mark, *end; /* `mark` is the decimal point or comma, if there is one. */
};

static inline char *scan_digits(char *at, struct number *number, bool is_fraction) {
    uint64_t digits = number->digits;
    char *start = at;
    for (; is_digit(*at) && digits < 1000000000000000000; at++) digits = digits * 10 + (*at - '0');
    number->digits = digits;
    if (is_fraction) number->exponent -= at - start;
    for (; is_digit(*at); at++) {
        number->inexact |= *at != '0';
        number->exponent += !is_fraction;
    }
    return at;
}

/* Reads as much as is a number. Its decimal mark is a point or `other_mark`. */
__attribute__((always_inline)) static inline bool scan_number(char *at, char other_mark, struct number *number) {
    *number = (struct number){.negative = *at == '-'};
    at += *at == '-' || *at == '+';
    if (*at == '\xE2' && at[1] == '\x88' && at[2] == '\x92' && !number->negative) { /* The typographic minus. */
        number->negative = true;
        at += 3;
    }
    number->magnitude = at;
    at = scan_digits(at, number, false);
    if (*at == '.' || *at == other_mark) {
        number->mark = at;
        at = scan_digits(at + 1, number, true);
    }
    if (at - number->magnitude == !!number->mark) return false;
    if ((*at | 0x20) == 'e') {
        bool negative = *++at == '-';
        at += negative || *at == '+';
        if (!is_digit(*at)) return false;
        int64_t written = 0;
        for (; is_digit(*at); at++) {
            if (written < 1l << 50) written = written * 10 + (*at - '0');
        }
        number->exponent += negative ? -written : written;
    }
    number->end = at;
    return true;
}

enum { LEAST_POWER = -330, GREATEST_POWER = 308 };

static uint64_t compute_power_of_ten(int exponent) {
    struct big big;
    big_set(&big, 1);
    big_scale(&big, exponent < 0 ? 64 - 3 * exponent : 64, exponent);
    for (; exponent < 0; exponent++) big_divide(&big, 5);
    unsigned __int128 top = (unsigned __int128)big.limbs[big.used - 1] << 64 | big.limbs[big.used - 2];
    return (uint64_t)(top << __builtin_clzll(big.limbs[big.used - 1]) >> 64);
}

/* The first 64 bits of 10^exponent. */
static inline uint64_t power_of_ten(int exponent) {
    static uint64_t known[GREATEST_POWER - LEAST_POWER + 1];
    uint64_t *slot = &known[exponent - LEAST_POWER], power = __atomic_load_n(slot, __ATOMIC_RELAXED);
    if (!power) __atomic_store_n(slot, power = compute_power_of_ten(exponent), __ATOMIC_RELAXED);
    return power;
}

/* Eisel and Lemire's idea: one wide product bounds the value so tightly that it nearly always settles the rounding.
 * Fails where it does not, and at the ends of the type's range. */
static inline bool round_quickly(const struct number *number, enum type type, uint64_t *bits) {
    *bits = 0;
    if (!number->digits) return true;
    if (number->exponent < LEAST_POWER || number->exponent > GREATEST_POWER) return false;
    int precision = type == F32 ? 24 : 53, bias = type == F32 ? 127 : 1023;
    int exponent = (int)number->exponent, shift = __builtin_clzll(number->digits);
    uint64_t product = (uint64_t)((unsigned __int128)(number->digits << shift) * power_of_ten(exponent) >> 64);
    /* The truth is below product + slack: the power and the product are cut by less than 1 each, and digits that
     * were dropped add less than 2^shift, which is then at most 16. */
    uint64_t slack = number->inexact ? 18 : 2;
    int length = 63 + (int)(product >> 63), dropped = length - precision;
    uint64_t half = 1ull << (dropped - 1), rest = product & (2 * half - 1);
    int biased = (exponent * 217706 >> 16) + length - shift + bias; /* 217706 / 2^16 stands for log2(10). */
    if (half - rest <= slack || biased < 1 || biased >= 2 * bias) return false;
    *bits = ((uint64_t)(biased - 1) << (precision - 1)) + (product >> dropped) + (rest > half);
    return true;
}

static enum parsed round_slowly(char *start, char *mark, const char *end, enum type type, uint64_t *bits) {
    char written = mark ? *mark : 0;
    if (mark) *mark = '.';
    enum parsed parsed = parse_float(start, end, type, bits);
    if (mark) *mark = written;
    return parsed;
}

/* An integer may be written as a float, as `numpy.savetxt` does, if its value is whole. */
static inline enum parsed whole_value(const struct number *number, enum type type, uint64_t *bits) {
    uint64_t value = number->digits, mask = type == BOOL ? 1 : UINT64_MAX >> (64 - 8 * type_bytes(type));
    if (number->inexact) {
        if (number->exponent <= 0) return MALFORMED;
        if (parse_integer(number->magnitude, number->end, U64, &value) != PARSED) return OUT_OF_RANGE;
    } else if (number->exponent && value) {
        for (int64_t k = number->exponent; k > 0; k--) {
            if (__builtin_mul_overflow(value, 10, &value)) return OUT_OF_RANGE;
        }
        for (int64_t k = number->exponent; k < 0; k++, value /= 10) {
            if (value % 10) return MALFORMED;
        }
    }
    *bits = number->negative ? -value : value;
    return value > (type <= I64 ? mask / 2 + number->negative : number->negative ? 0 : mask) ? OUT_OF_RANGE : PARSED;
}

static inline bool is_float(enum type type) { return type == F32 || type == F64; }

/* Only the type's own bytes of `bits` count. */
__attribute__((always_inline)) static inline enum parsed number_value(const struct number *number, enum type type,
                                                                      uint64_t *bits) {
    if (!is_float(type)) return whole_value(number, type, bits);
    enum parsed parsed = PARSED;
    if (!round_quickly(number, type, bits)) {
        parsed = round_slowly(number->magnitude, number->mark, number->end, type, bits);
    }
    *bits |= (uint64_t)number->negative << (type == F32 ? 31 : 63);
    return parsed;
}

static bool is_number(const struct cell *cell, struct number *number) {
    return scan_number(cell->start, *cell->end == ',' && !cell->quoted ? '.' : ',', number) && number->end == cell->end;
}

/* The values that are words: true and false, or inf and nan. */
static bool word_value(const struct cell *cell, enum type type, uint64_t *bits) {
    if (type != BOOL) return parse_float(cell->start, cell->end, type == F32 ? F32 : F64, bits) == PARSED;
    *bits = spells(cell->start, cell->end, "true");
    return *bits || spells(cell->start, cell->end, "false");
}
