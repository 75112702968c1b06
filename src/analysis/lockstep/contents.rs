//! What the arrays hold: for each, the loads and stores since the last point at which nothing was known of it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Change, Lockstep, State};
use crate::analysis::ranges::GREATEST_ARRAY;
use crate::analysis::reading::{Lanes, unknown};
use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{Constant, Scalar, Table, TableId, Type};
use crate::ir::peg::{ArrayId, At, Place, Stmt, Storage, Value};
use crate::logic::Term;

define_id!(Version, "m");

/// Neighbouring elements, and their values.
#[derive(Clone)]
pub struct Access {
    indices: Vec<Term>,
    values: Lanes,
}

/// An array without a version holds anything.
#[derive(Clone)]
pub enum Event {
    Zeros,
    Load(Access, Option<Version>),
    Store(Access, Option<Version>),
    Join(Term, [Option<Version>; 2]),
}

pub type Contents = IdVec<Version, Event>;

/// A load that is gone, with the values that stand in its place.
struct Query {
    access: Access,
    ty: Type,
    found: FxHashMap<Version, Lanes>,
}

impl Lockstep<'_> {
    fn access(&mut self, place: &Place, values: Lanes) -> Option<Access> {
        let At::Cell(indices) = &place.at else { return None };
        Some(Access { indices: self.old.scalars(self.judge.terms(), indices), values })
    }

    /// Takes in a statement that has no blocks.
    pub(super) fn note_contents(&mut self, stmt: &Stmt) {
        if let Change::Lowering = self.change {
            return;
        }
        let (array, event) = match *stmt {
            Stmt::Load { ref place, result: value } | Stmt::Store { ref place, value } => {
                let (values, before) =
                    (self.old.lanes(self.judge.terms(), value), self.state.versions.get(&place.array).copied());
                let event = if matches!(stmt, Stmt::Load { .. }) { Event::Load } else { Event::Store };
                (place.array, self.access(place, values).map(|access| event(access, before)))
            }
            Stmt::Allocate { array, zeroed, .. } => (array, zeroed.then_some(Event::Zeros)),
            _ => return self.forget_written(stmt),
        };
        match event {
            Some(event) => self.state.versions.insert(array, self.contents.push(event)),
            None => self.state.versions.remove(&array),
        };
    }

    /// Forgets each array that this statement itself may change.
    pub(super) fn forget_written(&mut self, stmt: &Stmt) {
        let written = match stmt {
            Stmt::Store { place, .. } | Stmt::MaskedStore { place, .. } => vec![place.array],
            Stmt::Call(_) | Stmt::Swap(_) => stmt.whole_arrays(),
            _ => return,
        };
        written.iter().for_each(|array| _ = self.state.versions.remove(array));
    }

    pub(super) fn join_contents(&mut self, condition: Term, arms: [&State; 2]) {
        let known = arms.into_iter().chain([&self.state]).flat_map(|state| state.versions.keys());
        for array in known.copied().collect::<BTreeSet<ArrayId>>() {
            let versions = arms.map(|arm| arm.versions.get(&array).copied());
            let is_unchanged = versions[0] == versions[1];
            match if is_unchanged { versions[0] } else { Some(self.contents.push(Event::Join(condition, versions))) } {
                Some(version) => self.state.versions.insert(array, version),
                None => self.state.versions.remove(&array),
            };
        }
    }

    /// Whether a load would read the new function's `value`, which then stands for its result.
    pub(super) fn forward(
        &mut self,
        place: &Place,
        result: Value,
        value: Value,
        tables: &IdVec<TableId, Table>,
    ) -> bool {
        let (values, ty) = (self.new.lanes(self.judge.terms(), value), self.old.function.graph.ty(result));
        let Some(access) = self.access(place, values.clone()) else { return false };
        let mut query = Query { access, ty, found: FxHashMap::default() };
        let mut held = self.read(self.state.versions.get(&place.array).copied(), &mut query);
        if let (Storage::Table(table), 1) = (self.old.function.arrays[place.array].storage, ty.lanes) {
            let (offset, terms) = (self.offset(place.array, place.at.values()), self.judge.terms());
            let cell =
                terms.as_integer(offset).and_then(|offset| tables[table].cells.get(usize::try_from(offset).ok()?));
            if let Some(&cell) = cell.filter(|&&cell| terms.constant(cell) == values[0]) {
                held[0] = terms.constant(cell);
            }
        }
        self.old.bind(result, values.clone());
        self.new.function.graph.ty(value) == ty && self.judge.all_same(&held, &values)
    }

    /// What the load reads from a version of its array; new unknowns where that is not known.
    fn read(&mut self, version: Option<Version>, query: &mut Query) -> Lanes {
        let Some(version) = version else { return unknown(self.judge.terms(), query.ty) };
        if let Some(known) = query.found.get(&version) {
            return known.clone();
        }
        self.judge.terms().spend(1);
        let wanted = &query.access;
        let is_hit = |access: &Access| access.indices == wanted.indices && access.values.len() == wanted.values.len();
        let lanes = match self.contents[version].clone() {
            Event::Zeros => {
                smallvec::smallvec![self.judge.terms().constant(Constant::zero(query.ty.element)); wanted.values.len()]
            }
            // Of several loads of the cell, it is the one that the new value is made from.
            Event::Load(load, _)
                if is_hit(&load) && self.judge.terms().mentions_unknown(wanted.values[0], load.values[0]) =>
            {
                load.values
            }
            Event::Load(_, before) => self.read(before, query),
            Event::Store(store, _) if is_hit(&store) => store.values,
            Event::Store(store, before) => {
                let before = before.filter(|_| self.are_apart(&store, wanted));
                self.read(before, query)
            }
            Event::Join(condition, arms) => {
                let [then, otherwise] = arms.map(|arm| self.read(arm, query));
                then.into_iter().zip(otherwise).map(|(a, b)| self.judge.terms().choice(condition, a, b)).collect()
            }
        };
        query.found.insert(version, lanes.clone());
        lanes
    }

    /// Whether two accesses, both of which are in bounds, have no element in common.
    fn are_apart(&mut self, a: &Access, b: &Access) -> bool {
        let terms = self.judge.terms();
        let greatest = terms.integer(Scalar::I64, GREATEST_ARRAY as i64);
        let (mut bounds, mut reasons) = (Vec::new(), Vec::new());
        for (dimension, (&x, &y)) in a.indices.iter().zip(&b.indices).enumerate() {
            bounds.extend([x, y].map(|index| terms.at_most(index, greatest, false)));
            let clears = [(x, y, a), (y, x, b)].map(|(first, second, access)| {
                let width = if dimension + 1 == a.indices.len() { access.values.len() } else { 1 };
                let (gap, width) = (terms.subtract(second, first), terms.integer(Scalar::I64, width as i64));
                terms.at_most(width, gap, false)
            });
            reasons.push(terms.and(&clears));
        }
        let (in_bounds, is_apart) = (terms.and(&bounds), terms.or(&reasons));
        let claim = terms.implies(in_bounds, is_apart);
        self.judge.holds(claim)
    }
}
