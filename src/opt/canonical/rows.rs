//! Ranges over the rows of a flat array count from 0 by 1, so that their subscripts are `row * width + column`. That is the
//! form which delinearization reads (Grosser et al., Optimistic Delinearization of Parametrically Sized Arrays, 2015).
//!
//! ```text
//! for c in h * w..(h + 1) * w { a[c] }    =>    for c in 0..w { a[h * w + c] }
//! for r in j..m * w step w { a[r] }       =>    for r in 0..m { a[j + r * w] }    where 0 <= j < w
//! ```

use super::algebra::{Polynomial, number, quotient};
use super::builder::Plan;
use super::counting::step_of;
use super::guard::SMALL;
use super::site::Site;
use crate::analysis::interval::Interval;
use crate::analysis::ranges::{comparison, parts};
use crate::base::semantics::{Op, Scalar};
use crate::ir::peg::{Node, Range, Value};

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

/// The first value, the end and the step of a `for` or a `while` that steps by a symbol, and the value that does so.
fn stride(site: &Site) -> Option<([Polynomial; 3], Value)> {
    if let Some(range) = site.range().filter(|range| !range.reverse) {
        let end = site.read(range.end).plus(&number(range.inclusive.into()))?;
        return Some(([site.read(range.start), end, site.read(range.step)], site.counter()?));
    }
    let exit = Some(site.repeat.exit).filter(|_| site.repeat.range.is_none() && site.is_regular())?;
    let [(test, truth)] = parts(site.graph, exit, false)[..] else { return None };
    let (Op::Lt, theta, end) = comparison(site.graph, test, truth)? else { return None };
    let counts = site.thetas().contains(&theta) && site.graph.ty(theta) == Scalar::I64.into() && site.is_invariant(end);
    counts.then_some(())?;
    Some(([site.read(site.cycle(theta)[0]), site.read(end), step_of(site, theta)?], theta))
}

pub fn count_rows<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (repeat, ([start, end, width], moving)) = (site.repeat, stride(site)?);
    let is_symbolic = width.as_constant().is_none() && width.atoms().all(|atom| site.graph.level(atom).is_none());
    (is_symbolic && site.is_addressing(moving)).then_some(())?;
    // The span is whole rows, less a part of one.
    let span = end.minus(&start)?;
    let (whole, rest) = span.split(|factors| width.atoms().any(|atom| factors.contains(&atom)));
    let rows = quotient(&whole, &width)?;
    let fewer = rest.plus(&width)?.minus(&number(1))?;
    (rest.terms.is_empty() || site.proves(&rest.scaled(-1)) && site.proves(&fewer)).then_some(())?;
    site.require_within(&width, Interval::new(1, SMALL.hi))?;
    for part in [&start, &end] {
        site.require_widths(part)?;
        site.require_within(part, SMALL)?;
    }
    Plan::new("The loop steps by the width of a row, and now counts the rows.", move |builder, out| {
        let [start, width, rows] = [&start, &width, &rows].map(|part| builder.polynomial(part));
        let (range, first) = (builder.up_to(rows), builder.first_state(repeat));
        let last = builder.for_loop(repeat, range, &first, out, |builder, row, state, out| {
            let counter = builder.stepped(start, row, width);
            builder.iteration(repeat, counter, &state, out)
        });
        builder.leave(repeat, &last);
    })
}
