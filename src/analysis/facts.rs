//! What is known about integer values at one place of a skeleton: affine constraints between them, on top of their `ranges`.
//!
//! Arithmetic wraps, so a value's `linear` form is only congruent to it modulo 2^64. The two are equal where the form
//! stays inside the value's type, which `exact` tests by intervals; any other value is a variable of its own.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::affine::{Affine, Var};
use super::interval::Interval;
use super::ranges::Tracked;
use super::solver::plainly_implies;
use crate::base::semantics::{Op, Scalar, Trap};
use crate::config::effort;
use crate::ir::peg::rebuild::{Rebuild, Tracker};
use crate::ir::peg::{Function, Graph, Loop, LoopId, Node, Range, Stmt, Value};

/// A guard keeps the symbols of a region within this magnitude, so that nothing computed from them wraps.
pub const SYMBOL_LIMIT: i64 = 1 << 40;
const LARGEST_WEIGHT: i64 = 1 << 24;

/// Constraints that follow from a condition.
#[derive(Default)]
pub struct Conjunction {
    pub constraints: Vec<Affine>,
    /// The condition says more than they do.
    pub partial: bool,
}

pub struct Facts<'a> {
    pub graph: &'a Graph,
    known: Tracked<'a>,
    forms: RefCell<FxHashMap<Value, Affine>>,
    counted: FxHashMap<LoopId, Range>,
    constraints: Vec<Affine>,
    /// For each variable, the constraints in which it stands.
    mentions: FxHashMap<Var, Vec<usize>>,
}

#[derive(Clone, Copy)]
pub struct Checkpoint(usize, usize);

/// A copy of a function that keeps the facts in step.
pub type Walk<'a> = Rebuild<'a, Facts<'a>>;

impl<'a> Facts<'a> {
    pub fn new(function: &'a Function) -> Facts<'a> {
        let (forms, counted, constraints, mentions) = Default::default();
        let mut facts =
            Facts { graph: &function.graph, known: Tracked::new(function), forms, counted, constraints, mentions };
        for (_, array) in function.array_params() {
            array.sizes.iter().for_each(|&size| facts.assume_form(facts.exact(size)));
        }
        facts
    }

    /// Takes a symbol to be within `SYMBOL_LIMIT`, as a guard under construction will test. `restore` leaves that alone.
    pub fn guard(&mut self, symbol: Var) {
        self.known.ranges.promise(symbol.value(), Interval::new((-SYMBOL_LIMIT).into(), SYMBOL_LIMIT.into()));
    }

    pub fn guarded_symbols(&self) -> usize {
        self.known.ranges.promises()
    }

    pub fn take_guarded(&mut self) -> Vec<Var> {
        self.known.ranges.take_promises().into_iter().map(Var::from).collect()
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
        if self.interval(&form).fits(self.graph.ty(value).element) { form } else { Var::from(value).into() }
    }

    pub fn interval(&self, form: &Affine) -> Interval {
        if form.overflowed() {
            return Interval::new(i128::MIN / 4, i128::MAX / 4);
        }
        let add = |sum: Interval, &(var, factor): &(Var, i64)| {
            sum.plus(factor, self.known.ranges.now(self.graph, var.value()))
        };
        form.terms().iter().fold(Interval::point(form.constant().into()), add)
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
        self.interval(goal).lo >= 0 || goal.vars().last().is_some_and(|var| plainly_implies(self.about(var), goal))
    }

    pub fn assume_form(&mut self, constraint: Affine) {
        let constraint = constraint.tightened();
        if constraint.overflowed() || self.plainly_holds(&constraint) {
            return;
        }
        for &(var, coefficient) in constraint.terms() {
            let most = self.interval(&constraint.without(var)).hi.div_euclid(coefficient.abs().into());
            let limit = if coefficient > 0 { Interval::new(-most, i128::MAX) } else { Interval::new(i128::MIN, most) };
            self.known.ranges.narrow(self.graph, var.value(), limit);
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
            Node::Finished(id) if !truth && self.counted.contains_key(&id) => {
                let range = self.counted[&id];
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
                    && self.interval(&self.exact(sides[1])).hi <= i64::MAX.into() =>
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
}

impl Tracker for Facts<'_> {
    type Checkpoint = Checkpoint;

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.constraints.len(), self.known.checkpoint())
    }

    fn restore(&mut self, Checkpoint(constraints, ranges): Checkpoint) {
        for constraint in self.constraints.drain(constraints..) {
            constraint.vars().for_each(|var| _ = self.mentions.entry(var).or_default().pop());
        }
        self.known.restore(ranges);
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
                self.known.function.arrays[*array].sizes.iter().for_each(|&size| self.assume_form(self.exact(size)));
            }
            _ => {}
        }
    }

    fn enter(&mut self, repeat: &Loop, thetas: &[Value]) {
        self.known.enter(repeat, thetas);
        self.counted.extend(repeat.range.map(|range| (repeat.id, range)));
        let goes_on = self.conjunction(repeat.exit, false).constraints;
        for &theta in thetas.iter().filter(|&&theta| self.graph.ty(theta) == Scalar::I64.into()) {
            let (init, Some(step)) = (self.graph.node(theta).operands()[0], self.known.ranges.step(self.graph, theta))
            else {
                continue;
            };
            let direction = if step.lo >= 0 { 1 } else { -1 };
            let (init, var) = (self.exact(init), Var::from(theta));
            let tested = goes_on
                .iter()
                .any(|test| test.coefficient(var) == -direction && self.interval(&test.without(var)).hi < 1 << 62);
            let small = |value| self.interval(&self.exact(value)).magnitude() <= 4 * i128::from(SYMBOL_LIMIT);
            let counted = repeat.range.is_some_and(|range| small(range.start) && small(range.end))
                && self.interval(&init).magnitude() < 1 << 60;
            if (step.lo >= 0 || step.hi <= 0) && step.magnitude() < 1 << 16 && (tested || counted) {
                let travelled = (Affine::from(var) - &init) * direction;
                self.assume_form(travelled.clone());
                self.bound_by_counter(repeat, travelled, step.magnitude() as i64);
            }
        }
    }
}
