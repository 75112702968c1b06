//! Keeps the two sides in step. The target leads, from one loop header to the next, and the source catches up.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::loops::{LAST_TESTS, NO_PARTNER};
use super::machine::{Condition, Log, Machine, State};
use super::pairing::Choice;
use super::rows;
use super::signature::Arguments;
use super::walk::{Course, Place};
use super::{Claim, Code, Stage, Stuck};
use crate::base::semantics::{Op, Scalar};
use crate::ir::cfg::{BlockId, ENTRY, End, Fault, LoopId, ObjectId};
use crate::ir::tree;
use crate::logic::{INDEX, Prover, Sort, Term, Terms, Var};

pub const SOURCE: usize = 0;
pub const TARGET: usize = 1;
/// How many segments the source is run ahead, to find the check that makes the target's last steps safe.
const MOST_LOOKAHEAD: usize = 3;

#[derive(Clone, Copy)]
pub struct Settings {
    pub claim: Claim,
    pub may_recurse: bool,
    /// Guesses more, which takes longer.
    pub is_thorough: bool,
}

pub struct Product<'a> {
    pub prover: &'a mut Prover,
    pub codes: [&'a Code; 2],
    pub settings: Settings,
    pub cell: Var,
    pub names: FxHashMap<Var, String>,
    /// For a loop of the target, what has paired it before.
    pub choices: FxHashMap<LoopId, Choice>,
    /// Of the arguments, which are the same objects on both sides.
    pub array_names: BTreeMap<ObjectId, String>,
    has_events: bool,
}

/// The runs that have taken one way through the pairs of loops.
#[derive(Clone)]
pub struct Path {
    pub facts: Vec<Term>,
    pub states: [State; 2],
    /// Where the source stands, and how many iterations of the loop there the target has done since.
    pub position: Place,
    pub lag: u32,
    /// The loops at whose headers the source has arrived, in order.
    pub laps: Vec<LoopId>,
    /// What the target has needed since, and is not proved yet.
    pending: Vec<Condition>,
    shapes: Vec<Vec<Term>>,
    products: Vec<[Term; 2]>,
}

/// Where the target has come to. After a failure the other paths go on, since they may show a guess to be wrong.
#[derive(Default)]
pub struct Explored {
    pub arrivals: Vec<(Place, Path)>,
    pub failure: Option<Stuck>,
}

pub fn prove(
    prover: &mut Prover,
    codes: [&Code; 2],
    signatures: [&tree::Function; 2],
    settings: Settings,
) -> Result<(), Stuck> {
    let lines = codes.map(|code| Some(code.function.line));
    let arguments = Arguments::new(prover, signatures, settings.claim).ok_or_else(|| {
        Stuck::new(Stage::Entry, "the sizes in the signatures are not plainly the same, or may trap", lines)
    })?;
    let (cell, history) = (prover.terms.fresh(), prover.terms.unknown(Sort::Opaque));
    let (mut names, has_events) = (arguments.names.clone(), codes.iter().any(|code| code.has_events()));
    names.insert(cell, "i".into());
    let array_names =
        arguments.arrays.iter().zip(1..).map(|(array, number)| (ObjectId(number), names[&array.0].clone())).collect();
    let mut product =
        Product { prover, codes, settings, cell, names, array_names, choices: FxHashMap::default(), has_events };
    let states = [SOURCE, TARGET].map(|side| product.machine(side).first_state(&arguments, history));
    let shapes = arguments.arrays.into_iter().map(|(_, sizes)| sizes).collect();
    let (position, pending, products) = (Place::Block(ENTRY), Vec::new(), Vec::new());
    let mut path = Path { facts: Vec::new(), states, position, lag: 0, laps: Vec::new(), pending, shapes, products };
    arguments.facts.into_iter().for_each(|fact| path.assume(&product.prover.terms, fact));

    let explored = product.explore(path, ENTRY, None);
    explored.failure.map_or(Ok(()), Err)?;
    explored.arrivals.into_iter().try_for_each(|(_, path)| product.finish(path))
}

impl Machine<'_> {
    fn first_state(&mut self, arguments: &Arguments, history: Term) -> State {
        let (function, mut values) = (&self.code.function, FxHashMap::default());
        for (var, &given) in function.params.iter().flat_map(|param| param.vars()).zip(&arguments.scalars) {
            let (ty, terms) = (function.variables[var].ty, &mut self.prover.terms);
            let term =
                if terms.sort(given) == ty.into() { given } else { terms.apply(Op::Cast(ty), Scalar::Bool, &[given]) };
            values.insert(var, self.defined(term));
        }
        let memory = function.objects.ids().map(|object| self.first_memory(object, arguments)).collect();
        State { guard: self.prover.terms.constant(true), values, memory, history, results: Vec::new() }
    }
}

