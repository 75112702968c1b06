//! What holds between two loops at the start of each iteration: guessed from their shapes, and weakened by dropping the
//! guesses that induction does not bear out (Flanagan and Leino, *Houdini, an annotation assistant for ESC/Java*).
//!
//! Each value that the target carries must be tied to what the source carries, or to the iteration's number `k`.

use std::collections::VecDeque;

use super::loops::{self, Carried, Home, Trial};
use super::machine::Value;
use super::product::{Path, Product, SOURCE, TARGET};
use super::walk::Place;
use super::{Claim, Stage, Stuck};
use crate::base::semantics::{Op, Scalar};
use crate::ir::cfg::{Kind, LoopId, Operand};
use crate::logic::{BOOL, INDEX, Output, Sort, Substitution, Term, Terms, Var};

/// Far fewer iterations than would make a product with an element's size wrap.
const FEW_ITERATIONS: i128 = 1 << 56;
const MOST_BOUNDS: usize = 6;

pub struct Invariant {
    loops: [LoopId; 2],
    iteration: Var,
    /// The source's come first, and a guess speaks only of earlier slots, of its own, and of those without a guess.
    slots: Vec<Slot>,
    facts: Vec<Term>,
}

struct Slot {
    side: usize,
    carried: Carried,
    /// The first is assumed. Without any, the value is unknown.
    guesses: VecDeque<Term>,
    /// Those that are equal wherever the first is assumed, so that one iteration tests them all.
    peers: Vec<Term>,
    is_defined: bool,
    is_needed: bool,
    /// The values that told against its likeliest guess.
    first_failure: Option<[Term; 2]>,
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

/// A value of the source in the ways in which the target could hold it as one of this sort.
fn conversions(terms: &mut Terms, value: Term, sort: Sort) -> Vec<Term> {
    match (terms.sort(value), sort) {
        (own, _) if own == sort => vec![value],
        (BOOL, Sort::Of(to)) if to.is_integer() => vec![terms.apply(Op::Cast(to), Scalar::Bool, &[value])],
        (Sort::Of(from), Sort::Of(to)) if from.is_integer() && to.is_integer() => {
            [false, true].map(|signed| terms.apply(Op::Cast(to), Scalar::integer(from.bits(), signed), &[value])).into()
        }
        (Sort::Of(from), Sort::Of(to)) if to != Scalar::Bool && from != Scalar::Bool && from.bits() == to.bits() => {
            vec![terms.apply(Op::Bitcast(to), from, &[value])]
        }
        _ => Vec::new(),
    }
}

impl Invariant {
    pub fn guess(
        product: &mut Product,
        path: &Path,
        loops: [LoopId; 2],
        trials: [&Trial; 2],
        factor: u32,
    ) -> Result<Invariant, Stuck> {
        let iteration = product.prover.terms.fresh();
        product.names.insert(iteration, "k".into());
        let mut invariant = Invariant { loops, iteration, slots: Vec::new(), facts: Vec::new() };
        for side in [SOURCE, TARGET] {
            for &carried in &trials[side].carried {
                let name = match carried.home {
                    Home::Variable(var) => {
                        product.codes[side].function.variables[var].name.as_deref().unwrap_or("value")
                    }
                    Home::Object(object) => product.array_names.get(&object).map_or("array", String::as_str),
                    Home::History => "history",
                };
                product.names.insert(carried.var, name.to_owned());
                let slot = if side == SOURCE {
                    invariant.for_source(product, carried, trials, factor)
                } else {
                    invariant.for_target(product, path, carried, trials[SOURCE])
                };
                invariant.slots.push(slot);
            }
        }
        for slot in 0..invariant.slots.len() {
            invariant.guess_backwards(product, slot, trials[TARGET]);
        }
        for slot in 0..invariant.slots.len() {
            invariant.drop_false_at_entry(product, path, slot, None)?;
        }
        let mut facts = invariant.guess_facts(product, trials, factor);
        let mut at_entry = invariant.at_entry(product);
        facts.retain(|&fact| {
            let first = product.prover.terms.substitute(fact, &mut at_entry);
            product.prover.terms.truth(fact).is_none() && product.prover.is_valid(first)
        });
        Ok(Invariant { facts, ..invariant })
    }

