//! Loops and whole arrays as terms, and substitution into them.
//!
//! Nothing works on a bound variable. A binder is opened, which gives it fresh variables, and closed again.

use rustc_hash::FxHashMap;

use super::term::{Head, INDEX, Node, Operands, Output, Sort, Term, Terms, Var};

/// A variable or an array that a loop changes. An array's two terms say what its cell at `System::indices` holds.
#[derive(Clone, Copy, Debug)]
pub struct State {
    pub var: Var,
    pub rank: usize,
    pub first: Term,
    pub next: Term,
}

/// A loop. It stops in the first iteration whose number is `count`, or in which `exit` holds.
///
/// Where it never stops, its outputs are limits along one fixed ultrafilter. So whatever is true in all iterations
/// is true of them too, and a state that settles has its final value.
#[derive(Clone, Debug)]
pub struct System {
    /// Counts from 0, and is read without a sign.
    pub iteration: Var,
    pub indices: Vec<Var>,
    pub count: Option<Term>,
    pub exit: Term,
    pub states: Vec<State>,
}

#[derive(Clone, Default)]
pub struct Substitution {
    /// For an array, the variables that stand for its indices in the term.
    replacements: Vec<(Var, Vec<Var>, Term)>,
    done: FxHashMap<Term, Term>,
}

impl Substitution {
    pub fn of(vars: &[Var], terms: &[Term]) -> Substitution {
        vars.iter().zip(terms).fold(Substitution::default(), |all, (&var, &term)| all.with(var, &[], term))
    }

    pub fn with(mut self, var: Var, indices: &[Var], term: Term) -> Substitution {
        self.replacements.push((var, indices.to_vec(), term));
        self
    }
}

impl System {
    /// The iteration and the states.
    pub fn varying(&self) -> Vec<Var> {
        [self.iteration].into_iter().chain(self.states.iter().map(|state| state.var)).collect()
    }

    /// Gives each state the value that `value` picks for it.
    pub fn setting(&self, mut value: impl FnMut(&State) -> Term) -> Substitution {
        let with = |all: Substitution, state: &State| all.with(state.var, &self.indices[..state.rank], value(state));
        self.states.iter().fold(Substitution::default(), with)
    }

    pub fn map(&mut self, mut convert: impl FnMut(Term) -> Term) {
        self.count = self.count.map(&mut convert);
        self.exit = convert(self.exit);
        self.states
            .iter_mut()
            .for_each(|state| (state.first, state.next) = (convert(state.first), convert(state.next)));
    }

    /// Drops the states that neither the exit nor one of `wanted` depends on.
    pub fn keep_only(&mut self, terms: &Terms, wanted: &[Var]) {
        let mut needed = [wanted, terms.vars(self.exit)].concat();
        let mut unused = self.states.clone();
        while let Some(place) = unused.iter().position(|state| needed.contains(&state.var)) {
            needed.extend(terms.vars(unused.swap_remove(place).next).iter());
        }
        self.states.retain(|state| needed.contains(&state.var));
    }
}

impl Terms {
    pub fn substitute(&mut self, term: Term, with: &mut Substitution) -> Term {
        if !with.replacements.iter().any(|entry| self.mentions(term, entry.0)) || self.is_exhausted() {
            return term;
        }
        if let Some(&done) = with.done.get(&term) {
            return done;
        }
        let head = self.head(term).clone();
        let (vars, mut operands) = if head.binds() { self.open(term) } else { (Vec::new(), self.operands(term)) };
        operands.iter_mut().for_each(|operand| *operand = self.substitute(*operand, with));
        let result = match with.replacements.iter().find(|entry| head == Head::Var(entry.0)) {
            Some((_, indices, replacement)) => self.substitute(*replacement, &mut Substitution::of(indices, &operands)),
            None if head.binds() => self.close(head, &vars, &operands),
            None => self.rebuild(term, &operands),
        };
        with.done.insert(term, result);
        result
    }

    pub fn substitute_one(&mut self, term: Term, var: Var, replacement: Term) -> Term {
        self.substitute(term, &mut Substitution::of(&[var], &[replacement]))
    }

    /// Replaces terms that stand alone by others that do. `done` starts with those pairs.
    pub(super) fn replace(&mut self, term: Term, oldest: Term, done: &mut FxHashMap<Term, Term>) -> Term {
        if let Some(&known) = done.get(&term).or((term < oldest).then_some(&term)) {
            return known;
        }
        let operands: Operands = self.operands(term).iter().map(|&inner| self.replace(inner, oldest, done)).collect();
        let result = self.rebuild(term, &operands);
        done.insert(term, result);
        result
    }

    fn rename(&mut self, term: Term, names: &[(Var, Var)], done: &mut FxHashMap<Term, Term>) -> Term {
        if !names.iter().any(|name| self.mentions(term, name.0)) {
            return term;
        }
        if let Some(&known) = done.get(&term) {
            return known;
        }
        let operands: Operands = self.operands(term).iter().map(|&inner| self.rename(inner, names, done)).collect();
        let result = match names.iter().find(|name| *self.head(term) == Head::Var(name.0)) {
            Some(&(_, new)) => self.variable(new, self.sort(term), &operands),
            None => self.rebuild(term, &operands),
        };
        done.insert(term, result);
        result
    }

