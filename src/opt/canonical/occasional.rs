//! Strip-mines a loop by the period of a branch at the start or the end of its body, so that the branch stands between
//! the strips and leaves a clean nest. It is index-set splitting (Griebl, Feautrier and Lengauer, 2000) at each multiple.
//!
//! ```text
//! for i in 0..n { if i % 100 == 0 { println(i); } work(i); }
//! =>    for s in 0..n step 100 { if s % 100 == 0 { println(s); } for i in s..min(s + 100, n) { work(i); } }
//! ```

use super::algebra::{Polynomial, number};
use super::builder::Plan;
use super::division::Division;
use super::guard::SMALL;
use super::site::Site;
use crate::analysis::interval::Interval;
use crate::analysis::ranges::{comparison, parts};
use crate::base::semantics::{Op, Trap};
use crate::config::effort;
use crate::ir::peg::rebuild::Rewrite;
use crate::ir::peg::{Range, Stmt, Value};

/// For a branch that does something only where the counter is `phase` modulo `period`: the division, and that phase.
fn rhythm(site: &Site, stmt: &Stmt) -> Option<(Division, Polynomial)> {
    let Stmt::If(branch) = stmt else { return None };
    let truth = Some(branch.otherwise.is_empty()).filter(|&truth| !branch.guard && branch.arms(truth).1.is_empty())?;
    parts(site.graph, branch.condition, truth).into_iter().find_map(|(test, truth)| {
        let (Op::Eq, a, b) = comparison(site.graph, test, truth)? else { return None };
        let (remainder, wanted) = if site.is_invariant(b) { (a, b) } else { site.is_invariant(a).then_some((b, a))? };
        let own = Division::of(site, remainder).filter(|own| !own.is_quotient && own.scale == 1)?;
        let phase = site.read(wanted).minus(&own.offset)?;
        Some((own, phase))
    })
}

pub fn set_apart<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (repeat, timeline) = (site.repeat, site.survey.timeline);
    let range = site.rising_range().filter(|_| !site.is_innermost() && repeat.few_trips.is_none())?;
    // The check of a divisor may come first. It does not fail under the guard.
    let is_zero_check = |stmt: &&Stmt| matches!(stmt, Stmt::Check { trap: Trap::DivisionByZero, holds, .. } if site.is_invariant(*holds));
    let leading = repeat.body.iter().take_while(is_zero_check).count();
    let found = [leading, repeat.body.len() - 1].map(|index| Some((index, rhythm(site, repeat.body.get(index)?)?)));
    let (index, (division, mut phase)) = found.into_iter().flatten().next()?;
    let is_first = index == leading;
    let (apart, work) =
        if is_first { repeat.body.split_at(index + 1) } else { (&repeat.body[index..], &repeat.body[..index]) };
    let mut is_quiet = true;
    crate::ir::peg::walk(apart, &mut |stmt| is_quiet &= !matches!(stmt, Stmt::Print(_) | Stmt::Call(_)));
    let is_short =
        division.divisor.as_constant().is_some_and(|period| period <= if is_quiet { effort::PERIOD } else { 1 });
    let level = Some(repeat.id);
    if is_short
        || !work.iter().any(|stmt| timeline.has_loop(stmt))
        || !timeline.escaping(&timeline.span(apart), level).is_empty()
    {
        return None;
    }
    if !is_first {
        phase = phase.plus(&number(1))?;
    }
    let (start, end) = (site.exact(range.start), site.exact(range.end).plus(&number(range.inclusive.into()))?);
    site.require_within(&division.divisor, Interval::new(1, SMALL.hi))?;
    for part in [&start, &end, &phase, &division.offset] {
        site.require_within(part, SMALL)?;
    }
    // A branch at the end may need these of the last iteration, and the θs as that began.
    let results = if is_first { Vec::new() } else { timeline.escaping(&timeline.span(work), level) };
    let kept: Vec<Value> = results.into_iter().chain(site.thetas().iter().copied().filter(|_| !is_first)).collect();
    let remark = "A branch that is taken once in a period now stands between strips of the loop, which run without it.";
    Plan::new(remark, move |builder, out| {
        let [start, end, phase, period] =
            [&start, &end, &phase, &division.divisor].map(|part| builder.polynomial(part));
        let mut behind = builder.op(Op::Sub, start, phase);
        for op in [Op::Rem, Op::Add, Op::Rem] {
            behind = builder.op(op, behind, period);
        }
        let (aligned, runs) = (builder.op(Op::Sub, start, behind), builder.op(Op::Lt, start, end));
        let stop = if aligned == start { end } else { builder.graph().phi(runs, end, aligned) };
        let (strips, first) =
            (Range { start: aligned, step: period, ..builder.up_to(stop) }, builder.first_state(repeat));
        let last = builder.for_loop(repeat, strips, &first, out, |builder, strip, mut state, out| {
            let name = &mut builder.source().counter;
            *name = name.as_ref().map(|name| format!("{name}_strip").into());
            let next = builder.op(Op::Add, strip, period);
            let (low, high) = (builder.op(Op::Max, strip, start), builder.op(Op::Min, next, end));
            if is_first {
                out.extend(builder.at(repeat, low, &state, |builder| builder.block(apart)));
            }
            let (inner, old) = (Range { start: low, ..builder.up_to(high) }, builder.old());
            state.extend(kept.iter().map(|&value| builder.graph().zero(old.ty(value))));
            let mut state = builder.for_loop(repeat, inner, &state, out, |builder, counter, state, out| {
                builder.at(repeat, counter, &state, |builder| {
                    out.extend(builder.block(work));
                    [builder.next_state(repeat), kept.iter().map(|&value| builder.value(value)).collect()].concat()
                })
            });
            let lasts = state.split_off(first.len());
            if !is_first {
                let counter = builder.with_number(Op::Sub, high, 1);
                out.extend(builder.at(repeat, counter, &[], |builder| {
                    kept.iter().zip(lasts).for_each(|(&old, new)| builder.bind(old, new));
                    builder.block(apart)
                }));
            }
            state
        });
        builder.leave(repeat, &last);
    })
}
