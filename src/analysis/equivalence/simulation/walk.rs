//! Runs blocks in an order in which each comes after those that lead to it, and joins the states that meet.

use std::collections::BTreeMap;

use super::machine::{Machine, State, Value};
use super::memory::Memory;
use crate::ir::cfg::{BlockId, End, Fault, LoopId, Operand};
use crate::logic::{Term, Terms};

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Block(BlockId),
    Return,
    Fault,
}

pub type Arrival = (Place, State);

/// Where a walk stops, and what it does at the loops before that.
#[derive(Clone, Copy, PartialEq)]
pub enum Course {
    /// At the next header of any loop.
    Segment,
    /// At a loop's header, or where that is missed. `None` is for the function's end.
    Toward { goal: Option<LoopId>, lag: u32 },
    /// At the header of the loop that it starts in, or outside it.
    Iteration(LoopId),
    /// The same, only to see the loop's shape: nothing is decided, and inner loops leave unknown values.
    Trial(LoopId),
}

/// The blocks that wait, with whether a back edge leads there.
type Agenda = BTreeMap<(usize, usize), (BlockId, bool, Vec<State>)>;

/// What each of two guards has that the other has not, after what they share.
fn differences(terms: &Terms, a: Term, b: Term) -> [Vec<Term>; 3] {
    let (a, mut b) = (terms.conjuncts(a), terms.conjuncts(b).into_vec());
    let (common, own): (Vec<Term>, Vec<Term>) = a.into_iter().partition(|part| b.contains(part));
    b.retain(|part| !common.contains(part));
    [common, own, b]
}

