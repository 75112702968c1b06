//! Brings a loop to a normal form, by putting what each state holds in iteration `k` in the place of the state.
//!
//! Counters become polynomials in `k`, a `while` that counts gets its count, and sums and conjunctions fall apart into
//! one state for each part, so that loops which gather the same things in other ways have the same states.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::binder::{State, Substitution, System};
use super::polynomial::Polynomial;
use super::prover::Prover;
use super::term::{BOOL, Head, INDEX, Operands, Output, Term, Terms, Var};
use crate::base::semantics::{Op, Scalar};

const MOST_ROUNDS: usize = 12;
const MOST_PERIODS: usize = 4;
const MOST_REGROUPINGS: usize = 64;

/// A loop, and what is wanted of it in terms of its iteration and its states.
pub(super) struct Solving {
    pub system: System,
    pub wanted: Term,
}

impl Solving {
    pub fn eliminate(&mut self, terms: &mut Terms, mut with: Substitution) {
        self.system.map(|term| terms.substitute(term, &mut with));
        self.wanted = terms.substitute(self.wanted, &mut with);
        self.system.keep_only(terms, terms.vars(self.wanted));
    }

    /// `value` is what the state holds in every iteration up to the last.
    pub fn eliminate_state(&mut self, terms: &mut Terms, state: &State, value: Term) {
        self.eliminate(terms, Substitution::default().with(state.var, &self.system.indices[..state.rank], value));
    }
}

impl Prover {
    pub(super) fn solve(&mut self, binder: Term, output: Output, indices: &[Term]) -> Term {
        let (vars, solved) = self.at_home(binder, |prover| {
            prover.frame().solved.get(&(binder, output)).cloned().unwrap_or_else(|| {
                let vars: Rc<[Var]> = indices.iter().map(|_| prover.terms.fresh()).collect();
                let solved = (vars.clone(), prover.solve_anew(binder, output, &vars));
                prover.frame().solved.insert((binder, output), solved.clone());
                solved
            })
        });
        let result = self.terms.substitute(solved, &mut Substitution::of(&vars, indices));
        let is_same_loop =
            matches!(self.terms.head(result), Head::Output(_)) && self.terms.operands(result)[0] == binder;
        if indices.is_empty() || is_same_loop { result } else { self.simplify(result) }
    }

    fn solve_anew(&mut self, binder: Term, output: Output, at: &[Var]) -> Term {
        let mut system = self.terms.system(binder);
        let indices = self.terms.indices(at);
        let wanted = match output {
            Output::State(number) => {
                self.terms.variable(system.states[number].var, self.terms.sort(system.states[number].first), &indices)
            }
            Output::Steps => self.terms.iteration(&system),
            Output::Ends => self.terms.constant(true),
        };
        system.count = system.count.map(|count| self.simplify(count));
        system.states.iter_mut().for_each(|state| state.first = self.simplify(state.first));
        let mut solving = Solving { system, wanted };
        self.regroup(&mut solving);
        for _ in 0..MOST_ROUNDS {
            if self.stops_at_once(&mut solving) {
                return if output == Output::Ends { wanted } else { self.simplify(solving.wanted) };
            }
            if !(self.regroup(&mut solving)
                || self.find_count(&mut solving.system)
                || self.close_states(&mut solving, at))
            {
                break;
            }
        }
        let Solving { system, wanted } = solving;
        if output == Output::Ends {
            return self.terms.output(&system, output, &[]);
        }
        let mut end = self.terms.at_end(&system, |terms, var| terms.mentions(wanted, var));
        let result = self.terms.substitute(wanted, &mut end);
        self.mark_solved(&system, wanted);
        self.simplify(result)
    }

    /// Spares the outputs that were just made a second round of solving.
    fn mark_solved(&mut self, system: &System, wanted: Term) {
        let states = system.states.iter().enumerate().map(|(n, state)| (state.var, state.rank, Output::State(n)));
        for (var, rank, output) in states.chain([(system.iteration, 0, Output::Steps)]) {
            if self.terms.mentions(wanted, var) {
                let vars: Rc<[Var]> = (0..rank).map(|_| self.terms.fresh()).collect();
                let indices = self.terms.indices(&vars);
                let term = self.terms.output(system, output, &indices);
                if let Head::Output(output) = *self.terms.head(term) {
                    let binder = self.terms.operands(term)[0];
                    self.at_home(binder, |prover| prover.frame().solved.insert((binder, output), (vars, term)));
                }
            }
        }
    }

    /// Runs `work` in some iteration before the count is reached.
    pub(super) fn iterating<T>(&mut self, system: &System, work: impl FnOnce(&mut Prover) -> T) -> T {
        let iteration = self.terms.iteration(system);
        let running = match system.count {
            Some(count) => self.terms.less(iteration, count, false),
            None => self.terms.constant(true),
        };
        self.assuming_about([system.varying(), system.indices.clone()].concat(), running, work)
    }

