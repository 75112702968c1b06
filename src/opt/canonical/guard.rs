//! The side conditions of the rules: proved from the facts, or else tested once, as far out as they can be.
//!
//! A condition says that a polynomial is not negative, over the integers. It leaves a loop by taking the bound of the counter
//! at which it is least (Blume and Eigenmann, Symbolic Range Propagation, 1995). The guard first bounds its atoms, so that
//! computing it cannot wrap.
//!
//! ```text
//! for i in 0..m { for j in 0..n { a[(i * n + j) as i32] } }
//! =>    if (m - 1) * n + n - 1 < 2^31 { for i in 0..m { for j in 0..n { a[i * n + j] } } } else { as written }
//! ```

use rustc_hash::FxHashMap;

use super::algebra::{Polynomial, atom, linear_in, number, to_affine};
use super::builder::Builder;
use super::site::Site;
use crate::analysis::affine::{Var, all_of};
use crate::analysis::facts::SYMBOL_LIMIT;
use crate::analysis::interval::Interval;
use crate::analysis::timeline::Time;
use crate::base::semantics::{Constant, Op};
use crate::ir::peg::rebuild::is_plain;
use crate::ir::peg::{Loop, Node, Stmt, Value};

/// By the time of the loop before which they are tested.
pub type Needs = FxHashMap<Time, Vec<Polynomial>>;

/// A few such numbers can be added without wrapping.
pub const SMALL: Interval = Interval { lo: -(1 << 60), hi: 1 << 60 };
/// The bits of the sum of a condition's coefficients, and those that its terms may fill.
const WEIGHT_BITS: u32 = 20;
const TERM_BITS: u32 = 61;

/// The bounds of a polynomial over the integers.
pub fn interval(polynomial: &Polynomial, of_atom: impl Fn(Value) -> Interval) -> Interval {
    // Past this an end stands for infinity, and a sum of them still fits.
    const HUGE: i128 = 1 << 100;
    let times = |a: Interval, b: Interval| {
        let corners = [(a.lo, b.lo), (a.lo, b.hi), (a.hi, b.lo), (a.hi, b.hi)];
        corners
            .map(|(x, y)| Interval::point(x.saturating_mul(y)))
            .into_iter()
            .fold(Interval::point(a.lo.saturating_mul(b.lo)), Interval::hull)
    };
    let mut sum = Interval::point(0);
    for (factors, value) in &polynomial.terms {
        let term = factors.iter().map(|&factor| of_atom(factor)).fold(Interval::point((*value).into()), times);
        if term.magnitude() > HUGE {
            return Interval::new(-HUGE, HUGE);
        }
        sum = sum.plus(1, term);
    }
    sum
}

/// The bits to which a guard bounds each atom, where the condition can be computed at all.
fn atom_bits(need: &Polynomial) -> Option<u32> {
    let (constant, terms) = need.split(|factors| factors.is_empty());
    let weight = terms.terms.iter().fold(1u64, |sum, term| sum.saturating_add(term.1.unsigned_abs())).ilog2() + 1;
    let degree = terms.terms.iter().map(|term| term.0.len()).max()? as u32;
    let is_light = weight <= WEIGHT_BITS && constant.as_constant()?.unsigned_abs() < 1 << TERM_BITS;
    is_light.then(|| ((TERM_BITS - weight) / degree).min(SYMBOL_LIMIT.ilog2()))
}

impl Site<'_, '_> {
    pub fn interval_of(&self, value: Value) -> Interval {
        self.facts.interval(&Var::from(value).into())
    }

    pub fn interval(&self, polynomial: &Polynomial) -> Interval {
        interval(polynomial, |atom| self.interval_of(atom))
    }

    /// Whether it is known not to be negative.
    pub fn proves(&self, goal: &Polynomial) -> bool {
        let is_required = self.needs.iter().any(|(_, need)| need == goal);
        is_required
            || self.interval(goal).lo >= 0
            || to_affine(goal).is_some_and(|goal| self.facts.proves(&self.survey.solver, &goal))
    }

    /// Sees to it that the polynomial is not negative. If it has the loop's counter, that holds in each iteration.
    pub fn require(&mut self, goal: &Polynomial) -> Option<()> {
        let (timeline, mut need, mut placed) = (self.survey.timeline, goal.clone(), None);
        for (number, &stmt) in [self.stmt].iter().chain(self.around.iter().rev()).enumerate() {
            let Stmt::Loop(repeat) = stmt else { break };
            let Some(least) = self.least(&need, repeat) else { break };
            if (number == 0 || least != need) && self.proves(&least) {
                return Some(());
            }
            let is_ready = least.atoms().all(|atom| timeline.ready(atom) < timeline.start(stmt));
            if !is_ready || self.interval(&least).hi < 0 || atom_bits(&least).is_none() {
                break;
            }
            (placed, need) = (Some((timeline.start(stmt), least.clone())), least);
        }
        self.needs.push(placed?);
        Some(())
    }