    /// The indices at which the source stores to an object in every iteration, as a condition on the cell.
    fn is_fixed_cell(product: &mut Product, trial: &Trial, home: Home) -> Term {
        let (cell, terms) = (product.machine(SOURCE).cell_term(), &mut product.prover.terms);
        let stores = trial
            .log
            .stores
            .iter()
            .filter(|&&(object, index)| Home::Object(object) == home && terms.is_made_of(index, &[], trial.limit));
        let hits: Vec<Term> = stores
            .map(|store| store.1)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|index| terms.equals(cell, index))
            .collect();
        terms.or(&hits)
    }

    fn for_source(&self, product: &mut Product, carried: Carried, trials: [&Trial; 2], factor: u32) -> Slot {
        let terms = &mut product.prover.terms;
        let is_defined = [carried.first, carried.next].iter().all(|value| terms.truth(value.is_defined) == Some(true));
        let mut slot = Slot {
            side: SOURCE,
            carried,
            guesses: VecDeque::new(),
            peers: Vec::new(),
            is_defined,
            is_needed: false,
            first_failure: None,
        };
        if carried.next.term == carried.current {
            slot.guesses.push_back(carried.first.term);
        } else if let Some(counter) = carried.counted(terms, self.iteration, factor.into()) {
            slot.guesses.push_back(counter);
        } else if carried.rank() == 0 {
            let is_peer = |other: &&Slot| {
                other.carried.first.term == carried.first.term
                    && other.carried.step.is_none()
                    && other.carried.rank() == 0
            };
            slot.peers = self.slots.iter().filter(is_peer).map(|other| other.carried.current).collect();
            slot.guesses.extend(&slot.peers);
        } else if matches!(carried.home, Home::Object(object) if product.array_names.contains_key(&object))
            && trials[TARGET].carried.iter().all(|other| other.home != carried.home)
        {
            // The target writes this array before or after its loop.
            let is_fixed = Self::is_fixed_cell(product, trials[SOURCE], carried.home);
            let (cell, terms) = (product.machine(SOURCE).cell_term(), &mut product.prover.terms);
            slot.guesses.extend(
                terms.truth(is_fixed).is_none().then(|| terms.choice(is_fixed, carried.current, carried.first.term)),
            );
            let iteration = terms.variable(self.iteration, INDEX, &[]);
            let done = terms.combination(0, &[(factor.into(), iteration)]);
            let system = loops::system(terms, &trials[SOURCE].carried, product.cell, Some(done));
            if terms.truth(is_fixed).is_some() {
                let so_far = terms.output(&system, Output::State(self.slots.len()), &[cell]);
                let closed = product.prover.simplify(so_far);
                let terms = &product.prover.terms;
                slot.guesses.extend(
                    (!terms.has_loop(closed) && terms.is_made_of(closed, &[self.iteration], trials[SOURCE].limit))
                        .then_some(closed),
                );
            }
        }
        slot
    }

