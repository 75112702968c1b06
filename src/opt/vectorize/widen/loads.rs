//! The ways to load a vector: whole, under a mask, as a member of records, by a cursor, from a table in registers, or
//! lane by lane. None reads outside its array.

use super::{Widener, push_under};
use crate::base::semantics::{Op, Scalar, Shuffle, Type, VectorOp};
use crate::config::remark::Verdict;
use crate::ir::peg::{ArrayId, At, Node, Place, Stmt, Sum, Value};
use crate::opt::vectorize::body::{Access, Step, constant_size, has_step};
use crate::opt::vectorize::carried::Carried;
use crate::opt::vectorize::shapes::{Course, Shape, UNIFORM};
use crate::opt::vectors::spread;

/// The members of a record whose lanes are shuffled apart or together.
pub const MOST_MEMBERS: i64 = 8;
/// The lookups that a table may take, each of as much as the registers hold.
const MOST_LOOKUPS: i128 = 4;

/// A scalar condition, and the lanes that matter where it holds, unless all do.
pub type Predicate = (Value, Option<Value>);

impl<'a> Widener<'a> {
    /// The place so many elements after the first lane's. It may lie in another row.
    pub(super) fn place(&mut self, access: &Access, lane: u8, offset: i64) -> Place {
        let mut cell: Vec<Value> = access.cell.iter().map(|&index| self.lane(index, lane)).collect();
        if self.analysis.iteration.is_private(access.array) {
            cell.push(self.to.graph.constant(0i64));
        }
        let last = cell.len() - 1;
        cell[last] = self.by(Op::Add, cell[last], offset);
        Place { array: access.array, at: At::Cell(cell) }
    }

    pub(super) fn at_position(&mut self, array: ArrayId, position: Value) -> Place {
        let mut cell = vec![self.to.graph.constant(0i64); self.to.arrays[array].sizes.len() - 1];
        cell.push(position);
        Place { array, at: At::Cell(cell) }
    }

    pub(super) fn new_result(&mut self, array: ArrayId, lanes: u8) -> Value {
        self.to.graph.effect(Type { element: self.to.arrays[array].element, lanes }, self.level)
    }

    fn read(&mut self, place: Place, lanes: u8, condition: Value) -> Value {
        let result = self.new_result(place.array, lanes);
        push_under(&self.to.graph, condition, Stmt::Load { result, place }, &mut self.block);
        result
    }

    /// Whether each lane of a flat body is sure to reach that cell, here or elsewhere.
    pub(super) fn is_reached(&self, access: &Access) -> bool {
        let is_twin =
            |other: &&Access| other.when.is_empty() && other.array == access.array && other.cell == access.cell;
        self.analysis.body.is_flat && self.analysis.body.accesses().iter().any(is_twin)
    }

    pub(super) fn may_reload(&self, load: &Access) -> bool {
        let is_steady = self.shapes[load.position].shape != Shape::Varying;
        self.analysis.body.is_flat
            && !self.is_speculative
            && self.active.is_none()
            && load.when.is_empty()
            && load.forwarded.is_none()
            && is_steady
    }

    pub(super) fn load_lane(&mut self, load: &Access, lane: u8) -> Value {
        let (place, always) = (self.place(load, lane, 0), self.to.graph.constant(true));
        self.read(place, 1, always)
    }

    /// Lets a group begin only where `span` elements, from `offset` after the first lane's, lie in the array.
    pub(super) fn require_window(&mut self, access: &Access, offset: i64, span: i64) {
        let first = self.lane(access.position, 0);
        let first = self.by(Op::Add, first, offset);
        let fits = self.fits(access.array, first, span);
        self.conditions.push(fits);
        self.resumes |= !access.when.is_empty()
            && matches!(self.shapes.course(self.from, access.position), Some(Course::Steady(_)));
    }

