//! One iteration of a loop on unknown values, and the ways past a loop that has no partner on the other side.

use super::machine::{Log, Machine, State, Value};
use super::walk::{Arrival, Course, Place};
use crate::base::semantics::{Op, Scalar};
use crate::ir::cfg::{self, Fault, LoopId, ObjectId, Operand, Storage};
use crate::logic::{self, BOOL, INDEX, Output, Substitution, System, Term, Terms, Var};

/// A loop of so many iterations may have been written out.
const MOST_UNROLLED: i64 = 64;
const MOST_IN_TRIAL: i64 = 8;
/// A count that is known to be below this may have been written out too.
const FEW: u32 = 8;
/// What is left of a loop whose last test the target has already made.
pub const LAST_TESTS: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Variable(cfg::Var),
    Object(ObjectId),
    History,
}

/// Something that a loop changes.
#[derive(Clone, Copy)]
pub struct Carried {
    pub home: Home,
    /// Stands for it at the start of an iteration, as does the term `current`.
    pub var: Var,
    pub current: Term,
    pub first: Value,
    pub next: Value,
    /// What each iteration adds to it, where that is always the same.
    pub step: Option<Term>,
}

/// The shape of a loop. It serves only for guesses.
pub struct Trial {
    pub carried: Vec<Carried>,
    /// Each holds in an iteration that is not the last.
    pub tests: Vec<Term>,
    pub log: Log,
    /// Older variables do not change in the loop.
    pub limit: Var,
}

impl Trial {
    pub fn vars(&self) -> Vec<Var> {
        self.carried.iter().map(|carried| carried.var).collect()
    }

    /// For each test that counts, the iteration in which it fails. Here each iteration stands for `stride` of the loop's.
    pub fn last_iterations(&self, terms: &mut Terms, iteration: Var, stride: i64) -> Vec<Term> {
        let mut counters = Substitution::default();
        for carried in &self.carried {
            if let Some(value) = carried.counted(terms, iteration, stride) {
                counters = counters.with(carried.var, &[], value);
            }
        }
        let last = |&test: &Term| {
            let test = terms.substitute(test, &mut counters);
            let counts = terms.mentions(test, iteration) && terms.is_made_of(test, &[iteration], self.limit);
            counts.then(|| terms.guess_count(test, iteration))?.filter(|&last| !terms.mentions(last, iteration))
        };
        self.tests.iter().filter_map(last).collect()
    }
}

impl Carried {
    /// A counter after `stride` times `iteration` steps.
    pub fn counted(&self, terms: &mut Terms, iteration: Var, stride: i64) -> Option<Term> {
        let (step, done) = (self.step?, terms.variable(iteration, INDEX, &[]));
        let done = terms.apply(Op::Cast(terms.sort(step).integer()?), Scalar::I64, &[done]);
        let way = terms.multiply(done, step);
        Some(terms.combination(0, &[(1, self.first.term), (stride, way)]))
    }

    pub fn rank(&self) -> usize {
        usize::from(matches!(self.home, Home::Object(_)))
    }
}

