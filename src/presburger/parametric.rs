//! Parametric integer programming (Feautrier): the lexicographic minimum as a function of parameters.
//!
//! This is the dual simplex with Gomory's cuts on a tableau whose constants are affine in the parameters. Where a
//! constant's sign depends on them, the *context*, which holds what is assumed of the parameters, splits in two; where
//! its remainder does, the context gains a division. To make them positive, all variables are shifted by a number `M`
//! that exceeds, and is a multiple of, every other. A minimum that still depends on `M` is unbounded.
//!
//! In place of a cut, a search may branch on the fractional variable. Both branches keep the whole context.

use super::budget::{Budget, Budgeted};
use super::division::find_divisions;
use super::int::Int;
use super::matrix::Matrix;
use super::region::Region;
use super::row::{self, Row};
use super::simplex::{CONSTANT, DENOMINATOR, pivot};
use super::system::{Columns, System};

/// After the denominator and the constant, a row has `M`, a column for each variable, and the parameters.
const BIG: usize = 2;
const FIRST: usize = 3;

/// The minimum for some of the values of the parameters.
pub(super) struct Case {
    /// Those values: a system over the parameters and divisions of them.
    pub context: System,
    /// The minimum of each output before the first that is unbounded, in the columns of the context.
    pub minimum: Vec<Row>,
    /// Cases of one branch do not overlap.
    pub branch: usize,
}

/// What is done about a variable whose value is a fraction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    Cuts,
    Branches,
}

/// A search for what [`minimize`](super::minimize::minimize) promises, which can be taken a step at a time.
pub(super) struct Search {
    rounding: Rounding,
    outputs: usize,
    /// The last is being worked on.
    pending: Vec<Problem>,
    cases: Vec<Case>,
}

impl Search {
    pub fn new(
        system: &System,
        first: usize,
        outputs: usize,
        rounding: Rounding,
        budget: &mut Budget,
    ) -> Budgeted<Search> {
        let mut order: Columns = (0..first).collect();
        order.extend(find_divisions(system, first, first + outputs).iter().map(|division| division.column));
        let variables: Columns = (first..system.width()).filter(|column| !order.contains(column)).collect();
        let parameters = order.len();
        order.extend(variables);
        let pending = Vec::from_iter(Problem::new(&system.select_columns(&order), first, parameters, budget)?);
        Ok(Search { rounding, outputs, pending, cases: Vec::new() })
    }

    /// Does one pivot, and returns the cases once they are complete.
    pub fn advance(&mut self, budget: &mut Budget) -> Budgeted<Option<Vec<Case>>> {
        budget.spend(1)?;
        let Some(problem) = self.pending.last_mut() else { return Ok(Some(std::mem::take(&mut self.cases))) };
        let mut sibling = None;
        let progress = problem.step(self.rounding, &mut sibling, budget)?;
        let index = self.pending.len() - 1;
        if let Some(sibling) = sibling {
            self.pending.insert(index, sibling);
        }
        if progress != Progress::Unfinished
            && let Some(problem) = self.pending.pop()
            && progress == Progress::Solved
        {
            let branch = if self.rounding == Rounding::Cuts { 0 } else { self.cases.len() };
            self.cases.push(problem.into_case(self.outputs, branch));
        }
        Ok(None)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Unfinished,
    Solved,
    Infeasible,
}

struct Problem {
    /// The first rows are the shifted variables, in order. No row may be negative in the end.
    tableau: Matrix,
    variables: usize,
    /// The rows that are known not to be negative anywhere in the context.
    is_settled: Vec<bool>,
    context: Region,
}

enum Next {
    Pivot(usize),
    /// The row is negative in one part of the context and positive in another.
    Split(usize),
    Feasible,
    Infeasible,
}

impl Problem {
    /// Columns before `parameters` are parameters, and those of them from `first` on are divisions.
    fn new(system: &System, first: usize, parameters: usize, budget: &mut Budget) -> Budgeted<Option<Problem>> {
        let variables = system.width() - parameters;
        let mut tableau = Matrix::with_capacity(FIRST + system.width() - 1, variables + system.len() + 2);
        for variable in 0..variables {
            tableau.push(&[Int::ONE])[FIRST + variable] = Int::ONE;
        }
        let mut context = System::new(parameters);
        let mut place = |constraint: &[Int], among: &mut Matrix| {
            if row::is_zero(&constraint[parameters..]) {
                among.push(&constraint[..parameters]);
                return false;
            }
            let entries = tableau.push(&[Int::ONE, constraint[0].clone()]);
            constraint[parameters..].iter().for_each(|entry| entries[BIG] -= entry);
            entries[FIRST..FIRST + variables].clone_from_slice(&constraint[parameters..]);
            entries[FIRST + variables..].clone_from_slice(&constraint[1..parameters]);
            true
        };
        system.inequalities.rows().for_each(|inequality| _ = place(inequality, &mut context.inequalities));
        let equalities = system.equalities.rows().filter(|equality| place(equality, &mut context.equalities)).count();
        let Some(context) = Region::new(context, first, budget)? else { return Ok(None) };
        if !context.has_point(budget)? {
            return Ok(None);
        }
        let mut problem = Problem { tableau, variables, is_settled: Vec::new(), context };
        for _ in 0..equalities {
            if !problem.solve_last_equality(budget)? {
                return Ok(None);
            }
        }
        problem.is_settled.resize(problem.tableau.len(), false);
        Ok(Some(problem))
    }