    /// The same for both ends of a range, so that a value that is congruent to the polynomial is equal to it.
    pub fn require_within(&mut self, polynomial: &Polynomial, range: Interval) -> Option<()> {
        let known = self.interval(polynomial);
        let least =
            self.least(polynomial, self.repeat).map_or(known.lo, |least| self.interval(&least).lo.max(known.lo));
        let negated = self.least(&polynomial.scaled(-1), self.repeat);
        let most = negated.map_or(known.hi, |negated| (-self.interval(&negated).lo).min(known.hi));
        if least < range.lo {
            self.require(&polynomial.minus(&number(range.lo.max((-SYMBOL_LIMIT).into()) as i64))?)?;
        }
        if most > range.hi {
            self.require(&number(range.hi.min(SYMBOL_LIMIT.into()) as i64).minus(polynomial)?)?;
        }
        Some(())
    }

    /// Sees to it that the products in a polynomial grow with their counters, so that its conditions can leave their loops.
    pub fn require_widths(&mut self, polynomial: &Polynomial) -> Option<()> {
        let (graph, products) = (self.graph, polynomial.terms.iter().filter(|term| term.0.len() > 1));
        let mut widths = products.flat_map(|term| &term.0).filter(|&&factor| graph.level(factor).is_none());
        widths.try_for_each(|&width| self.require(&atom(width)))
    }

    /// Tries `require`s, and takes back their conditions if one fails or if `may_guard` is false.
    pub fn attempt(&mut self, may_guard: bool, requirements: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let before = self.needs.len();
        let is_met = requirements(self).is_some() && (may_guard || self.needs.len() == before);
        self.needs.truncate(if is_met { self.needs.len() } else { before });
        is_met
    }

    /// A polynomial without the loop's counter that is at most this one in each iteration.
    fn least(&self, polynomial: &Polynomial, repeat: &Loop) -> Option<Polynomial> {
        let counter = self.graph.find(&Node::Counter(repeat.id));
        let Some(counter) = counter.filter(|&counter| polynomial.atoms().any(|atom| atom == counter)) else {
            return Some(polynomial.clone());
        };
        let range = repeat.range.filter(|_| is_plain(self.survey.function, repeat))?;
        let (factor, rest) = linear_in(polynomial, counter)?;
        let (first, last) = (self.exact(range.start), self.exact(range.end).minus(&number((!range.inclusive).into()))?);
        let bound = if self.proves(&factor) { first } else { self.proves(&factor.scaled(-1)).then_some(last)? };
        // Coefficients are kept modulo 2^64, and must not wrap here.
        let is_light = |part: &Polynomial, bits: u32| part.terms.iter().all(|term| term.1.unsigned_abs() < 1 << bits);
        (is_light(&factor, WEIGHT_BITS) && is_light(&bound, 38) && is_light(&rest, 60)).then_some(())?;
        factor.times(&bound)?.plus(&rest)
    }
}

impl Builder<'_> {
    pub fn condition(&mut self, needs: &[Polynomial]) -> Value {
        let mut bits: Vec<(Value, u32)> = Vec::new();
        for need in needs {
            bits.extend(need.atoms().map(|atom| (atom, atom_bits(need).expect("`require` has asked"))));
        }
        bits.sort_unstable();
        bits.dedup_by_key(|bound| bound.0);
        let mut parts = Vec::new();
        for (old, bits) in bits {
            let value = self.value(old);
            let ty = self.graph().ty(value).element;
            let ((least, most), limit) = (ty.limits(), 1i128 << bits);
            let [low, high] = [-limit, limit].map(|end| self.graph().constant(Constant::integer(ty, end)));
            parts.extend((least < -limit).then(|| self.op(Op::Le, low, value)));
            parts.extend((most > limit).then(|| self.op(Op::Le, value, high)));
        }
        for need in needs {
            let (zero, value) = (self.number(0), self.polynomial(need));
            let holds = self.op(Op::Le, zero, value);
            parts.extend((!parts.contains(&holds)).then_some(holds));
        }
        all_of(self.graph(), &parts)
    }
}