    /// Fresh variables for a binder, and its operands in terms of them.
    pub(super) fn open(&mut self, binder: Term) -> (Vec<Var>, Operands) {
        let Node { head, operands, height, .. } = self.node(binder).clone();
        let slots = match head {
            Head::Loop { ranks, .. } => 1 + ranks.len() + ranks.iter().max().unwrap_or(&0),
            _ => operands.len() - 1,
        };
        let names: Vec<_> = (0..slots as u32).map(|slot| (Var::Bound { height, slot }, self.fresh())).collect();
        let mut done = FxHashMap::default();
        let operands = operands.iter().map(|&operand| self.rename(operand, &names, &mut done)).collect();
        (names.into_iter().map(|name| name.1).collect(), operands)
    }

    fn close(&mut self, head: Head, vars: &[Var], operands: &[Term]) -> Term {
        let height = 1 + operands.iter().map(|&operand| self.tallest(operand)).max().unwrap_or(0);
        let names: Vec<_> = vars.iter().zip(0..).map(|(&var, slot)| (var, Var::Bound { height, slot })).collect();
        let mut done = FxHashMap::default();
        let operands = operands.iter().map(|&operand| self.rename(operand, &names, &mut done)).collect();
        self.intern(Node { head, sort: Sort::Opaque, operands, height })
    }

    /// An array as one value. Only its cells within the sizes count.
    pub fn array(&mut self, sizes: &[Term], indices: &[Var], cell: Term) -> Term {
        self.close(Head::Array, indices, &[sizes, &[cell]].concat())
    }

    pub(super) fn system(&mut self, binder: Term) -> System {
        let Head::Loop { counted, ranks } = self.head(binder).clone() else { unreachable!("an output is a loop's") };
        let (vars, operands) = self.open(binder);
        let state = |(number, &rank)| {
            let number: usize = number;
            State { var: vars[1 + number], rank, first: operands[2 * number], next: operands[2 * number + 1] }
        };
        System {
            iteration: vars[0],
            indices: vars[1 + ranks.len()..].to_vec(),
            count: counted.then(|| operands[operands.len() - 1]),
            exit: operands[2 * ranks.len()],
            states: ranks.iter().enumerate().map(state).collect(),
        }
    }

    /// An output of the loop. It refers only to the part of the loop that it depends on.
    pub fn output(&mut self, system: &System, output: Output, indices: &[Term]) -> Term {
        let (wanted, sort) = match (output, system.count) {
            (Output::State(number), _) => (Some(system.states[number].var), self.sort(system.states[number].first)),
            (Output::Steps, Some(count)) if self.truth(system.exit) == Some(false) => return count,
            (Output::Steps, _) => (None, INDEX),
            (Output::Ends, Some(_)) => return self.constant(true),
            (Output::Ends, None) if self.truth(system.exit).is_some() => return system.exit,
            (Output::Ends, None) => (None, super::term::BOOL),
        };
        let mut part = system.clone();
        part.keep_only(self, wanted.as_slice());
        let place = part.states.iter().position(|state| Some(state.var) == wanted);
        let ranks: Vec<usize> = part.states.iter().map(|state| state.rank).collect();
        let vars = [&part.varying(), &part.indices[..ranks.iter().copied().max().unwrap_or(0)]].concat();
        let states = part.states.iter().flat_map(|state| [state.first, state.next]);
        let operands: Vec<Term> = states.chain([part.exit]).chain(part.count).collect();
        let binder = self.close(Head::Loop { counted: part.count.is_some(), ranks: ranks.into() }, &vars, &operands);
        self.plain(Head::Output(place.map_or(output, Output::State)), sort, &[&[binder], indices].concat())
    }

    /// Gives the iteration and the states that `is_wanted` picks the values that they have when the loop stops.
    pub fn at_end(&mut self, system: &System, is_wanted: impl Fn(&Terms, Var) -> bool) -> Substitution {
        let mut result = Substitution::default();
        if is_wanted(self, system.iteration) {
            result = result.with(system.iteration, &[], self.output(system, Output::Steps, &[]));
        }
        for (number, state) in system.states.iter().enumerate() {
            if is_wanted(self, state.var) {
                let vars: Vec<Var> = (0..state.rank).map(|_| self.fresh()).collect();
                let indices = self.indices(&vars);
                result = result.with(state.var, &vars, self.output(system, Output::State(number), &indices));
            }
        }
        result
    }

    /// A state as the current iteration finds it.
    pub fn current(&mut self, system: &System, state: &State) -> Term {
        let indices = self.indices(&system.indices[..state.rank]);
        self.variable(state.var, self.sort(state.first), &indices)
    }

    pub fn iteration(&mut self, system: &System) -> Term {
        self.variable(system.iteration, INDEX, &[])
    }
}
