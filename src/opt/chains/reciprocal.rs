//! Divides by a value that does not change in a loop with a multiplication, by Barrett's reduction (1986).
//!
//! With `m = (2^64 - 1) / d`, the high half of `x * m` is the quotient or one less, for any unsigned `x`.
//!
//! ```text
//! for i { x = x * x % d; }      m = MAX / d; for i { y = x * x; r = y - mul_high(y, m) * d; x = min(r, r - d); }
//! ```

use rustc_hash::FxHashSet;

use crate::base::semantics::{Constant, Op, Scalar};
use crate::config::machine::Machine;
use crate::ir::peg::{Function, Graph, LoopId, Node, Value};

/// Adds the replacements to the graph, and gives each with its division.
pub fn replace(function: &mut Function, loops: &FxHashSet<LoopId>, machine: Machine) -> Vec<(Value, Value)> {
    let (live, graph, mut found) = (function.live_values(), &mut function.graph, Vec::new());
    for (value, _) in live.iter().filter(|(_, live)| **live) {
        let ty = graph.ty(value);
        if let Node::Op(op @ (Op::Div | Op::Rem), operands) = graph.node(value)
            && let (op, &[dividend, divisor]) = (*op, &operands[..])
            && graph.level(value).is_some_and(|id| loops.contains(&id) && !graph.varies_in(divisor, id))
            && graph.as_constant(divisor).is_none()
            && !ty.is_vector()
            && ty.element.is_integer()
            && machine.prefers_reciprocal(ty.element)
        {
            let result = if ty.element.is_signed() { signed } else { unsigned }(graph, op, [dividend, divisor]);
            found.push((value, graph.op(Op::Cast(ty.element), &[result])));
        }
    }
    found
}

/// As a `u64`. A divisor of 0 has the reciprocal 0, which gives what the operators do.
fn unsigned(graph: &mut Graph, op: Op, operands: [Value; 2]) -> Value {
    let [x, d] = operands.map(|operand| graph.op(Op::Cast(Scalar::U64), &[operand]));
    let [greatest, one] = [-1, 1].map(|number| graph.constant(Constant::integer(Scalar::U64, number)));
    let reciprocal = graph.op(Op::Div, &[greatest, d]);
    let estimate = graph.op(Op::MulHigh, &[x, reciprocal]);
    let taken = graph.op(Op::Mul, &[estimate, d]);
    let rest = graph.op(Op::Sub, &[x, taken]);
    if op == Op::Rem {
        // `x - d` is there long before the product.
        let less = graph.op(Op::Sub, &[x, d]);
        let less = graph.op(Op::Sub, &[less, taken]);
        return graph.add_verbatim(Node::Op(Op::Min, [rest, less][..].into()));
    }
    let last = graph.op(Op::Sub, &[d, one]);
    let is_short = graph.op(Op::Lt, &[last, rest]);
    let missing = graph.op(Op::Cast(Scalar::U64), &[is_short]);
    graph.op(Op::Add, &[estimate, missing])
}

/// As an `i64`, from the magnitudes.
fn signed(graph: &mut Graph, op: Op, operands: [Value; 2]) -> Value {
    let [x, d] = operands.map(|operand| graph.op(Op::Cast(Scalar::I64), &[operand]));
    let magnitudes = [x, d].map(|operand| graph.op(Op::Abs, &[operand]));
    let magnitude = unsigned(graph, op, magnitudes);
    let (magnitude, top) = (graph.op(Op::Cast(Scalar::I64), &[magnitude]), graph.constant(63i64));
    let signed = if op == Op::Rem { x } else { graph.op(Op::Xor, &[x, d]) };
    let sign = graph.op(Op::Shr, &[signed, top]);
    let flipped = graph.op(Op::Xor, &[magnitude, sign]);
    graph.op(Op::Sub, &[flipped, sign])
}