impl Machine<'_> {
    pub fn held(&mut self, state: &State, home: Home) -> Value {
        match home {
            Home::Variable(var) => self.get(state, Operand::Var(var)),
            Home::Object(object) => self.defined(state.memory[object].cells),
            Home::History => self.defined(state.history),
        }
    }

    /// Gives an unknown value to all that a loop changes. What a store has set stays set.
    pub fn loosen(&mut self, id: LoopId, state: &mut State) -> Vec<Carried> {
        let (function, this) = (&self.code.function, &self.code.structure.loops[id]);
        let homes = this.carried.iter().map(|&var| Home::Variable(var));
        let homes = homes.chain(this.written.iter().map(|&object| Home::Object(object)));
        let (mut all, cell) = (Vec::new(), self.cell_term());
        for home in homes.chain([Home::History]) {
            let (first, var) = (self.held(state, home), self.prover.terms.fresh());
            let (sort, indices) = (self.prover.terms.sort(first.term), [cell]);
            let current =
                self.prover.terms.variable(var, sort, &indices[..usize::from(matches!(home, Home::Object(_)))]);
            let value = self.defined(current);
            state.set(home, value);
            all.push(Carried { home, var, current, first, next: value, step: None });
        }
        for &object in &this.renewed {
            let (memory, terms) = (&mut state.memory[object], &mut self.prover.terms);
            (memory.is_alive, memory.is_set) = (terms.constant(false), terms.constant(false));
            if function.objects[object].storage == Storage::Heap {
                memory.length = terms.integer(Scalar::I64, 0);
            }
        }
        let mut kept = this.carried.iter().flat_map(|&var| self.code.structure.objects(var.into()));
        if kept.any(|object| this.renewed.contains(&object)) {
            self.refuse(
                state,
                "a loop that keeps an address of memory that it allocates or frees",
                function.blocks[this.header].line,
            );
        }
        all.retain(
            |carried| !matches!(carried.home, Home::Variable(var) if self.code.structure.only_object(var).is_some()),
        );
        all
    }

    /// Gives the state for the next iteration, if there is one, and those that leave.
    fn iterate(&mut self, id: LoopId, state: State, course: Course) -> (Option<State>, Vec<Arrival>) {
        let header = self.code.structure.loops[id].header;
        let mut arrivals = self.walk(header, state, course);
        let repeats = arrivals.iter().position(|arrival| arrival.0 == Place::Block(header));
        (repeats.map(|at| arrivals.remove(at).1), arrivals)
    }

    /// Runs an iteration from an unknown state, and keeps its log apart.
    fn general_iteration(&mut self, id: LoopId, state: &State, course: Course) -> (Trial, Vec<Arrival>) {
        let (outer_log, limit) = (std::mem::take(&mut self.log), self.prover.terms.fresh());
        let mut state = State { guard: self.prover.terms.constant(true), ..state.clone() };
        let mut carried = self.loosen(id, &mut state);
        let (next, exits) = self.iterate(id, state, course);
        for (carried, next) in carried.iter_mut().zip(next.iter().cycle()) {
            carried.next = self.held(next, carried.home);
            let terms = &mut self.prover.terms;
            if carried.rank() == 0 && terms.sort(carried.current).integer().is_some() {
                carried.step = Some(terms.subtract(carried.next.term, carried.current))
                    .filter(|&step| terms.is_made_of(step, &[], limit));
            }
        }
        let goes_on = next.map_or(self.prover.terms.constant(false), |next| next.guard);
        let tests = self.prover.terms.conjuncts(goes_on).into_vec();
        (Trial { carried, tests, log: std::mem::replace(&mut self.log, outer_log), limit }, exits)
    }

    pub fn trial(&mut self, id: LoopId, state: &State) -> Trial {
        self.general_iteration(id, state, Course::Trial(id)).0
    }

    /// In a trial: writes out a very short loop, and else leaves unknown values.
    pub fn skip(&mut self, id: LoopId, mut state: State) -> Vec<Arrival> {
        let mut exits = Vec::new();
        let short = self.code.structure.is_innermost(id).then(|| self.last_iterations(id, &state).1).flatten();
        for _ in 0..short.filter(|&last| last < MOST_IN_TRIAL).map_or(0, |last| last + 1) {
            let (next, leaving) = self.iterate(id, state, Course::Trial(id));
            exits.extend(leaving);
            let Some(next) = next else { return exits };
            state = next;
        }
        self.loosen(id, &mut state);
        exits.extend(self.iterate(id, state, Course::Trial(id)).1);
        exits
    }

    /// The iterations in which a loop's tests may first fail, and the least constant among them.
    fn last_iterations(&mut self, id: LoopId, state: &State) -> (Vec<Term>, Option<i64>) {
        let (trial, iteration) = (self.trial(id, state), self.prover.terms.fresh());
        let lasts = trial.last_iterations(&mut self.prover.terms, iteration, 1);
        let least = lasts.iter().filter_map(|&last| self.prover.terms.as_integer(last)).filter(|&last| last >= 0).min();
        (lasts, least)
    }

    /// Runs a loop to its end. Its partner, if it had one, has done `lag` more iterations.
    pub fn pass(&mut self, id: LoopId, state: State, lag: u32) -> Vec<Arrival> {
        let (lasts, last) = self.last_iterations(id, &state);
        let is_plain = self.code.structure.is_innermost(id) && lasts.is_empty();
        let most = match last {
            Some(last) if last <= MOST_UNROLLED => last as u32 + 1,
            _ if lag > 0 => 2 * lag + 1,
            Some(_) => LAST_TESTS,
            None if is_plain => self.patience,
            None => {
                let few = self.prover.terms.integer(Scalar::I64, FEW.into());
                let are_few: Vec<Term> = lasts.iter().map(|&last| self.prover.terms.less(last, few, false)).collect();
                let are_few = self.prover.terms.or(&are_few);
                let are_few = self.prover.terms.implies(state.guard, are_few);
                if self.prover.follows(are_few) { FEW + 1 } else { 1 }
            }
        };
        let log = self.log.clone();
        self.unroll(id, state.clone(), most, lag).unwrap_or_else(|| {
            self.log = log;
            self.summarize(id, &state).unwrap_or_else(|| {
                let header = self.code.structure.loops[id].header;
                self.refuse(&state, NO_PARTNER, self.code.function.blocks[header].line);
                Vec::new()
            })
        })
    }

    fn unroll(&mut self, id: LoopId, mut state: State, most: u32, lag: u32) -> Option<Vec<Arrival>> {
        let mut exits = Vec::new();
        for done in 1..=most {
            let (next, leaving) = self.iterate(id, state, Course::Iteration(id));
            exits.extend(leaving);
            let Some(next) = next else { return Some(exits) };
            let has_ended = self.prover.terms.not(next.guard);
            if lag > 0 && done >= lag && self.prover.is_valid(has_ended) {
                return Some(exits);
            }
            state = next;
        }
        None
    }

    /// Leaves a loop that surely ends to the prover, as a system of recurrences.
    fn summarize(&mut self, id: LoopId, state: &State) -> Option<Vec<Arrival>> {
        let (Trial { carried, tests, log, .. }, mut exits) = self.general_iteration(id, state, Course::Iteration(id));
        if log.conditions.iter().any(|condition| matches!(condition.fault, Fault::Unread(_))) {
            return None;
        }
        let (cell, terms) = (self.cell, &mut self.prover.terms);
        let (goes_on, running, always) = (terms.and(&tests), terms.fresh(), terms.constant(true));
        let mut checks: Vec<Term> =
            log.conditions.iter().map(|check| terms.implies(check.guard, check.holds)).collect();
        checks.push(terms.variable(running, BOOL, &[]));
        let still_runs = terms.and(&checks);
        let mut system = system(terms, &carried, cell, None);
        system.exit = terms.not(goes_on);
        system.states.push(logic::State { var: running, rank: 0, first: always, next: still_runs });
        let (ends, mut at_end) = (terms.output(&system, Output::Ends, &[]), terms.at_end(&system, |_, _| true));
        let are_exact: Vec<Term> = carried.iter().flat_map(|it| [it.first.is_defined, it.next.is_defined]).collect();
        let are_exact = terms.and(&are_exact);
        let are_exact = terms.constant(terms.truth(are_exact) == Some(true));

        exits.retain(|exit| exit.0 != Place::Fault);
        let never_traps = self.prover.within(state.guard, |prover| {
            let mut last = |term: Term| {
                let at_end = prover.terms.substitute(term, &mut at_end);
                if at_end == term { term } else { prover.simplify(at_end) }
            };
            for (_, exit) in &mut exits {
                (exit.guard, exit.history) = (last(exit.guard), last(exit.history));
                let mut values: Vec<_> = exit.values.iter_mut().collect();
                values.sort_unstable_by_key(|(var, _)| **var);
                for (_, value) in values {
                    let term = last(value.term);
                    *value = if term == value.term { *value } else { Value { term, is_defined: are_exact } };
                }
                exit.memory.values_mut().for_each(|memory| memory.cells = last(memory.cells));
            }
            let never_traps = last(still_runs);
            prover.holds(ends).then_some(never_traps)
        })?;
        self.require(
            state,
            never_traps,
            Fault::Error("traps"),
            self.code.function.blocks[self.code.structure.loops[id].header].line,
        );
        exits.iter_mut().for_each(|(_, exit)| exit.guard = self.prover.terms.and(&[state.guard, exit.guard]));
        exits.retain(|(_, exit)| self.prover.terms.truth(exit.guard) != Some(false));
        Some(exits)
    }
}

pub const NO_PARTNER: &str = "a loop that has no partner on the other side";

/// The loop without its exits.
pub fn system(terms: &mut Terms, carried: &[Carried], cell: Var, count: Option<Term>) -> System {
    let states = carried.iter().map(|it| logic::State {
        var: it.var,
        rank: it.rank(),
        first: it.first.term,
        next: it.next.term,
    });
    System {
        iteration: terms.fresh(),
        indices: vec![cell],
        count,
        exit: terms.constant(false),
        states: states.collect(),
    }
}

impl State {
    pub fn set(&mut self, home: Home, value: Value) {
        match home {
            Home::Variable(var) => _ = self.values.insert(var, value),
            Home::Object(object) => self.memory[object].cells = value.term,
            Home::History => self.history = value.term,
        }
    }
}
