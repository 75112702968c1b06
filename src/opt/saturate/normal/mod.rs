//! A polynomial normal form for integer arithmetic, in place of associativity and distributivity.
//!
//! Each largest integer expression is read as a polynomial, and written back in one way: grouped by the loop in which
//! its terms vary, so that the invariant ones can be hoisted, and factored by Horner's rule. Equal polynomials thus
//! meet in one class. Where a polynomial varies only through counters, it also gets a counter of its own.

mod counters;

use std::rc::Rc;

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};

use super::epeg::{Epeg, Kind, Reason, Term, Topic};
use super::fragments::Usage;
use crate::analysis::interval::Interval;
use crate::base::semantics::Op;
use crate::ir::peg::{LoopId, LoopLevel};
use counters::{Counter, Trips};

type Polynomial = crate::analysis::polynomial::Polynomial<Id>;

struct Normalizer<'e> {
    epeg: &'e mut Epeg,
    polynomials: FxHashMap<Id, Rc<Polynomial>>,
    built: FxHashMap<Polynomial, Id>,
    /// How each atom moves, where it is a counter.
    counters: FxHashMap<Id, Option<Rc<Counter>>>,
    /// The θs of the counters, old and new, and the same in order for each loop.
    thetas: FxHashMap<Counter, Id>,
    loop_thetas: FxHashMap<LoopId, Vec<(Id, Counter)>>,
    trips: FxHashMap<LoopId, Option<Trips>>,
    /// Merged only at the end, so that atoms keep their numbers.
    equalities: Vec<(Id, Id, Topic, &'static str)>,
}

/// Adds the normal forms to a tidy e-graph, until it has `most_nodes`. Gives the loops that were found to end.
pub fn run(epeg: &mut Epeg, roots: &[(Id, Usage)], exits: &[(LoopId, Id)], most_nodes: usize) -> Vec<LoopId> {
    let mut terms: Vec<(Id, Term)> = epeg.all_terms().map(|(class, term)| (class, term.clone())).collect();
    terms.sort_unstable_by_key(|&(class, _)| class);
    let (polynomials, built, counters, thetas, loop_thetas, trips, equalities) = Default::default();
    let mut normalizer = Normalizer { epeg, polynomials, built, counters, thetas, loop_thetas, trips, equalities };

    let mut largest: Vec<(Id, bool)> = roots.iter().map(|&(class, usage)| (class, usage != Usage::Value)).collect();
    for (class, term) in &terms {
        if let Kind::Theta(_) = term.kind {
            normalizer.register_theta(*class);
        }
    }
    for (class, term) in &terms {
        let is_integer = normalizer.epeg.facts(*class).ty.element.is_integer();
        if !is_integer || !is_arithmetic(term) || normalizer.polynomial(*class).as_atom() == Some(*class) {
            largest.extend(term.operands.iter().map(|&operand| (operand, false)));
        }
    }
    let mut done = FxHashSet::default();
    for (class, is_address) in largest {
        let class = normalizer.epeg.find(class);
        let wanted = normalizer.epeg.facts(class).ty.element.is_integer() && normalizer.epeg.size() < most_nodes;
        if wanted && done.insert((class, is_address)) {
            let polynomial = normalizer.polynomial(class);
            let normal = if is_address { normalizer.build(&polynomial) } else { normalizer.build_value(&polynomial) };
            normalizer.equate(class, normal, Topic::Regrouping, "normal-form");
        }
    }
    for (class, term) in &terms {
        if matches!(term.kind, Kind::Op(Op::Div | Op::Rem)) && normalizer.epeg.size() < most_nodes {
            normalizer.count_division(*class, term);
        }
    }
    let finite = exits.iter().filter(|&&(id, exit)| normalizer.replace_exit(id, exit)).map(|&(id, _)| id).collect();

    let mut reasons: FxHashMap<&str, Reason> = FxHashMap::default();
    for (class, result, topic, name) in normalizer.equalities {
        epeg.equate(class, result, reasons.entry(name).or_insert_with(|| Reason::new(topic, name)));
    }
    epeg.tidy();
    finite
}

fn is_arithmetic(term: &Term) -> bool {
    matches!(term.kind, Kind::Op(Op::Add | Op::Sub | Op::Neg | Op::Mul | Op::Shl))
}

