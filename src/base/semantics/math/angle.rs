//! Sine, cosine and tangent. Each writes the size of its argument as `q π/2 + r` with `|r| <= π/4`.

use std::f64::consts;

use super::coefficients::{COS, HALF_PI, SIN, TAN_SIN, TWO_OVER_PI};
use super::pair::Pair;
use super::value::{Value, two_to};
use crate::base::semantics::{Constant, Op, Scalar};

struct Angle<'a> {
    r: Pair<'a>,
    /// Its low bits are those of `q`.
    quadrant: Value<'a>,
}

impl<'a> Angle<'a> {
    /// Takes away π/2 in parts whose multiples are exact (Cody and Waite), as far as there are such.
    fn of(size: Value<'a>) -> Self {
        let (sum, parts) = (size * consts::FRAC_2_PI + size.rounder(1.0), size.numbers(&HALF_PI));
        let q = sum - size.rounder(1.0);
        let r = Pair::ordered_difference((size - q * parts[0]) - q * parts[1], q * parts[2]).plus(q * -parts[3]);
        let large = if size.is_single() { Angle::of(size.widened()).rounded_like(size) } else { Angle::of_huge(size) };
        let [high, low, quadrant] = (size.above(two_to(size.by_type(10, 22))))
            .rarely_all([large.r.high, large.r.low, large.quadrant], [r.high, r.low, sum.bits()]);
        Angle { r: Pair { high, low }, quadrant }
    }

    fn rounded_like(self, single: Value<'a>) -> Self {
        let high = self.r.rounded().cast_like(single);
        let low = (self.r.rounded() - high.widened()).cast_like(single);
        Angle { r: Pair { high, low }, quadrant: self.quadrant.cast_like(single.bits()) }
    }

    /// Multiplies the mantissa by the 192 bits of 2/π that matter at its exponent (Payne and Hanek, 1983). No `f64` comes
    /// closer to a multiple of π/2 than 2^-61, so 126 bits of the product's fraction are enough.
    fn of_huge(size: Value<'a>) -> Self {
        let word = |&bits: &u64| Constant::from_bits(Scalar::U64, bits);
        let rows: Vec<Vec<_>> = TWO_OVER_PI.windows(4).map(|words| words.iter().map(word).collect()).collect();
        // The place in the table of the first bit whose product is no multiple of 4. Shifts count modulo 64.
        let place = (size.bits() >> 52) - 1013;
        let words = (place >> 6).row_of("two_over_pi", &rows);
        let window = [0, 1, 2].map(|k| (words[k] << place) | (words[k + 1] >> 1 >> !place));
        let mantissa = (size.bits() & low_bits(52)) | (1u64 << 52);

        let carried = mantissa.binary(Op::MulHigh, window[2]);
        let lower = mantissa * window[1] + carried;
        let upper = mantissa * window[0] + mantissa.binary(Op::MulHigh, window[1]);
        // Half a quadrant more makes the top two bits the nearest quadrant.
        let upper = lower.below(carried).select(upper + 1, upper) + (1u64 << 61);

        // 42 bits at a time become the low bits of a float with a known value.
        let piece = |bits: Value<'a>, last_place: i32| {
            let unit = two_to(52 + last_place);
            ((bits & low_bits(42)) | unit.to_bits()).float() - unit
        };
        let (first, second) = (piece(upper >> 20, -42) - 0.5, piece((upper << 22) | (lower >> 42), -84));
        let quadrants = Pair::ordered_sum(first, second).plus(piece(lower, -126)).shortened();
        let [head, rest] = [HALF_PI.double[0], HALF_PI.double[1] + HALF_PI.double[2]];
        let r = Pair::ordered_sum(quadrants.high * head, quadrants.high * rest + quadrants.low * consts::FRAC_PI_2);
        // Infinity gives NaN.
        Angle { r: Pair { high: r.high + size * 0.0, ..r }, quadrant: upper >> 62 }
    }

    fn is_even(&self) -> Value<'a> {
        (self.quadrant & 1).equals(0)
    }

    fn sin_and_cos(&self) -> [Value<'a>; 2] {
        let Pair { high: r, low } = self.r;
        let square = r * r;
        let parabola = Pair::ordered_difference(r.constant(1.0), square * 0.5);
        let sin = r + (square * r * square.careful_polynomial(r.numbers(&SIN)) + low * parabola.high);
        let cos = parabola.high + ((parabola.low - r * low) + square * square * square.polynomial(r.numbers(&COS)));
        [sin, cos]
    }

    /// Six times the sine and the cosine of `r`, which makes their two leading terms exact.
    fn precise_sin_and_cos(&self) -> [Pair<'a>; 2] {
        let r = self.r.high;
        let (short, square) = (r.leading(r.precision() / 3), r * r);
        let (rest, short_square, fourth) = ((r - short) + self.r.low, short * short, square * square);
        let sin = Pair::ordered_difference(short * 6.0, short_square * short)
            .plus(rest * (6.0 - (square + r * short + short_square)))
            .plus(fourth * r * square.polynomial(r.numbers(&TAN_SIN)));
        let cos = Pair::ordered_difference(r.constant(6.0), short_square * 3.0)
            .plus(rest * -3.0 * (short + r))
            .plus(fourth * 6.0 * square.polynomial(r.numbers(&COS)));
        [sin, cos]
    }
}

fn low_bits(count: u32) -> u64 {
    (1 << count) - 1
}

/// Moves a bit of a quadrant to the place of the sign.
fn as_sign(quadrant: Value, bit: u64) -> Value {
    quadrant << (quadrant.by_type(31, 63) - bit)
}

pub fn sin_and_cos(x: Value) -> [Value; 2] {
    let angle = Angle::of(x.abs());
    let ([sin, cos], is_even) = (angle.sin_and_cos(), angle.is_even());
    let sin_sign = (as_sign(angle.quadrant, 1) ^ x.bits()).float().sign();
    let cos_sign = as_sign(angle.quadrant + 1, 1).float().sign();
    [is_even.select(sin, cos).flipped(sin_sign), is_even.select(cos, sin).flipped(cos_sign)]
}

pub fn tan(x: Value) -> Value {
    let angle = Angle::of(x.abs());
    let ([sin, cos], is_even) = (angle.precise_sin_and_cos(), angle.is_even());
    let quotient = Pair::select(is_even, sin, cos).over(Pair::select(is_even, cos, sin));
    quotient.rounded().flipped(as_sign(angle.quadrant, 0) ^ x.sign())
}
