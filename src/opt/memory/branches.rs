//! If-conversion: replaces a branch that would often be mispredicted, and whose arms are short, by code that runs either way.
//!
//! Arms that do the same things `merge`. Otherwise the loads of both run early, each where its cell is in bounds, and only
//! the stores stay under the condition, where the scheduler predicates them. A check that fails ends this early work, and
//! traps only if its arm was the one to run, so the first trap stays the source's.
//!
//! ```text
//! if p { check(i < n); x = a[i]; b[k] = x; }      if i < n { x = a[i]; if p { b[k] = x; } } else { check(!p); }
//! ```

use rustc_hash::FxHashSet;

use super::{Notes, merge};
use crate::analysis::alias;
use crate::analysis::facts::{Facts, Walk};
use crate::analysis::prediction::{Predictor, waste};
use crate::analysis::solver::Solver;
use crate::base::semantics::{Op, Scalar};
use crate::config::effort;
use crate::config::machine::{Machine, PREDICATED_STORE};
use crate::config::options::Pass;
use crate::ir::peg::rebuild::{Rewrite, Tracker, push_if};
use crate::ir::peg::{ArrayId, Block, Function, If, LoopId, LoopLevel, Node, Place, Stmt, Value};

/// In simple operations: a load, or a check.
const ACCESS: u32 = 2;
/// An index of a merged arm: its share of a select, and of the arithmetic that can no longer leave the loop.
const CHOSEN_INDEX: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Merge,
    Speculate,
}

struct Chooser<'a> {
    function: &'a Function,
    predictor: Predictor<'a>,
    machine: Machine,
    /// The loops with vectors, whose conditions are masks already, and whose cells may run on into the next row.
    vectorized: FxHashSet<LoopLevel>,
}

struct Converter<'a, 'n, 'o> {
    chooser: Chooser<'a>,
    walk: Walk<'a>,
    solver: Solver,
    notes: &'n mut Notes<'o>,
    converted: Vec<(LoopId, Way)>,
    /// The arrays of `bool` that are loaded early, in the new function.
    truths: FxHashSet<ArrayId>,
}

pub fn run(function: &Function, notes: &mut Notes) -> Option<Function> {
    if !any_branch(&function.body, None, &|branch, _| is_short(function, branch)) {
        return None;
    }
    let machine = notes.options.machine();
    let graph = &function.graph;
    let vectorized =
        graph.values().filter(|&value| graph.ty(value).is_vector()).map(|value| graph.level(value)).collect();
    let chooser = Chooser { function, predictor: Predictor::new(function, machine), machine, vectorized };
    if !any_branch(&function.body, None, &|branch, level| chooser.way(branch, level).is_some()) {
        return None;
    }
    let (walk, solver) = (Walk::new(function, Facts::new(function)), Solver::new(notes.options.level));
    let mut converter = Converter { chooser, walk, solver, notes, converted: Vec::new(), truths: FxHashSet::default() };
    let mut body = converter.block(&function.body);
    zero(&mut body, &converter.truths);
    let Converter { walk, mut converted, .. } = converter;
    converted.dedup();
    for (id, way) in converted {
        let message = match way {
            Way::Merge => "a branch that compares data becomes selects, since its arms do the same",
            Way::Speculate => "a branch that is hard to predict becomes selects, and its loads run either way",
        };
        notes.applied(Pass::Memory, function.graph.loops[id].source.position, message.into());
    }
    Some(walk.finish(body))
}

/// An early load may read a cell that nothing has written, and a truth must be 0 or 1 even where it decides nothing.
fn zero(block: &mut Block, arrays: &FxHashSet<ArrayId>) {
    for stmt in block {
        if let Stmt::Allocate { array, zeroed, .. } = stmt {
            *zeroed |= arrays.contains(array);
        }
        stmt.blocks_mut().for_each(|inner| zero(inner, arrays));
    }
}

