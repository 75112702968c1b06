//! Cheap rewriting of a conjunction that keeps its points and gets rid of as many existentials as it can.
//!
//! Afterwards an equality has no existential, or has one of its own and is a *stride*, `e = k*q`.

use super::budget::{Budget, Budgeted};
use super::division::find_divisions;
use super::int::Int;
use super::row::{self, Holds};
use super::system::{Contradiction, Keys, System, reducing_shift, smallest_coefficient};

/// How many more inequalities the elimination of an existential may add than it removes.
const MAX_GROWTH: isize = 16;

/// Normalizes a system whose existentials start at column `first`. Returns false if it is seen to have no solution.
pub(super) fn normalize(system: &mut System, first: usize, budget: &mut Budget) -> Budgeted<bool> {
    loop {
        if !isolate_strides(system, first, budget)? || reduce_by_equalities(system, first, budget)?.is_err() {
            return Ok(false);
        }
        if !shorten_strides(system, first) {
            continue;
        }
        let equalities = system.equalities.len();
        if eliminate_bounded(system, first, budget)?.is_err() {
            return Ok(false);
        }
        if system.equalities.len() > equalities {
            continue;
        }
        if first < system.width() {
            system.keep_columns(&system.used_columns(first));
        }
        if !equate_twins(system, first, budget)? {
            return Ok(true);
        }
    }
}

fn has_existential(row: &[Int], first: usize) -> bool {
    !row::is_zero(&row[first..])
}

/// Solves equalities for existentials, and leaves strides where that cannot be done. False on a contradiction.
fn isolate_strides(system: &mut System, first: usize, budget: &mut Budget) -> Budgeted<bool> {
    let mut strides = 0;
    loop {
        let mut best: Option<(usize, usize)> = None;
        for index in strides..system.equalities.len() {
            if row::tighten_equality(&mut system.equalities[index]) == Holds::Never {
                return Ok(false);
            }
            let Some(column) = smallest_coefficient(&system.equalities[index], first) else { continue };
            let is_unit = system.equalities[index][column].is_unit();
            if is_unit || best.is_none() {
                best = Some((index, column));
            }
            if is_unit {
                break;
            }
        }
        let Some((index, column)) = best else { return Ok(true) };
        let equality = &system.equalities[index];
        budget.spend_on_rows(system.len() * row::weight(equality), system.width())?;
        if equality[column].is_unit() {
            system.inequalities.cancel_column(equality, column);
            system.equalities.cancel_column_with_row(index, column);
            system.equalities.swap_remove(index);
        } else if equality[first..].iter().filter(|entry| !entry.is_zero()).count() > 1 {
            system.shift_column(column, &reducing_shift(equality, column, first..equality.len()));
        } else {
            system.equalities.cancel_column_with_row(index, column);
            system.equalities.swap_rows(strides, index);
            strides += 1;
        }
    }
}

/// Gaussian elimination with the equalities that have no existential, each for its last variable.
fn reduce_by_equalities(system: &mut System, first: usize, budget: &mut Budget) -> Budgeted<Result<(), Contradiction>> {
    let mut index = 0;
    while index < system.equalities.len() {
        let (len, equality) = (system.len(), &mut system.equalities[index]);
        match row::tighten_equality(equality) {
            Holds::Never => return Ok(Err(Contradiction)),
            Holds::Always => {
                system.equalities.swap_remove(index);
                continue;
            }
            Holds::Sometimes => {}
        }
        let column = row::last_used(equality);
        if column < first {
            budget.spend_on_rows(len * row::weight(equality), equality.len())?;
            // Scaling a row would cost its existentials the coefficient 1 that exact elimination needs.
            let is_unit = equality[column].is_unit();
            let is_reducible = |row: &[Int]| !row[column].is_zero() && (is_unit || !has_existential(row, first));
            system
                .inequalities
                .rows_mut()
                .filter(|row| is_reducible(row))
                .for_each(|row| row::cancel(row, equality, column));
            for other in (0..system.equalities.len()).filter(|&other| other != index) {
                let (target, source) = system.equalities.pair_mut(other, index);
                if is_reducible(target) {
                    row::cancel(target, source, column);
                    if row::tighten_equality(target) == Holds::Never {
                        return Ok(Err(Contradiction));
                    }
                }
            }
        }
        index += 1;
    }
    Ok(Ok(()))
}

