//! The ways to store a vector: whole, under a mask, as records or some of their members, by a cursor, or lane by lane.

use rustc_hash::{FxHashMap, FxHashSet};

use super::loads::{MOST_MEMBERS, Predicate};
use super::values::SKIPPED_WORK;
use super::{Widener, push_under};
use crate::base::semantics::{Constant, Op, Scalar, Shuffle, Type, VectorOp};
use crate::config::remark::Verdict;
use crate::ir::peg::{Block, Node, Place, Stmt, Sum, Value};
use crate::opt::vectorize::body::Access;
use crate::opt::vectorize::carried::Carried;
use crate::opt::vectorize::shapes::{Course, Shape, UNIFORM};
use crate::opt::vectors::lanewise;

/// For the members of records, the vectors in which they stand as they do in memory. `None` where that takes shuffles.
type Packed = FxHashMap<Vec<Value>, Option<Vec<Value>>>;

impl<'a> Widener<'a> {
    pub(super) fn flat_stores(&mut self) {
        self.analysis.dependences.tests.iter().for_each(|pair| self.require_apart(pair));
        let accesses = self.analysis.body.accesses();
        let stores: Vec<&Access> = self.analysis.dependences.store_order.iter().map(|&place| accesses[place]).collect();
        let mut done = FxHashSet::default();
        for &store in &stores {
            let mut alike: Vec<&Access> = stores.iter().copied().filter(|other| other.array == store.array).collect();
            alike.sort_by_key(|other| Sum::of(self.from, other.position).constant);
            let made = match (self.are_records(&alike), self.record_length(&alike)) {
                (false, None) => self.store(store, self.active),
                _ if !done.insert(store.array) => continue,
                (false, Some(length)) => self.store_members(&alike, length),
                (true, _) => self.store_records(&alike),
            };
            self.deferred.extend(made);
        }
    }

    fn require_apart(&mut self, pair: &[Access; 2]) {
        let courses = pair
            .each_ref()
            .map(|access| self.shapes.course(self.from, access.position).expect("a test has both courses"));
        let firsts = pair.each_ref().map(|access| self.lane(access.position, 0));
        let reaches = courses.map(|course| course.stride() * (i64::from(self.lanes) - 1));
        let gap = self.op(Op::Sub, &[firsts[1], firsts[0]]);
        // The two meet only where the gap between their first lanes lies from `least` to `greatest`.
        let (mut least, mut greatest) = (reaches[0].min(0) - reaches[1].max(0), reaches[0].max(0) - reaches[1].min(0));
        if let (false, Course::Steady(ahead), behind) = (pair[0].is_store, courses[0], courses[1].stride()) {
            // A store that follows the load through memory, and no faster, never gets in its way.
            least = if (0..=ahead).contains(&behind) && ahead > 0 { 1 } else { least };
            greatest = if (ahead..=0).contains(&behind) && ahead < 0 { -1 } else { greatest };
        }
        let from_least = self.by(Op::Sub, gap, least);
        let from_least = self.cast(from_least, Scalar::U64);
        let are_apart = self.by(Op::Gt, from_least, greatest - least);
        self.conditions.push(are_apart);
        self.resumes = true;
    }

    /// Whether these accesses, in this order, take all members of one record in each iteration.
    fn are_records(&self, members: &[&Access]) -> bool {
        let (first, count) = (Sum::of(self.from, members[0].position), members.len() as i64);
        let follows = |(place, member): (i64, &&Access)| {
            let wanted = Sum { constant: first.constant.wrapping_add(place), ..first.clone() };
            member.array == members[0].array
                && member.when.is_empty()
                && member.forwarded.is_none()
                && Sum::of(self.from, member.position) == wanted
        };
        (2..=MOST_MEMBERS).contains(&count)
            && self.shapes.course(self.from, members[0].position) == Some(Course::Steady(count))
            && (0..).zip(members).all(follows)
    }

    fn store_records(&mut self, stores: &[&Access]) -> Block {
        let members: Vec<Value> = stores.iter().map(|store| store.value).collect();
        let mut done = Packed::default();
        let packed = self.packed(&members, &mut done);
        let is_spread = |members: &&Vec<Value>| {
            members.iter().all(|&member| member == members[0] && self.shapes[member].shape != UNIFORM)
        };
        let parts =
            packed.filter(|_| done.keys().filter(is_spread).count() <= 1).unwrap_or_else(|| self.interleaved(&members));
        let store = |(k, value)| Stmt::Store { place: self.place(stores[0], 0, k * i64::from(self.lanes)), value };
        (0i64..).zip(parts).map(store).collect()
    }

