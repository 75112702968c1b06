//! The built-in axioms. `pattern` explains the notation, and `helpers` the functions.
//!
//! Integers wrap, a shift count is taken modulo the width, `x / 0` is 0 and `x % 0` is `x`. Every axiom is directed,
//! and none reorders sums or products at large: the polynomial normal form does that without the explosion.

use crate::base::semantics::Scalar;
use crate::opt::saturate::epeg::Topic;

pub struct Table {
    pub topic: Topic,
    /// The types that `T` may be.
    pub domain: fn(Scalar) -> bool,
    /// An axiom with `OP` in it stands for one with each of these.
    pub operators: &'static [&'static str],
    pub axioms: &'static [(&'static str, &'static str)],
}

const fn table(topic: Topic, domain: fn(Scalar) -> bool, axioms: &'static [(&'static str, &'static str)]) -> Table {
    Table { topic, domain, operators: &[], axioms }
}

const ANY: fn(Scalar) -> bool = |_| true;
const NUMBERS: fn(Scalar) -> bool = |ty| ty != Scalar::Bool;
const FLOATS: fn(Scalar) -> bool = Scalar::is_float;
const BITS: fn(Scalar) -> bool = |ty| !ty.is_float();
const BOOLS: fn(Scalar) -> bool = |ty| ty == Scalar::Bool;
const INTEGERS: fn(Scalar) -> bool = Scalar::is_integer;
const SIGNED: fn(Scalar) -> bool = Scalar::is_signed;
const WIDE: fn(Scalar) -> bool = |ty| ty.is_integer() && ty.bits() >= 32;
const UNSIGNED: fn(Scalar) -> bool = |ty| ty.is_integer() && !ty.is_signed();

