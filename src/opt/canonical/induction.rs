//! Induction variable substitution (Gerlek, Stoltz and Wolfe, Beyond Induction Variables, 1995): a variable that steps
//! beside the counter is computed from it, in the loop and after it. An inner loop's result is then a step of the outer.
//!
//! ```text
//! for i in 0..m { for j in 0..n { a[k] = 0; k += 1; } }    =>    for i in 0..m { for j in 0..n { a[k + i * n + j] = 0; } }
//! ```

use super::algebra::{Polynomial, atom, linear_in, number};
use super::builder::{Builder, Plan};
use super::counting::step_of;
use super::guard::SMALL;
use super::site::Site;
use crate::analysis::interval::Interval;
use crate::analysis::ranges::comparison;
use crate::base::semantics::{Op, Scalar};
use crate::ir::peg::{Node, Range, Value};

/// The number of a range's values.
pub struct Trips {
    range: Range,
    step: i64,
    /// `end - start`, and 1 more for an inclusive range.
    span: Polynomial,
    is_small: bool,
    is_ordered: bool,
}

impl Trips {
    pub fn new(site: &Site, range: Range) -> Option<Trips> {
        let step = site.graph.as_i64(range.step).filter(|step| (1..1 << 20).contains(step))?;
        let [start, end] = [range.start, range.end].map(|bound| site.exact(bound));
        let span = end.minus(&start)?.plus(&number(range.inclusive.into()))?;
        let is_small = [start, end].iter().all(|bound| site.interval(bound).magnitude() <= SMALL.hi);
        // A quotient is rounded toward 0.
        let slack = if is_small { 2 * (step - 1) } else { 0 };
        Some(Trips { range, step, is_ordered: site.proves(&span.plus(&number(slack))?), span, is_small })
    }

    /// Modulo 2^64.
    pub fn value(&self, builder: &mut Builder) -> Value {
        let (mut count, zero) = (builder.polynomial(&self.span), builder.number(0));
        if self.is_small {
            let rounded = self.span.plus(&number(self.step - 1)).map(|rounded| builder.polynomial(&rounded));
            let rounded = rounded.unwrap_or_else(|| builder.with_number(Op::Add, count, self.step - 1));
            count = builder.with_number(Op::Div, rounded, self.step);
            return if self.is_ordered { count } else { builder.op(Op::Max, count, zero) };
        }
        if self.step > 1 {
            count = builder.cast(count, Scalar::U64);
            for (op, amount) in [(Op::Sub, 1), (Op::Div, self.step), (Op::Add, 1)] {
                count = builder.with_number(op, count, amount);
            }
            count = builder.cast(count, Scalar::I64);
        } else if self.is_ordered {
            return count;
        }
        let range = builder.range(self.range);
        let runs = builder.op(if range.inclusive { Op::Le } else { Op::Lt }, range.start, range.end);
        builder.graph().phi(runs, count, zero)
    }
}

/// A θ that is `init + k * step + (k choose 2) * growth` in iteration `k`.
struct Induction {
    theta: Value,
    step: Polynomial,
    growth: Polynomial,
    /// The same as an offset and a multiple of the counter, where it is affine.
    by_counter: Option<(Polynomial, i64)>,
}

impl Induction {
    fn after(&self, builder: &mut Builder, init: Value, iterations: Value) -> Value {
        let ty = builder.graph().ty(init).element;
        let [init, step] = [builder.cast(init, Scalar::I64), builder.polynomial(&self.step)];
        let mut value = builder.stepped(init, iterations, step);
        if !self.growth.terms.is_empty() {
            // The even factor is halved before the product can wrap.
            let count = builder.cast(iterations, Scalar::U64);
            let (half, less) = (builder.with_number(Op::Shr, count, 1), builder.with_number(Op::Sub, count, 1));
            let odd = builder.with_number(Op::Or, less, 1);
            let pairs = builder.op(Op::Mul, half, odd);
            let (pairs, growth) = (builder.cast(pairs, Scalar::I64), builder.polynomial(&self.growth));
            value = builder.stepped(value, pairs, growth);
        }
        builder.cast(value, ty)
    }
}

/// The counter in the first iteration, and what it grows by.
fn progression(site: &Site, range: Range) -> Option<(Polynomial, i64)> {
    match (range.reverse, site.graph.as_i64(range.step)?) {
        (false, step) => Some((site.read(range.start), step)),
        (true, 1) => Some((site.read(range.end).minus(&number((!range.inclusive).into()))?, -1)),
        _ => None,
    }
}