    /// Simplifies the exit and the next values. Where no iteration is completed, it gives each state its first value.
    fn stops_at_once(&mut self, solving: &mut Solving) -> bool {
        let system = &mut solving.system;
        let idle = system.count.is_some_and(|count| self.terms.as_integer(count) == Some(0))
            || self.iterating(&system.clone(), |prover| {
                system.exit = prover.simplify(system.exit);
                let going_on = prover.terms.not(system.exit);
                if prover.terms.truth(going_on).is_none() {
                    prover.assume(going_on);
                }
                system.states.iter_mut().for_each(|state| state.next = prover.simplify(state.next));
                prover.terms.truth(going_on) == Some(false)
            });
        if idle {
            let start =
                system.setting(|state| state.first).with(system.iteration, &[], self.terms.integer(Scalar::I64, 0));
            solving.eliminate(&mut self.terms, start);
        }
        solving.system.keep_only(&self.terms, self.terms.vars(solving.wanted));
        idle
    }

    /// Takes apart every state that needs no proof for it. Says whether there was one.
    fn regroup(&mut self, solving: &mut Solving) -> bool {
        for done in 0..MOST_REGROUPINGS {
            let found = solving.system.states.clone().into_iter().find_map(|state| {
                let (current, system) = (self.terms.current(&solving.system, &state), &mut solving.system);
                let at_first = &mut Substitution::default().with(state.var, &system.indices[..state.rank], state.first);
                let value = match self.terms.sort(current) {
                    _ if state.next == current => state.first,
                    _ if state.rank > 0 => return None,
                    _ if self.terms.substitute(state.next, at_first) == state.first => state.first,
                    BOOL => self.terms.as_conjunction(system, &state)?,
                    sort => self.terms.as_sum(system, &state, sort.integer()?)?,
                };
                (value != current).then_some((state, value))
            });
            let Some((state, value)) = found else { return done > 0 };
            solving.eliminate_state(&mut self.terms, &state, value);
        }
        true
    }

    /// Gives a loop the count at which one of its reasons to stop first holds.
    fn find_count(&mut self, system: &mut System) -> bool {
        let going_on = self.terms.not(system.exit);
        let tests = if system.count.is_none() { self.terms.conjuncts(going_on) } else { Operands::new() };
        for test in tests {
            let has_states = system.states.iter().any(|state| self.terms.mentions(test, state.var));
            let Some(guess) = self.terms.guess_count(test, system.iteration).filter(|_| !has_states) else { continue };
            let counted = System { count: Some(self.simplify(guess)), ..system.clone() };
            let last = self.terms.substitute_one(test, system.iteration, guess);
            let stops = self.terms.not(last);
            if self.holds(stops) && self.iterating(&counted, |prover| prover.holds(test)) {
                *system = counted;
                return true;
            }
        }
        false
    }

    /// Finds closed forms that hold only because the iteration's number cannot wrap.
    fn close_states(&mut self, solving: &mut Solving, at: &[Var]) -> bool {
        let mut found = false;
        for number in
            (0..solving.system.states.len()).rev().filter(|_| solving.system.count.is_some()).collect::<Vec<_>>()
        {
            let Some(&state) = solving.system.states.get(number) else { continue };
            let forms = [Prover::delayed, Prover::convex, Prover::cyclic];
            if let Some(value) = forms.into_iter().find_map(|form| form(self, &solving.system, &state)) {
                solving.eliminate_state(&mut self.terms, &state, value);
                found = true;
            }
        }
        found || solving.system.count.is_some() && self.close_arrays(solving, at)
    }

    /// `first` in iteration 0, and later `value` as it was one iteration before.
    fn one_behind(&mut self, system: &System, first: Term, value: Term) -> Term {
        let iteration = self.terms.iteration(system);
        let (is_first, previous) = (self.terms.is_zero(iteration), self.terms.offset(iteration, -1));
        let before = self.terms.substitute_one(value, system.iteration, previous);
        self.terms.choice(is_first, first, before)
    }

    fn delayed(&mut self, system: &System, state: &State) -> Option<Term> {
        (!self.terms.mentions_any(state.next, &system.varying()[1..]))
            .then(|| self.one_behind(system, state.first, state.next))
    }

