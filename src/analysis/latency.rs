//! How long after the start of its iteration a value is there, where it waits for the iteration before.

use rustc_hash::FxHashMap;

use crate::base::index::IdVec;
use crate::base::semantics::Op;
use crate::config::machine::Machine;
use crate::ir::peg::{At, Function, Graph, Node, Stmt, Value, walk};

pub struct Latencies<'a> {
    /// In cycles after the θs of its own loop, or after a loop inside that. `None` for what needs only counters, which the processor runs ahead of.
    pub ready: IdVec<Value, Option<i64>>,
    /// Where each load reads.
    pub loads: FxHashMap<Value, &'a At>,
}

impl<'a> Latencies<'a> {
    pub fn of(function: &'a Function, machine: Machine) -> Latencies<'a> {
        let graph = &function.graph;
        let mut found = Latencies { ready: graph.values().map(|_| None).collect(), loads: FxHashMap::default() };
        walk(&function.body, &mut |stmt| {
            if let Stmt::Load { result, place } = stmt {
                found.loads.insert(*result, &place.at);
            }
        });
        let mut is_done = graph.values().map(|_| false).collect();
        graph.values().for_each(|value| found.compute(graph, value, machine, &mut is_done));
        found
    }

    /// An address may be younger than its load, so the order of the values is not enough.
    fn compute(&mut self, graph: &'a Graph, value: Value, machine: Machine, is_done: &mut IdVec<Value, bool>) {
        if std::mem::replace(&mut is_done[value], true) {
            return;
        }
        let mut last = None;
        for &input in self.inputs(graph, value).iter().filter(|&&input| graph.level(input) == graph.level(value)) {
            self.compute(graph, input, machine, is_done);
            last = last.max(self.ready[input]);
        }
        self.ready[value] = match graph.node(value) {
            Node::Theta(..) => (!is_counter(graph, value)).then_some(0),
            Node::Eval(..) => graph.level(value).map(|_| 0),
            Node::Op(op, operands) => last.map(|last| last + machine.op(*op, graph.ty(operands[0])).latency),
            Node::Phi(_) => last.map(|last| last + machine.select(graph.ty(value)).latency),
            Node::Effect(_) => last.map(|last| last + machine.core.chained_load),
            _ => last.map(|last| last + machine.shuffle().latency),
        };
    }

    /// What a value waits for in its own iteration: its operands, or the address from which it is loaded.
    pub fn inputs(&self, graph: &'a Graph, value: Value) -> &'a [Value] {
        match graph.node(value) {
            Node::Effect(_) => self.loads.get(&value).map_or(&[], |at| at.values()),
            Node::Theta(..) | Node::Eval(..) => &[],
            node => node.operands(),
        }
    }
}

/// Whether a θ is an integer that moves by the same step in each iteration.
pub fn is_counter(graph: &Graph, theta: Value) -> bool {
    let &Node::Theta(id, [_, next]) = graph.node(theta) else { return false };
    let Node::Op(Op::Add | Op::Sub, terms) = graph.node(next) else { return false };
    graph.ty(theta).element.is_integer()
        && terms.contains(&theta)
        && terms.iter().any(|&term| !graph.varies_in(term, id))
}
