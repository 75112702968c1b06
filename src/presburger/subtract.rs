//! The difference of a conjunction and a union.
//!
//! What lies outside `a and b and c` is `not a`, or `a and not b`, or `a and b and not c`: disjoint parts, each of
//! which is then cut by the next conjunction of the union. Empty parts are dropped as they arise, and conditions that
//! make no difference within a part do not split it.

use smallvec::SmallVec;

use super::budget::{Budget, Budgeted};
use super::explicit::Explicit;
use super::matrix::Matrix;
use super::normalize::normalize;
use super::region::Region;
use super::row::Holds;
use super::system::System;

/// A part is tested for an integer point only after so many holes, and at the end. Most have one, and tests are expensive.
const HOLES_BETWEEN_TESTS: usize = 4;

/// Disjoint systems, none empty, for the points of `system` that are in none of `holes`. Existentials start at column
/// `first`.
pub(super) fn subtract(
    system: &System,
    first: usize,
    holes: &[&Explicit],
    budget: &mut Budget,
) -> Budgeted<Vec<System>> {
    let mut difference = Difference::new(system, first, holes, Goal::FewParts, budget)?;
    std::iter::from_fn(|| difference.next_part(budget).transpose()).collect()
}

/// Whether [`subtract`] would leave nothing.
pub(super) fn is_covered(system: &System, first: usize, holes: &[&Explicit], budget: &mut Budget) -> Budgeted<bool> {
    Ok(Difference::new(system, first, holes, Goal::AnyPart, budget)?.next_part(budget)?.is_none())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// It is worth a test to avoid cutting along a hole that shares no integer point with the part.
    FewParts,
    AnyPart,
}

struct Difference<'a> {
    holes: &'a [&'a Explicit],
    goal: Goal,
    /// Parts, and how many of the holes each is known to avoid.
    pending: Vec<(Region, usize)>,
}

impl<'a> Difference<'a> {
    fn new(
        system: &System,
        first: usize,
        holes: &'a [&'a Explicit],
        goal: Goal,
        budget: &mut Budget,
    ) -> Budgeted<Self> {
        let mut system = system.clone();
        let mut pending = Vec::new();
        if normalize(&mut system, first, budget)? {
            pending.extend(Region::new(system, first, budget)?.map(|whole| (whole, 0)));
        }
        Ok(Difference { holes, goal, pending })
    }

    fn next_part(&mut self, budget: &mut Budget) -> Budgeted<Option<System>> {
        while let Some((region, avoided)) = self.pending.pop() {
            let is_done = avoided == self.holes.len();
            if (is_done || (avoided > 0 && avoided % HOLES_BETWEEN_TESTS == 0)) && !region.has_point(budget)? {
                continue;
            }
            if is_done {
                return Ok(Some(region.system));
            }
            self.cut(region, avoided, budget)?;
        }
        Ok(None)
    }

    /// Queues the parts of a region that are outside a hole.
    fn cut(&mut self, mut region: Region, hole: usize, budget: &mut Budget) -> Budgeted<()> {
        let avoided = hole + 1;
        let hole = self.holes[hole];
        let Some(essential) = self.essential_conditions(&region, hole, budget)? else {
            self.pending.push((region, avoided));
            return Ok(());
        };
        let Some(last) = essential.len().checked_sub(1) else { return Ok(()) };
        if essential.width() > region.width() {
            hole.add_divisions_to(&mut region, budget)?;
        }
        for condition in essential.rows().take(last) {
            self.pending.extend(region.violating(condition, budget)?.map(|outside| (outside, avoided)));
            region.add_inequality(condition, budget)?;
        }
        if region.add_complement(&essential[last], budget)? {
            self.pending.push((region, avoided));
        }
        Ok(())
    }

    /// Conditions of a hole that describe it within a region, in the columns that the region has once it is given the
    /// hole's divisions. None if the two are seen not to meet.
    fn essential_conditions(&self, region: &Region, hole: &Explicit, budget: &mut Budget) -> Budgeted<Option<Matrix>> {
        budget.spend_on_rows(hole.conditions.len() * (1 + region.system.len() / 16), region.width())?;
        let mut is_needed = SmallVec::<[bool; 32]>::new();
        for condition in hole.plain_conditions() {
            match region.at_a_glance(condition) {
                Holds::Never => return Ok(None),
                holds => is_needed.push(holds == Holds::Sometimes),
            }
        }
        is_needed.resize(hole.conditions.len(), true);
        if !is_needed.contains(&true) {
            return Ok(Some(Matrix::new(region.width())));
        }
        let mut overlap = region.fork(budget)?;
        let columns = hole.add_divisions_to(&mut overlap, budget)?;
        let mut conditions = Matrix::with_capacity(overlap.width(), is_needed.len());
        let first_added = overlap.system.inequalities.len();
        for (condition, _) in hole.conditions.rows().zip(&is_needed).filter(|(_, is_needed)| **is_needed) {
            if !overlap.add_inequality(conditions.push_mapped(condition, &columns), budget)? {
                return Ok(None);
            }
        }
        if self.goal == Goal::FewParts && !overlap.has_point(budget)? {
            return Ok(None);
        }
        for index in (0..conditions.len()).rev() {
            is_needed[index] = !overlap.simplex.remove_if_redundant(first_added + index, budget)?;
        }
        conditions.retain(|index, _| is_needed[index]);
        Ok(Some(conditions))
    }
}
