//! Finds an integer solution of a system, or shows that there is none.
//!
//! Most systems dissolve under steps that keep the integer solutions exactly: solving equalities, rounding constants,
//! and Fourier-Motzkin elimination of a variable whose lower or upper bounds all have the coefficient 1. What is left
//! goes to [`search`](super::search). A trail of the steps then leads back to a point of the original system.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::budget::{Budget, Budgeted};
use super::int::Int;
use super::matrix::Matrix;
use super::narrow::{Reduced, reduce};
use super::row::{self, Holds, Row};
use super::search::search;
use super::system::{Keys, System, reducing_shift, smallest_coefficient};

/// How many more inequalities an elimination may add than it removes.
const MAX_GROWTH: i64 = 6;

pub(super) fn is_solvable(system: &System, budget: &mut Budget) -> Budgeted<bool> {
    let system = match reduce(system, budget)? {
        Reduced::Solvable(answer) => return Ok(answer),
        Reduced::To(smaller) => smaller,
        Reduced::Unchanged => system.select_columns(&system.used_columns(1)),
    };
    Ok(Solver { system, trail: None }.solve(budget)?.is_some())
}

/// A solution, as the row `[1, x, y, ..]`.
pub(super) fn solution(system: &System, budget: &mut Budget) -> Budgeted<Option<Row>> {
    let columns = system.used_columns(1);
    let trail = Trail { rows: Matrix::with_capacity(columns.len(), system.len()), steps: Vec::new() };
    let mut solver = Solver { system: system.select_columns(&columns), trail: Some(trail) };
    Ok(solver.solve(budget)?.map(|point| spread(point, &columns, system.width())))
}

/// Like [`solution`], but makes some effort to keep the point near the origin.
pub(super) fn small_solution(system: &System, budget: &mut Budget) -> Budgeted<Option<Row>> {
    let Some(point) = solution(system, budget)? else { return Ok(None) };
    let size = |row: &[Int]| row[1..].iter().map(|entry| entry.saturated().unsigned_abs()).max().unwrap_or(0);
    // Steep constraints leave few points near the origin, and make looking for them expensive.
    let is_steep = system.equalities.rows().chain(system.inequalities.rows()).any(|row| size(row) > 256);
    for radius in [1 << 4, 1 << 10] {
        if is_steep || size(&point) <= 4 * radius as u64 {
            break;
        }
        let mut boxed = system.clone();
        for (column, sign) in (1..system.width()).flat_map(|column| [(column, 1), (column, -1)]) {
            boxed.inequalities.push(&[Int::from(radius)])[column] = Int::from(sign);
        }
        let allowance = budget.remaining().min(20_000);
        let mut effort = Budget::new(allowance);
        let found = solution(&boxed, &mut effort);
        budget.spend((allowance - effort.remaining()) as usize)?;
        if let Ok(Some(nearer)) = found {
            return Ok(Some(nearer));
        }
    }
    Ok(Some(point))
}

fn spread(values: Row, columns: &[usize], width: usize) -> Row {
    let mut point = row::zeros(width);
    values.into_iter().zip(columns).for_each(|(value, &column)| point[column] = value);
    point
}

/// How to get back the variable of a column, from rows of the trail.
enum Step {
    /// It solves this equality, in which its coefficient is 1 or -1.
    Solved(usize, usize),
    /// This row is to be added to it.
    Shifted(usize, usize),
    /// It may be any integer within these bounds.
    Bounded(usize, Range<usize>),
}

struct Trail {
    rows: Matrix,
    steps: Vec<Step>,
}

impl Trail {
    fn lead_back(&self, point: &mut [Int]) {
        for step in self.steps.iter().rev() {
            match *step {
                Step::Solved(column, index) => {
                    point[column] = -&(&row::dot(&self.rows[index], point) * &self.rows[index][column]);
                }
                Step::Shifted(column, index) => point[column] += &row::dot(&self.rows[index], point),
                Step::Bounded(column, ref bounds) => {
                    // The bounds agree, so moving into each in turn ends at the value nearest zero.
                    for bound in bounds.clone().map(|index| &self.rows[index]) {
                        let value = row::dot(bound, point);
                        if value.is_negative() {
                            let steps = value.div_floor(&bound[column].abs());
                            point[column].add_product(&steps, &Int::from(-bound[column].signum()));
                        }
                    }
                }
            }
        }
    }
}

/// How the inequalities bound one variable; index 0 is from below and 1 from above.
#[derive(Clone, Copy, Default)]
struct Bounds {
    all: [i32; 2],
    steep: [i32; 2],
}

impl Bounds {
    /// How many inequalities an elimination adds, if it is exact.
    fn growth(&self) -> Option<i64> {
        let [lower, upper] = self.all.map(i64::from);
        (lower + upper > 0 && self.steep.contains(&0)).then_some(lower * upper - lower - upper)
    }
}

