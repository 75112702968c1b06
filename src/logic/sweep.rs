//! Proves large terms equal from their leaves up, as SAT sweeping does for circuits (Kuehlmann and Krohm, *Equivalence
//! checking using cuts and heaps*). Parts that agree on the samples are compared and merged, so each comparison is small.

use rustc_hash::{FxHashMap, FxHashSet};

use super::equal::Surface;
use super::prover::Prover;
use super::term::{BOOL, Head, Sort, Term, Terms};
use crate::base::semantics::{Op, Scalar};

const MOST_RIVALS: usize = 3;
const WORK_FOR_PARTS: u64 = 60_000;
const WORK_FOR_WHOLES: u64 = 1_500_000;
/// A shared part with more terms than this is first taken as an unknown.
const LARGEST_KEPT: usize = 12;

fn is_first_order(terms: &Terms, term: Term) -> bool {
    !terms.head(term).binds() && !matches!(terms.head(term), Head::Output(_))
}

impl Prover {
    pub fn is_valid(&mut self, condition: Term) -> bool {
        let always = self.terms.constant(true);
        self.terms.conjuncts(condition).into_iter().all(|part| self.same(part, always))
    }

    /// As `equal`, for terms that may be large but have few loops.
    pub fn same(&mut self, a: Term, b: Term) -> bool {
        let is_proved = a == b
            || self.terms.sort(a) == self.terms.sort(b)
                && !self.terms.is_exhausted()
                && (self.linearly_same(a, b) || !self.seem_to_differ(a, b) && self.swept(a, b));
        is_proved && !self.terms.is_exhausted()
    }

    pub fn seem_to_differ(&mut self, a: Term, b: Term) -> bool {
        !self.terms.has_loop(a) && !self.terms.has_loop(b) && self.sampled(a) != self.sampled(b)
    }

    fn equation(&mut self, a: Term, b: Term) -> Option<Term> {
        (self.terms.sort(a) == BOOL || self.terms.sort(a).integer().is_some()).then(|| self.terms.equals(a, b))
    }

    /// Tries only what has few cases.
    fn linearly_same(&mut self, a: Term, b: Term) -> bool {
        let Some(equation) = self.equation(a, b) else { return false };
        let parts = self
            .terms
            .below(equation, |terms, term| is_first_order(terms, term) && !matches!(terms.head(term), Head::Var(_)));
        parts.into_iter().filter(|&part| *self.terms.head(part) == Head::Choice).count() <= 4 && self.follows(equation)
    }

    fn swept(&mut self, a: Term, b: Term) -> bool {
        let mut classes: FxHashMap<(Sort, Vec<u64>), Vec<Term>> = FxHashMap::default();
        let facts = self.facts();
        let facts = self.terms.and(&facts);
        for term in self.terms.below(facts, is_first_order).into_iter().rev() {
            if is_first_order(&self.terms, term) {
                classes.entry((self.terms.sort(term), self.sampled(term))).or_default().push(term);
            }
        }
        let Surface { own, common } = Surface::of(&mut self.terms, [a, b], is_first_order);
        let mut all = [&own[0][..], &own[1], &common].concat();
        all.sort_unstable();
        // Two parts of one side are worth comparing only where the other side is a mere truth.
        let sides: FxHashMap<Term, usize> =
            (0..2).flat_map(|side| own[side].iter().map(move |&term| (term, side))).collect();
        let is_condition = self.terms.truth(b).is_some();
        let (mut merged, mut equations) = (FxHashMap::<Term, Term>::default(), Vec::new());
        for term in all {
            if !is_first_order(&self.terms, term) || self.terms.is_exhausted() {
                merged.insert(term, term);
                continue;
            }
            let operands: Vec<Term> = self.terms.operands(term).iter().map(|operand| merged[operand]).collect();
            let rebuilt = self.terms.rebuild(term, &operands);
            let rebuilt = self.normalized(rebuilt);
            let key = (self.terms.sort(term), self.sampled(term));
            let is_outer = term == a || term == b;
            let mut rivals = classes.get(&key).cloned().unwrap_or_default();
            rivals.retain(|rival| {
                is_condition || sides.contains_key(&term) && sides.get(rival) != sides.get(&term) || *rival == rebuilt
            });
            let found = if is_outer { None } else { self.known_as(rebuilt, &key.1, &rivals) };
            let result = found.unwrap_or(rebuilt);
            let class = classes.entry(key).or_default();
            if !class.contains(&result) {
                class.push(result);
            }
            if result != term && self.terms.sort(term) != BOOL {
                equations.push((term, result));
            }
            merged.insert(term, result);
        }
        // The facts still speak of the terms that were replaced.
        let in_facts: FxHashSet<Term> = self.terms.below(facts, is_first_order).into_iter().collect();
        equations.retain(|(term, _)| in_facts.contains(term));
        let equations: Vec<Term> =
            equations.into_iter().filter_map(|(term, result)| self.equation(term, result)).collect();
        let (a, b) = (merged[&a], merged[&b]);
        a == b
            || self.given(&[], |prover| {
                prover.frame().facts.extend(equations);
                prover.within_work(WORK_FOR_WHOLES, |prover| prover.by_residues(a, b))
                    || prover.by_any_means(a, b, WORK_FOR_WHOLES)
            })
    }

