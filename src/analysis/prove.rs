//! Proves constraints from the facts at a place, with the meaning of `/ % >> min max` and φ filled in.

use super::affine::{Affine, Var};
use super::facts::{Facts, SYMBOL_LIMIT};
use super::solver::{Solver, constrain};
use crate::analysis::interval::Interval;
use crate::base::semantics::Op;
use crate::config::effort;
use crate::ir::peg::{Node, Value};

/// An index of the form `row * width + column`, where `width` is not a constant.
pub struct Flat {
    pub row: Affine,
    pub width: Value,
    pub column: Affine,
}

impl Facts<'_> {
    pub fn proves(&self, solver: &Solver, goal: &Affine) -> bool {
        self.proves_given(solver, goal, &[], effort::PROOF_CASE_SPLITS)
    }

    fn proves_given(&self, solver: &Solver, goal: &Affine, given: &[Affine], splits: u32) -> bool {
        if self.plainly_holds(goal) {
            return true;
        }
        let seeds: Vec<Affine> = given.iter().cloned().chain([goal.negated()]).collect();
        let failure = self.closure(solver, seeds, splits);
        if solver.refutes(&failure) {
            return true;
        }
        let mut choices = goal.vars().chain(failure.iter().flat_map(Affine::vars)).filter_map(|var| self.cases(var));
        let fresh = |cases: &[Vec<Affine>; 2]| !cases.iter().any(|case| given.contains(&case[0]));
        splits > 0
            && choices.find(fresh).is_some_and(|cases| {
                cases.iter().all(|case| self.proves_given(solver, goal, &[given, case].concat(), splits - 1))
            })
    }

    /// The constraints, with what is known about their variables.
    pub fn points(&self, solver: &Solver, constraints: Vec<Affine>) -> Vec<Affine> {
        self.closure(solver, constraints, effort::PROOF_CASE_SPLITS)
    }

    /// Adds what is known about the variables of `constraints`, and about the variables that this brings in.
    fn closure(&self, solver: &Solver, mut constraints: Vec<Affine>, depth: u32) -> Vec<Affine> {
        let mut vars: Vec<Var> = Vec::new();
        let mut next = 0;
        loop {
            for var in constraints.iter().flat_map(Affine::vars) {
                if !vars.contains(&var) {
                    vars.push(var);
                }
            }
            let Some(&var) = vars.get(next).filter(|_| next < effort::PROOF_VARIABLES) else { return constraints };
            next += 1;
            let Interval { lo: low, hi: high } = self.interval(&var.into());
            // Wide bounds say nothing of use, and would slow the query.
            let narrow =
                |bound: i128| i64::try_from(bound).ok().filter(|bound| bound.unsigned_abs() < SYMBOL_LIMIT as u64 / 64);
            let bounds =
                [narrow(low).map(|low| Affine::from(var) - low), narrow(high).map(|high| Affine::from(high) - var)];
            let known = self.about(var).filter(|fact| narrow(fact.constant().into()).is_some()).cloned();
            for fact in known.chain(bounds.into_iter().flatten()).chain(self.definition(solver, var, depth)) {
                constrain(&mut constraints, fact);
            }
        }
    }

    /// What the operator that computes `var` says about it.
    fn definition(&self, solver: &Solver, var: Var, depth: u32) -> Vec<Affine> {
        let Node::Op(op @ (Op::Min | Op::Max | Op::Div | Op::Rem | Op::Shr | Op::And), operands) =
            self.graph.node(var.value())
        else {
            return Vec::new();
        };
        let (result, a, b) = (Affine::from(var), self.exact(operands[0]), self.exact(operands[1]));
        let holds = |goal: &Affine| self.plainly_holds(goal) || depth > 0 && self.proves_given(solver, goal, &[], 0);
        let quotient = |divisor: i64, least_rest: i64| {
            let rest = a.clone() - result.clone() * divisor;
            vec![rest.clone() - least_rest, Affine::from(divisor - 1) - rest]
        };
        let bits = i64::from(self.graph.ty(var.value()).element.bits());
        match (op, b.as_constant()) {
            (Op::Min, _) => vec![a - &result, b - &result],
            (Op::Max, _) => vec![result.clone() - a, result - b],
            (Op::Shr, Some(count)) if (0..bits.min(20)).contains(&count) => quotient(1 << count, 0),
            (Op::Div, Some(divisor @ 1..=0xF_FFFF)) => quotient(divisor, if holds(&a) { 0 } else { 1 - divisor }),
            (Op::Rem, _) => {
                let below = holds(&(b.clone() - 1)).then(|| b - &result - 1);
                let natural = holds(&a).then(|| [a - &result, result]);
                below.into_iter().chain(natural.into_iter().flatten()).collect()
            }
            (Op::And, None) if holds(&b) => vec![b - &result, result],
            _ => Vec::new(),
        }
    }

    /// Two cases, one of which holds, that each say which operand `var` is.
    fn cases(&self, var: Var) -> Option<[Vec<Affine>; 2]> {
        let equals = |operand: Value| {
            let gap = self.exact(operand) - var;
            vec![gap.clone(), -gap]
        };
        match *self.graph.node(var.value()) {
            Node::Op(Op::Min | Op::Max, ref operands) => Some([equals(operands[0]), equals(operands[1])]),
            Node::Phi([choice, then, otherwise]) => Some(
                [(then, true), (otherwise, false)]
                    .map(|(arm, truth)| [equals(arm), self.conjunction(choice, truth).constraints].concat()),
            ),
            _ => None,
        }
    }

    /// Reads an index as two, where it multiplies by a value that `is_symbol` accepts.
    pub fn flat(&self, index: Value, is_symbol: impl Fn(Value) -> bool) -> Option<Flat> {
        let mut column = self.linear(index);
        let mut found: Option<(Value, Affine)> = None;
        for &(var, coefficient) in column.clone().terms().iter().filter(|term| !is_symbol(term.0.value())) {
            let Node::Op(Op::Mul, factors) = self.graph.node(var.value()) else { continue };
            let (width, row) = if is_symbol(factors[0]) { (factors[0], factors[1]) } else { (factors[1], factors[0]) };
            let (earlier, rows) = found.take().unwrap_or((width, Affine::default()));
            if !is_symbol(width)
                || earlier != width
                || self.graph.ty(width).element != crate::base::semantics::Scalar::I64
            {
                return None;
            }
            found = Some((width, rows.plus(coefficient, &self.linear(row))));
            column = column.without(var);
        }
        let (width, mut row) = found?;
        // `a[i * n + j + n]` is the row below, but `a[i * n + n - 1 - j]` is a column counted from the end.
        if let [(var, 1)] = *self.linear(width).terms()
            && var.value() == width
            && column.vars().any(|other| !is_symbol(other.value()) && column.coefficient(other) > 0)
        {
            row = row + column.coefficient(var);
            column = column.without(var);
        }
        Some(Flat { row, width, column })
    }
}
