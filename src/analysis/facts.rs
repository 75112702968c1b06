//! What is known about integer values at one place of a skeleton, as affine constraints and intervals.
//!
//! Arithmetic wraps, so a value's `linear` form is only congruent to it modulo 2^64. The two are equal where the form
//! stays inside the value's type, which `exact` tests by intervals; any other value is a variable of its own.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::affine::{Affine, Var};
use super::solver::plainly_implies;
use crate::base::semantics::{Op, Scalar, Trap};
use crate::config::effort;
use crate::ir::peg::rebuild::{Rebuild, Tracker};
use crate::ir::peg::{Function, Graph, Loop, LoopId, Node, Range, Stmt, Value};

pub type Interval = (i128, i128);

/// A guard keeps the symbols of a region within this magnitude, so that nothing computed from them wraps.
pub const SYMBOL_LIMIT: i64 = 1 << 40;
const LARGEST_WEIGHT: i64 = 1 << 24;
/// How far the interval of a value looks into its operands.
const INTERVAL_DEPTH: u32 = 4;

/// Constraints that follow from a condition.
#[derive(Default)]
pub struct Conjunction {
    pub constraints: Vec<Affine>,
    /// The condition says more than they do.
    pub partial: bool,
}

pub struct Facts<'a> {
    pub graph: &'a Graph,
    function: &'a Function,
    forms: RefCell<FxHashMap<Value, Affine>>,
    ranges: FxHashMap<LoopId, Range>,
    constraints: Vec<Affine>,
    /// For each variable, the constraints in which it stands.
    mentions: FxHashMap<Var, Vec<usize>>,
    limits: FxHashMap<Var, Interval>,
    earlier_limits: Vec<(Var, Option<Interval>)>,
    /// The symbols that a guard under construction bounds. `restore` leaves them alone.
    pub guarded: Vec<Var>,
}

#[derive(Clone, Copy)]
pub struct Checkpoint(usize, usize);

/// A copy of a function that keeps the facts in step.
pub type Walk<'a> = Rebuild<'a, Facts<'a>>;

