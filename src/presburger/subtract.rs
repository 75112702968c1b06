//! The difference of a conjunction and a union.
//!
//! What lies outside `a and b and c` is `not a`, or `a and not b`, or `a and b and not c`: disjoint parts, each of
//! which is then cut by the next conjunction of the union. Empty parts are dropped as they arise, and conditions that
//! make no difference within a part do not split it.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::budget::{Budget, Budgeted};
use super::explicit::Explicit;
use super::normalize::normalize;
use super::region::Region;
use super::system::System;

/// Disjoint systems, none empty, for the points of `system` that are in none of `holes`. Existentials start at column
/// `first`.
pub(super) fn subtract(
    system: &System,
    first: usize,
    holes: &[&Explicit],
    budget: &mut Budget,
) -> Budgeted<Vec<System>> {
    let mut parts = Vec::new();
    _ = visit_difference(system, first, holes, budget, |part| {
        parts.push(part);
        ControlFlow::Continue(())
    })?;
    Ok(parts)
}

/// Whether [`subtract`] would leave nothing.
pub(super) fn is_covered(system: &System, first: usize, holes: &[&Explicit], budget: &mut Budget) -> Budgeted<bool> {
    Ok(visit_difference(system, first, holes, budget, |_| ControlFlow::Break(()))?.is_continue())
}

fn visit_difference(
    system: &System,
    first: usize,
    holes: &[&Explicit],
    budget: &mut Budget,
    mut visit: impl FnMut(System) -> ControlFlow<()>,
) -> Budgeted<ControlFlow<()>> {
    let mut system = system.clone();
    let mut pending = Vec::new();
    if normalize(&mut system, first, budget)? {
        pending.extend(Region::new(system, first, budget)?.map(|whole| (whole, 0)));
    }
    while let Some((region, done)) = pending.pop() {
        if let Some(hole) = holes.get(done) {
            cut(region, hole, budget, |part| pending.push((part, done + 1)))?;
        } else if visit(region.system).is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(()))
}

/// Hands over the parts of a region that are outside a hole.
fn cut(mut region: Region, hole: &Explicit, budget: &mut Budget, mut keep: impl FnMut(Region)) -> Budgeted<()> {
    let mut overlap = region.fork(budget)?;
    let conditions = hole.conditions_in(&mut overlap, budget)?;
    let first_condition = overlap.system.inequalities.len();
    let mut meets = true;
    for condition in conditions.rows() {
        meets = meets && overlap.add_inequality(condition, budget)?;
    }
    if !meets || !overlap.has_point(budget)? {
        keep(region);
        return Ok(());
    }
    let mut essential = SmallVec::<[usize; 16]>::new();
    for index in (0..conditions.len()).rev() {
        if !overlap.simplex.remove_if_redundant(first_condition + index, budget)? {
            essential.push(index);
        }
    }
    if hole.has_divisions() && !essential.is_empty() {
        hole.conditions_in(&mut region, budget)?;
    }
    while let Some(index) = essential.pop() {
        if let Some(outside) = region.violating(&conditions[index], budget)? {
            keep(outside);
        }
        if !essential.is_empty() {
            region.add_inequality(&conditions[index], budget)?;
        }
    }
    Ok(())
}