    /// A counter that starts again, or one that counts how often that happens, is a remainder or a quotient.
    fn cyclic(&mut self, system: &System, state: &State) -> Option<Term> {
        let is_closed = state.rank == 0
            && self.terms.vars(state.next).iter().all(|var| [state.var, system.iteration].contains(var));
        let ty = self
            .terms
            .sort(state.first)
            .integer()
            .filter(|_| is_closed && self.terms.as_integer(state.first) == Some(0))?;
        let parts = self.terms.below(state.next, |_, _| true);
        parts.iter().find(|&&part| *self.terms.head(part) == Head::Choice)?;
        let constant = |&part: &Term| match self.terms.head(part) {
            Head::Sum(values) => values[0].checked_abs(),
            _ => self.terms.as_integer(part),
        };
        let periods: BTreeSet<i64> =
            parts.iter().filter_map(constant).flat_map(|c| [c, c.saturating_add(1)]).filter(|&c| c > 1).collect();
        let iteration = self.terms.iteration(system);
        periods.into_iter().take(MOST_PERIODS).flat_map(|period| [(Op::Rem, period), (Op::Div, period)]).find_map(
            |(op, period)| {
                let terms = &mut self.terms;
                let (period, following) = (terms.integer(Scalar::I64, period), terms.offset(iteration, 1));
                let [now, later] = [iteration, following].map(|at| {
                    let wide = terms.apply(op, Scalar::U64, &[at, period]);
                    terms.apply(Op::Cast(ty), Scalar::U64, &[wide])
                });
                let next = terms.substitute_one(state.next, state.var, now);
                let agrees = terms.equals(next, later);
                self.iterating(system, |prover| prover.follows(agrees)).then_some(now)
            },
        )
    }

    /// A bounds check holds in all iterations so far where it holds in the first and in the latest.
    fn convex(&mut self, system: &System, state: &State) -> Option<Term> {
        let current = self.terms.current(system, state);
        let mut parts =
            (self.terms.sort(current) == BOOL && state.rank == 0).then(|| self.terms.conjuncts(state.next))?;
        parts.remove(parts.iter().position(|&part| part == current)?);
        let check = self.terms.and(&parts);
        if self.terms.mentions_any(check, &system.varying()[1..]) {
            return None;
        }
        let (zero, earlier) = (self.terms.integer(Scalar::I64, 0), self.terms.unknown(INDEX));
        let [at_start, between] = [zero, earlier].map(|at| self.terms.substitute_one(check, system.iteration, at));
        let iteration = self.terms.iteration(system);
        let (ends, is_earlier) = (self.terms.and(&[at_start, check]), self.terms.less(earlier, iteration, false));
        let premise = self.terms.and(&[ends, is_earlier]);
        let is_convex = self.terms.implies(premise, between);
        self.iterating(system, |prover| prover.follows(is_convex)).then(|| {
            let so_far = self.terms.and(&[state.first, ends]);
            self.one_behind(system, state.first, so_far)
        })
    }
}

impl Terms {
    /// The state that starts as `first` and takes in `part` by `combine`, which is added where the loop has none.
    fn gatherer(
        &mut self,
        system: &mut System,
        first: Term,
        part: Term,
        combine: fn(&mut Terms, Term, Term) -> Term,
    ) -> Term {
        for state in system.states.iter().filter(|state| state.first == first && state.rank == 0) {
            let current = self.current(system, state);
            if combine(self, current, part) == state.next {
                return current;
            }
        }
        let var = self.fresh();
        let current = self.variable(var, self.sort(first), &[]);
        system.states.push(State { var, rank: 0, first, next: combine(self, current, part) });
        current
    }

    fn as_conjunction(&mut self, system: &mut System, state: &State) -> Option<Term> {
        let (current, mut parts) = (self.current(system, state), self.conjuncts(state.next));
        parts.remove(parts.iter().position(|&part| part == current)?);
        if self.mentions_any_of(&parts, state.var) {
            return None;
        }
        let always = self.constant(true);
        let gathered = parts.iter().map(|&part| self.gatherer(system, always, part, |terms, a, b| terms.and(&[a, b])));
        let all: Vec<Term> = gathered.chain([state.first]).collect();
        Some(self.and(&all))
    }

    fn mentions_any_of(&self, terms: &[Term], var: Var) -> bool {
        terms.iter().any(|&term| self.mentions(term, var))
    }

    /// A polynomial in which each choice is written with a factor that is 1 or 0.
    fn without_choices(&mut self, term: Term, done: &mut FxHashMap<Term, Polynomial>) -> Option<Polynomial> {
        if let Some(known) = done.get(&term) {
            return Some(known.clone());
        }
        let whole = self.polynomial(term);
        let mut result = Polynomial::new(whole.ty, []);
        for (factors, value) in whole.monomials {
            let part = match factors[..] {
                [atom] if *self.head(atom) == Head::Choice => {
                    let operands = self.operands(atom);
                    let (then, otherwise) =
                        (self.without_choices(operands[1], done)?, self.without_choices(operands[2], done)?);
                    let flag = self.apply(Op::Cast(whole.ty), Scalar::Bool, &operands[..1]);
                    otherwise.plus(1, &then.plus(-1, &otherwise).times(&self.polynomial(flag))?)
                }
                _ => Polynomial::new(whole.ty, [(factors, 1)]),
            };
            result = result.plus(value, &part);
            self.spend(result.monomials.len() as u64);
        }
        done.insert(term, result.clone());
        Some(result)
    }

