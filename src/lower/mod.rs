//! Lowering: once the loop optimizer is done, ranges become θs and cells become addresses, so that saturation and the
//! scheduler see plain arithmetic.

mod address;
mod range;
#[cfg(test)]
mod tests;

use crate::options::Options;
use crate::peg::{At, Block, Copier, Function, If, Loop, Node, Program, Role, Stmt};
use range::Counters;

pub fn run(program: &mut Program, _options: &Options) {
    for function in program.functions.values_mut().filter(|function| function.role != Role::Unused) {
        *function = lower_function(function);
    }
}

fn lower_function(function: &Function) -> Function {
    let (copier, to) = Copier::rebuilding(function);
    let mut lowering = Lowering { copier, to, counters: Counters::default() };
    let body = lowering.block(&function.body);
    lowering.copier.finish(lowering.to, body)
}

struct Lowering<'a> {
    copier: Copier<'a>,
    to: Function,
    counters: Counters,
}

impl<'a> Lowering<'a> {
    fn block(&mut self, block: &'a [Stmt]) -> Block {
        block.iter().map(|stmt| self.stmt(stmt)).collect()
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> Stmt {
        match stmt {
            Stmt::If(branch) => Stmt::If(If {
                condition: self.copier.value(&mut self.to, branch.condition),
                then: self.block(&branch.then),
                otherwise: self.block(&branch.otherwise),
                guard: branch.guard,
            }),
            Stmt::Loop(repeat) => Stmt::Loop(self.repeat(repeat)),
            _ => {
                let mut copy = self.copier.stmt(&mut self.to, stmt);
                if let Stmt::Load { place, .. } | Stmt::Store { place, .. } = &mut copy
                    && let At::Cell(indices) = &place.at
                {
                    place.at = At::Address(address::of_cell(&mut self.to, place.array, indices));
                }
                copy
            }
        }
    }

    fn repeat(&mut self, repeat: &'a Loop) -> Loop {
        let range = repeat.range.map(|range| self.copier.range(&mut self.to, range));
        let id = self.copier.begin_loop(&mut self.to, repeat.id);
        if let Some(range) = range {
            let (counter, finished) = self.counters.lower(&mut self.to.graph, id, range);
            for (node, new) in [(Node::Counter(repeat.id), counter), (Node::Finished(repeat.id), finished)] {
                if let Some(old) = self.copier.from.graph.find(&node) {
                    self.copier.bind(old, new);
                }
            }
        }
        let head = self.block(&repeat.head);
        let exit = self.copier.value(&mut self.to, repeat.exit);
        let body = self.block(&repeat.body);
        self.copier.end_loop(&mut self.to, repeat.id);
        Loop { id, range: None, head, exit, body, parallel: None, ..*repeat }
    }
}
