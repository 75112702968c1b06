//! The exponential and hyperbolic functions. Each writes its argument as `k ln 2 + r` with `|r| <= ln 2 / 2` (Cody and
//! Waite), so that e^x is 2^k e^r.

use std::f64::consts;

use super::coefficients::{COSH, EXP, EXP2, LN_2, SHORT_LN_2, SINH};
use super::pair::Pair;
use super::value::{Numbers, Value, two_to};

/// A whole number `k`, from which 2^k is a shift away.
#[derive(Clone, Copy)]
pub struct Exponent<'a> {
    pub value: Value<'a>,
    /// Its low bits are the biased exponent.
    bits: Value<'a>,
}

impl<'a> Exponent<'a> {
    pub fn nearest(x: Value<'a>) -> Self {
        let rounder = x.rounder(1.0) + f64::from(x.bias());
        Exponent { value: (x + rounder) - rounder, bits: (x + rounder).bits() }
    }

    /// 2^k, which must be normal.
    pub fn power(self) -> Value<'a> {
        (self.bits << self.bits.fraction_bits()).float()
    }

    /// 2^(k + n)
    pub fn power_plus(self, n: i32) -> Value<'a> {
        Exponent { bits: self.bits + n as u64, ..self }.power()
    }

    /// 2^(n - k)
    fn power_from(self, n: i32) -> Value<'a> {
        let twice_biased = ((2 * self.bits.bias() + n) as u64) << self.bits.fraction_bits();
        (self.bits.constant(twice_biased) - (self.bits << self.bits.fraction_bits())).float()
    }

    fn is_extreme(self) -> Value<'a> {
        self.value.abs().above(f64::from(self.value.bias() - 2))
    }

    /// `near_one` times 2^k, for any `k`.
    pub fn scale(self, near_one: Value<'a>) -> Value<'a> {
        self.is_extreme().rarely(self.scale_in_two_steps(near_one), near_one * self.power())
    }

    /// Far outside the range, `near_one` may be anything.
    fn scale_in_two_steps(self, near_one: Value<'a>) -> Value<'a> {
        let (k, first) = (self.value, Exponent::nearest(self.value * 0.5));
        let scaled = near_one * first.power() * Exponent::nearest(k - first.value).power();
        let saturated = k.above(0.0).select(k.constant(f64::INFINITY), 0.0);
        k.abs().above(f64::from(k.bias() + k.precision() + 2)).select(saturated, scaled)
    }
}

/// `k`, and `r` with an exact `high`.
fn reduce(x: Pair) -> (Exponent, Pair) {
    let (k, ln_2) = (Exponent::nearest(x.high * consts::LOG2_E), x.high.numbers(&LN_2));
    (k, Pair { high: x.high - k.value * ln_2[0], low: k.value * -ln_2[1] + x.low })
}

/// `linear + r² P(r)`
fn with_higher_terms<'a>(linear: Pair<'a>, r: Value<'a>, coefficients: &Numbers) -> Value<'a> {
    let terms = [vec![linear.low], r.paired(&r.constants(r.numbers(coefficients)))].concat();
    linear.high + (r * r).estrin(&terms)
}

pub fn exp(x: Value) -> Value {
    exp_of_pair(Pair::exactly(x))
}

/// `x.low` must be below 0.004.
pub fn exp_of_pair(x: Pair) -> Value {
    let (k, r) = reduce(x);
    let linear = Pair::ordered_sum(r.high.constant(1.0), r.high).plus(r.low);
    k.scale(with_higher_terms(linear, r.rounded(), &EXP))
}

pub fn exp2(x: Value) -> Value {
    let (k, ln_2) = (Exponent::nearest(x), x.numbers(&SHORT_LN_2));
    let r = x - k.value;
    let short = r.rounded(two_to(-x.precision() / 2));
    let linear = Pair { high: short * ln_2[0] + 1.0, low: (r - short) * consts::LN_2 + short * ln_2[1] };
    k.scale(with_higher_terms(linear, r, &EXP2))
}

/// e^r to some bits more than a float has, as its even and odd parts: `cosh r` is `even.rounded()`, and `sinh r` is
/// `linear.rounded() + cubic`. Sums and differences of the two `high`s are exact.
pub struct Series<'a> {
    pub k: Exponent<'a>,
    even: Pair<'a>,
    linear: Pair<'a>,
    cubic: Value<'a>,
}

impl<'a> Series<'a> {
    pub fn of(x: Pair<'a>) -> Self {
        let (k, reduced) = reduce(x);
        let r = reduced.rounded();
        let (short, square) = (r.rounded(two_to(-(r.precision() - 3) / 2)), r * r);
        let linear = Pair { high: short, low: (reduced.high - short) + reduced.low };
        let quartic = square * square * square.polynomial(r.numbers(&COSH));
        let even = Pair { high: short * 0.5 * short + 1.0, low: (short + r) * 0.5 * linear.low + quartic };
        Series { k, even, linear, cubic: square * r * square.polynomial(r.numbers(&SINH)) }
    }

    /// e^r
    pub fn rising(&self) -> Pair<'a> {
        Pair { high: self.even.high + self.linear.high, low: self.linear.low + (self.even.low + self.cubic) }
    }
}

pub fn expm1(x: Value) -> Value {
    let series = Series::of(Pair::exactly(x));
    let (k, rising) = (series.k, series.rising());
    let usual = Pair::sum(rising.high * k.power(), x.constant(-1.0)).plus(rising.low * k.power()).rounded();
    k.is_extreme().rarely(k.scale_in_two_steps(rising.rounded()) - 1.0, usual).with_sign_of(x)
}

pub fn sinh(x: Value) -> Value {
    hyperbolic(x.abs(), false).with_sign_of(x)
}

pub fn cosh(x: Value) -> Value {
    hyperbolic(x.abs(), true)
}

/// `2^(k-1) e^r ± 2^(-k-1) e^-r`
fn hyperbolic(x: Value, is_sum: bool) -> Value {
    let series = Series::of(Pair::exactly(x));
    let Series { k, even, linear, cubic } = series;
    let (up, down) = (k.power_plus(-1), k.power_from(-1));
    let (rising, falling) = (up * series.rising().high, down * (even.high - linear.high));
    let (leading, of_even, of_odd) = match is_sum {
        true => (Pair::ordered_sum(rising, falling), up + down, up - down),
        false => (Pair::ordered_difference(rising, falling), up - down, up + down),
    };
    let usual = leading.plus(of_even * even.low).plus(of_odd * (linear.low + cubic)).rounded();
    k.is_extreme().rarely(k.scale_in_two_steps(series.rising().rounded() * 0.5), usual)
}

/// `(e^r - 2^-k) / (e^r + 2^-k)`, for twice the argument.
pub fn tanh(x: Value) -> Value {
    // Beyond these the result rounds to 1, and to the argument.
    let (large, tiny) = x.by_type((10.0, two_to(-12)), (20.0, two_to(-27)));
    let size = x.abs().min(large);
    let series = Series::of(Pair::exactly(size + size));
    let (rising, down) = (series.rising(), series.k.power_from(0));
    let dividend = Pair::ordered_difference(rising.high, down).plus(rising.low);
    let divisor = Pair::ordered_sum(rising.high, down).plus(rising.low);
    size.below(tiny).select(size, dividend.over(divisor).rounded()).with_sign_of(x)
}
