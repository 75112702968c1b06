//! Unrolls a loop by the short period of its remainders and flags, which are then constants in each copy. The flags are the
//! periodic sequences of Gerlek, Stoltz and Wolfe (1995), found by running them.
//!
//! ```text
//! for t in 0..n { sweep(a[1 - t % 2], a[t % 2]); }
//! =>    for _ in 0..n / 2 { sweep(a[1], a[0]); sweep(a[0], a[1]); } if n % 2 > 0 { sweep(a[1], a[0]); }
//! ```

use rustc_hash::FxHashMap;

use super::algebra::{number, quotient};
use super::builder::{Builder, Plan};
use super::division::{self, Division};
use super::guard::SMALL;
use super::site::Site;
use crate::analysis::interval::Interval;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::config::effort;
use crate::ir::peg::{Block, If, Node, Stmt, Value};

/// A value in an iteration in which these θs are known.
fn evaluate(site: &Site, value: Value, known: &mut FxHashMap<Value, Option<Constant>>) -> Option<Constant> {
    if let Some(&result) = known.get(&value) {
        return result;
    }
    let result = match *site.graph.node(value) {
        Node::Const(constant) => Some(constant),
        Node::Op(op, ref operands) => {
            let operands: Option<Vec<Constant>> = operands.iter().map(|&part| evaluate(site, part, known)).collect();
            operands.map(|operands| op.apply(&operands))
        }
        Node::Phi([condition, then, otherwise]) => evaluate(site, condition, known)
            .and_then(|truth| evaluate(site, if truth.is_true() { then } else { otherwise }, known)),
        _ => None,
    };
    known.insert(value, result);
    result
}

/// The θs that have their first value again after so many iterations, by themselves.
fn periodic(site: &Site, period: i64) -> Vec<Value> {
    let first = |theta: Value| site.graph.as_constant(site.cycle(theta)[0]).filter(|first| !first.ty().is_float());
    let mut thetas: Vec<Value> = site.thetas().iter().copied().filter(|&theta| first(theta).is_some()).collect();
    loop {
        let mut state: FxHashMap<_, _> = thetas.iter().map(|&theta| (theta, first(theta))).collect();
        for _ in 0..period {
            state = thetas.iter().map(|&theta| (theta, evaluate(site, site.cycle(theta)[1], &mut state))).collect();
        }
        if thetas.extract_if(.., |theta| state[theta] != first(*theta)).count() == 0 {
            return thetas;
        }
    }
}

/// After so many iterations the remainder is the same again.
fn period_of(division: &Division) -> Option<i64> {
    let divisor = division.divisor.as_constant().filter(|divisor| (2..1 << 16).contains(divisor))?;
    Some(divisor / num_integer::gcd(divisor, division.scale)).filter(|&period| period <= effort::PERIOD)
}

/// A counter that is divided by its own step first has to count its steps.
pub fn count_steps<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (repeat, range) = (site.repeat, site.range().filter(|range| !range.reverse)?);
    let step = site.graph.as_i64(range.step).filter(|step| (2..1 << 12).contains(step))?;
    let is_periodic = |own: Division| {
        site.is_addressing(own.value) && period_of(&Division { scale: own.scale * step, ..own }) == Some(1)
    };
    Division::all(site).into_iter().any(is_periodic).then_some(())?;
    let bounds = [site.read(range.start), site.read(range.end).plus(&number(range.inclusive.into()))?];
    bounds.iter().try_for_each(|bound| site.require_within(bound, SMALL))?;
    let span = bounds[1].minus(&bounds[0])?;
    let (whole, rounded) = (quotient(&span, &number(step)), span.plus(&number(step - 1))?);
    Plan::new("The counter is divided by its step, so the loop now counts its steps.", move |builder, out| {
        let (old, first, rounded) = (builder.range(range), builder.first_state(repeat), builder.polynomial(&rounded));
        let count =
            if let Some(whole) = &whole { builder.polynomial(whole) } else { builder.op(Op::Div, rounded, old.step) };
        let steps = builder.up_to(count);
        let last = builder.for_loop(repeat, steps, &first, out, |builder, number, state, out| {
            let counter = builder.stepped(old.start, number, old.step);
            builder.iteration(repeat, counter, &state, out)
        });
        builder.leave(repeat, &last);
    })
}

