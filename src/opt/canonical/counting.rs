//! A loop that only counters can end becomes a plain `for`, wherever its tests stand: in a `while`, or before a `break` at the
//! start or the end of its body. The trip count is that of scalar evolution (Pop, Cohen and Silber, 2005).
//!
//! ```text
//! while k + 1 < p { ...; k += 2; }              =>    for _ in 1..p step 2 { ...; k += 2; }
//! for i in 0..n { if i >= m { break; } ... }    =>    for i in 0..min(n, m) { ... }
//! ```

use super::algebra::{Polynomial, atom, number, quotient, reduced};
use super::builder::Plan;
use super::guard::SMALL;
use super::site::Site;
use crate::analysis::interval::Interval;
use crate::analysis::ranges::{comparison, parts};
use crate::base::semantics::Op;
use crate::ir::peg::rebuild::Rewrite;
use crate::ir::peg::{Node, Range, Stmt, Value};

const LARGEST_STEP: u64 = 1 << 20;

/// One side of a loop's test.
struct Side {
    first: Polynomial,
    step: i64,
    /// The values that it takes without wrapping, as far as an `i64` holds them.
    limits: Interval,
    theta: Option<Value>,
}

/// A range with as many values as one test lets iterations run.
struct Count {
    start: Polynomial,
    end: Polynomial,
    step: i64,
    inclusive: bool,
    reverse: bool,
    theta: Option<Value>,
}

/// What a θ grows by in each iteration.
pub fn step_of(site: &Site, theta: Value) -> Option<Polynomial> {
    let ty = Some(site.graph.ty(theta).element).filter(|ty| ty.is_integer())?;
    Some(reduced(&site.read(site.cycle(theta)[1]).minus(&atom(theta))?, ty))
}

fn side(site: &Site, mut value: Value) -> Option<Side> {
    let graph = site.graph;
    while let Node::Op(Op::Cast(to), operand) = graph.node(value)
        && let from = graph.ty(operand[0]).element
        && from.is_integer()
        && Interval::full(from).fits(*to)
        && !site.is_invariant(value)
    {
        value = operand[0];
    }
    let (ty, now) = (graph.ty(value).element, site.read(value));
    let is_own = |atom: &Value| site.thetas().contains(atom) && graph.ty(*atom).element.bits() >= ty.bits();
    let progression = |own: Value| match site.repeat.range {
        _ if site.is_invariant(own) => Some((atom(own), 0)),
        Some(range) if Some(own) == site.counter() => Some((site.read(range.start), graph.as_i64(range.step)?)),
        _ => Some((site.read(site.cycle(Some(own).filter(is_own)?)[0]), step_of(site, own)?.as_constant()?)),
    };
    let first = now.substitute(|own| Some(progression(own)?.0))?;
    let next = now.substitute(|own| atom(own).plus(&number(progression(own)?.1)))?;
    let step = reduced(&next.minus(&now)?, ty).as_constant().filter(|step| step.unsigned_abs() < LARGEST_STEP)?;
    let limits = Interval::new(ty.limits().0, ty.limits().1.min(i64::MAX.into()));
    Some(Side { first, step, limits, theta: now.atoms().find(is_own) })
}

/// For a loop that goes on while `test` is `truth`. With `is_small`, the bounds are far from wrapping.
fn count_of(site: &mut Site, (test, truth): (Value, bool), is_small: bool) -> Option<Count> {
    let (op, low, high) = comparison(site.graph, test, truth).filter(|test| test.0 != Op::Eq)?;
    let (mut low, mut high) = (side(site, low)?, side(site, high)?);
    if op == Op::Ne && low.step < high.step {
        (low, high) = (high, low);
    }
    let (step, inclusive) = (low.step - high.step, op == Op::Le);
    if low.step < 0 || high.step > 0 || step == 0 {
        return None;
    }
    let distance = high.first.minus(&low.first)?;
    let from_zero = high.step != 0 && (low.step != 0 || step > 1);
    for own in [&low, &high] {
        if is_small || from_zero || op == Op::Ne {
            site.require_within(&own.first, own.limits.meet(SMALL))?;
        } else if own.limits.lo != i128::from(i64::MIN) {
            site.require_within(&own.first, own.limits)?;
        }
    }
    // The last step of each side must not wrap. With `!=` it ends on the other side.
    let overshoot = |step: i64| if op == Op::Ne { 0 } else { i128::from(step.abs()) - i128::from(!inclusive) };
    let reach = [
        (low.step, &high, Interval::new(high.limits.lo, low.limits.hi - overshoot(low.step))),
        (high.step, &low, Interval::new(high.limits.lo + overshoot(high.step), low.limits.hi)),
    ];
    for (_, other, room) in reach.into_iter().filter(|(step, other, room)| *step != 0 && *room != other.limits) {
        site.require_within(&other.first, room)?;
    }
    if op == Op::Ne {
        quotient(&distance, &number(step))?;
        site.require(&distance)?;
    }
    let (theta, reverse) = (low.theta.or(high.theta), high.step != 0 && !from_zero);
    let (start, end) = if from_zero { (number(0), distance) } else { (low.first, high.first) };
    Some(Count { start, end, step, inclusive, reverse, theta })
}