#[inline]
fn tally(bounds: &mut [Bounds], inequality: &[Int], change: i32) {
    for (bounds, entry) in bounds.iter_mut().zip(inequality).skip(1).filter(|(_, entry)| !entry.is_zero()) {
        let side = usize::from(entry.is_negative());
        bounds.all[side] += change;
        bounds.steep[side] += if entry.is_unit() { 0 } else { change };
    }
}

struct Solver {
    system: System,
    /// Present if a point is wanted.
    trail: Option<Trail>,
}

impl Solver {
    /// Without a trail, the row that stands for a solution is empty.
    fn solve(&mut self, budget: &mut Budget) -> Budgeted<Option<Row>> {
        loop {
            if !self.eliminate_equalities(budget)? || !self.eliminate_bounded_variables(budget)? {
                return Ok(None);
            }
            if self.system.equalities.is_empty() {
                break;
            }
        }
        let width = self.system.width();
        let mut point = if self.system.inequalities.is_empty() {
            if self.trail.is_some() { row::unit(width, 0) } else { Row::new() }
        } else {
            let columns = self.system.used_columns(1);
            self.system.keep_columns(&columns);
            let Some(point) = search(&self.system, budget)? else { return Ok(None) };
            spread(point, &columns, width)
        };
        if let Some(trail) = &self.trail {
            trail.lead_back(&mut point);
        }
        Ok(Some(point))
    }

    /// Returns false on a contradiction.
    fn eliminate_equalities(&mut self, budget: &mut Budget) -> Budgeted<bool> {
        while let Some(last) = self.system.equalities.len().checked_sub(1) {
            let (len, width) = (self.system.len(), self.system.width());
            let equality = &mut self.system.equalities[last];
            budget.spend_on_rows((1 + len / 4) * row::weight(equality), width)?;
            if row::tighten_equality(equality) == Holds::Never {
                return Ok(false);
            }
            match smallest_coefficient(equality, 1) {
                None => self.system.equalities.pop(),
                Some(column) if equality[column].is_unit() => {
                    if let Some(trail) = &mut self.trail {
                        trail.steps.push(Step::Solved(column, trail.rows.len()));
                        trail.rows.push(equality);
                    }
                    self.system.inequalities.cancel_column(equality, column);
                    self.system.equalities.cancel_column_with_row(last, column);
                    self.system.equalities.pop();
                }
                Some(column) => {
                    let shift = reducing_shift(equality, column, 0..width);
                    self.system.shift_column(column, &shift);
                    if let Some(trail) = &mut self.trail {
                        trail.steps.push(Step::Shifted(column, trail.rows.len()));
                        trail.rows.push(&shift);
                    }
                }
            }
        }
        Ok(true)
    }

    /// Goes on until an equality turns up or no elimination is exact and cheap. Returns false on a contradiction.
    fn eliminate_bounded_variables(&mut self, budget: &mut Budget) -> Budgeted<bool> {
        let width = self.system.width();
        let mut keys = Keys::new();
        let mut bounds: SmallVec<[Bounds; 32]> = smallvec![Bounds::default(); width];
        loop {
            let (known, len) = (keys.len(), self.system.inequalities.len());
            budget.spend_on_rows((1 + len - known) * (1 + len / 64), width)?;
            if self.system.tighten_new_inequalities(&mut keys).is_err() {
                return Ok(false);
            }
            if !self.system.equalities.is_empty() {
                return Ok(true);
            }
            (known..keys.len()).for_each(|index| tally(&mut bounds, &self.system.inequalities[index], 1));
            let candidates =
                bounds.iter().enumerate().rev().filter_map(|(column, bounds)| Some((bounds.growth()?, column)));
            let Some((..=MAX_GROWTH, column)) = candidates.min_by_key(|&(growth, _)| growth) else { return Ok(true) };
            if !bounds[column].all.contains(&0) {
                self.system.add_shadow(column);
            }
            self.remove_bounds(column, &mut keys, &mut bounds);
        }
    }

    /// Moves the bounds on a variable to the trail. The inequalities that have keys stay in front.
    fn remove_bounds(&mut self, column: usize, keys: &mut Keys, bounds: &mut [Bounds]) {
        let rows = &mut self.system.inequalities;
        let first = self.trail.as_ref().map_or(0, |trail| trail.rows.len());
        for index in (0..keys.len()).rev() {
            if !rows[index][column].is_zero() {
                tally(bounds, &rows[index], -1);
                if let Some(trail) = &mut self.trail {
                    trail.rows.push(&rows[index]);
                }
                keys.swap_remove(index);
                rows.swap_rows(index, keys.len());
                rows.swap_remove(keys.len());
            }
        }
        if let Some(trail) = &mut self.trail {
            trail.steps.push(Step::Bounded(column, first..trail.rows.len()));
        }
    }
}
