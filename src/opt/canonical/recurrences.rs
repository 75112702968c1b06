//! Brings linear recurrences on integers to the one form that vectors fold, Horner's `h = h * factor + addend`. Wrapping
//! arithmetic is a ring, so all of it is exact (Kogge and Stone, 1973, solve such recurrences in parallel).
//!
//! ```text
//! h = (h << 5) - h + c                =>    h = h * 31 + c
//! h = (h * 31 + c) & 0xFFFF_FFFF      =>    g = g * 31 + c in u32, and h is g as i64
//! h += p * c; p *= 31                 =>    g = g / 31 + c, and after n iterations h += g * p * 31^(n - 1)
//! ```

use super::algebra::{Polynomial, atom, linear_in, number, reduced};
use super::builder::{Builder, Plan};
use super::guard::interval;
use super::induction::Trips;
use super::site::Site;
use crate::analysis::interval::Interval;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::ir::peg::{Block, Loop, Node, Value};
use crate::opt::saturate::inverse;

/// The integer θs of an innermost `for` from which the loop computes nothing else.
fn accumulators(site: &Site) -> Vec<Value> {
    let is_wanted = |&theta: &Value| site.graph.ty(theta).element.is_integer() && site.is_used_after(theta);
    let thetas = site.thetas().iter().copied().filter(|_| site.range().is_some() && site.is_innermost());
    thetas.filter(is_wanted).collect()
}

/// An invariant factor and an addend without the θ, such that the polynomial is `theta * factor + addend`.
fn horner(site: &Site, theta: Value, polynomial: &Polynomial) -> Option<(Polynomial, Polynomial)> {
    let (factor, addend) = linear_in(&reduced(polynomial, site.graph.ty(theta).element), theta)?;
    let is_linear =
        !factor.terms.is_empty() && site.is_fixed(&factor) && !site.sources(addend.atoms()).contains(&theta);
    (is_linear && site.is_unobserved(theta)).then_some((factor, addend))
}

/// Copies the loop, with a recurrence that starts at `first` in the place of a θ. Gives the last state.
fn with_recurrence<'a>(
    builder: &mut Builder<'a>,
    repeat: &'a Loop,
    (index, first): (usize, Value),
    (factor, addend): &(Polynomial, Polynomial),
    out: &mut Block,
) -> Vec<Value> {
    let (range, mut state) = (builder.range(repeat.range.expect("it is a `for`")), builder.first_state(repeat));
    let (ty, unused) = (builder.graph().ty(first).element, std::mem::replace(&mut state[index], first));
    builder.for_loop(repeat, range, &state, out, |builder, counter, mut state, out| {
        let own = std::mem::replace(&mut state[index], unused);
        builder.at(repeat, counter, &state, |builder| {
            let mut next = builder.body(repeat, out);
            let [factor, addend] = [factor, addend].map(|part| builder.polynomial_in(ty, part));
            let product = builder.op(Op::Mul, own, factor);
            next[index] = builder.op(Op::Add, product, addend);
            next
        })
    })
}

pub fn collect_terms<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (graph, repeat) = (site.graph, site.repeat);
    let (theta, parts) = accumulators(site).into_iter().find_map(|theta| {
        let next = site.cycle(theta)[1];
        let is_product = |&value: &Value| matches!(graph.node(value), Node::Op(Op::Mul, factors) if factors.contains(&theta));
        let is_collected = matches!(graph.node(next), Node::Op(Op::Add, sides)
            if [0, 1].iter().any(|&side| is_product(&sides[side]) && !site.sources([sides[1 - side]]).contains(&theta)));
        let parts = horner(site, theta, &site.read(next)).filter(|_| !is_collected)?;
        (parts.0 != number(1) && !parts.1.terms.is_empty()).then_some((theta, parts))
    })?;
    Plan::new(
        format!("Collected the update of {} into one product and one sum.", site.name(theta)),
        move |builder, out| {
            let index = builder.index_of(repeat, theta);
            let first = builder.first_state(repeat)[index];
            let last = with_recurrence(builder, repeat, (index, first), &parts, out);
            builder.leave(repeat, &last);
        },
    )
}

/// The value whose low bits are the θ's next value, and the mask of those.
fn masked(site: &Site, theta: Value) -> Option<(Value, i64)> {
    let graph = site.graph;
    let Node::Op(op, operands) = graph.node(site.cycle(theta)[1]) else { return None };
    let (whole, from) = (operands[0], graph.ty(operands[0]).element);
    let constant = || Some(graph.as_constant(operands[1])?.to_integer());
    let mask = match op {
        Op::And => constant()?,
        Op::Cast(_) if from.is_integer() && !from.is_signed() => from.limits().1,
        Op::Rem => {
            // By induction the θ is a remainder, and then the dividend is not negative.
            let most = constant()? - 1;
            let of_atom = |atom: Value| if atom == theta { Interval::new(0, most) } else { site.interval_of(atom) };
            let dividend = interval(&site.read(whole), of_atom);
            (most > 0 && dividend.lo >= 0 && dividend.fits(from)).then_some(most)?
        }
        _ => return None,
    };
    ((1..=u32::MAX.into()).contains(&mask) && mask & (mask + 1) == 0).then_some((whole, mask as i64))
}

