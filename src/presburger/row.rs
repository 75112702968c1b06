//! Arithmetic on rows. `[c, a, b]` stands for `c + a*x + b*y`, and a point is the row `[1, x, y]`.

use super::int::Int;

pub(super) type Row = Vec<Int>;

pub(super) fn zeros(width: usize) -> Row {
    std::iter::repeat_with(Int::default).take(width).collect()
}

/// The row with a one in `column`; in column 0 it is also the origin.
pub(super) fn unit(width: usize, column: usize) -> Row {
    let mut row = zeros(width);
    row[column] = Int::ONE;
    row
}

#[inline]
pub(super) fn is_zero(row: &[Int]) -> bool {
    row.iter().all(Int::is_zero)
}

/// The last column that is not zero, or else 0.
#[inline]
pub(super) fn last_used(row: &[Int]) -> usize {
    row.iter().rposition(|entry| !entry.is_zero()).unwrap_or(0)
}

#[inline]
pub(super) fn are_opposite(a: &[Int], b: &[Int]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.is_opposite_of(b))
}

/// What an operation on this row costs, in units of one on small numbers.
#[inline]
pub(super) fn weight(row: &[Int]) -> usize {
    row.iter().filter(|entry| entry.to_i64().is_none()).map(Int::weight).max().unwrap_or(1)
}

#[inline]
pub(super) fn dot(a: &[Int], b: &[Int]) -> Int {
    let mut sum = Int::ZERO;
    a.iter().zip(b).for_each(|(a, b)| sum.add_product(a, b));
    sum
}

#[inline]
pub(super) fn negate(row: &mut [Int]) {
    row.iter_mut().for_each(Int::negate);
}

pub(super) fn negated(row: &[Int]) -> Row {
    row.iter().map(|entry| -entry).collect()
}

/// Turns `row >= 0` into the inequality that holds at just the other integer points.
pub(super) fn complement(row: &mut [Int]) {
    negate(row);
    row[0] -= &Int::ONE;
}

#[inline]
pub(super) fn scale(row: &mut [Int], factor: &Int) {
    if !factor.is_one() {
        row.iter_mut().for_each(|entry| entry.scale(factor));
    }
}

/// `target += factor * source`.
#[inline]
pub(super) fn add_multiple(target: &mut [Int], factor: &Int, source: &[Int]) {
    combine(target, &Int::ONE, factor, source);
}

/// `target = scale * target + factor * source`, as far as both reach. Most of the library's time is spent here.
#[inline]
pub(super) fn combine(target: &mut [Int], scale: &Int, factor: &Int, source: &[Int]) {
    let mut pairs = target.iter_mut().zip(source);
    let stopped_at = match (scale.to_i64(), factor.to_i64()) {
        (Some(1), Some(factor)) => pairs.find_map(|(a, b)| (!a.combine_words(1, factor, b)).then_some((a, b))),
        (Some(scale), Some(factor)) => pairs.find_map(|(a, b)| (!a.combine_words(scale, factor, b)).then_some((a, b))),
        _ => pairs.next(),
    };
    if let Some(pair) = stopped_at {
        combine_big(std::iter::once(pair).chain(pairs), scale, factor);
    }
}

#[cold]
fn combine_big<'a>(pairs: impl Iterator<Item = (&'a mut Int, &'a Int)>, scale: &Int, factor: &Int) {
    for (target, source) in pairs {
        if !scale.is_one() {
            target.scale(scale);
        }
        if !source.is_zero() {
            target.add_product(factor, source);
        }
    }
}

/// Clears `target[column]` by adding a multiple of `source`, which is as long, to a positive multiple of `target`.
#[inline]
pub(super) fn cancel(target: &mut [Int], source: &[Int], column: usize) {
    let factor = if source[column].is_positive() { -&target[column] } else { target[column].clone() };
    combine(target, &source[column].abs(), &factor, source);
}

#[inline]
pub(super) fn gcd(row: &[Int]) -> Int {
    let mut divisor = Int::ZERO;
    for entry in row.iter().filter(|entry| !entry.is_zero()) {
        if entry.is_unit() {
            return Int::ONE;
        }
        divisor = divisor.gcd(entry);
        if divisor.is_one() {
            break;
        }
    }
    divisor
}

/// Divides each entry by a positive number, rounding down.
pub(super) fn divide(row: &mut [Int], divisor: &Int) {
    for entry in row.iter_mut().filter(|entry| !entry.is_zero()) {
        *entry = entry.div_floor(divisor);
    }
}

/// Divides the row by the greatest common divisor of all its entries.
#[inline]
pub(super) fn reduce(row: &mut [Int]) {
    let divisor = gcd(row);
    if divisor.saturated() > 1 {
        divide(row, &divisor);
    }
}

/// For which integer points a constraint holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Always,
    Sometimes,
    Never,
}

/// Makes the coefficients of `row >= 0` coprime, which moves its boundary in to the first integer points.
#[inline]
pub(super) fn tighten_inequality(row: &mut [Int]) -> Holds {
    let divisor = gcd(&row[1..]);
    if divisor.is_zero() {
        return if row[0].is_negative() { Holds::Never } else { Holds::Always };
    }
    if !divisor.is_one() {
        divide(row, &divisor);
    }
    Holds::Sometimes
}

/// Makes the coefficients of `row = 0` coprime.
#[inline]
pub(super) fn tighten_equality(row: &mut [Int]) -> Holds {
    let divisor = gcd(&row[1..]);
    if divisor.is_zero() {
        return if row[0].is_zero() { Holds::Always } else { Holds::Never };
    }
    if !divisor.is_one() {
        if !row[0].is_multiple_of(&divisor) {
            return Holds::Never;
        }
        divide(row, &divisor);
    }
    Holds::Sometimes
}