impl Path {
    pub fn assume(&mut self, terms: &Terms, fact: Term) {
        for part in terms.conjuncts(fact) {
            if !self.facts.contains(&part) {
                self.facts.push(part);
            }
        }
    }

    /// The runs of this path that bring one side to a new state.
    fn with(&self, terms: &mut Terms, side: usize, mut state: State) -> Path {
        let mut path = self.clone();
        let guard = std::mem::replace(&mut state.guard, terms.constant(true));
        path.assume(terms, guard);
        path.states[side] = state;
        path
    }

    /// The conditions, cut down to the parts that the prover's facts do not prove.
    fn unproved(&self, prover: &mut Prover, conditions: &[Condition], means: Means) -> Vec<Condition> {
        let mut left = Vec::new();
        for alike in conditions.chunk_by(|a, b| a.guard == b.guard) {
            let (guard, all) = (alike[0].guard, prover.terms.and(&alike.iter().map(|it| it.holds).collect::<Vec<_>>()));
            let rows = rows::facts(prover, &self.shapes, &self.products, guard, all);
            let mut prove = |prover: &mut Prover, guard: Term| {
                for condition in alike {
                    for holds in prover.terms.conjuncts(condition.holds) {
                        let goal = prover.terms.implies(guard, holds);
                        let is_proved =
                            if means == Means::Linear { prover.follows(goal) } else { prover.is_valid(goal) };
                        left.extend((!is_proved).then(|| Condition { holds, ..condition.clone() }));
                    }
                }
            };
            if rows.is_empty() {
                prove(prover, guard);
            } else {
                let always = prover.terms.constant(true);
                prover.given(&[rows, vec![guard]].concat(), |prover| prove(prover, always));
            }
        }
        left
    }
}

/// A proof by all means is costly where it fails, so it is tried last.
#[derive(Clone, Copy, PartialEq)]
enum Means {
    Linear,
    All,
}

fn is_unread(condition: &Condition) -> bool {
    matches!(condition.fault, Fault::Unread(_))
}

fn passed(terms: &mut Terms, conditions: &[Condition]) -> Vec<Term> {
    let checks = conditions.iter().filter(|condition| !is_unread(condition));
    checks.map(|check| terms.implies(check.guard, check.holds)).collect()
}

