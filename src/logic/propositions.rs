//! What the facts decide by their `&`, `|` and `!` alone. Every comparison in them is just a truth here, so the cost does
//! not grow with the arithmetic below it.

use rustc_hash::FxHashMap;

use super::equal::Surface;
use super::prover::Prover;
use super::term::{BOOL, Head, Term, Terms};

/// So many of the choices in which two terms differ are asked about, from the outermost on.
const MOST_CHOICES: usize = 16;

/// What stands for each condition.
type Abstraction = FxHashMap<Term, Term>;

impl Terms {
    /// Some terms, with each condition that is one of the facts, or its denial, replaced by its truth.
    pub fn decided_by(&mut self, facts: &[Term], terms: &mut [Term]) {
        let mut done = FxHashMap::default();
        for &fact in facts {
            let denial = self.not(fact);
            done.extend([(fact, self.constant(true)), (denial, self.constant(false))]);
        }
        let Some(&oldest) = done.keys().min() else { return };
        terms.iter_mut().for_each(|term| *term = self.replace(*term, oldest, &mut done));
    }

    /// A condition with an unknown for each of its atoms.
    fn abstracted(&mut self, condition: Term, done: &mut Abstraction) -> Term {
        if let Some(&known) = done.get(&condition) {
            return known;
        }
        let result = match self.head(condition) {
            Head::Const(_) => condition,
            Head::And | Head::Not => {
                let parts: Vec<Term> = self.operands(condition).iter().map(|&it| self.abstracted(it, done)).collect();
                self.rebuild(condition, &parts)
            }
            _ => self.unknown(BOOL),
        };
        done.insert(condition, result);
        result
    }
}

impl Prover {
    /// Whether two terms are the same where `known` holds, by propositional logic.
    pub fn same_by_propositions(&mut self, known: Term, a: Term, b: Term) -> bool {
        let atoms = &mut Abstraction::default();
        let known = self.terms.abstracted(known, atoms);
        self.given(&[known], |prover| {
            prover.are_equivalent([a, b], atoms) || {
                let mut sides = [a, b];
                let decided = prover.decided_choices(sides, atoms);
                prover.terms.decided_by(&decided, &mut sides);
                sides != [a, b] && prover.are_equivalent(sides, atoms)
            }
        })
    }

    fn are_equivalent(&mut self, sides: [Term; 2], atoms: &mut Abstraction) -> bool {
        if sides.iter().any(|&side| self.terms.sort(side) != BOOL) {
            return sides[0] == sides[1];
        }
        let [a, b] = sides.map(|side| self.terms.abstracted(side, atoms));
        a == b || self.by_circuit(a, b)
    }

    /// For the choices that only one side makes, each condition or denial that follows.
    fn decided_choices(&mut self, sides: [Term; 2], atoms: &mut Abstraction) -> Vec<Term> {
        let mut choices = Surface::of(&mut self.terms, sides, |_, _| true).own.concat();
        choices.retain(|&term| *self.terms.head(term) == Head::Choice);
        let taken = |choice: Term| {
            let condition = self.terms.node(choice).operands[0];
            let (cases, always) = ([condition, self.terms.not(condition)], self.terms.constant(true));
            cases.into_iter().find(|&case| self.are_equivalent([case, always], atoms))
        };
        choices.into_iter().take(MOST_CHOICES).filter_map(taken).collect()
    }
}
