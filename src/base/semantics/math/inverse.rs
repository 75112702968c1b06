//! The inverse trigonometric functions. Each result is a multiple of π/4 and an angle whose sine or tangent is at most ½.

use super::coefficients::{ASIN, ATAN, QUARTER_PI};
use super::pair::Pair;
use super::value::{Value, two_to};

/// `octants * π/4 + angle`
fn turned<'a>(octants: Value<'a>, angle: Pair<'a>) -> Value<'a> {
    let parts = octants.numbers(&QUARTER_PI);
    Pair::ordered_sum(octants * parts[0], angle.high).plus(octants * parts[1]).plus(angle.low).rounded()
}

/// The arc sine of `|x|`, negated by `sign`. Above ½ it is `π/2 - 2 asin √((1 - |x|) / 2)`.
fn arc_sine<'a>(x: Value<'a>, sign: impl Fn(Value<'a>) -> Value<'a>) -> (Value<'a>, Pair<'a>) {
    let size = x.abs();
    let (is_large, radicand) = (size.above(0.5), 2.0 - (size + size));
    let (root, halves) = (radicand.sqrt(), Pair::split(radicand.sqrt()));
    let excess = halves.low * (root + halves.high) - (radicand - halves.high * halves.high);
    // The division need not wait for the root, and must not be by 0.
    let correction = excess * (root * (0.5 / (radicand + two_to(1 - x.bias()))));

    let (t, square) = (sign(is_large.select(-root, size)), is_large.select(0.5 - size * 0.5, size * size));
    let low = t * square * square.careful_polynomial(x.numbers(&ASIN)) + sign(is_large.select(correction, 0.0));
    (sign(is_large.select(x.constant(2.0), 0.0)), Pair { high: t, low })
}

pub fn asin(x: Value) -> Value {
    let (octants, angle) = arc_sine(x, |value| value);
    turned(octants, angle).with_sign_of(x)
}

pub fn acos(x: Value) -> Value {
    let (octants, angle) = arc_sine(x, |value| value.flipped((-x).sign()));
    turned(octants + 2.0, angle)
}

/// The angle of a point in the first quadrant, measured from the nearest axis or the diagonal. `sign` negates it.
fn arc_tangent<'a>(y: Value<'a>, x: Value<'a>, sign: impl Fn(Value<'a>) -> Value<'a>) -> (Value<'a>, Pair<'a>) {
    let (is_flat, is_steep, zero) = ((y + y).below(x), (x + x).below(y), x.constant(0.0));
    // Near the diagonal the difference is exact.
    let dividend = Pair::exactly(sign(is_steep.select(zero, y) - is_flat.select(zero, x)));
    let divisor = Pair::sum(is_flat.select(zero, y), is_steep.select(zero, x));
    let (t, exact) = (dividend.high * (1.0 / divisor.high), dividend.over_near(divisor, divisor.high));
    let square = t * t;
    let correction = ((exact.high - t) + exact.low) * (1.0 - square);
    let low = t * square * square.careful_polynomial(x.numbers(&ATAN)) + correction;
    (is_flat.select(zero, is_steep.select(x.constant(2.0), 1.0)), Pair { high: t, low })
}

pub fn atan(x: Value) -> Value {
    let (octants, angle) = arc_tangent(x.abs().min(two_to(2 * x.precision())), x.constant(1.0), |value| value);
    turned(octants, angle).with_sign_of(x)
}

pub fn atan2<'a>(y: Value<'a>, x: Value<'a>) -> Value<'a> {
    let (height, width) = (y.abs(), x.abs());
    let (limit, scale) = (x.bias() * 5 / 8, x.bias() * 5 / 16);
    let is_large = height.above(two_to(limit)) | width.above(two_to(limit));
    let is_extreme = is_large | height.below(two_to(-limit)) | width.below(two_to(-limit));

    // An ordinary point in the same direction.
    let factor = is_large.select(x.constant(two_to(-scale)), two_to(scale));
    let is_infinite = height.equals(f64::INFINITY) | width.equals(f64::INFINITY);
    let tamed = |size: Value<'a>| {
        size.equals(f64::INFINITY).select(x.constant(1.0), size * is_infinite.select(x.constant(0.0), factor))
    };
    let rare = [tamed(height), (height + width).equals(0.0).select(x.constant(1.0), tamed(width))];
    let [height, width] = is_extreme.rarely_all(rare, [height, width]);

    let (octants, angle) = arc_tangent(height, width, |value| value.flipped(x.sign()));
    turned((octants - 2.0).flipped(x.sign()) + 2.0, angle).with_sign_of(y)
}
