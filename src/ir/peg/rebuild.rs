//! The one walk by which passes rewrite a skeleton: it copies a function, lets the pass replace what it wants, and keeps
//! what is known at each place in step.

use std::ops::RangeBounds;

use rustc_hash::FxHashMap;

use super::{Block, Copier, Function, If, Loop, LoopId, LoopLevel, Node, Range, Stmt, Value};
use crate::base::semantics::Op;

#[derive(Clone, Default)]
pub struct LoopValues {
    pub thetas: Vec<Value>,
    pub evals: Vec<Value>,
}

/// Every θ and eval is copied with its loop, so whatever `Copier::forget_since` forgets is pure, and comes out the same
/// when it is copied again.
pub struct Rebuild<'a, Known = ()> {
    pub copier: Copier<'a>,
    pub to: Function,
    /// What holds at the place that is being copied, in the values of the old function.
    pub facts: Known,
    /// The loop of the old function that the walk is in.
    pub level: LoopLevel,
    values: FxHashMap<LoopId, LoopValues>,
}

/// Learns from the statements on the way to a place. `()` learns nothing.
pub trait Tracker {
    type Checkpoint: Copy;

    fn checkpoint(&self) -> Self::Checkpoint;

    /// Forgets what was learned since the checkpoint.
    fn restore(&mut self, _: Self::Checkpoint) {}

    fn assume(&mut self, _condition: Value, _truth: bool) {}

    /// Learns what holds in the head of a loop with these θs. Its body also knows that `exit` is false.
    fn enter(&mut self, _: &Loop, _thetas: &[Value]) {}

    /// Learns what holds once a statement without blocks has run.
    fn pass(&mut self, _: &Stmt) {}
}

impl Tracker for () {
    type Checkpoint = ();

    fn checkpoint(&self) {}
}

/// A pass says in `block` what it replaces, and hands the other statements to `stmt`.
pub trait Rewrite<'a> {
    type Known: Tracker;

    fn rebuild(&mut self) -> &mut Rebuild<'a, Self::Known>;

    fn block(&mut self, block: &'a [Stmt]) -> Block;

    /// Copies a statement, and leaves the blocks inside it to `block`. A guard's fallback stays as it is.
    fn copy(&mut self, stmt: &'a Stmt) -> Stmt {
        match stmt {
            Stmt::If(branch) => {
                let condition = self.rebuild().value(branch.condition);
                let then = self.assuming(branch.condition, true, &branch.then);
                let otherwise = match branch.guard {
                    true => self.rebuild().verbatim(&branch.otherwise),
                    false => self.assuming(branch.condition, false, &branch.otherwise),
                };
                Stmt::If(If { condition, then, otherwise, guard: branch.guard })
            }
            Stmt::Loop(repeat) => {
                let (outside, thetas) = (self.rebuild().facts.checkpoint(), self.rebuild().values_of(repeat).thetas);
                let begun = self.rebuild().begin(repeat);
                self.rebuild().facts.enter(repeat, &thetas);
                let head = self.block(&repeat.head);
                let exit = self.rebuild().value(repeat.exit);
                let body = self.assuming(repeat.exit, false, &repeat.body);
                self.rebuild().facts.restore(outside);
                self.rebuild().end(repeat);
                Stmt::Loop(Loop { head, exit, body, ..begun })
            }
            _ => {
                self.rebuild().facts.pass(stmt);
                self.rebuild().stmt(stmt)
            }
        }
    }

    fn assuming(&mut self, condition: Value, truth: bool, block: &'a [Stmt]) -> Block {
        let before = self.rebuild().facts.checkpoint();
        self.rebuild().facts.assume(condition, truth);
        let copy = self.block(block);
        self.rebuild().facts.restore(before);
        copy
    }
}

/// Offers each loop to a function, which says whether it has added a replacement to the block.
struct Replacer<'a, Replace>(Rebuild<'a>, Replace);

impl<'a, Replace: FnMut(&mut Rebuild<'a>, &'a Loop, &mut Block) -> bool> Rewrite<'a> for Replacer<'a, Replace> {
    type Known = ();

    fn rebuild(&mut self) -> &mut Rebuild<'a> {
        &mut self.0
    }

    fn block(&mut self, block: &'a [Stmt]) -> Block {
        let mut out = Block::with_capacity(block.len());
        for stmt in block {
            if !matches!(stmt, Stmt::Loop(repeat) if self.1(&mut self.0, repeat, &mut out)) {
                out.push(self.copy(stmt));
            }
        }
        out
    }
}