    /// Solves the last row for its last variable, which keeps the columns lexicographically positive.
    fn solve_last_equality(&mut self, budget: &mut Budget) -> Budgeted<bool> {
        let index = self.tableau.len() - 1;
        if let Some(column) = self.columns().rev().find(|&column| !self.tableau[index][column].is_zero()) {
            pivot(&mut self.tableau, index, column, budget)?;
            self.tableau.rows_mut().for_each(|entries| entries[column] = Int::ZERO);
        } else if !(self.context.add_equality(&self.value(index), budget)? && self.context.has_point(budget)?) {
            return Ok(false);
        }
        self.tableau.pop();
        Ok(true)
    }

    fn columns(&self) -> std::ops::Range<usize> {
        FIRST..FIRST + self.variables
    }

    /// The numerator of a row's value, without `M`, in the columns of the context.
    fn value(&self, index: usize) -> Row {
        let entries = &self.tableau[index];
        std::iter::once(&entries[CONSTANT]).chain(&entries[self.columns().end..]).cloned().collect()
    }

    /// Goes on with one part of the context, or one branch. The other, if there is one, becomes `sibling`.
    fn step(&mut self, rounding: Rounding, sibling: &mut Option<Problem>, budget: &mut Budget) -> Budgeted<Progress> {
        let negative = match self.find_negative_row(budget)? {
            Next::Infeasible => return Ok(Progress::Infeasible),
            Next::Pivot(index) => index,
            Next::Split(index) => {
                let (other, condition) = (sibling.insert(self.fork(budget)?), self.condition(index));
                other.context.add_inequality(&condition, budget)?;
                other.is_settled[index] = true;
                self.context.add_complement(&condition, budget)?;
                index
            }
            Next::Feasible => {
                let Some(fractional) = self.fractional_variable(rounding) else { return Ok(Progress::Solved) };
                match self.round(fractional, rounding, sibling, budget)? {
                    Next::Pivot(index) => index,
                    Next::Infeasible => return Ok(Progress::Infeasible),
                    _ => return Ok(Progress::Unfinished),
                }
            }
        };
        Ok(if self.raise(negative, budget)? { Progress::Unfinished } else { Progress::Infeasible })
    }

    fn fork(&self, budget: &mut Budget) -> Budgeted<Problem> {
        budget.spend_on_memory(self.tableau.len(), self.tableau.width())?;
        let (tableau, is_settled) = (self.tableau.clone(), self.is_settled.clone());
        Ok(Problem { tableau, is_settled, context: self.context.fork(budget)?, ..*self })
    }

