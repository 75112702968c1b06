//! Guesses an invariant from one trial iteration of each loop. A wrong guess costs time, and never proves anything.

use std::collections::VecDeque;

use super::invariant::{Invariant, Slot};
use super::loops::{self, Carried, Home, Trial};
use super::product::{Path, Product, SOURCE, TARGET};
use super::{Claim, Stuck};
use crate::base::semantics::{Op, Scalar};
use crate::ir::cfg::{Kind, LoopId, Operand};
use crate::logic::{BOOL, INDEX, Output, Sort, Term, Terms};

const MOST_BOUNDS: usize = 6;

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
}
