//! Conditions in disjunctive normal form, as the reader builds them.

use crate::presburger::budget::{Budget, Budgeted};
use crate::presburger::row::Row;
use crate::presburger::system::System;

/// Rows are as long as they need to be: variables get their columns as they are met.
#[derive(Clone)]
pub enum Constraint {
    Zero(Row),
    NotNegative(Row),
}

impl Constraint {
    fn row(&self) -> &Row {
        let (Constraint::Zero(row) | Constraint::NotNegative(row)) = self;
        row
    }
}

/// Alternatives, each a conjunction.
#[derive(Clone)]
pub struct Formula(pub Vec<Vec<Constraint>>);

impl Formula {
    pub fn truth(value: bool) -> Formula {
        Formula(if value { vec![Vec::new()] } else { Vec::new() })
    }

    pub fn or(&mut self, other: Formula) {
        self.0.extend(other.0);
    }

    pub fn and(&mut self, mut other: Formula, budget: &mut Budget) -> Budgeted<()> {
        if let ([ours], [theirs]) = (&mut self.0[..], &mut other.0[..]) {
            ours.append(theirs);
            return Ok(());
        }
        for ours in std::mem::take(&mut self.0) {
            for theirs in &other.0 {
                let width = ours.iter().chain(theirs).map(|constraint| constraint.row().len()).max();
                budget.spend_on_memory(ours.len() + theirs.len(), width.unwrap_or(0))?;
                self.0.push([&ours[..], theirs].concat());
            }
        }
        Ok(())
    }

    pub fn into_systems(self, width: usize, budget: &mut Budget) -> Budgeted<Vec<System>> {
        let system = |constraints: Vec<Constraint>| {
            budget.spend_on_memory(constraints.len(), width)?;
            let mut system = System::new(width);
            for constraint in &constraints {
                match constraint {
                    Constraint::Zero(row) => system.equalities.push(row),
                    Constraint::NotNegative(row) => system.inequalities.push(row),
                };
            }
            Ok(system)
        };
        self.0.into_iter().map(system).collect()
    }

    pub fn from_systems<'a>(systems: impl Iterator<Item = &'a System>) -> Formula {
        let constraints = |system: &System| {
            let equalities = system.equalities.rows().map(|row| Constraint::Zero(row.to_vec()));
            equalities.chain(system.inequalities.rows().map(|row| Constraint::NotNegative(row.to_vec()))).collect()
        };
        Formula(systems.map(constraints).collect())
    }
}
