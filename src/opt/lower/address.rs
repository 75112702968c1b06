//! The address of a cell, shaped for sharing and hoisting.
//!
//! The indices are expanded into one sum, whose terms are added from the outermost loop inwards, with the constant last:
//! `(base + row) + (j << 3) + 8`. Neighbouring cells then share everything but the constant, and arrays that are walked
//! together share the index.

use crate::base::semantics::Op;
use crate::ir::peg::{ArrayId, Function, Graph, Node, Sum, Value};

pub fn of_cell(function: &mut Function, array: ArrayId, base: Value, indices: &[Value]) -> Value {
    let mut address = base;
    let (array, graph) = (&function.arrays[array], &mut function.graph);
    let mut offset = Sum::default();
    // The bytes from one index to the next are `scale`, times `rows` once a size is not a constant.
    let (mut scale, mut rows) = (i64::from(array.element.bytes()), None);
    for (dimension, Sum { terms, constant }) in
        without_divisions(graph, indices, &array.sizes).into_iter().enumerate().rev()
    {
        if let Some(rows) = rows {
            let stride = times(graph, rows, scale);
            terms.iter().for_each(|&(term, factor)| offset.add_term(graph.op(Op::Mul, &[term, stride]), factor));
            offset.add_term(stride, constant);
        } else {
            terms.iter().for_each(|&(term, factor)| offset.add_term(term, factor.wrapping_mul(scale)));
            offset.constant = offset.constant.wrapping_add(constant.wrapping_mul(scale));
        }
        let size = array.sizes[dimension];
        match graph.as_i64(size) {
            Some(size) => scale = scale.wrapping_mul(size),
            None if dimension > 0 => rows = Some(rows.map_or(size, |rows| graph.op(Op::Mul, &[rows, size]))),
            None => {}
        }
    }

    let depth = |graph: &Graph, term: &(Value, i64)| graph.depth(graph.level(term.0));
    offset.terms.sort_by_key(|term| (depth(graph, term), term.1 < 0));
    let levels: Vec<_> = offset.terms.chunk_by(|a, b| depth(graph, a) == depth(graph, b)).collect();
    for terms in levels {
        let part = add_up(graph, terms);
        address = graph.op(Op::Add, &[address, part]);
    }
    let constant = graph.constant(offset.constant);
    graph.op(Op::Add, &[address, constant])
}

/// The indices as sums. Where `k / m` picks the row and `k % m` the column of rows of `m`, the two together are `k`.
fn without_divisions(graph: &Graph, indices: &[Value], sizes: &[Value]) -> Vec<Sum> {
    let mut sums: Vec<Sum> = indices.iter().map(|&index| Sum::of(graph, index)).collect();
    for dimension in 1..sums.len() {
        for (remainder, factor) in sums[dimension].terms.clone() {
            if let Node::Op(Op::Rem, operands) = graph.node(remainder)
                && operands[1] == sizes[dimension]
                && let Some(quotient) = graph.find(&Node::Op(Op::Div, operands.clone()))
                && sums[dimension - 1].terms.contains(&(quotient, factor))
            {
                sums[dimension - 1].add_term(quotient, factor.wrapping_neg());
                sums[dimension].add_term(remainder, factor.wrapping_neg());
                sums[dimension].add_term(operands[0], factor);
            }
        }
    }
    sums
}

/// The terms' sum, with as much of their common power of two taken out as an address can scale by.
fn add_up(graph: &mut Graph, terms: &[(Value, i64)]) -> Value {
    let shift = terms.iter().map(|term| term.1.trailing_zeros()).min().unwrap_or(0).min(3);
    let mut total = graph.constant(0i64);
    for &(term, factor) in terms {
        let (op, factor) =
            if factor < 0 { (Op::Sub, (factor >> shift).wrapping_neg()) } else { (Op::Add, factor >> shift) };
        let multiple = times(graph, term, factor);
        total = graph.op(op, &[total, multiple]);
    }
    times(graph, total, 1 << shift)
}

fn times(graph: &mut Graph, value: Value, factor: i64) -> Value {
    let (op, operand) =
        if factor.count_ones() == 1 { (Op::Shl, factor.trailing_zeros().into()) } else { (Op::Mul, factor) };
    let operand = graph.constant(operand);
    graph.op(op, &[value, operand])
}