pub fn write_out<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (repeat, range) = (site.repeat, site.rising_range().filter(|_| site.repeat.few_trips.is_none())?);
    let mut divisions = Division::all(site);
    divisions.retain(|own| period_of(own).is_some());
    let steady = periodic(site, 1);
    let flags = |period: i64| periodic(site, period).into_iter().filter(|theta| !steady.contains(theta));
    let mut sources: Vec<(Value, i64)> =
        divisions.iter().filter_map(|own| Some((own.value, period_of(own)?))).collect();
    for period in 2..=effort::PERIOD {
        sources.extend(flags(period).map(|theta| (theta, period)));
    }
    sources.first()?;
    let [subscripts, conditions] = site.deepest_sources();
    // In an innermost loop, a choice between two statements is better left to the lanes of a vector.
    let skips = |stmt: &Stmt| matches!(stmt, Stmt::If(branch) if branch.then.is_empty() || branch.otherwise.is_empty());
    let tests_count = !site.is_innermost() || repeat.body.iter().any(skips);
    let is_wanted = |(value, _): &(Value, i64)| subscripts.contains(value) || tests_count && conditions.contains(value);
    let mut first_seen = rustc_hash::FxHashSet::default();
    sources.retain(|source| first_seen.insert(source.0) && is_wanted(source));
    let period = sources.iter().map(|source| source.1).reduce(num_integer::lcm).filter(|&all| all <= effort::PERIOD)?;
    (site.accesses() * (2 * period as usize - 1) <= effort::PERIOD_ACCESSES).then_some(())?;
    divisions.retain(|own| period_of(own).is_some_and(|own| period % own == 0));
    let (flags, any) = (periodic(site, period), Interval::full(Scalar::I64));
    for own in divisions.iter().filter(|own| own.is_quotient || !own.floors) {
        site.require_within(&own.dividend, if own.floors { any } else { Interval::new(0, any.hi) })?;
    }
    let is_small = |site: &mut Site| {
        [range.start, range.end].iter().try_for_each(|&bound| site.require_within(&site.read(bound), SMALL))
    };
    let multiple = division::span(site, range).and_then(|span| quotient(&span, &number(period)));
    let multiple = multiple.filter(|_| site.attempt(true, is_small));
    let span = site.exact(range.end).minus(&site.exact(range.start))?.plus(&number(range.inclusive.into()))?;
    if multiple.is_none() {
        site.require_within(&span, any)?;
    }
    let remark = match period {
        1 => "Each step of the counter is a whole step of its quotient.".to_owned(),
        _ => format!("Takes {period} iterations at a time, in each of which its remainders and flags are known."),
    };
    Plan::new(remark, move |builder, out| {
        let (start, span, size) = (builder.value(range.start), builder.polynomial(&span), builder.number(period));
        let whole =
            if let Some(whole) = &multiple { builder.polynomial(whole) } else { builder.op(Op::Div, span, size) };
        let first = builder.first_state(repeat);
        let reset = |builder: &Builder, state: &mut [Value]| {
            flags.iter().map(|&flag| builder.index_of(repeat, flag)).for_each(|index| state[index] = first[index]);
        };
        let iteration = |builder: &mut Builder<'a>, round: Value, phase: i64, state: &[Value], out: &mut Block| {
            let earliest = builder.with_number(Op::Add, start, phase);
            let counter = builder.stepped(earliest, round, size);
            let in_first_round: Vec<Value> = builder
                .at(repeat, earliest, state, |builder| divisions.iter().map(|own| builder.value(own.value)).collect());
            builder.at(repeat, counter, state, |builder| {
                for (own, first) in divisions.iter().zip(in_first_round) {
                    let growth =
                        own.divisor.as_constant().filter(|_| own.is_quotient).map_or(0, |by| own.scale * period / by);
                    let growth = builder.number(growth);
                    let new = builder.stepped(first, round, growth);
                    builder.bind(own.value, new);
                }
                builder.body(repeat, out)
            })
        };
        let rounds = builder.up_to(whole);
        let mut state = builder.for_loop(repeat, rounds, &first, out, |builder, round, mut state, out| {
            reset(builder, &mut state);
            (0..period).fold(state, |state, phase| iteration(builder, round, phase, &state, out))
        });
        reset(builder, &mut state);
        let (left, mut last) = (builder.op(Op::Rem, span, size), state.clone());
        for phase in (0..period - 1).filter(|_| multiple.is_none()) {
            let (number, mut then) = (builder.number(phase), Block::new());
            let condition = builder.op(Op::Lt, number, left);
            state = iteration(builder, whole, phase, &state, &mut then);
            last.iter_mut().zip(&state).for_each(|(last, &now)| *last = builder.graph().phi(condition, now, *last));
            out.push(Stmt::If(If { condition, then, otherwise: Block::new(), guard: false }));
        }
        builder.leave(repeat, &last);
    })
}
