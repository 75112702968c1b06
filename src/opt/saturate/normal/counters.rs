//! What follows from knowing how a value moves: counters for polynomials, quotients and remainders, a loop's number
//! of iterations, other tests for its exit, and closed forms for what leaves it.

use std::rc::Rc;

use egg::Id;

use super::{Normalizer, Polynomial};
use crate::analysis::interval::Interval;
use crate::base::semantics::{Op, Scalar, Type};
use crate::config::effort;
use crate::ir::peg::LoopId;
use crate::opt::saturate::axioms::helpers::inverse;
use crate::opt::saturate::epeg::{Facts, Kind, Term, Topic};

/// A value that starts as `first` and grows by `step` in each iteration. The step is invariant, or made of counters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Counter {
    id: LoopId,
    first: Polynomial,
    step: Polynomial,
}

/// The number of the iteration in which a loop is left: an `i64`, to be read without its sign.
#[derive(Clone, Copy)]
pub struct Trips {
    count: Id,
    most: i128,
}

impl Normalizer<'_> {
    pub(super) fn register_theta(&mut self, class: Id) {
        let Some(counter) = self.counter(class) else { return };
        match self.thetas.get(&counter) {
            Some(&same) => self.equate(class, same, Topic::EqualCycles, "equal-counters"),
            None => self.remember(class, &counter),
        }
    }

    fn remember(&mut self, theta: Id, counter: &Counter) {
        self.thetas.insert(counter.clone(), theta);
        self.loop_thetas.entry(counter.id).or_default().push((theta, counter.clone()));
    }

    fn counter(&mut self, atom: Id) -> Option<Rc<Counter>> {
        if let Some(known) = self.counters.get(&atom) {
            return known.clone();
        }
        // Values that feed each other's steps are no counters.
        self.counters.insert(atom, None);
        let counter = self.find_counter(atom).map(Rc::new);
        self.counters.insert(atom, counter.clone());
        counter
    }

    fn find_counter(&mut self, atom: Id) -> Option<Counter> {
        let (ty, id) = (self.epeg.facts(atom).ty, self.epeg.level(atom)?);
        let terms = self.epeg.terms(atom).iter().filter(|_| ty.element.is_integer());
        let term = terms
            .filter(|term| matches!(term.kind, Kind::Theta(_) | Kind::Op(Op::Cast(_)) | Kind::Splat(_)))
            .max()?
            .clone();
        if let Kind::Theta(_) = term.kind {
            let step = self.polynomial(term.operands[1]).minus(&Polynomial::atom(ty, atom))?;
            let known = step.atoms().all(|atom| self.epeg.is_invariant(atom, id) || self.counter(atom).is_some());
            return known.then(|| Counter { id, first: (*self.polynomial(term.operands[0])).clone(), step });
        }
        let source = term.operands[0];
        if let Kind::Splat(_) = term.kind {
            let [first, step] = self.invariant_progression(source, id)?.map(|part| {
                let splat = self.epeg.add(term.kind, &[part]);
                (*self.polynomial(splat)).clone()
            });
            return Some(Counter { id, first, step });
        }
        let widens = self.epeg.facts(source).ty.element.bits() < ty.element.bits();
        let (first, step) = if widens { self.exact_progression(source, id) } else { self.progression(source, id) }?;
        let first = self.epeg.cast(first, ty.element);
        Some(Counter { id, first: (*self.polynomial(first)).clone(), step: Polynomial::constant(ty, step) })
    }

    /// How a polynomial moves in a loop in which only counters make it vary.
    fn evolution(&mut self, polynomial: &Polynomial, id: LoopId) -> Option<Counter> {
        let mut image = |next: bool, atom: Id| {
            let same = Polynomial::atom(polynomial.ty, atom);
            if self.epeg.is_invariant(atom, id) {
                return Some(same);
            }
            let counter = self.counter(atom).filter(|counter| counter.id == id)?;
            if next { same.plus(&counter.step) } else { Some(counter.first.clone()) }
        };
        let first = polynomial.substitute(|atom| image(false, atom))?;
        let step = polynomial.substitute(|atom| image(true, atom))?.minus(polynomial)?;
        Some(Counter { id, first, step })
    }

    /// The first value and the step of a class whose step does not vary in the loop.
    fn invariant_progression(&mut self, class: Id, id: LoopId) -> Option<[Id; 2]> {
        let polynomial = self.polynomial(class);
        let Counter { first, step, .. } = self.evolution(&polynomial, id)?;
        let is_fixed = step.atoms().all(|atom| self.epeg.is_invariant(atom, id));
        is_fixed.then(|| [self.build_value(&first), self.build_value(&step)])
    }

    /// The first value and the step of a class whose step is a constant.
    fn progression(&mut self, class: Id, id: LoopId) -> Option<(Id, i64)> {
        if !self.epeg.facts(class).ty.element.is_integer() {
            return None;
        }
        let polynomial = self.polynomial(class);
        let counter = self.evolution(&polynomial, id)?;
        let step = counter.step.as_constant().filter(|&step| step != 0)?;
        Some((self.build_value(&counter.first), step))
    }

    /// As `progression`, where the class's bounds leave no room for a step that wraps.
    fn exact_progression(&mut self, class: Id, id: LoopId) -> Option<(Id, i64)> {
        let facts = *self.epeg.facts(class);
        let room = (1 << facts.ty.element.bits()) - (facts.range.hi - facts.range.lo);
        self.progression(class, id).filter(|&(_, step)| i128::from(step).abs() < room)
    }

    /// Gives `class`, which is `polynomial`, a θ if it moves as a counter does.
    pub(super) fn add_counter(&mut self, class: Id, polynomial: &Polynomial) {
        let is_theta = |atom: Id| self.epeg.terms(atom).iter().any(|term| matches!(term.kind, Kind::Theta(_)));
        if polynomial.as_atom().is_some_and(is_theta) {
            return;
        }
        let Some(counter) = self.level(polynomial).and_then(|id| self.evolution(polynomial, id)) else { return };
        let theta = match self.thetas.get(&counter) {
            Some(&theta) => theta,
            None if counter.step.terms.is_empty() => self.build(&counter.first),
            None => {
                let open = self.epeg.open_theta(counter.id, polynomial.ty, Interval::full(polynomial.ty.element));
                self.remember(open, &counter);
                let (first, step) = (self.build_value(&counter.first), self.build_value(&counter.step));
                let next = self.epeg.op(Op::Add, &[open, step]);
                self.epeg.close_theta(open, counter.id, first, next);
                open
            }
        };
        self.equate(class, theta, Topic::StrengthReduction, "recurrence");
    }

    /// Keeps the quotient and the remainder of a rising counter beside it, as a clock keeps hours and minutes.
    pub(super) fn count_division(&mut self, class: Id, term: &Term) -> Option<()> {
        let (dividend, divisor) = (term.operands[0], term.operands[1]);
        let id = self.epeg.level(dividend).filter(|&id| self.epeg.is_invariant(divisor, id))?;
        let (Facts { ty, range, .. }, by) = (*self.epeg.facts(dividend), *self.epeg.facts(divisor));
        if !ty.element.is_integer() || range.lo < 0 || by.constant.is_some_and(|c| c.bits().count_ones() < 2) {
            return None;
        }
        let [first, step] = self.invariant_progression(dividend, id)?;
        let (steps, epeg) = (self.epeg.facts(step).range, &mut *self.epeg);
        let may_wrap = steps.lo < 0 || steps.hi >= (1 << ty.element.bits()) - (range.hi - range.lo);
        let is_unit = steps == Interval::point(1);
        if may_wrap || !is_unit && by.range.lo <= 0 {
            return None;
        }
        let remainder = epeg.open_theta(id, ty, Interval::full(ty.element));
        let [zero, one] = [0, 1].map(|value| epeg.integer(ty, value));
        let (carries, choices, strides) = if is_unit {
            let (more, size) = (epeg.op(Op::Add, &[remainder, one]), epeg.op(Op::Abs, &[divisor]));
            let (negative, minus_one) = (epeg.op(Op::Lt, &[divisor, zero]), epeg.integer(ty, -1));
            (epeg.op(Op::Eq, &[more, size]), [zero, more], [epeg.add(Kind::Phi, &[negative, minus_one, one]), zero])
        } else {
            let [whole, part] = [Op::Div, Op::Rem].map(|op| epeg.op(op, &[step, divisor]));
            let threshold = epeg.op(Op::Sub, &[divisor, part]);
            let choices = [epeg.op(Op::Sub, &[remainder, threshold]), epeg.op(Op::Add, &[remainder, part])];
            (epeg.op(Op::Le, &[threshold, remainder]), choices, [epeg.op(Op::Add, &[whole, one]), whole])
        };
        let start = epeg.op(Op::Rem, &[first, divisor]);
        let next = epeg.add(Kind::Phi, &[carries, choices[0], choices[1]]);
        epeg.close_theta(remainder, id, start, next);
        let mut result = remainder;
        if term.kind == Kind::Op(Op::Div) {
            result = epeg.open_theta(id, ty, Interval::full(ty.element));
            let stride = epeg.add(Kind::Phi, &[carries, strides[0], strides[1]]);
            let (start, next) = (epeg.op(Op::Div, &[first, divisor]), epeg.op(Op::Add, &[result, stride]));
            epeg.close_theta(result, id, start, next);
        }
        self.equate(class, result, Topic::CountedDivision, "counted-division");
        Some(())
    }

    fn trips(&mut self, id: LoopId, exit: Id) -> Option<Trips> {
        if let Some(&known) = self.trips.get(&id) {
            return known;
        }
        self.trips.insert(id, None);
        let trips = self.count_trips(id, exit, true);
        self.trips.insert(id, trips);
        trips
    }

    /// When `condition` is first `truth`.
    fn count_trips(&mut self, id: LoopId, condition: Id, truth: bool) -> Option<Trips> {
        let is_test = |term: &&Term| matches!(term.kind, Kind::Op(op) if op.is_comparison() || op == Op::Not && truth);
        let term = self.epeg.terms(condition).iter().find(is_test)?.clone();
        let (op, a, b) = match (term.kind, term.operands.as_slice(), truth) {
            (Kind::Op(Op::Not), &[inner], _) => return self.count_trips(id, inner, false),
            (Kind::Op(op), &[a, b], true) => (op, a, b),
            (Kind::Op(Op::Lt), &[a, b], false) => (Op::Le, b, a),
            (Kind::Op(Op::Le), &[a, b], false) => (Op::Lt, b, a),
            (Kind::Op(Op::Ne), &[a, b], false) => (Op::Eq, a, b),
            _ => return None,
        };
        let rises = self.epeg.is_invariant(a, id);
        let (mut bound, moving) = if rises { (a, b) } else { (self.epeg.is_invariant(b, id).then_some(b)?, a) };
        let (first, step) = self.progression(moving, id)?;
        let (epeg, stride, strict) = (&mut *self.epeg, i128::from(step).abs(), i128::from(op == Op::Lt));
        let (ty, start, limit) = (epeg.facts(bound).ty, epeg.facts(first).range, epeg.facts(bound).range);
        let (least, greatest) = ty.element.limits();
        let (span, ordered) = match step > 0 {
            true => (limit.hi - start.lo, start.hi <= limit.lo),
            false => (start.hi - limit.lo, limit.hi <= start.lo),
        };
        let most = match op {
            Op::Eq if stride == 1 => {
                if ordered {
                    span
                } else {
                    greatest - least
                }
            }
            Op::Lt | Op::Le if rises == (step > 0) => {
                // The last step must not wrap.
                let room = if rises { greatest - limit.hi } else { limit.lo - least };
                (stride - 1 + strict <= room).then_some(())?;
                let nudge = epeg.integer(ty, if rises { strict } else { -strict });
                bound = if strict == 1 { epeg.op(Op::Add, &[bound, nudge]) } else { bound };
                bound = if ordered { bound } else { epeg.op(if rises { Op::Max } else { Op::Min }, &[bound, first]) };
                span.max(0) / stride + 1
            }
            _ => return None,
        };
        let mut count = epeg.op(Op::Sub, &if step > 0 { [bound, first] } else { [first, bound] });
        if stride > 1 || ty.element != Scalar::I64 {
            let unsigned = Type::from(Scalar::integer(ty.element.bits(), false));
            count = epeg.cast(count, unsigned.element);
            for (op, amount) in [(Op::Add, stride - 1), (Op::Div, stride)].into_iter().filter(|_| stride > 1) {
                let amount = epeg.integer(unsigned, amount);
                count = epeg.op(op, &[count, amount]);
            }
        }
        Some(Trips { count: epeg.cast(count, Scalar::I64), most })
    }

    /// Lets other counters end the loop, where none can come back to its last value early. Says whether the loop's
    /// iterations could be counted.
    pub(super) fn replace_exit(&mut self, id: LoopId, exit: Id) -> bool {
        let Some(trips) = self.trips(id, exit) else { return false };
        let thetas = self.loop_thetas.remove(&id).unwrap_or_default();
        let is_safe = |(_, counter): &&(Id, Counter)| {
            let period = |step: i64| 1 << (counter.step.ty.element.bits() - step.trailing_zeros());
            !counter.step.ty.is_vector() && counter.step.as_constant().is_some_and(|s| s != 0 && trips.most < period(s))
        };
        for (theta, counter) in thetas.iter().filter(is_safe).take(effort::EXIT_TESTS).filter(|_| thetas.len() > 1) {
            let count = self.epeg.cast(trips.count, counter.step.ty.element);
            let Some(last) = self.polynomial(count).times(&counter.step).and_then(|way| way.plus(&counter.first))
            else {
                continue;
            };
            let last = self.build_value(&last);
            let test = self.epeg.op(Op::Eq, &[*theta, last]);
            self.equate(exit, test, Topic::ExitTest, "exit-test");
        }
        true
    }

    /// The polynomial of `class`, which is `value` as the loop leaves it.
    pub(super) fn closed_form(&mut self, class: Id, id: LoopId, value: Id, exit: Id) -> Option<Polynomial> {
        let (polynomial, count) = (self.polynomial(value), self.trips(id, exit)?.count);
        if let Some(closed) = self.after(&polynomial, id, count) {
            let result = self.build_value(&closed);
            self.equate(class, result, Topic::ClosedForm, "closed-form");
            return Some(closed);
        }
        // A variable that only keeps something from the iteration before: peel that one.
        let theta = self.epeg.terms(value).iter().find(|term| term.kind == Kind::Theta(id))?.clone();
        let [zero, minus_one] = [0, -1].map(|value| self.epeg.integer(Scalar::I64.into(), value));
        let (next, before) = (self.polynomial(theta.operands[1]), self.epeg.op(Op::Add, &[count, minus_one]));
        let last = self.after(&next, id, before)?;
        let operands = [self.epeg.op(Op::Eq, &[count, zero]), theta.operands[0], self.build_value(&last)];
        let result = self.epeg.add(Kind::Phi, &operands);
        self.equate(class, result, Topic::ClosedForm, "peel");
        Some(Polynomial::atom(polynomial.ty, result))
    }

    /// A polynomial in iteration `count`, by Newton's series: each difference at the start, times a binomial.
    fn after(&mut self, polynomial: &Polynomial, id: LoopId, count: Id) -> Option<Polynomial> {
        let ty = Some(polynomial.ty).filter(|ty| !ty.is_vector())?;
        let Counter { first: mut sum, mut step, .. } = self.evolution(polynomial, id)?;
        for order in 1..=3 {
            if step.terms.is_empty() {
                break;
            }
            let difference = self.evolution(&step, id)?;
            let binomial = self.binomial(count, order);
            let binomial = self.epeg.cast(binomial, ty.element);
            sum = sum.plus(&self.polynomial(binomial).times(&difference.first)?)?;
            step = difference.step;
        }
        step.terms.is_empty().then_some(sum)
    }

    /// `count` choose `order`, exact modulo 2^64: the even factor is halved before the product wraps, and a division
    /// by 3 that leaves no remainder is a multiplication by the inverse.
    fn binomial(&mut self, count: Id, order: u32) -> Id {
        if order == 1 {
            return count;
        }
        let count = self.epeg.cast(count, Scalar::U64);
        let mut with = |op: Op, class: Id, constant: i128| {
            let constant = self.epeg.integer(Scalar::U64.into(), constant);
            self.epeg.op(op, &[class, constant])
        };
        let (half, one_less, two_less) = (with(Op::Shr, count, 1), with(Op::Add, count, -1), with(Op::Add, count, -2));
        let (odd, third) = (with(Op::Or, one_less, 1), with(Op::Mul, two_less, inverse(3).into()));
        let pairs = self.epeg.op(Op::Mul, &[half, odd]);
        if order == 2 { pairs } else { self.epeg.op(Op::Mul, &[pairs, third]) }
    }
}
