//! Gives loops plain ranges: a `while` whose test compares counters becomes a `for`, and a range that moves by a product
//! starts at 0. The trip count is that of scalar evolution (Pop, Cohen and Silber, 2005), for linear recurrences.
//!
//! ```text
//! while k + 1 < p { ...; k += 2; }          =>    for _ in 1..p step 2 { ...; k += 2; }
//! for c in h * w..(h + 1) * w { a[c] }      =>    for c in 0..w { a[h * w + c] }
//! ```

use super::algebra::{Polynomial, atom, number, quotient, reduced};
use super::builder::Plan;
use super::guard::SMALL;
use super::site::Site;
use crate::analysis::interval::Interval;
use crate::analysis::ranges::{comparison, parts};
use crate::base::semantics::Op;
use crate::ir::peg::{Node, Range, Value};

const LARGEST_STEP: i64 = 1 << 20;

/// One side of a loop's test.
struct Side {
    first: Polynomial,
    step: i64,
    /// The values that it takes without wrapping, as far as an `i64` holds them.
    limits: Interval,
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
    let is_own =
        |atom: Value| site.is_theta_of(atom, |id| id == site.repeat.id) && graph.ty(atom).element.bits() >= ty.bits();
    let image = |of_theta: &dyn Fn(Value) -> Option<Polynomial>| {
        now.substitute(
            |own| if site.is_invariant(own) { Some(atom(own)) } else { of_theta(is_own(own).then_some(own)?) },
        )
    };
    let first = image(&|theta| Some(site.read(site.cycle(theta)[0])))?;
    let next = image(&|theta| atom(theta).plus(&number(step_of(site, theta)?.as_constant()?)))?;
    let step =
        reduced(&next.minus(&now)?, ty).as_constant().filter(|step| step.unsigned_abs() < LARGEST_STEP as u64)?;
    let limits = Interval::new(ty.limits().0, ty.limits().1.min(i64::MAX.into()));
    Some(Side { first, step, limits, theta: now.atoms().find(|&atom| is_own(atom)) })
}

pub fn count<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let repeat = Some(site.repeat).filter(|repeat| repeat.range.is_none() && site.is_regular())?;
    let [(test, truth)] = parts(site.graph, repeat.exit, false)[..] else { return None };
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
        if from_zero || op == Op::Ne {
            site.require_within(&own.first, own.limits.meet(SMALL))?;
        } else if own.limits.lo != i64::MIN.into() {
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
    let name = low.theta.or(high.theta).and_then(|theta| site.graph.names.get(&theta)).cloned();
    let reverse = high.step != 0 && !from_zero;
    let bounds = if from_zero { [number(0), distance] } else { [low.first, high.first] };
    Plan::new("The `while` counts to a bound, and became a `for`.", move |builder, out| {
        let [start, end] = bounds.each_ref().map(|bound| builder.polynomial(bound));
        let range = Range { start, end, step: builder.number(step), inclusive, reverse, bounded: false };
        let first = builder.first_state(repeat);
        let last = builder.for_loop(repeat, range, &first, out, |builder, counter, state, out| {
            builder.source().counter = name.clone();
            builder.iteration(repeat, counter, &state, out)
        });
        builder.leave(repeat, &last);
    })
}

pub fn rebase<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (repeat, range) = (site.repeat, site.range()?);
    let is_counter = |atom: &Value| matches!(site.graph.node(*atom), Node::Counter(_));
    let has_product =
        |bound: &Polynomial| bound.terms.iter().any(|term| term.0.len() > 1 && term.0.iter().any(is_counter));
    let (start, end) = (Some(site.read(range.start)).filter(has_product)?, site.read(range.end));
    let extent = end.minus(&start).filter(|extent| !has_product(extent))?;
    site.require_widths(&start)?;
    for part in [&start, &extent] {
        site.require_within(part, SMALL)?;
    }
    Plan::new("The loop's range moves by a product, and now starts at 0.", move |builder, out| {
        let (old, first) = (builder.range(range), builder.first_state(repeat));
        let range = Range { start: builder.number(0), end: builder.polynomial(&extent), ..old };
        let last = builder.for_loop(repeat, range, &first, out, |builder, counter, state, out| {
            let counter = builder.op(Op::Add, old.start, counter);
            builder.iteration(repeat, counter, &state, out)
        });
        builder.leave(repeat, &last);
    })
}
