//! Makes counting plain before the loops are modelled: a `while` that counts to a bound becomes a `for`, and a
//! variable that steps by a constant beside the counter is computed from it.

use crate::analysis::affine::Var;
use crate::analysis::facts::Facts;
use crate::analysis::facts::Walk;
use crate::analysis::interval::Interval;
use crate::analysis::timeline::Timeline;
use crate::base::semantics::{Op, Scalar};
use crate::config::options::{Level, Options};
use crate::config::remark::Remark;
use crate::ir::peg::rebuild::{Rewrite, Tracker, is_plain};
use crate::ir::peg::{Block, Function, Loop, Node, Program, Range, Stmt, Value};

struct Counting<'a> {
    walk: Walk<'a>,
    timeline: &'a Timeline<'a>,
}

/// The test of a `while`, as the old function's values.
struct Test {
    theta: Value,
    bound: Value,
    inclusive: bool,
    step: i64,
}

pub fn run(program: &mut Program, options: &Options, _: &mut Vec<Remark>) {
    for function in program.used_functions().filter(|_| options.level >= Level::O2) {
        if let Some(counted) = with_plain_counters(function) {
            *function = counted.cleaned();
        }
    }
}

fn with_plain_counters(function: &Function) -> Option<Function> {
    let (timeline, facts) = (Timeline::new(function), Facts::new(function));
    let thetas = timeline.loops.values().flat_map(|values| &values.thetas);
    thetas.copied().find_map(|theta| constant_step(&facts, theta))?;
    let mut counting = Counting { walk: Walk::new(function, facts), timeline: &timeline };
    let body = counting.block(&function.body);
    Some(counting.walk.finish(body))
}

fn constant_step(facts: &Facts, theta: Value) -> Option<i64> {
    let next = (facts.graph.ty(theta) == Scalar::I64.into()).then(|| facts.graph.node(theta).operands()[1])?;
    facts.linear(next).offset_from(&Var::from(theta).into()).filter(|step| (1..1 << 20).contains(&step.abs()))
}

impl<'a> Rewrite<'a> for Counting<'a> {
    type Known = Facts<'a>;

    fn rebuild(&mut self) -> &mut Walk<'a> {
        &mut self.walk
    }

    fn block(&mut self, block: &'a [Stmt]) -> Block {
        let rewrite = |stmt: &'a Stmt| match stmt {
            Stmt::Loop(repeat) if self.timeline.accesses(stmt) > 0 => {
                self.counted(repeat).unwrap_or_else(|| self.copy(stmt))
            }
            _ => self.copy(stmt),
        };
        block.iter().map(rewrite).collect()
    }
}

impl<'a> Counting<'a> {
    fn test(&self, repeat: &Loop) -> Option<Test> {
        let (facts, graph) = (&self.walk.facts, self.walk.facts.graph);
        let (inclusive, lower, upper) = match graph.node(repeat.exit) {
            Node::Op(Op::Not, test) => match graph.node(test[0]) {
                Node::Op(op @ (Op::Lt | Op::Le), sides) => (*op == Op::Le, sides[0], sides[1]),
                _ => return None,
            },
            Node::Op(op @ (Op::Lt | Op::Le), sides) => (*op == Op::Lt, sides[1], sides[0]),
            _ => return None,
        };
        [(lower, upper, 1), (upper, lower, -1)].into_iter().find_map(|(theta, bound, direction)| {
            let counts = matches!(graph.node(theta), Node::Theta(id, _) if *id == repeat.id)
                && !graph.varies_in(bound, repeat.id);
            let step = counts.then(|| constant_step(facts, theta))?.filter(|step| step.signum() == direction)?;
            let (bounds, overshoot) =
                (facts.interval(&facts.exact(bound)), i128::from(step.abs()) - i128::from(!inclusive));
            let never_wraps =
                Interval::point(if step > 0 { bounds.hi + overshoot } else { bounds.lo - overshoot }).fits(Scalar::I64);
            (never_wraps && step >= -1).then_some(Test { theta, bound, inclusive, step })
        })
    }

