//! The logarithms. Each writes its argument as `2^k (1 + f)` with `1 + f` between √½ and √2, where `log(1 + f)` is
//! `2 atanh s` for `s = f / (2 + f)`.

use std::f64::consts;

use super::coefficients::{LN_2, LOG, LOG2_E, LOG10_2, LOG10_E, POW_LOG, POW_LOG2};
use super::pair::Pair;
use super::value::{Numbers, Value, two_to};

/// `2^exponent * mantissa`. For 0, infinity and what has no logarithm, the mantissa is 1 and the exponent is the
/// logarithm's result.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub mantissa: Value<'a>,
    pub exponent: Value<'a>,
}

impl<'a> Parts<'a> {
    pub fn of(x: Value<'a>) -> Self {
        Parts::or_else(Parts::of_normal(x), x)
    }

    /// Those of `|x|`, where `x` is seldom negative.
    pub fn of_size(x: Value<'a>) -> Self {
        Parts::or_else(Parts::of_normal(x), x.abs())
    }

    /// `usual` where its exponent shows that it is right, and otherwise the parts of `x`.
    fn or_else(usual: Self, x: Value<'a>) -> Self {
        let is_extreme = usual.exponent.abs().above(f64::from(x.bias() - 2));

        let is_small = x.below(1.0);
        let scaled = Parts::of_normal(is_small.select(x * two_to(x.precision()), x));
        let exponent = is_small.select(scaled.exponent - f64::from(x.precision()), scaled.exponent);
        let special = x.equals(0.0).select(x.constant(f64::NEG_INFINITY), x.above(0.0).select(x, f64::NAN));
        let is_ordinary = x.above(0.0) & x.below(f64::INFINITY);
        let rare = [is_ordinary.select(scaled.mantissa, 1.0), is_ordinary.select(exponent, special)];

        let [mantissa, exponent] = is_extreme.rarely_all(rare, [usual.mantissa, usual.exponent]);
        Parts { mantissa, exponent }
    }

    /// The exponent of anything but a positive normal number comes out at an end of the range, or beyond.
    fn of_normal(x: Value<'a>) -> Self {
        let (least, unit) = (x.bits_of(consts::FRAC_1_SQRT_2), two_to(x.precision() - 1));
        let moved = x.bits() + (x.bits_of(1.0) - least);
        let mantissa = ((moved & ((1u64 << x.fraction_bits()) - 1)) + least).float();
        let exponent = ((moved >> x.fraction_bits()) | x.bits_of(unit)).float() - (unit + f64::from(x.bias()));
        Parts { mantissa, exponent }
    }
}

/// The nearest number whose sum with any exponent, or with any multiple of `LN_2[0]` by one, is exact.
fn on_grid(x: Value) -> Value {
    x.rounded(two_to(x.by_type(-16, -42)))
}

/// `log(1 + f)` is `f - f²/2 + s (f²/2 + s² P(s²))`.
struct NearOne<'a> {
    /// `f - f²/2`
    parabola: Pair<'a>,
    s: Value<'a>,
    half_square: Value<'a>,
}

