//! Proves two terms equal: by normal forms, by congruence, by linear arithmetic, by cases, and last by reshaping a loop.

use rustc_hash::FxHashMap;

use super::binder::Substitution;
use super::prover::Prover;
use super::term::{BOOL, Head, Sort, Term, Terms};
use crate::base::semantics::Op;

const MOST_DEPTH: u32 = 600;

/// Whether linear arithmetic and case splits see through a term.
fn is_transparent(terms: &Terms, term: Term) -> bool {
    match terms.head(term) {
        Head::Sum(_) | Head::Product | Head::IsZero | Head::Less { .. } | Head::And | Head::Not | Head::Choice => true,
        Head::Op(Op::Cast(to), from) => to.is_integer() && from.is_integer(),
        _ => false,
    }
}

/// The terms at the top of two that are compared.
pub(super) struct Surface {
    /// What stands in only one of them, newest first, and what stands in both.
    pub own: [Vec<Term>; 2],
    pub common: Vec<Term>,
}

impl Surface {
    pub fn of(terms: &mut Terms, sides: [Term; 2], enters: impl Fn(&Terms, Term) -> bool) -> Surface {
        let [mut a, mut b] = sides.map(|side| terms.below(side, &enters));
        let has = |all: &[Term], term: &Term| all.binary_search_by(|other| term.cmp(other)).is_ok();
        let common: Vec<Term> = a.extract_if(.., |term| has(&b, term)).collect();
        b.retain(|term| !has(&common, term));
        Surface { own: [a, b], common }
    }

    fn differing(&self) -> impl Iterator<Item = Term> + Clone {
        self.own.iter().flatten().copied()
    }
}

impl Prover {
    pub fn holds(&mut self, condition: Term) -> bool {
        let always = self.terms.constant(true);
        self.equal(condition, always)
    }

    pub fn equal_where(&mut self, condition: Term, a: Term, b: Term) -> bool {
        let condition = if a == b { return !self.terms.is_exhausted() } else { self.simplify(condition) };
        self.terms.truth(condition) == Some(false) || self.assuming(condition, |prover| prover.equal(a, b))
    }

    /// True only where the two are the same, bit for bit, whenever the assumptions hold.
    pub fn equal(&mut self, a: Term, b: Term) -> bool {
        let (a, b) = if a == b { (a, b) } else { (self.simplify(a), self.simplify(b)) };
        if a == b || self.terms.is_exhausted() || self.terms.sort(a) != self.terms.sort(b) || self.depth == MOST_DEPTH {
            return a == b && !self.terms.is_exhausted();
        }
        let pair = (a.min(b), a.max(b));
        let proved_before = self.frames.iter().any(|frame| frame.compared.get(&pair) == Some(&true));
        if let Some(known) = proved_before.then_some(true).or(self.frame().compared.get(&pair).copied()) {
            return known;
        }
        self.frame().compared.insert(pair, false);
        self.depth += 1;
        let result = self.compare(a, b) && !self.terms.is_exhausted();
        self.depth -= 1;
        self.frame().compared.insert(pair, result);
        result
    }

    fn compare(&mut self, a: Term, b: Term) -> bool {
        if *self.terms.head(a) == Head::Array {
            return self.congruent(a, b);
        }
        let is_integer = self.terms.sort(a).integer().is_some();
        let same = (is_integer || self.terms.sort(a) == BOOL).then(|| self.terms.equals(a, b));
        if same.is_some_and(|same| self.terms.truth(same) == Some(false)) {
            return false;
        }
        if let Some(result) = self.with_same_condition(a, b) {
            return result;
        }
        let surface = Surface::of(&mut self.terms, [a, b], is_transparent);
        let mut merged = self.merge_leaves(&surface);
        if let Some(&oldest) = merged.keys().min() {
            let [a, b] = [a, b].map(|side| self.terms.replace(side, oldest, &mut merged));
            return self.equal(a, b);
        }
        if same.is_some_and(|same| self.follows_or_suspects(same)) {
            return true;
        }
        if let Some(condition) = self.condition_to_split(&surface, a) {
            let denial = self.terms.not(condition);
            return [condition, denial].into_iter().all(|case| self.assuming(case, |prover| prover.equal(a, b)));
        }
        self.without_remainders(&surface, [a, b]) || self.by_inner_cases(a, b) || self.by_reshaping(&surface, [a, b])
    }

