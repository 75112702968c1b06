//! Rewrites a conjunction into a short one with the same points, by linear programming.

use smallvec::{SmallVec, smallvec};

use super::budget::{Budget, Budgeted};
use super::division::{Division, find_divisions};
use super::int::Int;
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
        let sides = Sides::of(system);
        for index in 0..system.inequalities.len() {
            if !sides.lets_grow(&system.inequalities[index]) && simplex.is_tight(index, budget)? {
                system.equalities.push(&system.inequalities[index]);
            }
        }
        if system.equalities.len() > equalities {
            normalize(system, first, budget)?;
            continue;
        }
        drop_redundant_inequalities(system, &mut simplex, &sides, &find_divisions(system, first, first), budget)?;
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

/// How many constraints bound each variable from below and from above. That often spares a linear program.
struct Sides(SmallVec<[[u32; 2]; 16]>);

impl Sides {
    fn of(system: &System) -> Sides {
        let mut counts: SmallVec<[[u32; 2]; 16]> = smallvec![[0; 2]; system.width() - 1];
        let mut count = |constraint: &[Int], both: bool| {
            for (count, entry) in counts.iter_mut().zip(&constraint[1..]) {
                count[0] += u32::from(entry.is_positive() || (both && entry.is_negative()));
                count[1] += u32::from(entry.is_negative() || (both && entry.is_positive()));
            }
        };
        system.equalities.rows().for_each(|equality| count(equality, true));
        system.inequalities.rows().for_each(|inequality| count(inequality, false));
        Sides(counts)
    }

    /// For each variable of an inequality, the bounds on its side and on the opposite side.
    fn around(&self, inequality: &[Int]) -> impl Iterator<Item = [u32; 2]> {
        let used = self.0.iter().zip(&inequality[1..]).filter(|(_, entry)| !entry.is_zero());
        used.map(|(&[lower, upper], entry)| if entry.is_positive() { [lower, upper] } else { [upper, lower] })
    }

    fn lets_grow(&self, inequality: &[Int]) -> bool {
        self.around(inequality).any(|[_, opposite]| opposite == 0)
    }

    fn is_only_bound(&self, inequality: &[Int]) -> bool {
        self.around(inequality).any(|[alike, _]| alike == 1)
    }
}

/// Keeps the bounds that make an existential a division, since they are expensive to find again.
fn drop_redundant_inequalities(
    system: &mut System,
    simplex: &mut Simplex,
    sides: &Sides,
    divisions: &[Division],
    budget: &mut Budget,
) -> Budgeted<()> {
    let mut is_redundant = SmallVec::<[bool; 64]>::new();
    for (index, inequality) in system.inequalities.rows().enumerate() {
        let is_defining = divisions.iter().any(|division| division.is_bounded_by(inequality));
        is_redundant
            .push(!is_defining && !sides.is_only_bound(inequality) && simplex.remove_if_redundant(index, budget)?);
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
