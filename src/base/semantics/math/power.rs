//! Powers and roots.

use super::coefficients::{CBRT, CBRT_OF_2, POW_EXP2};
use super::exponential::{Exponent, exp_of_pair};
use super::logarithm::{Parts, precise_log, wide_log2};
use super::pair::Pair;
use super::value::{Value, two_to};

/// Up to here, multiplying is faster than a logarithm and an exponential.
pub const LARGEST_CONSTANT_EXPONENT: f64 = 8.0;

pub fn pow<'a>(x: Value<'a>, y: Value<'a>) -> Value<'a> {
    let size = if x.is_single() {
        let product = y.widened() * wide_log2(Parts::of_size(x));
        let k = Exponent::nearest(product);
        k.scale((product - k.value).polynomial(&[&[1.0], POW_EXP2.single].concat())).cast_like(x)
    } else {
        let (log, halves) = (precise_log(Parts::of_size(x)), Pair::split(y));
        exp_of_pair(Pair { high: halves.high * log.high, low: halves.low * log.high + y * log.low })
    };
    let is_ordinary = x.above(0.0) & (x + y.abs()).below(f64::INFINITY);
    (!is_ordinary).rarely(special_power(x, y, size), size)
}

/// C's rules for signs, zeros, infinities and NaN. `size` is `|x|^y` wherever that has a logarithm.
fn special_power<'a>(x: Value<'a>, y: Value<'a>, size: Value<'a>) -> Value<'a> {
    let (base, one) = (x.abs(), x.constant(1.0));
    let growth = base.equals(0.0).select(-y, y);
    let limit = growth.above(0.0).select(x.constant(f64::INFINITY), growth.below(0.0).select(x.constant(0.0), y));
    let size = (base.equals(0.0) | base.equals(f64::INFINITY)).select(limit, size);
    let size = (base.equals(1.0) & y.equals(y)).select(one, size);

    let unit = two_to(x.precision() - 1);
    let is_whole = |size: Value<'a>| size.at_least(unit) | ((size + unit) - unit).equals(size);
    let signed = is_whole(y.abs() * 0.5).select(size, size.with_sign_of(x));
    let of_fraction = (x.below(0.0) & base.below(f64::INFINITY)).select(x.constant(f64::NAN), size);
    (x.equals(1.0) | y.equals(0.0)).select(one, is_whole(y.abs()).select(signed, of_fraction))
}

/// `x^(halves / 2)`, by multiplying with some bits to spare.
pub fn constant_power(x: Value, halves: i8) -> Value {
    let (whole, has_root) = (halves.unsigned_abs() / 2, halves % 2 != 0);
    // Unlike a square root, a power of -∞ is that of ∞, and a power of -0 is that of 0.
    let radicand = x.equals(f64::NEG_INFINITY).select(x.constant(f64::INFINITY), x + 0.0);
    match halves {
        0 => return x.constant(1.0),
        1 => return radicand.sqrt(),
        2 => return x,
        4 => return x * x,
        -2 => return 1.0 / x,
        _ => {}
    }
    if x.is_single() {
        let base = if has_root { radicand } else { x }.widened();
        let product = multiplied(base, whole, has_root.then(|| base.sqrt()), |a, b| a * b);
        return if halves < 0 { 1.0 / product } else { product }.cast_like(x);
    }

    let base = if has_root { x } else { x.abs() };
    let root = has_root.then(|| Pair::root(base));
    let product = multiplied(Pair::split(base), whole, root, |a, b| a.times(b).shortened());
    let power = if halves < 0 { Pair::exactly(x.constant(1.0)).over(product) } else { product }.rounded();
    let signed = |size| if halves % 4 == 0 || has_root { size } else { Value::with_sign_of(size, x) };
    let of_zero = signed(x.constant(if halves < 0 { f64::INFINITY } else { 0.0 }));
    let of_extreme = (!x.equals(0.0)).rarely(pow(x, x.constant(f64::from(halves) / 2.0)), of_zero);
    (base.below(two_to(-100)) | base.above(two_to(100))).rarely(of_extreme, signed(power))
}

/// `factor * base^count`, by squaring. There must be a factor, or a count.
fn multiplied<T: Copy>(base: T, count: u8, factor: Option<T>, times: impl Fn(T, T) -> T) -> T {
    let squares = std::iter::successors(Some(base), |&square| Some(times(square, square)));
    let chosen = (0..u8::BITS).zip(squares).filter(|(bit, _)| count >> bit & 1 == 1).map(|(_, square)| square);
    chosen.chain(factor).reduce(&times).expect("the exponent is not 0")
}

/// A guess that is short enough to have an exact cube, corrected by the series of `(1 - d)^(-1/3)`.
pub fn cbrt(x: Value) -> Value {
    const SERIES: [f64; 4] = [1.0 / 3.0, 2.0 / 9.0, 14.0 / 81.0, 35.0 / 243.0];
    let Parts { mantissa, exponent } = Parts::of(x.abs());
    let third = Exponent::nearest(exponent * (1.0 / 3.0));
    let rest = exponent - third.value * 3.0;
    let cube = mantissa * Exponent::nearest(rest).power();
    let guess = mantissa.polynomial(x.numbers(&CBRT)) * rest.polynomial(x.numbers(&CBRT_OF_2));
    let guess = guess.leading(x.precision() / 3);
    let d = (cube - guess * guess * guess) * (1.0 / cube);
    let root = guess + guess * d * d.polynomial(&SERIES[..x.by_type(4, 3)]);
    // Only 0 and infinity are their own doubles.
    (x + x).equals(x).select(x, root * third.power().with_sign_of(x))
}

/// The root of a sum of squares that is rounded only once.
pub fn hypot<'a>(x: Value<'a>, y: Value<'a>) -> Value<'a> {
    let sum_of_squares = |x: Value<'a>, y: Value<'a>| {
        let (a, b) = (Pair::split(x), Pair::split(y));
        Pair::sum(a.high * a.high, b.high * b.high).plus(a.low * (x + a.high) + b.low * (y + b.high)).rounded()
    };
    let sum = sum_of_squares(x, y);
    let is_ordinary = sum.above(two_to(-x.bias() * 5 / 8)) & sum.below(f64::INFINITY);

    let (up, down) = (two_to(x.bias() * 3 / 4), two_to(-x.bias() * 3 / 4));
    let is_small = sum.below(1.0);
    let (scale, back) = (is_small.select(x.constant(up), down), is_small.select(x.constant(down), up));
    let rescaled = sum_of_squares(x * scale, y * scale).sqrt() * back;
    let is_infinite = x.abs().equals(f64::INFINITY) | y.abs().equals(f64::INFINITY);
    (!is_ordinary).rarely(is_infinite.select(x.constant(f64::INFINITY), rescaled), sum.sqrt())
}