    /// Two choices on one condition. An equality of what both arms build on then serves both cases.
    fn with_same_condition(&mut self, a: Term, b: Term) -> Option<bool> {
        let [x, y] = [a, b].map(|side| (*self.terms.head(side) == Head::Choice).then(|| self.terms.operands(side)));
        let (x, y) = (x?, y?);
        (x[0] == y[0] && self.terms.sort(a) == Sort::Opaque && self.equal(x[2], y[2]))
            .then(|| self.equal_where(x[0], x[1], y[1]))
    }

    /// Finds the opaque terms on the surface that are equal, and maps each to the oldest of its kind.
    fn merge_leaves(&mut self, surface: &Surface) -> FxHashMap<Term, Term> {
        let mut leaves: Vec<Term> = surface.differing().chain(surface.common.iter().copied()).collect();
        leaves.retain(|&term| !is_transparent(&self.terms, term) && !self.terms.node(term).operands.is_empty());
        leaves.sort_unstable();
        let (mut merged, mut kept) = (FxHashMap::default(), Vec::new());
        for leaf in leaves {
            let is_common = |term: &Term| surface.common.contains(term);
            let mut rivals = kept.iter().copied().filter(|rival| !(is_common(rival) && is_common(&leaf)));
            match rivals.find(|&rival| self.congruent(rival, leaf)) {
                Some(rival) => {
                    merged.insert(leaf, rival);
                    if self.terms.sort(leaf).integer().is_some() || self.terms.sort(leaf) == BOOL {
                        let same = self.terms.equals(leaf, rival);
                        self.frame().facts.push(same);
                    }
                }
                None => kept.push(leaf),
            }
        }
        merged
    }

    fn congruent(&mut self, a: Term, b: Term) -> bool {
        let (x, y) = (self.terms.node(a).clone(), self.terms.node(b).clone());
        self.terms.spend(1);
        let are_outputs = matches!((&x.head, &y.head), (Head::Output(_), Head::Output(_)));
        if x.sort != y.sort || x.operands.len() != y.operands.len() || x.head != y.head && !are_outputs {
            return false;
        }
        let proved_before = self.frames.iter().any(|frame| frame.congruent.get(&(a, b)) == Some(&true));
        if let Some(known) = proved_before.then_some(true).or(self.frame().congruent.get(&(a, b)).copied()) {
            return known;
        }
        let result = match (x.head, y.head) {
            (Head::Output(first), Head::Output(second)) => {
                self.all_equal(&x.operands[1..], &y.operands[1..])
                    && self.same_outputs((x.operands[0], first), (y.operands[0], second))
            }
            (Head::Array, _) => self.same_arrays(a, b),
            (Head::Op(op, _), _) if op.is_commutative() => self.equal_in_any_order(&x.operands, &y.operands),
            _ => self.all_equal(&x.operands, &y.operands),
        };
        self.frame().congruent.insert((a, b), result);
        result
    }

    /// The last come first: a history is the first operand, and the most costly to compare.
    fn all_equal(&mut self, a: &[Term], b: &[Term]) -> bool {
        a.iter().zip(b).rev().all(|(&a, &b)| self.equal(a, b))
    }

    fn equal_in_any_order(&mut self, a: &[Term], b: &[Term]) -> bool {
        let (mut left, mut right) = (a.to_vec(), b.to_vec());
        left.retain(|term| right.iter().position(|other| other == term).map(|place| right.remove(place)).is_none());
        left.into_iter().all(|term| {
            right.iter().position(|&other| self.equal(term, other)).map(|place| right.remove(place)).is_some()
        })
    }

