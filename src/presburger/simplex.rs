//! Rational linear programming, exactly and incrementally.
//!
//! Each variable and each inequality is an *unknown*. Some unknowns own a column and are zero at the current point;
//! each of the others owns a row that gives it in terms of those. For `x - 2 >= 0`, called `u`:
//!
//! ```text
//!          x                     u
//! u = -2 + 1     pivot:  x = 2 + 1     so the point is x = 2, and x cannot be less.
//! ```
//!
//! Between calls no inequality is negative at the current point. Bland's rule keeps pivots from cycling. A tableau is
//! small and flat, so a search undoes its work by going back to a copy.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::budget::{Budget, Budgeted};
use super::int::Int;
use super::matrix::Matrix;
use super::row::{self, Row};
use super::system::{Columns, System};

/// The layout of a tableau's row: `(constant + coefficients * columns) / denominator`, with a positive denominator.
pub(super) const DENOMINATOR: usize = 0;
pub(super) const CONSTANT: usize = 1;
const FIRST: usize = 2;

/// The order is that of Bland's rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unknown {
    /// The variable of this column of the system. It may have any sign.
    Variable(u32),
    /// The inequality that was added as this one.
    Inequality(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Up,
    Down,
}

/// What keeps a row from going further in a direction.
enum Move {
    /// It is at its optimum.
    Stuck,
    /// Nothing, until it is at its target: this column takes it there.
    Free(usize),
    /// An inequality, at this row and column.
    Blocked(usize, usize),
}

pub(super) struct Simplex {
    tableau: Matrix,
    rows: SmallVec<[Unknown; 24]>,
    columns: SmallVec<[Unknown; 12]>,
    variables: usize,
    inequalities: u32,
}

impl Clone for Simplex {
    fn clone(&self) -> Simplex {
        let (rows, columns) = (SmallVec::from_slice(&self.rows), SmallVec::from_slice(&self.columns));
        Simplex { tableau: self.tableau.clone(), rows, columns, ..*self }
    }
}

impl Simplex {
    /// The tableau of a system, if it has a rational solution. Its inequalities keep their indices.
    pub fn of(system: &System, budget: &mut Budget) -> Budgeted<Option<Simplex>> {
        let variables = system.width() - 1;
        let mut simplex = Simplex {
            tableau: Matrix::with_capacity(FIRST + variables, system.len() + 4),
            rows: SmallVec::new(),
            columns: (1..=variables as u32).map(Unknown::Variable).collect(),
            variables,
            inequalities: 0,
        };
        for equality in system.equalities.rows() {
            if !simplex.add_equality(equality, budget)? {
                return Ok(None);
            }
        }
        for inequality in system.inequalities.rows() {
            if !simplex.add_inequality(inequality, budget)? {
                return Ok(None);
            }
        }
        Ok(Some(simplex))
    }

    pub fn add_variables(&mut self, count: usize) {
        self.tableau.add_columns(count);
        self.columns.extend((1..=count).map(|offset| Unknown::Variable((self.variables + offset) as u32)));
        self.variables += count;
    }

    /// Adds `inequality >= 0`. If no solution is left, returns false, and the tableau is of no further use.
    pub fn add_inequality(&mut self, inequality: &[Int], budget: &mut Budget) -> Budgeted<bool> {
        let index = self.push_row(inequality, budget)?;
        self.inequalities += 1;
        self.restore(index, budget)
    }

    /// Adds `equality = 0`, like [`Simplex::add_inequality`].
    pub fn add_equality(&mut self, equality: &[Int], budget: &mut Budget) -> Budgeted<bool> {
        let index = self.push_row(equality, budget)?;
        let unknown = self.rows[index];
        if self.tableau[index][CONSTANT].is_positive() {
            row::negate(&mut self.tableau[index][CONSTANT..]);
        }
        if !self.restore(index, budget)? {
            return Ok(false);
        }
        if self.rows[index] == unknown {
            let entries = &self.tableau[index];
            let used = (FIRST..entries.len()).rev().filter(|&column| !entries[column].is_zero());
            let Some(column) = used.min_by_key(|&column| !entries[column].is_unit()) else {
                self.remove_row(index);
                return Ok(true);
            };
            self.pivot(index, column, budget)?;
        }
        // The equality now owns a column, and stays zero if that goes.
        let is_kept = |&column: &usize| column < FIRST || self.columns[column - FIRST] != unknown;
        self.tableau.keep_columns(&(0..self.tableau.width()).filter(is_kept).collect::<Columns>());
        self.columns.retain(|owner| *owner != unknown);
        Ok(true)
    }

