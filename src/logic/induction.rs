//! Equalities between loops that have no closed form.
//!
//! Two loops that stop together are compared by induction: assume that all states with equal first values are equal,
//! part those whose next values then differ, and repeat until nothing parts. Loops that do not stop together are first
//! brought into step, by peeling, splitting or unrolling one of them.

use rustc_hash::FxHashMap;

use super::binder::{State, Substitution, System};
use super::equal::Surface;
use super::prover::Prover;
use super::term::{Head, Output, Term, Terms};
use crate::base::semantics::{Op, Scalar};

/// How many costly guesses one proof may make inside one another.
const MOST_RESHAPES: u32 = 4;
const MOST_PEELED: i64 = 3;
const MOST_UNROLLED: i64 = 64;
const UNROLL_FACTORS: [i64; 5] = [16, 8, 4, 3, 2];

impl Prover {
    pub(super) fn same_outputs(&mut self, (a, first): (Term, Output), (b, second): (Term, Output)) -> bool {
        let (mut system, mut other) = (self.terms.system(a), self.terms.system(b));
        let pair = match (first, second) {
            (Output::State(first), Output::State(second)) => Some((first, system.states.len() + second)),
            _ if first == second => None,
            _ => return false,
        };
        match (system.count, other.count) {
            (None, None) => {}
            (Some(a), Some(b)) if self.equal(a, b) => {}
            _ => return false,
        }
        system.indices.extend(other.indices.iter().skip(system.indices.len()));
        let shared = self.terms.indices(&[&[system.iteration], &system.indices[..]].concat());
        let mut renaming = Substitution::of(&[&[other.iteration], &other.indices[..]].concat(), &shared);
        other.map(|term| self.terms.substitute(term, &mut renaming));
        system.states.extend(other.states);

        let firsts: Vec<Term> = system.states.iter().map(|state| state.first).collect();
        let mut leaders = self.refine(&system.states, &vec![0; firsts.len()], &firsts);
        while pair.is_none_or(|(first, second)| leaders[first] == leaders[second]) {
            let mut assumed = leaders.iter();
            let mut equalities = system.setting(|state| {
                let leader = assumed.next().map_or(state, |&leader| &system.states[leader]);
                self.terms.current(&system, leader)
            });
            let mut assuming = |term: Term| self.terms.substitute(term, &mut equalities);
            let nexts: Vec<Term> = system.states.iter().map(|state| assuming(state.next)).collect();
            let exits = [system.exit, other.exit].map(assuming);
            let refined = self.iterating(&system, |prover| {
                prover.equal(exits[0], exits[1]).then(|| {
                    let going_on = prover.terms.not(exits[0]);
                    let going_on = prover.simplify(going_on);
                    prover.assuming(going_on, |prover| prover.refine(&system.states, &leaders, &nexts))
                })
            });
            match refined {
                Some(refined) if refined != leaders => leaders = refined,
                _ => return refined.is_some(),
            }
        }
        false
    }

    /// For each state, the first one that has its leader and an equal value.
    fn refine(&mut self, states: &[State], leaders: &[usize], values: &[Term]) -> Vec<usize> {
        let mut refined: Vec<usize> = Vec::new();
        for (number, state) in states.iter().enumerate() {
            let is_rival = |&rival: &usize| refined[rival] == rival && leaders[rival] == leaders[number];
            let mut rivals = (0..number).filter(is_rival).filter(|&rival| states[rival].rank == state.rank);
            let leader = rivals.find(|&rival| self.equal(values[rival], values[number]));
            refined.push(leader.unwrap_or(number));
        }
        refined
    }

    pub(super) fn rarely(&mut self, guess: impl FnOnce(&mut Prover) -> bool) -> bool {
        self.reshapes += 1;
        let result = self.reshapes <= MOST_RESHAPES && guess(self);
        self.reshapes -= 1;
        result
    }