    fn same_arrays(&mut self, a: Term, b: Term) -> bool {
        let ((vars, x), (other_vars, y)) = (self.terms.open(a), self.terms.open(b));
        let (rank, indices) = (vars.len(), self.terms.indices(&vars));
        let other_cell = self.terms.substitute(y[rank], &mut Substitution::of(&other_vars, &indices));
        let inside: Vec<Term> =
            indices.iter().zip(&x).map(|(&index, &size)| self.terms.less(index, size, false)).collect();
        let inside = self.terms.and(&inside);
        self.all_equal(&x[..rank], &y[..rank]) && self.equal_where(inside, x[rank], other_cell)
    }

    /// The condition of a choice on the surface. Between truths, any part may decide whether two others are equal.
    fn condition_to_split(&mut self, surface: &Surface, side: Term) -> Option<Term> {
        let terms = &self.terms;
        let is_linear = |&term: &Term| {
            *terms.head(term) != Head::Product && (is_transparent(terms, term) || terms.node(term).operands.is_empty())
        };
        let all = surface.differing().chain(surface.common.iter().copied());
        let has_loops = all.clone().any(|term| matches!(terms.head(term), Head::Output(_)));
        let is_number = matches!(terms.sort(side), Sort::Of(ty) if !ty.is_float());
        // The solver has already tried all cases.
        if is_number && !has_loops && surface.differing().all(|term| is_linear(&term)) {
            return None;
        }
        let choices =
            all.clone().filter(|&term| *terms.head(term) == Head::Choice).map(|term| terms.node(term).operands[0]);
        let loops_differ = surface.differing().any(|term| matches!(terms.head(term), Head::Output(_)));
        let is_atom = |&term: &Term| matches!(terms.head(term), Head::IsZero | Head::Less { .. } | Head::Var(_));
        let atoms = all.filter(|&term| loops_differ && terms.sort(term) == BOOL).filter(is_atom);
        choices.chain(atoms).find(|&condition| self.is_open(condition))
    }

    fn is_open(&self, condition: Term) -> bool {
        let denies = |fact: Term| *self.terms.head(fact) == Head::Not && self.terms.node(fact).operands[0] == condition;
        !self.frames.iter().flat_map(|frame| &frame.facts).any(|&fact| fact == condition || denies(fact))
    }

    /// `x % y` is `x - x / y * y`.
    fn without_remainders(&mut self, surface: &Surface, sides: [Term; 2]) -> bool {
        let mut expanded = FxHashMap::default();
        for term in surface.differing() {
            if let Head::Op(Op::Rem, ty) = *self.terms.head(term) {
                let operands = self.terms.operands(term);
                let quotient = self.terms.apply(Op::Div, ty, &operands);
                let whole = self.terms.multiply(quotient, operands[1]);
                expanded.insert(term, self.terms.subtract(operands[0], whole));
            }
        }
        let Some(&oldest) = expanded.keys().min() else { return false };
        let [a, b] = sides.map(|side| self.terms.replace(side, oldest, &mut expanded));
        self.equal(a, b)
    }

    /// Splits on a choice below the surface that only one side makes, as after unswitching or factoring.
    fn by_inner_cases(&mut self, a: Term, b: Term) -> bool {
        let [x, y] = [a, b].map(|side| {
            let all = self.terms.below(side, |_, _| true);
            let choices = all.into_iter().filter(|&term| *self.terms.head(term) == Head::Choice);
            choices
                .map(|choice| self.terms.node(choice).operands[0])
                .filter(|&c| self.terms.stands_alone(c))
                .collect::<Vec<_>>()
        });
        let mut own = x.iter().filter(|c| !y.contains(c)).chain(y.iter().filter(|c| !x.contains(c)));
        let Some(&condition) = own.find(|&&condition| self.is_open(condition)) else { return false };
        let denial = self.terms.not(condition);
        self.rarely(|prover| [condition, denial].into_iter().all(|case| prover.equal_where(case, a, b)))
    }
}
