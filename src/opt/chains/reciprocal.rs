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
use crate::opt::vectors::spread;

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
            let word = Op::Cast(Scalar::integer(64, ty.element.is_signed()));
            let operands = [dividend, divisor].map(|operand| graph.op(word, &[operand]));
            let result = divide(graph, op, operands);
            found.push((value, graph.op(Op::Cast(ty.element), &[result])));
        }
    }
    found
}

/// The dividend may be a vector, and the divisor is a scalar. Signed numbers are divided by their magnitudes.
pub fn divide(graph: &mut Graph, op: Op, [x, d]: [Value; 2]) -> Value {
    let ty = graph.ty(x).element;
    if !ty.is_signed() {
        return unsigned(graph, op, [x, d]);
    }
    let magnitudes = [x, d].map(|operand| {
        let magnitude = graph.op(Op::Abs, &[operand]);
        graph.op(Op::Cast(Scalar::integer(ty.bits(), false)), &[magnitude])
    });
    let magnitude = unsigned(graph, op, magnitudes);
    let (magnitude, top) =
        (graph.op(Op::Cast(ty), &[magnitude]), graph.constant(Constant::integer(ty, (ty.bits() - 1).into())));
    let [d, top] = [d, top].map(|scalar| spread(graph, scalar, x));
    let signed = if op == Op::Rem { x } else { graph.op(Op::Xor, &[x, d]) };
    let sign = graph.op(Op::Shr, &[signed, top]);
    let flipped = graph.op(Op::Xor, &[magnitude, sign]);
    graph.op(Op::Sub, &[flipped, sign])
}

/// A divisor of 0 has the reciprocal 0, which gives what the operators do.
fn unsigned(graph: &mut Graph, op: Op, [x, d]: [Value; 2]) -> Value {
    let ty = graph.ty(x).element;
    let [greatest, one] = [-1, 1].map(|number| graph.constant(Constant::integer(ty, number)));
    let scalars = [graph.op(Op::Div, &[greatest, d]), d, graph.op(Op::Sub, &[d, one])];
    let [reciprocal, d, last] = scalars.map(|scalar| spread(graph, scalar, x));
    let estimate = graph.op(Op::MulHigh, &[x, reciprocal]);
    let taken = graph.op(Op::Mul, &[estimate, d]);
    let rest = graph.op(Op::Sub, &[x, taken]);
    if op == Op::Rem {
        // `x - d` is there long before the product.
        let less = graph.op(Op::Sub, &[x, d]);
        let less = graph.op(Op::Sub, &[less, taken]);
        return graph.add_verbatim(Node::Op(Op::Min, [rest, less][..].into()));
    }
    let is_short = graph.op(Op::Lt, &[last, rest]);
    let missing = graph.op(Op::Cast(ty), &[is_short]);
    graph.op(Op::Add, &[estimate, missing])
}