/// Asks the branches that stand in a loop, and in no fallback.
fn any_branch(block: &[Stmt], level: LoopLevel, is_wanted: &impl Fn(&If, LoopLevel) -> bool) -> bool {
    block.iter().any(|stmt| {
        let inside = if let Stmt::Loop(repeat) = stmt { Some(repeat.id) } else { level };
        matches!(stmt, Stmt::If(branch) if level.is_some() && is_wanted(branch, level))
            || stmt.hot_blocks().any(|inner| any_branch(inner, inside, is_wanted))
    })
}

/// The statements of both arms, if they are few, and all of a kind that can run either way.
fn statements<'a>(function: &Function, branch: &'a If) -> Option<Vec<&'a Stmt>> {
    let (mut blocks, mut found) = (vec![&branch.then, &branch.otherwise], Vec::new());
    while let Some(block) = blocks.pop() {
        for stmt in block {
            match stmt {
                Stmt::Probe(_) => continue,
                Stmt::Load { place, result: value } | Stmt::Store { place, value }
                    if !alias::indices(place).is_empty() && !function.graph.ty(*value).is_vector() => {}
                Stmt::Check { .. } => {}
                Stmt::If(inner) if !inner.guard => blocks.extend([&inner.then, &inner.otherwise]),
                _ => return None,
            }
            found.push(stmt);
            if found.len() > effort::SPECULATED_STATEMENTS {
                return None;
            }
        }
    }
    Some(found)
}

fn is_short(function: &Function, branch: &If) -> bool {
    !branch.guard && statements(function, branch).is_some()
}

impl Chooser<'_> {
    fn way(&self, branch: &If, level: LoopLevel) -> Option<Way> {
        if branch.guard
            || level.is_none()
            || self.vectorized.contains(&level)
            || !self.predictor.is_erratic(branch.condition, level)
        {
            return None;
        }
        let (statements, choices) = (statements(self.function, branch)?, self.predictor.choices_on(branch.condition));
        let pure = self.pure_work(branch.condition, &statements, choices);
        let pays = |work: u32| self.predictor.prefers_select(branch.condition, level, choices, pure + work);
        let is_store = |stmt: &Stmt| matches!(stmt, Stmt::Store { .. });
        if merge::are_alike(&self.function.graph, branch) {
            let indices = |stmt: &&Stmt| match stmt {
                Stmt::Load { place, .. } | Stmt::Store { place, .. } => alias::indices(place).len() as u32,
                _ => 0,
            };
            return pays(CHOSEN_INDEX * statements.iter().map(indices).sum::<u32>()).then_some(Way::Merge);
        }
        let work = statements.iter().map(|stmt| if is_store(stmt) { PREDICATED_STORE } else { ACCESS }).sum();
        (!statements.iter().all(|stmt| is_store(stmt)) && pays(work)).then_some(Way::Speculate)
    }

    /// The operations that only the arms need. Values are numbered as they are first used, so those follow the condition.
    fn pure_work(&self, condition: Value, statements: &[&Stmt], choices: &[Value]) -> u32 {
        let graph = &self.function.graph;
        let (mut waiting, mut seen) = (choices.to_vec(), FxHashSet::default());
        for stmt in statements.iter().filter(|stmt| !matches!(stmt, Stmt::Check { .. })) {
            stmt.for_each_operand(|value| waiting.push(value));
        }
        let mut work = 0;
        while let Some(value) = waiting.pop().filter(|_| seen.len() < effort::VALUES_BEHIND_A_CHECK) {
            let operands = graph.node(value).operands();
            let is_own = value > condition && graph.level(value) == graph.level(condition);
            if is_own && matches!(graph.node(value), Node::Op(..) | Node::Phi(_)) && seen.insert(value) {
                work += waste(graph, value, self.machine);
                waiting.extend(operands);
            }
        }
        work
    }
}

