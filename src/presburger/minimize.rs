//! Parametric minima, by whichever of three methods ends first.
//!
//! Each cut may bring a new division of the parameters, and with it further cuts. Branching often needs only a few
//! divisions there, but may never end. Fixing the parameters' residues makes strides harmless, but there may be many
//! residues. Nothing tells beforehand which is cheapest, so they take turns: the one that has spent least goes on.

use super::budget::{Budget, Budgeted};
use super::division::find_divisions;
use super::parametric::{Case, Rounding, Search};
use super::residues::ResidueSearch;
use super::row;
use super::system::System;

/// The steps that cuts get before the other methods start. Cuts give the plainest answers, and most need far fewer.
const HEAD_START: u64 = 4_000;
/// A step of branching counts as so many, since the cases that it finds are still to be compared with each other.
const BRANCHING_WEIGHT: u64 = 3;

/// Minimizes the `outputs` variables from column `first` on, for each value of the variables before them. Later
/// variables are existential. The contexts together are the parameters that have a solution. Where those of two
/// branches overlap, the minimum is the lesser of theirs.
pub(super) fn minimize(system: &System, first: usize, outputs: usize, budget: &mut Budget) -> Budgeted<Vec<Case>> {
    if let Some(case) = remainders(system, first, outputs, budget)? {
        return Ok(vec![case]);
    }
    let mut cuts = Search::new(system, first, outputs, Rounding::Cuts, budget)?;
    let start = budget.remaining();
    while start - budget.remaining() < HEAD_START {
        if let Some(cases) = cuts.advance(budget)? {
            return Ok(cases);
        }
    }
    type Method<'a> = Box<dyn FnMut(&mut Budget) -> Budgeted<Option<Vec<Case>>> + 'a>;
    // Each method with the weight of its steps, and what it has spent.
    let mut methods: Vec<(Method, u64, u64)> = vec![(Box::new(|budget| cuts.advance(budget)), 1, HEAD_START)];
    if let Some(mut residues) = ResidueSearch::new(system, first, outputs) {
        methods.push((Box::new(move |budget| residues.advance(budget)), 1, 0));
    }
    let mut branches = Search::new(system, first, outputs, Rounding::Branches, budget)?;
    methods.push((Box::new(move |budget| branches.advance(budget)), BRANCHING_WEIGHT, 0));
    loop {
        let (advance, weight, spent) = methods.iter_mut().min_by_key(|(.., spent)| *spent).expect("cuts are a method");
        let before = budget.remaining();
        if let Some(cases) = advance(budget)? {
            return Ok(cases);
        }
        *spent += *weight * (before - budget.remaining());
    }
}

/// The one case of a system whose strides leave each variable one value, as `j = i - 4q and 0 <= j < 4` does. Cuts
/// would find that value too, but as a nest of divisions.
fn remainders(system: &System, first: usize, outputs: usize, budget: &mut Budget) -> Budgeted<Option<Case>> {
    if outputs == 0 || system.equalities.rows().all(|equality| row::is_zero(&equality[first + outputs..])) {
        return Ok(None);
    }
    budget.spend_on_rows(system.len() * system.equalities.len(), system.width())?;
    let mut context = system.clone();
    for index in 0..context.equalities.len() {
        if let Some(column) = (first..first + outputs).rfind(|&column| context.equalities[index][column].is_unit()) {
            context.inequalities.cancel_column(&context.equalities[index], column);
            context.equalities.cancel_column_with_row(index, column);
        }
    }
    let is_determined = first + find_divisions(&context, first, first).len() == context.width();
    let minimum = (first..first + outputs).map(|column| row::unit(system.width(), column)).collect();
    Ok(is_determined.then_some(Case { context, minimum, branch: 0 }))
}
