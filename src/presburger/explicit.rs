//! Conjunctions whose existentials are all divisions, which is what makes their conditions possible to negate.

use super::budget::{Budget, Budgeted};
use super::division::{Division, find_divisions};
use super::int::Int;
use super::matrix::Matrix;
use super::minimize::minimize;
use super::normalize::normalize;
use super::region::Region;
use super::row::{self, Row};
use super::simplify::simplify;
use super::system::{Columns, System};

/// The points at which each of `conditions` is not negative, the existentials having the values of their divisions.
pub(super) struct Explicit {
    pub divisions: Vec<Division>,
    /// Those without existentials come first.
    pub conditions: Matrix,
}

impl Explicit {
    /// The system in this form, if all its existentials, which start at column `first`, are visibly divisions.
    pub fn of(system: &System, first: usize) -> Option<Explicit> {
        let divisions = find_divisions(system, first, first);
        if first + divisions.len() < system.width() {
            return None;
        }
        let mut conditions = Matrix::with_capacity(system.width(), system.len() + system.equalities.len());
        for is_plain in [true, false] {
            let is_due = |constraint: &&[Int]| row::is_zero(&constraint[first..]) == is_plain;
            for equality in system.equalities.rows().filter(is_due) {
                conditions.push(equality);
                row::negate(conditions.push(equality));
            }
            system.inequalities.rows().filter(is_due).for_each(|inequality| _ = conditions.push(inequality));
        }
        conditions.retain(|_, condition| !divisions.iter().any(|division| division.implies(condition)));
        Some(Explicit { divisions, conditions })
    }

    /// Conjunctions whose union is the system's points. Parametric programming finds divisions where none are visible.
    pub fn cover(system: &System, first: usize, budget: &mut Budget) -> Budgeted<Vec<Explicit>> {
        let mut system = system.clone();
        for rewrite in [normalize, simplify] {
            if !rewrite(&mut system, first, budget)? {
                return Ok(Vec::new());
            }
            if let Some(explicit) = Explicit::of(&system, first) {
                return Ok(vec![explicit]);
            }
        }
        let cases = minimize(&system, first, 0, budget)?;
        Ok(cases.iter().map(|case| Explicit::of(&case.context, first).expect("a context has only divisions")).collect())
    }

    /// The first conditions: those without existentials, and without their columns.
    pub fn plain_conditions(&self) -> impl Iterator<Item = &[Int]> {
        let first = self.conditions.width() - self.divisions.len();
        self.conditions
            .rows()
            .map_while(move |condition| row::is_zero(&condition[first..]).then_some(&condition[..first]))
    }

    /// Whether one of the divisions has the same denominator and the same variables as a division of another system.
    pub fn has_division_like(&self, theirs: &Division) -> bool {
        let first = self.conditions.width() - self.divisions.len();
        self.divisions.iter().any(|ours| {
            ours.denominator() == theirs.denominator()
                && (1..first).all(|column| ours.remainder[column].is_zero() == theirs.remainder[column].is_zero())
        })
    }

    /// The definitions of the divisions, and the conditions whose index `keep` accepts.
    pub fn to_system(&self, keep: impl Fn(usize) -> bool) -> System {
        let mut system = System::new(self.conditions.width());
        for (_, condition) in self.conditions.rows().enumerate().filter(|&(index, _)| keep(index)) {
            system.inequalities.push(condition);
        }
        for division in &self.divisions {
            system.inequalities.push(&division.remainder);
            system.inequalities.push(&division.headroom());
        }
        system
    }

    /// Gives a region the divisions that it lacks, and returns which of its columns each of ours is.
    pub fn add_divisions_to(&self, region: &mut Region, budget: &mut Budget) -> Budgeted<Columns> {
        let mut columns: Columns = (0..self.conditions.width()).collect();
        for division in &self.divisions {
            let mut numerator = Row::with_capacity(region.width() + 1);
            numerator.resize_with(region.width(), Int::default);
            for (column, entry) in division.remainder.iter().enumerate() {
                if column != division.column && !entry.is_zero() {
                    numerator[columns[column]] += entry;
                }
            }
            columns[division.column] = region.quotient(numerator, &division.denominator(), budget)?;
        }
        Ok(columns)
    }
}