pub fn unmask<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let repeat = site.repeat;
    let (theta, mask, parts) = accumulators(site).into_iter().find_map(|theta| {
        let (whole, mask) = masked(site, theta)?;
        Some((theta, mask, horner(site, theta, &site.read(whole))?))
    })?;
    let [init, next] = site.cycle(theta);
    let is_remainder = matches!(site.graph.node(next), Node::Op(Op::Rem, _));
    let known = site.interval_of(init);
    let starts_masked = known.lo >= 0 && known.hi <= mask.into();
    if is_remainder {
        site.require_within(&atom(init), Interval::new(0, mask.into()))?;
    }
    let (wide, range) = (site.graph.ty(theta).element, site.range()?);
    let narrow = Scalar::integer((mask.ilog2() + 1).next_power_of_two().clamp(16, 32), false);
    Plan::new(
        format!("Only the low bits of {} matter, so it is masked once, after the loop.", site.name(theta)),
        move |builder, out| {
            let (index, init) = (builder.index_of(repeat, theta), builder.value(init));
            let first = builder.cast(init, narrow);
            let mut last = with_recurrence(builder, repeat, (index, first), &parts, out);
            let result = builder.cast(last[index], wide);
            last[index] = builder.with_number(Op::And, result, mask);
            if !starts_masked {
                let range = builder.range(range);
                let runs = builder.op(if range.inclusive { Op::Le } else { Op::Lt }, range.start, range.end);
                last[index] = builder.graph().phi(runs, last[index], init);
            }
            builder.leave(repeat, &last);
        },
    )
}

/// A sum that is weighted by the running power of an odd number is Horner's rule with the inverse of that number.
pub fn drop_powers<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let repeat = site.repeat;
    let base_of = |power: Value| {
        let (base, rest) = linear_in(&site.read(site.cycle(power)[1]), power)?;
        base.as_constant().filter(|&base| rest.terms.is_empty() && base & 1 == 1 && base != 1)
    };
    let mut pairs = accumulators(site).into_iter().flat_map(|sum| site.thetas().iter().map(move |&power| (sum, power)));
    let (sum, power, base, weighted) = pairs.find_map(|(sum, power)| {
        let base = base_of(power).filter(|_| sum != power && site.graph.ty(sum) == site.graph.ty(power))?;
        let (factor, addend) = horner(site, sum, &site.read(site.cycle(sum)[1]))?;
        let (weighted, rest) = linear_in(&addend, power)?;
        let is_plain = factor == number(1) && rest.terms.is_empty() && !weighted.terms.is_empty();
        (is_plain && !site.sources(weighted.atoms()).contains(&power)).then_some((sum, power, base, weighted))
    })?;
    let (ty, inverse) = (site.graph.ty(sum), inverse(base as u64) as i64);
    let parts = (reduced(&number(inverse), ty.element), weighted);
    let (repeated, first_power) = (Trips::new(site, site.range()?)?, site.cycle(power)[0]);
    let remark = format!("The sum {} takes its weights {} once, after the loop.", site.name(sum), site.name(power));
    Plan::new(remark, move |builder, out| {
        let ([sum, power], zero) =
            ([sum, power].map(|theta| builder.index_of(repeat, theta)), builder.graph().zero(ty));
        let before = builder.first_state(repeat)[sum];
        let mut last = with_recurrence(builder, repeat, (sum, zero), &parts, out);
        let (first_power, trips) = (builder.value(first_power), repeated.value(builder));
        last[power] = raised(builder, repeat, first_power, base, trips, out);
        let last_weight = builder.with_number(Op::Mul, last[power], inverse);
        last[sum] = builder.stepped(before, last[sum], last_weight);
        builder.leave(repeat, &last);
    })
}

/// `first * base^exponent`, by squaring.
fn raised(builder: &mut Builder, repeat: &Loop, first: Value, base: i64, exponent: Value, out: &mut Block) -> Value {
    let (zeros, width) = (builder.graph().op(Op::Clz, &[exponent]), builder.number(64));
    let bits = builder.op(Op::Sub, width, zeros);
    let (range, ty) = (builder.up_to(bits), builder.graph().ty(first).element);
    let base = builder.graph().constant(Constant::integer(ty, base.into()));
    builder.for_loop(repeat, range, &[first, base], out, |builder, bit, state, _| {
        let shifted = builder.op(Op::Shr, exponent, bit);
        let digit = builder.with_number(Op::And, shifted, 1);
        let (is_set, product) = (builder.with_number(Op::Ne, digit, 0), builder.op(Op::Mul, state[0], state[1]));
        vec![builder.graph().phi(is_set, product, state[0]), builder.op(Op::Mul, state[1], state[1])]
    })[0]
}