impl Product<'_> {
    pub fn machine(&mut self, side: usize) -> Machine<'_> {
        let Settings { claim, may_recurse, is_thorough } = self.settings;
        let patience = if is_thorough { u64::BITS + 1 } else { LAST_TESTS };
        Machine {
            prover: self.prover,
            code: self.codes[side],
            claim,
            cell: self.cell,
            may_recurse,
            patience,
            log: Log::default(),
        }
    }

    /// Runs `work` where the facts hold.
    pub fn given<T>(&mut self, facts: &[Term], work: impl FnOnce(&mut Self) -> T) -> T {
        self.prover.push_facts(facts);
        let result = work(self);
        self.prover.pop_facts();
        result
    }

    fn walk(&mut self, side: usize, from: BlockId, state: &State, course: Course) -> (Vec<(Place, State)>, Log) {
        let mut machine = self.machine(side);
        (machine.walk(from, state.clone(), course), machine.log)
    }

    pub fn line(&self, side: usize, place: Place) -> Option<u32> {
        let blocks = &self.codes[side].function.blocks;
        match place {
            Place::Block(block) => Some(blocks[block].insts.first().map_or(blocks[block].line, |inst| inst.line)),
            _ => blocks.values().find(|block| matches!(block.end, End::Return(_))).map(|block| block.line),
        }
    }

    pub fn mismatch(&self, stage: Stage, reason: String, places: [Place; 2], values: [Term; 2]) -> Stuck {
        let lines = [SOURCE, TARGET].map(|side| self.line(side, places[side]));
        let name = |var: Var| self.names.get(&var).cloned().unwrap_or_else(|| "?".into());
        Stuck {
            values: Some(values.map(|value| self.prover.terms.show(value, &name))),
            ..Stuck::new(stage, reason, lines)
        }
    }

    /// Fails with the first of some conditions that were not proved.
    pub fn none_of(&mut self, side: usize, unproved: &[Condition]) -> Result<(), Stuck> {
        let Some(condition) = unproved.first() else { return Ok(()) };
        let lines = [SOURCE, TARGET].map(|own| (own == side).then_some(condition.line));
        Err(match &condition.fault {
            Fault::Unread(what) if **what == *NO_PARTNER => Stuck::new(Stage::Entry, format!("there is {what}"), lines),
            Fault::Unread(what) => Stuck::new(Stage::Unread, format!("the proof does not read {what}"), lines),
            Fault::Error(what) => {
                let terms = &mut self.prover.terms;
                let needed =
                    if terms.truth(condition.holds).is_some() { terms.not(condition.guard) } else { condition.holds };
                let mut values = [terms.constant(true); 2];
                values[side] = needed;
                let reason = format!("the code {what} unless a condition holds, which was not proved");
                Stuck { lines, ..self.mismatch(Stage::Safety, reason, [Place::Return; 2], values) }
            }
        })
    }

    /// Runs the target from a block until it leaves or repeats the loop `open`, or ends.
    pub fn explore(&mut self, path: Path, from: BlockId, open: Option<LoopId>) -> Explored {
        let (structure, mut explored) = (&self.codes[TARGET].structure, Explored::default());
        let mut waiting = self.lead(&path, from).unwrap_or_else(|stuck| {
            explored.failure = Some(stuck);
            Vec::new()
        });
        while let Some((place, path)) = waiting.pop() {
            let entered = if let Place::Block(block) = place { structure.headed_by(block) } else { None };
            let outcome = match entered {
                _ if place == Place::Fault => self.discharge(&path),
                Some(id) if structure.loops[id].parent == open => {
                    self.pair(id, &path).map(|exits| waiting.extend(exits))
                }
                _ => {
                    explored.arrivals.push((place, path));
                    continue;
                }
            };
            explored.failure = explored.failure.or(outcome.err());
            if explored.failure.is_some() && open.is_none() {
                break;
            }
        }
        explored
    }

    /// Runs the target to the next headers.
    fn lead(&mut self, path: &Path, from: BlockId) -> Result<Vec<(Place, Path)>, Stuck> {
        let mut path = path.clone();
        let (arrivals, unproved) = self.given(&path.facts.clone(), |product| {
            let (arrivals, log) = product.walk(TARGET, from, &path.states[TARGET], Course::Segment);
            log.products
                .into_iter()
                .for_each(|factors| path.products.extend((!path.products.contains(&factors)).then_some(factors)));
            (arrivals, path.unproved(product.prover, &log.conditions, Means::Linear))
        });
        if self.settings.claim == Claim::Equals {
            let at_once: Vec<_> = unproved.iter().filter(|&it| self.has_events || is_unread(it)).cloned().collect();
            let at_once = self.prover.given(&path.facts, |prover| path.unproved(prover, &at_once, Means::All));
            self.none_of(TARGET, &at_once)?;
        }
        path.pending.extend(unproved);
        Ok(arrivals
            .into_iter()
            .map(|(place, state)| (place, path.with(&mut self.prover.terms, TARGET, state)))
            .collect())
    }

    /// Runs the source to the header of a loop, or to its end. `None` where no run of this path gets that far.
    pub fn follow(&mut self, path: &Path, goal: Option<LoopId>, target: Place) -> Result<Option<Path>, Stuck> {
        let Place::Block(from) = path.position else { unreachable!("the source follows until it returns") };
        let wanted = goal.map_or(Place::Return, |goal| Place::Block(self.codes[SOURCE].structure.loops[goal].header));
        let mut path = path.clone();
        let mut arrivals = self.given(&path.facts.clone(), |product| {
            let (arrivals, log) =
                product.walk(SOURCE, from, &path.states[SOURCE], Course::Toward { goal, lag: path.lag });
            product.take_in(&mut path, log).map(|()| arrivals)
        })?;
        arrivals.retain(|arrival| arrival.0 != Place::Fault);
        let (right, wrong): (Vec<_>, Vec<_>) = arrivals.into_iter().partition(|arrival| arrival.0 == wanted);
        for (_, state) in wrong {
            let (never, always) = (self.prover.terms.not(state.guard), self.prover.terms.constant(true));
            if !self.prover.given(&path.facts, |prover| prover.is_valid(never)) {
                let reason = "one side may leave a loop where the other goes on".into();
                return Err(self.mismatch(Stage::Control, reason, [wanted, target], [never, always]));
            }
        }
        if right.is_empty() {
            return Ok(None);
        }
        let state = self.machine(SOURCE).joined(right.into_iter().map(|arrival| arrival.1).collect());
        (path.position, path.lag) = (wanted, 0);
        path.laps.extend(goal);
        Ok(Some(path.with(&mut self.prover.terms, SOURCE, state)))
    }

    /// Adds to the facts that the source has passed its checks.
    fn take_in(&mut self, path: &mut Path, log: Log) -> Result<(), Stuck> {
        let is_exact = self.settings.claim == Claim::Equals;
        let mut open = log.conditions;
        open.retain(|condition| {
            let holds = self.prover.terms.implies(condition.guard, condition.holds);
            !self.prover.follows(holds)
        });
        let at_once: Vec<_> = open.iter().filter(|&it| is_exact && self.has_events || is_unread(it)).cloned().collect();
        let unproved = path.unproved(self.prover, &at_once, Means::All);
        self.none_of(SOURCE, &unproved)?;
        if is_exact {
            let target_passes = passed(&mut self.prover.terms, &path.pending);
            let unproved = self.prover.given(&target_passes, |prover| path.unproved(prover, &open, Means::All));
            self.none_of(SOURCE, &unproved)?;
        }
        let checks = passed(&mut self.prover.terms, &open);
        checks.into_iter().chain(log.assumptions).for_each(|fact| path.assume(&self.prover.terms, fact));
        path.shapes.extend(log.shapes);
        Ok(())
    }

    /// Proves what the target has needed. The source will not trap, so its coming checks count too.
    pub fn discharge(&mut self, path: &Path) -> Result<(), Stuck> {
        let (mut path, mut front) = (path.clone(), vec![(path.position, path.states[SOURCE].clone())]);
        for _ in 0..=MOST_LOOKAHEAD.max(path.lag as usize) {
            self.given(&path.facts.clone(), |product| {
                path.pending = path.unproved(product.prover, &path.pending, Means::Linear);
                for (place, state) in std::mem::take(&mut front) {
                    if let (Place::Block(from), false) = (place, path.pending.is_empty()) {
                        let (arrivals, log) = product.walk(SOURCE, from, &state, Course::Segment);
                        front.extend(arrivals.into_iter().filter(|_| !log.conditions.iter().any(is_unread)));
                        let known = log.conditions.iter().position(is_unread).unwrap_or(log.conditions.len());
                        let checks = passed(&mut product.prover.terms, &log.conditions[..known]);
                        let assumptions = log.assumptions.into_iter().filter(|_| known == log.conditions.len());
                        checks.into_iter().chain(assumptions).for_each(|fact| path.assume(&product.prover.terms, fact));
                        path.shapes.extend(log.shapes);
                    }
                }
            });
            if path.pending.is_empty() {
                break;
            }
        }
        path.pending.iter().try_for_each(|condition| {
            let left = self
                .prover
                .given(&path.facts, |prover| path.unproved(prover, std::slice::from_ref(condition), Means::All));
            self.none_of(TARGET, &left)
        })
    }

    /// Brings the source along a route of loops.
    pub fn catch_up(&mut self, path: &Path, route: &[Option<LoopId>], target: Place) -> Result<Option<Path>, Stuck> {
        let mut path = path.clone();
        for &goal in route {
            let Some(further) = self.follow(&path, goal, target)? else { return Ok(None) };
            path = further;
        }
        Ok(Some(path))
    }

    pub fn settle(&mut self, path: &mut Path) -> Result<(), Stuck> {
        let result = if path.pending.is_empty() { Ok(()) } else { self.discharge(path) };
        // Where the target must trap too, what it has passed may be all that shows the source's next check to pass.
        let checks = passed(&mut self.prover.terms, &std::mem::take(&mut path.pending));
        if self.settings.claim == Claim::Equals {
            checks.into_iter().for_each(|check| path.assume(&self.prover.terms, check));
        }
        result
    }

    /// Whether two arrays agree on the first `length` elements.
    pub fn same_cells(&mut self, [a, b]: [Term; 2], length: Term) -> bool {
        let cell = self.prover.terms.variable(self.cell, INDEX, &[]);
        let is_inside = self.prover.terms.less(cell, length, false);
        a == b || self.prover.given(&[is_inside], |prover| prover.same(a, b))
    }

    /// The target has returned.
    fn finish(&mut self, path: Path) -> Result<(), Stuck> {
        let Some(mut path) = self.follow(&path, None, Place::Return)? else { return Ok(()) };
        let [source, target] = &path.states.clone();
        self.given(&path.facts.clone(), |product| {
            let mut pairs: Vec<_> = source
                .results
                .iter()
                .zip(&target.results)
                .map(|(&a, &b)| ("the results".to_string(), [a, b], None))
                .collect();
            pairs.push(("the input and output".into(), [source.history, target.history], None));
            for (&object, name) in &product.array_names {
                let [a, b] = [source, target].map(|state| state.memory[object]);
                pairs.push((format!("the elements `{name}[i]` at the end"), [a.cells, b.cells], Some(a.length)));
            }
            for (what, [a, b], length) in pairs {
                let are_same = match length {
                    Some(length) => product.same_cells([a, b], length),
                    None => product.prover.same(a, b),
                };
                if !are_same {
                    return Err(product.mismatch(
                        Stage::Result,
                        format!("{what} were not proved equal"),
                        [Place::Return; 2],
                        [a, b],
                    ));
                }
            }
            Ok(())
        })?;
        self.settle(&mut path)
    }
}