#[rustfmt::skip]
pub const TABLES: &[Table] = &[
    table(Topic::Algebra, INTEGERS, &[
        ("add-zero",        "x + 0 => x"),
        ("sub-self",        "x - x => 0"),
        ("sub-constant",    "x - c => x + -c"),
        ("zero-sub",        "0 - x => -x"),
        ("add-sub",         "(x + y) - y => x"),
        ("sub-add",         "(x - y) + y => x"),
        ("neg-sub",         "-(x - y) => y - x"),
        ("add-constants",   "(x + c) + d => x + (c + d) where plain(x)"),
        ("mul-constants",   "(x * c) * d => x * (c * d) where plain(x)"),
        ("min-self",        "min(x, x) => x"),
        ("max-self",        "max(x, x) => x"),
        ("min-known",       "min(x, y) => x where x <= y"),
        ("max-known",       "max(x, y) => y where x <= y"),
        ("abs-known",       "abs(x) => x where x >= 0"),
        ("shl-zero",        "x << 0 => x"),
        ("shr-zero",        "x >> 0 => x"),
        ("shl-shl",         "(x << c) << d => x << c + d where (c | d) >= 0 && (c | d) < bits(x) && c + d < bits(x) && plain(x)"),
        ("shr-shr",         "(x >> c) >> d => x >> c + d where (c | d) >= 0 && (c | d) < bits(x) && c + d < bits(x) && plain(x)"),
        ("shr-shl",         "(x >> c) << c => x & (-1 << c)"),
        ("shl-masked",      "x << (y & c) => x << y where c == bits(x) - 1"),
        ("shr-masked",      "x >> (y & c) => x >> y where c == bits(x) - 1"),
        ("mask-known",      "x & c => x where x >= 0 && x <= c && c & (c + 1) == 0"),
        ("and-constants",   "(x & c) & d => x & (c & d) where plain(x)"),
        ("and-ones",        "x & -1 => x"),
        ("xor-ones",        "x ^ -1 => !x"),
    ]),
    table(Topic::Algebra, UNSIGNED, &[
        ("float-of-signed", "x as U => x as i64 as U where bits(x) == 64 && exact(x as i64) && !exact(0 as U)"),
        ("rotate",          "x << c | x >> d => rotl(x, c) where c + d == bits(x)"),
    ]),
    // These hold bit for bit on floats too.
    table(Topic::Algebra, NUMBERS, &[
        ("sub-zero",        "x - 0 => x"),
        ("mul-one",         "x * 1 => x"),
        ("mul-two",         "x * 2 => x + x"),
        ("mul-minus-one",   "x * -1 => -x"),
        ("div-one",         "x / 1 => x"),
        ("div-minus-one",   "x / c => -x where c < 0 && c == -1"),
        ("neg-neg",         "--x => x"),
        ("add-neg",         "x + -y => x - y"),
        ("sub-neg",         "x - -y => x + y"),
        ("neg-mul-neg",     "-x * -y => x * y"),
        ("abs-abs",         "abs(abs(x)) => abs(x)"),
    ]),
    table(Topic::Algebra, FLOATS, &[
        ("reciprocal",      "x / c => x * (1 / c) where power_of_two(c)"),
        ("abs-neg",         "abs(-x) => abs(x)"),
        ("abs-square",      "abs(x) * abs(x) => x * x"),
    ]),
    table(Topic::Algebra, BITS, &[
        ("not-not",         "!!x => x"),
        ("and-self",        "x & x => x"),
        ("or-self",         "x | x => x"),
        ("xor-self",        "x ^ x => 0"),
        ("or-zero",         "x | 0 => x"),
        ("xor-zero",        "x ^ 0 => x"),
        ("xor-xor",         "(x ^ y) ^ y => x"),
        ("and-not-self",    "x & !x => 0"),
        ("or-not-self",     "x | !x => !0"),
        ("and-absorbs",     "x & (x | y) => x"),
        ("or-absorbs",      "x | (x & y) => x"),
        ("de-morgan-and",   "!x & !y => !(x | y)"),
        ("de-morgan-or",    "!x | !y => !(x & y)"),
        ("equal-self",      "x == x => true"),
        ("unequal-self",    "x != x => false"),
    ]),
    table(Topic::Algebra, BOOLS, &[
        ("and-true",        "p & true => p"),
        ("xor-true",        "p ^ true => !p"),
        ("equal-true",      "p == true => p"),
        ("equal-false",     "p == false => !p"),
    ]),
    table(Topic::Algebra, ANY, &[
        ("not-equal",       "!(x == y) => x != y"),
        ("not-unequal",     "!(x != y) => x == y"),
    ]),
    table(Topic::Algebra, INTEGERS, &[
        ("not-less",        "!(x < y) => y <= x"),
        ("not-at-most",     "!(x <= y) => y < x"),
        ("less-self",       "x < x => false"),
        ("at-most-self",    "x <= x => true"),
        ("difference-zero", "x - y == 0 => x == y"),
        ("equal-offset",    "x + c == d => x == d - c"),
        ("bool-nonzero",    "p as T != 0 => p"),
        ("bool-zero",       "p as T == 0 => !p"),
        ("between",         "(0 <= x) & (x < y) => (x as unsigned) < (y as unsigned) where y >= 0 && scalar(x)"),
        ("within",          "(c <= x) & (x <= d) => (x - c) as unsigned <= (d - c) as unsigned where c <= d && scalar(x)"),
        ("outside",         "(x < c) | (d < x) => (d - c) as unsigned < (x - c) as unsigned where c <= d && scalar(x)"),
        ("cast-exact",      "x as U as V => x as V where exact(x as U)"),
        ("cast-narrower",   "x as U as V => x as V where bits(x as V) <= bits(x as U) && exact(0 as U) && exact(0 as V)"),
    ]),

    table(Topic::Branches, ANY, &[
        ("phi-true",        "phi(true, x, y) => x"),
        ("phi-false",       "phi(false, x, y) => y"),
        ("phi-same",        "phi(p, x, x) => x"),
        ("phi-not",         "phi(!p, x, y) => phi(p, y, x)"),
        ("phi-again-then",  "phi(p, phi(p, x, y), z) => phi(p, x, z)"),
        ("phi-again-else",  "phi(p, x, phi(p, y, z)) => phi(p, x, z)"),
    ]),
    table(Topic::Branches, BOOLS, &[
        ("phi-and",         "phi(p, q, false) => p & q"),
        ("phi-or",          "phi(p, true, q) => p | q"),
    ]),
    table(Topic::Branches, INTEGERS, &[
        ("phi-min",         "phi(x < y, x, y) => min(x, y)"),
        ("phi-max",         "phi(x < y, y, x) => max(x, y)"),
        ("phi-min-or-equal", "phi(x <= y, x, y) => min(x, y)"),
        ("phi-max-or-equal", "phi(x <= y, y, x) => max(x, y)"),
        ("phi-abs",         "phi(x < 0, -x, x) => abs(x)"),
        ("phi-one-zero",    "phi(p, 1, 0) => p as T"),
        ("phi-zero-one",    "phi(p, 0, 1) => (!p) as T"),
        ("phi-step",        "phi(p, x + y, x) => x + phi(p, y, 0) where !invariant(y)"),
        ("phi-step-one",    "phi(p, x + 1, x) => x + p as T"),
        ("phi-step-else",   "phi(p, x, x + y) => x + phi(p, 0, y)"),
    ]),
    // Where `p`, `y` and `z` are invariant, factoring takes the branch out of the loop.
    Table { topic: Topic::Branches, domain: NUMBERS, operators: &["+", "-", "*"], axioms: &[
        ("phi-factor",      "phi(p, x OP y, x OP z) => x OP phi(p, y, z)"),
        ("phi-distribute",  "phi(p, y, z) OP m => phi(p, y OP m, z OP m) where invariant(y) && invariant(z) && invariant(m)"),
    ]},
    Table { topic: Topic::Branches, domain: INTEGERS, operators: &["&", "|", "^", "<<", ">>"], axioms: &[
        ("phi-factor-bits", "phi(p, x OP y, x OP z) => x OP phi(p, y, z)"),
    ]},
    Table { topic: Topic::Branches, domain: INTEGERS, operators: &["==", "!=", "<"], axioms: &[
        ("phi-compare",     "phi(p, c, d) OP m => phi(p, c OP m, d OP m) where invariant(m)"),
    ]},

    // Together these turn a multiple of a counter into a counter, however the counter is stepped.
    Table { topic: Topic::StrengthReduction, domain: INTEGERS, operators: &["*", "<<"], axioms: &[
        ("scale-theta",     "theta(a, b) OP m => theta(a OP m, b OP m) where invariant(m) && steps(b)"),
        ("scale-sum",       "(a + b) OP m => (a OP m) + (b OP m) where invariant(m) && invariant(b) && steps(a)"),
        ("scale-difference", "(a - b) OP m => (a OP m) - (b OP m) where invariant(m) && invariant(b) && steps(a)"),
        ("scale-phi",       "phi(p, a, b) OP m => phi(p, a OP m, b OP m) where invariant(m) && steps(a) && steps(b)"),
    ]},

    // No target does a chain of more than three signed digits sooner than a multiplication.
    table(Topic::ShiftAdd, INTEGERS, &[
        ("mul-shift",       "x * c => x << ctz(c) where popcount(c) == 1"),
        ("mul-even",        "x * c => x * (c >> ctz(c)) << ctz(c) where c & 1 == 0 && popcount(c) > 1 && digits(c) <= 3"),
        ("mul-one-more",    "x * c => x * (c - 1) + x where c & 1 == 1 && digits(c - 1) < digits(c) && digits(c) <= 3"),
        ("mul-one-less",    "x * c => x * (c + 1) - x where c & 3 == 3 && c > 3 && digits(c) <= 3"),
        ("mul-three",       "x * 3 => (x << 1) + x"),
        ("mul-by-three",    "x * c => x * (c / 3) * 3 where c > 3 && c % 6 == 3 && digits(c / 3) <= 2"),
        ("mul-by-five",     "x * c => x * (c / 5) * 5 where c > 5 && c % 10 == 5 && digits(c / 5) <= 2"),
        ("mul-by-nine",     "x * c => x * (c / 9) * 9 where c > 9 && c % 18 == 9 && digits(c / 9) <= 2"),
        ("mul-negative",    "x * c => -(x * -c) where c < -1 && -c > 0 && digits(-c) <= 2"),
        // In a hash, `y` can join `x` while the shift is under way.
        ("early-add",       "((x << c) + x) + y => (x << c) + (x + y) where !invariant(y)"),
        ("early-sub",       "((x << c) - x) + y => (x << c) + (y - x) where !invariant(y)"),
    ]),

    table(Topic::Division, INTEGERS, &[
        ("div-shift",       "x / c => x >> ctz(c) where power_of_two(c) && x >= 0"),
        ("rem-mask",        "x % c => x & (c - 1) where power_of_two(c) && x >= 0"),
        ("rem-mask-zero",   "x % c == 0 => x & (c - 1) == 0 where power_of_two(c)"),
        ("rem-mask-nonzero", "x % c != 0 => x & (c - 1) != 0 where power_of_two(c)"),
        ("rem-small",       "x % y => x where x >= 0 && x < y"),
        ("rem-by-quotient", "x % c => x - x / c * c"),
        ("div-low",         "x / c => x * low_magic(c, precision(x)) >> low_shift(c, precision(x)) where c > 2 && !power_of_two(c)"),
        ("div-widened",     "x / c => (x as i64 / c as i64) as T where bits(x) < 64 && c > 2 && !power_of_two(c) && scalar(x)"),
    ]),
    table(Topic::Division, UNSIGNED, &[
        ("div-high",        "x / c => mul_high(x, magic(c, precision(x))) >> magic_shift(c, precision(x)) where popcount(c) > 1"),
        ("div-even",        "x / c => (x >> ctz(c)) / (c >> ctz(c)) where popcount(c) > 1 && c & 1 == 0 && !has_magic(c, precision(x))"),
        ("div-long",        "x / c => ((x - mul_high(x, long_magic(c)) >> 1) + mul_high(x, long_magic(c))) >> bits(x) - 1 - clz(c) \
                             where popcount(c) > 1 && !has_magic(c, precision(x))"),
        ("divisible",       "x % c == 0 => x * inverse(c) <= -1 / c where c & 1 == 1"),
    ]),
    table(Topic::Division, SIGNED, &[
        ("div-unsigned",    "x / y => (x as unsigned / y as unsigned) as T where x >= 0 && y >= 0"),
        ("rem-unsigned",    "x % y => (x as unsigned % y as unsigned) as T where x >= 0 && y >= 0"),
        ("div-rounded-shift", "x / c => x + ((x >> ctz(c) - 1) as unsigned >> (bits(x) - ctz(c)) as unsigned) as T >> ctz(c) \
                             where c > 1 && power_of_two(c)"),
        ("div-signed",      "x / c => (mul_high(x, signed_magic(c)) >> signed_shift(c)) - (x >> bits(x) - 1) \
                             where !power_of_two(c) && signed_magic(c) > 0"),
        ("div-signed-long", "x / c => (mul_high(x, signed_magic(c)) + x >> signed_shift(c)) - (x >> bits(x) - 1) \
                             where !power_of_two(c) && signed_magic(c) < 0"),
        ("div-negative",    "x / c => -(x / -c) where c < -1 && -c > 0"),
        ("div-least",       "x / c => (x == c) as T where c < 0 && -c < 0"),
    ]),

    // The rest runs before the loop optimizer, and only there.
    Table { topic: Topic::Clamps, domain: INTEGERS, operators: &["<", "<="], axioms: &[
        ("clamp-below",     "phi(x OP z, z, min(x, y)) => min(max(x, z), y) where z <= y"),
        ("clamp-not-below", "phi(z OP x, min(x, y), z) => min(max(x, z), y) where z <= y"),
        ("clamp-above",     "phi(y OP x, y, max(x, z)) => min(max(x, z), y) where z <= y"),
        ("clamp-not-above", "phi(x OP y, max(x, z), y) => min(max(x, z), y) where z <= y"),
        ("least-by-pairs",  "phi(x OP y, min(x, z), min(y, z)) => min(min(x, y), z)"),
        ("most-by-pairs",   "phi(y OP x, max(x, z), max(y, z)) => max(max(x, y), z)"),
        ("least-of-three",  "phi((x OP y) & (x OP z), x, min(y, z)) => min(x, min(y, z))"),
        ("most-of-three",   "phi((y OP x) & (z OP x), x, max(y, z)) => max(x, max(y, z))"),
    ]},
    table(Topic::Clamps, SIGNED, &[
        ("past-last",       "phi(y <= x, y + -1, z) => phi(y + -1 < x, y + -1, z) where y >= 0"),
        ("up-to-last",      "phi(x < y, z, y + -1) => phi(x <= y + -1, z, y + -1) where y >= 0"),
    ]),
    table(Topic::Clamps, INTEGERS, &[
        ("floored-difference", "phi(y < x, x - y, 0) => max(x, y) - y"),
        ("floored-or-equal", "phi(y <= x, x - y, 0) => max(x, y) - y"),
        ("floored-below",   "phi(x < y, 0, x - y) => max(x, y) - y"),
        ("floored-step",    "phi(0 < x, x + -1, 0) => max(x, 1) - 1"),
        ("floored-at-zero", "phi(x == 0, 0, x + -1) => max(x, 1) - 1 where x >= 0"),
        ("past-limit",      "phi(c <= x, d, z) => phi(d < x, d, z) where d < c && d + 1 == c"),
        ("up-to-limit",     "phi(x < c, z, d) => phi(x <= d, z, d) where d < c && d + 1 == c"),
        ("short-of-limit",  "phi(x <= c, d, z) => phi(x < d, d, z) where c < d && c + 1 == d"),
        ("from-limit",      "phi(c < x, z, d) => phi(d <= x, z, d) where c < d && c + 1 == d"),
    ]),
    table(Topic::Subscripts, INTEGERS, &[
        ("remainder",       "x - x / y * y => x % y"),
        ("dividend",        "x / y * y + x % y => x"),
        ("or-apart",        "x << c | y => (x << c) + y where y >= 0 && y >> c == 0"),
    ]),
    Table { topic: Topic::Narrowing, domain: INTEGERS, operators: &["+", "-", "*", "&", "|", "^"], axioms: &[
        ("low-bits",        "(x OP y) as U => x as U OP y as U where exact(0 as U) && bits(x as U) < bits(x)"),
    ]},
    table(Topic::Narrowing, INTEGERS, &[
        ("low-bits-shift",  "(x << c) as U => x as U << c as U where exact(0 as U) && bits(x as U) < bits(x) && c >= 0 && c < bits(x as U)"),
        ("low-bits-neg",    "(-x) as U => -(x as U) where exact(0 as U) && bits(x as U) < bits(x)"),
        ("low-bits-phi",    "phi(p, x, y) as U => phi(p, x as U, y as U) where exact(0 as U) && bits(x as U) < bits(x)"),
    ]),
    // Here `OP` is a type.
    Table { topic: Topic::Narrowing, domain: WIDE, operators: &["u8", "u16", "i16", "i32"], axioms: &[
        ("narrow-div",      "x / c => (x as OP / c as OP) as T where bits(x as OP) < bits(x) && exact(x as OP) && exact(c as OP) && c > 0"),
        ("narrow-rem",      "x % c => (x as OP % c as OP) as T where bits(x as OP) < bits(x) && exact(x as OP) && exact(c as OP) && c > 0"),
        ("narrow-shr",      "x >> c => (x as OP >> c as OP) as T where bits(x as OP) < bits(x) && exact(x as OP) && c >= 0 && c < bits(x as OP)"),
        ("narrow-min",      "min(x, y) => min(x as OP, y as OP) as T where bits(x as OP) < bits(x) && exact(x as OP) && exact(y as OP)"),
        ("narrow-max",      "max(x, y) => max(x as OP, y as OP) as T where bits(x as OP) < bits(x) && exact(x as OP) && exact(y as OP)"),
        ("narrow-abs",      "abs(x) => abs(x as OP) as T where bits(x as OP) < bits(x) && exact(x as OP) && exact(abs(x) as OP)"),
        ("narrow-equal",    "x == y => x as OP == y as OP where bits(x as OP) < bits(x) && exact(x as OP) && exact(y as OP)"),
        ("narrow-unequal",  "x != y => x as OP != y as OP where bits(x as OP) < bits(x) && exact(x as OP) && exact(y as OP)"),
        ("narrow-less",     "x < y => x as OP < y as OP where bits(x as OP) < bits(x) && exact(x as OP) && exact(y as OP)"),
        ("narrow-at-most",  "x <= y => x as OP <= y as OP where bits(x as OP) < bits(x) && exact(x as OP) && exact(y as OP)"),
    ]},
];

/// The axioms for speed that also run before the loop optimizer.
#[rustfmt::skip]
pub const SIMPLIFYING: &[&str] = &[
    "add-zero", "sub-constant", "min-known", "max-known", "abs-known", "mask-known", "rem-small", "cast-exact", "cast-narrower",
    "phi-true", "phi-false", "phi-same", "phi-min", "phi-max", "phi-min-or-equal", "phi-max-or-equal", "phi-abs",
];
