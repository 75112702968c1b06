//! The loop optimizer's door to the Presburger library, and the rational projection that loop bounds come from.

use std::cell::Cell;

use super::affine::{Affine, Var};
use crate::config::effort;
use crate::config::options::Level;
use crate::presburger::{Budget, IntegerRelation, Space};

/// Answers questions until its allowance of them is spent, and "maybe" from then on.
pub struct Solver {
    queries_left: Cell<u64>,
    level: Level,
    gave_up: Cell<bool>,
}

impl Solver {
    pub fn new(level: Level) -> Solver {
        Solver { queries_left: Cell::new(0), level, gave_up: Cell::new(false) }
    }

    /// Starts on a piece of the program. The allowance grows with its size, so that all the work does too.
    pub fn begin(&self, accesses: usize) {
        self.queries_left.set(effort::queries(self.level, accesses));
        self.gave_up.set(false);
    }

    /// Whether any question since `begin` went unanswered.
    pub fn gave_up(&self) -> bool {
        self.gave_up.get()
    }

    fn ask<T, E>(&self, question: impl FnOnce(&mut Budget) -> Result<T, E>) -> Option<T> {
        let answer = self.queries_left.get().checked_sub(1).and_then(|left| {
            self.queries_left.set(left);
            question(&mut Budget::new(effort::STEPS_PER_QUERY)).ok()
        });
        self.gave_up.set(self.gave_up.get() || answer.is_none());
        answer
    }

    /// True only where no integer point meets all the constraints.
    pub fn refutes<'a>(&self, constraints: impl IntoIterator<Item = &'a Affine>) -> bool {
        match to_set(constraints) {
            Some((set, _)) => self.ask(|budget| set.is_empty(budget)).unwrap_or(false),
            None => true,
        }
    }

    /// True only where `goal` holds at every integer point of `known`.
    pub fn implies<'a>(&self, known: impl IntoIterator<Item = &'a Affine> + Clone, goal: &Affine) -> bool {
        if plainly_implies(known.clone(), goal) {
            return true;
        }
        let failure = goal.negated();
        let mut constraints: Vec<&Affine> = known.into_iter().collect();
        constraints.push(&failure);
        self.refutes(constraints)
    }

    pub fn sample<'a>(&self, constraints: impl IntoIterator<Item = &'a Affine>) -> Option<Vec<(Var, i64)>> {
        let (set, vars) = to_set(constraints)?;
        let point = self.ask(|budget| set.sample(budget))??;
        vars.into_iter().zip(point).map(|(var, number)| Some((var, number.to_i64()?))).collect()
    }

    /// Drops each constraint that the others imply together with `known`.
    pub fn prune(&self, constraints: &mut Vec<Affine>, known: &[Affine]) {
        for index in (0..constraints.len()).rev() {
            let candidate = constraints.remove(index);
            if !self.implies(constraints.iter().chain(known), &candidate) {
                constraints.insert(index, candidate);
            }
        }
    }
}

/// `None` where a constant constraint is false.
fn to_set<'a>(constraints: impl IntoIterator<Item = &'a Affine>) -> Option<(IntegerRelation, Vec<Var>)> {
    let mut rows = Vec::new();
    for constraint in constraints.into_iter().filter(|constraint| !constraint.overflowed()) {
        match constraint.as_constant() {
            Some(constant) if constant < 0 => return None,
            Some(_) => {}
            None => rows.push(constraint),
        }
    }
    let mut vars: Vec<Var> = rows.iter().flat_map(|row| row.vars()).collect();
    vars.sort_unstable();
    vars.dedup();
    let mut set = IntegerRelation::universe(Space::set(0, vars.len()));
    let mut dense = vec![0; vars.len() + 1];
    for row in rows {
        dense.fill(0);
        dense[0] = row.constant();
        for (var, coefficient) in row.terms() {
            dense[1 + vars.partition_point(|other| other < var)] = *coefficient;
        }
        set.add_inequality(&dense);
    }
    Some((set, vars))
}

/// Whether `goal` is true, or no stronger than one of `known`.
pub fn plainly_implies<'a>(known: impl IntoIterator<Item = &'a Affine>, goal: &Affine) -> bool {
    goal.as_constant().is_some_and(|constant| constant >= 0)
        || known.into_iter().any(|fact| goal.offset_from(fact).is_some_and(|slack| slack >= 0))
}

/// Adds a constraint to a conjunction, and keeps only the strongest of parallel ones.
pub fn constrain(constraints: &mut Vec<Affine>, new: Affine) {
    let new = new.tightened();
    if !plainly_implies(constraints.iter(), &new) {
        constraints.retain(|old| old.offset_from(&new).is_none());
        constraints.push(new);
    }
}

/// The constraints that follow for the other variables, by Fourier-Motzkin elimination.
pub struct Projection {
    pub constraints: Vec<Affine>,
    /// The projection is exact: each of its integer points comes from one in the original set.
    pub exact: bool,
}

pub fn project(constraints: &[Affine], eliminated: impl Fn(Var) -> bool) -> Projection {
    let mut projection = Projection { constraints: constraints.to_vec(), exact: true };
    // The variable of the innermost loop tends to be the newest, and to have the fewest bounds.
    while let Some(var) = projection.constraints.iter().flat_map(Affine::vars).filter(|&var| eliminated(var)).max() {
        let (bounds, mut rest): (Vec<_>, Vec<_>) = projection.constraints.into_iter().partition(|row| row.has(var));
        for lower in bounds.iter().filter(|row| row.coefficient(var) > 0) {
            for upper in bounds.iter().filter(|row| row.coefficient(var) < 0) {
                let (up, down) = (lower.coefficient(var), -upper.coefficient(var));
                let combined = (lower.clone() * down).plus(up, upper);
                let kept = !combined.overflowed() && rest.len() < effort::PROJECTED_CONSTRAINTS;
                projection.exact &= kept && (up == 1 || down == 1);
                if kept {
                    constrain(&mut rest, combined);
                }
            }
        }
        projection.constraints = rest;
    }
    projection
}
