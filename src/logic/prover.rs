//! What is assumed at the moment, and the simplest form that a term has under it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::Encoder;
use super::samples::Samples;
use super::solver::Answer;
use super::term::{Head, Operands, Output, Term, Terms, Var};
use crate::base::semantics::{Op, Scalar};

/// One question to the solver may take so much of the work.
const WORK_PER_QUESTION: u64 = 300_000;
const MOST_SUSPECTS: usize = 16;
/// No Linux process has more address space than this.
const GREATEST_ARRAY: i64 = 1 << 56;

/// The simplest form of a loop's output, after the variables that stand for its indices there.
type Solved = (Rc<[Var]>, Term);

/// One more assumption, and what has been found out since.
#[derive(Default)]
pub(super) struct Frame {
    /// A term that has none of these variables is left to the frames before. Empty for a frame that takes all terms.
    scope: Vec<Var>,
    pub facts: Vec<Term>,
    equalities: FxHashMap<Term, Term>,
    pub simplified: FxHashMap<Term, Term>,
    pub solved: FxHashMap<(Term, Output), Solved>,
    pub compared: FxHashMap<(Term, Term), bool>,
    pub congruent: FxHashMap<(Term, Term), bool>,
    refuted: FxHashMap<Term, bool>,
    pub samples: Option<Samples>,
}

pub struct Prover {
    pub terms: Terms,
    pub(super) frames: Vec<Frame>,
    /// How many comparisons are under way, and how many of them have reshaped a loop.
    pub(super) depth: u32,
    pub(super) reshapes: u32,
    /// Values of variables at which two integers seemed to differ.
    pub suspects: Vec<Vec<(Term, i128)>>,
    /// For a condition, the terms in it that the solvers do not look into.
    leaves: FxHashMap<Term, Rc<[Term]>>,
}

