//! A range as θs.
//!
//! Where the step past the last value cannot wrap, the loop compares its counter with the end. Elsewhere a second θ
//! carries whether the previous value was the last, which the scheduler's bottom test turns into a plain comparison.

use rustc_hash::FxHashMap;

use crate::base::semantics::{Op, Scalar};
use crate::ir::peg::{Graph, LoopId, Range, Sum, Value};

/// The least and the greatest value.
type Interval = (i64, i64);

const ANY: Interval = (i64::MIN, i64::MAX);

/// What is known of each counter while its loop is not finished.
#[derive(Default)]
pub struct Counters {
    intervals: FxHashMap<Value, Interval>,
}

impl Counters {
    /// Returns the values of `Counter` and of `Finished`.
    pub fn lower(&mut self, graph: &mut Graph, id: LoopId, range: Range) -> (Value, Value) {
        let [start, end, step] = [range.start, range.end, range.step].map(|value| self.interval(graph, value));
        let last = if range.inclusive { end.1 } else { end.1.saturating_sub(1) };
        let (counter, finished) = if range.reverse {
            let cannot_wrap = range.bounded || start.0.checked_sub(step.1.max(1)).is_some();
            backwards(graph, id, range, cannot_wrap)
        } else {
            let beyond = last.checked_add(step.1.max(1));
            let lowered = forwards(graph, id, range, range.bounded || beyond.is_some());
            if range.bounded || beyond.is_some() {
                graph.intervals.insert(lowered.0, (start.0, beyond.unwrap_or(i64::MAX).max(start.1)));
            }
            lowered
        };
        self.intervals.insert(counter, (start.0, last.max(start.0)));
        if let Some(name) = graph.loops[id].source.counter.clone() {
            graph.names.insert(counter, name);
        }
        (counter, finished)
    }

    fn interval(&self, graph: &Graph, value: Value) -> Interval {
        let sum = Sum::of(graph, value);
        let total = sum.terms.iter().try_fold((sum.constant, sum.constant), |(low, high), &(term, factor)| {
            let (least, greatest) = self.intervals.get(&term).copied().unwrap_or(ANY);
            let (a, b) = (least.checked_mul(factor)?, greatest.checked_mul(factor)?);
            Some((low.checked_add(a.min(b))?, high.checked_add(a.max(b))?))
        });
        total.unwrap_or(ANY)
    }
}

/// Whether `value` lies after the range's end.
fn is_beyond(graph: &mut Graph, range: Range, value: Value) -> Value {
    graph.op(if range.inclusive { Op::Lt } else { Op::Le }, &[range.end, value])
}

/// A θ, and its next value.
fn stepping(graph: &mut Graph, id: LoopId, first: Value, step: Value) -> (Value, Value) {
    let theta = graph.open_theta(id, first);
    let next = graph.op(Op::Add, &[theta, step]);
    graph.close_theta(theta, next);
    (theta, next)
}

fn flag(graph: &mut Graph, id: LoopId, range: Range, was_last: Value) -> Value {
    let is_empty = is_beyond(graph, range, range.start);
    let theta = graph.open_theta(id, is_empty);
    graph.close_theta(theta, was_last);
    theta
}

fn forwards(graph: &mut Graph, id: LoopId, range: Range, cannot_wrap: bool) -> (Value, Value) {
    let (counter, next) = stepping(graph, id, range.start, range.step);
    if cannot_wrap {
        return (counter, is_beyond(graph, range, counter));
    }
    let last = last_value(graph, range);
    let stop = graph.op(Op::Add, &[last, range.step]);
    let was_last = graph.op(Op::Eq, &[next, stop]);
    (counter, flag(graph, id, range, was_last))
}

fn backwards(graph: &mut Graph, id: LoopId, range: Range, cannot_wrap: bool) -> (Value, Value) {
    let down = graph.op(Op::Neg, &[range.step]);
    let is_unit = graph.as_i64(range.step) == Some(1);
    if is_unit && !range.inclusive {
        // The θ runs one above the counter, so that neither end can wrap.
        let (above, counter) = stepping(graph, id, range.end, down);
        return (counter, graph.op(Op::Le, &[above, range.start]));
    }
    let (last, stop) = (last_value(graph, range), graph.op(Op::Add, &[range.start, down]));
    if cannot_wrap {
        let is_empty = is_beyond(graph, range, range.start);
        let first = if is_unit { last } else { graph.phi(is_empty, stop, last) };
        let (counter, _) = stepping(graph, id, first, down);
        return (counter, graph.op(Op::Lt, &[counter, range.start]));
    }
    let (counter, next) = stepping(graph, id, last, down);
    let was_last = graph.op(Op::Eq, &[next, stop]);
    (counter, flag(graph, id, range, was_last))
}

/// The greatest value of a range that is not empty.
fn last_value(graph: &mut Graph, range: Range) -> Value {
    let excluded = graph.constant(i64::from(!range.inclusive));
    let limit = graph.op(Op::Sub, &[range.end, excluded]);
    if graph.as_i64(range.step) == Some(1) {
        return limit;
    }
    let span = graph.op(Op::Sub, &[limit, range.start]);
    let unsigned = [span, range.step].map(|value| graph.op(Op::Cast(Scalar::U64), &[value]));
    let excess = graph.op(Op::Rem, &unsigned);
    let excess = graph.op(Op::Cast(Scalar::I64), &[excess]);
    graph.op(Op::Sub, &[limit, excess])
}
