//! Where a cell lies: its array's address at that moment, and its row-major offset.

use std::collections::BTreeSet;

use super::{Change, Lockstep, State};
use crate::analysis::reading::fixed_address;
use crate::base::semantics::Scalar;
use crate::ir::peg::{ArrayId, At, Node, Storage, Value};
use crate::logic::Term;

impl Lockstep<'_> {
    /// `None` stands for the start of an array.
    pub(super) fn same_place(&mut self, array: ArrayId, at: Option<&At>, copy: ArrayId, new: Option<&At>) -> bool {
        let storage = self.old.function.arrays[array].storage;
        let is_same_table = matches!(storage, Storage::Table(_)) && storage == self.new.function.arrays[copy].storage;
        (is_same_table || self.arrays.get(&array) == Some(&copy))
            && match (self.change, at, new) {
                (Change::Forwarding(_), None, None) => true,
                (Change::Forwarding(_), Some(At::Cell(old)), Some(At::Cell(new))) => self.same_values(old, new),
                (_, Some(&At::Address(old)), Some(&At::Address(new))) => self.same(old, new),
                (Change::Lowering, None | Some(At::Cell(_)), None | Some(At::Address(_))) => {
                    let old = self.address(array, at.map_or(&[], At::values));
                    let new = match new {
                        Some(&At::Address(address)) => self.new.scalar(self.judge.terms(), address),
                        _ => self.own_base(array),
                    };
                    self.judge.same(old, new)
                }
                _ => false,
            }
    }

    /// The number of elements before a cell. Indices that are left out are 0.
    pub(super) fn offset(&mut self, array: ArrayId, indices: &[Value]) -> Term {
        let terms = self.judge.terms();
        let mut offset = terms.integer(Scalar::I64, 0);
        for (dimension, &size) in self.old.function.arrays[array].sizes.iter().enumerate() {
            let size = self.old.scalar(terms, size);
            offset = terms.multiply(offset, size);
            if let Some(&index) = indices.get(dimension) {
                let index = self.old.scalar(terms, index);
                offset = terms.add(offset, index);
            }
        }
        offset
    }

    fn address(&mut self, array: ArrayId, indices: &[Value]) -> Term {
        let (base, offset) = (self.base(array), self.offset(array, indices));
        let bytes = self.old.function.arrays[array].element.bytes();
        self.judge.terms().combination(0, &[(1, base), (bytes.into(), offset)])
    }

    /// The memory that an array was given.
    fn own_base(&mut self, array: ArrayId) -> Term {
        let terms = self.judge.terms();
        if let Storage::Table(table) = self.old.function.arrays[array].storage {
            return fixed_address(terms, "table", table.0);
        }
        match self.arrays.get(&array).and_then(|&copy| self.new.function.graph.find(&Node::Base(copy))) {
            Some(base) => self.new.scalar(terms, base),
            None => fixed_address(terms, "array", array.0),
        }
    }

    pub(super) fn base(&mut self, array: ArrayId) -> Term {
        self.state.bases.get(&array).copied().unwrap_or_else(|| self.own_base(array))
    }

    pub(super) fn swap(&mut self, [a, b]: [ArrayId; 2]) {
        let bases = [(a, self.base(b)), (b, self.base(a))];
        self.state.bases.extend(bases);
    }

    pub(super) fn join_bases(&mut self, condition: Term, arms: [&State; 2]) {
        for array in arms.iter().flat_map(|arm| arm.bases.keys()).copied().collect::<BTreeSet<_>>() {
            let [then, otherwise] =
                arms.map(|arm| arm.bases.get(&array).copied().unwrap_or_else(|| self.own_base(array)));
            self.state.bases.insert(array, self.judge.terms().choice(condition, then, otherwise));
        }
    }
}