    /// A state that only has things added to it: its first value, plus the sum of each of these so far.
    fn as_sum(&mut self, system: &mut System, state: &State, ty: Scalar) -> Option<Term> {
        let current = self.current(system, state);
        let mut step = self.without_choices(state.next, &mut FxHashMap::default())?.plus(-1, &self.polynomial(current));
        // Sums that feed one another could be taken apart for ever, unless they do so only through conditions.
        let feeds_back = |factor: Term| {
            let mut sources = System { exit: factor, ..system.clone() };
            sources.keep_only(self, &[]);
            *self.head(factor) != Head::Choice && sources.states.iter().any(|source| source.var == state.var)
        };
        if step.monomials.iter().flat_map(|monomial| &monomial.0).any(|&factor| feeds_back(factor)) {
            return None;
        }
        let powers = self.sum_of_powers(system, &mut step);
        let (mut total, zero, varying) = (self.add(state.first, powers), self.integer(ty, 0), system.varying());
        for (factors, value) in step.monomials {
            let (moving, fixed): (Vec<Term>, Vec<Term>) =
                factors.iter().partition(|&&f| self.mentions_any(f, &varying));
            let (part, weight) = (self.monomial(ty, &moving), self.monomial(ty, &fixed));
            let sum = self.gatherer(system, zero, part, Terms::add);
            let weighted = self.multiply(weight, sum);
            total = self.combination(0, &[(1, total), (value, weighted)]);
        }
        Some(total)
    }

    /// Takes from `step` the powers of the iteration whose sum has whole coefficients, and gives that sum.
    fn sum_of_powers(&mut self, system: &System, step: &mut Polynomial) -> Term {
        let (ty, varying, iteration) = (step.ty, system.varying(), self.iteration(system));
        let (k, following) = (self.apply(Op::Cast(ty), Scalar::I64, &[iteration]), self.offset(iteration, 1));
        let mut sum = self.integer(ty, 0);
        for _ in 0..MOST_REGROUPINGS {
            let summable = step.monomials.iter().filter_map(|(factors, value)| {
                let order = 1 + factors.iter().filter(|&&factor| factor == k).count() as u64;
                let is_power = factors.iter().all(|&factor| factor == k || !self.mentions_any(factor, &varying));
                // An odd number has an inverse, which Newton's method finds.
                let (twos, odd) = (order.trailing_zeros(), order >> order.trailing_zeros());
                let inverse = (0..5).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))));
                (is_power && value >> twos != 0)
                    .then(|| (order, factors.clone(), (value >> twos).wrapping_mul(inverse as i64)))
            });
            let Some((_, mut factors, share)) = summable.max() else { break };
            factors.push(k);
            let part = self.sum_of(&Polynomial::new(ty, [(factors, share)]));
            let later = self.substitute_one(part, system.iteration, following);
            *step = step.plus(-1, &self.polynomial(later)).plus(1, &self.polynomial(part));
            sum = self.add(sum, part);
        }
        sum
    }

    /// The iteration in which `test` would first fail if nothing wrapped.
    pub fn guess_count(&mut self, test: Term, counter: Var) -> Option<Term> {
        let denied = *self.head(test) == Head::Not;
        let comparison = if denied { self.operands(test)[0] } else { test };
        let (sides, zero) = (self.operands(comparison), self.integer(Scalar::I64, 0));
        let gap = match (self.head(comparison), denied) {
            (Head::Less { .. }, false) => self.combination(-1, &[(1, sides[1]), (-1, sides[0])]),
            (Head::Less { .. }, true) => self.subtract(sides[0], sides[1]),
            (Head::IsZero, true) => sides[0],
            _ => return None,
        };
        let (ty, iteration) = (self.integer_type(gap), self.variable(counter, INDEX, &[]));
        let (k, unsigned) = (self.apply(Op::Cast(ty), Scalar::I64, &[iteration]), Scalar::integer(ty.bits(), false));
        let speed = Some(self.polynomial(gap).coefficient(k).checked_neg()?).filter(|&speed| speed != 0)?;
        let [room, starts] = [gap, test].map(|term| self.substitute_one(term, counter, zero));
        let is_equation = *self.head(comparison) == Head::IsZero;
        let room = if is_equation { self.combination(0, &[(speed.signum(), room)]) } else { room };
        let stride = self.integer(ty, speed.checked_abs()?);
        let strides = self.apply(Op::Div, unsigned, &[room, stride]);
        let strides = self.apply(Op::Cast(Scalar::I64), unsigned, &[strides]);
        let count = self.offset(strides, 1);
        Some(if is_equation { strides } else { self.choice(starts, count, zero) })
    }
}
