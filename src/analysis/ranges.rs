//! The one range analysis: what the skeleton proves about the size of integers, from the conditions and checks that control
//! has passed, the arrays that exist, and counters that meet their loop's exit before they can wrap.
//!
//! It is a sparse, demand-driven interval analysis with conditions as in Patterson's value range propagation (PLDI 1995).
//! A pass either feeds it while it walks a function, or has it walk the whole function first and asks by position.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::interval::Interval;
use crate::base::semantics::{Op, Scalar};
use crate::config::effort;
use crate::ir::peg::rebuild::Tracker;
use crate::ir::peg::{Array, Function, Graph, Loop, LoopId, Node, Range, Stmt, Storage, Sum, Value};

/// No Linux process has more address space than this.
pub const GREATEST_ARRAY: i128 = 1 << 56;
/// Two indices that are in bounds differ from their sums' terms by no wrap, if the constants are below this.
const SMALL_OFFSET: u64 = 1 << 32;
const NOW: u32 = u32::MAX;

#[derive(Default)]
pub struct Ranges {
    /// For a value, what is known after each position. A statement takes one at its top, and one after each of its blocks.
    history: FxHashMap<Value, Vec<(u32, Interval)>>,
    loops: FxHashMap<LoopId, Entered>,
    /// Each with the position at which its nest starts.
    thetas: RefCell<FxHashMap<Value, (u32, Interval)>>,
    /// What a guard under construction will promise. It holds at every position.
    promised: Vec<(Value, Interval)>,
    journal: Vec<Change>,
    position: u32,
}

#[derive(Clone, Copy)]
struct Entered {
    /// Where the outermost loop around it starts.
    nest: u32,
    range: Option<Range>,
    exit: Option<Value>,
    /// With a head, the counter is also seen in the iteration in which it is arbitrary.
    has_head: bool,
}

enum Change {
    /// With what was known before.
    Narrowed(Value, Interval),
    Entered(LoopId),
}

/// The ranges of one function, for a walk that keeps them in step.
pub struct Tracked<'a> {
    pub function: &'a Function,
    pub ranges: Ranges,
}

impl<'a> Tracked<'a> {
    pub fn new(function: &'a Function) -> Tracked<'a> {
        let mut ranges = Ranges::default();
        for array in function.arrays.values().filter(|array| matches!(array.storage, Storage::Param { .. })) {
            ranges.array_exists(&function.graph, array);
        }
        Tracked { function, ranges }
    }

    /// Walks a block, and keeps what held at each position.
    fn record(&mut self, block: &[Stmt], given: Option<(Value, bool)>) {
        let checkpoint = self.checkpoint();
        given.into_iter().for_each(|(condition, truth)| self.assume(condition, truth));
        for stmt in block {
            if let Stmt::Loop(repeat) = stmt {
                self.enter(repeat, &[]);
                self.record(&repeat.head, None);
                self.record(&repeat.body, Some((repeat.exit, false)));
                continue;
            }
            self.ranges.position += 1;
            self.pass(stmt);
            if let Stmt::If(branch) = stmt {
                self.record(&branch.then, Some((branch.condition, true)));
                self.record(&branch.otherwise, Some((branch.condition, false)));
            }
        }
        let Ranges { history, journal, position, .. } = &mut self.ranges;
        *position += 1;
        for change in journal.drain(checkpoint..).rev() {
            if let Change::Narrowed(value, before) = change {
                history.entry(value).or_default().push((*position, before));
            }
        }
    }
}

impl Tracker for Tracked<'_> {
    type Checkpoint = usize;

    fn checkpoint(&self) -> usize {
        self.ranges.journal.len()
    }

    fn restore(&mut self, checkpoint: usize) {
        for change in self.ranges.journal.drain(checkpoint..).rev() {
            match change {
                Change::Narrowed(value, _) => _ = self.ranges.history.entry(value).or_default().pop(),
                Change::Entered(id) => _ = self.ranges.loops.remove(&id),
            }
        }
    }

    fn assume(&mut self, condition: Value, truth: bool) {
        self.ranges.assume(&self.function.graph, condition, truth);
    }

    fn enter(&mut self, repeat: &Loop, _: &[Value]) {
        self.ranges.enter(&self.function.graph, repeat.id, repeat.range, Some(repeat.exit), !repeat.head.is_empty());
    }

