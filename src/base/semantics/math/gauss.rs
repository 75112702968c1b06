//! The error function and its complement, from tables of polynomials on short intervals.

use super::coefficients::{ERF, ERFC};
use super::exponential::Series;
use super::pair::Pair;
use super::value::{Value, two_to};
use crate::base::semantics::{Constant, Scalar};

/// The polynomial of a table's row, at `distance` from the row's centre. Its first two coefficients take two cells each.
fn piece<'a>(name: &str, cells: &[f64], columns: usize, row: Value<'a>, distance: Value<'a>) -> Pair<'a> {
    let constant = |&cell: &f64| Constant::float(distance.by_type(Scalar::F32, Scalar::F64), cell);
    let rows: Vec<Vec<_>> = cells.chunks(columns).map(|cells| cells.iter().map(constant).collect()).collect();
    let (cells, halves) = (row.row_of(name, &rows), Pair::split(distance));
    let terms = [&[cells[1] + cells[2] * halves.low], &cells[3..]].concat();
    Pair::ordered_sum(cells[0], cells[2] * halves.high).plus(distance.estrin(&terms))
}

pub fn erf(x: Value) -> Value {
    // From `limit` on, the result rounds to 1.
    let (limit, spacing, columns) = x.by_type((4.0, 0.125, 8), (6.0, 0.25, 14));
    let size = x.abs().min(limit);
    let row = (size + x.rounder(spacing)).bits();
    // The table is scaled up, so that a subnormal result is not the sum of several.
    let scaled = piece("erf", x.numbers(&ERF), columns, row, size - size.rounded(spacing));
    (scaled.rounded() * two_to(-32)).with_sign_of(x)
}

/// `e^(-x²)` times a function that changes slowly, and ever more so: the intervals grow with the exponent of `|x| + 1`.
pub fn erfc(x: Value) -> Value {
    // From `limit` on, the result rounds to 0.
    let (limit, kept_bits, columns) = x.by_type((10.25, 3, 8), (27.5, 2, 16));
    let (size, dropped_bits) = (x.abs().min(limit), x.fraction_bits() - kept_bits);
    let place = ((size + 1.0).bits() + (1u64 << (dropped_bits - 1))) >> dropped_bits;
    let (row, centre) = (place - (x.bits_of(1.0) >> dropped_bits), (place << dropped_bits).float() - 1.0);
    let slow = piece("erfc", x.numbers(&ERFC), columns, row, size - centre);

    let (square, halves) = (size * size, Pair::split(size));
    let excess = (square - halves.high * halves.high) - halves.low * (size + halves.high);
    let series = Series::of(Pair { high: -square, low: excess });
    let product = slow.shortened().times(series.rising().shortened());

    // `erfc(-x)` is `2 - erfc(x)`. All is scaled up until the last step, which alone may give a subnormal.
    const HEADROOM: i32 = 96;
    let (is_negative, scale) = (x.below(0.0), series.k.power_plus(HEADROOM));
    let (start, scale) = (is_negative.select(x.constant(two_to(HEADROOM + 1)), 0.0), is_negative.select(-scale, scale));
    Pair::ordered_sum(start, product.high * scale).plus(product.low * scale).rounded() * two_to(-HEADROOM)
}
