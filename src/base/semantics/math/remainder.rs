//! The remainder of floats, which is exact: long division in `f64`, with digits of 24 bits.

use super::pair::Pair;
use super::value::{Value, two_to};

pub fn remainder<'a>(x: Value<'a>, y: Value<'a>) -> Value<'a> {
    let (dividend, divisor) = (x.widened().abs(), y.widened().abs());
    let is_long = |rest: Value<'a>| rest.at_least(divisor * two_to(25));
    let goes_on = |rest: Value<'a>| is_long(rest) & rest.below(f64::INFINITY) & divisor.above(0.0);
    let shortened = dividend.repeat(goes_on, |rest| last_digit(rest, aligned(divisor, rest)));
    let rest = is_long(dividend).rarely(shortened, dividend);
    rest.below(divisor).select(rest, last_digit(rest, divisor)).cast_like(x).with_sign_of(x)
}

/// The remainder, where the quotient is below 2^26. Then its products with the halves of the divisor are exact.
fn last_digit<'a>(dividend: Value<'a>, divisor: Value<'a>) -> Value<'a> {
    let (quotient, halves) = (dividend / divisor, Pair::split(divisor));
    let nearest = quotient.rounded(1.0);
    let digit = nearest.above(quotient).select(nearest - 1.0, nearest);
    let rest = (dividend - digit * halves.high) - digit * halves.low;
    // The division may have rounded up to a whole number.
    rest.below(0.0).select(rest + divisor, rest)
}

/// `divisor` times a power of two, which goes into `dividend` at least once and at most 2^25 times.
fn aligned<'a>(divisor: Value<'a>, dividend: Value<'a>) -> Value<'a> {
    // After two such leaps the quotient is finite.
    let leap = |multiple: Value<'a>| {
        let larger = multiple * two_to(1000);
        larger.below(dividend).select(larger, multiple)
    };
    let multiple = leap(leap(divisor));
    let factor = (dividend / multiple).leading(1) * two_to(-24);
    factor.above(1.0).select(multiple * factor, multiple)
}