    fn pass(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Check { holds, .. } => self.assume(*holds, true),
            Stmt::Allocate { array, .. } => {
                self.ranges.array_exists(&self.function.graph, &self.function.arrays[*array])
            }
            _ => {}
        }
    }
}

impl Ranges {
    /// The ranges at every position of a function.
    pub fn of(function: &Function) -> Ranges {
        let mut tracked = Tracked::new(function);
        tracked.record(&function.body, None);
        // Those so far were found before the loops inside them were known.
        tracked.ranges.thetas.take();
        tracked.ranges
    }

    /// Bounds that hold at the place to which the walk has come.
    pub fn now(&self, graph: &Graph, value: Value) -> Interval {
        self.at(graph, value, NOW)
    }

    /// Bounds that hold whenever the statement at `position` starts.
    pub fn at(&self, graph: &Graph, value: Value, position: u32) -> Interval {
        self.search(graph, value, position, effort::RANGE_DEPTH)
    }

    /// Only what the path to `position` says about this very value.
    fn stated(&self, graph: &Graph, value: Value, position: u32) -> Interval {
        let history = self.history.get(&value).map_or(&[][..], Vec::as_slice);
        let known = &history[..history.partition_point(|&(from, _)| from < position)];
        known.last().map_or(Interval::full(graph.ty(value).element), |&(_, range)| range)
    }

    fn search(&self, graph: &Graph, value: Value, position: u32, depth: u32) -> Interval {
        let operand = |operand: Value| self.search(graph, operand, position, depth - 1);
        let derived = match *graph.node(value) {
            Node::Const(constant) => return Interval::of(constant),
            Node::Theta(id, operands) => self.loops.get(&id).map(|entered| self.theta(graph, value, entered, operands)),
            _ if depth == 0 => None,
            Node::Op(op, ref operands) if !graph.ty(operands[0]).element.is_float() => {
                let first = operand(operands[0]);
                let second = operands.get(1).map_or(first, |&second| operand(second));
                Some(Interval::apply(op, graph.ty(operands[0]).element, first, second))
            }
            Node::Phi([_, then, otherwise]) => Some(operand(then).hull(operand(otherwise))),
            Node::Eval(_, [inner, _]) | Node::Splat(_, inner) | Node::Lane(_, inner) | Node::Reverse(inner) => {
                Some(operand(inner))
            }
            Node::Pack(ref lanes) => {
                lanes.iter().map(|&lane| self.search(graph, lane, position, (depth - 1).min(1))).reduce(Interval::hull)
            }
            Node::Counter(id)
                if let Some(&Entered { range: Some(range), has_head: false, .. }) = self.loops.get(&id) =>
            {
                Some(counter_values(range, operand))
            }
            _ => None,
        };
        let stated = self.stated(graph, value, position);
        let promised = self.promised.iter().filter(|promise| promise.0 == value);
        promised.fold(derived.map_or(stated, |derived| derived.meet(stated)), |range, promise| range.meet(promise.1))
    }

    /// Holds in every iteration that starts. It rests only on what is known where the whole nest starts, as an
    /// e-graph may not mix facts from several paths.
    fn theta(&self, graph: &Graph, theta: Value, entered: &Entered, [init, next]: [Value; 2]) -> Interval {
        let (ty, nest) = (graph.ty(theta).element, entered.nest);
        if let Some(&(_, known)) = self.thetas.borrow().get(&theta).filter(|known| known.0 == nest) {
            return known;
        }
        // A θ whose next value is itself may still be open.
        if ty.is_float() || next == theta {
            return Interval::full(ty);
        }
        self.thetas.borrow_mut().insert(theta, (nest, Interval::full(ty)));
        let first = self.at(graph, init, nest);
        let counting =
            self.growth(graph, theta, next, nest, effort::RANGE_DEPTH).zip(entered.exit).and_then(|(step, exit)| {
                parts(graph, exit, false)
                    .into_iter()
                    .find_map(|reason| self.counting(graph, theta, first, step, reason, nest))
            });
        let rising = graph.rising.contains(&theta).then(|| Interval::new(first.lo, ty.limits().1));
        let range = counting
            .filter(|range| range.fits(ty))
            .or(rising)
            .unwrap_or_else(|| first.hull(self.at(graph, next, nest)));
        self.thetas.borrow_mut().insert(theta, (nest, range));
        range
    }

