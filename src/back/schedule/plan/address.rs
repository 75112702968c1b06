//! Splits an address into the parts that a load or a store adds up for free.

use crate::base::semantics::{Op, Type};
use crate::config::target::Arch;
use crate::ir::peg::{Graph, LoopLevel, Node, Value};

pub struct Parts {
    pub base: Value,
    pub index: Option<(Value, u8)>,
    pub offset: i32,
}

/// `level` is the loop in which the access stands.
pub fn split(graph: &Graph, address: Value, accessed: Type, level: LoopLevel, arch: Arch) -> Parts {
    let mut offset = 0;
    let whole = without_constant(graph, address, 0, &mut offset);
    let plain = Parts { base: whole, index: None, offset };
    let Node::Op(Op::Add, operands) = graph.node(whole) else { return plain };
    // A sum that does not vary here is hoisted. An aarch64 address has an index or an offset, but not both.
    if graph.level(whole) != level || arch == Arch::Aarch64 && offset != 0 {
        return plain;
    }
    let variation = |value: Value| (graph.depth(graph.level(value)), scaled(graph, value).1);
    let (base, index) = match operands[..] {
        [left, right] if variation(left) > variation(right) => (right, left),
        _ => (operands[0], operands[1]),
    };
    let (unscaled, shift) = scaled(graph, index);
    match arch {
        Arch::X86_64 => {
            let base = without_constant(graph, base, 0, &mut offset);
            let index = without_constant(graph, unscaled, shift, &mut offset);
            Parts { base, index: Some((index, shift)), offset }
        }
        Arch::Aarch64 => {
            let fits = accessed.element.bytes() * u32::from(accessed.lanes) == 1 << shift;
            Parts { base, index: Some(if fits { (unscaled, shift) } else { (index, 0) }), offset }
        }
    }
}

/// Moves the constants that are added to `value` into `offset`, shifted, as far as they fit.
fn without_constant(graph: &Graph, mut value: Value, shift: u8, offset: &mut i32) -> Value {
    /// A longer chain is a computation of its own, whose last link serves other uses too.
    const LONGEST_CHAIN: usize = 4;
    for _ in 0..LONGEST_CHAIN {
        let Node::Op(op @ (Op::Add | Op::Sub), operands) = graph.node(value) else { break };
        let Some(constant) = graph.as_i64(operands[1]) else { break };
        let change = (i128::from(constant) << shift) * if *op == Op::Add { 1 } else { -1 };
        let Ok(total) = i32::try_from(i128::from(*offset) + change) else { break };
        (value, *offset) = (operands[0], total);
    }
    value
}

/// The value as another shifted left by at most 3.
fn scaled(graph: &Graph, value: Value) -> (Value, u8) {
    match graph.node(value) {
        Node::Op(op @ (Op::Shl | Op::Mul), operands) => match (op, graph.as_i64(operands[1])) {
            (Op::Shl, Some(count @ 1..=3)) => (operands[0], count as u8),
            (Op::Mul, Some(factor @ (2 | 4 | 8))) => (operands[0], factor.trailing_zeros() as u8),
            _ => (value, 0),
        },
        _ => (value, 0),
    }
}