/// `plan` looks at each loop that is neither left out nor in a fallback, and in which loops nest as deep as `heights` says.
/// `apply` replaces the outermost of those that get a plan.
pub fn rewrite<'a, Plan>(
    function: &'a Function,
    heights: impl RangeBounds<u32>,
    mut plan: impl FnMut(&'a Loop) -> Option<Plan>,
    mut apply: impl FnMut(&mut Rebuild<'a>, &'a Loop, Plan, &mut Block),
) -> Option<Function> {
    let mut plans: FxHashMap<LoopId, Plan> = FxHashMap::default();
    visit_loops(&function.body, true, &mut |repeat, height| {
        plans.extend(heights.contains(&height).then(|| plan(repeat)).flatten().map(|plan| (repeat.id, plan)));
    });
    if plans.is_empty() {
        return None;
    }
    let replace = |rebuild: &mut Rebuild<'a>, repeat: &'a Loop, out: &mut Block| {
        plans.remove(&repeat.id).map(|plan| apply(rebuild, repeat, plan, out)).is_some()
    };
    let mut replacer = Replacer(Rebuild::new(function, ()), replace);
    let body = replacer.block(&function.body);
    Some(replacer.0.finish(body))
}

/// The θs and evals that are in use.
pub fn loop_values(function: &Function) -> FxHashMap<LoopId, LoopValues> {
    let mut values: FxHashMap<LoopId, LoopValues> = FxHashMap::default();
    for (value, _) in function.live_values().iter().filter(|(_, live)| **live) {
        match *function.graph.node(value) {
            Node::Theta(id, _) => values.entry(id).or_default().thetas.push(value),
            Node::Eval(id, _) => values.entry(id).or_default().evals.push(value),
            _ => {}
        }
    }
    values
}

/// Returns how deep the block's loops nest.
fn visit_loops<'a>(block: &'a [Stmt], is_hot: bool, visit: &mut impl FnMut(&'a Loop, u32)) -> u32 {
    let mut deepest = 0;
    for stmt in block {
        let is_guard = matches!(stmt, Stmt::If(If { guard: true, .. }));
        let heights =
            stmt.blocks().zip([is_hot, is_hot && !is_guard]).map(|(inner, hot)| visit_loops(inner, hot, visit));
        let height = heights.max().unwrap_or(0);
        if let (Stmt::Loop(repeat), true) = (stmt, is_hot) {
            visit(repeat, height);
        }
        deepest = deepest.max(height + u32::from(matches!(stmt, Stmt::Loop(_))));
    }
    deepest
}

impl<'a, Known> Rebuild<'a, Known> {
    pub fn new(from: &'a Function, facts: Known) -> Self {
        let (copier, to) = Copier::rebuilding(from);
        Rebuild { copier, to, facts, level: None, values: loop_values(from) }
    }

    pub fn finish(self, body: Block) -> Function {
        self.copier.finish(self.to, body)
    }

    /// Copies a block as it is.
    pub fn verbatim(&mut self, block: &'a [Stmt]) -> Block {
        self.replacing(block, &|_, _, _| false)
    }

