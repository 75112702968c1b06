//! The walk over a function's loops, and the questions that a rule asks about one of them.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::algebra::{Polynomial, Reader, from_affine};
use super::tables::Tables;
use crate::analysis::facts::Facts;
use crate::analysis::solver::Solver;
use crate::analysis::timeline::{Time, Timeline};
use crate::base::index::IdVec;
use crate::base::semantics::Trap;
use crate::config::options::Options;
use crate::ir::peg::rebuild::{Tracker, is_plain};
use crate::ir::peg::{Function, Graph, Loop, LoopId, LoopSource, Node, Range, Stmt, Value, walk, walk_hot};

pub struct Survey<'a> {
    pub function: &'a Function,
    pub timeline: &'a Timeline<'a>,
    pub solver: Solver,
    pub tables: Option<&'a Tables>,
    reader: Reader<'a>,
    /// The values in use, by the innermost loop in which they vary.
    values: FxHashMap<LoopId, Vec<Value>>,
    addressing: OnceCell<IdVec<Value, bool>>,
}

/// Where the facts of a site hold.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Before,
    /// Wherever a value that varies in the loop is used.
    Inside,
}

/// A loop with loads or stores, in no fallback.
pub struct Site<'s, 'a> {
    pub survey: &'s Survey<'a>,
    pub graph: &'a Graph,
    pub facts: &'s Facts<'a>,
    pub stmt: &'a Stmt,
    pub repeat: &'a Loop,
    /// The loops around it from the outside in, as far as a guard may move.
    pub around: &'s [&'a Stmt],
    /// Polynomials that a guard must find not to be negative, each with the time of the loop before which it stands.
    pub needs: Vec<(Time, Polynomial)>,
}

impl<'a> Survey<'a> {
    pub fn new(function: &'a Function, timeline: &'a Timeline<'a>, options: &Options) -> Survey<'a> {
        let mut values: FxHashMap<LoopId, Vec<Value>> = FxHashMap::default();
        for value in function.graph.values().filter(|&value| timeline.last_use(value) > 0) {
            function.graph.level(value).into_iter().for_each(|id| values.entry(id).or_default().push(value));
        }
        let (solver, reader) = (Solver::new(options.level), Reader::new(&function.graph));
        Survey { function, timeline, solver, tables: None, reader, values, addressing: OnceCell::new() }
    }

    /// Outer loops come first.
    pub fn visit(&self, when: When, visit: &mut dyn FnMut(&mut Site<'_, 'a>)) {
        self.block(&self.function.body, &mut Facts::new(self.function), &[], when, visit);
    }

    fn block(
        &self,
        block: &'a [Stmt],
        facts: &mut Facts<'a>,
        around: &[&'a Stmt],
        when: When,
        visit: &mut dyn FnMut(&mut Site<'_, 'a>),
    ) {
        let last_loop = block.iter().rposition(|stmt| self.timeline.has_loop(stmt));
        for stmt in &block[..last_loop.map_or(0, |last| last + 1)] {
            let checkpoint = facts.checkpoint();
            match stmt {
                Stmt::If(branch) if self.timeline.has_loop(stmt) => {
                    for (truth, arm) in [(true, &branch.then), (false, &branch.otherwise)] {
                        if truth || !branch.guard {
                            facts.assume(branch.condition, truth);
                            self.block(arm, facts, if branch.guard { &[] } else { around }, when, visit);
                            facts.restore(checkpoint);
                        }
                    }
                }
                Stmt::Loop(repeat) if self.timeline.accesses(stmt) > 0 => {
                    let (graph, is_plain) = (&self.function.graph, is_plain(self.function, repeat));
                    let mut offer = |now: When, facts: &Facts<'a>| {
                        if now == when {
                            self.solver.begin(0);
                            visit(&mut Site { survey: self, graph, facts, stmt, repeat, around, needs: Vec::new() });
                        }
                    };
                    offer(When::Before, facts);
                    facts.enter(repeat, &self.timeline.loops[repeat.id].thetas);
                    // A value that leaves a loop is taken where the exit holds.
                    let leaves_thetas =
                        |&eval: &Value| matches!(graph.node(graph.node(eval).operands()[0]), Node::Theta(..));
                    if is_plain && self.timeline.loops[repeat.id].evals.iter().all(leaves_thetas) {
                        facts.assume(repeat.exit, false);
                    }
                    if is_plain || repeat.range.is_none() {
                        offer(When::Inside, facts);
                    }
                    let inside = [around, &[stmt]].concat();
                    self.block(&repeat.head, facts, &inside, when, visit);
                    facts.assume(repeat.exit, false);
                    self.block(&repeat.body, facts, &inside, when, visit);
                    facts.restore(checkpoint);
                }
                // There are many of these, and they seldom tell anything about a bound.
                Stmt::Check { trap: Trap::Index { .. }, .. } => {}
                _ => facts.pass(stmt),
            }
        }
    }
}

impl<'s, 'a> Site<'s, 'a> {
    pub fn start(&self) -> Time {
        self.survey.timeline.start(self.stmt)
    }