    /// Where these stores, in this order, take some members of one record, and a mask can leave out the others.
    fn record_length(&self, stores: &[&Access]) -> Option<i64> {
        let Course::Steady(length @ 2..=MOST_MEMBERS) = self.shapes.course(self.from, stores[0].position)? else {
            return None;
        };
        let sums: Vec<Sum> = stores.iter().map(|store| Sum::of(self.from, store.position)).collect();
        let span = sums[sums.len() - 1].constant.checked_sub(sums[0].constant)?;
        let are_members =
            sums.windows(2).all(|pair| pair[0].terms == pair[1].terms && pair[0].constant < pair[1].constant);
        let ty = Type { element: self.type_of(stores[0].value), lanes: self.lanes };
        // Past four members to each store, a store for each lane is quicker.
        let is_dense = length <= 4 * stores.len() as i64 && length < self.lanes.into();
        (span < length && are_members && is_dense && ty.element != Scalar::Bool && self.machine.masks(ty))
            .then_some(length)
    }

    /// The records are taken to end with the last member, so that no load of the next group lies under these stores.
    fn store_members(&mut self, stores: &[&Access], length: i64) -> Block {
        let (last, ty) = (stores[stores.len() - 1], Scalar::integer(self.type_of(stores[0].value).bits(), true));
        let [none, all] = [0, -1].map(|number| self.filled(Constant::integer(ty, number)));
        let (mut members, mut truths) = (vec![last.value; length as usize], vec![none; length as usize]);
        for store in stores {
            let back = Sum::of(self.from, last.position).constant - Sum::of(self.from, store.position).constant;
            let member = (length - 1 - back) as usize;
            members[member] = store.value;
            truths[member] = self.mask_of(&store.when, None).map_or(all, |mask| self.select(mask, all, none));
        }
        let parts = self.interleaved(&members);
        let store = |(part, value): (u8, Value)| {
            let truths = self.shuffle(Shuffle::Interleave { part }, &truths);
            let place = self.place(last, 0, 1 - length + i64::from(part) * i64::from(self.lanes));
            Stmt::MaskedStore { place, value, mask: self.by(Op::Lt, truths, 0) }
        };
        (0..).zip(parts).map(store).collect()
    }

    fn interleaved(&mut self, members: &[Value]) -> Vec<Value> {
        let vectors: Vec<Value> = members.iter().map(|&member| self.vector(member)).collect();
        (0..members.len() as u8).map(|part| self.shuffle(Shuffle::Interleave { part }, &vectors)).collect()
    }

    /// Like statements for the members of a record are one statement on the records as they lie (Larsen and
    /// Amarasinghe, 2000).
    fn packed(&mut self, members: &[Value], done: &mut Packed) -> Option<Vec<Value>> {
        if let Some(known) = done.get(members) {
            return known.clone();
        }
        let (from, count, lanes) = (self.from, members.len(), usize::from(self.lanes));
        let loads: Option<Vec<&'a Access>> = members.iter().map(|member| self.loads.get(member).copied()).collect();
        let is_like = |member: &Value| match (from.node(*member), from.node(members[0])) {
            _ if self.is_leaf(*member) => false,
            (Node::Op(op, operands), Node::Op(first, its)) => op == first && from.ty(operands[0]) == from.ty(its[0]),
            (node, first) => matches!((node, first), (Node::Phi(_), Node::Phi(_))),
        };
        let parts = if members.iter().all(|&member| self.shapes[member].shape == UNIFORM) {
            let scalars: Vec<Value> = members.iter().map(|&member| self.lane(member, 0)).collect();
            let are_equal = scalars.iter().all(|&scalar| scalar == scalars[0]);
            let part = |part: usize| match are_equal {
                true => self.splat(scalars[0]),
                false => self.add(Node::Pack((0..lanes).map(|lane| scalars[(part * lanes + lane) % count]).collect())),
            };
            Some((0..count).map(part).collect())
        } else if members.iter().all(|&member| member == members[0]) {
            Some(self.interleaved(members))
        } else if let Some(loads) = loads.filter(|loads| self.are_records(loads)) {
            Some(self.records(loads[0], count as i64))
                .filter(|records| (records.0, records.1) == (0, 0))
                .map(|records| records.2)
        } else if members.iter().all(is_like) {
            let operand = |k: usize| {
                self.packed(&members.iter().map(|&member| from.node(member).operands()[k]).collect::<Vec<_>>(), done)
            };
            let operands: Option<Vec<Vec<Value>>> = (0..from.node(members[0]).operands().len()).map(operand).collect();
            let part = |operands: &[Vec<Value>], part: usize, this: &mut Self| {
                let mut node = from.node(members[0]).clone();
                node.operands_mut().iter_mut().zip(operands).for_each(|(operand, parts)| *operand = parts[part]);
                lanewise(&mut this.to.graph, node)
            };
            operands.map(|operands| (0..count).map(|number| part(&operands, number, self)).collect())
        } else {
            None
        };
        done.entry(members.into()).or_insert(parts).clone()
    }

