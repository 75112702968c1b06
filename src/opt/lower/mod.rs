//! Lowering: once the loop optimizer is done, ranges become θs and cells become addresses, so that saturation and the
//! scheduler see plain arithmetic.

mod address;
mod range;
mod swap;
#[cfg(test)]
mod tests;

use crate::analysis::interval::Interval;
use crate::analysis::lockstep::{self, Change, Rewritten};
use crate::analysis::ranges::Tracked;
use crate::config::audit::Audit;
use crate::ir::peg::rebuild::Tracker;
use crate::ir::peg::{
    ArrayId, At, Block, Copier, Function, Graph, If, Loop, LoopId, Node, Part, Piece, Program, Range, Stmt, Value,
};
use swap::Bases;

pub fn run(program: &mut Program, audit: &mut Audit) {
    for function in program.used_functions() {
        let lowered = lower_function(function);
        audit.prove(|tally| lockstep::prove(function, &lowered, Change::Lowering, tally));
        *function = lowered.0;
    }
}

fn lower_function(function: &mut Function) -> Rewritten {
    // Even where nothing reads them, their copies tell the proof which θs count.
    for id in function.graph.loops.ids() {
        function.graph.add(Node::Counter(id));
        function.graph.add(Node::Finished(id));
    }
    let (copier, to) = Copier::rebuilding(function);
    let mut lowering = Lowering { copier, to, known: Tracked::new(function), bases: Bases::default() };
    let body = lowering.block(&function.body);
    lowering.copier.finish_with_copies(lowering.to, body)
}

/// Lets θs of the new loop stand for the counter of the `old` one. The intervals are those of its start, end and step.
pub fn bind_range(
    copier: &mut Copier,
    graph: &mut Graph,
    old: LoopId,
    (id, range): (LoopId, Range),
    bounds: [Interval; 3],
) {
    let (counter, finished) = range::lower(graph, id, range, bounds);
    for (node, new) in [(Node::Counter(old), counter), (Node::Finished(old), finished)] {
        if let Some(old) = copier.from.graph.find(&node) {
            copier.bind(old, new);
        }
    }
}

struct Lowering<'a> {
    copier: Copier<'a>,
    to: Function,
    known: Tracked<'a>,
    bases: Bases,
}

impl<'a> Lowering<'a> {
    fn block(&mut self, block: &'a [Stmt]) -> Block {
        block.iter().map(|stmt| self.stmt(stmt)).collect()
    }

    fn assuming(&mut self, condition: Value, truth: bool, block: &'a [Stmt]) -> Block {
        let before = self.known.checkpoint();
        self.known.assume(condition, truth);
        let lowered = self.block(block);
        self.known.restore(before);
        lowered
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> Stmt {
        match stmt {
            Stmt::If(branch) => {
                let (condition, before) = (self.copier.value(&mut self.to, branch.condition), self.bases.clone());
                let then = self.assuming(branch.condition, true, &branch.then);
                let after_then = std::mem::replace(&mut self.bases, before);
                let otherwise = self.assuming(branch.condition, false, &branch.otherwise);
                self.bases.join(&mut self.to, condition, &after_then);
                Stmt::If(If { condition, then, otherwise, guard: branch.guard })
            }
            Stmt::Loop(repeat) => Stmt::Loop(self.repeat(repeat)),
            _ => {
                self.known.pass(stmt);
                let mut copy = self.copier.stmt(&mut self.to, stmt);
                self.give_addresses(&mut copy);
                copy
            }
        }
    }

    fn give_addresses(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Load { place, .. }
            | Stmt::Store { place, .. }
            | Stmt::MaskedLoad { place, .. }
            | Stmt::MaskedStore { place, .. } => place.at = self.address(place.array, &place.at),
            Stmt::Swap(arrays) => self.bases.swap(&mut self.to, *arrays),
            Stmt::Free(array) => self.bases.forget(*array),
            Stmt::Call(call) => {
                let origin = |(k, &array)| Some((k, self.origin(array, call.origin(k))?));
                call.origins = call.arrays.iter().enumerate().filter_map(origin).collect();
            }
            Stmt::Print(pieces) => {
                for piece in pieces {
                    if let Piece::Array(array, _, part) = piece {
                        let (origin, sizes) = part.take().map(|part| (part.origin, part.sizes)).unzip();
                        let sizes = sizes.unwrap_or_else(|| self.to.arrays[*array].sizes.clone());
                        *part = self.origin(*array, origin.as_ref()).map(|origin| Part { origin, sizes });
                    }
                }
            }
            _ => {}
        }
    }

    fn address(&mut self, array: ArrayId, at: &At) -> At {
        let At::Cell(indices) = at else { return at.clone() };
        let base = self.bases.get(&mut self.to, array);
        At::Address(address::of_cell(&mut self.to, array, base, indices))
    }

    /// Where an array that is passed or printed starts, unless that is its `Base`.
    fn origin(&mut self, array: ArrayId, at: Option<&At>) -> Option<At> {
        at.map(|at| self.address(array, at)).or_else(|| self.bases.moved(array).map(At::Address))
    }

    fn repeat(&mut self, repeat: &'a Loop) -> Loop {
        let range = repeat.range.map(|range| self.copier.range(&mut self.to, range));
        let id = self.copier.begin_loop(&mut self.to, repeat.id);
        if let Some((range, old)) = range.zip(repeat.range) {
            let bounds =
                [old.start, old.end, old.step].map(|bound| self.known.ranges.now(&self.copier.from.graph, bound));
            bind_range(&mut self.copier, &mut self.to.graph, repeat.id, (id, range), bounds);
        }
        let swapped = swap::in_loop(repeat).into_iter().map(|array| self.copier.array(&mut self.to, array)).collect();
        let thetas = self.bases.enter_loop(&mut self.to, id, swapped);
        let outside = self.known.checkpoint();
        self.known.enter(repeat, &[]);
        let head = self.block(&repeat.head);
        let at_exit = self.bases.clone();
        let exit = self.copier.value(&mut self.to, repeat.exit);
        let body = self.assuming(repeat.exit, false, &repeat.body);
        self.known.restore(outside);
        self.bases.leave_loop(&mut self.to, id, thetas, exit, at_exit);
        self.copier.end_loop(&mut self.to, repeat.id);
        Loop { id, range: None, head, exit, body, parallel: None, ..*repeat }
    }
}
