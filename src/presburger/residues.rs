//! Parametric minima of systems with strides and remainders.
//!
//! Each cut on such a system may bring a new division of the parameters, and with it further cuts. Once the parameters'
//! residues are fixed, the remainders no longer depend on them, and few cuts do. But there may be many residues, and
//! nothing tells beforehand which way is cheaper, so the two take turns on a growing allowance.

use super::budget::{Budget, Budgeted};
use super::int::Int;
use super::parametric::{Case, minimize_by_cuts};
use super::row::{self, Row};
use super::simplify::simplify;
use super::system::{Columns, System};

const FIRST_ALLOWANCE: u64 = 8_000;
const MAX_CLASSES: i64 = 1024;

/// Minimizes the `outputs` variables from column `first` on, for each value of the variables before them. Later
/// variables are existential. The contexts are disjoint, and together are the parameters that have a solution.
pub(super) fn minimize(system: &System, first: usize, outputs: usize, budget: &mut Budget) -> Budgeted<Vec<Case>> {
    let by_cuts = |budget: &mut Budget| minimize_by_cuts(system, first, outputs, budget);
    let Some(residues) = Residues::of(system, first, first + outputs) else { return by_cuts(budget) };
    let by_residues = |budget: &mut Budget| residues.minimize(system, first, outputs, budget);
    let mut allowance = FIRST_ALLOWANCE;
    loop {
        for way in [&by_cuts as &dyn Fn(&mut Budget) -> _, &by_residues] {
            if let Some(cases) = budget.attempt(allowance, way)? {
                return Ok(cases);
            }
        }
        allowance = allowance.saturating_mul(4);
    }
}

/// The parameters that share a constraint with an existential, and a common multiple of the existentials' coefficients.
struct Residues {
    parameters: Columns,
    period: i64,
    classes: i64,
}

impl Residues {
    fn of(system: &System, first: usize, existentials: usize) -> Option<Residues> {
        let constraints = || {
            let all = system.equalities.rows().chain(system.inequalities.rows());
            all.filter(|constraint| !row::is_zero(&constraint[existentials..]))
        };
        let mut period = Int::ONE;
        for entry in constraints().flat_map(|constraint| &constraint[existentials..]).filter(|entry| !entry.is_zero()) {
            period = &period * &entry.abs().div_floor(&period.gcd(entry));
            if period.saturated() > MAX_CLASSES {
                return None;
            }
        }
        let parameters: Columns =
            (1..first).filter(|&column| constraints().any(|row| !row[column].is_zero())).collect();
        let classes = period.saturated().checked_pow(parameters.len() as u32)?;
        (2..=MAX_CLASSES).contains(&classes).then(|| Residues { parameters, period: period.saturated(), classes })
    }

    /// In each class a parameter is `period * quotient + residue`, and its column stands for the quotient.
    fn minimize(&self, system: &System, first: usize, outputs: usize, budget: &mut Budget) -> Budgeted<Vec<Case>> {
        let (period, mut cases) = (Int::from(self.period), Vec::new());
        for class in 0..self.classes {
            let digit = |place: u32| Int::from(class / self.period.pow(place) % self.period);
            let residues: Row = (0..self.parameters.len() as u32).map(digit).collect();
            budget.spend_on_memory(system.len(), system.width())?;
            let mut part = system.clone();
            for constraint in part.equalities.rows_mut().chain(part.inequalities.rows_mut()) {
                for (&column, residue) in self.parameters.iter().zip(&residues) {
                    let coefficient = constraint[column].clone();
                    constraint[0].add_product(&coefficient, residue);
                    constraint[column] = &coefficient * &period;
                }
            }
            if simplify(&mut part, first + outputs, budget)? {
                let found = minimize_by_cuts(&part, first, outputs, budget)?;
                cases.extend(found.iter().map(|case| self.restore_parameters(case, &residues)));
            }
        }
        Ok(cases)
    }

    /// Moves the quotients to new columns, where they are divisions of the parameters.
    fn restore_parameters(&self, case: &Case, residues: &[Int]) -> Case {
        let mut columns: Columns = (0..case.context.width()).collect();
        let mut context = System::new(columns.len() + self.parameters.len());
        for (quotient, (&column, residue)) in (columns.len()..).zip(self.parameters.iter().zip(residues)) {
            columns[column] = quotient;
            let definition = context.equalities.push(std::slice::from_ref(residue));
            (definition[column], definition[quotient]) = (Int::MINUS_ONE, self.period.into());
        }
        context.extend_mapped(&case.context, &columns);
        let moved = |value: &Row| {
            let mut moved = row::zeros(context.width());
            value.iter().zip(&columns).for_each(|(entry, &column)| moved[column] = entry.clone());
            moved
        };
        Case { minimum: case.minimum.iter().map(moved).collect(), context }
    }
}
