//! Rows and slices. They leave no trace but a cell to start from and sizes, so inlining turns an access through one
//! into a plain access of the array.

use super::Builder;
use crate::base::semantics::{Op, Position, Trap};
use crate::ir::peg::{ArrayId, At, Graph, Sum, Value};
use crate::ir::tree;

pub struct View {
    pub array: ArrayId,
    /// None where the view is the whole array.
    pub origin: Option<At>,
    pub sizes: Vec<Value>,
}

impl Builder<'_> {
    pub(super) fn view(&mut self, view: &tree::View) -> View {
        let array = self.array(view.array);
        let mut cell: Vec<Value> = view.operands().map(|operand| self.expr(operand)).collect();
        let bounds = cell.split_off(view.indices.len());
        self.check_indices(array, &mut cell, view.needs_checks, view.position);
        let rank = self.function.arrays[array].sizes.len();
        let mut sizes = self.function.arrays[array].sizes[cell.len()..].to_vec();
        let zero = self.function.graph.constant(0i64);
        if let Some(&start) = bounds.first() {
            let length = sizes[0];
            let end = bounds.get(1).copied().unwrap_or(length);
            sizes[0] = self.extent([start, end, length], view.needs_checks, view.position);
            cell.push(start);
        }
        cell.resize(rank, zero);
        View { array, origin: (!view.is_whole()).then_some(At::Cell(cell)), sizes }
    }

    /// Checks a slice, and gives its length.
    pub(super) fn extent(&mut self, [start, end, length]: [Value; 3], needs_checks: bool, position: Position) -> Value {
        let zero = self.function.graph.constant(0i64);
        for pair in [[zero, start], [start, end], [end, length]] {
            let holds = self.function.graph.op(Op::Le, &pair);
            if needs_checks && !self.unchecked {
                self.check(holds, Trap::Slice { start, end, length }, position);
            }
        }
        distance(&mut self.function.graph, start, end)
    }
}

/// `x[i..i + 4]` has the length 4, and `x[i..i + n]` the length `n`.
fn distance(graph: &mut Graph, start: Value, end: Value) -> Value {
    let difference = graph.op(Op::Sub, &[end, start]);
    let Sum { terms, constant } = Sum::of(graph, difference);
    match (&terms[..], constant) {
        ([], _) => graph.constant(constant),
        ([(only, 1)], 0) => *only,
        _ => difference,
    }
}