impl Normalizer<'_> {
    fn equate(&mut self, class: Id, result: Id, topic: Topic, name: &'static str) {
        if class != result {
            self.equalities.push((class, result, topic, name));
        }
    }

    fn polynomial(&mut self, class: Id) -> Rc<Polynomial> {
        let class = self.epeg.find(class);
        if let Some(known) = self.polynomials.get(&class) {
            return known.clone();
        }
        // A class that is met again on the way stays an atom.
        let atom = Rc::new(Polynomial::atom(self.epeg.facts(class).ty, class));
        self.polynomials.insert(class, atom.clone());
        let Some(polynomial) = self.expand(class).map(Rc::new) else { return atom };
        self.polynomials.insert(class, polynomial.clone());
        polynomial
    }

    fn expand(&mut self, class: Id) -> Option<Polynomial> {
        let facts = *self.epeg.facts(class);
        if let Some(constant) = facts.constant {
            return Some(Polynomial::constant(facts.ty, constant.bits() as i64));
        }
        let terms = self.epeg.terms(class);
        if terms.iter().any(|term| matches!(term.kind, Kind::Theta(_) | Kind::Leaf(..))) {
            return None;
        }
        let term = terms.iter().find(|term| is_arithmetic(term) || matches!(term.kind, Kind::Eval(_)))?.clone();
        let (first, last) = (term.operands[0], term.operands[term.operands.len() - 1]);
        let op = match term.kind {
            Kind::Eval(id) => {
                let closed = self.closed_form(class, id, first, last);
                if closed.is_none() {
                    self.factor_sum(class, id, first, last);
                }
                return closed;
            }
            Kind::Op(op) => op,
            _ => return None,
        };
        let (a, b) = (self.polynomial(first), self.polynomial(last));
        match op {
            Op::Add => a.plus(&b),
            Op::Sub => a.minus(&b),
            Op::Mul => a.times(&b),
            Op::Shl => Some(a.scaled(1 << (b.as_constant()? as u32 % facts.ty.element.bits()))),
            _ => Some(a.scaled(-1)),
        }
    }

    /// The innermost loop in which a polynomial varies.
    fn level(&self, polynomial: &Polynomial) -> LoopLevel {
        polynomial.atoms().map(|atom| self.epeg.facts(atom).anchor).max()?.level
    }

    /// The terms that vary in the polynomial's innermost loop, and the others.
    fn split_by_level(&self, polynomial: &Polynomial) -> (Polynomial, Polynomial) {
        let level = self.level(polynomial);
        polynomial.split(|factors| factors.iter().any(|&factor| self.epeg.level(factor) == level))
    }

    /// As `build`. An address takes a constant for free, but a value does better with it among the invariant terms.
    fn build_value(&mut self, polynomial: &Polynomial) -> Id {
        let class = self.build(polynomial);
        let has_constant = polynomial.terms.first().is_some_and(|(factors, _)| factors.is_empty());
        let (inner, outer) = self.split_by_level(polynomial);
        if has_constant && !inner.terms.is_empty() && outer.terms.len() > 1 {
            let hoisted = self.sum(&outer, &inner);
            self.equate(class, hoisted, Topic::Regrouping, "normal-form");
        }
        if has_constant && (inner.as_atom().is_none() || outer.terms.len() > 1) {
            self.add_counter(class, polynomial);
        }
        class
    }

    fn build(&mut self, polynomial: &Polynomial) -> Id {
        if let Some(value) = polynomial.as_constant() {
            return self.epeg.integer(polynomial.ty, value.into());
        }
        if let Some(&class) = self.built.get(polynomial) {
            return class;
        }
        let (constant, variable) = polynomial.split(|factors| factors.is_empty());
        let class = if constant.terms.is_empty() {
            polynomial.as_atom().unwrap_or_else(|| self.group(polynomial))
        } else {
            let operands = [self.build(&variable), self.build(&constant)];
            self.epeg.op(Op::Add, &operands)
        };
        self.built.insert(polynomial.clone(), class);
        if constant.terms.is_empty() {
            self.add_counter(class, polynomial);
        }
        class
    }

    /// Writes a polynomial that has no constant term.
    fn group(&mut self, polynomial: &Polynomial) -> Id {
        let (inner, outer) = self.split_by_level(polynomial);
        if !outer.terms.is_empty() {
            return self.sum(&outer, &inner);
        }
        let level = self.level(polynomial);
        let occurrences = |atom: Id| polynomial.terms.iter().filter(|(factors, _)| factors.contains(&atom)).count();
        let rank = |&atom: &Id| (occurrences(atom), self.epeg.facts(atom).anchor, atom);
        let common = polynomial.atoms().max_by_key(rank).expect("a polynomial that is no constant has an atom");
        let (with, others) = polynomial.split(|factors| factors.contains(&common));
        let quotient = with.without(common);

        // A constant factor goes into an invariant one where there is one, and else outside, as an address wants it.
        let scale = polynomial.scale();
        let has_invariant_factor = others.terms.is_empty() && quotient.atoms().any(|a| self.epeg.level(a) != level);
        if scale != 1 && !has_invariant_factor {
            let unscaled = polynomial.divided(scale);
            // The least integer is its own negation.
            if unscaled != *polynomial {
                let unscaled = self.build(&unscaled);
                return self.scale(unscaled, scale);
            }
        }
        if others.terms.is_empty() {
            let quotient = self.build_value(&quotient);
            return self.epeg.op(Op::Mul, &[common, quotient]);
        }
        // A running sum joins last, so that its chain from iteration to iteration is one addition long.
        match polynomial.atoms().find(|&atom| self.is_carried(atom)) {
            Some(carried) if with.terms.len() == 1 => {
                let (with, others) = polynomial.split(|factors| factors.contains(&carried));
                self.sum(&others, &with)
            }
            _ => self.sum(&others, &with),
        }
    }

    /// Takes an invariant factor of all that a loop adds to `sum` out of the θ. `class` is the sum after the loop.
    fn factor_sum(&mut self, class: Id, id: LoopId, sum: Id, exit: Id) -> Option<()> {
        let theta = self.epeg.terms(sum).iter().find(|term| term.kind == Kind::Theta(id))?.clone();
        let ty = self.epeg.facts(sum).ty;
        let step = self.polynomial(theta.operands[1]).minus(&Polynomial::atom(ty, sum))?;
        if step.as_constant().is_some() || step.atoms().any(|atom| atom == sum) {
            return None;
        }
        let is_common = |atom: &Id| step.terms.iter().all(|(factors, _)| factors.contains(atom));
        let common = step.atoms().filter(|&atom| self.epeg.is_invariant(atom, id)).find(is_common);
        let (factor, rest) = match (common, step.scale()) {
            (Some(atom), _) => (atom, step.without(atom)),
            (None, 1 | -1) => return None,
            (None, scale) => (self.epeg.integer(ty, scale.into()), step.divided(scale)),
        };
        let (zero, rest) = (self.epeg.integer(ty, 0), self.build_value(&rest));
        let bare = self.epeg.open_theta(id, ty, Interval::full(ty.element));
        let next = self.epeg.op(Op::Add, &[bare, rest]);
        self.epeg.close_theta(bare, id, zero, next);
        let total = self.epeg.add(Kind::Eval(id), &[bare, exit]);
        let product = self.epeg.op(Op::Mul, &[total, factor]);
        let result = self.epeg.op(Op::Add, &[theta.operands[0], product]);
        self.equate(class, result, Topic::Regrouping, "factor-theta");
        Some(())
    }

    fn is_carried(&self, atom: Id) -> bool {
        self.counters.get(&atom).is_some_and(Option::is_none)
            && self.epeg.terms(atom).iter().any(|term| matches!(term.kind, Kind::Theta(_)))
    }

    fn sum(&mut self, a: &Polynomial, b: &Polynomial) -> Id {
        let negated = |side: &Polynomial| Some(side.scaled(-1)).filter(|side| side.terms.iter().all(|term| term.1 > 0));
        let (op, operands) = match (negated(a), negated(b)) {
            (_, Some(b)) => (Op::Sub, [self.build(a), self.build(&b)]),
            (Some(a), _) => (Op::Sub, [self.build(b), self.build(&a)]),
            _ => (Op::Add, [self.build(a), self.build(b)]),
        };
        self.epeg.op(op, &operands)
    }

    fn scale(&mut self, class: Id, by: i64) -> Id {
        let (op, amount) = match by {
            -1 => return self.epeg.op(Op::Neg, &[class]),
            _ if by.count_ones() == 1 => (Op::Shl, by.trailing_zeros().into()),
            _ => (Op::Mul, by.into()),
        };
        let amount = self.epeg.integer(self.epeg.facts(class).ty, amount);
        self.epeg.op(op, &[class, amount])
    }
}