    /// Gives a scalar where all lanes read the same.
    pub(super) fn load(&mut self, load: &'a Access, mask: Option<Value>) -> Value {
        let is_uniform = self.shapes[load.value].shape == UNIFORM;
        let loaded = self.load_from_memory(load, mask);
        let Some((condition, stored)) = load.forwarded else {
            return if is_uniform || self.to.graph.ty(loaded).is_vector() { loaded } else { self.splat(loaded) };
        };
        let [condition, stored] =
            [condition, stored].map(|value| if is_uniform { self.lane(value, 0) } else { self.vector(value) });
        let loaded =
            if self.to.graph.ty(loaded).is_vector() { loaded } else { spread(&mut self.to.graph, loaded, stored) };
        self.select(condition, stored, loaded)
    }

    fn load_from_memory(&mut self, load: &'a Access, outer: Option<Value>) -> Value {
        let (is_flat, is_private) = (self.analysis.body.is_flat, self.analysis.iteration.is_private(load.array));
        let (when, course) =
            (if self.is_reached(load) { &[][..] } else { &load.when }, self.shapes.course(self.from, load.position));
        let predicate = self.predicate(when, outer);
        match (self.shapes[load.position].shape, course) {
            (UNIFORM, _) => {
                let is_sure = !self.is_speculative && predicate.1 == outer;
                let (position, place) = (self.lane(load.position, 0), self.place(load, 0, 0));
                let condition = if is_sure { predicate.0 } else { self.fits(load.array, position, 1) };
                self.read(place, if is_private { self.lanes } else { 1 }, condition)
            }
            _ if is_private => {
                self.refuse((Verdict::Unsupported, "its lanes would index an array of their own in different ways"));
                self.missing(self.type_of(load.value), self.lanes)
            }
            (Shape::Linear(1), _) => self.passed_on(load).unwrap_or_else(|| self.neighbours(load, 0, predicate)),
            (Shape::Linear(-1), _) => {
                let mask = predicate.1.map(|mask| self.add(Node::Reverse(mask)));
                let backwards = self.neighbours(load, 1 - i64::from(self.lanes), (predicate.0, mask));
                self.add(Node::Reverse(backwards))
            }
            (_, Some(Course::Steady(stride @ 2..=MOST_MEMBERS))) if is_flat => {
                let (member, overlap, windows) = self.records(load, stride);
                self.shuffle(Shuffle::Deinterleave { member, overlap }, &windows)
            }
            (Shape::Linear(stride @ 2..=4), _) if !is_flat && stride < self.lanes.into() => {
                self.strided(load, stride, predicate)
            }
            (_, Some(Course::Cursor(k))) if let Some(expanded) = self.expanded(load, k) => expanded,
            _ => self.looked_up(load).unwrap_or_else(|| self.gathered(load, predicate)),
        }
    }

    /// Where each group reads just what the one before has stored, that stays in a register.
    fn passed_on(&mut self, load: &Access) -> Option<Value> {
        let (analysis, lanes) = (self.analysis, i64::from(self.lanes));
        let (_, distance, store) = analysis.dependences.flows.iter().find(|flow| flow.0 == load.value)?;
        let stores =
            analysis.body.accesses().iter().filter(|other| other.is_store && other.array == load.array).count();
        let is_plain =
            stores == 1 && store.when.is_empty() && self.may_reload(load) && self.shapes[load.position].is_early;
        let is_same_row = Sum::of(self.from, load.position).terms == Sum::of(self.from, store.position).terms;
        if *distance != lanes
            || !is_plain
            || !is_same_row
            || has_step(&analysis.body.steps, |step| matches!(step, Step::Check { .. }))
        {
            let is_near = *distance < self.machine.core.store_reach.max(2 * lanes) && distance % lanes != 0;
            self.stalls += if is_near { 2.0 * self.machine.core.forwarding } else { 0.0 };
            return None;
        }
        let (zero, ty) = (self.to.graph.constant(0i64), Type { element: self.type_of(load.value), lanes: self.lanes });
        let (position, result) = (self.in_iteration(load.position, zero), self.to.graph.effect(ty, None));
        let place = self.at_position(load.array, position);
        self.before.push(Stmt::Load { result, place });
        let theta = self.to.graph.open_theta(self.groups, result);
        self.passed_on.push((theta, store.value));
        Some(theta)
    }

