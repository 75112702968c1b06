//! What the two vectorizers share: which operators they may give to vectors, the divisions that they replace, and the
//! parts of a reduction.

use crate::base::semantics::{Constant, Op, Scalar, Shuffle, VectorOp};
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

/// What leaves the other operand as it is.
pub fn identity(op: Option<Op>, ty: Scalar) -> Constant {
    match op {
        Some(Op::Add) if ty.is_float() => Constant::float(ty, -0.0),
        Some(Op::Mul) if ty.is_float() => Constant::float(ty, 1.0),
        Some(Op::Min) if ty.is_float() => Constant::float(ty, f64::INFINITY),
        Some(Op::Max) if ty.is_float() => Constant::float(ty, f64::NEG_INFINITY),
        Some(Op::Mul) => Constant::integer(ty, 1),
        Some(Op::And) => Constant::integer(ty, -1),
        Some(Op::Min) => Constant::integer(ty, ty.limits().1),
        Some(Op::Max) => Constant::integer(ty, ty.limits().0),
        _ => Constant::zero(ty),
    }
}

/// The low and the high lanes, unless it is a scalar.
pub fn halves(graph: &mut Graph, vector: Value) -> Option<[Value; 2]> {
    let lanes = graph.ty(vector).lanes / 2;
    let half = |first: u8| match lanes {
        1 => Node::Lane(first, vector),
        _ => Node::Vector(VectorOp::Shuffle(Shuffle::Slice { first, lanes }), [vector][..].into()),
    };
    (lanes > 0).then(|| [half(0), half(lanes)].map(|node| graph.add(node)))
}

/// Folds all lanes into one scalar, by halves.
pub fn fold_lanes(graph: &mut Graph, op: Op, mut vector: Value) -> Value {
    while let Some(halves) = halves(graph, vector) {
        vector = graph.op(op, &halves);
    }
    vector
}

/// A scalar in as many lanes as `like` has.
pub fn spread(graph: &mut Graph, scalar: Value, like: Value) -> Value {
    match graph.ty(like).lanes {
        1 => scalar,
        lanes => graph.add(Node::Splat(lanes, scalar)),
    }
}