    /// The bounds of a counter that takes a step only where `condition` is `truth`, unless they show that it wraps.
    fn counting(
        &self,
        graph: &Graph,
        theta: Value,
        first: Interval,
        step: Interval,
        (condition, truth): (Value, bool),
        position: u32,
    ) -> Option<Interval> {
        let (op, a, b) = comparison(graph, condition, truth)?;
        let bound = if a == theta { b } else { (b == theta).then_some(a)? };
        let (fixed, bound) =
            (!graph.is_within(graph.level(bound), graph.level(theta)), self.at(graph, bound, position));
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

    /// What a θ grows by in one iteration.
    pub fn step(&self, graph: &Graph, theta: Value) -> Option<Interval> {
        self.growth(graph, theta, graph.node(theta).operands()[1], NOW, effort::RANGE_DEPTH)
    }

    /// By how much `value` exceeds `theta`, before any wrapping.
    fn growth(&self, graph: &Graph, theta: Value, value: Value, position: u32, depth: u32) -> Option<Interval> {
        if value == theta {
            return Some(Interval::point(0));
        }
        let depth = depth.checked_sub(1)?;
        match *graph.node(value) {
            Node::Op(op @ (Op::Add | Op::Sub), ref operands) => {
                let (so_far, amount) = match self.growth(graph, theta, operands[0], position, depth) {
                    Some(so_far) => (so_far, operands[1]),
                    None if op == Op::Add => (self.growth(graph, theta, operands[1], position, depth)?, operands[0]),
                    None => return None,
                };
                let amount = self.at(graph, amount, position);
                let (lo, hi) = if op == Op::Add { (amount.lo, amount.hi) } else { (-amount.hi, -amount.lo) };
                Some(Interval::new(so_far.lo + lo, so_far.hi + hi))
            }
            Node::Phi([_, then, otherwise]) => Some(
                self.growth(graph, theta, then, position, depth)?
                    .hull(self.growth(graph, theta, otherwise, position, depth)?),
            ),
            _ => None,
        }
    }

    /// A number that `high - low` is at least, for two indices that are in bounds, in one iteration of their loops.
    pub fn least_gap(&self, graph: &Graph, low: &Sum, high: &Sum) -> Option<i64> {
        if low.terms == high.terms {
            return Some(high.constant.wrapping_sub(low.constant));
        }
        if low.constant.unsigned_abs().max(high.constant.unsigned_abs()) >= SMALL_OFFSET {
            return None;
        }
        let range = |index: &Sum| match index.terms[..] {
            [(term, 1)] if let Node::Counter(id) = graph.node(term) => self.loops.get(id)?.range,
            _ => None,
        };
        let below_end = range(low).and_then(|range| {
            Some(offset_of_bound(graph, range.end, Op::Min, high, effort::BOUND_DEPTH)? + i64::from(!range.inclusive))
        });
        let above_start = || Some(-offset_of_bound(graph, range(high)?.start, Op::Max, low, effort::BOUND_DEPTH)?);
        let by_bounds =
            below_end.map(|offset| offset - low.constant).max(above_start().map(|offset| offset + high.constant));
        by_bounds.or_else(|| i64::try_from(self.of_sum(graph, high)?.lo - self.of_sum(graph, low)?.hi).ok())
    }

    /// `None` where it may wrap.
    fn of_sum(&self, graph: &Graph, sum: &Sum) -> Option<Interval> {
        sum.terms.iter().try_fold(Interval::point(sum.constant.into()), |total, &(term, factor)| {
            let term = self.search(graph, term, NOW, effort::BOUND_DEPTH);
            Some(total.plus(factor, term)).filter(|total| total.fits(Scalar::I64))
        })
    }

    /// `exit` is `None` for a loop that is still being made.
    pub fn enter(&mut self, graph: &Graph, id: LoopId, range: Option<Range>, exit: Option<Value>, has_head: bool) {
        self.position += 1;
        let around = graph.loops[id].parent.and_then(|parent| self.loops.get(&parent));
        self.loops
            .insert(id, Entered { nest: around.map_or(self.position, |around| around.nest), range, exit, has_head });
        self.journal.push(Change::Entered(id));
    }

    fn assume(&mut self, graph: &Graph, condition: Value, truth: bool) {
        for (part, truth) in parts(graph, condition, truth) {
            if let (&Node::Finished(id), false) = (graph.node(part), truth)
                && let Some(&Entered { range: Some(range), has_head: true, .. }) = self.loops.get(&id)
                && let Some(counter) = graph.find(&Node::Counter(id))
            {
                self.narrow(graph, counter, counter_values(range, |bound| self.now(graph, bound)));
            }
            let Some((op, a, b)) = comparison(graph, part, truth) else { continue };
            let (left, right) = Interval::compared(op, self.now(graph, a), self.now(graph, b));
            self.narrow(graph, a, left);
            self.narrow(graph, b, right);
        }
    }

    /// Learns that the value lies in the range from here on.
    pub fn narrow(&mut self, graph: &Graph, value: Value, range: Interval) {
        let before = self.stated(graph, value, NOW);
        let after = before.meet(range);
        if after == before || graph.as_constant(value).is_some() {
            return;
        }
        self.history.entry(value).or_default().push((self.position, after));
        self.journal.push(Change::Narrowed(value, before));
        // A bounds check compares without sign.
        if let Node::Op(Op::Cast(to), operands) = graph.node(value) {
            let from = graph.ty(operands[0]).element;
            if from.is_integer() && from.bits() <= to.bits() && after.fits(from) {
                self.narrow(graph, operands[0], after);
            }
        }
    }

    fn array_exists(&mut self, graph: &Graph, array: &Array) {
        // Beside a size of 0, the others may be anything.
        let most = if array.sizes.len() == 1 { GREATEST_ARRAY } else { Scalar::I64.limits().1 };
        array.sizes.iter().for_each(|&size| self.narrow(graph, size, Interval::new(0, most)));
    }

    pub fn promise(&mut self, value: Value, range: Interval) {
        self.promised.push((value, range));
        self.thetas.take();
    }

    pub fn promises(&self) -> usize {
        self.promised.len()
    }

    /// Forgets the promises, and gives the values that they were about.
    pub fn take_promises(&mut self) -> Vec<Value> {
        self.thetas.take();
        self.promised.drain(..).map(|promise| promise.0).collect()
    }
}

fn counter_values(range: Range, of: impl Fn(Value) -> Interval) -> Interval {
    let (start, end) = (of(range.start), of(range.end));
    Interval::new(start.lo, (end.hi - i128::from(!range.inclusive)).max(start.lo))
}

/// The conditions that follow from `condition` being `truth`.
pub fn parts(graph: &Graph, condition: Value, truth: bool) -> Vec<(Value, bool)> {
    let is = |value: Value, truth: bool| graph.as_constant(value) == Some(truth.into());
    let (mut waiting, mut found) = (vec![(condition, truth)], Vec::new());
    for _ in 0..effort::CONDITION_PARTS {
        let Some((condition, truth)) = waiting.pop() else { break };
        match *graph.node(condition) {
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
    found
}

/// The comparison of scalar integers that holds where `condition` is `truth`.
pub fn comparison(graph: &Graph, condition: Value, truth: bool) -> Option<(Op, Value, Value)> {
    let Node::Op(op, operands) = graph.node(condition) else { return None };
    let &[a, b] = operands.as_slice() else { return None };
    match op {
        _ if !op.is_comparison() || !graph.ty(a).element.is_integer() => None,
        _ if truth => Some((*op, a, b)),
        Op::Lt => Some((Op::Le, b, a)),
        Op::Le => Some((Op::Lt, b, a)),
        Op::Eq => Some((Op::Ne, a, b)),
        _ => Some((Op::Eq, a, b)),
    }
}

/// `index - bound`, for a bound or an operand of its `limit` that differs from the index by a constant.
fn offset_of_bound(graph: &Graph, bound: Value, limit: Op, index: &Sum, depth: u32) -> Option<i64> {
    let sum = Sum::of(graph, bound);
    if sum.terms == index.terms && sum.constant.unsigned_abs() < SMALL_OFFSET {
        return Some(index.constant - sum.constant);
    }
    let Node::Op(op, operands) = graph.node(bound) else { return None };
    let operands = operands.iter().filter(|_| *op == limit && depth > 0);
    operands.copied().find_map(|operand| offset_of_bound(graph, operand, limit, index, depth - 1))
}