    /// The elements from `offset` after the first lane's on.
    fn neighbours(&mut self, load: &Access, offset: i64, (condition, mask): Predicate) -> Value {
        let (place, lanes, always) = (self.place(load, 0, offset), self.lanes, self.to.graph.constant(true));
        let has_masks = self.machine.masks(Type { element: self.type_of(load.value), lanes });
        if mask.is_none() && !self.is_speculative {
            return self.read(place, lanes, condition);
        } else if self.analysis.body.is_flat
            && self.shapes[load.position].is_early
            && (self.is_speculative || !has_masks)
        {
            self.require_window(load, offset, lanes.into());
            return self.read(place, lanes, always);
        } else if self.is_speculative {
            return self.gathered_forwards(load, offset, (condition, mask));
        }
        let (result, mask) = (self.new_result(load.array, lanes), mask.expect("without a mask it is sure"));
        let masked = Stmt::MaskedLoad { result, place: place.clone(), mask, offsets: None };
        if has_masks {
            push_under(&self.to.graph, condition, masked, &mut self.block);
            return result;
        }
        let first = self.lane(load.position, 0);
        let (first, whole) = (self.by(Op::Add, first, offset), self.new_result(load.array, lanes));
        let fits = self.fits(load.array, first, lanes.into());
        push_under(
            &self.to.graph,
            condition,
            Self::guarded(fits, vec![Stmt::Load { result: whole, place }], masked),
            &mut self.block,
        );
        self.to.graph.phi(fits, whole, result)
    }

    /// As `gathered`, in the order of memory.
    fn gathered_forwards(&mut self, load: &Access, offset: i64, (condition, _): Predicate) -> Value {
        let gathered = self.gathered(load, (condition, None));
        if offset == 0 { gathered } else { self.add(Node::Reverse(gathered)) }
    }

