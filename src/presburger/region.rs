//! A system that is narrowed step by step during a search, with its tableau kept up to date.

use super::budget::{Budget, Budgeted};
use super::division::{Division, find_divisions};
use super::int::Int;
use super::row::{self, Holds, Row};
use super::simplex::Simplex;
use super::solve::is_solvable;
use super::system::System;

/// A system with a rational solution.
#[derive(Clone)]
pub(super) struct Region {
    pub system: System,
    pub simplex: Simplex,
    /// The existentials that are known to be divisions, so that none is added twice.
    divisions: Vec<Division>,
}

/// Whether a system, whose tableau this is, has an integer solution.
pub(super) fn has_point(system: &System, simplex: &Simplex, budget: &mut Budget) -> Budgeted<bool> {
    Ok(simplex.fractional_variable().is_none() || is_solvable(system, budget)?)
}

impl Region {
    /// The region of a system whose existentials start at column `first`, if it has a rational solution.
    pub fn new(system: System, first: usize, budget: &mut Budget) -> Budgeted<Option<Region>> {
        let Some(simplex) = Simplex::of(&system, budget)? else { return Ok(None) };
        Ok(Some(Region { divisions: find_divisions(&system, first, first), system, simplex }))
    }

    pub fn width(&self) -> usize {
        self.system.width()
    }

    pub fn has_point(&self, budget: &mut Budget) -> Budgeted<bool> {
        has_point(&self.system, &self.simplex, budget)
    }

    pub fn fork(&self, budget: &mut Budget) -> Budgeted<Region> {
        budget.spend_on_memory(self.system.len(), self.width())?;
        Ok(self.clone())
    }

    /// Adds `inequality >= 0`. If no rational solution is left, returns false, and the region is of no further use.
    pub fn add_inequality(&mut self, inequality: &[Int], budget: &mut Budget) -> Budgeted<bool> {
        self.system.inequalities.push(inequality);
        self.simplex.add_inequality(inequality, budget)
    }

    /// Adds `equality = 0`, like [`Region::add_inequality`].
    pub fn add_equality(&mut self, equality: &[Int], budget: &mut Budget) -> Budgeted<bool> {
        self.system.equalities.push(equality);
        self.simplex.add_equality(equality, budget)
    }

    /// The part in which `inequality <= -1`, if it has a rational point.
    pub fn violating(&mut self, inequality: &[Int], budget: &mut Budget) -> Budgeted<Option<Region>> {
        if !self.simplex.can_sink_to(inequality, -1, budget)? {
            return Ok(None);
        }
        let mut part = self.fork(budget)?;
        Ok(part.add_complement(inequality, budget)?.then_some(part))
    }

    /// Adds `inequality <= -1`, like [`Region::add_inequality`].
    pub fn add_complement(&mut self, inequality: &[Int], budget: &mut Budget) -> Budgeted<bool> {
        let opposite = self.system.inequalities.push(inequality);
        row::complement(opposite);
        self.simplex.add_inequality(opposite, budget)
    }

    /// What a parallel inequality of the region, if there is one, says of `inequality`, which may be shorter.
    pub fn at_a_glance(&self, inequality: &[Int]) -> Holds {
        let last = row::last_used(inequality);
        let (size, coefficients) = (inequality[last].saturated().unsigned_abs(), &inequality[1..=last]);
        for own in self.system.inequalities.rows().filter(|own| own[last].saturated().unsigned_abs() == size) {
            if own[last] == inequality[last] {
                if own[0] <= inequality[0] && own[1..=last] == *coefficients && row::is_zero(&own[last + 1..]) {
                    return Holds::Always;
                }
            } else if (&own[0] + &inequality[0]).is_negative()
                && row::are_opposite(&own[1..], coefficients)
                && row::is_zero(&own[last + 1..])
            {
                return Holds::Never;
            }
        }
        Holds::Sometimes
    }

    /// Whether `inequality >= 0` at all integer points.
    pub fn implies(&mut self, inequality: &[Int], budget: &mut Budget) -> Budgeted<bool> {
        if !self.simplex.can_sink_to(inequality, -1, budget)? {
            return Ok(true);
        }
        row::complement(self.system.inequalities.push(inequality));
        let is_violated = is_solvable(&self.system, budget);
        self.system.inequalities.pop();
        Ok(!is_violated?)
    }

    /// The column of `floor(numerator/denominator)`, which is added if it is new.
    pub fn quotient(&mut self, mut numerator: Row, denominator: &Int, budget: &mut Budget) -> Budgeted<usize> {
        let shared = row::gcd(&numerator[1..]).gcd(denominator);
        if !shared.is_one() {
            row::divide(&mut numerator, &shared);
        }
        let denominator = denominator.div_floor(&shared);
        if let Some(known) = self.divisions.iter().find(|known| known.is_quotient_of(&numerator, &denominator)) {
            return Ok(known.column);
        }
        budget.spend_on_rows(self.system.len(), self.width())?;
        let column = self.system.add_variables(1);
        self.simplex.add_variables(1);
        numerator.resize_with(column, Int::default);
        numerator.push(-&denominator);
        let division = Division { column, remainder: numerator };
        self.add_inequality(&division.remainder, budget)?;
        self.add_inequality(&division.headroom(), budget)?;
        self.divisions.push(division);
        Ok(column)
    }
}
