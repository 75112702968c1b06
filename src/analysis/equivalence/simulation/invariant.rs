//! What holds between two loops at the start of each iteration: `guesses`, weakened by dropping
//! those that induction does not bear out (Flanagan and Leino, *Houdini, an annotation assistant for ESC/Java*).
//!
//! Each value that the target carries must be tied to what the source carries, or to the iteration's number `k`.

use std::collections::VecDeque;

use super::loops::{Carried, Home};
use super::machine::Value;
use super::product::{Path, Product, SOURCE, TARGET};
use super::walk::Place;
use super::{Stage, Stuck};
use crate::base::semantics::Scalar;
use crate::ir::cfg::LoopId;
use crate::logic::{INDEX, Substitution, Term, Var};

/// Far fewer iterations than would make a product with an element's size wrap.
const FEW_ITERATIONS: i128 = 1 << 56;

pub struct Invariant {
    pub loops: [LoopId; 2],
    pub iteration: Var,
    /// The source's come first, and a guess speaks only of earlier slots, of its own, and of those without a guess.
    pub slots: Vec<Slot>,
    pub facts: Vec<Term>,
}

pub struct Slot {
    pub side: usize,
    pub carried: Carried,
    /// The first is assumed. Without any, the value is unknown.
    pub guesses: VecDeque<Term>,
    /// Those that are equal wherever the first is assumed, so that one iteration tests them all.
    pub peers: Vec<Term>,
    pub is_defined: bool,
    pub is_needed: bool,
    /// The values that told against its likeliest guess.
    pub first_failure: Option<[Term; 2]>,
}

/// A guess that one iteration did not keep.
pub enum Failed {
    Value { slot: usize, guess: Term, values: [Term; 2] },
    Definedness(usize),
    Fact(Term),
}

impl Failed {
    /// Only another value can make true what was false. All else only takes facts away.
    pub fn is_a_value(&self) -> bool {
        matches!(self, Failed::Value { .. })
    }
}

impl Invariant {
    fn substitution(&self, cell: Var, iteration: Term, mut value: impl FnMut(&Slot) -> Term) -> Substitution {
        let start = Substitution::of(&[self.iteration], &[iteration]);
        self.slots
            .iter()
            .fold(start, |all, slot| all.with(slot.carried.var, &[cell][..slot.carried.rank()], value(slot)))
    }

    pub fn at_entry(&self, product: &mut Product) -> Substitution {
        self.substitution(product.cell, product.prover.terms.integer(Scalar::I64, 0), |slot| slot.carried.first.term)
    }

    /// Only the target's arrays are compared within their bounds alone, since no guess speaks of them.
    fn agree(product: &mut Product, path: &Path, slot: &Slot, values: [Term; 2]) -> bool {
        match slot.carried.home {
            Home::Object(object) if slot.side == TARGET => {
                product.same_cells(values, path.states[TARGET].memory[object].length)
            }
            _ => product.prover.same(values[0], values[1]),
        }
    }

    /// Fails where a slot that needs a guess has none left. `last` are the values that told against an earlier one.
    pub fn drop_false_at_entry(
        &mut self,
        product: &mut Product,
        entry: &Path,
        number: usize,
        last: Option<[Term; 2]>,
    ) -> Result<(), Stuck> {
        let (mut at_entry, slot, mut closest) = (self.at_entry(product), &mut self.slots[number], None);
        while let Some(&guess) = slot.guesses.front() {
            let values = [product.prover.terms.substitute(guess, &mut at_entry), slot.carried.first.term];
            if Self::agree(product, entry, slot, values) {
                return Ok(());
            }
            closest = closest.or(Some(values));
            slot.guesses.pop_front();
        }
        if !slot.is_needed {
            return Ok(());
        }
        let (name, first) = (&product.names[&slot.carried.var], slot.carried.first.term);
        let (stage, when) = if last.is_some() {
            (Stage::Iteration, "after an iteration")
        } else {
            (Stage::Entry, "at the start of a loop")
        };
        let places =
            [SOURCE, TARGET].map(|side| Place::Block(product.codes[side].structure.loops[self.loops[side]].header));
        Err(product.mismatch(
            stage,
            format!("`{name}` equals no value of the other side {when}"),
            places,
            last.or(closest).unwrap_or([first; 2]),
        ))
    }