    /// The loop's values as a range of the new function, and the θ that is its counter.
    fn range(&mut self, repeat: &Loop) -> Option<(Range, Option<Value>)> {
        let from = self.walk.copier.from;
        if let Some(range) = repeat.range {
            let unit = from.graph.as_constant(range.step) == Some(1i64.into()) && !range.inclusive && !range.reverse;
            return (is_plain(from, repeat) && unit).then(|| (self.walk.copier.range(&mut self.walk.to, range), None));
        }
        let test = self.test(repeat).filter(|_| repeat.head.is_empty())?;
        let (init, bound) = (self.walk.value(from.graph.node(test.theta).operands()[0]), self.walk.value(test.bound));
        let graph = &mut self.walk.to.graph;
        let step = graph.constant(test.step.abs());
        let range = Range { start: init, end: bound, step, inclusive: test.inclusive, reverse: false, bounded: false };
        if test.step > 0 {
            return Some((range, Some(test.theta)));
        }
        let past = self.walk.facts.interval(&self.walk.facts.exact(test.bound)).hi < i64::MAX.into();
        let skipped = graph.constant(i64::from(!test.inclusive));
        let start = graph.op(Op::Add, &[bound, skipped]);
        (past || test.inclusive)
            .then_some((Range { start, end: init, inclusive: true, reverse: true, ..range }, Some(test.theta)))
    }

    fn counted(&mut self, repeat: &'a Loop) -> Option<Stmt> {
        let (graph, values) = (self.walk.facts.graph, &self.timeline.loops[repeat.id]);
        let leaving = |eval: &Value| graph.node(*eval).operands()[0];
        if !values.evals.iter().all(|eval| matches!(graph.node(leaving(eval)), Node::Theta(..))) {
            return None;
        }
        let (range, driver) = self.range(repeat)?;
        let walk = &mut self.walk;
        let pace = driver.map_or(1, |theta| constant_step(&walk.facts, theta).unwrap_or(1));
        let id = walk.copier.begin_loop(&mut walk.to, repeat.id);
        if let Some(name) = driver.and_then(|theta| graph.names.get(&theta)) {
            walk.to.graph.loops[id].source.counter = Some(name.clone());
        }
        let [counter, exit] = [Node::Counter(id), Node::Finished(id)].map(|node| walk.to.graph.add(node));
        let first = if range.reverse { range.end } else { range.start };
        let mut after = Vec::new();
        for &theta in &values.thetas {
            let Some(step) = constant_step(&walk.facts, theta).filter(|step| step % pace == 0) else { continue };
            let init = walk.value(graph.node(theta).operands()[0]);
            let new = &mut walk.to.graph;
            let (moved, scale, step) =
                (new.op(Op::Sub, &[counter, first]), new.constant(step / pace), new.constant(step));
            let moved = new.op(Op::Mul, &[moved, scale]);
            walk.copier.bind(theta, if Some(theta) == driver { counter } else { new.op(Op::Add, &[init, moved]) });
            // What leaves the loop is still counted along, which is exact whatever the range.
            for eval in values.evals.iter().filter(|eval| leaving(eval) == theta) {
                let kept = new.open_theta(id, init);
                let next = new.op(Op::Add, &[kept, step]);
                new.close_theta(kept, next);
                after.push((*eval, kept));
            }
        }
        let checkpoint = walk.facts.checkpoint();
        let body = self.block(&repeat.body);
        let walk = &mut self.walk;
        walk.facts.restore(checkpoint);
        walk.copier.end_loop(&mut walk.to, repeat.id);
        for eval in &values.evals {
            let kept = after.iter().find(|(old, _)| old == eval).map(|&(_, kept)| kept);
            let theta = kept.unwrap_or_else(|| walk.value(leaving(eval)));
            let value = walk.to.graph.eval(id, theta, exit);
            walk.copier.bind(*eval, value);
        }
        Some(Stmt::Loop(Loop { id, range: Some(range), head: Vec::new(), exit, body, finite: true, ..*repeat }))
    }
}
