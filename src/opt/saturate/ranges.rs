//! What the skeleton proves about the size of integers: conditions and checks that control has passed, arrays that
//! exist, and counters that meet their loop's exit before they can wrap.

use rustc_hash::FxHashMap;

use super::layout::Layout;
use crate::analysis::interval::Interval;
use crate::base::semantics::{Op, Scalar};
use crate::config::effort;
use crate::ir::peg::{Array, Function, Graph, LoopId, Node, Range, Stmt, Storage, Value};

/// No Linux process has more address space than this.
const GREATEST_ARRAY: i128 = 1 << 56;

pub struct Ranges<'a> {
    graph: &'a Graph,
    layout: &'a Layout,
    /// For a value, what is known from each position on. Positions are those of `Layout`.
    timelines: FxHashMap<Value, Vec<(u32, Interval)>>,
    thetas: FxHashMap<Value, Interval>,
    counted: FxHashMap<LoopId, Range>,
    /// Facts to take back when their block ends, each with what was known before.
    undo: Vec<(Value, Interval)>,
    position: u32,
}

impl<'a> Ranges<'a> {
    pub fn new(function: &'a Function, layout: &'a Layout) -> Ranges<'a> {
        let (timelines, thetas, counted) = Default::default();
        let mut ranges =
            Ranges { graph: &function.graph, layout, timelines, thetas, counted, undo: Vec::new(), position: 0 };
        for array in function.arrays.values().filter(|array| matches!(array.storage, Storage::Param { .. })) {
            ranges.array_exists(array);
        }
        ranges.block(function, &function.body, None);
        ranges
    }

    /// Bounds that hold whenever the statement at `position` starts.
    pub fn at(&mut self, value: Value, position: u32) -> Interval {
        self.search(value, position, effort::RANGE_DEPTH)
    }

    /// Only what the path to `position` says about this very value.
    pub fn stated(&self, value: Value, position: u32) -> Interval {
        let timeline = self.timelines.get(&value).map_or(&[][..], Vec::as_slice);
        let known = &timeline[..timeline.partition_point(|&(from, _)| from < position)];
        known.last().map_or(Interval::full(self.graph.ty(value).element), |&(_, range)| range)
    }

    fn search(&mut self, value: Value, position: u32, depth: u32) -> Interval {
        let graph = self.graph;
        let mut operand = |operand: Value| self.search(operand, position, depth - 1);
        let range = match *graph.node(value) {
            Node::Const(constant) => return Interval::of(constant),
            Node::Theta(id, operands) => self.theta(value, id, operands),
            _ if depth == 0 => return self.stated(value, position),
            Node::Op(op, ref operands) if !graph.ty(operands[0]).element.is_float() => {
                let first = operand(operands[0]);
                let second = operands.get(1).map_or(first, |&second| operand(second));
                Interval::apply(op, graph.ty(operands[0]).element, first, second)
            }
            Node::Phi([_, then, otherwise]) => operand(then).hull(operand(otherwise)),
            Node::Eval(_, [inner, _]) | Node::Splat(_, inner) | Node::Lane(_, inner) | Node::Reverse(inner) => {
                operand(inner)
            }
            Node::Pack(ref lanes) => {
                let lane = |&lane: &Value| self.search(lane, position, (depth - 1).min(1));
                lanes.iter().map(lane).reduce(Interval::hull).expect("a vector has lanes")
            }
            Node::Counter(id) if self.counted.contains_key(&id) => {
                let range = self.counted[&id];
                let [start, end] = [range.start, range.end].map(|bound| self.search(bound, position, depth - 1));
                Interval::new(start.lo, (end.hi - i128::from(!range.inclusive)).max(start.lo))
            }
            _ => return self.stated(value, position),
        };
        range.meet(self.stated(value, position))
    }

    /// Holds in every iteration that starts. It rests only on what is known where the whole nest starts, as an
    /// e-graph may not mix facts from several paths.
    fn theta(&mut self, theta: Value, id: LoopId, [init, next]: [Value; 2]) -> Interval {
        let ty = self.graph.ty(theta).element;
        if let Some(&known) = self.thetas.get(&theta) {
            return known;
        }
        self.thetas.insert(theta, Interval::full(ty));
        if ty.is_float() {
            return Interval::full(ty);
        }
        let span = self.layout.spans[id];
        let first = self.at(init, span.nest);
        let counting =
            self.step(theta, next, span.nest, effort::RANGE_DEPTH).zip(span.exit).and_then(|(step, exit)| {
                let mut reasons = Vec::new();
                self.parts(exit, false, &mut reasons);
                reasons.into_iter().find_map(|reason| self.counting(theta, first, step, reason, span.nest))
            });
        // Lowering's own bounds lean on the path into the loop, so only their claim that nothing wraps is taken.
        let rising = self.graph.intervals.contains_key(&theta).then(|| Interval::new(first.lo, ty.limits().1));
        let range =
            counting.filter(|range| range.fits(ty)).or(rising).unwrap_or_else(|| first.hull(self.at(next, span.nest)));
        self.thetas.insert(theta, range);
        range
    }

    /// The bounds of a counter that takes a step only where `condition` is `truth`, unless they show that it wraps.
    fn counting(
        &mut self,
        theta: Value,
        first: Interval,
        step: Interval,
        (condition, truth): (Value, bool),
        position: u32,
    ) -> Option<Interval> {
        let (op, a, b) = self.comparison(condition, truth)?;
        let bound = if a == theta { b } else { (b == theta).then_some(a)? };
        let (fixed, bound) = (self.layout.anchors[bound] < self.layout.anchors[theta], self.at(bound, position));
        let strict = i128::from(op == Op::Lt);
        match op {
            Op::Lt | Op::Le if a == theta && step.lo >= 0 => {
                Some(Interval::new(first.lo, first.hi.max(bound.hi - strict + step.hi)))
            }
            Op::Lt | Op::Le if b == theta && step.hi <= 0 => {
                Some(Interval::new(first.lo.min(bound.lo + strict + step.lo), first.hi))
            }
            Op::Ne if fixed && step == Interval::point(1) && first.hi <= bound.lo => Some(first.hull(bound)),
            Op::Ne if fixed && step == Interval::point(-1) && bound.hi <= first.lo => Some(first.hull(bound)),
            _ => None,
        }
    }

    /// By how much `value` exceeds `theta`, before any wrapping.
    fn step(&mut self, theta: Value, value: Value, position: u32, depth: u32) -> Option<Interval> {
        if value == theta {
            return Some(Interval::point(0));
        }
        let depth = depth.checked_sub(1)?;
        match *self.graph.node(value) {
            Node::Op(op @ (Op::Add | Op::Sub), ref operands) => {
                let (so_far, amount) = match self.step(theta, operands[0], position, depth) {
                    Some(so_far) => (so_far, operands[1]),
                    None if op == Op::Add => (self.step(theta, operands[1], position, depth)?, operands[0]),
                    None => return None,
                };
                let amount = self.at(amount, position);
                let (lo, hi) = if op == Op::Add { (amount.lo, amount.hi) } else { (-amount.hi, -amount.lo) };
                Some(Interval::new(so_far.lo + lo, so_far.hi + hi))
            }
            Node::Phi([_, then, otherwise]) => {
                Some(self.step(theta, then, position, depth)?.hull(self.step(theta, otherwise, position, depth)?))
            }
            _ => None,
        }
    }

    /// The conditions that follow from `condition` being `truth`.
    pub fn parts(&self, condition: Value, truth: bool, found: &mut Vec<(Value, bool)>) {
        let is = |value: Value, truth: bool| self.graph.as_constant(value) == Some(truth.into());
        let mut waiting = vec![(condition, truth)];
        for _ in 0..effort::CONDITION_PARTS {
            let Some((condition, truth)) = waiting.pop() else { break };
            match *self.graph.node(condition) {
                Node::Op(Op::Not, ref operands) => waiting.push((operands[0], !truth)),
                Node::Op(op @ (Op::And | Op::Or), ref operands) if truth == (op == Op::And) => {
                    waiting.extend([(operands[1], truth), (operands[0], truth)]);
                }
                Node::Phi([test, then, otherwise]) if is(otherwise, !truth) => {
                    waiting.extend([(then, truth), (test, true)]);
                }
                Node::Phi([test, then, otherwise]) if is(then, !truth) => {
                    waiting.extend([(otherwise, truth), (test, false)]);
                }
                _ => found.push((condition, truth)),
            }
        }
    }

    /// The comparison of scalar integers that holds where `condition` is `truth`.
    pub fn comparison(&self, condition: Value, truth: bool) -> Option<(Op, Value, Value)> {
        let Node::Op(op, operands) = self.graph.node(condition) else { return None };
        let &[a, b] = operands.as_slice() else { return None };
        match op {
            _ if !op.is_comparison() || !self.graph.ty(a).element.is_integer() => None,
            _ if truth => Some((*op, a, b)),
            Op::Lt => Some((Op::Le, b, a)),
            Op::Le => Some((Op::Lt, b, a)),
            Op::Eq => Some((Op::Ne, a, b)),
            _ => Some((Op::Eq, a, b)),
        }
    }

    fn assume(&mut self, condition: Value, truth: bool) {
        let mut parts = Vec::new();
        self.parts(condition, truth, &mut parts);
        for (part, truth) in parts {
            let Some((op, a, b)) = self.comparison(part, truth) else { continue };
            let [left, right] = [a, b].map(|side| self.at(side, self.position + 1));
            let (left, right) = Interval::compared(op, left, right);
            self.narrow(a, left);
            self.narrow(b, right);
        }
    }

    fn narrow(&mut self, value: Value, range: Interval) {
        let before = self.stated(value, self.position + 1);
        let after = before.meet(range);
        if after == before || self.graph.as_constant(value).is_some() {
            return;
        }
        self.timelines.entry(value).or_default().push((self.position, after));
        self.undo.push((value, before));
        // A bounds check compares without sign.
        if let Node::Op(Op::Cast(to), operands) = self.graph.node(value) {
            let from = self.graph.ty(operands[0]).element;
            if from.is_integer() && from.bits() <= to.bits() && after.fits(from) {
                self.narrow(operands[0], after);
            }
        }
    }

    fn array_exists(&mut self, array: &Array) {
        // Beside a size of 0, the others may be anything.
        let most = if array.sizes.len() == 1 { GREATEST_ARRAY } else { Scalar::I64.limits().1 };
        array.sizes.iter().for_each(|&size| self.narrow(size, Interval::new(0, most)));
    }

    fn block(&mut self, function: &Function, block: &[Stmt], given: Option<(Value, bool)>) {
        let mark = self.undo.len();
        if let Some((condition, truth)) = given {
            self.assume(condition, truth);
        }
        for stmt in block {
            self.position += 1;
            match stmt {
                Stmt::Check { holds, .. } => self.assume(*holds, true),
                Stmt::Allocate { array, .. } => self.array_exists(&function.arrays[*array]),
                Stmt::If(branch) => {
                    self.block(function, &branch.then, Some((branch.condition, true)));
                    self.block(function, &branch.otherwise, Some((branch.condition, false)));
                }
                Stmt::Loop(repeat) => {
                    // With a head, the counter is also seen in the iteration in which it is arbitrary.
                    self.counted
                        .extend(repeat.range.filter(|_| repeat.head.is_empty()).map(|range| (repeat.id, range)));
                    self.block(function, &repeat.head, None);
                    self.block(function, &repeat.body, Some((repeat.exit, false)));
                }
                _ => {}
            }
        }
        self.position += 1;
        for (value, before) in self.undo.drain(mark..).rev() {
            self.timelines.entry(value).or_default().push((self.position, before));
        }
    }
}
