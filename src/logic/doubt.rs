//! What `--verify` asks beside proofs: why a condition does not follow.

use super::binder::Substitution;
use super::prover::Prover;
use super::term::{BOOL, Head, Term, Terms};

pub enum Doubt {
    OutOfWork,
    /// Variables, and values for them at which the facts hold and the condition does not.
    Counterexample(Vec<(Term, i128)>),
    Undecided,
}

impl Prover {
    /// For a condition that [`Prover::follows`] has not proved.
    pub fn doubt(&mut self, condition: Term) -> Doubt {
        self.suspects.clear();
        if self.follows_or_suspects(condition) && !self.terms.is_exhausted() {
            return Doubt::Undecided;
        }
        let mut values = self.suspects.pop().unwrap_or_default();
        let is_decided = self.terms.truth(condition).is_some();
        if self.terms.is_exhausted() || values.is_empty() && !is_decided && self.has_integer(condition) {
            return Doubt::OutOfWork;
        }
        values.sort_unstable();
        // The solver knows only bounds of what is not linear, so its point is tried on the terms themselves.
        let mut point = Substitution::default();
        for &(term, value) in &values {
            if let (&Head::Var(var), true) = (self.terms.head(term), self.terms.node(term).operands.is_empty()) {
                point = point.with(var, &[], self.terms.integer(self.terms.integer_type(term), value as i64));
            }
        }
        let facts: Vec<Term> = self.frames.iter().flat_map(|frame| &frame.facts).copied().collect();
        let [holds, known] = [condition, self.terms.and(&facts)].map(|term| self.terms.substitute(term, &mut point));
        if self.terms.truth(holds) == Some(false) && self.terms.truth(known) != Some(false) {
            Doubt::Counterexample(values)
        } else {
            Doubt::Undecided
        }
    }

    fn has_integer(&mut self, term: Term) -> bool {
        let parts = self.terms.below(term, |terms, part| terms.sort(part) == BOOL);
        parts.into_iter().any(|part| matches!(self.terms.head(part), Head::Less { .. } | Head::IsZero))
    }
}

impl Terms {
    /// Whether a term is made from something that [`Terms::unknown`] gave.
    pub fn mentions_unknown(&self, term: Term, unknown: Term) -> bool {
        matches!(*self.head(unknown), Head::Var(var) if self.mentions(term, var))
    }
}
