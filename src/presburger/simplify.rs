//! Rewrites a conjunction into a short one with the same points, by linear programming.

use smallvec::SmallVec;

use super::budget::{Budget, Budgeted};
use super::division::{Division, find_divisions};
use super::normalize::normalize;
use super::region::has_point;
use super::row;
use super::simplex::Simplex;
use super::solve::is_solvable;
use super::system::{System, reducing_shift};

/// Finds hidden equalities and drops redundant constraints. Existentials start at column `first`. Returns whether
/// there is an integer solution; if not, the system is of no further use.
pub(super) fn simplify(system: &mut System, first: usize, budget: &mut Budget) -> Budgeted<bool> {
    let mut is_inhabited = false;
    if !normalize(system, first, budget)? {
        return Ok(false);
    }
    loop {
        let Some(mut simplex) = Simplex::of(system, budget)? else { return Ok(false) };
        if !is_inhabited && !has_point(system, &simplex, budget)? {
            return Ok(false);
        }
        is_inhabited = true;
        let (equalities, len, width) = (system.equalities.len(), system.len(), system.width());
        for index in 0..system.inequalities.len() {
            if simplex.is_tight(index, budget)? {
                system.equalities.push(&system.inequalities[index]);
            }
        }
        if system.equalities.len() > equalities {
            normalize(system, first, budget)?;
            continue;
        }
        drop_redundant_inequalities(system, &mut simplex, &find_divisions(system, first, first), budget)?;
        drop_implied_strides(system, first, budget)?;
        if width == first || system.len() == len {
            return Ok(true);
        }
        // With fewer bounds on them, more existentials may go.
        normalize(system, first, budget)?;
        if system.width() == width {
            return Ok(true);
        }
    }
}

/// Where an existential only says that `e mod k` is in some range, reduces the coefficients of `e` modulo `k`. That
/// reads better, and splits into far fewer cases where `e` has existentials of its own to be projected out.
pub(super) fn shorten_remainders(system: &mut System, first: usize) {
    for column in first..system.width() {
        let mut bounds = system.inequalities.rows().filter(|bound| !bound[column].is_zero());
        let (Some(one), Some(other), None) = (bounds.next(), bounds.next(), bounds.next()) else { continue };
        drop(bounds);
        if row::are_opposite(&one[1..], &other[1..]) && !system.equalities.uses(column) {
            let upper = if one[column].is_negative() { one } else { other };
            system.shift_column(column, &reducing_shift(upper, column, 0..upper.len()));
        }
    }
}

/// Keeps the bounds that make an existential a division, since they are expensive to find again.
fn drop_redundant_inequalities(
    system: &mut System,
    simplex: &mut Simplex,
    divisions: &[Division],
    budget: &mut Budget,
) -> Budgeted<()> {
    let mut is_redundant = SmallVec::<[bool; 64]>::new();
    for (index, inequality) in system.inequalities.rows().enumerate() {
        let is_defining = divisions.iter().any(|division| division.is_bounded_by(inequality));
        is_redundant.push(!is_defining && simplex.remove_if_redundant(index, budget)?);
    }
    system.inequalities.retain(|index, _| !is_redundant[index]);
    Ok(())
}

/// Drops each stride that the other equalities imply, as `i = 4p` implies `i = 2q`.
fn drop_implied_strides(system: &mut System, first: usize, budget: &mut Budget) -> Budgeted<()> {
    for index in (0..system.equalities.len()).rev() {
        let stride = &system.equalities[index];
        let column = row::last_used(stride);
        if column < first || system.equalities.len() == 1 || system.inequalities.uses(column) {
            continue;
        }
        let division = Division { column, remainder: stride.to_vec() };
        let mut off_stride = System::new(system.width());
        off_stride.equalities = system.equalities.clone();
        off_stride.equalities.swap_remove(index);
        off_stride.inequalities.push(&division.headroom());
        let remainder = off_stride.inequalities.push(stride);
        row::negate(remainder);
        row::complement(remainder);
        if !is_solvable(&off_stride, budget)? {
            system.equalities.swap_remove(index);
        }
    }
    Ok(())
}
