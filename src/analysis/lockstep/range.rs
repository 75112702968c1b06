//! Proves that the θs which replace a range run through just its values.
//!
//! By the language, those are `start`, `start + step` and so on up to a `last` one, or the same backwards. The proof is
//! an induction with the bounds as unknowns, so it costs the same however they are computed.

use crate::analysis::interval::Interval;
use crate::analysis::reading::{Iteration, Judge, Reading};
use crate::base::semantics::{Op, Scalar};
use crate::config::audit::Cause;
use crate::ir::peg::{Function, LoopId, Node, Range, Value};
use crate::logic::Term;

/// A loop of a lowered function, and the range that it had, in the values of that function.
pub struct Lowered {
    pub id: LoopId,
    pub range: Range,
    /// Of the start, the end and the step. Lowering chooses its form by them, and they are taken on trust.
    pub intervals: [Interval; 3],
    pub counter: Value,
    pub finished: Value,
}

/// Makes an unknown of each part of a sum.
fn abstract_parts(reading: &mut Reading, judge: &mut Judge, value: Value) {
    let graph = &reading.function.graph;
    match graph.node(value) {
        Node::Op(Op::Add | Op::Sub, parts) if graph.as_constant(parts[1]).is_some() => {
            abstract_parts(reading, judge, parts[0]);
        }
        Node::Const(_) => {}
        _ => reading.make_unknown(judge.terms(), value),
    }
}

pub fn prove(function: &Function, lowered: &Lowered) -> Result<(), Cause> {
    let (mut reading, mut judge, range) = (Reading::new(function), Judge::new(function), lowered.range);
    let bounds = [range.start, range.end, range.step];
    bounds.into_iter().for_each(|bound| abstract_parts(&mut reading, &mut judge, bound));
    let terms = judge.terms();
    let [start, end, step] = bounds.map(|bound| reading.scalar(terms, bound));
    let (zero, limit) = (terms.integer(Scalar::I64, 0), terms.offset(end, -i64::from(!range.inclusive)));
    let span = terms.subtract(limit, start);
    let excess =
        if terms.as_integer(step) == Some(1) { zero } else { terms.apply(Op::Rem, Scalar::U64, &[span, step]) };
    let last = terms.subtract(limit, excess);
    let is_empty = terms.apply(if range.inclusive { Op::Lt } else { Op::Le }, Scalar::I64, &[end, start]);

    let mut facts = vec![terms.less(zero, step, true)];
    for (bound, interval) in [start, end, step].into_iter().zip(lowered.intervals) {
        let [least, most] = [interval.lo, interval.hi].map(|end| terms.integer(Scalar::I64, end as i64));
        facts.extend([terms.at_most(least, bound, true), terms.at_most(bound, most, true)]);
    }
    let mut if_not_empty = vec![terms.at_most(start, last, true), terms.at_most(last, limit, true)];
    if range.bounded {
        let (below, above) = (terms.subtract(start, step), terms.add(last, step));
        facts.push(terms.less(below, start, true));
        if_not_empty.push(terms.less(last, above, true));
    }
    let if_not_empty = terms.and(&if_not_empty);
    facts.push(terms.or(&[is_empty, if_not_empty]));

    // Until it is finished, the counter lies in the range, and is either at its end or a whole step from there.
    let [counter, finished] = [lowered.counter, lowered.finished].map(|value| reading.scalar(terms, value));
    let (first, last_counted, sign) = if range.reverse { (last, start, -1) } else { (start, last, 1) };
    let (is_last, left) =
        (terms.equals(counter, last_counted), terms.combination(0, &[(sign, last_counted), (-sign, counter)]));
    let has_room = terms.at_most(step, left, false);
    let within = [
        terms.not(finished),
        terms.not(is_empty),
        terms.at_most(start, counter, true),
        terms.at_most(counter, last, true),
        terms.or(&[is_last, has_room]),
    ];
    let next = terms.combination(0, &[(1, counter), (sign, step)]);

    let steps = [(Iteration::First, facts, first, is_empty), (Iteration::Next, within.into(), next, is_last)];
    for (when, premises, counter, finished) in steps {
        premises.into_iter().for_each(|premise: Term| judge.assume(premise));
        let terms = judge.terms();
        let mut now = |value| reading.in_iteration(terms, value, lowered.id, when).ok_or(Cause::Undecided);
        let (new_counter, new_finished) = (now(lowered.counter)?[0], now(lowered.finished)?[0]);
        let counts_alike = terms.equals(new_counter, counter);
        for claim in [terms.equals(new_finished, finished), terms.or(&[finished, counts_alike])] {
            if !judge.holds(claim) {
                return Err(judge.cause(&reading));
            }
        }
    }
    Ok(())
}