/// The statements that run in an iteration just where all of these tests let the loop go on, if no others run.
fn guarded_body<'a>(site: &Site<'_, 'a>, tests: &[(Value, bool)]) -> Option<&'a [Stmt]> {
    let (repeat, mut open) = (site.repeat, tests.to_vec());
    if repeat.head.is_empty() {
        return Some(&repeat.body);
    }
    let mut block = Some(&repeat.head[..]).filter(|_| repeat.body.is_empty())?;
    while !open.is_empty() {
        let [Stmt::If(branch)] = block else { return None };
        let truth = branch.otherwise.is_empty();
        let passed = parts(site.graph, branch.condition, truth);
        (branch.arms(truth).1.is_empty() && passed.iter().all(|part| tests.contains(part))).then_some(())?;
        open.retain(|test| !passed.contains(test));
        block = branch.arms(truth).0;
    }
    Some(block)
}

pub fn count<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (graph, repeat, timeline) = (site.graph, site.repeat, site.survey.timeline);
    let is_counted = timeline.ready(repeat.exit) <= site.start() && !repeat.range.is_some_and(|range| range.reverse);
    let mut tests = is_counted.then(|| parts(graph, repeat.exit, false))?;
    let guarded = guarded_body(site, &tests);
    // Where the test comes last, so does one more iteration, and the θs' next values leave the loop.
    let (body, is_late) = guarded.map_or((&repeat.head[..], true), |body| (body, false));
    let place = |&eval: &Value| {
        let leaves =
            |&theta: &Value| graph.node(eval).operands()[0] == if is_late { site.cycle(theta)[1] } else { theta };
        Some((eval, site.thetas().iter().position(leaves)?))
    };
    let results: Vec<(Value, usize)> = timeline.loops[repeat.id].evals.iter().map(place).collect::<Option<_>>()?;
    let is_own_end = |test: &mut (Value, bool)| *graph.node(test.0) == Node::Finished(repeat.id) && !test.1;
    let ends = tests.extract_if(.., is_own_end).count();
    let is_alone = tests.len() == 1 && repeat.range.is_none();
    if tests.is_empty() || ends != repeat.range.iter().count() || is_late && !(is_alone && repeat.body.is_empty()) {
        return None;
    }
    let mut counts = Vec::new();
    if let Some(range) = repeat.range {
        let (start, end, step) = (site.read(range.start), site.read(range.end), graph.as_i64(range.step)?);
        [&start, &end].into_iter().try_for_each(|bound| site.require_within(bound, SMALL))?;
        counts.push(Count { start, end, step, inclusive: range.inclusive, reverse: false, theta: None });
    }
    for test in tests {
        counts.push(count_of(site, test, is_late || !is_alone)?);
    }
    let Count { step, mut inclusive, mut reverse, theta, .. } = counts[0];
    let (mut start, mut ends) = (counts[0].start.clone(), vec![counts[0].end.clone()]);
    if is_late || !is_alone {
        let span = |count: &Count| count.end.minus(&count.start)?.plus(&number(count.inclusive.into()));
        let spans: Vec<Polynomial> = counts.iter().map(span).collect::<Option<_>>()?;
        counts.iter().all(|count| count.step == step).then_some(())?;
        let extra = number(if is_late { step } else { 0 });
        if is_late {
            site.require(&spans[0])?;
        }
        if reverse {
            start = number(0);
        }
        ends = spans.iter().map(|span| span.plus(&start)?.plus(&extra)).collect::<Option<_>>()?;
        (inclusive, reverse) = (false, false);
    }
    let name = theta.and_then(|theta| graph.names.get(&theta)).or(site.source().counter.as_ref()).cloned();
    Plan::new("Only counters end the loop, so it became a plain `for`.", move |builder, out| {
        let (start, ends) =
            (builder.polynomial(&start), Vec::from_iter(ends.iter().map(|end| builder.polynomial(end))));
        let end = ends.into_iter().reduce(|a, b| builder.op(Op::Min, a, b)).expect("the loop has a test");
        let range = Range { start, end, step: builder.number(step), inclusive, reverse, bounded: false };
        let first = builder.first_state(repeat);
        let last = builder.for_loop(repeat, range, &first, out, |builder, counter, state, out| {
            builder.source().counter = name.clone();
            builder.at(repeat, counter, &state, |builder| {
                out.extend(builder.block(body));
                builder.next_state(repeat)
            })
        });
        results.iter().for_each(|&(eval, index)| builder.bind(eval, last[index]));
    })
}