    pub fn source(&self) -> &'a LoopSource {
        &self.graph.loops[self.repeat.id].source
    }

    /// The values that vary in the loop and in none inside it, operands first.
    pub fn values(&self) -> &'s [Value] {
        self.survey.values.get(&self.repeat.id).map_or(&[], Vec::as_slice)
    }

    pub fn thetas(&self) -> &'a [Value] {
        &self.survey.timeline.loops[self.repeat.id].thetas
    }

    /// The first and the next value of a θ.
    pub fn cycle(&self, theta: Value) -> [Value; 2] {
        [0, 1].map(|index| self.graph.node(theta).operands()[index])
    }

    pub fn is_theta_of(&self, value: Value, is_wanted: impl Fn(LoopId) -> bool) -> bool {
        matches!(*self.graph.node(value), Node::Theta(id, _) if is_wanted(id))
    }

    fn leaving(&self) -> impl Iterator<Item = Value> {
        self.survey.timeline.loops[self.repeat.id].evals.iter().map(|&eval| self.graph.node(eval).operands()[0])
    }

    pub fn is_used_after(&self, theta: Value) -> bool {
        self.leaving().any(|value| value == theta)
    }

    /// Whether it has no head, and only θs leave it: then it is a sequence of whole iterations.
    pub fn is_regular(&self) -> bool {
        self.repeat.head.is_empty() && self.leaving().all(|value| self.is_theta_of(value, |id| id == self.repeat.id))
    }

    /// The range of a regular `for`.
    pub fn range(&self) -> Option<Range> {
        self.repeat.range.filter(|_| is_plain(self.survey.function, self.repeat) && self.is_regular())
    }

    /// The same, where it goes up by 1.
    pub fn rising_range(&self) -> Option<Range> {
        self.range().filter(|range| !range.reverse && self.graph.as_i64(range.step) == Some(1))
    }

    pub fn counter(&self) -> Option<Value> {
        self.graph.find(&Node::Counter(self.repeat.id))
    }

    pub fn is_innermost(&self) -> bool {
        !self.repeat.head.iter().chain(&self.repeat.body).any(|stmt| self.survey.timeline.has_loop(stmt))
    }

    /// Whether it is, or stands in, the few iterations that another loop has left.
    pub fn is_border(&self) -> bool {
        self.around.iter().chain([&self.stmt]).any(|stmt| matches!(stmt, Stmt::Loop(own) if own.few_trips.is_some()))
    }

    pub fn accesses(&self) -> usize {
        self.survey.timeline.accesses(self.stmt)
    }

    /// Visits the statements inside the loop.
    pub fn walk(&self, mut visit: impl FnMut(&'a Stmt)) {
        self.stmt.blocks().for_each(|block| walk(block, &mut visit));
    }

    /// The same without the fallbacks of guards, which stay as they are.
    pub fn walk_hot(&self, mut visit: impl FnMut(&'a Stmt)) {
        self.stmt.blocks().for_each(|block| walk_hot(block, &mut visit));
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        !self.graph.varies_in(value, self.repeat.id)
    }

    pub fn is_fixed(&self, polynomial: &Polynomial) -> bool {
        polynomial.atoms().all(|atom| self.is_invariant(atom))
    }

    /// A polynomial that is congruent to the value, modulo the width of its type.
    pub fn read(&self, value: Value) -> Polynomial {
        self.survey.reader.read(value)
    }

    /// A polynomial that is equal to the value.
    pub fn exact(&self, value: Value) -> Polynomial {
        from_affine(&self.facts.exact(value))
    }

    /// Whether a subscript or the bound of a loop is computed from the value.
    pub fn is_addressing(&self, value: Value) -> bool {
        let mark = || {
            let mut roots = Vec::new();
            walk(&self.survey.function.body, &mut |stmt| match stmt {
                Stmt::Load { place, .. } | Stmt::Store { place, .. } => roots.extend(place.at.values()),
                Stmt::Loop(repeat) => roots.extend(repeat.range.iter().flat_map(|range| [range.start, range.end])),
                _ => {}
            });
            self.graph.reachable(roots)
        };
        self.survey.addressing.get_or_init(mark)[value]
    }

    /// The values that vary in the loop and that the roots are computed from, within one iteration.
    pub fn sources(&self, roots: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
        let (mut waiting, mut found) = (Vec::from_iter(roots), FxHashSet::default());
        while let Some(value) = waiting.pop() {
            let is_new = !self.is_invariant(value) || matches!(self.graph.node(value), Node::Pass(..));
            if is_new && found.insert(value) && !self.is_theta_of(value, |id| id == self.repeat.id) {
                waiting.extend(self.graph.node(value).operands());
            }
        }
        found
    }

    /// The sources of the subscripts of the most deeply nested loads and stores, and those of the conditions around them.
    pub fn deepest_sources(&self) -> [FxHashSet<Value>; 2] {
        fn collect(block: &[Stmt], depth: u32, path: &mut Vec<Value>, deepest: &mut (u32, [Vec<Value>; 2])) {
            for stmt in block {
                let outside = path.len();
                match stmt {
                    Stmt::Load { place, .. } | Stmt::Store { place, .. } if depth >= deepest.0 => {
                        if depth > deepest.0 {
                            *deepest = (depth, Default::default());
                        }
                        deepest.1[0].extend(place.at.values());
                        deepest.1[1].extend(path.iter());
                    }
                    Stmt::If(branch) => path.push(branch.condition),
                    Stmt::Loop(repeat) => path.extend(repeat.range.iter().flat_map(|range| [range.start, range.end])),
                    _ => {}
                }
                let depth = depth + u32::from(matches!(stmt, Stmt::Loop(_)));
                stmt.blocks().for_each(|inner| collect(inner, depth, path, deepest));
                path.truncate(outside);
            }
        }
        let mut deepest = Default::default();
        collect(&self.repeat.body, 0, &mut Vec::new(), &mut deepest);
        deepest.1.map(|roots| self.sources(roots))
    }

    /// Whether the loop computes nothing from the θ but its own next value.
    pub fn is_unobserved(&self, theta: Value) -> bool {
        let others = self.thetas().iter().filter(|&&other| other != theta);
        let mut roots: Vec<Value> = others.map(|&other| self.cycle(other)[1]).collect();
        self.walk(|stmt| self.survey.function.for_each_use(stmt, |value| roots.push(value)));
        !self.sources(roots).contains(&theta)
    }

    /// A variable's name, as it stands in a remark.
    pub fn name(&self, theta: Value) -> String {
        self.graph.names.get(&theta).map_or_else(|| "a variable".into(), |name| format!("`{name}`"))
    }
}