    /// The greatest value of `objective`, rounded down, unless it is unbounded.
    pub fn floor_of_maximum(&mut self, objective: &[Int], budget: &mut Budget) -> Budgeted<Option<Int>> {
        Ok(self.maximum(objective, budget)?.map(|(numerator, denominator)| numerator.div_floor(&denominator)))
    }

    /// The greatest value of `objective`, as a numerator and a positive denominator, unless it is unbounded.
    pub fn maximum(&mut self, objective: &[Int], budget: &mut Budget) -> Budgeted<Option<(Int, Int)>> {
        let index = self.push_row(objective, budget)?;
        let maximum = loop {
            match self.next_move(index, Direction::Up, None) {
                Move::Stuck => {
                    break Some((self.tableau[index][CONSTANT].clone(), self.tableau[index][DENOMINATOR].clone()));
                }
                Move::Free(_) => break None,
                Move::Blocked(blocker, column) => self.pivot(blocker, column, budget)?,
            }
        };
        self.remove_row(index);
        Ok(maximum)
    }

    /// Whether `expression <= level` at some rational solution.
    pub fn can_sink_to(&mut self, expression: &[Int], level: i64, budget: &mut Budget) -> Budgeted<bool> {
        self.probe(expression, Direction::Down, level, budget)
    }

    /// Whether `expression >= level` at some rational solution.
    pub fn can_rise_to(&mut self, expression: &[Int], level: i64, budget: &mut Budget) -> Budgeted<bool> {
        self.probe(expression, Direction::Up, level, budget)
    }

    fn probe(&mut self, expression: &[Int], way: Direction, level: i64, budget: &mut Budget) -> Budgeted<bool> {
        if self.is_past(expression, way, level) {
            return budget.spend(1).map(|()| true);
        }
        let index = self.push_row(expression, budget)?;
        let reached = self.can_reach(index, way, level, budget)?;
        self.remove_row(index);
        Ok(reached)
    }

    /// Whether the current point shows at once that `expression` gets to `level`.
    fn is_past(&self, expression: &[Int], way: Direction, level: i64) -> bool {
        let mut value = expression[0].clone();
        for (variable, entries) in self.variable_rows() {
            let Some(factor) = expression.get(variable).filter(|factor| !factor.is_zero()) else { continue };
            if !entries[DENOMINATOR].is_one() {
                return false;
            }
            value.add_product(factor, &entries[CONSTANT]);
        }
        if way == Direction::Up { value >= Int::from(level) } else { value <= Int::from(level) }
    }

    /// Whether an inequality stays below 1, so that it is 0 at all integer solutions.
    pub fn is_tight(&mut self, inequality: usize, budget: &mut Budget) -> Budgeted<bool> {
        let Some(index) = self.row_for_moving(inequality, Direction::Up, budget)? else { return Ok(false) };
        Ok(!self.can_reach(index, Direction::Up, 1, budget)?)
    }

    /// Forgets an inequality if the others keep it above -1, so that they imply it at all integer points.
    pub fn remove_if_redundant(&mut self, inequality: usize, budget: &mut Budget) -> Budgeted<bool> {
        let Some(index) = self.row_for_moving(inequality, Direction::Down, budget)? else { return Ok(false) };
        if self.can_reach(index, Direction::Down, -1, budget)? {
            self.restore(index, budget)?;
            return Ok(false);
        }
        self.remove_row(index);
        Ok(true)
    }

    /// A variable that is not an integer at the current point, and its value rounded down.
    pub fn fractional_variable(&self) -> Option<(usize, Int)> {
        self.variable_rows()
            .find(|(_, entries)| !entries[CONSTANT].is_multiple_of(&entries[DENOMINATOR]))
            .map(|(variable, entries)| (variable, entries[CONSTANT].div_floor(&entries[DENOMINATOR])))
    }