    /// Prefers the rows that cost least to judge, and splits the context only if it must.
    fn find_negative_row(&mut self, budget: &mut Budget) -> Budgeted<Next> {
        for (index, entries) in self.tableau.rows().enumerate() {
            if !self.is_settled[index] && (!entries[BIG].is_zero() || row::is_zero(&entries[self.columns().end..])) {
                if entries[if entries[BIG].is_zero() { CONSTANT } else { BIG }].is_negative() {
                    return Ok(Next::Pivot(index));
                }
                self.is_settled[index] = true;
            }
        }
        let mut has_narrowed = false;
        for index in 0..self.tableau.len() {
            // A row that nothing can raise is a condition on the parameters.
            if !self.is_settled[index] && !self.tableau[index][self.columns()].iter().any(Int::is_positive) {
                let condition = self.condition(index);
                if self.context.simplex.can_sink_to(&condition, -1, budget)? {
                    has_narrowed = true;
                    if !self.context.add_inequality(&condition, budget)? {
                        return Ok(Next::Infeasible);
                    }
                }
                self.is_settled[index] = true;
            }
        }
        if has_narrowed && !self.context.has_point(budget)? {
            return Ok(Next::Infeasible);
        }
        let mut next = Next::Feasible;
        for index in 0..self.tableau.len() {
            if self.is_settled[index] {
                continue;
            }
            if self.context.implies(&self.condition(index), budget)? {
                self.is_settled[index] = true;
                continue;
            }
            // A pivot is also sound where the row is zero.
            let mut is_not_positive = self.value(index);
            row::negate(&mut is_not_positive);
            row::tighten_inequality(&mut is_not_positive);
            if self.context.implies(&is_not_positive, budget)? {
                return Ok(Next::Pivot(index));
            }
            if matches!(next, Next::Feasible) {
                next = Next::Split(index);
            }
        }
        Ok(next)
    }

    /// The inequality on the parameters that says that a row is not negative.
    fn condition(&self, index: usize) -> Row {
        let mut condition = self.value(index);
        row::tighten_inequality(&mut condition);
        condition
    }

    /// Brings a row that is not positive to zero, by the column that makes the variables grow least.
    fn raise(&mut self, index: usize, budget: &mut Budget) -> Budgeted<bool> {
        let entries = &self.tableau[index];
        let growth = |&a: &usize, &b: &usize| {
            let variables = self.tableau.rows().take(self.variables);
            let mut orders = variables.map(|row| Int::compare_products(&row[a], &entries[b], &row[b], &entries[a]));
            orders.find(|order| order.is_ne()).unwrap_or(a.cmp(&b))
        };
        let Some(column) = self.columns().filter(|&column| entries[column].is_positive()).min_by(growth) else {
            return Ok(false);
        };
        for (is_settled, entries) in self.is_settled.iter_mut().zip(self.tableau.rows()) {
            *is_settled &= !entries[column].is_negative();
        }
        self.is_settled[index] = true;
        if index >= self.variables {
            return pivot(&mut self.tableau, index, column, budget).map(|()| true);
        }
        // A variable keeps its row, so a copy takes the column.
        let copy = self.tableau.duplicate(index);
        self.is_settled.push(true);
        pivot(&mut self.tableau, copy, column, budget).map(|()| true)
    }

    /// Cuts must take the first, to be sure to end. Branches take the one that the columns move least, since a unit
    /// of it moves the others most.
    fn fractional_variable(&self, rounding: Rounding) -> Option<usize> {
        let mut fractional = (0..self.variables).filter(|&index| !self.is_integral(index));
        if rounding == Rounding::Cuts {
            return fractional.next();
        }
        let speed = |index: usize| self.tableau[index][self.columns()].iter().map(Int::abs).max().unwrap_or_default();
        let denominator = |index: usize| &self.tableau[index][DENOMINATOR];
        fractional.min_by(|&a, &b| Int::compare_products(&speed(a), denominator(b), &speed(b), denominator(a)))
    }

