//! The elements that an access touches, and whether two accesses can meet.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::semantics::Op;
use crate::config::effort;
use crate::ir::peg::{ArrayId, At, Graph, LoopId, Node, Place, Range, Stmt, Sum, Value};

/// Two indices that are in bounds differ from their sums' terms by no wrap, if the constants are below this.
const SMALL: u64 = 1 << 32;

/// The range of each loop that has one.
pub type Ranges = FxHashMap<LoopId, Range>;

/// A scalar element, or the neighbouring elements of a vector.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cell {
    pub array: ArrayId,
    /// Empty for a plain address, which may be anywhere in the array.
    pub indices: SmallVec<[Sum; 2]>,
    pub lanes: u8,
}

impl Cell {
    /// The cell of a load or a store.
    pub fn of(graph: &Graph, stmt: &Stmt) -> Option<Cell> {
        let (Stmt::Load { place, result: value } | Stmt::Store { place, value }) = stmt else { return None };
        let indices = indices(place).iter().map(|&index| Sum::of(graph, index)).collect();
        Some(Cell { array: place.array, indices, lanes: graph.ty(*value).lanes })
    }

    pub fn is_known(&self) -> bool {
        !self.indices.is_empty()
    }

    /// Whether two cells of one array have no element in common, in one iteration of the loops that both vary in.
    pub fn is_apart_from(&self, other: &Cell, graph: &Graph, ranges: &Ranges) -> bool {
        self.indices.iter().zip(&other.indices).enumerate().any(|(dimension, (ours, theirs))| {
            let width = |cell: &Cell| if dimension + 1 == cell.indices.len() { i64::from(cell.lanes) } else { 1 };
            let gap = |low, high| least_gap(low, high, graph, ranges);
            gap(ours, theirs) >= Some(width(self)) || gap(theirs, ours) >= Some(width(other))
        })
    }
}

pub fn indices(place: &Place) -> &[Value] {
    if let At::Cell(indices) = &place.at { indices } else { &[] }
}

/// A number that `high - low` is at least.
fn least_gap(low: &Sum, high: &Sum, graph: &Graph, ranges: &Ranges) -> Option<i64> {
    if low.terms == high.terms {
        return Some(high.constant.wrapping_sub(low.constant));
    }
    if low.constant.unsigned_abs().max(high.constant.unsigned_abs()) >= SMALL {
        return None;
    }
    let range = |index: &Sum| match index.terms[..] {
        [(term, 1)] if let Node::Counter(id) = graph.node(term) => ranges.get(id),
        _ => None,
    };
    let below_end = range(low).and_then(|range| {
        Some(offset_of_bound(graph, range.end, Op::Min, high, effort::BOUND_DEPTH)? + i64::from(!range.inclusive))
    });
    let above_start = || Some(-offset_of_bound(graph, range(high)?.start, Op::Max, low, effort::BOUND_DEPTH)?);
    below_end.map(|offset| offset - low.constant).max(above_start().map(|offset| offset + high.constant))
}

/// `index - bound`, for a bound or an operand of its `limit` that differs from the index by a constant.
fn offset_of_bound(graph: &Graph, bound: Value, limit: Op, index: &Sum, depth: u32) -> Option<i64> {
    let sum = Sum::of(graph, bound);
    if sum.terms == index.terms && sum.constant.unsigned_abs() < SMALL {
        return Some(index.constant - sum.constant);
    }
    let Node::Op(op, operands) = graph.node(bound) else { return None };
    let operands = operands.iter().filter(|_| *op == limit && depth > 0);
    operands.copied().find_map(|operand| offset_of_bound(graph, operand, limit, index, depth - 1))
}