    /// The same, but for the loops in whose place `replace` says that it has added something.
    pub fn replacing(&mut self, block: &'a [Stmt], replace: &dyn Fn(&mut Self, &'a Loop, &mut Block) -> bool) -> Block {
        let mut out = Block::with_capacity(block.len());
        for stmt in block {
            let copy = match stmt {
                Stmt::If(branch) => Stmt::If(If {
                    condition: self.value(branch.condition),
                    then: self.replacing(&branch.then, replace),
                    otherwise: self.replacing(&branch.otherwise, replace),
                    guard: branch.guard,
                }),
                Stmt::Loop(repeat) if replace(self, repeat, &mut out) => continue,
                Stmt::Loop(repeat) => self.repeat(repeat, |this, block| this.replacing(block, replace)),
                _ => self.stmt(stmt),
            };
            out.push(copy);
        }
        out
    }

    pub fn value(&mut self, old: Value) -> Value {
        self.copier.value(&mut self.to, old)
    }

    pub fn stmt(&mut self, stmt: &'a Stmt) -> Stmt {
        self.copier.stmt(&mut self.to, stmt)
    }

    pub fn values_of(&self, repeat: &Loop) -> LoopValues {
        self.values.get(&repeat.id).cloned().unwrap_or_default()
    }

    pub fn range(&mut self, repeat: &Loop) -> Option<Range> {
        repeat.range.map(|range| self.copier.range(&mut self.to, range))
    }

    /// Copies a loop, and leaves its head and its body to `copy`.
    pub fn repeat(&mut self, repeat: &'a Loop, mut copy: impl FnMut(&mut Self, &'a [Stmt]) -> Block) -> Stmt {
        let begun = self.begin(repeat);
        let head = copy(self, &repeat.head);
        let exit = self.value(repeat.exit);
        let body = copy(self, &repeat.body);
        self.end(repeat);
        Stmt::Loop(Loop { head, exit, body, ..begun })
    }

    /// Enters a copy of the loop, which still lacks its head, its exit and its body.
    fn begin(&mut self, repeat: &Loop) -> Loop {
        let (range, parallel) = (self.range(repeat), repeat.parallel.map(|work| self.value(work)));
        let id = self.copier.begin_loop(&mut self.to, repeat.id);
        self.level = Some(repeat.id);
        self.values_of(repeat).thetas.into_iter().for_each(|theta| _ = self.value(theta));
        Loop { id, range, parallel, head: Block::new(), body: Block::new(), ..*repeat }
    }

    fn end(&mut self, repeat: &Loop) {
        self.copier.end_loop(&mut self.to, repeat.id);
        self.level = self.copier.from.graph.loops[repeat.id].parent;
        self.evals(repeat);
    }

    /// Runs `copy` with the loop's θs and counter standing for their first values, and then forgets them.
    /// The counter is right only where `counter_step` is known.
    pub fn in_first_iteration<T>(&mut self, repeat: &Loop, copy: impl FnOnce(&mut Self) -> T) -> T {
        let (old, checkpoint) = (&self.copier.from.graph, self.copier.checkpoint());
        for theta in self.values_of(repeat).thetas {
            let init = self.value(old.node(theta).operands()[0]);
            self.copier.bind(theta, init);
        }
        if let Some(range) = self.range(repeat) {
            let graph = &mut self.to.graph;
            let is_empty = graph.op(if range.inclusive { Op::Lt } else { Op::Le }, &[range.end, range.start]);
            let excluded = graph.constant(i64::from(!range.inclusive));
            let first = if range.reverse { graph.op(Op::Sub, &[range.end, excluded]) } else { range.start };
            for (node, new) in [(Node::Counter(repeat.id), first), (Node::Finished(repeat.id), is_empty)] {
                old.find(&node).into_iter().for_each(|value| self.copier.bind(value, new));
            }
        }
        let result = copy(self);
        self.copier.forget_since(checkpoint);
        result
    }

    /// What the loop's evals take, in the iteration that is being copied.
    pub fn leaving_values(&mut self, repeat: &Loop) -> Vec<Value> {
        let old = &self.copier.from.graph;
        self.values_of(repeat).evals.into_iter().map(|eval| self.value(old.node(eval).operands()[0])).collect()
    }

    pub fn evals(&mut self, repeat: &Loop) -> Vec<Value> {
        self.values_of(repeat).evals.into_iter().map(|eval| self.value(eval)).collect()
    }

    /// Ends the replacement of a loop by a branch, whose arms give these values for the loop's evals.
    pub fn join(&mut self, repeat: &Loop, branch: If, [then, otherwise]: [Vec<Value>; 2], out: &mut Block) {
        for (eval, (then, otherwise)) in self.values_of(repeat).evals.into_iter().zip(then.into_iter().zip(otherwise)) {
            let joined = self.to.graph.phi(branch.condition, then, otherwise);
            self.copier.bind(eval, joined);
        }
        push_if(&self.to, branch, out);
    }
}

/// Leaves out the test of a condition that is plainly true, and a branch that would do nothing.
pub fn push_if(function: &Function, branch: If, out: &mut Block) {
    if branch.otherwise.is_empty() && (branch.then.is_empty() || function.graph.truth(branch.condition) == Some(true)) {
        out.extend(branch.then);
    } else {
        out.push(Stmt::If(branch));
    }
}

/// What the counter grows by in each iteration, where that is a constant and the first value takes no division.
pub fn counter_step(function: &Function, range: Range) -> Option<i64> {
    let step = function.graph.as_i64(range.step)?;
    if range.reverse { (step == 1).then_some(-1) } else { Some(step) }
}

/// Whether a loop is a `for` that nothing leaves early.
pub fn is_plain(function: &Function, repeat: &Loop) -> bool {
    repeat.range.is_some() && repeat.head.is_empty() && *function.graph.node(repeat.exit) == Node::Finished(repeat.id)
}