impl Machine<'_> {
    pub fn walk(&mut self, start: BlockId, state: State, course: Course) -> Vec<Arrival> {
        let structure = &self.code.structure;
        let (mut agenda, mut arrivals) = (Agenda::new(), Vec::new());
        let mut next = Some((start, true, state));
        let mut is_start = true;
        while let Some((block, is_repeated, state)) = next.filter(|_| !self.prover.terms.is_exhausted()) {
            let onward = match (course, structure.headed_by(block)) {
                (Course::Iteration(own) | Course::Trial(own), _) if !structure.contains(own, block) => None,
                (_, None) => Some(self.block(block, state.clone(), course)),
                (Course::Toward { goal, lag }, Some(id))
                    if !goal.is_some_and(|goal| structure.contains(id, structure.loops[goal].header)) =>
                {
                    Some(self.pass(id, state.clone(), if is_repeated { lag } else { 0 }))
                }
                _ if is_start => Some(self.block(block, state.clone(), course)),
                (Course::Toward { goal, .. }, id) if goal != id && !is_repeated => {
                    Some(self.block(block, state.clone(), course))
                }
                (Course::Iteration(own), Some(id)) if id != own => Some(self.pass(id, state.clone(), 0)),
                (Course::Trial(own), Some(id)) if id != own => Some(self.skip(id, state.clone())),
                _ => None,
            };
            arrivals.extend(onward.is_none().then_some((Place::Block(block), state)));
            for (place, mut state) in onward.into_iter().flatten() {
                let Place::Block(to) = place else {
                    arrivals.push((place, state));
                    continue;
                };
                let repeats = structure.headed_by(to).filter(|&id| structure.contains(id, block));
                let key = repeats
                    .map_or((structure.place[to], 0), |id| (structure.loops[id].end, usize::MAX - id.0 as usize));
                state.values.retain(|var, _| structure.live[to].contains(var));
                agenda.entry(key).or_insert((to, repeats.is_some(), Vec::new())).2.push(state);
            }
            next =
                agenda.pop_first().map(|(_, (block, is_repeated, states))| (block, is_repeated, self.joined(states)));
            is_start = false;
        }
        arrivals
    }

    fn block(&mut self, id: BlockId, mut state: State, course: Course) -> Vec<Arrival> {
        let block = &self.code.function.blocks[id];
        self.prover.terms.spend(1 + (state.values.len() + state.memory.len()) as u64 / 4);
        block.insts.iter().for_each(|inst| self.inst(&mut state, inst));
        let demand = |machine: &mut Self, operand: Operand, fault| {
            let value = machine.get(&state, operand);
            machine.demand(&state, value, fault, block.line)
        };
        match &block.end {
            End::Jump(to) => vec![(Place::Block(*to), state)],
            End::Branch(condition, targets) => {
                let condition = demand(self, *condition, "branches on poison");
                let cases = [condition, self.prover.terms.not(condition)];
                let guards = cases.map(|case| self.prover.terms.and(&[state.guard, case]));
                let is_sure = |machine: &mut Self, side: usize| {
                    let never_other = machine.prover.terms.not(guards[1 - side]);
                    match course {
                        Course::Trial(_) => machine.prover.terms.truth(never_other) == Some(true),
                        _ => machine.prover.follows(never_other),
                    }
                };
                match (0..2).find(|&side| is_sure(self, side)) {
                    Some(side) => vec![(Place::Block(targets[side]), state)],
                    None => targets
                        .iter()
                        .zip(guards)
                        .map(|(&to, guard)| (Place::Block(to), State { guard, ..state.clone() }))
                        .collect(),
                }
            }
            End::Return(results) => {
                state.results = results.iter().map(|&result| demand(self, result, "returns poison")).collect();
                vec![(Place::Return, state)]
            }
            End::Fault(fault) => {
                let never = self.prover.terms.constant(false);
                self.require(&state, never, Fault::clone(fault), block.line);
                vec![(Place::Fault, state)]
            }
        }
    }

    /// No run takes two of the ways. Those that parted last are joined first, so that their conditions cancel.
    pub fn joined(&mut self, mut states: Vec<State>) -> State {
        while states.len() > 1 {
            self.prover.terms.spend(states.len() as u64);
            let shared = |&at: &usize| differences(&self.prover.terms, states[at - 1].guard, states[at].guard)[0].len();
            let at = (1..states.len()).max_by_key(shared).expect("there are two states");
            let second = states.remove(at);
            self.join(&mut states[at - 1], second);
        }
        states.pop().expect("a block waits with a state")
    }

    fn join(&mut self, first: &mut State, mut second: State) {
        let [mut common, mut own, mut other] = differences(&self.prover.terms, first.guard, second.guard);
        if own.len() > other.len() {
            std::mem::swap(first, &mut second);
            std::mem::swap(&mut own, &mut other);
        }
        let terms = &mut self.prover.terms;
        let is_first = terms.and(&own);
        let is_second = terms.not(is_first);
        other.retain(|&part| part != is_second);
        let either = [is_first, terms.and(&other)];
        common.push(terms.or(&either));
        first.guard = terms.and(&common);
        first.history = terms.choice(is_first, first.history, second.history);
        for (own, other) in first.memory.values_mut().zip(second.memory.values()).filter(|(own, other)| *own != *other)
        {
            let [cells, is_set, length, is_alive] = [
                (own.cells, other.cells),
                (own.is_set, other.is_set),
                (own.length, other.length),
                (own.is_alive, other.is_alive),
            ]
            .map(|(a, b)| terms.choice(is_first, a, b));
            *own = Memory { cells, is_set, length, is_alive };
        }
        let mut vars: Vec<_> = first.values.keys().chain(second.values.keys()).copied().collect();
        vars.sort_unstable();
        vars.dedup();
        for var in vars {
            let [a, b] = [&*first, &second].map(|state| self.get(state, Operand::Var(var)));
            let terms = &mut self.prover.terms;
            // Poison may as well be the other value.
            let is_poison =
                [a, b].map(|value| !self.code.function.is_checked && terms.truth(value.is_defined) == Some(false));
            let term = terms.choice(
                is_first,
                if is_poison[0] { b.term } else { a.term },
                if is_poison[1] { a.term } else { b.term },
            );
            first.values.insert(var, Value { term, is_defined: terms.choice(is_first, a.is_defined, b.is_defined) });
        }
    }
}
