//! The walk that the passes of this folder share: it copies a function, and keeps the facts in step with it.

use super::facts::Facts;
use super::timeline::Timeline;
use crate::ir::peg::{Block, Copier, Function, If, Level, Loop, Stmt};

pub struct Walk<'a> {
    pub copier: Copier<'a>,
    pub to: Function,
    pub facts: Facts<'a>,
    pub timeline: &'a Timeline<'a>,
    /// The loop of the old function that the walk is in.
    pub level: Level,
}

impl<'a> Walk<'a> {
    pub fn new(from: &'a Function, timeline: &'a Timeline<'a>) -> Walk<'a> {
        let (copier, to) = Copier::rebuilding(from);
        Walk { copier, to, facts: Facts::new(from), timeline, level: None }
    }

    pub fn value(&mut self, old: crate::ir::peg::Value) -> crate::ir::peg::Value {
        self.copier.value(&mut self.to, old)
    }

    pub fn is_left_out(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Loop(repeat) if self.copier.from.graph.is_left_out(repeat.id))
    }

    pub fn finish(self, body: Block) -> Function {
        self.copier.finish(self.to, body)
    }
}

pub trait Rewrite<'a> {
    fn walk(&mut self) -> &mut Walk<'a>;

    fn block(&mut self, block: &'a [Stmt]) -> Block;

    /// Copies a statement, and leaves the blocks inside it to `block`. A guard's fallback stays as it is.
    fn stmt(&mut self, stmt: &'a Stmt) -> Stmt {
        let mark = self.walk().facts.mark();
        match stmt {
            Stmt::If(branch) => {
                let condition = self.walk().value(branch.condition);
                self.walk().facts.assume(branch.condition, true);
                let then = self.block(&branch.then);
                let walk = self.walk();
                walk.facts.restore(mark);
                let otherwise = if branch.guard {
                    walk.copier.block(&mut walk.to, &branch.otherwise)
                } else {
                    walk.facts.assume(branch.condition, false);
                    self.block(&branch.otherwise)
                };
                self.walk().facts.restore(mark);
                Stmt::If(If { condition, then, otherwise, guard: branch.guard })
            }
            Stmt::Loop(repeat) => {
                let walk = self.walk();
                let range = repeat.range.map(|range| walk.copier.range(&mut walk.to, range));
                debug_assert!(repeat.parallel.is_none());
                let id = walk.copier.begin_loop(&mut walk.to, repeat.id);
                let outside = walk.level.replace(repeat.id);
                walk.facts.enter(repeat, walk.timeline);
                let head = self.block(&repeat.head);
                let exit = self.walk().value(repeat.exit);
                self.walk().facts.assume(repeat.exit, false);
                let body = self.block(&repeat.body);
                let walk = self.walk();
                walk.copier.end_loop(&mut walk.to, repeat.id);
                walk.facts.restore(mark);
                walk.level = outside;
                // Copied now, they are outside whatever is forgotten later, and so are their θs.
                walk.timeline.loops[repeat.id].evals.iter().for_each(|&eval| _ = walk.value(eval));
                Stmt::Loop(Loop { id, range, head, exit, body, ..*repeat })
            }
            _ => {
                let walk = self.walk();
                walk.facts.pass(stmt);
                walk.copier.stmt(&mut walk.to, stmt)
            }
        }
    }
}

/// Whether a loop is a `for` that nothing leaves early.
pub fn is_plain(function: &Function, repeat: &Loop) -> bool {
    let finishes = *function.graph.node(repeat.exit) == crate::ir::peg::Node::Finished(repeat.id);
    repeat.range.is_some() && repeat.head.is_empty() && finishes
}