    pub(super) fn by_reshaping(&mut self, surface: &Surface, sides: [Term; 2]) -> bool {
        let is_output = |terms: &Terms, term: Term| matches!(terms.head(term), Head::Output(Output::State(_)));
        if self.reshapes == MOST_RESHAPES {
            return false;
        }
        let deep = Surface::of(&mut self.terms, sides, |_, _| true);
        for side in 0..2 {
            let counts =
                deep.own[1 - side].iter().chain(&deep.common).filter_map(|&term| match self.terms.head(term) {
                    Head::Loop { counted: true, .. } => self.terms.operands(term).last().copied(),
                    _ => None,
                });
            let mut counts: Vec<Term> = counts.filter(|&count| self.terms.stands_alone(count)).collect();
            counts.sort_unstable();
            counts.dedup();
            let mut outputs: Vec<Term> =
                surface.own[side].iter().copied().filter(|&term| is_output(&self.terms, term)).collect();
            // Under an operator that the other side does not have, congruence never reaches a loop.
            if outputs.is_empty() {
                let below = deep.own[side].iter().copied();
                outputs.extend(
                    below.filter(|&term| is_output(&self.terms, term) && self.terms.stands_alone(term)).take(1),
                );
            }
            for output in outputs {
                for shape in self.shapes(output, &counts) {
                    let mut replaced = FxHashMap::from_iter([(output, shape)]);
                    let [a, b] = sides.map(|side| self.terms.replace(side, output, &mut replaced));
                    if self.rarely(|prover| prover.equal(a, b)) {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// Other ways to write a loop's output, in which a loop has one of `counts` or there is no loop.
    fn shapes(&mut self, output: Term, counts: &[Term]) -> Vec<Term> {
        let operands = self.terms.operands(output);
        let system = self.terms.system(operands[0]);
        let (Head::Output(Output::State(number)), Some(count)) = (self.terms.head(output).clone(), system.count) else {
            return Vec::new();
        };
        let (wanted, mut shapes) = ((number, &operands[1..]), Vec::new());
        let at_most = |prover: &mut Prover, a: Term, b: Term| {
            let holds = prover.terms.at_most(a, b, false);
            prover.holds(holds)
        };
        let few = self.terms.integer(Scalar::I64, MOST_PEELED);
        match self.terms.as_integer(count).filter(|count| (0..=MOST_UNROLLED).contains(count)) {
            Some(count) => shapes.push(self.terms.peeled(&system, count, wanted)),
            None if at_most(self, count, few) => return vec![self.terms.peeled(&system, MOST_PEELED, wanted)],
            None => {}
        }
        for &other in counts {
            let excess = self.terms.subtract(count, other);
            if self.equal(count, other) || !at_most(self, other, count) {
                continue;
            }
            let peeled = (1..=MOST_PEELED).find(|&most| {
                let most = self.terms.integer(Scalar::I64, most);
                at_most(self, excess, most)
            });
            shapes.extend(peeled.map(|peeled| self.terms.peeled(&system, peeled, wanted)));
            let factor = UNROLL_FACTORS.into_iter().find(|&factor| {
                let factor = self.terms.integer(Scalar::I64, factor);
                let groups = self.terms.apply(Op::Div, Scalar::U64, &[count, factor]);
                at_most(self, other, groups)
            });
            if self.terms.truth(system.exit) == Some(false) {
                shapes.extend(self.tile_size(count, other).map(|size| self.terms.tiled(&system, other, size, wanted)));
                shapes.extend(
                    factor.into_iter().chain([1]).map(|factor| self.terms.grouped(&system, other, factor, wanted)),
                );
            }
        }
        shapes
    }

    /// The size of which it takes `tiles` tiles to cover `count` iterations.
    fn tile_size(&mut self, count: Term, tiles: Term) -> Option<i64> {
        let size = self.terms.below(tiles, |_, _| true).into_iter().find_map(|term| {
            let number = self.terms.as_integer(*self.terms.operands(term).last()?)?;
            match self.terms.head(term) {
                Head::Op(Op::Div, _) if number > 0 => Some(number),
                Head::Op(Op::Shr, _) if (0..63).contains(&number) => Some(1 << number),
                _ => None,
            }
        })?;
        let terms = &mut self.terms;
        let (last, divisor, is_empty) =
            (terms.offset(count, -1), terms.integer(Scalar::I64, size), terms.is_zero(count));
        let last_tile = terms.apply(Op::Div, Scalar::U64, &[last, divisor]);
        let needed = terms.offset(last_tile, 1);
        let needed = terms.choice(is_empty, count, needed);
        self.equal(tiles, needed).then_some(size)
    }
}

/// The number of a state, and the indices of its cell.
type Wanted<'a> = (usize, &'a [Term]);

impl Terms {
    /// The next values in iteration `number`, where the states hold `values`.
    fn step(&mut self, system: &System, values: &[Term], number: Term) -> Vec<Term> {
        let mut values = values.iter();
        let held = system.setting(|state| *values.next().unwrap_or(&state.first));
        let mut with = held.with(system.iteration, &[], number);
        system.states.iter().map(|state| self.substitute(state.next, &mut with)).collect()
    }

    /// The loop without its first `done` iterations, which leave these values.
    fn resumed(&mut self, system: &System, values: &[Term], done: Term) -> System {
        let (mut rest, iteration) = (system.clone(), self.iteration(system));
        let mut later = Substitution::of(&[system.iteration], &[self.add(iteration, done)]);
        rest.map(|term| self.substitute(term, &mut later));
        rest.count = rest.count.map(|count| self.subtract(count, done));
        rest.states.iter_mut().zip(values).for_each(|(state, &value)| state.first = value);
        rest
    }

    fn peeled(&mut self, system: &System, iterations: i64, (number, indices): Wanted) -> Term {
        let Some(count) = system.count.filter(|_| iterations > 0 && !self.is_exhausted()) else {
            return self.output(system, Output::State(number), indices);
        };
        let (zero, one) = (self.integer(Scalar::I64, 0), self.integer(Scalar::I64, 1));
        let exit =
            self.substitute(system.exit, &mut system.setting(|state| state.first).with(system.iteration, &[], zero));
        let is_empty = self.is_zero(count);
        let stops = self.or(&[is_empty, exit]);
        let first = self.substitute(system.states[number].first, &mut Substitution::of(&system.indices, indices));
        let values = self.step(system, &[], zero);
        let rest = self.resumed(system, &values, one);
        let later = self.peeled(&rest, iterations - 1, (number, indices));
        self.choice(stops, first, later)
    }

    /// A loop over `tiles` tiles, around a loop over the iterations of one.
    fn tiled(&mut self, system: &System, tiles: Term, size: i64, (number, indices): Wanted) -> Term {
        let mut outer = System { iteration: self.fresh(), count: Some(tiles), ..system.clone() };
        outer.states.iter_mut().for_each(|state| state.var = self.fresh());
        let values: Vec<Term> = outer.states.iter().map(|state| self.current(&outer, state)).collect();
        let (tile, most) = (self.iteration(&outer), self.integer(Scalar::I64, size));
        let done = self.multiply(tile, most);
        let mut inner = self.resumed(system, &values, done);
        inner.count = inner.count.map(|left| self.apply(Op::Min, Scalar::U64, &[left, most]));
        for (number, state) in outer.states.iter_mut().enumerate() {
            let cell = self.indices(&system.indices[..state.rank]);
            state.next = self.output(&inner, Output::State(number), &cell);
        }
        self.output(&outer, Output::State(number), indices)
    }

    /// A loop of `groups` times `factor` iterations, and one of the iterations that remain.
    pub(super) fn grouped(&mut self, system: &System, groups: Term, factor: i64, (number, indices): Wanted) -> Term {
        let mut unrolled = System { count: Some(groups), ..system.clone() };
        let mut values: Vec<Term> = system.states.iter().map(|state| self.current(system, state)).collect();
        let group = self.iteration(system);
        for copy in 0..factor {
            let iteration = self.combination(copy, &[(factor, group)]);
            values = self.step(system, &values, iteration);
        }
        unrolled.states.iter_mut().zip(values).for_each(|(state, value)| state.next = value);
        let after = system.states.iter().enumerate().map(|(number, state)| {
            let cell = self.indices(&system.indices[..state.rank]);
            self.output(&unrolled, Output::State(number), &cell)
        });
        let (after, done): (Vec<Term>, _) = (after.collect(), self.combination(0, &[(factor, groups)]));
        let rest = self.resumed(system, &after, done);
        self.output(&rest, Output::State(number), indices)
    }
}