    /// The start of any iteration.
    pub fn assumed(&self, product: &mut Product, entry: &Path) -> Result<Path, Stuck> {
        let mut path = entry.clone();
        path.lag = 0;
        for side in [SOURCE, TARGET] {
            let mut machine = product.machine(side);
            machine.loosen(self.loops[side], &mut path.states[side]);
            let refusals = machine.log.conditions;
            product.none_of(side, &refusals)?;
        }
        let (terms, mut known) = (&mut product.prover.terms, Substitution::default());
        for slot in &self.slots {
            let term =
                slot.guesses.front().map_or(slot.carried.current, |&guess| terms.substitute(guess, &mut known.clone()));
            known = known.with(slot.carried.var, &[product.cell][..slot.carried.rank()], term);
            path.states[slot.side].set(slot.carried.home, Value { term, is_defined: terms.constant(slot.is_defined) });
        }
        for &fact in &self.facts {
            let fact = terms.substitute(fact, &mut known);
            path.assume(terms, fact);
        }
        let iteration = terms.variable(self.iteration, INDEX, &[]);
        let is_early = terms.between(iteration, Scalar::U64, 0, FEW_ITERATIONS);
        if product.prover.given(&path.facts, |prover| prover.follows(is_early)) {
            path.assume(&product.prover.terms, is_early);
        }
        Ok(path)
    }

    /// Notes the guesses that do not hold where `path` starts the next iteration.
    pub fn check(&self, product: &mut Product, path: &Path, failed: &mut Vec<Failed>) {
        let iteration = product.prover.terms.variable(self.iteration, INDEX, &[]);
        let (following, cell) = (product.prover.terms.offset(iteration, 1), product.cell);
        let mut next = self.substitution(cell, following, |slot| {
            product.machine(slot.side).held(&path.states[slot.side], slot.carried.home).term
        });
        for (number, slot) in self.slots.iter().enumerate() {
            let value = product.machine(slot.side).held(&path.states[slot.side], slot.carried.home);
            for guess in self.in_force(slot) {
                let values = [product.prover.terms.substitute(guess, &mut next), value.term];
                if Self::agree(product, path, slot, values) {
                    break;
                }
                failed.push(Failed::Value { slot: number, guess, values });
            }
            if slot.is_defined && !product.prover.is_valid(value.is_defined) {
                failed.push(Failed::Definedness(number));
            }
        }
        for &fact in &self.facts {
            let later = product.prover.terms.substitute(fact, &mut next);
            if !product.prover.is_valid(later) {
                failed.push(Failed::Fact(fact));
            }
        }
    }

    /// The first guess, and those that are the same value while it is assumed.
    fn in_force(&self, slot: &Slot) -> Vec<Term> {
        let leader = |guess: Term| {
            let other = self.slots.iter().find(|other| other.carried.current == guess);
            other
                .and_then(|other| other.guesses.front().copied().filter(|first| other.peers.contains(first)))
                .unwrap_or(guess)
        };
        let first = slot.guesses.front().map(|&first| leader(first));
        slot.guesses.iter().copied().filter(|&guess| Some(leader(guess)) == first).collect()
    }

    pub fn weaken(&mut self, product: &mut Product, entry: &Path, mut failed: Vec<Failed>) -> Result<(), Stuck> {
        // A value that equals one of the source's may only have failed through a bolder guess at another.
        let is_plain = |failure: &Failed| match *failure {
            Failed::Value { slot, guess, .. } => {
                Some(self.slots[slot].side == TARGET && self.slots.iter().any(|other| other.carried.current == guess))
            }
            _ => None,
        };
        let is_bold = |failure: &Failed| {
            matches!(*failure, Failed::Value { slot, .. } if self.slots[slot].side == TARGET)
                && is_plain(failure) == Some(false)
        };
        if failed.iter().any(is_bold) {
            failed.retain(|failure| is_plain(failure) != Some(true));
        }
        let mut changed = Vec::new();
        for failure in failed {
            match failure {
                Failed::Value { slot, guess, values } => {
                    self.slots[slot].guesses.retain(|&other| other != guess);
                    changed.extend(changed.iter().all(|&(known, _)| known != slot).then_some((slot, values)));
                }
                Failed::Definedness(slot) => self.slots[slot].is_defined = false,
                Failed::Fact(fact) => self.facts.retain(|&other| other != fact),
            }
        }
        for (slot, values) in changed {
            let first_failure = *self.slots[slot].first_failure.get_or_insert(values);
            self.drop_false_at_entry(product, entry, slot, Some(first_failure))?;
        }
        Ok(())
    }
}
