//! Index-set splitting (Griebl, Feautrier and Lengauer, 2000) for windows with many tests on their place: the few iterations
//! at each end of a range run as written, and in the interior every such test, clamp and wrap-around is decided.
//! The lifter cuts the simpler ranges itself, but it makes a case of each combination of outcomes.
//!
//! ```text
//! for x in 0..w { if x > 0 { s += a[x - 1]; } s += a[(x + 1 + w) % w]; }
//! =>    for x in 0..1 { as written } for x in 1..w - 1 { s += a[x - 1]; s += a[x + 1]; } for x in w - 1..w { as written }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::algebra::{Polynomial, atom, linear_in, number, quotient};
use super::builder::{Builder, Plan, mark_as_short};
use super::guard::SMALL;
use super::short::window;
use super::site::Site;
use crate::base::semantics::{Op, Scalar};
use crate::config::effort;
use crate::ir::peg::{Block, Node, Range, Stmt, Value};

/// The lifter copes with fewer branches.
const MANY_BRANCHES: usize = 3;

struct Interior {
    counter: Value,
    start: Polynomial,
    end: Polynomial,
    /// The iterations that it leaves at each end.
    margins: [i64; 2],
    numbers: FxHashMap<Value, Polynomial>,
    truths: FxHashMap<Value, bool>,
    /// What must not wrap.
    compared: Vec<Polynomial>,
    has_hard_subscript: bool,
}

impl Interior {
    /// Whether a gap is not negative in the interior, where that changes near an end. It widens the margin there.
    fn decide(&mut self, gap: &Polynomial) -> Option<bool> {
        let (factor, rest) = linear_in(gap, self.counter)?;
        let rises = factor.as_constant().filter(|factor| factor.abs() == 1)? == 1;
        // The outcome changes between this value of the counter and the one before.
        let turn = if rises { rest.scaled(-1) } else { rest.plus(&number(1))? };
        let near =
            |distance: Option<Polynomial>| distance?.as_constant().filter(|d| d.unsigned_abs() <= effort::BORDER_WIDTH);
        let (side, margin) = match (near(turn.minus(&self.start)), near(self.end.minus(&turn))) {
            (Some(margin), None) => (0, margin),
            (None, Some(margin)) => (1, margin),
            _ => return None,
        };
        self.margins[side] = self.margins[side].max(margin);
        Some(rises == (side == 0))
    }

    fn read(&self, site: &Site, value: Value) -> Option<Polynomial> {
        let known =
            site.read(value).substitute(|own| Some(self.numbers.get(&own).cloned().unwrap_or_else(|| atom(own))))?;
        let is_counted = known.atoms().all(|own| own == self.counter || site.is_invariant(own));
        (is_counted && site.graph.ty(value) == Scalar::I64.into()).then_some(known)
    }

    fn learn(&mut self, site: &Site, value: Value) -> Option<()> {
        let (node, truth) = (site.graph.node(value), |part: &Value| self.truths.get(part).copied());
        let (op, operands) = match node {
            Node::Phi([condition, then, otherwise]) => {
                let chosen = self.read(site, *if truth(condition)? { then } else { otherwise })?;
                return self.numbers.insert(value, chosen).map(drop);
            }
            Node::Op(Op::Not, operand) => return self.truths.insert(value, !truth(&operand[0])?).map(drop),
            Node::Op(op @ (Op::And | Op::Or), parts) => {
                let (decisive, [a, b]) = (*op == Op::Or, [truth(&parts[0]), truth(&parts[1])]);
                let outcome = if [a, b].contains(&Some(decisive)) { decisive } else { a.and(b)? };
                return self.truths.insert(value, outcome).map(drop);
            }
            Node::Op(op @ (Op::Lt | Op::Le | Op::Eq | Op::Ne | Op::Min | Op::Max | Op::Rem), sides) => (*op, sides),
            _ => return None,
        };
        let (a, b) = (self.read(site, operands[0])?, self.read(site, operands[1])?);
        let (gap, one) = (b.minus(&a)?, number(1));
        let is_chosen = |own: Value| matches!(site.graph.node(own), Node::Phi(_) | Node::Op(Op::Rem, _));
        let mut is_hard =
            operands.iter().any(|&side| site.read(side).atoms().any(|own| is_chosen(own) && !site.is_invariant(own)));
        match op {
            Op::Min | Op::Max => {
                let is_first = self.decide(&gap)? == (op == Op::Min);
                self.numbers.insert(value, if is_first { a.clone() } else { b.clone() });
            }
            Op::Rem => {
                let (whole, within) = a.split(|factors| !factors.is_empty() && !factors.contains(&self.counter));
                let turns = quotient(&whole, &b)?.as_constant().filter(|turns| (0..=2).contains(turns))?;
                (site.is_fixed(&b) && self.decide(&within)? && self.decide(&b.minus(&within)?.minus(&one)?)?)
                    .then_some(())?;
                // The lifter knows a dividend from 0 to twice the divisor.
                let ahead = within.minus(&atom(self.counter))?.as_constant()?;
                is_hard |= turns == 0 && ahead < 0 || turns + i64::from(ahead > 0) > 1;
                self.numbers.insert(value, within);
            }
            Op::Eq | Op::Ne => {
                (self.decide(&gap)? == self.decide(&gap.minus(&one)?)?).then_some(())?;
                self.truths.insert(value, op == Op::Ne);
            }
            _ => {
                let outcome = self.decide(&if op == Op::Lt { gap.minus(&one)? } else { gap })?;
                self.truths.insert(value, outcome);
            }
        }
        self.has_hard_subscript |= is_hard && site.is_addressing(value);
        self.compared.extend([a, b]);
        Some(())
    }
}