    /// The vectors that hold a record for each lane, where the load takes one member: its number, how far the last
    /// vector starts early so as to end with the last member that is read, and the vectors.
    pub(super) fn records(&mut self, load: &Access, stride: i64) -> (u8, u8, Vec<Value>) {
        let (own, lanes) = (Sum::of(self.from, load.position), i64::from(self.lanes));
        let offset = |other: &'a Access| {
            let sum = Sum::of(self.from, other.position);
            let offset = sum.constant.wrapping_sub(own.constant);
            (other.array == load.array && sum.terms == own.terms && offset.unsigned_abs() < 1 << 20)
                .then_some((offset, other))
        };
        let mut members: Vec<(i64, &Access)> =
            self.analysis.body.accesses().into_iter().filter(|other| !other.is_store).filter_map(offset).collect();
        members.sort_by_key(|member| member.0);
        let start = members[0].0 + -members[0].0 / stride * stride;
        members.retain(|member| (start..start + stride).contains(&member.0));
        let [(first, lowest), (last, highest)] = [members[0], members[members.len() - 1]];
        let overlap = stride - 1 - (last - first);
        if self.is_speculative || !self.is_reached(lowest) || !self.is_reached(highest) {
            self.require_window(load, first, stride * lanes - overlap);
        }
        let always = self.to.graph.constant(true);
        let window = |k: i64| {
            let place = self.place(lowest, 0, k * lanes - if k == stride - 1 { overlap } else { 0 });
            let known = self.windows.get(&place).copied();
            let loaded = known.unwrap_or_else(|| self.read(place.clone(), self.lanes, always));
            *self.windows.entry(place).or_insert(loaded)
        };
        let windows = (0..stride).map(window).collect();
        if overlap > lanes {
            self.refuse((Verdict::Unprofitable, "its records are longer than its vectors"));
        }
        (-first as u8, overlap as u8, windows)
    }

    /// Every second, third or fourth element: from whole vectors, unless those reach outside the array.
    fn strided(&mut self, load: &Access, stride: i64, (condition, mask): Predicate) -> Value {
        let (lanes, overlap, mut usual) = (i64::from(self.lanes), stride - 1, Vec::new());
        let window = |k: i64| {
            let (result, place) = (
                self.new_result(load.array, self.lanes),
                self.place(load, 0, k * lanes - if k == overlap { overlap } else { 0 }),
            );
            usual.push(Stmt::Load { result, place });
            result
        };
        let windows: Vec<Value> = (0..stride).map(window).collect();
        let picked = self.shuffle(Shuffle::Deinterleave { member: 0, overlap: overlap as u8 }, &windows);
        let Some(mask) = mask else {
            usual.into_iter().for_each(|stmt| push_under(&self.to.graph, condition, stmt, &mut self.block));
            return picked;
        };
        let (first, result, place) =
            (self.lane(load.position, 0), self.new_result(load.array, self.lanes), self.place(load, 0, 0));
        let (fits, offsets) =
            (self.fits(load.array, first, stride * lanes - overlap), Some(self.steps_of(Scalar::I32, stride)));
        push_under(
            &self.to.graph,
            condition,
            Self::guarded(fits, usual, Stmt::MaskedLoad { result, place, mask, offsets }),
            &mut self.block,
        );
        self.to.graph.phi(fits, picked, result)
    }

    /// The type in which one instruction moves these lanes by a mask.
    pub(super) fn movable(&self, element: Scalar) -> Option<Scalar> {
        let wide = if element.bits() < 32 { Scalar::U32 } else { element };
        (element != Scalar::Bool && wide.bits() * u32::from(self.lanes) <= self.machine.vector_bits).then_some(wide)
    }

    fn expanded(&mut self, load: &Access, cursor: usize) -> Option<Value> {
        let Carried::Cursor(steps, _) = &self.analysis.carried[cursor] else { return None };
        let element = self.type_of(load.value);
        let wide = self.movable(element).filter(|_| steps.iter().all(|condition| load.when.contains(condition)))?;
        let (mask, place, always) = (self.mask_of(steps, None)?, self.place(load, 0, 0), self.to.graph.constant(true));
        self.require_window(load, 0, self.lanes.into());
        let packed = self.read(place, self.lanes, always);
        let packed = self.cast(packed, wide);
        let expanded = self.vector_op(VectorOp::Expand, &[packed, mask]);
        Some(self.cast(expanded, element))
    }

    /// Where the subscript stays within a few registers of an array that the loop leaves alone.
    fn looked_up(&mut self, load: &Access) -> Option<Value> {
        let (element, range) = (self.type_of(load.value), self.shapes[load.position].range);
        let (held, in_one) = self.machine.lookup(element).filter(|_| element != Scalar::Bool)?;
        let size = constant_size(&self.analysis.iteration.function, load.array)?;
        let (first, end) = (range.lo.max(0), range.hi.saturating_add(1).min(size.into()));
        let is_written = |other: &Access| other.is_store && other.array == load.array;
        let body = &self.analysis.body;
        if !(1..=MOST_LOOKUPS * i128::from(in_one)).contains(&(end - first))
            || body.accesses().into_iter().chain(&body.later_stores).any(is_written)
        {
            return None;
        }
        let in_register = (self.machine.vector_bits / held.bits()) as u8;
        let length = if end - first <= in_register.into() { in_register } else { in_one };
        let indices = self.vector_as(load.position, Scalar::integer(held.bits(), false));
        let indices = if first == 0 { indices } else { self.by(Op::Sub, indices, first as i64) };
        let mut found = None;
        for start in (first as i64..end as i64).step_by(length.into()) {
            let table = self.table(load.array, start, length, size);
            let table = self.cast(table, held);
            let values = self.vector_op(VectorOp::Lookup, &[table, indices]);
            let signed = self.cast(indices, Scalar::integer(held.bits(), true));
            let is_earlier = self.by(Op::Lt, signed, start - first as i64);
            found = Some(found.map_or(values, |earlier| self.select(is_earlier, earlier, values)));
        }
        Some(self.cast(found?, element))
    }

    /// So many elements, loaded before the loop. Those past the end of the array repeat its last.
    fn table(&mut self, array: ArrayId, start: i64, lanes: u8, size: i64) -> Value {
        let mut read = |position: i64, lanes: u8| {
            let (ty, position) =
                (Type { element: self.to.arrays[array].element, lanes }, self.to.graph.constant(position));
            let (result, place) = (self.to.graph.effect(ty, None), self.at_position(array, position));
            self.before.push(Stmt::Load { result, place });
            result
        };
        if start + i64::from(lanes) <= size {
            return read(start, lanes);
        }
        let mut elements: Vec<Value> = (start..size).map(|position| read(position, 1)).collect();
        elements.resize(lanes.into(), elements[elements.len() - 1]);
        self.add(Node::Pack(elements.into()))
    }

    fn gathered(&mut self, load: &Access, (condition, mask): Predicate) -> Value {
        let (ty, is_sure) =
            (Type { element: self.type_of(load.value), lanes: self.lanes }, mask.is_none() && !self.is_speculative);
        let has_instruction = self.machine.gathers(ty);
        if is_sure && (!has_instruction || load.cell.iter().all(|&index| self.is_light(index))) {
            let places: Vec<Place> = (0..self.lanes).map(|lane| self.place(load, lane, 0)).collect();
            let lanes = places.into_iter().map(|place| self.read(place, 1, condition)).collect();
            return self.add(Node::Pack(lanes));
        }
        // An array of fewer than 2^31 elements needs only the low half of a position that is known to lie in it.
        let (range, size) = (self.shapes[load.position].range, self.size(load.array));
        let is_narrow = self.shapes[load.position].source_bits <= 32
            && (range.fits(Scalar::I32) || range.fits(Scalar::U32) || !self.is_speculative);
        let [signed, unsigned] = [true, false].map(|sign| Scalar::integer(if is_narrow { 32 } else { 64 }, sign));
        let limits =
            [self.by(Op::Gt, size, 0), self.by(Op::Le, size, if is_narrow { i32::MAX.into() } else { i64::MAX })];
        self.conditions.extend(limits);
        let (positions, size) = (self.vector_as(load.position, unsigned), self.cast(size, unsigned));
        let size = self.splat(size);
        let is_inside = self.op(Op::Lt, &[positions, size]);
        let (positions, zero) = (self.cast(positions, signed), self.to.graph.constant(0i64));
        if has_instruction {
            let mask = if self.is_speculative {
                self.both(mask, is_inside)
            } else {
                mask.unwrap_or_else(|| self.filled(true))
            };
            let (result, place) = (self.new_result(load.array, self.lanes), self.at_position(load.array, zero));
            push_under(
                &self.to.graph,
                condition,
                Stmt::MaskedLoad { result, place, mask, offsets: Some(positions) },
                &mut self.block,
            );
            return result;
        }
        let (zeros, always) = (self.to.graph.zero(self.to.graph.ty(positions)), self.to.graph.constant(true));
        let positions = self.select(is_inside, positions, zeros);
        let read = |lane: u8| {
            let position = self.add(Node::Lane(lane, positions));
            let position = self.cast(position, unsigned);
            let position = self.cast(position, Scalar::I64);
            let place = self.at_position(load.array, position);
            self.read(place, 1, always)
        };
        let lanes = (0..ty.lanes).map(read).collect();
        self.add(Node::Pack(lanes))
    }
}