impl<'a> NearOne<'a> {
    /// `sum` is `f + 2`, and `shorten` makes the parabola's `high`.
    fn new(f: Value<'a>, sum: Value<'a>, shorten: fn(Value<'a>) -> Value<'a>) -> Self {
        let half_square = f * 0.5 * f;
        let high = shorten(f - half_square);
        NearOne { parabola: Pair { high, low: (f - high) - half_square }, s: f / sum, half_square }
    }

    /// Adds what follows the parabola, with `scale` applied to it.
    fn add_rest(&self, low: Value<'a>, scale: impl Fn(Value<'a>) -> Value<'a>) -> Value<'a> {
        let (s, square) = (self.s, self.s * self.s);
        (low + s * scale(self.half_square)) + scale(s) * square * square.polynomial(s.numbers(&LOG))
    }
}

/// `log(2^k (1 + f)) + small`
fn natural<'a>(k: Value<'a>, f: Value<'a>, sum: Value<'a>, small: Value<'a>) -> Value<'a> {
    let (log, ln_2) = (NearOne::new(f, sum, on_grid), k.numbers(&LN_2));
    (k * ln_2[0] + log.parabola.high) + log.add_rest(log.parabola.low + (k * ln_2[1] + small), |term| term)
}

pub fn log(x: Value) -> Value {
    let Parts { mantissa, exponent } = Parts::of(x);
    natural(exponent, mantissa - 1.0, mantissa + 1.0, x.constant(-0.0))
}

pub fn log1p(x: Value) -> Value {
    let sum = x + 1.0;
    let Parts { mantissa, exponent } = Parts::of(sum);
    // Near 0 the argument itself is `f`. Elsewhere the sum's rounding is made up for, as long as it matters.
    let is_rounded = exponent.abs().above(0.0) & exponent.abs().below(64.0);
    let correction = is_rounded.select((x - (sum - 1.0)) / sum, 0.0);
    let f = exponent.equals(0.0).select(x, mantissa - 1.0);
    natural(exponent, f, f + 2.0, correction).with_sign_of(x)
}

pub fn log2(x: Value) -> Value {
    let parts = Parts::of(x);
    to_base(parts.mantissa, Pair::exactly(parts.exponent), &LOG2_E, consts::LOG2_E)
}

pub fn log10(x: Value) -> Value {
    let (Parts { mantissa, exponent }, of_two) = (Parts::of(x), x.numbers(&LOG10_2));
    to_base(mantissa, Pair { high: exponent * of_two[0], low: exponent * of_two[1] }, &LOG10_E, consts::LOG10_E)
}

/// `whole + factor * log(mantissa)`, where `parts` add up to `factor`.
fn to_base<'a>(mantissa: Value<'a>, whole: Pair<'a>, parts: &Numbers, factor: f64) -> Value<'a> {
    let (log, parts) = (NearOne::new(mantissa - 1.0, mantissa + 1.0, Value::head), mantissa.numbers(parts));
    let Pair { high, low } = log.parabola;
    let product = high * parts[0];
    let low = (product - on_grid(product)) + ((high * parts[1] + whole.low) + low * factor);
    (whole.high + on_grid(product)) + log.add_rest(low, |term| term * factor)
}

/// The logarithm of an `f64` to 66 bits, with a head as `high`. `pow` magnifies its error up to 745 times.
pub fn precise_log(Parts { mantissa, exponent }: Parts) -> Pair {
    let ln_2 = LN_2.double;
    // A head of `s` has an exact square, and `atanh s` is the sum of its `atanh` and `rest`.
    let (f, sum) = (mantissa - 1.0, mantissa + 1.0);
    let (s, halves) = ((f / sum).head(), Pair::split(f));
    let rest = (((f - (s + s)) - s * halves.high) - s * halves.low) / (sum - f * s);

    // `2 atanh s` is `s (2 + w)`, and `1.5 w` starts with the exact terms `s² + s⁴/2`.
    let square = s * s;
    let fourth = square * square;
    let w = (square * (2.0 / 3.0) + fourth * 0.4).head();
    let w_rest = ((square - w * 1.5) + fourth * 0.5) + fourth * square.polynomial(POW_LOG.double);

    let high = ((exponent * ln_2[0] + (s + s)) + s * w).head();
    let low = (((exponent * ln_2[0] - high) + (s + s)) + s * w) + (exponent * ln_2[1] + (rest + rest));
    Pair { high, low: low + s * (2.0 / 3.0) * w_rest }
}

/// The binary logarithm of an `f32` to 37 bits, as an `f64`.
pub fn wide_log2(parts: Parts) -> Value {
    let mantissa = parts.mantissa.widened();
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    parts.exponent.widened() + s * (s * s).polynomial(POW_LOG2.single)
}