impl Prover {
    pub fn new(work: u64) -> Prover {
        let (depth, reshapes, suspects, leaves) = Default::default();
        Prover { terms: Terms::new(work), frames: vec![Frame::default()], depth, reshapes, suspects, leaves }
    }

    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the first frame stays")
    }

    pub(super) fn assuming<T>(&mut self, condition: Term, work: impl FnOnce(&mut Prover) -> T) -> T {
        if self.terms.truth(condition) == Some(true) {
            return work(self);
        }
        self.within(condition, work)
    }

    /// As `assuming`, always in a frame of its own, so that what `work` assumes ends with it.
    pub fn within<T>(&mut self, condition: Term, work: impl FnOnce(&mut Prover) -> T) -> T {
        self.assuming_about(self.terms.vars(condition).to_vec(), condition, work)
    }

    /// Runs `work` under more facts, in a frame that keeps all its results.
    pub fn given<T>(&mut self, facts: &[Term], work: impl FnOnce(&mut Prover) -> T) -> T {
        self.push_facts(facts);
        let result = work(self);
        self.pop_facts();
        result
    }

    pub fn push_facts(&mut self, facts: &[Term]) {
        self.frames.push(Frame::default());
        facts.iter().for_each(|&fact| self.assume(fact));
    }

    pub fn pop_facts(&mut self) {
        self.frames.pop();
    }

    /// A proof that may fail for want of work, and leave the rest.
    pub(super) fn within_work(&mut self, most: u64, proof: impl FnOnce(&mut Prover) -> bool) -> bool {
        let spare = self.terms.work_left().saturating_sub(most);
        self.terms.spend(spare);
        let is_proved = self.given(&[], proof) && !self.terms.is_exhausted();
        self.terms.set_work(self.terms.work_left() + spare);
        is_proved
    }

    pub(super) fn assuming_about<T>(&mut self, scope: Vec<Var>, fact: Term, work: impl FnOnce(&mut Prover) -> T) -> T {
        self.frames.push(Frame { scope, ..Frame::default() });
        self.assume(fact);
        let result = work(self);
        self.frames.pop();
        result
    }

    /// Holds until the newest frame ends.
    pub fn assume(&mut self, condition: Term) {
        for fact in self.terms.conjuncts(condition).into_iter().chain([condition]) {
            let denied = *self.terms.head(fact) == Head::Not;
            let atom = if denied { self.terms.node(fact).operands[0] } else { fact };
            let known = [Some((atom, self.terms.constant(!denied))), self.solution(fact)];
            let (is_constant, is_whole) = (self.terms.truth(fact).is_some(), *self.terms.head(fact) == Head::And);
            let frame = self.frame();
            frame.equalities.extend(known.into_iter().flatten().filter(|_| !is_constant));
            if !is_whole && !frame.facts.contains(&fact) {
                frame.facts.push(fact);
            }
        }
        let frame = self.frame();
        (frame.simplified, frame.solved, frame.refuted, frame.samples) = Default::default();
    }

    pub fn assume_array_exists(&mut self, sizes: &[Term]) {
        let exists = self.terms.array_exists(sizes);
        self.assume(exists);
    }

    /// An equation, solved for its newest part. Nothing older can contain that.
    fn solution(&mut self, fact: Term) -> Option<(Term, Term)> {
        let zero = (*self.terms.head(fact) == Head::IsZero).then(|| self.terms.node(fact).operands[0])?;
        let polynomial = self.terms.polynomial(zero);
        let mut atoms = polynomial.monomials.iter().flat_map(|monomial| &monomial.0);
        let atom = *atoms.clone().max()?;
        let sign = polynomial.coefficient(atom);
        let stands_once = atoms.by_ref().filter(|&&other| other == atom).count() == 1;
        (stands_once && sign.unsigned_abs() == 1)
            .then(|| (atom, self.terms.combination(0, &[(1, atom), (-sign, zero)])))
    }

    /// Runs `work` in the newest frame that bears on `term`, where its results last longest.
    pub(super) fn at_home<T>(&mut self, term: Term, work: impl FnOnce(&mut Prover) -> T) -> T {
        let bears = |frame: &Frame| frame.scope.is_empty() || self.terms.mentions_any(term, &frame.scope);
        let home = self.frames.iter().rposition(bears).unwrap_or(0);
        let newer = self.frames.split_off(home + 1);
        let result = work(self);
        self.frames.extend(newer);
        result
    }

    /// An equal term, in which conditions that the facts decide are gone and loops have their closed forms.
    pub fn simplify(&mut self, term: Term) -> Term {
        if self.terms.as_constant(term).is_some() || self.terms.is_exhausted() {
            return term;
        }
        self.terms.spend(1);
        self.at_home(term, |prover| {
            if let Some(&known) = prover.frame().simplified.get(&term) {
                return known;
            }
            // Equalities of different frames could lead in a circle.
            prover.frame().simplified.insert(term, term);
            let result = prover.stated(term).unwrap_or_else(|| prover.simplify_parts(term));
            prover.frame().simplified.extend([(term, result), (result, result)]);
            result
        })
    }

    fn stated(&mut self, term: Term) -> Option<Term> {
        let equal = *self.frames.iter().rev().find_map(|frame| frame.equalities.get(&term))?;
        Some(self.simplify(equal))
    }

    fn simplify_parts(&mut self, term: Term) -> Term {
        let mut operands: Operands = self.terms.operands(term);
        let result = match *self.terms.head(term) {
            Head::Array => term,
            Head::Output(output) => {
                operands[1..].iter_mut().for_each(|index| *index = self.simplify(*index));
                self.solve(operands[0], output, &operands[1..])
            }
            Head::Choice => {
                let condition = self.simplify(operands[0]);
                if let Some(known) = self.terms.truth(condition) {
                    return self.simplify(operands[if known { 1 } else { 2 }]);
                }
                let (then, otherwise) = (self.simplify(operands[1]), self.simplify(operands[2]));
                self.terms.choice(condition, then, otherwise)
            }
            _ => {
                operands.iter_mut().for_each(|operand| *operand = self.simplify(*operand));
                self.terms.rebuild(term, &operands)
            }
        };
        self.stated(result).or_else(|| self.decided(result)).unwrap_or(result)
    }

    pub(super) fn decided(&mut self, term: Term) -> Option<Term> {
        let operands = self.terms.operands(term);
        match *self.terms.head(term) {
            Head::Less { .. } | Head::IsZero => {
                let truth = if self.follows(term) { true } else { self.refutes(term).then_some(false)? };
                Some(self.terms.constant(truth))
            }
            Head::Not if *self.terms.head(operands[0]) == Head::And => {
                self.follows(term).then(|| self.terms.constant(true))
            }
            // A narrow value that did not wrap is the same polynomial at a greater width.
            Head::Op(Op::Cast(to), from) if from.is_integer() && to.is_integer() && from.bits() < to.bits() => {
                let wide = self.widened(operands[0], term)?;
                let same = self.terms.equals(term, wide);
                self.follows(same).then_some(wide)
            }
            _ => None,
        }
    }

    /// The polynomial `narrow` at the width of `cast`, where it is made of truncated values of that width.
    fn widened(&mut self, narrow: Term, cast: Term) -> Option<Term> {
        let mut polynomial = self.terms.polynomial(narrow);
        for factor in polynomial.monomials.iter_mut().flat_map(|monomial| &mut monomial.0) {
            let truncated = matches!(self.terms.head(*factor), Head::Op(Op::Cast(_), from) if from.is_integer());
            let source = truncated.then(|| self.terms.node(*factor).operands[0])?;
            *factor = (self.terms.sort(source) == self.terms.sort(cast)).then_some(source)?;
        }
        Some(
            self.terms.sum_of(&super::polynomial::Polynomial::new(self.terms.integer_type(cast), polynomial.monomials)),
        )
    }

    /// Whether linear arithmetic alone leads from the facts to `condition`.
    pub fn follows(&mut self, condition: Term) -> bool {
        let denial = self.terms.not(condition);
        self.refutes(denial)
    }

    fn refutes(&mut self, condition: Term) -> bool {
        if let Some(known) = self.terms.truth(condition).or_else(|| self.frame().refuted.get(&condition).map(|&no| !no))
        {
            return !known;
        }
        let refuted = self.is_denied(condition) || self.example(condition).is_err();
        self.frame().refuted.insert(condition, refuted);
        refuted
    }

    /// Whether a fact says the opposite of one of the condition's parts, word for word.
    fn is_denied(&mut self, condition: Term) -> bool {
        let denials: Vec<Term> = self.terms.conjuncts(condition).into_iter().map(|part| self.terms.not(part)).collect();
        self.frames.iter().any(|frame| denials.iter().any(|denial| frame.facts.contains(denial)))
    }

    /// As `follows`, and notes where the condition may fail.
    pub(super) fn follows_or_suspects(&mut self, condition: Term) -> bool {
        let denial = self.terms.not(condition);
        let Ok(values) = self.example(denial) else { return true };
        if self.suspects.len() < MOST_SUSPECTS {
            self.suspects.push(values);
        }
        false
    }

    /// Values of the variables for which the facts and the condition may hold, as far as any are known.
    pub(super) fn example(&mut self, condition: Term) -> Result<Vec<(Term, i128)>, Contradiction> {
        let facts = self.related_facts(condition);
        let mut encoder = Encoder::new(&self.terms);
        // The oldest first, since a product comes after its factors.
        facts.iter().rev().for_each(|&fact| encoder.note_bound(fact));
        encoder.require(condition);
        facts.into_iter().for_each(|fact| encoder.require(fact));
        let allowed = self.terms.work_left().min(WORK_PER_QUESTION);
        let mut left = allowed;
        let result = match encoder.problem.solve(&mut left) {
            Answer::Impossible => Err(Contradiction),
            Answer::OutOfBudget => Ok(Vec::new()),
            Answer::Possible(point) => {
                let variables =
                    encoder.atoms.iter().filter(|(term, _)| matches!(self.terms.head(**term), Head::Var(_)));
                Ok(variables.map(|(&term, &unknown)| (term, point[unknown].0)).collect())
            }
        };
        let size = encoder.problem.formulas.len() as u64;
        self.terms.spend(allowed - left + size / 2);
        result
    }

    pub(super) fn facts(&self) -> Vec<Term> {
        self.frames.iter().rev().flat_map(|frame| &frame.facts).copied().collect()
    }

    fn leaves(&mut self, term: Term) -> Rc<[Term]> {
        let is_leaf = |terms: &Terms, term: Term| {
            matches!(terms.head(term), Head::Var(_) | Head::Symbol(_) | Head::Output(Output::State(_) | Output::Ends))
        };
        if !self.leaves.contains_key(&term) {
            let mut found = self.terms.below(term, |terms, term| !is_leaf(terms, term));
            found.retain(|&term| is_leaf(&self.terms, term));
            self.leaves.insert(term, found.into());
        }
        self.leaves[&term].clone()
    }

    /// The facts that a chain of shared leaves ties to `term`, the nearest first.
    pub(super) fn related_facts(&mut self, term: Term) -> Vec<Term> {
        let mut leaves: FxHashSet<Term> = self.leaves(term).iter().copied().collect();
        let mut others: Vec<_> = self.facts().into_iter().map(|fact| (fact, self.leaves(fact))).collect();
        let mut related = Vec::new();
        loop {
            let known = related.len();
            related.extend(
                others.extract_if(.., |(_, own)| own.is_empty() || own.iter().any(|leaf| leaves.contains(leaf))),
            );
            if related.len() == known {
                return related.into_iter().map(|(fact, _)| fact).collect();
            }
            leaves.extend(related[known..].iter().flat_map(|(_, own)| own.iter()));
        }
    }
}

pub(super) struct Contradiction;

impl Terms {
    /// Beside a size of 0, the others may be as large as an `i64`.
    pub fn array_exists(&mut self, sizes: &[Term]) -> Term {
        let [zero, greatest] = [0, GREATEST_ARRAY].map(|value| self.integer(Scalar::I64, value));
        let mut parts = Vec::new();
        for &size in sizes {
            let mut excuses: Vec<Term> =
                sizes.iter().filter(|&&other| other != size).map(|&other| self.is_zero(other)).collect();
            excuses.push(self.at_most(size, greatest, true));
            parts.extend([self.at_most(zero, size, true), self.or(&excuses)]);
        }
        self.and(&parts)
    }
}