    fn for_target(&self, product: &mut Product, path: &Path, mut carried: Carried, source: &Trial) -> Slot {
        let is_defined = match product.codes[TARGET].function.is_checked {
            true => [carried.first, carried.next]
                .iter()
                .all(|value| product.prover.terms.truth(value.is_defined) == Some(true)),
            false => product.prover.is_valid(carried.first.is_defined),
        };
        let is_needed = is_defined || product.codes[TARGET].function.is_checked;
        let mut slot = Slot {
            side: TARGET,
            carried,
            guesses: VecDeque::new(),
            peers: Vec::new(),
            is_defined,
            is_needed,
            first_failure: None,
        };
        if carried.home == Home::History {
            // Also a loop that never ends must write what its partner writes.
            slot.guesses
                .extend(source.carried.iter().filter(|other| other.home == Home::History).map(|other| other.current));
        }
        if !is_needed || carried.home == Home::History {
            return slot;
        }
        // Counters that start alike should be alike in form, as should the indices that are made of them.
        let counters = source.carried.iter().filter(|other| other.step.is_some() && carried.step.is_some());
        let mut starts = counters.map(|other| other.first.term);
        carried.first.term =
            starts.find(|&start| product.prover.same(start, carried.first.term)).unwrap_or(carried.first.term);
        let terms = &mut product.prover.terms;
        let mut guesses = Vec::from_iter((carried.next.term == carried.current).then_some(carried.first.term));
        guesses.extend(carried.counted(terms, self.iteration, 1));

        let (sort, mut others) = (terms.sort(carried.current), source.carried.clone());
        others.retain(|other| other.rank() == carried.rank());
        others.sort_by_key(|other| {
            (other.step.is_some(), terms.sort(other.current) != sort, carried.rank() > 0 && other.home != carried.home)
        });
        for other in &others {
            guesses.extend(conversions(terms, other.current, sort));
        }
        if carried.rank() > 0 {
            let same = others.iter().find(|other| other.home == carried.home && terms.sort(other.current) == sort);
            let is_fixed = Self::is_fixed_cell(product, source, carried.home);
            guesses.extend(same.map(|other| product.prover.terms.choice(is_fixed, carried.current, other.current)));
        } else {
            // The target may hold in a register what the source is about to load, to compute or to overwrite.
            let mut values = source.log.values.clone();
            for &(object, index) in &source.log.stores {
                let cells = source.carried.iter().find(|other| other.home == Home::Object(object));
                values.push(
                    product
                        .machine(SOURCE)
                        .at(cells.map_or(path.states[SOURCE].memory[object].cells, |it| it.current), index),
                );
            }
            let (vars, terms) = (source.vars(), &mut product.prover.terms);
            values.retain(|&value| terms.mentions_any(value, &vars) && terms.is_made_of(value, &vars, source.limit));
            values.sort_by_key(|&value| terms.sort(value) != sort);
            guesses.extend(values.into_iter().flat_map(|value| conversions(terms, value, sort)).collect::<Vec<_>>());
            for other in others
                .iter()
                .filter(|other| sort.integer().is_some() && terms.sort(other.current) == sort)
                .collect::<Vec<_>>()
            {
                guesses
                    .push(terms.combination(0, &[(1, other.current), (1, carried.first.term), (-1, other.first.term)]));
            }
            guesses.push(carried.first.term);
        }
        guesses.into_iter().for_each(|guess| slot.guesses.extend((!slot.guesses.contains(&guess)).then_some(guess)));
        slot
    }

    /// The target may carry the operand of an operation whose result the source carries.
    fn guess_backwards(&mut self, product: &mut Product, number: usize, trial: &Trial) {
        let Slot {
            side: TARGET,
            carried: own @ Carried { home: Home::Variable(_), step: None, .. },
            is_needed: true,
            ..
        } = self.slots[number]
        else {
            return;
        };
        let is_general = |slot: &Slot| slot.side == SOURCE && slot.carried.step.is_none() && slot.carried.rank() == 0;
        let others: Vec<usize> = (0..number).filter(|&other| is_general(&self.slots[other])).collect();
        let width = |terms: &Terms, term: Term| if let Sort::Of(ty) = terms.sort(term) { ty.mask() } else { 0 };
        if others.iter().any(|&other| product.prover.same(self.slots[other].carried.first.term, own.first.term)) {
            return;
        }
        for &value in &trial.log.values {
            let terms = &mut product.prover.terms;
            let is_result = value != own.current
                && terms.mentions(value, own.var)
                && terms.is_made_of(value, &[own.var], trial.limit);
            if !is_result || width(terms, value) < width(terms, own.current) {
                continue;
            }
            let first = terms.substitute_one(value, own.var, own.first.term);
            if let Some(&other) =
                others.iter().find(|&&other| product.prover.same(self.slots[other].carried.first.term, first))
            {
                self.slots[other].guesses.push_front(value);
                (self.slots[number].guesses, self.slots[number].is_needed) = (VecDeque::new(), false);
                return;
            }
        }
    }

