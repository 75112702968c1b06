//! Numbers with more precision than a float has, as sums of two (Dekker, 1971).
//!
//! A product is made exact by cutting its factors short, which takes no fused multiply-add.

use super::value::Value;

/// `high + low`, not rounded. `low` may be up to a few hundredths of `high`.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub high: Value<'a>,
    pub low: Value<'a>,
}

impl<'a> Pair<'a> {
    pub fn exactly(value: Value<'a>) -> Self {
        Pair { high: value, low: value.constant(-0.0) }
    }

    /// With a head as `high`.
    pub fn split(value: Value<'a>) -> Self {
        Pair { high: value.head(), low: value - value.head() }
    }

    /// The exact sum, where `large` is at least as large as `small` or a multiple of its ulp (Fast2Sum).
    pub fn ordered_sum(large: Value<'a>, small: Value<'a>) -> Self {
        let high = large + small;
        Pair { high, low: (large - high) + small }
    }

    /// As `ordered_sum`, for `large - small`.
    pub fn ordered_difference(large: Value<'a>, small: Value<'a>) -> Self {
        let high = large - small;
        Pair { high, low: (large - high) - small }
    }

    /// The exact sum of any two (Knuth's 2Sum).
    pub fn sum(a: Value<'a>, b: Value<'a>) -> Self {
        let high = a + b;
        let from_b = high - a;
        Pair { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// With `high` as a head. `value` must be positive.
    pub fn root(value: Value<'a>) -> Self {
        let high = value.sqrt().head();
        Pair { high, low: (value - high * high) / (value.sqrt() + high) }
    }

    pub fn select(condition: Value<'a>, then: Self, otherwise: Self) -> Self {
        Pair { high: condition.select(then.high, otherwise.high), low: condition.select(then.low, otherwise.low) }
    }

    pub fn rounded(self) -> Value<'a> {
        self.high + self.low
    }

    pub fn plus(self, small: Value<'a>) -> Self {
        Pair { low: small + self.low, ..self }
    }

    /// The same number, with a head as `high`.
    pub fn shortened(self) -> Self {
        Pair::split(self.high).plus(self.low)
    }

    /// Both must have a head as `high`.
    pub fn times(self, other: Self) -> Self {
        Pair { high: self.high * other.high, low: self.high * other.low + self.low * other.rounded() }
    }

    /// A head of the quotient, and the quotient of what that leaves.
    pub fn over(self, divisor: Self) -> Self {
        self.over_near(divisor, divisor.rounded())
    }

    /// As `over`, where `near` is the divisor rounded.
    pub fn over_near(self, divisor: Self, near: Value<'a>) -> Self {
        let (high, rest) = ((self.rounded() * (1.0 / near)).head(), (divisor.high - near.head()) + divisor.low);
        let remainder = ((self.high - high * near.head()) + self.low) - high * rest;
        Pair { high, low: remainder * (1.0 / near) }
    }
}
