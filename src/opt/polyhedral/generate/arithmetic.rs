//! Affine forms and bounds as values of the PEG. The lifter's limits keep all of this from wrapping.

use super::Generator;
use crate::analysis::affine::{Affine, Var, affine_value, all_of, is_not_negative};
use crate::base::semantics::{Op, Scalar};
use crate::ir::peg::Value;
use crate::opt::polyhedral::bounds::Side;

impl Generator<'_, '_> {
    pub(super) fn op(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.graph().op(op, &[a, b])
    }

    pub(super) fn with_constant(&mut self, op: Op, value: Value, constant: i64) -> Value {
        let constant = self.graph().constant(constant);
        self.op(op, value, constant)
    }

    fn bind_symbols(&mut self, form: &Affine) {
        for var in form.vars() {
            if !self.values.contains_key(&var) {
                let symbol = self.walk.value(var.value());
                let value = self.graph().op(Op::Cast(Scalar::I64), &[symbol]);
                self.values.insert(var, value);
            }
        }
    }

    pub(super) fn form(&mut self, form: &Affine) -> Value {
        self.failed |= form.overflowed();
        self.bind_symbols(form);
        affine_value(&mut self.walk.to.graph, form, |var| self.values[&var])
    }

    pub(super) fn test(&mut self, constraints: &[Affine]) -> Value {
        let mut tests = Vec::new();
        for constraint in constraints {
            self.failed |= constraint.overflowed();
            self.bind_symbols(constraint);
            tests.push(is_not_negative(&mut self.walk.to.graph, constraint, |var| self.values[&var]));
        }
        all_of(self.graph(), &tests)
    }

    fn floor_quotient(&mut self, form: &Affine, divisor: i64) -> Value {
        let value = self.form(form);
        if divisor.count_ones() == 1 {
            return self.with_constant(Op::Shr, value, divisor.trailing_zeros().into());
        }
        let sign = self.with_constant(Op::Shr, value, 63);
        let bias = self.with_constant(Op::And, sign, divisor - 1);
        let biased = self.op(Op::Sub, value, bias);
        self.with_constant(Op::Div, biased, divisor)
    }

    /// The first value of `var` that meets a set of lower bounds, or the first that fails a set of upper bounds.
    pub(super) fn bound(&mut self, set: &[Affine], var: Var) -> Value {
        let mut tightest = None;
        for constraint in set {
            let (factor, rest) = (constraint.coefficient(var), constraint.without(var));
            let (op, value) = match factor > 0 {
                true => (Op::Max, self.floor_quotient(&(-rest + (factor - 1)), factor)),
                false => (Op::Min, self.floor_quotient(&(rest - factor), -factor)),
            };
            tightest = Some(tightest.map_or(value, |earlier| self.op(op, earlier, value)));
        }
        tightest.expect("a set of bounds is never empty")
    }

    /// The first value of `var` that some statement takes, and the first that none takes any more.
    pub(super) fn hull(&mut self, lower: &Side, upper: &Side, var: Var) -> [Value; 2] {
        [(lower, Op::Min), (upper, Op::Max)].map(|(side, op)| {
            let bounds: Vec<Value> = side.hull().into_iter().map(|set| self.bound(set, var)).collect();
            bounds.into_iter().reduce(|a, b| self.op(op, a, b)).expect("a loop holds a statement")
        })
    }

    /// The number of values from `first` up to `end`.
    pub(super) fn count(&mut self, first: Value, end: Value) -> Value {
        let difference = self.op(Op::Sub, end, first);
        self.with_constant(Op::Max, difference, 0)
    }
}
