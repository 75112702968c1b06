//! A range as θs.
//!
//! Where the step past the last value cannot wrap, the loop compares its counter with the end. Elsewhere a second θ
//! carries whether the previous value was the last, which the scheduler's bottom test turns into a plain comparison.

use crate::analysis::interval::Interval;
use crate::base::semantics::{Op, Scalar};
use crate::ir::peg::{Graph, LoopId, Range, Value};

/// Returns the values of `Counter` and of `Finished`. The intervals are those of the range's start, end and step.
pub fn lower(graph: &mut Graph, id: LoopId, range: Range, [start, end, step]: [Interval; 3]) -> (Value, Value) {
    let step = step.hi.max(1);
    let beyond = if range.reverse { start.lo - step } else { end.hi - i128::from(!range.inclusive) + step };
    let cannot_wrap = range.bounded || Interval::point(beyond).fits(Scalar::I64);
    let (counter, finished) = if range.reverse { backwards } else { forwards }(graph, id, range, cannot_wrap);
    graph.rising.extend((cannot_wrap && !range.reverse).then_some(counter));
    if let Some(name) = graph.loops[id].source.counter.clone() {
        graph.names.insert(counter, name);
    }
    (counter, finished)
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