/// Reduces the coefficients of each stride modulo its step, and takes its existential out of the inequalities that
/// then have none. Returns false, having done only part of that, if a stride's step has become 1.
fn shorten_strides(system: &mut System, first: usize) -> bool {
    let mut stride_of = smallvec::SmallVec::<[(usize, usize); 8]>::new();
    for index in 0..system.equalities.len() {
        let stride = &mut system.equalities[index];
        let column = row::last_used(stride);
        if column < first {
            continue;
        }
        if stride[column].is_unit() {
            return false;
        }
        if stride[column].is_positive() {
            row::negate(stride);
        }
        let shift = reducing_shift(stride, column, 0..first);
        if !row::is_zero(&shift) {
            system.shift_column(column, &shift);
        }
        stride_of.push((column, index));
    }
    if stride_of.is_empty() {
        return true;
    }
    let is_stride = |column: usize| stride_of.iter().any(|stride| stride.0 == column);
    for inequality in system.inequalities.rows_mut() {
        if (first..inequality.len()).all(|column| inequality[column].is_zero() || is_stride(column)) {
            for &(column, index) in &stride_of {
                if !inequality[column].is_zero() {
                    row::cancel(inequality, &system.equalities[index], column);
                }
            }
        }
    }
    true
}

/// Tightens the inequalities and eliminates existentials from them, until an equality turns up or none can go.
fn eliminate_bounded(system: &mut System, first: usize, budget: &mut Budget) -> Budgeted<Result<(), Contradiction>> {
    let equalities = system.equalities.len();
    let mut keys = Keys::new();
    loop {
        budget.spend_on_rows(system.len() * (1 + system.len() / 64) * system.inequalities.weight(), system.width())?;
        if system.tighten_new_inequalities(&mut keys).is_err() {
            return Ok(Err(Contradiction));
        }
        let free = (first..system.width()).filter(|&column| !system.equalities.uses(column));
        let best = free.filter_map(|column| Some((exact_growth(system, column)?, column))).min();
        let (Some((..=MAX_GROWTH, column)), true) = (best, system.equalities.len() == equalities) else {
            return Ok(Ok(()));
        };
        system.add_shadow(column);
        let mut index = 0;
        keys.retain(|_| {
            index += 1;
            system.inequalities[index - 1][column].is_zero()
        });
        system.inequalities.retain(|_, inequality| inequality[column].is_zero());
    }
}

/// How many inequalities Fourier-Motzkin elimination adds, if it is exact: if between each lower and upper bound that
/// do not cross there is an integer.
fn exact_growth(system: &System, column: usize) -> Option<isize> {
    let bounds = |sign: i64| system.inequalities.rows().filter(move |row| row[column].signum() == sign);
    let steep = |sign: i64| bounds(sign).filter(|row| !row[column].is_unit());
    let holds_an_integer = |lower: &[Int], upper: &[Int]| {
        row::are_opposite(&lower[1..], &upper[1..]) && &(&lower[0] + &upper[0]) + &Int::ONE >= lower[column]
    };
    let (lower, upper) = (bounds(1).count() as isize, bounds(-1).count() as isize);
    let is_exact = lower + upper > 0 && steep(1).all(|lower| steep(-1).all(|upper| holds_an_integer(lower, upper)));
    is_exact.then_some(lower * upper - lower - upper)
}

/// Notes that two existentials are equal if they are the same division. Returns whether there were two such.
fn equate_twins(system: &mut System, first: usize, budget: &mut Budget) -> Budgeted<bool> {
    if system.width() < first + 2 {
        return Ok(false);
    }
    budget.spend_on_rows(system.len() * (1 + system.len() / 16), system.width())?;
    let divisions = find_divisions(system, first, first);
    for (index, late) in divisions.iter().enumerate() {
        let mut numerator = late.remainder.clone();
        numerator[late.column] = Int::ZERO;
        if let Some(early) =
            divisions[..index].iter().find(|early| early.is_quotient_of(&numerator, &late.denominator()))
        {
            let equality = system.equalities.push(&[]);
            (equality[early.column], equality[late.column]) = (Int::ONE, Int::MINUS_ONE);
            return Ok(true);
        }
    }
    Ok(false)
}
