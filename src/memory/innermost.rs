//! A copy of a function in which a pass may replace each innermost loop.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::peg::{Block, Copier, Function, If, Loop, LoopId, Node, Range, Stmt, Value, walk};
use crate::semantics::Op;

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

/// `plan` looks at each innermost loop that is not in a fallback, and `apply` replaces those that get a plan.
pub fn rewrite<'a, Plan>(
    function: &'a Function,
    mut plan: impl FnMut(&'a Loop) -> Option<Plan>,
    mut apply: impl FnMut(&mut Rebuild<'a>, &'a Loop, Plan, &mut Block),
) -> Option<Function> {
    let (mut loops, mut outer) = (Vec::new(), FxHashSet::default());
    hot_loops(&function.body, &mut loops);
    walk(&function.body, &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt {
            outer.extend(function.graph.loops[repeat.id].parent);
        }
    });
    let innermost = loops.into_iter().filter(|repeat| !outer.contains(&repeat.id));
    let mut plans: FxHashMap<LoopId, Plan> = innermost.filter_map(|repeat| Some((repeat.id, plan(repeat)?))).collect();
    if plans.is_empty() {
        return None;
    }
    let mut values: FxHashMap<LoopId, LoopValues> = FxHashMap::default();
    for (value, _) in function.live_values().iter().filter(|(_, live)| **live) {
        match *function.graph.node(value) {
            Node::Theta(id, _) => values.entry(id).or_default().thetas.push(value),
            Node::Eval(id, _) => values.entry(id).or_default().evals.push(value),
            _ => {}
        }
    }
    let (copier, to) = Copier::rebuilding(function);
    let mut rebuild = Rebuild { copier, to, values };
    let body = rebuild.block(&function.body, &mut |rebuild, repeat, out| {
        plans.remove(&repeat.id).map(|plan| apply(rebuild, repeat, plan, out)).is_some()
    });
    Some(rebuild.copier.finish(rebuild.to, body))
}

fn hot_loops<'a>(block: &'a [Stmt], loops: &mut Vec<&'a Loop>) {
    for stmt in block {
        match stmt {
            Stmt::If(branch) if branch.guard => hot_loops(&branch.then, loops),
            _ => stmt.blocks().for_each(|inner| hot_loops(inner, loops)),
        }
        if let Stmt::Loop(repeat) = stmt {
            loops.push(repeat);
        }
    }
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
        let id = self.copier.begin_loop(&mut self.to, repeat.id);
        values.thetas.iter().for_each(|&theta| _ = self.value(theta));
        let head = copy(self, &repeat.head);
        let exit = self.value(repeat.exit);
        let body = copy(self, &repeat.body);
        self.copier.end_loop(&mut self.to, repeat.id);
        values.evals.iter().for_each(|&eval| _ = self.value(eval));
        Stmt::Loop(Loop { id, range, head, exit, body, parallel: None, ..*repeat })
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