fn induction(site: &Site, theta: Value, (first, pace): &(Polynomial, i64)) -> Option<Induction> {
    let whole = step_of(site, theta)?;
    let (slope, rest) = match site.counter() {
        Some(counter) => linear_in(&whole, counter)?,
        None => (number(0), whole.clone()),
    };
    let is_wanted = || whole.as_constant().is_some() || site.is_addressing(theta);
    (site.is_fixed(&slope) && site.is_fixed(&rest) && is_wanted()).then_some(())?;
    let ratio = whole.as_constant().filter(|step| step.checked_rem(*pace) == Some(0)).map(|step| step / pace);
    let by_counter =
        ratio.and_then(|ratio| Some((site.read(site.cycle(theta)[0]).minus(&first.scaled(ratio))?, ratio)));
    Some(Induction { theta, step: slope.times(first)?.plus(&rest)?, growth: slope.scaled(*pace), by_counter })
}

pub fn close<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (repeat, range) = (site.repeat, site.range().filter(|_| !site.thetas().is_empty())?);
    let progression = progression(site, range)?;
    let mut found: Vec<_> = site.thetas().iter().filter_map(|&theta| induction(site, theta, &progression)).collect();
    found.first()?;
    let mut trips = Trips::new(site, range)?;
    // Where a step is no multiple of the loop's, the loop must count its iterations instead.
    let is_uneven = |own: &Induction| trips.step > 1 && own.by_counter.is_none();
    let renumbers = trips.is_small && found.iter().any(|own| is_uneven(own) && site.is_addressing(own.theta));
    found.retain(|own| renumbers || !is_uneven(own));
    let names: Vec<String> = found.iter().map(|own| site.name(own.theta)).collect();
    found.first()?;
    // With a plain extent, the loop around this one finds a step that is a width.
    let runs_on = |own: &Induction| {
        let outer = |value| site.graph.level(value).is_some() && !matches!(site.graph.node(value), Node::Counter(_));
        site.is_used_after(own.theta) && site.is_addressing(own.theta) && outer(site.cycle(own.theta)[0])
    };
    if !trips.is_ordered && found.iter().any(runs_on) && trips.span.atoms().all(|atom| site.graph.level(atom).is_none())
    {
        trips.is_ordered = site.require(&trips.span).is_some();
    }
    let remark = format!("Computed from the loop's counter, instead of carried: {}.", names.join(", "));
    Plan::new(remark, move |builder, out| {
        let (old, first, count) = (builder.range(range), builder.first_state(repeat), trips.value(builder));
        let (new, start) = (if renumbers { builder.up_to(count) } else { old }, builder.polynomial(&progression.0));
        let mut last = builder.for_loop(repeat, new, &first, out, |builder, own, mut state, out| {
            let (counter, iterations) = match (renumbers, range.reverse) {
                (true, _) => (builder.stepped(start, own, old.step), own),
                (_, true) => (own, builder.op(Op::Sub, start, own)),
                _ => (own, builder.op(Op::Sub, own, start)),
            };
            for induction in &found {
                let index = builder.index_of(repeat, induction.theta);
                state[index] = match &induction.by_counter {
                    Some((offset, ratio)) => {
                        let [offset, ratio] = [builder.polynomial(offset), builder.number(*ratio)];
                        let value = builder.stepped(offset, counter, ratio);
                        builder.cast(value, builder.old().ty(induction.theta).element)
                    }
                    None => induction.after(builder, first[index], iterations),
                };
            }
            builder.iteration(repeat, counter, &state, out)
        });
        for induction in &found {
            let index = builder.index_of(repeat, induction.theta);
            last[index] = induction.after(builder, first[index], count);
        }
        builder.leave(repeat, &last);
    })
}

/// For a θ that counts from 0 and starts again at an invariant: that period, and the φ's condition with its truth there.
fn period_of(site: &Site, theta: Value) -> Option<(Polynomial, Option<(Value, bool)>)> {
    let (graph, [init, next]) = (site.graph, site.cycle(theta));
    let more = atom(theta).plus(&number(1)).filter(|_| graph.as_i64(init) == Some(0))?;
    let (period, restart) = match *graph.node(next) {
        Node::Op(Op::Rem, ref operands) if site.read(operands[0]) == more => (site.read(operands[1]), None),
        Node::Phi([condition, then, otherwise]) => {
            let truth = graph.as_i64(then) == Some(0);
            let (zero, stepped) = if truth { (then, otherwise) } else { (otherwise, then) };
            (graph.as_i64(zero) == Some(0) && site.read(stepped) == more).then_some(())?;
            let (op, a, b) =
                comparison(graph, condition, truth).filter(|test| graph.ty(test.1) == Scalar::I64.into())?;
            let (bound, own) = if op == Op::Eq && site.is_invariant(b) { (b, a) } else { (a, b) };
            let ahead = site.read(own).minus(&atom(theta))?.as_constant().filter(|ahead| (0..=1).contains(ahead))?;
            let period = site.read(bound).plus(&number(1 - ahead + i64::from(op == Op::Lt)))?;
            (period, Some((op != Op::Ne).then_some((condition, truth))?))
        }
        _ => return None,
    };
    site.is_fixed(&period).then_some((period, restart))
}

