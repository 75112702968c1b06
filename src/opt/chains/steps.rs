//! Makes a choice again of a truth that is added to a subscript, so that the scheduler may take it off the chain by a branch.
//!
//! ```text
//! k += (text[i] == pattern[k]) as i64;      if text[i] == pattern[k] { k += 1; }
//! ```

use rustc_hash::FxHashSet;

use crate::analysis::prediction::Predictor;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::config::machine::Machine;
use crate::ir::peg::{Function, LoopId, Node, Value};

/// Adds the φs to the graph, and gives each with the sum that it replaces.
pub fn unfold(function: &mut Function, loops: &FxHashSet<LoopId>, machine: Machine) -> Vec<(Value, Value)> {
    let graph = &function.graph;
    let step = |sum: Value| {
        let Node::Op(Op::Add, terms) = graph.node(sum) else { return None };
        [[terms[0], terms[1]], [terms[1], terms[0]]].into_iter().find_map(|[base, added]| match graph.node(added) {
            Node::Op(Op::Cast(_), truth) if graph.ty(truth[0]) == Scalar::Bool.into() => Some((sum, base, truth[0])),
            _ => None,
        })
    };
    let is_hot = |&value: &Value| graph.level(value).is_some_and(|id| loops.contains(&id));
    let mut steps: Vec<_> = graph.values().filter(is_hot).filter_map(step).collect();
    if !steps.is_empty() {
        let predictor = Predictor::new(function, machine);
        steps.retain(|&(sum, base, truth)| predictor.prefers_branch_to_step(sum, base, truth));
    }
    let graph = &mut function.graph;
    let write = |(sum, base, truth): (Value, Value, Value)| {
        let one = graph.constant(Constant::integer(graph.ty(sum).element, 1));
        let next = graph.op(Op::Add, &[base, one]);
        (sum, graph.phi(truth, next, base))
    };
    steps.into_iter().map(write).collect()
}
