//! Loads and stores. Within a block, what was loaded or stored is not loaded again, and of two stores to one place
//! only the second stays: that is what the copies of a jammed loop share.

use super::Generator;
use crate::base::semantics::{Op, Type};
use crate::config::effort;
use crate::ir::peg::{At, Node, Place, Stmt, Value};
use crate::opt::polyhedral::model::{Access, BufferId, Subscript};
use crate::opt::polyhedral::storage::{Extent, Layout};

/// Neighbouring elements from `first` on, and their value.
pub struct Seen {
    first: Access,
    lanes: u8,
    value: Value,
    stored: bool,
}

/// The values of an access's computed subscripts, in order.
pub type Computed<'c> = &'c [Value];

impl Seen {
    fn may_overlap(&self, first: &Access, lanes: u8) -> bool {
        let apart = |offsets: &[i64]| {
            offsets.split_last().is_some_and(|(&along, across)| {
                across.iter().any(|&offset| offset != 0) || along >= self.lanes.into() || -along >= lanes.into()
            })
        };
        self.first.buffer == first.buffer && !first.offsets_from(&self.first).is_some_and(|offsets| apart(&offsets))
    }
}

impl Generator<'_, '_> {
    pub(super) fn is_cell(&self, access: &Access) -> bool {
        self.layouts[access.buffer] == Layout::Registers || self.cells.contains_key(access)
    }

    fn type_of(&self, access: &Access) -> Type {
        let lanes = self.vector.filter(|&(var, _)| access.has(var)).map_or(1, |(_, lanes)| lanes);
        Type { element: self.scope.model.buffers[access.buffer].element, lanes }
    }

    /// Before its first write a cell's value does not matter.
    pub(super) fn cell(&mut self, access: &Access) -> Value {
        let ty = self.type_of(access);
        self.cells.get(access).copied().unwrap_or_else(|| self.graph().zero(ty))
    }

    /// Whether the elements are in a vector register already, from which single lanes must come too.
    pub(super) fn is_at_hand(&self, access: &Access) -> bool {
        match self.cells.get(access) {
            Some(&value) => self.walk.to.graph.ty(value).is_vector(),
            None if self.is_cell(access) => self.type_of(access).is_vector(),
            None => {
                self.type_of(access).is_vector()
                    && self.seen.iter().any(|seen| seen.stored && seen.lanes > 1 && seen.first == *access)
            }
        }
    }

    pub(super) fn place(&mut self, access: &Access, computed: Computed) -> Place {
        let mut computed = computed.iter().copied();
        let mut index = |subscript: &Subscript| match subscript {
            Subscript::Affine(form) => self.form(form),
            Subscript::Computed(_) => computed.next().expect("each computed subscript has a value"),
        };
        let mut indices: Vec<Value> = access.subscripts.iter().map(&mut index).collect();
        let Layout::Memory { extents, .. } = &self.layouts[access.buffer] else {
            if let Some(width) = access.width {
                let width = self.walk.value(width);
                let [row, column] = indices.split_off(indices.len() - 2)[..] else { unreachable!("a width has both") };
                let start = self.op(Op::Mul, row, width);
                indices.push(self.op(Op::Add, start, column));
            }
            let declared = self.scope.model.buffers[access.buffer].array.expect("only an array keeps its storage");
            return Place { array: self.walk.copier.array(&mut self.walk.to, declared), at: At::Cell(indices) };
        };
        let home = self.homes[&access.buffer].clone();
        let mut kept = Vec::new();
        for (dimension, (index, extent)) in indices.into_iter().zip(extents).enumerate() {
            let origin = home.origins.get(dimension).copied().flatten();
            let index = match extent {
                Extent::Between(_, shift) if shift.as_constant().is_none() => {
                    let shift = self.form(shift);
                    self.op(Op::Sub, index, shift)
                }
                _ => index,
            };
            kept.push(match extent {
                Extent::Dropped => continue,
                Extent::Modulo(size) => self.with_constant(Op::And, index, size - 1),
                _ => origin.map_or(index, |origin| self.op(Op::Sub, index, origin)),
            });
        }
        if kept.is_empty() {
            kept.push(self.graph().constant(0i64));
        }
        Place { array: home.array, at: At::Cell(kept) }
    }

    /// The number of elements before an affine access in its array.
    pub(super) fn position(&mut self, access: &Access) -> Value {
        let (Place { array, at }, mut position) = (self.place(access, &[]), self.graph().constant(0i64));
        for (&index, size) in at.values().iter().zip(self.walk.to.arrays[array].sizes.clone()) {
            let rows = self.op(Op::Mul, position, size);
            position = self.op(Op::Add, rows, index);
        }
        position
    }