    /// A constant or one of `rivals` that the term is proved to equal.
    fn known_as(&mut self, term: Term, values: &[u64], rivals: &[Term]) -> Option<Term> {
        let is_constant = values.iter().all(|&value| value == values[0]);
        if self.terms.as_constant(term).is_some() {
            return None;
        }
        if self.terms.sort(term) == BOOL && is_constant {
            for truth in
                [false, true].into_iter().filter(|&truth| values.first().is_none_or(|&value| value == u64::from(truth)))
            {
                let constant = self.terms.constant(truth);
                if self.linearly_same(term, constant) {
                    return Some(constant);
                }
            }
        }
        let earlier = &rivals[..rivals.iter().position(|&rival| rival == term).unwrap_or(rivals.len())];
        // Where the samples tell nothing apart, only the cheapest proof is worth a try.
        earlier.iter().rev().take(MOST_RIVALS).copied().find(|&rival| {
            let is_alike =
                std::mem::discriminant(self.terms.head(term)) == std::mem::discriminant(self.terms.head(rival));
            let is_leaf = [term, rival].iter().all(|&side| self.terms.node(side).operands.is_empty());
            self.linearly_same(term, rival)
                || !is_leaf && (!is_constant || is_alike) && self.by_any_means(term, rival, WORK_FOR_PARTS)
        })
    }

    fn by_any_means(&mut self, a: Term, b: Term, work: u64) -> bool {
        let cut = self.cut(a, b);
        let mut pairs = cut.into_iter().chain([[a, b]]);
        pairs.any(|[a, b]| {
            let is_bitwise = self.differ_in_bits(a, b);
            is_bitwise && self.within_work(work, |prover| prover.by_circuit(a, b))
                || self.within_work(work, |prover| prover.equal(a, b))
        })
    }

    /// The two terms with unknowns for the large parts that they share, if there are any.
    fn cut(&mut self, a: Term, b: Term) -> Option<[Term; 2]> {
        let surface = Surface::of(&mut self.terms, [a, b], is_first_order);
        let mut unknowns = FxHashMap::default();
        for part in surface.own.iter().flatten().flat_map(|&term| self.terms.operands(term)).collect::<Vec<_>>() {
            let is_large = |terms: &mut Terms| {
                terms.below(part, |terms, term| !matches!(terms.head(term), Head::Var(_))).len() > LARGEST_KEPT
            };
            if surface.common.contains(&part) && !unknowns.contains_key(&part) && is_large(&mut self.terms) {
                unknowns.insert(part, self.terms.unknown(self.terms.sort(part)));
            }
        }
        let oldest = *unknowns.keys().min()?;
        Some([a, b].map(|side| self.terms.replace(side, oldest, &mut unknowns)))
    }

    /// Whether an operator stands in them that linear arithmetic does not see through, and a circuit does.
    fn differ_in_bits(&mut self, a: Term, b: Term) -> bool {
        let parts = [a, b].map(|side| {
            self.terms
                .below(side, |terms, term| is_first_order(terms, term) && !matches!(terms.head(term), Head::Var(_)))
        });
        parts.concat().into_iter().any(|term| match *self.terms.head(term) {
            Head::Op(Op::Add | Op::Mul | Op::Div | Op::Sqrt | Op::Neg, ty) => !ty.is_float(),
            Head::Op(..) | Head::Table(_) => true,
            _ => false,
        })
    }

    /// The form of an operator that needs no sign, no wrap or no rounding, where the facts allow it.
    pub(super) fn normalized(&mut self, term: Term) -> Term {
        let (&Head::Op(op, ty), operands) = (self.terms.head(term), self.terms.operands(term)) else { return term };
        if !ty.is_integer() {
            return term;
        }
        let (zero, unsigned) = (self.terms.integer(ty, 0), Scalar::integer(ty.bits(), false));
        let mut are_natural = |operands: &[Term]| {
            let parts: Vec<Term> = operands.iter().map(|&operand| self.terms.at_most(zero, operand, true)).collect();
            let all = self.terms.and(&parts);
            self.sampled(all).iter().all(|&holds| holds == 1) && self.follows(all)
        };
        match op {
            Op::Div | Op::Rem | Op::Shr if ty.is_signed() && are_natural(&operands) => {
                let term = self.terms.apply(op, unsigned, &operands);
                self.normalized(term)
            }
            Op::Cast(to) if to.is_float() && ty == Scalar::U64 && are_natural(&operands) => {
                self.terms.apply(op, Scalar::I64, &operands)
            }
            Op::Cast(to) if to.is_integer() && to.bits() > ty.bits() => {
                let plain = if ty.is_signed() && are_natural(&operands) {
                    self.terms.apply(op, unsigned, &operands)
                } else {
                    term
                };
                if *self.terms.head(plain) == Head::Op(op, ty) || *self.terms.head(plain) == Head::Op(op, unsigned) {
                    self.decided(plain).unwrap_or(plain)
                } else {
                    plain
                }
            }
            Op::Shr => {
                let count = self.terms.as_integer(operands[1]).filter(|count| (1..32).contains(count));
                let whole = count.and_then(|count| self.terms.split_low_bits(operands[0], count as u32));
                whole.map(|(whole, _)| whole).filter(|&whole| self.linearly_same(term, whole)).unwrap_or(term)
            }
            _ => term,
        }
    }
}