    fn is_integral(&self, index: usize) -> bool {
        let entries = &self.tableau[index];
        let mut value = std::iter::once(&entries[CONSTANT]).chain(&entries[self.columns().end..]);
        value.all(|entry| entry.is_multiple_of(&entries[DENOMINATOR]))
    }

    /// Demands that the columns make up what a variable's value lacks of the next integer. A cut does so modulo 1.
    /// A branch does so outright, and leaves it to `sibling` to bring the value down to the integer below.
    fn round(
        &mut self,
        index: usize,
        rounding: Rounding,
        sibling: &mut Option<Problem>,
        budget: &mut Budget,
    ) -> Budgeted<Next> {
        let denominator = self.tableau[index][DENOMINATOR].clone();
        let mut lack: Row = self.value(index).iter().map(|entry| (-entry).mod_floor(&denominator)).collect();
        if !row::is_zero(&lack[1..]) {
            let quotient = self.context.quotient(lack.clone(), &denominator, budget)?;
            self.tableau.add_columns(self.context.width() - lack.len());
            lack.resize_with(self.context.width(), Int::default);
            lack[quotient] -= &denominator;
        }
        let columns = self.columns();
        let entries = &self.tableau[index][columns.clone()];
        let may_lack = entries.iter().any(|entry| !entry.is_multiple_of(&denominator))
            && !self.context.implies(&row::negated(&lack), budget)?;
        let can_rise = rounding == Rounding::Cuts || entries.iter().any(Int::is_positive);
        if may_lack && rounding == Rounding::Branches && entries.iter().any(Int::is_negative) {
            let below = sibling.insert(self.fork(budget)?);
            let bound = below.push_bound(index, |entry| -entry);
            below.add_to_value(bound, &Int::ONE, &lack);
            below.tableau[bound][CONSTANT] -= &denominator;
        }
        let (target, sign) = if may_lack && can_rise {
            let bound = match rounding {
                Rounding::Cuts => self.push_bound(index, |entry| entry.mod_floor(&denominator)),
                Rounding::Branches => self.push_bound(index, Int::clone),
            };
            (bound, Int::MINUS_ONE)
        } else if self.context.add_equality(&lack, budget)? && self.context.has_point(budget)? {
            // Nothing is lacking, and adding that nothing makes the value visibly an integer.
            (index, Int::ONE)
        } else {
            return Ok(Next::Infeasible);
        };
        self.add_to_value(target, &sign, &lack);
        Ok(if target == index { Next::Feasible } else { Next::Pivot(target) })
    }

    /// Appends a row of value zero, whose columns are made from those of another, and returns its index.
    fn push_bound(&mut self, index: usize, convert: impl Fn(&Int) -> Int) -> usize {
        let (bound, columns) = (self.tableau.duplicate(index), self.columns());
        self.is_settled.push(false);
        for (column, entry) in self.tableau[bound].iter_mut().enumerate().skip(CONSTANT) {
            *entry = if columns.contains(&column) { convert(entry) } else { Int::ZERO };
        }
        bound
    }

    fn add_to_value(&mut self, index: usize, factor: &Int, value: &[Int]) {
        let parameters = self.columns().end;
        let entries = &mut self.tableau[index];
        entries[CONSTANT].add_product(factor, &value[0]);
        row::add_multiple(&mut entries[parameters..], factor, &value[1..]);
    }

    fn into_case(self, outputs: usize, branch: usize) -> Case {
        let minimum = (0..outputs).map_while(|index| {
            let entries = &self.tableau[index];
            let mut value = self.value(index);
            row::divide(&mut value, &entries[DENOMINATOR]);
            (entries[BIG] == entries[DENOMINATOR]).then_some(value)
        });
        Case { minimum: minimum.collect(), context: self.context.system, branch }
    }
}