/// A column that starts again at the end of each row is a remainder, and the row that it carries into a quotient.
pub fn close_clock<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (repeat, range) = (site.repeat, site.rising_range()?);
    let (column, (period, restart)) = site.thetas().iter().find_map(|&theta| Some((theta, period_of(site, theta)?)))?;
    site.deepest_sources()[0].contains(&column).then_some(())?;
    let is_row = |&theta: &Value| match (site.graph.node(site.cycle(theta)[1]), restart) {
        (&Node::Phi([condition, then, otherwise]), Some((restarts, truth))) if condition == restarts => {
            let (stepped, same) = if truth { (then, otherwise) } else { (otherwise, then) };
            same == theta
                && site.graph.ty(theta) == Scalar::I64.into()
                && Some(site.read(stepped)) == atom(theta).plus(&number(1))
        }
        _ => false,
    };
    let rows: Vec<Value> = site.thetas().iter().copied().filter(is_row).collect();
    site.require_within(&period, Interval::new(1, SMALL.hi))?;
    for bound in [range.start, range.end] {
        site.require_within(&site.read(bound), SMALL)?;
    }
    let trips = Trips::new(site, range)?;
    let remark = format!("Computed as a remainder of the loop's counter, instead of carried: {}.", site.name(column));
    Plan::new(remark, move |builder, out| {
        let (range, first, period) = (builder.range(range), builder.first_state(repeat), builder.polynomial(&period));
        let set = |builder: &mut Builder, state: &mut [Value], iterations: Value| {
            state[builder.index_of(repeat, column)] = builder.op(Op::Rem, iterations, period);
            for &row in &rows {
                let (index, whole) = (builder.index_of(repeat, row), builder.op(Op::Div, iterations, period));
                state[index] = builder.op(Op::Add, first[index], whole);
            }
        };
        let mut last = builder.for_loop(repeat, range, &first, out, |builder, counter, mut state, out| {
            let iterations = builder.op(Op::Sub, counter, range.start);
            set(builder, &mut state, iterations);
            builder.iteration(repeat, counter, &state, out)
        });
        let count = trips.value(builder);
        set(builder, &mut last, count);
        builder.leave(repeat, &last);
    })
}

/// A wrap-around variable, which holds something of the counter before, such as a last index or a flag for the first time.
pub fn close_lagging<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (repeat, range) = (site.repeat, site.range().filter(|range| site.graph.as_i64(range.step) == Some(1))?);
    let lags = |&theta: &Value| {
        let next = site.cycle(theta)[1];
        let is_index = site.graph.ty(theta) == Scalar::Bool.into() || site.is_addressing(theta);
        let is_affine = |part: &Value| {
            matches!(site.graph.node(*part), Node::Counter(_) | Node::Op(Op::Add | Op::Sub | Op::Cast(_), _))
        };
        is_index && site.sources([next]).iter().all(is_affine)
    };
    let theta = site.thetas().iter().copied().find(lags)?;
    let ([init, next], (first, pace)) = (site.cycle(theta), progression(site, range)?);
    let remark = format!("Computed from the loop's counter, instead of carried: {}.", site.name(theta));
    Plan::new(remark, move |builder, out| {
        let (range, state, first) = (builder.range(range), builder.first_state(repeat), builder.polynomial(&first));
        let (index, init) = (builder.index_of(repeat, theta), builder.value(init));
        let left_by =
            |builder: &mut Builder, counter: Value| builder.at(repeat, counter, &[], |builder| builder.value(next));
        let mut last = builder.for_loop(repeat, range, &state, out, |builder, counter, mut state, out| {
            let is_first =
                if range.reverse { builder.op(Op::Le, first, counter) } else { builder.op(Op::Le, counter, first) };
            let before = builder.with_number(Op::Sub, counter, pace);
            let earlier = left_by(builder, before);
            state[index] = builder.graph().phi(is_first, init, earlier);
            builder.iteration(repeat, counter, &state, out)
        });
        let top = builder.with_number(Op::Sub, range.end, (!range.inclusive).into());
        let runs = builder.op(if range.inclusive { Op::Le } else { Op::Lt }, range.start, range.end);
        let latest = left_by(builder, if range.reverse { range.start } else { top });
        last[index] = builder.graph().phi(runs, latest, init);
        builder.leave(repeat, &last);
    })
}