    /// The current point, scaled to integers; column 0 holds the scale, which is 1 if it was integral.
    pub fn scaled_point(&self) -> Row {
        let mut point = row::unit(1 + self.variables, 0);
        for (variable, entries) in self.variable_rows() {
            let numerator = &entries[CONSTANT] * &point[0];
            let shared = numerator.gcd(&entries[DENOMINATOR]);
            row::scale(&mut point, &entries[DENOMINATOR].div_floor(&shared));
            point[variable] = numerator.div_floor(&shared);
        }
        point
    }

    fn variable_rows(&self) -> impl Iterator<Item = (usize, &[Int])> {
        self.rows.iter().enumerate().filter_map(|(index, owner)| match owner {
            Unknown::Variable(variable) => Some((*variable as usize, &self.tableau[index])),
            Unknown::Inequality(_) => None,
        })
    }

    /// Appends a row for an expression in the variables, which may be short.
    fn push_row(&mut self, expression: &[Int], budget: &mut Budget) -> Budgeted<usize> {
        budget.spend_on_rows(2, expression.len())?;
        let index = self.tableau.len();
        let coefficient = |owner: &Unknown| match owner {
            Unknown::Variable(variable) => expression.get(*variable as usize).filter(|entry| !entry.is_zero()),
            Unknown::Inequality(_) => None,
        };
        let entries = self.tableau.push(&[]);
        entries[DENOMINATOR] = Int::ONE;
        entries[CONSTANT] = expression[0].clone();
        for (entry, owner) in entries[FIRST..].iter_mut().zip(&self.columns) {
            if let Some(factor) = coefficient(owner) {
                *entry = factor.clone();
            }
        }
        for (other, owner) in self.rows.iter().enumerate() {
            let Some(factor) = coefficient(owner) else { continue };
            let (entries, source) = self.tableau.pair_mut(index, other);
            if entries[DENOMINATOR] == source[DENOMINATOR] {
                row::add_multiple(&mut entries[CONSTANT..], factor, &source[CONSTANT..]);
            } else {
                let factor = factor * &entries[DENOMINATOR];
                entries[DENOMINATOR].scale(&source[DENOMINATOR]);
                row::combine(&mut entries[CONSTANT..], &source[DENOMINATOR], &factor, &source[CONSTANT..]);
            }
        }
        keep_small(&mut self.tableau[index]);
        self.rows.push(Unknown::Inequality(self.inequalities));
        Ok(index)
    }

    fn remove_row(&mut self, index: usize) {
        self.tableau.swap_remove(index);
        self.rows.swap_remove(index);
    }

    /// The row of an inequality, after a pivot if it owned a column; none if it is free to move by a whole unit.
    fn row_for_moving(&mut self, inequality: usize, way: Direction, budget: &mut Budget) -> Budgeted<Option<usize>> {
        let unknown = Unknown::Inequality(inequality as u32);
        let Some(column) = self.columns.iter().position(|&owner| owner == unknown) else {
            return Ok(self.rows.iter().position(|&owner| owner == unknown));
        };
        let column = FIRST + column;
        let blocker = self.blocker(column, way, usize::MAX);
        let blocker = blocker.filter(|&index| self.tableau[index][CONSTANT] < self.tableau[index][column].abs());
        if let Some(index) = blocker {
            self.pivot(index, column, budget)?;
        }
        Ok(blocker)
    }

    /// Raises a negative row to zero, if that can be done.
    fn restore(&mut self, index: usize, budget: &mut Budget) -> Budgeted<bool> {
        while self.tableau[index][CONSTANT].is_negative() {
            match self.next_move(index, Direction::Up, Some(&-&self.tableau[index][CONSTANT])) {
                Move::Stuck => return Ok(false),
                Move::Free(column) => return self.pivot(index, column, budget).map(|()| true),
                Move::Blocked(blocker, column) => self.pivot(blocker, column, budget)?,
            }
        }
        Ok(true)
    }

