/* The exact decimal digits of a float, by arithmetic on big integers. The C library has no shortest form, and its
 * other forms follow the locale of a program that calls a compiled library. */

/* A double has at most 1074 digits after the point, and 2^53 * 5^1074 has 2547 bits, or 767 digits. */
enum { BIG_LIMBS = 42, MOST_DIGITS = 800 };

struct big {
    int used;
    uint64_t limbs[BIG_LIMBS];
};

/* A finite magnitude: mantissa * 2^exponent. */
struct binary {
    uint64_t mantissa;
    int exponent;
    bool nearer_below; /* A power of two, whose lower neighbour is half as far away as its upper. */
};

/* 0.digits * 10^point, followed by zeros. */
struct decimal {
    int count, point;
    char digits[MOST_DIGITS];
};

static void big_set(struct big *big, uint64_t value) {
    big->used = value != 0;
    big->limbs[0] = value;
}

static uint64_t big_limb(const struct big *big, int index) { return index < big->used ? big->limbs[index] : 0; }

static void big_trim(struct big *big) {
    while (big->used && !big->limbs[big->used - 1]) big->used--;
}

static void big_multiply_add(struct big *big, uint64_t factor, uint64_t carry) {
    for (int k = 0; k < big->used; k++) {
        unsigned __int128 product = (unsigned __int128)big->limbs[k] * factor + carry;
        big->limbs[k] = (uint64_t)product;
        carry = (uint64_t)(product >> 64);
    }
    if (carry) big->limbs[big->used++] = carry;
}

/* Multiplies by 2^twos * 5^fives. */
static void big_scale(struct big *big, int twos, int fives) {
    for (; twos > 0; twos -= 63) big_multiply_add(big, 1ull << (twos < 63 ? twos : 63), 0);
    while (fives > 0) {
        uint64_t factor = 1;
        for (int k = 0; k < 27 && fives > 0; k++, fives--) factor *= 5;
        big_multiply_add(big, factor, 0);
    }
}

/* Returns the remainder. */
static uint64_t big_divide(struct big *big, uint64_t divisor) {
    uint64_t rest = 0;
    for (int k = big->used; k--;) {
        uint64_t limb = big->limbs[k];
        big->limbs[k] = rest ? (uint64_t)(((unsigned __int128)rest << 64 | limb) / divisor) : limb / divisor;
        rest = limb - big->limbs[k] * divisor;
    }
    big_trim(big);
    return rest;
}

static int big_compare(const struct big *a, const struct big *b) {
    if (a->used != b->used) return a->used - b->used;
    for (int k = a->used; k--;) {
        if (a->limbs[k] != b->limbs[k]) return a->limbs[k] < b->limbs[k] ? -1 : 1;
    }
    return 0;
}

/* Compares a + b with c. */
static int big_compare_sum(const struct big *a, const struct big *b, const struct big *c) {
    struct big sum;
    sum.used = (a->used > b->used ? a->used : b->used) + 1;
    unsigned __int128 carry = 0;
    for (int k = 0; k < sum.used; k++, carry >>= 64) {
        carry += (unsigned __int128)big_limb(a, k) + big_limb(b, k);
        sum.limbs[k] = (uint64_t)carry;
    }
    big_trim(&sum);
    return big_compare(&sum, c);
}

static void big_subtract(struct big *a, const struct big *b) {
    bool borrow = false;
    for (int k = 0; k < a->used; k++) {
        unsigned __int128 difference = (unsigned __int128)a->limbs[k] - big_limb(b, k) - borrow;
        a->limbs[k] = (uint64_t)difference;
        borrow = difference >> 64;
    }
    big_trim(a);
}

/* Divides by 2^bits, with ties to even. */
static void big_round_shift(struct big *big, int bits) {
    bool half = false, more = false;
    for (; bits > 0; bits -= 63) {
        int step = bits < 63 ? bits : 63;
        uint64_t rest = big_divide(big, 1ull << step);
        more = more || half || rest << 1 << (64 - step);
        half = rest >> (step - 1);
    }
    if (half && (more || big_limb(big, 0) & 1)) big_multiply_add(big, 1, 1);
}

/* Rounds to `places` digits after the point. */
static void fixed_digits(struct binary value, int places, struct decimal *decimal) {
    int exact = value.exponent < 0 ? -value.exponent : 0;
    if (places > exact) places = exact;
    struct big big;
    big_set(&big, value.mantissa);
    big_scale(&big, value.exponent + places, places);
    big_round_shift(&big, -(value.exponent + places));
    char *end = decimal->digits + MOST_DIGITS, *first = end;
    while (big.used) {
        uint64_t group = big_divide(&big, 1000000000000000000);
        for (int k = 0; k < 18 && (group || big.used); k++, group /= 10) *--first = (char)('0' + group % 10);
    }
    decimal->count = (int)(end - first);
    decimal->point = decimal->count - places;
    memmove(decimal->digits, first, decimal->count);
}

/* The fewest digits that read back as `value`, which is not zero, and of those the nearest (Steele and White).
 * What is left to write is rest / unit; all from below / unit under it to above / unit over it reads back the same. */
static void shortest_digits(struct binary value, struct decimal *decimal) {
    int top_bit = value.exponent + 63 - __builtin_clzll(value.mantissa);
    int point = (int)(top_bit * 0.30102999566398120 + 400) - 400; /* Never too high. */
    int twos = value.exponent - 2 - point;
    struct big rest, unit, above, below;
    big_set(&rest, value.mantissa * 4);
    big_set(&above, 2);
    big_set(&below, value.nearer_below ? 1 : 2);
    big_set(&unit, 1);
    big_scale(&rest, twos, -point);
    big_scale(&above, twos, -point);
    big_scale(&below, twos, -point);
    big_scale(&unit, -twos, point);
    /* Reading rounds ties to even, so an even mantissa owns both ends of its interval. */
    int owns_ends = value.mantissa % 2 == 0;
    for (; big_compare_sum(&rest, &above, &unit) + owns_ends > 0; point++) big_multiply_add(&unit, 10, 0);
    decimal->point = point;
    decimal->count = 0;
    for (bool down = false, up = false; !down && !up;) {
        big_multiply_add(&rest, 10, 0);
        big_multiply_add(&above, 10, 0);
        big_multiply_add(&below, 10, 0);
        int digit = 0;
        for (; big_compare(&rest, &unit) >= 0; digit++) big_subtract(&rest, &unit);
        down = big_compare(&rest, &below) - owns_ends < 0;
        up = big_compare_sum(&rest, &above, &unit) + owns_ends > 0;
        if (up && (!down || big_compare_sum(&rest, &rest, &unit) + digit % 2 > 0)) digit++;
        decimal->digits[decimal->count++] = (char)('0' + digit);
    }
}

/* Rounds to `count` significant digits, with ties to even. */
static void significant_digits(struct binary value, int count, struct decimal *decimal) {
    fixed_digits(value, INT32_MAX, decimal);
    if (decimal->count <= count) return;
    char *digits = decimal->digits;
    bool past_half = digits[count] > '5';
    for (int k = count + 1; k < decimal->count; k++) past_half |= digits[k] != '0';
    decimal->count = count;
    if (digits[count] < '5' || (!past_half && digits[count - 1] % 2 == 0)) return;
    while (count && digits[count - 1] == '9') digits[--count] = '0';
    if (count) {
        digits[count - 1]++;
    } else {
        digits[0] = '1';
        decimal->point++;
    }
}
