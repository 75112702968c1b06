//! Makes a recursion that has become a loop end in `stack overflow`, as it would have on the stack.
//!
//! The loop starts with a fixed budget, and each iteration pays for about the operations that it runs. So a cheap body
//! may go hundreds of millions of calls deep, and an expensive one stops after about as long. No iteration pays so much
//! that a recursion traps which would have fitted on the stack.

use crate::base::semantics::{Op, Trap};
use crate::config::machine::Machine;
use crate::ir::peg::{Function, Graph, Node, Stmt, Value};

/// In simple operations: a second or two.
const BUDGET: i64 = 1 << 33;
/// A program's stack has 256 MiB, and no frame is smaller than 16 bytes.
const DEEPEST_STACK: i64 = (256 << 20) / 16;
const HIGHEST_PRICE: i64 = BUDGET / DEEPEST_STACK;
/// An iteration takes a few cycles, however little it does.
const LOWEST_PRICE: i64 = 8;
const LOAD_PRICE: i64 = 4;

/// A `bool`: whether the block runs a statement whose cost its size does not show.
pub fn runs_expensive_statement(graph: &mut Graph, block: &[Stmt]) -> Value {
    let mut any = graph.constant(false);
    for stmt in block {
        match stmt {
            Stmt::Load { .. } | Stmt::Store { .. } | Stmt::Check { .. } | Stmt::Probe(_) => {}
            Stmt::If(branch) => {
                let arms = [&branch.then, &branch.otherwise].map(|arm| runs_expensive_statement(graph, arm));
                let taken = graph.phi(branch.condition, arms[0], arms[1]);
                any = graph.op(Op::Or, &[any, taken]);
            }
            _ => return graph.constant(true),
        }
    }
    any
}

/// Adds the count and its check to a function that is one loop, and has no results yet.
pub fn limit(function: &mut Function, is_expensive: Value, machine: Machine) {
    let live = function.live_values();
    let prices = live.iter().filter(|&(_, &live)| live).map(|(value, _)| price(&function.graph, value, machine));
    let usual = prices.sum::<i64>().clamp(LOWEST_PRICE, HIGHEST_PRICE);
    let Function { graph, body, .. } = function;
    let [Stmt::Loop(repeat)] = &mut body[..] else { unreachable!("the function is one loop") };
    let [budget, highest, usual, zero] = [BUDGET, HIGHEST_PRICE, usual, 0].map(|n| graph.constant(n));
    let (before, price) = (graph.open_theta(repeat.id, budget), graph.phi(is_expensive, highest, usual));
    let after = graph.op(Op::Sub, &[before, price]);
    graph.close_theta(before, after);
    let (holds, position) = (graph.op(Op::Le, &[zero, after]), graph.loops[repeat.id].source.position);
    repeat.body.push(Stmt::Check { holds, trap: Trap::StackOverflow, position });
}

fn price(graph: &Graph, value: Value, machine: Machine) -> i64 {
    match graph.node(value) {
        Node::Const(_) | Node::Param(_) => 0,
        Node::Effect(_) => LOAD_PRICE,
        Node::Op(op, operands) => machine.op(*op, graph.ty(operands[0])).waste().into(),
        _ => 1,
    }
}