    fn guess_facts(&self, product: &mut Product, trials: [&Trial; 2], factor: u32) -> Vec<Term> {
        let (source, terms) = (trials[SOURCE], &mut product.prover.terms);
        let iteration = terms.variable(self.iteration, INDEX, &[]);
        let lasts = [
            trials[TARGET].last_iterations(terms, self.iteration, 1),
            source.last_iterations(terms, self.iteration, factor.into()),
        ];
        let needs_both = product.settings.is_thorough || lasts[0].is_empty();
        let mut facts: Vec<Term> = lasts[..1 + usize::from(needs_both)]
            .concat()
            .into_iter()
            .map(|last| terms.at_most(iteration, last, false))
            .collect();
        // A loop that tests at its bottom has passed the source's test.
        let mut tests = source.tests.clone();
        if product.settings.claim == Claim::Equals {
            tests.extend(source.log.conditions.iter().map(|check| terms.implies(check.guard, check.holds)));
        }
        let vars = source.vars();
        facts.extend(
            tests
                .into_iter()
                .filter(|&test| terms.mentions_any(test, &vars) && terms.is_made_of(test, &vars, source.limit)),
        );

        let integers: Vec<&Carried> =
            source.carried.iter().filter(|it| it.rank() == 0 && terms.sort(it.current).integer().is_some()).collect();
        let bounds = self.constants(product);
        for carried in integers.iter().filter(|_| product.settings.is_thorough) {
            let (terms, value, first) = (&mut product.prover.terms, carried.current, carried.first.term);
            let ty = terms.sort(value).integer().expect("these are integers");
            facts.push(terms.between(value, ty, 0, i128::MAX));
            facts.extend(
                [true, false]
                    .into_iter()
                    .flat_map(|signed| [terms.at_most(first, value, signed), terms.at_most(value, first, signed)])
                    .collect::<Vec<_>>(),
            );
            if carried.step.is_none() {
                // A value that is halved bounds the number of iterations.
                let (done, ones) = (terms.apply(Op::Cast(ty), Scalar::I64, &[iteration]), terms.integer(ty, -1));
                let left = terms.apply(Op::Shr, Scalar::integer(ty.bits(), false), &[ones, done]);
                let parts = [
                    terms.between(iteration, Scalar::U64, 0, i128::from(ty.bits()) - 1),
                    terms.at_most(value, left, false),
                ];
                facts.extend(lasts.iter().all(Vec::is_empty).then(|| terms.and(&parts)));
                facts.extend(
                    bounds
                        .iter()
                        .flat_map(|&bound| [bound - 1, bound])
                        .map(|most| terms.between(value, ty, i128::MIN, most)),
                );
                let others = integers.iter().filter(|other| terms.sort(other.current) == ty.into()).collect::<Vec<_>>();
                facts.extend(others.into_iter().map(|other| terms.at_most(value, other.current, true)));
            }
        }
        facts.sort_unstable();
        facts.dedup();
        facts
    }

    /// Those of the target's loop that may bound a value.
    fn constants(&self, product: &Product) -> Vec<i128> {
        let code = product.codes[TARGET];
        let insts = code.structure.loops[self.loops[TARGET]]
            .blocks
            .iter()
            .flat_map(|&block| &code.function.blocks[block].insts);
        let bounding = insts.filter(|inst| matches!(inst.kind, Kind::Op(op, ty) if ty.is_integer() && (op.is_comparison() || [Op::And, Op::Rem, Op::Min].contains(&op))));
        let constants = bounding
            .flat_map(|inst| &inst.operands)
            .filter_map(|operand| if let Operand::Const(it) = operand { Some(it.to_integer()) } else { None });
        let mut found = Vec::new();
        constants.for_each(|constant| {
            found.extend((constant > 0 && !found.contains(&constant) && found.len() < MOST_BOUNDS).then_some(constant))
        });
        found
    }

    fn substitution(&self, cell: Var, iteration: Term, mut value: impl FnMut(&Slot) -> Term) -> Substitution {
        let start = Substitution::of(&[self.iteration], &[iteration]);
        self.slots
            .iter()
            .fold(start, |all, slot| all.with(slot.carried.var, &[cell][..slot.carried.rank()], value(slot)))
    }

    fn at_entry(&self, product: &mut Product) -> Substitution {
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
    fn drop_false_at_entry(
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