    /// Whether a row can get to `target` or past it. It stays a row, and the last step is not taken.
    fn can_reach(&mut self, index: usize, way: Direction, target: i64, budget: &mut Budget) -> Budgeted<bool> {
        loop {
            let entries = &self.tableau[index];
            let mut distance = entries[CONSTANT].clone();
            distance.add_product(&entries[DENOMINATOR], &Int::from(-target));
            if way == Direction::Up {
                distance.negate();
            }
            if !distance.is_positive() {
                return Ok(true);
            }
            match self.next_move(index, way, Some(&distance)) {
                Move::Stuck => return Ok(false),
                Move::Free(_) => return Ok(true),
                Move::Blocked(blocker, column) => self.pivot(blocker, column, budget)?,
            }
        }
    }

    /// How to move a row, whose numerator is `distance` from its target.
    fn next_move(&self, index: usize, way: Direction, distance: Option<&Int>) -> Move {
        let entries = &self.tableau[index];
        let column_way =
            |entry: &Int| if entry.is_positive() == (way == Direction::Up) { Direction::Up } else { Direction::Down };
        let helpful = self.columns.iter().zip(&entries[FIRST..]).enumerate().filter(|(_, (owner, entry))| {
            !entry.is_zero() && (matches!(owner, Unknown::Variable(_)) || column_way(entry) == Direction::Up)
        });
        let Some((column, (_, entry))) = helpful.min_by_key(|(_, (owner, _))| **owner) else { return Move::Stuck };
        let column = FIRST + column;
        let Some(blocker) = self.blocker(column, column_way(entry), index) else { return Move::Free(column) };
        let limit = &self.tableau[blocker];
        let arrives =
            |distance| Int::compare_products(distance, &limit[column].abs(), &limit[CONSTANT], &entry.abs()).is_le();
        if distance.is_some_and(arrives) { Move::Free(column) } else { Move::Blocked(blocker, column) }
    }

    /// The inequality, apart from row `except`, that first gets to zero as a column moves.
    fn blocker(&self, column: usize, way: Direction, except: usize) -> Option<usize> {
        let falling = if way == Direction::Up { -1 } else { 1 };
        let mut best: Option<(usize, &[Int])> = None;
        for (index, entries) in self.tableau.rows().enumerate() {
            if entries[column].signum() != falling
                || index == except
                || matches!(self.rows[index], Unknown::Variable(_))
            {
                continue;
            }
            let order = best.map_or(Ordering::Less, |(other, rival)| {
                let order =
                    Int::compare_products(&entries[CONSTANT], &rival[column], &rival[CONSTANT], &entries[column]);
                (if falling < 0 { order.reverse() } else { order }).then(self.rows[index].cmp(&self.rows[other]))
            });
            if order.is_lt() {
                best = Some((index, entries));
            }
        }
        best.map(|(index, _)| index)
    }

    fn pivot(&mut self, index: usize, column: usize, budget: &mut Budget) -> Budgeted<()> {
        std::mem::swap(&mut self.rows[index], &mut self.columns[column - FIRST]);
        pivot(&mut self.tableau, index, column, budget)
    }
}

/// Cancels a row's common factor, but only once its denominator has grown: that is costlier than carrying it.
#[inline]
fn keep_small(entries: &mut [Int]) {
    if entries[DENOMINATOR].saturated() > 1 << 12 {
        row::reduce(entries);
    }
}

/// Exchanges the unknowns of a row and a column.
pub(super) fn pivot(tableau: &mut Matrix, index: usize, column: usize, budget: &mut Budget) -> Budgeted<()> {
    budget.spend_on_rows(tableau.len() * row::weight(&tableau[index]), tableau.width())?;
    let entries = &mut tableau[index];
    entries.swap(DENOMINATOR, column);
    entries[column].negate();
    if entries[DENOMINATOR].is_negative() {
        entries[DENOMINATOR].negate();
    } else {
        row::negate(&mut entries[CONSTANT..]);
    }
    for other in 0..tableau.len() {
        if other == index || tableau[other][column].is_zero() {
            continue;
        }
        let (target, source) = tableau.pair_mut(other, index);
        let factor = std::mem::take(&mut target[column]);
        target[DENOMINATOR].scale(&source[DENOMINATOR]);
        row::combine(&mut target[CONSTANT..], &source[DENOMINATOR], &factor, &source[CONSTANT..]);
        keep_small(target);
    }
    Ok(())
}