impl<'a> Rewrite<'a> for Converter<'a, '_, '_> {
    type Known = Facts<'a>;

    fn rebuild(&mut self) -> &mut Walk<'a> {
        &mut self.walk
    }

    fn block(&mut self, block: &'a [Stmt]) -> Block {
        let mut out = Block::new();
        for stmt in block {
            let (Stmt::If(branch), Some(id)) = (stmt, self.walk.level) else {
                out.push(self.copy(stmt));
                continue;
            };
            let Some(way) = self.chooser.way(branch, Some(id)) else {
                out.push(self.copy(stmt));
                continue;
            };
            self.converted.push((id, way));
            self.notes.probe(Pass::Memory, &mut out);
            let always = self.walk.to.graph.constant(true);
            match way {
                Way::Merge => merge::merge(&mut self.walk, branch, &mut out),
                Way::Speculate => self.both_arms(branch, always, &mut out),
            }
        }
        out
    }
}

impl<'a> Converter<'a, '_, '_> {
    /// `runs` is true where the source reaches the branch.
    fn both_arms(&mut self, branch: &'a If, runs: Value, out: &mut Block) {
        let condition = self.walk.value(branch.condition);
        let opposite = self.walk.to.graph.op(Op::Not, &[condition]);
        for (arm, chosen) in [(&branch.then, condition), (&branch.otherwise, opposite)] {
            let (checkpoint, runs) = (self.walk.facts.checkpoint(), self.walk.to.graph.op(Op::And, &[runs, chosen]));
            out.extend(self.arm(arm, runs));
            self.walk.facts.restore(checkpoint);
        }
    }

    fn arm(&mut self, mut rest: &'a [Stmt], runs: Value) -> Block {
        let mut out = Block::new();
        while let Some(stmt) = rest.split_off_first() {
            match stmt {
                Stmt::If(branch) => self.both_arms(branch, runs, &mut out),
                Stmt::Store { .. } => {
                    let store = self.walk.stmt(stmt);
                    match out.last_mut() {
                        Some(Stmt::If(last)) if last.condition == runs && !last.guard => last.then.push(store),
                        _ => out.push(Stmt::If(If {
                            condition: runs,
                            then: vec![store],
                            otherwise: Block::new(),
                            guard: false,
                        })),
                    }
                }
                Stmt::Check { holds, trap, position } => {
                    let (condition, trap) = (self.walk.value(*holds), trap.map(|&value| self.walk.value(value)));
                    let failure =
                        Stmt::Check { holds: self.walk.to.graph.op(Op::Not, &[runs]), trap, position: *position };
                    self.walk.facts.pass(stmt);
                    let then = self.arm(std::mem::take(&mut rest), runs);
                    out.push(Stmt::If(If { condition, then, otherwise: vec![failure], guard: true }));
                }
                // An access is in bounds wherever the source makes it, so where this one is not, its arm does not run.
                Stmt::Load { place, .. } => {
                    let (condition, mut then) = (self.in_bounds(place), vec![self.walk.stmt(stmt)]);
                    if self.chooser.function.arrays[place.array].element == Scalar::Bool {
                        self.truths.extend(self.walk.copier.copied_array(place.array));
                    }
                    then.extend(self.arm(std::mem::take(&mut rest), runs));
                    push_if(&self.walk.to, If { condition, then, otherwise: Block::new(), guard: true }, &mut out);
                }
                _ => out.push(self.walk.stmt(stmt)),
            }
        }
        out
    }

    /// A test of the indices that are not known to be in bounds without the condition of their arm.
    fn in_bounds(&mut self, place: &Place) -> Value {
        let mut all = self.walk.to.graph.constant(true);
        for (&index, &size) in alias::indices(place).iter().zip(&self.chooser.function.arrays[place.array].sizes) {
            let facts = &self.walk.facts;
            let form = facts.exact(index);
            self.solver.begin(1);
            if ![facts.exact(size) - &form - 1, form].iter().all(|goal| facts.proves(&self.solver, goal)) {
                let sides = [index, size].map(|value| self.walk.value(value));
                let graph = &mut self.walk.to.graph;
                let unsigned = sides.map(|value| graph.op(Op::Cast(Scalar::U64), &[value]));
                let fits = graph.op(Op::Lt, &unsigned);
                all = graph.op(Op::And, &[all, fits]);
            }
        }
        all
    }
}