impl<'a> Facts<'a> {
    pub fn new(function: &'a Function) -> Facts<'a> {
        let (forms, ranges, constraints, mentions, limits, earlier_limits, guarded) = Default::default();
        let graph = &function.graph;
        let mut facts =
            Facts { graph, function, forms, ranges, constraints, mentions, limits, earlier_limits, guarded };
        for array in
            function.arrays.values().filter(|array| matches!(array.storage, crate::ir::peg::Storage::Param { .. }))
        {
            array.sizes.iter().for_each(|&size| facts.assume_form(facts.exact(size)));
        }
        facts
    }

    pub fn linear(&self, value: Value) -> Affine {
        if let Some(form) = self.forms.borrow().get(&value) {
            return form.clone();
        }
        let form = self
            .expand(value)
            .filter(|form| form.weight() <= LARGEST_WEIGHT && form.terms().len() <= effort::FORM_TERMS);
        let form = form.unwrap_or_else(|| Var::from(value).into());
        self.forms.borrow_mut().insert(value, form.clone());
        form
    }

    fn expand(&self, value: Value) -> Option<Affine> {
        let ty = self.graph.ty(value).element;
        let (op, operands) = match self.graph.node(value) {
            Node::Const(constant) if ty.is_integer() => return Some(i64::try_from(constant.to_integer()).ok()?.into()),
            Node::Op(op, operands) if ty.is_integer() && ty.bits() == 64 => (*op, operands),
            _ => return None,
        };
        if !matches!(op, Op::Add | Op::Sub | Op::Neg | Op::Mul | Op::Shl | Op::Cast(_))
            || !self.graph.ty(operands[0]).element.is_integer()
        {
            return None;
        }
        let (a, b) = (self.linear(operands[0]), self.linear(operands[operands.len() - 1]));
        Some(match op {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Neg => -a,
            Op::Mul if b.as_constant().is_some() => a * b.constant(),
            Op::Mul => b * a.as_constant()?,
            Op::Shl => a * (1 << b.as_constant().filter(|count| (0..32).contains(count))?),
            _ => a,
        })
    }

    /// A form that is equal to an integer value.
    pub fn exact(&self, value: Value) -> Affine {
        let form = self.linear(value);
        if within(self.interval(&form), self.graph.ty(value).element.limits()) { form } else { Var::from(value).into() }
    }

    pub fn interval(&self, form: &Affine) -> Interval {
        self.form_interval(form, INTERVAL_DEPTH)
    }

    fn form_interval(&self, form: &Affine, depth: u32) -> Interval {
        if form.overflowed() {
            return (i128::MIN / 4, i128::MAX / 4);
        }
        let constant = i128::from(form.constant());
        form.terms().iter().fold((constant, constant), |(low, high), &(var, coefficient)| {
            let (least, most) = self.var_interval(var, depth);
            let (a, b) = (least.saturating_mul(coefficient.into()), most.saturating_mul(coefficient.into()));
            (low.saturating_add(a.min(b)), high.saturating_add(a.max(b)))
        })
    }

    fn var_interval(&self, var: Var, depth: u32) -> Interval {
        let of_type = self.graph.ty(var.value()).element.limits();
        let derived = depth.checked_sub(1).and_then(|depth| self.derived_interval(var.value(), depth));
        let mut interval = derived.filter(|&derived| within(derived, of_type)).unwrap_or(of_type);
        let guarded = self.guarded.contains(&var).then_some((-i128::from(SYMBOL_LIMIT), SYMBOL_LIMIT.into()));
        for limit in self.limits.get(&var).copied().into_iter().chain(guarded) {
            interval = (interval.0.max(limit.0), interval.1.min(limit.1));
        }
        interval
    }

    /// The interval of an operation's result before it wraps.
    fn derived_interval(&self, value: Value, depth: u32) -> Option<Interval> {
        let of = |operand: Value| {
            let limits = self.graph.ty(operand).element.limits();
            let interval = self.form_interval(&self.linear(operand), depth);
            if within(interval, limits) { interval } else { self.var_interval(operand.into(), 0) }
        };
        let (op, operands) = match self.graph.node(value) {
            Node::Const(constant) => return Some((constant.to_integer(), constant.to_integer())),
            Node::Phi([_, a, b]) => return Some(hull(of(*a), of(*b))),
            Node::Op(op, operands) if !self.graph.ty(operands[0]).element.is_float() => (*op, operands),
            _ => return None,
        };
        let a = of(operands[0]);
        let b = operands.get(1).map_or(a, |&operand| of(operand));
        let bits = i128::from(self.graph.ty(operands[0]).element.bits());
        Some(match op {
            Op::Cast(_) => a,
            Op::Add => (a.0 + b.0, a.1 + b.1),
            Op::Sub => (a.0 - b.1, a.1 - b.0),
            Op::Mul if a.0 >= 0 && b.0 >= 0 => (a.0.checked_mul(b.0)?, a.1.checked_mul(b.1)?),
            Op::Min => (a.0.min(b.0), a.1.min(b.1)),
            Op::Max => (a.0.max(b.0), a.1.max(b.1)),
            Op::Abs => (0, a.1.max(-a.0)),
            Op::And if a.0 >= 0 && b.0 >= 0 => (0, a.1.min(b.1)),
            Op::And if a.0 >= 0 || b.0 >= 0 => (0, if a.0 >= 0 { a.1 } else { b.1 }),
            Op::Or | Op::Xor if a.0 >= 0 && b.0 >= 0 => (0, (a.1.max(b.1) as u128 + 1).next_power_of_two() as i128 - 1),
            Op::Shr if b.0 == b.1 && (0..bits).contains(&b.0) => (a.0 >> b.0, a.1 >> b.0),
            Op::Div if b.0 > 0 => (a.0.min(0) / b.0, a.1.max(0) / b.0),
            Op::Div if b.0 == 0 => (a.0.min(0), a.1.max(0)),
            Op::Rem if b.0 > 0 => (a.0.min(0).max(1 - b.1), a.1.max(0).min(b.1 - 1)),
            Op::Popcount | Op::Clz | Op::Ctz => (0, bits),
            _ => return None,
        })
    }

    /// The constraints that stand on a variable: the oldest, which come from loops, and the newest.
    pub fn about(&self, var: Var) -> impl Iterator<Item = &Affine> {
        let all = self.mentions.get(&var).map_or(&[][..], Vec::as_slice);
        let (oldest, rest) = all.split_at(all.len().min(effort::FACTS_FROM_EACH_END));
        oldest
            .iter()
            .chain(&rest[rest.len().saturating_sub(effort::FACTS_FROM_EACH_END)..])
            .map(|&index| &self.constraints[index])
    }

    pub fn plainly_holds(&self, goal: &Affine) -> bool {
        self.interval(goal).0 >= 0 || goal.vars().last().is_some_and(|var| plainly_implies(self.about(var), goal))
    }

    pub fn assume_form(&mut self, constraint: Affine) {
        let constraint = constraint.tightened();
        if constraint.overflowed() || self.plainly_holds(&constraint) {
            return;
        }
        for &(var, coefficient) in constraint.terms() {
            let most = self.interval(&constraint.without(var)).1.div_euclid(coefficient.abs().into());
            let (low, high) = self.var_interval(var, 0);
            let limit = if coefficient > 0 { (low.max(-most), high) } else { (low, high.min(most)) };
            self.earlier_limits.push((var, self.limits.insert(var, limit)));
            self.mentions.entry(var).or_default().push(self.constraints.len());
        }
        self.constraints.push(constraint);
    }

    /// Takes a conjunction apart first, so that a bound in one part keeps the next from wrapping.
    fn assume_within(&mut self, condition: Value, truth: bool, depth: u32) {
        match self.graph.node(condition) {
            Node::Op(op @ (Op::And | Op::Or), parts) if (*op == Op::And) == truth && depth > 0 => {
                // A long conjunction leans to the left; halving the other side's depth bounds the work on a DAG.
                self.assume_within(parts[0], truth, depth - 1);
                self.assume_within(parts[1], truth, depth.min(2) - 1);
            }
            _ => self.conjunction(condition, truth).constraints.into_iter().for_each(|form| self.assume_form(form)),
        }
    }

    pub fn conjunction(&self, condition: Value, truth: bool) -> Conjunction {
        let mut found = Conjunction::default();
        self.gather(condition, truth, effort::CONDITION_DEPTH, &mut found);
        found
    }

    fn gather(&self, condition: Value, truth: bool, depth: u32, found: &mut Conjunction) {
        let Some(depth) = depth.checked_sub(1) else { return found.partial = true };
        match *self.graph.node(condition) {
            Node::Const(constant) if constant.is_true() == truth => {}
            Node::Const(_) => found.constraints.push((-1).into()),
            Node::Op(Op::Not, ref operand) => self.gather(operand[0], !truth, depth, found),
            Node::Op(op @ (Op::And | Op::Or), ref parts) if (op == Op::And) == truth => {
                parts.iter().for_each(|&part| self.gather(part, truth, depth, found));
            }
            Node::Phi([choice, then, otherwise]) => {
                let rules_out = |arm| self.graph.as_constant(arm).is_some_and(|arm| arm.is_true() != truth);
                if !rules_out(then) && !rules_out(otherwise) {
                    return found.partial = true;
                }
                self.gather(choice, rules_out(otherwise), depth, found);
                self.gather(if rules_out(otherwise) { then } else { otherwise }, truth, depth, found);
            }
            Node::Finished(id) if !truth && self.ranges.contains_key(&id) => {
                let range = self.ranges[&id];
                if let Some(counter) = self.graph.find(&Node::Counter(id)).map(Var::from) {
                    found.constraints.push(Affine::from(counter) - self.exact(range.start));
                    found.constraints.push(self.exact(range.end) - counter - i64::from(!range.inclusive));
                }
                found.partial = true;
            }
            // As in an index check: a negative number would be above any such limit.
            Node::Op(op @ (Op::Lt | Op::Le), ref sides)
                if truth
                    && let Node::Op(Op::Cast(Scalar::U64), signed) = self.graph.node(sides[0])
                    && self.graph.ty(signed[0]) == Scalar::I64.into()
                    && self.interval(&self.exact(sides[1])).1 <= i64::MAX.into() =>
            {
                let index = self.exact(signed[0]);
                found.constraints.extend([index.clone(), self.exact(sides[1]) - index - i64::from(op == Op::Lt)]);
            }
            Node::Op(op, ref sides) if op.is_comparison() && self.graph.ty(sides[0]).element.is_integer() => {
                let gap = self.exact(sides[1]) - self.exact(sides[0]);
                match (op, truth) {
                    _ if gap.overflowed() => found.partial = true,
                    (Op::Lt, true) => found.constraints.push(gap - 1),
                    (Op::Le, true) => found.constraints.push(gap),
                    (Op::Lt, false) => found.constraints.push(-gap),
                    (Op::Le, false) => found.constraints.push(-gap - 1),
                    (Op::Eq, true) | (Op::Ne, false) => found.constraints.extend([-gap.clone(), gap]),
                    _ if self.plainly_holds(&gap) => found.constraints.push(gap - 1),
                    _ if self.plainly_holds(&-gap.clone()) => found.constraints.push(-gap - 1),
                    _ => found.partial = true,
                }
            }
            _ => found.partial = true,
        }
    }

    /// A θ that moves by at most `step` in an iteration has come no further than the counter allows.
    fn bound_by_counter(&mut self, repeat: &Loop, travelled: Affine, step: i64) {
        let plain = repeat.head.is_empty() && *self.graph.node(repeat.exit) == Node::Finished(repeat.id);
        let range = repeat.range.filter(|range| plain && !range.reverse);
        if let (Some(range), Some(counter)) = (range, self.graph.find(&Node::Counter(repeat.id))) {
            self.assume_form((Affine::from(Var::from(counter)) - self.exact(range.start)) * step - travelled);
        }
    }

    /// The interval of `value - theta`, where `value` is `theta` plus something on every path.
    fn growth(&self, value: Value, theta: Value, depth: u32) -> Option<Interval> {
        let form = self.linear(value);
        form.terms().iter().filter(|term| term.1 == 1).find_map(|&(var, _)| {
            let inner = match *self.graph.node(var.value()) {
                _ if var.value() == theta => (0, 0),
                Node::Phi([_, a, b]) if depth > 0 => {
                    hull(self.growth(a, theta, depth - 1)?, self.growth(b, theta, depth - 1)?)
                }
                _ => return None,
            };
            let rest = self.interval(&form.without(var));
            Some((inner.0 + rest.0, inner.1 + rest.1))
        })
    }
}

impl Tracker for Facts<'_> {
    type Checkpoint = Checkpoint;

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.constraints.len(), self.earlier_limits.len())
    }

    fn restore(&mut self, Checkpoint(constraints, limits): Checkpoint) {
        for constraint in self.constraints.drain(constraints..) {
            constraint.vars().for_each(|var| _ = self.mentions.entry(var).or_default().pop());
        }
        for (var, earlier) in self.earlier_limits.drain(limits..).rev() {
            match earlier {
                Some(limit) => self.limits.insert(var, limit),
                None => self.limits.remove(&var),
            };
        }
    }

    fn assume(&mut self, condition: Value, truth: bool) {
        self.assume_within(condition, truth, 64);
    }

    fn pass(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Check { trap: Trap::Index { index, length, .. }, .. } => {
                self.assume_form(self.exact(*index));
                self.assume_form(self.exact(*length) - self.exact(*index) - 1);
            }
            Stmt::Check { holds, .. } => self.assume(*holds, true),
            Stmt::Allocate { array, .. } => {
                self.function.arrays[*array].sizes.iter().for_each(|&size| self.assume_form(self.exact(size)));
            }
            _ => {}
        }
    }

    fn enter(&mut self, repeat: &Loop, thetas: &[Value]) {
        self.ranges.extend(repeat.range.map(|range| (repeat.id, range)));
        let goes_on = self.conjunction(repeat.exit, false).constraints;
        for &theta in thetas.iter().filter(|&&theta| self.graph.ty(theta) == Scalar::I64.into()) {
            let &[init, next] = self.graph.node(theta).operands() else { continue };
            let Some((least, most)) = self.growth(next, theta, INTERVAL_DEPTH) else { continue };
            let direction = if least >= 0 { 1 } else { -1 };
            let (init, var) = (self.exact(init), Var::from(theta));
            let tested = goes_on
                .iter()
                .any(|test| test.coefficient(var) == -direction && self.interval(&test.without(var)).1 < 1 << 62);
            let small = |value| magnitude(self.interval(&self.exact(value))) <= 4 * i128::from(SYMBOL_LIMIT);
            let counted = repeat.range.is_some_and(|range| small(range.start) && small(range.end))
                && magnitude(self.interval(&init)) < 1 << 60;
            if (least >= 0 || most <= 0) && magnitude((least, most)) < 1 << 16 && (tested || counted) {
                let travelled = (Affine::from(var) - &init) * direction;
                self.assume_form(travelled.clone());
                self.bound_by_counter(repeat, travelled, magnitude((least, most)) as i64);
            }
        }
    }
}

pub fn magnitude((low, high): Interval) -> i128 {
    low.saturating_abs().max(high.saturating_abs())
}

fn within(inner: Interval, outer: Interval) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

fn hull(a: Interval, b: Interval) -> Interval {
    (a.0.min(b.0), a.1.max(b.1))
}
