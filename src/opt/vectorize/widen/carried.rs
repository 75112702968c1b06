//! Takes the carried values into the first group, from each group to the next, and out of the last.

use rustc_hash::FxHashMap;

use super::Widener;
use crate::base::semantics::Scalar::{self, I16, I32, I64, U8, U64};
use crate::base::semantics::{Constant, Op, Shuffle, VectorOp};
use crate::ir::peg::{Node, Value};
use crate::opt::vectorize::carried::{Carried, Fold, Record, counted_conditions};
use crate::opt::vectorize::shapes::Shape;
use crate::opt::vectors::{fold_lanes, halves, identity};

/// How a sum gets its terms.
enum Summing {
    /// A scalar counts the lanes in which these hold.
    Count(Vec<(Value, bool)>),
    /// `VectorOp::Distance` or `VectorOp::Dot` of two values. Without the second it adds up the first.
    Pairs(VectorOp, Value, Option<Value>),
    Plain,
}

impl Widener<'_> {
    fn first_value(&mut self, k: usize) -> Value {
        let iteration = &self.analysis.iteration;
        self.to.graph.param((iteration.inputs.len() + k) as u32, self.from.ty(iteration.carried[k]))
    }

    fn next_of(&self, k: usize) -> Value {
        self.analysis.iteration.function.results[k]
    }

    /// A value that only counts, as it is after so many iterations.
    pub(super) fn in_iteration(&mut self, value: Value, number: Value) -> Value {
        let mut known = FxHashMap::default();
        for (k, kind) in self.analysis.carried.iter().enumerate() {
            if let Carried::Induction(step) = *kind {
                let first = self.first_value(k);
                let number = self.cast(number, self.element(first));
                let grown = self.by(Op::Mul, number, step);
                known.insert(self.analysis.iteration.carried[k], self.op(Op::Add, &[first, grown]));
            }
        }
        self.evaluate(value, &mut known)
    }

    /// `done` counts the iterations before the group.
    pub(super) fn open_carried(&mut self, done: Value) {
        for (k, kind) in self.analysis.carried.iter().enumerate() {
            let (carried, first) = (self.analysis.iteration.carried[k], self.first_value(k));
            let inits = match kind {
                Carried::Induction(_) => {
                    let now = self.in_iteration(carried, done);
                    self.scalars.insert((carried, 0), now);
                    Vec::new()
                }
                Carried::Fixed | Carried::Companion => Vec::new(),
                Carried::Serial { .. } | Carried::Cursor(..) => vec![first],
                Carried::Previous | Carried::Scan(_) => vec![self.splat(first)],
                Carried::Affine => {
                    let mut lanes = vec![first];
                    (1..usize::from(self.lanes)).for_each(|lane| lanes.push(self.step_from(k, lanes[lane - 1])));
                    vec![self.add(Node::Pack(lanes.into()))]
                }
                Carried::Reduction(fold) => {
                    let (element, lanes) = match self.summing(fold) {
                        Summing::Count(_) => (I64, 1),
                        Summing::Pairs(VectorOp::Distance, ..) => (U64, self.lanes / 8),
                        Summing::Pairs(..) => (self.element(first), self.lanes / 2),
                        Summing::Plain => (self.element(first), self.lanes),
                    };
                    let nothing = self.to.graph.constant(identity(fold.op, element));
                    vec![if lanes > 1 { self.add(Node::Splat(lanes, nothing)) } else { nothing }]
                }
                Carried::Record(record) => {
                    let firsts: Vec<Value> =
                        self.kept(record).into_iter().map(|member| self.first_value(member.0)).collect();
                    let never = self.to.graph.constant(Constant::integer(self.stamp_type(record), -1));
                    firsts.into_iter().chain([never]).map(|first| self.splat(first)).collect()
                }
            };
            let thetas: Vec<Value> =
                inits.into_iter().map(|init| self.to.graph.open_theta(self.groups, init)).collect();
            if matches!(kind, Carried::Serial { .. } | Carried::Cursor(..)) && self.analysis.body.ahead.is_none() {
                self.scalars.insert((carried, 0), thetas[0]);
            }
            self.thetas.push(thetas);
        }
    }

    /// The next value of an affine recurrence.
    fn step_from(&mut self, k: usize, value: Value) -> Value {
        self.evaluate(self.next_of(k), &mut [(self.analysis.iteration.carried[k], value)].into_iter().collect())
    }

    /// The lanes of `after`, each moved up by `distance`, behind the last of `before`.
    fn slide(&mut self, before: Value, after: Value, distance: u8) -> Value {
        self.shuffle(Shuffle::Slice { first: self.lanes - distance, lanes: self.lanes }, &[before, after])
    }

    /// What each lane starts with.
    pub(super) fn carried_vector(&mut self, carried: Value) -> Value {
        let k = self.number_of(carried);
        match &self.analysis.carried[k] {
            Carried::Affine => self.thetas[k][0],
            Carried::Previous | Carried::Scan(_) => {
                let nexts = self.vector(self.next_of(k));
                self.slide(self.thetas[k][0], nexts, 1)
            }
            Carried::Cursor(_, fold) => {
                let terms = self.vector_as(fold.term, I32);
                let (sums, _) = self.prefixes(Some(Op::Add), terms, None);
                let before = self.op(Op::Sub, &[sums, terms]);
                let pair = [self.splat(self.thetas[k][0]), self.cast(before, I64)];
                self.op(Op::Add, &pair)
            }
            _ => self.missing(self.type_of(carried), self.lanes),
        }
    }

    /// Folds into each lane all before it, by doubling distances (Hillis and Steele, 1986), as far as `keeps` lets it.
    /// Also gives the lanes that are kept all the way back.
    fn prefixes(&mut self, op: Option<Op>, mut terms: Value, mut keeps: Option<Value>) -> (Value, Option<Value>) {
        let element = self.element(terms);
        let (nothing, all) = (
            self.filled(identity(op, element)),
            self.filled(Constant::integer(Scalar::integer(element.bits(), true), -1)),
        );
        for distance in (0..self.lanes.ilog2()).map(|step| 1 << step) {
            let earlier = self.slide(nothing, terms, distance);
            terms = self.fold_in(op, earlier, terms, keeps);
            keeps = keeps.map(|keeps| {
                let earlier = self.slide(all, keeps, distance);
                self.op(Op::And, &[keeps, earlier])
            });
        }
        (terms, keeps)
    }

    /// `keeps` has lanes of -1 and 0.
    fn fold_in(&mut self, op: Option<Op>, earlier: Value, terms: Value, keeps: Option<Value>) -> Value {
        let folded = op.map_or(earlier, |op| self.op(op, &[earlier, terms]));
        let Some(keeps) = keeps else { return folded };
        let mask = self.by(Op::Lt, keeps, 0);
        self.select(mask, folded, terms)
    }

    /// The next value of a scan in each lane.
    pub(super) fn scanned(&mut self, k: usize) -> Value {
        let Carried::Scan(Fold { op, term, keeps }) = self.analysis.carried[k] else { unreachable!("it is a scan") };
        let (terms, so_far) = (self.vector(term), self.thetas[k][0]);
        let keeps = (self.from.truth(keeps) != Some(true)).then(|| {
            let mask = self.vector(keeps);
            let ones = self.cast(mask, Scalar::integer(self.type_of(term).bits(), true));
            self.op(Op::Neg, &[ones])
        });
        let (own, kept) = self.prefixes(op, terms, keeps);
        // The next group's start waits only for the last fold, and for no shuffle.
        let last = Shuffle::Repeat(self.lanes - 1);
        let (total, all_kept) = (self.shuffle(last, &[own]), kept.map(|kept| self.shuffle(last, &[kept])));
        let next = self.fold_in(op, so_far, total, all_kept);
        self.nexts.insert(k, vec![next]);
        self.fold_in(op, so_far, own, kept)
    }

    fn summing(&self, fold: &Fold) -> Summing {
        let (term, ty) = (fold.term, self.type_of(fold.term));
        if fold.op != Some(Op::Add)
            || !ty.is_integer()
            || !self.analysis.body.is_flat
            || self.shapes[term].shape != Shape::Varying
        {
            return Summing::Plain;
        }
        let lie_in = |pair: &[Value; 2], narrow: Scalar| pair.iter().all(|&value| self.lies_in(value, narrow));
        let is_dot = |_: &[Value; 2]| {
            self.lanes >= 4
                && (ty.bits() == 32 || ty.bits() == 64 && 2 * self.shapes[term].range.magnitude() <= i32::MAX.into())
        };
        let has_distances = self.lanes >= 16 && ty.bits() > 8;
        if let Some(when) = counted_conditions(self.from, term).filter(|_| self.machine.is_wide()) {
            Summing::Count(when)
        } else if let Some([a, b]) = self.distance(term).filter(|pair| has_distances && lie_in(pair, U8)) {
            Summing::Pairs(VectorOp::Distance, a, Some(b))
        } else if has_distances && self.lies_in(term, U8) {
            Summing::Pairs(VectorOp::Distance, term, None)
        } else if let Some([a, b]) = self.operands_of(term, Op::Mul).filter(|pair| is_dot(pair) && lie_in(pair, I16)) {
            Summing::Pairs(VectorOp::Dot, a, Some(b))
        } else if is_dot(&[term; 2]) && self.lies_in(term, I16) {
            Summing::Pairs(VectorOp::Dot, term, None)
        } else {
            Summing::Plain
        }
    }

    fn reduce(&mut self, fold: &Fold, partial: Value, mask: Option<Value>) -> Value {
        let terms = match self.summing(fold) {
            Summing::Count(when) => {
                let counted = self.mask_of(&when, mask).expect("a term that varies has a condition");
                self.count_lanes(counted)
            }
            Summing::Pairs(op, a, b) => {
                let (ty, alone) = if op == VectorOp::Dot { (I16, 1) } else { (U8, 0) };
                let mut pair = [
                    self.vector_as(a, ty),
                    b.map_or(self.filled(Constant::integer(ty, alone)), |b| self.vector_as(b, ty)),
                ];
                if let Some(mask) = mask {
                    let zeros = self.filled(Constant::zero(ty));
                    pair = pair.map(|operand| self.select(mask, operand, zeros));
                }
                let sums = self.vector_op(op, &pair);
                self.cast(sums, self.element(partial))
            }
            Summing::Plain => {
                let terms = self.vector(fold.term);
                let next = fold.op.map_or(partial, |op| self.op(op, &[partial, terms]));
                return mask.map_or(next, |mask| self.select(mask, next, partial));
            }
        };
        self.op(Op::Add, &[partial, terms])
    }

    /// The members of a record that need vectors: the others follow from the number of the iteration.
    fn kept(&self, record: &Record) -> Vec<(usize, Value)> {
        let is_kept = |&(place, &(_, value)): &(usize, &(usize, Value))| {
            place == 0 && record.order.is_some()
                || !self.shapes[value].is_early
                || self.shapes[value].shape == Shape::Varying
        };
        record.members.iter().enumerate().filter(is_kept).map(|(_, &member)| member).collect()
    }

    /// As wide as the compared values where it can be, so that one mask serves both.
    fn stamp_type(&self, record: &Record) -> Scalar {
        if record.order.is_some() && self.type_of(record.members[0].1).bits() == 64 { I64 } else { I32 }
    }

    /// Whether `rival` beats `holder`.
    fn beats(&mut self, (op, is_greatest): (Op, bool), rival: Value, holder: Value) -> Value {
        self.op(op, &if is_greatest { [holder, rival] } else { [rival, holder] })
    }

    fn note_record(&mut self, k: usize, record: &Record, done: Value, mask: Option<Value>) -> Vec<Value> {
        let (thetas, mut values) = (self.thetas[k].clone(), Vec::new());
        self.kept(record).into_iter().for_each(|member| values.push(self.vector(member.1)));
        // Each lane notes only the group. Its own number is added at the end.
        let group = self.cast(done, self.stamp_type(record));
        values.push(self.splat(group));
        let mut is_set = self.mask_of(&record.when, mask);
        if let Some(order) = record.order {
            let beats = self.beats(order, values[0], thetas[0]);
            is_set = Some(self.both(is_set, beats));
        }
        values
            .into_iter()
            .zip(thetas)
            .map(|(value, theta)| is_set.map_or(value, |is_set| self.select(is_set, value, theta)))
            .collect()
    }

    /// `mask` has the `active` first lanes.
    pub(super) fn close_carried(&mut self, done: Value, mask: Option<Value>, active: Option<Value>) {
        for (k, kind) in self.analysis.carried.iter().enumerate() {
            let Some(&theta) = self.thetas[k].first() else { continue };
            let nexts = match kind {
                _ if self.analysis.body.ahead.is_some() => self.nexts[&k].clone(),
                Carried::Previous => vec![self.vector(self.next_of(k))],
                Carried::Affine => vec![self.leap(k)],
                Carried::Reduction(fold) => vec![self.reduce(fold, theta, mask)],
                Carried::Record(record) => self.note_record(k, record, done, mask),
                Carried::Scan(_) => {
                    self.vector(self.next_of(k));
                    self.nexts.get(&k).cloned().unwrap_or_default()
                }
                Carried::Cursor(when, _) => {
                    let steps = self.mask_of(when, None).unwrap_or_else(|| self.filled(true));
                    let count = self.count_lanes(steps);
                    vec![self.op(Op::Add, &[theta, count])]
                }
                _ => vec![(0..self.lanes).fold(theta, |so_far, lane| {
                    let next = self.lane(self.next_of(k), lane);
                    let is_active = active.map(|active| self.by(Op::Gt, active, lane.into()));
                    is_active.map_or(next, |is_active| self.to.graph.phi(is_active, next, so_far))
                })],
            };
            self.thetas[k].iter().zip(nexts).for_each(|(&theta, next)| self.to.graph.close_theta(theta, next));
        }
        for place in 0..self.passed_on.len() {
            let (theta, stored) = self.passed_on[place];
            let next = self.vector(stored);
            self.to.graph.close_theta(theta, next);
        }
    }

    /// Each lane of an affine recurrence, as many steps later as there are lanes.
    fn leap(&mut self, k: usize) -> Value {
        let ty = self.type_of(self.next_of(k));
        let [mut offset, at_one] = [0, 1].map(|number| {
            let start = self.to.graph.constant(Constant::integer(ty, number));
            self.step_from(k, start)
        });
        let mut factor = self.op(Op::Sub, &[at_one, offset]);
        for _ in 0..self.lanes.ilog2() {
            let scaled = self.op(Op::Mul, &[factor, offset]);
            (offset, factor) = (self.op(Op::Add, &[scaled, offset]), self.op(Op::Mul, &[factor, factor]));
        }
        let [factor, offset] = [factor, offset].map(|scalar| self.splat(scalar));
        let scaled = self.op(Op::Mul, &[self.thetas[k][0], factor]);
        self.op(Op::Add, &[scaled, offset])
    }

    /// The carried values after `total` iterations, where the loop has ended by `exit`.
    pub(super) fn finish_carried(&mut self, total: Value, exit: Value) -> Vec<Value> {
        let mut results: Vec<Value> = (0..self.thetas.len()).map(|k| self.first_value(k)).collect();
        for (k, kind) in self.analysis.carried.iter().enumerate() {
            let last: Vec<Value> =
                self.thetas[k].iter().map(|&theta| self.to.graph.eval(self.groups, theta, exit)).collect();
            results[k] = match kind {
                Carried::Fixed | Carried::Companion => continue,
                Carried::Induction(_) => self.in_iteration(self.analysis.iteration.carried[k], total),
                Carried::Serial { .. } | Carried::Cursor(..) => last[0],
                Carried::Affine => self.add(Node::Lane(0, last[0])),
                Carried::Previous | Carried::Scan(_) => self.add(Node::Lane(self.lanes - 1, last[0])),
                Carried::Reduction(Fold { op, .. }) => {
                    let Some(op) = *op else { continue };
                    let folded = fold_lanes(&mut self.to.graph, op, last[0]);
                    let folded = self.cast(folded, self.element(results[k]));
                    self.op(op, &[results[k], folded])
                }
                Carried::Record(record) => {
                    self.settle_record(record, last, &mut results);
                    continue;
                }
            };
        }
        results
    }

    /// The lanes play a tournament, in which a tie goes as it would have in the source's order. `last` ends with the stamps.
    fn settle_record(&mut self, record: &Record, mut last: Vec<Value>, results: &mut [Value]) {
        let (stamp, numbers) = (last.len() - 1, self.steps_of(self.stamp_type(record), 1));
        last[stamp] = self.op(Op::Or, &[last[stamp], numbers]);
        while let Some(pairs) =
            last.iter().map(|&vector| halves(&mut self.to.graph, vector)).collect::<Option<Vec<_>>>()
        {
            let [low, high] = pairs[stamp];
            let first_wins = matches!(record.order, Some((Op::Lt, _)));
            let mut wins = self.op(Op::Lt, &if first_wins { [high, low] } else { [low, high] });
            if let Some((_, is_greatest)) = record.order {
                let (is_tie, is_better) =
                    (self.op(Op::Eq, &pairs[0]), self.beats((Op::Lt, is_greatest), pairs[0][1], pairs[0][0]));
                let by_order = self.op(Op::And, &[is_tie, wins]);
                wins = self.op(Op::Or, &[is_better, by_order]);
            }
            last = pairs.into_iter().map(|[low, high]| self.select(wins, high, low)).collect();
        }
        let (kept, is_set, number) = (self.kept(record), self.by(Op::Ge, last[stamp], 0), self.cast(last[stamp], I64));
        for &(member, value) in &record.members {
            results[member] = match kept.iter().position(|kept| kept.0 == member) {
                Some(place) => last[place],
                None => {
                    let value = self.in_iteration(value, number);
                    self.to.graph.phi(is_set, value, results[member])
                }
            };
        }
    }
}
