//! What the two vectorizers share: which operators they may give to vectors, and the divisions that they replace.

use crate::base::semantics::{Constant, Op, Scalar};
use crate::config::options::{Options, Pass};
use crate::ir::peg::{Graph, Node, Value};

/// What is known of an operator's last operand.
#[derive(Clone, Copy)]
pub enum Operand {
    Constant(Constant),
    /// All lanes have one value.
    Uniform,
    Varying,
}

/// The instructions for each register, where the operation has a vector form.
pub fn instructions(options: &Options, op: Op, element: Scalar, last: Operand) -> Option<u32> {
    let (machine, saturates) = (options.machine(), options.runs(Pass::Eqsat));
    match (op, last) {
        _ if !element.is_integer() => machine.vector_cost(op, element),
        (Op::Shl | Op::Shr | Op::Rotl | Op::Rotr, Operand::Varying) if !machine.is_wide() => None,
        (Op::Div | Op::Rem, Operand::Constant(divisor)) if is_power_of_two(divisor) => {
            Some(if element.is_signed() { 4 } else { 1 })
        }
        (Op::Div | Op::Rem, Operand::Constant(_)) if saturates => Some(machine.vector_cost(Op::MulHigh, element)? + 4),
        (Op::Mul, Operand::Constant(factor)) if saturates && factor.bits().count_ones() <= 2 => {
            Some(machine.vector_cost(op, element)?.min(factor.bits().count_ones()))
        }
        _ => machine.vector_cost(op, element),
    }
}

fn is_power_of_two(constant: Constant) -> bool {
    constant.ty().is_integer() && constant.to_integer() > 0 && constant.to_integer().count_ones() == 1
}

/// A division or a remainder of a vector by a power of two, as shifts and masks. No target divides vectors of integers.
pub fn by_power_of_two(graph: &mut Graph, op: Op, dividend: Value, divisor: Constant) -> Option<Value> {
    if !matches!(op, Op::Div | Op::Rem) || !is_power_of_two(divisor) {
        return None;
    }
    let (ty, divisor) = (graph.ty(dividend), divisor.to_integer());
    let with = |graph: &mut Graph, op: Op, value: Value, number: i128| {
        let constant = graph.constant(Constant::integer(ty.element, number));
        let splat = graph.add(Node::Splat(ty.lanes, constant));
        graph.op(op, &[value, splat])
    };
    let mut biased = dividend;
    if ty.element.is_signed() {
        let sign = with(graph, Op::Shr, dividend, i128::from(ty.element.bits()) - 1);
        let bias = with(graph, Op::And, sign, divisor - 1);
        biased = graph.op(Op::Add, &[dividend, bias]);
    }
    Some(match op {
        Op::Div => with(graph, Op::Shr, biased, divisor.ilog2().into()),
        _ if !ty.element.is_signed() => with(graph, Op::And, dividend, divisor - 1),
        _ => {
            let rounded = with(graph, Op::And, biased, -divisor);
            graph.op(Op::Sub, &[dividend, rounded])
        }
    })
}

/// Adds an operator or a φ. Where all operands are reversed, the result is reversed instead, until a store undoes it.
pub fn lanewise(graph: &mut Graph, mut node: Node) -> Value {
    let kinds = || node.operands().iter().map(|&operand| graph.node(operand));
    if !kinds().all(|kind| matches!(kind, Node::Reverse(_) | Node::Splat(..)))
        || kinds().all(|kind| matches!(kind, Node::Splat(..)))
    {
        return graph.add(node);
    }
    node.operands_mut().iter_mut().for_each(|operand| *operand = graph.add(Node::Reverse(*operand)));
    let result = graph.add(node);
    graph.add(Node::Reverse(result))
}
