//! Undoes loop coalescing (Polychronopoulos, 1987): a counter that is divided by an invariant becomes a quotient and a
//! remainder, each with its own loop. What is left of a range that is no multiple runs after them.
//!
//! ```text
//! for c in 0..m * n { a[c / n, c % n] = 0; }    =>    for q in 0..m { for r in 0..n { a[q, r] = 0; } }
//! ```

use super::algebra::{Polynomial, linear_in, number, quotient};
use super::builder::{Builder, Plan, State, mark_as_short};
use super::guard::SMALL;
use super::site::Site;
use crate::analysis::interval::Interval;
use crate::base::semantics::{Op, Scalar};
use crate::ir::peg::{Block, Node, Range, Value};

/// A shorter inner loop would not repay its start.
const SHORTEST_ROW: i64 = 8;
/// A guess at the iterations of what is left.
const REMAINDER_TRIPS: u32 = 8;

/// `(scale * counter + offset) / divisor`, or the remainder, in any form: also a shift or a mask.
#[derive(Clone)]
pub struct Division {
    pub value: Value,
    pub is_quotient: bool,
    /// It rounds down, whatever the sign.
    pub floors: bool,
    pub dividend: Polynomial,
    pub scale: i64,
    pub offset: Polynomial,
    pub divisor: Polynomial,
}

impl Division {
    pub fn of(site: &Site, value: Value) -> Option<Division> {
        let Node::Op(op @ (Op::Div | Op::Rem | Op::Shr | Op::And), operands) = site.graph.node(value) else {
            return None;
        };
        let constant = site.graph.as_i64(operands[1]);
        let divisor = match op {
            _ if site.graph.ty(value) != Scalar::I64.into() || !site.is_invariant(operands[1]) => return None,
            Op::Shr => number(1 << constant.filter(|count| (1..31).contains(count))?),
            Op::And => number(constant.filter(|mask| (1..1 << 31).contains(mask) && mask & (mask + 1) == 0)? + 1),
            _ => site.read(operands[1]),
        };
        let dividend = site.read(operands[0]);
        let (scale, offset) = linear_in(&dividend, site.counter()?)?;
        let scale = scale.as_constant().filter(|scale| (1..1 << 16).contains(&scale.unsigned_abs()))?;
        let (is_quotient, floors) = (matches!(op, Op::Div | Op::Shr), matches!(op, Op::Shr | Op::And));
        site.is_fixed(&offset).then_some(Division { value, is_quotient, floors, dividend, scale, offset, divisor })
    }

    pub fn all(site: &Site) -> Vec<Division> {
        site.values().iter().filter_map(|&value| Division::of(site, value)).collect()
    }
}

/// The number of values of a rising range that is not empty.
pub fn span(site: &Site, range: Range) -> Option<Polynomial> {
    site.read(range.end).minus(&site.read(range.start))?.plus(&number(range.inclusive.into()))
}

pub fn split<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (repeat, range) = (site.repeat, site.rising_range().filter(|_| site.repeat.few_trips.is_none())?);
    let mut divisions = Some(Division::all(site)).filter(|all| !all.is_empty())?;
    let (start, span, [subscripts, _]) = (site.read(range.start), span(site, range)?, site.deepest_sources());
    // Each must start with the remainder 0.
    let first = |own: &Division| quotient(&own.offset.plus(&start)?, &own.divisor);
    divisions.retain(|own| own.scale == 1 && first(own).is_some());
    let has_at_most =
        |rows: i64, width: &Polynomial| width.scaled(rows).minus(&span).is_some_and(|room| site.proves(&room));
    let is_wanted = |own: &&Division| {
        let has_short_rows = own.divisor.as_constant().is_some_and(|width| width < SHORTEST_ROW) && site.is_innermost();
        // The lifter cuts a range in which a subscript wraps around once.
        let has_rows = || quotient(&span, &own.divisor).is_some() || !has_at_most(2, &own.divisor);
        subscripts.contains(&own.value) && (has_at_most(1, &own.divisor) || has_rows() && !has_short_rows)
    };
    let divided =
        |own: &&Division| divisions.iter().filter(|other| quotient(&own.divisor, &other.divisor).is_some()).count();
    let width = divisions.iter().filter(is_wanted).max_by_key(divided)?.divisor.clone();
    // With the quotient at the start, and what it grows by in a row.
    let parts = |own: &Division| Some((own.clone(), first(own)?, quotient(&width, &own.divisor)?));
    let divisions: Vec<_> = divisions.iter().filter_map(parts).collect();
    let is_one_row = has_at_most(1, &width);
    let positive = Interval::new(1, SMALL.hi);
    site.require_within(&width, positive)?;
    for (own, ..) in &divisions {
        site.require_within(&own.divisor, positive)?;
        site.require_within(&own.offset.plus(&start)?, Interval::new(0, SMALL.hi))?;
    }
    for part in [&start, &span] {
        site.require_within(part, SMALL)?;
    }
    let rows = quotient(&span, &width);
    let remark = match is_one_row {
        true => "The counter stays below its divisor, and is its own remainder.",
        false => "The counter is divided, so the loop became one over the quotient and one over the remainder.",
    };
    Plan::new(remark, move |builder, out| {
        let [start, span, size] = [&start, &span, &width].map(|part| builder.polynomial(part));
        let row = |builder: &mut Builder<'a>, row: Value, length: Value, state: &[Value], out: &mut Block| -> State {
            let columns = builder.up_to(length);
            builder.for_loop(repeat, columns, state, out, |builder, column, state, out| {
                let base = builder.stepped(start, row, size);
                let counter = builder.op(Op::Add, base, column);
                builder.at(repeat, counter, &state, |builder| {
                    for (own, first, growth) in &divisions {
                        let [first, growth, divisor] =
                            [first, growth, &own.divisor].map(|part| builder.polynomial(part));
                        let before = builder.stepped(first, row, growth);
                        let new = match (own.is_quotient, own.divisor == width) {
                            (true, true) => before,
                            (false, true) => column,
                            (true, false) => {
                                let within = builder.op(Op::Div, column, divisor);
                                builder.op(Op::Add, before, within)
                            }
                            (false, false) => builder.op(Op::Rem, column, divisor),
                        };
                        builder.bind(own.value, new);
                    }
                    builder.body(repeat, out)
                })
            })
        };
        if is_one_row {
            let (zero, first) = (builder.number(0), builder.first_state(repeat));
            let last = row(builder, zero, span, &first, out);
            return builder.leave(repeat, &last);
        }
        let whole = if let Some(rows) = &rows { builder.polynomial(rows) } else { builder.op(Op::Div, span, size) };
        let (range, first) = (builder.up_to(whole), builder.first_state(repeat));
        let mut last = builder.for_loop(repeat, range, &first, out, |builder, number, state, out| {
            let name = &mut builder.source().counter;
            *name = name.as_ref().map(|name| format!("{name}_row").into());
            row(builder, number, size, &state, out)
        });
        if rows.is_none() {
            let left = builder.op(Op::Rem, span, size);
            last = row(builder, whole, left, &last, out);
            mark_as_short(out, REMAINDER_TRIPS);
        }
        builder.leave(repeat, &last);
    })
}