    /// The statements that store the lanes of `outer` in which the access runs.
    pub(super) fn store(&mut self, store: &Access, outer: Option<Value>) -> Block {
        let (mut condition, mask) = self.predicate(&store.when, outer);
        if let Some(mask) = mask.filter(|_| mask != outer && self.shapes[store.value].own_work >= SKIPPED_WORK) {
            let is_needed = self.add(Node::Any(mask));
            condition = self.op(Op::And, &[condition, is_needed]);
        }
        let shape = self.shapes[store.position].shape;
        let made = match (shape, self.shapes.course(self.from, store.position)) {
            _ if self.analysis.iteration.is_private(store.array) => {
                if shape != UNIFORM {
                    self.refuse((
                        Verdict::Unsupported,
                        "its lanes would index an array of their own in different ways",
                    ));
                }
                let (place, value, position) =
                    (self.place(store, 0, 0), self.vector(store.value), self.lane(store.position, 0));
                if mask != outer {
                    let fits = self.fits(store.array, position, 1);
                    condition = self.op(Op::And, &[condition, fits]);
                }
                self.blended(place, value, mask)
            }
            (Shape::Linear(1), _) => {
                let value = self.vector(store.value);
                self.store_neighbours(store, 0, value, mask)
            }
            (Shape::Linear(-1), _) => {
                let value = self.vector(store.value);
                let (value, mask) = (self.add(Node::Reverse(value)), mask.map(|mask| self.add(Node::Reverse(mask))));
                self.store_neighbours(store, 1 - i64::from(self.lanes), value, mask)
            }
            (_, Some(Course::Cursor(k))) if let Some(compressed) = self.compressed(store, k) => {
                return vec![compressed];
            }
            _ => return self.scattered(store, (condition, mask)),
        };
        let mut out = Block::new();
        made.into_iter().for_each(|stmt| push_under(&self.to.graph, condition, stmt, &mut out));
        out
    }

    /// Writes back what the lanes outside the mask hold.
    fn blended(&mut self, place: Place, value: Value, mask: Option<Value>) -> Block {
        let Some(mask) = mask else { return vec![Stmt::Store { place, value }] };
        let result = self.new_result(place.array, self.lanes);
        vec![
            Stmt::Load { result, place: place.clone() },
            Stmt::Store { place, value: self.select(mask, value, result) },
        ]
    }

    fn store_neighbours(&mut self, store: &Access, offset: i64, value: Value, mask: Option<Value>) -> Block {
        let place = self.place(store, 0, offset);
        let Some(some) = mask else { return self.blended(place, value, None) };
        let masked = Stmt::MaskedStore { place: place.clone(), value, mask: some };
        if self.is_shared || self.machine.vector_bits == 512 && self.machine.masks(self.to.graph.ty(value)) {
            return vec![masked];
        }
        let blended = self.blended(place, value, mask);
        if self.is_reached(store) {
            return blended;
        } else if self.analysis.body.is_flat && self.shapes[store.position].is_early {
            self.require_window(store, offset, self.lanes.into());
            return blended;
        }
        let first = self.lane(store.position, 0);
        let first = self.by(Op::Add, first, offset);
        vec![Self::guarded(self.fits(store.array, first, self.lanes.into()), blended, masked)]
    }

    /// A store that does not ask whether the cursor steps also leaves the last lane's value behind it.
    fn compressed(&mut self, store: &Access, cursor: usize) -> Option<Stmt> {
        let Carried::Cursor(steps, _) = &self.analysis.carried[cursor] else { return None };
        let is_alike =
            steps.iter().all(|step| store.when.contains(step)) && store.when.iter().all(|step| steps.contains(step));
        let element = self.type_of(store.value);
        let wide = self.movable(element).filter(|_| is_alike || store.when.is_empty())?;
        let mut mask = self.mask_of(steps, None)?;
        if !is_alike {
            let numbers = self.steps_of(Scalar::I32, 1);
            let is_last = self.by(Op::Eq, numbers, i64::from(self.lanes) - 1);
            mask = self.op(Op::Or, &[mask, is_last]);
        }
        let (value, count) = (self.vector_as(store.value, wide), self.count_lanes(mask));
        let value = self.vector_op(VectorOp::Compress, &[value, mask]);
        Some(Stmt::MaskedStore {
            place: self.place(store, 0, 0),
            value: self.cast(value, element),
            mask: self.first_lanes(count),
        })
    }

    fn scattered(&mut self, store: &Access, (condition, mask): Predicate) -> Block {
        let (bits, mut out) = (mask.map(|mask| self.vector_op(VectorOp::Bits, &[mask])), Block::new());
        for lane in 0..self.lanes {
            let bit = bits.map(|bits| self.by(Op::And, bits, 1i64.wrapping_shl(lane.into())));
            let is_set = bit.map(|bit| self.by(Op::Ne, bit, 0));
            let (runs, stmt) = (
                self.both(is_set, condition),
                Stmt::Store { place: self.place(store, lane, 0), value: self.lane(store.value, lane) },
            );
            push_under(&self.to.graph, runs, stmt, &mut out);
        }
        out
    }
}
