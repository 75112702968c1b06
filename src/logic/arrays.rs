//! Closed forms for the arrays that a loop writes.
//!
//! They say what each cell holds, and no longer in which order the cells were written. So fusion, distribution,
//! interchange and reversal give the same terms wherever the Presburger solver finds no dependence in the way.

use super::binder::{State, Substitution, System};
use super::prover::Prover;
use super::recurrence::Solving;
use super::term::{Head, Term, Terms, Var};
use crate::base::semantics::{Op, Scalar};

const MOST_GUESSES: usize = 4;

impl Prover {
    /// `at` are the indices of the cell that is wanted.
    pub(super) fn close_arrays(&mut self, solving: &mut Solving, at: &[Var]) -> bool {
        for state in solving.system.states.iter().filter(|state| state.rank > 0) {
            let mut group = System { exit: self.terms.constant(false), ..solving.system.clone() };
            group.keep_only(&self.terms, &[state.var]);
            if let Some(closed) = self.written_once(&group) {
                solving.eliminate(&mut self.terms, closed);
                return true;
            }
        }
        self.cell_by_cell(solving, at).is_some()
    }

    /// The arrays in iteration `k`, where only one iteration writes each cell and none reads what an earlier wrote.
    fn written_once(&mut self, group: &System) -> Option<Substitution> {
        let mut before = group.setting(|state| state.first);
        let (mut closed, mut obligations) = (Substitution::default(), Vec::new());
        let iteration = self.terms.iteration(group);
        for state in &group.states {
            let writer = self.writer(group, state)?;
            let written = self.terms.substitute(state.next, &mut before);
            let value = self.terms.substitute_one(written, group.iteration, writer);
            let is_done = self.terms.less(writer, iteration, false);
            let cell = self.terms.choice(is_done, value, state.first);
            closed = closed.with(state.var, &group.indices[..state.rank], cell);
            obligations.push((self.terms.equals(writer, iteration), state.next, written));
        }
        let reads_nothing_new = |(is_writer, next, written)| {
            let next = self.terms.substitute(next, &mut closed);
            self.iterating(group, |prover| prover.equal_where(is_writer, next, written))
        };
        obligations.into_iter().all(reads_nothing_new).then_some(closed)
    }

    /// The only iteration that can change the cell at the loop's indices.
    fn writer(&mut self, system: &System, state: &State) -> Option<Term> {
        let (current, iteration) = (self.terms.current(system, state), self.terms.iteration(system));
        self.terms.guess_writers(system, state).into_iter().find(|&writer| {
            let is_writer = self.terms.equals(writer, iteration);
            let is_other = self.terms.not(is_writer);
            self.iterating(system, |prover| prover.equal_where(is_other, state.next, current))
        })
    }

    /// Makes a scalar of the wanted cell, where its next value needs no other cell of its array.
    fn cell_by_cell(&mut self, solving: &mut Solving, at: &[Var]) -> Option<()> {
        let system = &solving.system;
        let is_wanted = |state: &State| state.rank > 0 && *self.terms.head(solving.wanted) == Head::Var(state.var);
        let place = system.states.iter().position(is_wanted)?;
        let state = system.states[place];
        let others = system.states.iter().filter(|other| other.var != state.var).map(|other| other.next);
        if others.chain([system.exit]).any(|term| self.terms.mentions(term, state.var)) {
            return None;
        }
        let (indices, unused) = (&system.indices[..state.rank], [(); 8].map(|()| self.terms.fresh()));
        let everywhere = |value| Substitution::default().with(state.var, &unused[..state.rank], value);
        let current = self.terms.current(system, &state);
        let own_cell = self.terms.substitute(state.next, &mut everywhere(current));
        self.iterating(system, |prover| prover.equal(state.next, own_cell)).then_some(())?;

        let (var, at) = (self.terms.fresh(), self.terms.indices(at));
        solving.wanted = self.terms.variable(var, self.terms.sort(state.first), &[]);
        let next = self.terms.substitute(state.next, &mut everywhere(solving.wanted));
        let [first, next] =
            [state.first, next].map(|term| self.terms.substitute(term, &mut Substitution::of(indices, &at)));
        solving.system.states[place] = State { var, rank: 0, first, next };
        Some(())
    }
}

impl Terms {
    /// Solves for the iteration each comparison in which it meets an index.
    fn guess_writers(&mut self, system: &System, state: &State) -> Vec<Term> {
        let (indices, iteration) = (&system.indices[..state.rank], self.iteration(system));
        let relates = |terms: &Terms, term| terms.mentions(term, system.iteration) && terms.mentions_any(term, indices);
        let mut guesses = Vec::new();
        for term in self.below(state.next, relates) {
            let is_test = matches!(self.head(term), Head::IsZero | Head::Less { signed: false });
            let Some(&side) = self.node(term).operands.first().filter(|_| is_test) else { continue };
            let stride = if self.stands_alone(side) && relates(self, side) {
                self.polynomial(side).coefficient(iteration)
            } else {
                0
            };
            if stride == 0 {
                continue;
            }
            let distance = self.combination(0, &[(-stride.signum(), side), (stride.wrapping_abs(), iteration)]);
            let stride = self.integer(Scalar::I64, stride.wrapping_abs());
            let guess = self.apply(Op::Div, Scalar::U64, &[distance, stride]);
            if !self.mentions_any(guess, &system.varying()) && !guesses.contains(&guess) {
                guesses.push(guess);
            }
        }
        guesses.reverse();
        guesses.truncate(MOST_GUESSES);
        guesses
    }
}
