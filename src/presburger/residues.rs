//! Parametric minima of systems with strides and remainders, for each residue of the parameters.
//!
//! Once the parameters' residues are fixed, the remainders no longer depend on them, and few cuts do.

use super::budget::{Budget, Budgeted};
use super::int::Int;
use super::parametric::{Case, Rounding, Search};
use super::row::{self, Row};
use super::simplify::simplify;
use super::system::{Columns, System};

const MAX_CLASSES: i64 = 1024;

/// A [`Search`] by cuts in one class of residues after another.
pub(super) struct ResidueSearch<'a> {
    system: &'a System,
    first: usize,
    outputs: usize,
    residues: Residues,
    /// The class that is being searched, or is next.
    class: i64,
    current: Option<Search>,
    cases: Vec<Case>,
}

impl<'a> ResidueSearch<'a> {
    /// `None` if there is only one class, or too many.
    pub fn new(system: &'a System, first: usize, outputs: usize) -> Option<Self> {
        let residues = Residues::of(system, first, first + outputs)?;
        Some(ResidueSearch { system, first, outputs, residues, class: 0, current: None, cases: Vec::new() })
    }

    /// Like [`Search::advance`].
    pub fn advance(&mut self, budget: &mut Budget) -> Budgeted<Option<Vec<Case>>> {
        if let Some(search) = &mut self.current {
            let Some(found) = search.advance(budget)? else { return Ok(None) };
            self.cases.extend(found.iter().map(|case| self.residues.restore_parameters(case, self.class)));
            self.current = None;
        } else {
            budget.spend_on_memory(self.system.len(), self.system.width())?;
            let mut part = self.residues.substitute(self.system, self.class);
            if simplify(&mut part, self.first + self.outputs, budget)? {
                self.current = Some(Search::new(&part, self.first, self.outputs, Rounding::Cuts, budget)?);
                return Ok(None);
            }
        }
        self.class += 1;
        Ok((self.class == self.residues.classes).then(|| std::mem::take(&mut self.cases)))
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

    fn of_class(&self, class: i64) -> Row {
        (0..self.parameters.len() as u32).map(|place| Int::from(class / self.period.pow(place) % self.period)).collect()
    }

    /// In each class a parameter is `period * quotient + residue`, and its column stands for the quotient.
    fn substitute(&self, system: &System, class: i64) -> System {
        let (period, residues, mut part) = (Int::from(self.period), self.of_class(class), system.clone());
        for constraint in part.equalities.rows_mut().chain(part.inequalities.rows_mut()) {
            for (&column, residue) in self.parameters.iter().zip(&residues) {
                let coefficient = constraint[column].clone();
                constraint[0].add_product(&coefficient, residue);
                constraint[column] = &coefficient * &period;
            }
        }
        part
    }

    /// Moves the quotients to new columns, where they are divisions of the parameters.
    fn restore_parameters(&self, case: &Case, class: i64) -> Case {
        let residues = self.of_class(class);
        let mut columns: Columns = (0..case.context.width()).collect();
        let mut context = System::new(columns.len() + self.parameters.len());
        for (quotient, (&column, residue)) in (columns.len()..).zip(self.parameters.iter().zip(&residues)) {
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
        Case { minimum: case.minimum.iter().map(moved).collect(), context, branch: 0 }
    }
}
