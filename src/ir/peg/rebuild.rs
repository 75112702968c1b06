//! A copy of a function in which a pass may replace loops.

use std::ops::RangeBounds;

use rustc_hash::FxHashMap;

use super::{Block, Copier, Function, If, Loop, LoopId, Node, Range, Stmt, Value};
use crate::base::semantics::Op;

#[derive(Clone, Default)]
pub struct LoopValues {
    pub thetas: Vec<Value>,
    pub evals: Vec<Value>,
}

/// Every θ and eval is copied with its loop, so whatever `Copier::forget_since` forgets is pure, and comes out the same
/// when it is copied again.
pub struct Rebuild<'a> {
    pub copier: Copier<'a>,
    pub to: Function,
    values: FxHashMap<LoopId, LoopValues>,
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
        let is_wanted = heights.contains(&height) && !function.graph.is_left_out(repeat.id);
        plans.extend(is_wanted.then(|| plan(repeat)).flatten().map(|plan| (repeat.id, plan)));
    });
    if plans.is_empty() {
        return None;
    }
    let (copier, to) = Copier::rebuilding(function);
    let mut rebuild = Rebuild { copier, to, values: loop_values(function) };
    let body = rebuild.block(&function.body, &mut |rebuild, repeat, out| {
        plans.remove(&repeat.id).map(|plan| apply(rebuild, repeat, plan, out)).is_some()
    });
    Some(rebuild.copier.finish(rebuild.to, body))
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

type Replace<'a, 'f> = dyn FnMut(&mut Rebuild<'a>, &'a Loop, &mut Block) -> bool + 'f;

impl<'a> Rebuild<'a> {
    fn block(&mut self, block: &'a [Stmt], replace: &mut Replace<'a, '_>) -> Block {
        let mut out = Block::with_capacity(block.len());
        for stmt in block {
            match stmt {
                Stmt::If(branch) => out.push(Stmt::If(If {
                    condition: self.value(branch.condition),
                    then: self.block(&branch.then, replace),
                    otherwise: self.block(&branch.otherwise, replace),
                    guard: branch.guard,
                })),
                Stmt::Loop(repeat) if replace(self, repeat, &mut out) => {}
                Stmt::Loop(repeat) => out.push(self.repeat(repeat, |rebuild, block| rebuild.block(block, replace))),
                _ => out.push(self.stmt(stmt)),
            }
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
        let (range, values) = (self.range(repeat), self.values_of(repeat));
        let parallel = repeat.parallel.map(|work| self.value(work));
        let id = self.copier.begin_loop(&mut self.to, repeat.id);
        values.thetas.iter().for_each(|&theta| _ = self.value(theta));
        let head = copy(self, &repeat.head);
        let exit = self.value(repeat.exit);
        let body = copy(self, &repeat.body);
        self.copier.end_loop(&mut self.to, repeat.id);
        values.evals.iter().for_each(|&eval| _ = self.value(eval));
        Stmt::Loop(Loop { id, range, head, exit, body, parallel, ..*repeat })
    }

    /// Runs `copy` with the loop's θs and counter standing for their first values, and then forgets them.
    /// The counter is right only where `counter_step` is known.
    pub fn in_first_iteration<T>(&mut self, repeat: &Loop, copy: impl FnOnce(&mut Self) -> T) -> T {
        let (old, mark) = (&self.copier.from.graph, self.copier.mark());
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
        self.copier.forget_since(mark);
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