    fn remember(&mut self, seen: Seen) {
        if self.seen.len() == effort::REMEMBERED_ACCESSES {
            self.seen.remove(0);
        }
        self.seen.extend(seen.first.is_affine().then_some(seen));
    }

    pub(super) fn load(&mut self, first: &Access, lanes: u8, computed: Computed) -> Value {
        if let Some(seen) = self.seen.iter().find(|seen| seen.lanes == lanes && seen.first == *first) {
            return seen.value;
        }
        let (place, level) = (self.place(first, computed), self.walk.copier.level);
        let ty = Type { lanes, ..self.type_of(first) };
        let result = self.graph().effect(ty, level);
        self.block.push(Stmt::Load { result, place });
        self.remember(Seen { first: first.clone(), lanes, value: result, stored: false });
        result
    }

    pub(super) fn store(&mut self, first: &Access, value: Value, computed: Computed) {
        let (place, ty) = (self.place(first, computed), self.graph().ty(value));
        let is_unrelated = |stmt: &Stmt| match stmt {
            Stmt::Load { place: read, .. } => read.array != place.array,
            Stmt::Store { place: written, .. } => *written != place,
            _ => false,
        };
        let passed =
            self.block.iter().rev().take(effort::REMEMBERED_ACCESSES).take_while(|stmt| is_unrelated(stmt)).count();
        if let Some(earlier) = self.block.len().checked_sub(passed + 1)
            && matches!(&self.block[earlier], Stmt::Store { place: written, value } if *written == place && self.walk.to.graph.ty(*value) == ty)
        {
            self.block.remove(earlier);
        }
        self.block.push(Stmt::Store { place, value });
        self.seen.retain(|seen| !seen.may_overlap(first, ty.lanes));
        self.remember(Seen { first: first.clone(), lanes: ty.lanes, value, stored: true });
    }

    /// Loads the element of each lane, by one load where they are neighbours.
    pub(super) fn load_lanes(&mut self, access: &Access, stride: Option<i64>, computed: Computed) -> Value {
        let Some((var, lanes)) = self.vector.filter(|_| stride != Some(0)) else {
            return self.load(access, 1, computed);
        };
        match stride {
            Some(1) => self.load(access, lanes, computed),
            Some(-1) => {
                let backwards = self.load(&access.shifted(var, i64::from(lanes) - 1), lanes, computed);
                self.graph().add(Node::Reverse(backwards))
            }
            _ => {
                let elements =
                    (0..lanes).map(|lane| self.load(&access.shifted(var, lane.into()), 1, computed)).collect();
                self.graph().add(Node::Pack(elements))
            }
        }
    }

    pub(super) fn store_lanes(&mut self, access: &Access, stride: Option<i64>, value: Value, computed: Computed) {
        let Some((var, lanes)) = self.vector.filter(|_| stride != Some(0)) else {
            return self.store(access, value, computed);
        };
        match stride {
            Some(1) => self.store(access, value, computed),
            Some(-1) => {
                let backwards = self.graph().add(Node::Reverse(value));
                self.store(&access.shifted(var, i64::from(lanes) - 1), backwards, computed);
            }
            _ => {
                for lane in 0..lanes {
                    let element = self.graph().add(Node::Lane(lane, value));
                    self.store(&access.shifted(var, lane.into()), element, computed);
                }
            }
        }
    }

    pub(super) fn swap(&mut self, pair: [BufferId; 2]) {
        let declared = pair.map(|buffer| self.scope.model.buffers[buffer].array.expect("only arrays are swapped"));
        let arrays = declared.map(|array| self.walk.copier.array(&mut self.walk.to, array));
        self.block.push(Stmt::Swap(arrays));
        self.seen.clear();
    }

    fn stride(&self, access: &Access) -> Option<i64> {
        self.vector.map_or(Some(0), |(var, _)| access.stride(var))
    }

    /// Keeps elements in cells while `fill` runs, and stores those that are marked as written.
    pub(super) fn promoting(&mut self, elements: &[(Access, bool)], fill: impl FnOnce(&mut Self)) {
        for (access, _) in elements {
            let value = self.load_lanes(access, self.stride(access), &[]);
            self.cells.insert(access.clone(), value);
        }
        fill(self);
        for (access, written) in elements {
            let value = self.cells.shift_remove(access).expect("a promoted element stays a cell");
            if *written {
                self.store_lanes(access, self.stride(access), value, &[]);
            }
        }
    }
}