pub fn peel<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (repeat, range) =
        (site.repeat, site.rising_range().filter(|_| site.accesses() <= effort::SHORT_LOOP_ACCESSES)?);
    if site.is_border() {
        return None;
    }
    let (start, end) = (site.read(range.start), site.read(range.end).plus(&number(range.inclusive.into()))?);
    let (numbers, truths, compared) = Default::default();
    let counter = site.counter()?;
    let mut interior =
        Interior { counter, start, end, margins: [0; 2], numbers, truths, compared, has_hard_subscript: false };
    site.values().iter().for_each(|&value| _ = interior.learn(site, value));
    interior.compared.first()?;
    let (mut branches, mut is_ready) = (0, true);
    site.walk_hot(|stmt| match stmt {
        Stmt::If(branch) if !branch.guard => {
            branches +=
                usize::from(site.sources([branch.condition]).iter().any(|part| interior.truths.contains_key(part)));
        }
        // A short loop is written out first.
        Stmt::Loop(inner) => is_ready &= inner.range.is_none_or(|range| window(site, range).is_none()),
        Stmt::Print(_) | Stmt::Call(_) => is_ready = false,
        _ => {}
    });
    (is_ready && (branches >= MANY_BRANCHES || interior.has_hard_subscript && site.is_innermost())).then_some(())?;
    let Interior { start, end, margins, numbers, truths, compared, .. } = interior;
    for part in FxHashSet::from_iter(compared.iter().chain([&start, &end])) {
        site.require_within(part, SMALL)?;
    }
    Plan::new("Set the loop's borders apart, so that its interior needs no test of its place.", move |builder, out| {
        let [start, end] = [&start, &end].map(|bound| builder.polynomial(bound));
        let (low, high) =
            (builder.with_number(Op::Add, start, margins[0]), builder.with_number(Op::Sub, end, margins[1]));
        let border =
            |builder: &mut Builder<'a>, [start, end]: [Value; 2], trips: i64, state: Vec<Value>, out: &mut Block| {
                if trips == 0 {
                    return state;
                }
                let range = Range { start, ..builder.up_to(end) };
                let last = builder.for_loop(repeat, range, &state, out, |builder, counter, state, out| {
                    builder.at(repeat, counter, &state, |builder| {
                        out.extend(builder.rebuild.verbatim(&repeat.body));
                        builder.next_state(repeat)
                    })
                });
                mark_as_short(out, trips as u32);
                last
            };
        let (first, before) = (builder.first_state(repeat), builder.op(Op::Min, low, end));
        let state = border(builder, [start, before], margins[0], first, out);
        let inside = Range { start: low, ..builder.up_to(high) };
        let state = builder.for_loop(repeat, inside, &state, out, |builder, counter, state, out| {
            builder.at(repeat, counter, &state, |builder| {
                for (&old, polynomial) in &numbers {
                    let new = builder.polynomial(polynomial);
                    builder.bind(old, new);
                }
                for (&old, &truth) in &truths {
                    let new = builder.graph().constant(truth);
                    builder.bind(old, new);
                }
                builder.body(repeat, out)
            })
        });
        let after = builder.op(Op::Max, low, high);
        let last = border(builder, [after, end], margins[1], state, out);
        builder.leave(repeat, &last);
    })
}
