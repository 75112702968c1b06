//! The elements that an access touches, and whether two accesses can meet.

use smallvec::SmallVec;

use super::ranges::Ranges;
use crate::ir::peg::{ArrayId, At, Graph, Place, Stmt, Sum, Value};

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
            let gap = |low, high| ranges.least_gap(graph, low, high);
            gap(ours, theirs) >= Some(width(self)) || gap(theirs, ours) >= Some(width(other))
        })
    }
}

pub fn indices(place: &Place) -> &[Value] {
    if let At::Cell(indices) = &place.at { indices } else { &[] }
}
