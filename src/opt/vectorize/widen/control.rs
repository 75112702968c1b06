//! Checks, and the loops inside.

use super::{Widener, push_under};
use crate::base::semantics::{Constant, Op, Scalar, Type};
use crate::config::effort;
use crate::config::remark::Verdict;
use crate::ir::peg::{
    Array, ArrayId, At, Block, Copier, If, Loop, LoopId, Node, Place, Range, Stmt, Storage, Value, walk,
};
use crate::opt::vectorize::body::{Access, Inner, Step, accesses, constant_size, has_step};
use crate::opt::vectorize::carried::Carried;
use crate::opt::vectorize::iteration::{Condition, conjunction, conjuncts};
use crate::opt::vectorize::shapes::{Course, Shape, UNIFORM};

const TINY_TRIPS_AHEAD: i64 = 5;

fn is_check(step: &Step) -> bool {
    matches!(step, Step::Check { .. })
}

fn is_loop(step: &Step) -> bool {
    matches!(step, Step::Loop(_))
}

impl<'a> Widener<'a> {
    /// The lanes that fail a check, where the group must look at data to know them.
    pub(super) fn flat_checks(&mut self) -> Option<Value> {
        let mut open = Vec::new();
        for step in &self.analysis.body.steps {
            if let Step::Check { when, holds } = step
                && !self.is_checked_early(when, *holds)
            {
                open.push([when, &[(holds.0, !holds.1)][..]].concat());
            }
        }
        self.is_speculative = !open.is_empty();
        let failures: Vec<Value> = open.iter().filter_map(|failing| self.mask_of(failing, None)).collect();
        // Whatever is loaded later, is loaded by a group that has passed.
        self.is_speculative = false;
        failures.into_iter().reduce(|first, second| self.op(Op::Or, &[first, second]))
    }

    /// A comparison of counters holds in all lanes where it does in the first and the last, and nothing wraps in between.
    fn is_checked_early(&mut self, when: &[Condition], (holds, truth): Condition) -> bool {
        let mut conditions = Vec::new();
        if self.shapes.course(self.from, holds) == Some(Course::Steady(0)) {
            conditions.push((self.lane(holds, 0), truth));
        } else {
            let Node::Op(op @ (Op::Lt | Op::Le | Op::Eq | Op::Ne), pair) = self.from.node(holds) else { return false };
            let [Some(left), Some(right)] = [pair[0], pair[1]].map(|side| self.shapes.course(self.from, side)) else {
                return false;
            };
            let (ty, is_order) = (self.type_of(pair[0]), matches!(op, Op::Lt | Op::Le));
            let is_one_sided = [left, right].contains(&Course::Steady(0));
            let are_steady = [left, right].iter().all(|course| matches!(course, Course::Steady(_)));
            let may_lap = [left, right].iter().any(|course| i128::from(course.stride()).abs() * 128 > ty.limits().1);
            if !ty.is_integer()
                || may_lap
                || !(is_one_sided || is_order && are_steady)
                || !is_order && truth == (*op == Op::Eq)
            {
                return false;
            }
            let mut ends = [(pair[0], left), (pair[1], right)].map(|(side, course)| {
                let first = self.lane(side, 0);
                let last = self.by(Op::Add, first, course.stride() * (i64::from(self.lanes) - 1));
                conditions
                    .push((self.op(Op::Le, &if course.stride() < 0 { [last, first] } else { [first, last] }), true));
                [first, last]
            });
            if is_order {
                conditions.extend([0, 1].map(|end| (self.op(*op, &[ends[0][end], ends[1][end]]), truth)));
            } else {
                // They differ throughout where the same one is less at both ends.
                let mut is_less = || {
                    ends.reverse();
                    let both = [0, 1].map(|end| self.op(Op::Lt, &[ends[0][end], ends[1][end]]));
                    self.op(Op::And, &both)
                };
                let either = [is_less(), is_less()];
                conditions.push((self.op(Op::Or, &either), true));
            }
        }
        self.resumes |= !when.is_empty();
        self.conditions.push(conjunction(&mut self.to.graph, &conditions));
        true
    }

    /// Runs the steps of a body that is not flat, in the lanes of `mask`, of which there is at least one. Gives whether
    /// no check has failed. After a failure nothing more runs.
    pub(super) fn steps(&mut self, steps: &'a [Step], mask: Option<Value>) -> Value {
        let is_top = self.level == Some(self.groups);
        for (place, step) in steps.iter().enumerate() {
            let rest = &steps[place + 1..];
            let passes = match step {
                Step::Access(store) if store.is_store => {
                    let is_seen = |other: &&Access| other.array == store.array;
                    let (in_loops, later): (Vec<&Step>, Vec<_>) = rest.iter().partition(|step| is_loop(step));
                    let is_needed = in_loops
                        .iter()
                        .any(|&step| accesses(std::slice::from_ref(step)).iter().any(is_seen))
                        || later.iter().any(
                            |step| matches!(step, Step::Access(load) if !load.is_store && load.array == store.array),
                        );
                    let made = self.store(store, mask);
                    if is_top && !is_needed && !self.analysis.iteration.is_private(store.array) {
                        self.deferred.extend(made);
                    } else {
                        self.is_committed |= self.commits(store);
                        self.block.extend(made);
                    }
                    continue;
                }
                Step::Access(load) => {
                    let loaded = self.load(load, mask);
                    self.define(load.value, loaded);
                    continue;
                }
                &Step::Zero(array) => {
                    self.zero(array);
                    continue;
                }
                Step::Check { when, holds } if self.is_checked_early(when, *holds) => continue,
                Step::Check { when, holds } => {
                    let (is_reached, failing) = self.predicate(&[when, &[(holds.0, !holds.1)][..]].concat(), mask);
                    let fails = failing.map(|failing| self.add(Node::Any(failing)));
                    let fails = self.both(fails, is_reached);
                    self.op(Op::Not, &[fails])
                }
                Step::Loop(inner) => {
                    self.is_committed |= accesses(std::slice::from_ref(step)).iter().any(|access| self.commits(access));
                    let is_ahead =
                        !is_top && has_step(&self.analysis.body.steps, is_check) || has_step(&steps[place..], is_check);
                    self.inner(inner, mask, is_ahead || self.has_late_effects())
                }
            };
            if self.to.graph.truth(passes) == Some(true) {
                continue;
            } else if self.is_committed {
                self.refuse((Verdict::Unsupported, "a check stands after a store that it could not take back"));
            }
            return self.under(passes, false, |this| this.steps(rest, mask));
        }
        self.to.graph.constant(true)
    }

    fn define(&mut self, value: Value, new: Value) {
        match self.shapes[value].shape {
            Shape::Varying => self.computed.insert((value, self.type_of(value)), new),
            Shape::Linear(_) => self.scalars.insert((value, 0), new),
        };
    }

    /// The first lane, where that tells the others, and else the vector.
    fn like(&mut self, model: Value, value: Value) -> Value {
        if self.shapes[model].shape == Shape::Varying { self.vector(value) } else { self.lane(value, 0) }
    }

    fn commits(&self, store: &Access) -> bool {
        store.is_store
            && !self.analysis.iteration.is_private(store.array)
            && self.loads.values().any(|load| load.array == store.array)
    }

    /// Whether what runs lane after lane can trap or print.
    fn has_late_effects(&self) -> bool {
        let mut found = false;
        walk(&self.analysis.iteration.function.body, &mut |stmt| {
            found |= matches!(stmt, Stmt::Check { .. } | Stmt::Call(_) | Stmt::Print(_) | Stmt::Input { .. })
        });
        found && self.analysis.body.ahead.is_some()
    }

    /// Runs `fill` where a scalar condition holds. Gives what that says, and elsewhere `skipped`.
    fn under(&mut self, condition: Value, skipped: bool, fill: impl FnOnce(&mut Self) -> Value) -> Value {
        let outside = std::mem::take(&mut self.block);
        let (passes, skipped) = (fill(self), self.to.graph.constant(skipped));
        for stmt in std::mem::replace(&mut self.block, outside) {
            push_under(&self.to.graph, condition, stmt, &mut self.block);
        }
        self.to.graph.phi(condition, passes, skipped)
    }

    /// Lanes that leave the loop drop out of its mask, and keep what they had then. Where it `is_ahead` of a check or a
    /// print of an earlier lane, it may be long and never reached, so it gives up after a while.
    fn inner(&mut self, inner: &'a Inner, mask: Option<Value>, is_ahead: bool) -> Value {
        let (mut runs, own_mask) = self.predicate(&inner.when, mask);
        if let Some(own_mask) = own_mask.filter(|_| own_mask != mask) {
            let any = self.add(Node::Any(own_mask));
            runs = self.op(Op::And, &[runs, any]);
        }
        let diverges = self.shapes[inner.exit].shape != UNIFORM;
        let is_limited = is_ahead && (diverges || own_mask != mask);
        if is_limited && [&inner.head, &inner.body].iter().any(|steps| has_step(steps, is_loop)) {
            self.refuse((Verdict::Unsupported, "loops that data ends would run ahead of a check"));
        }
        self.under(runs, true, |this| this.repeat(inner, own_mask, diverges, is_limited))
    }

    fn repeat(&mut self, inner: &'a Inner, mask: Option<Value>, diverges: bool, is_limited: bool) -> Value {
        let (from, values) = (self.from, &inner.values);
        let inits: Vec<Value> =
            values.thetas.iter().map(|&theta| self.like(theta, from.node(theta).operands()[0])).collect();
        let id = self.to.graph.new_loop(self.level, from.loops[inner.id].source.clone());
        let outside = (self.level.replace(id), std::mem::take(&mut self.block));
        let thetas: Vec<Value> = inits.into_iter().map(|init| self.to.graph.open_theta(id, init)).collect();
        values.thetas.iter().zip(&thetas).for_each(|(&old, &new)| self.define(old, new));
        let (always, everywhere) = (self.to.graph.constant(true), self.filled(true));
        let live = diverges.then(|| self.to.graph.open_theta(id, mask.unwrap_or(everywhere)));
        let is_well = if has_step(&inner.body, is_check) { self.to.graph.open_theta(id, always) } else { always };

        let mut passes = self.under(is_well, false, |this| this.steps(&inner.head, live.or(mask)));
        let head = std::mem::take(&mut self.block);
        let (goes_on, staying) = self.predicate(&conjuncts(from, inner.exit, false), live);
        let any_stays = staying.map(|staying| self.add(Node::Any(staying)));
        let goes_on = any_stays.map_or(goes_on, |any_stays| self.op(Op::And, &[goes_on, any_stays]));
        if is_limited {
            let limit =
                self.to.graph.constant(if self.options.tiny_tiles { TINY_TRIPS_AHEAD } else { effort::TRIPS_AHEAD });
            let trips_left = self.to.graph.open_theta(id, limit);
            let (fewer, has_trips) = (self.by(Op::Sub, trips_left, 1), self.by(Op::Ne, trips_left, 0));
            self.to.graph.close_theta(trips_left, fewer);
            passes = self.op(Op::And, &[passes, has_trips]);
            self.resumes = true;
        }
        let goes_on = self.op(Op::And, &[passes, goes_on]);
        let exit = self.op(Op::Not, &[goes_on]);
        let leaving: Vec<Value> = values.evals.iter().map(|&eval| self.leaving(eval, live, id)).collect();

        let body_passes = self.steps(&inner.body, staying.or(mask));
        for (&old, new) in values.thetas.iter().zip(thetas) {
            let next = self.like(old, from.node(old).operands()[1]);
            self.to.graph.close_theta(new, next);
        }
        let others = live.zip(staying).into_iter().chain((is_well != always).then_some((is_well, body_passes)));
        others.for_each(|(theta, next)| self.to.graph.close_theta(theta, next));
        self.divergent.extend(diverges.then_some(id));
        let body = std::mem::replace(&mut self.block, outside.1);
        self.level = outside.0;
        self.block.push(Stmt::Loop(Loop {
            id,
            range: None,
            head,
            exit,
            body,
            finite: inner.finite,
            few_trips: None,
            parallel: None,
        }));
        for (&eval, value) in values.evals.iter().zip(leaving) {
            let result = self.to.graph.eval(id, value, exit);
            self.define(eval, result);
        }
        self.to.graph.eval(id, passes, exit)
    }

    /// What an eval takes: for each lane the last value that it had while it was live.
    fn leaving(&mut self, eval: Value, live: Option<Value>, id: LoopId) -> Value {
        let value = self.like(eval, self.from.node(eval).operands()[0]);
        let Some(live) = live else { return value };
        let zero = self.to.graph.zero(self.to.graph.ty(value));
        let kept = self.to.graph.open_theta(id, zero);
        let now = self.select(live, value, kept);
        self.to.graph.close_theta(kept, now);
        now
    }

    fn zero(&mut self, array: ArrayId) {
        let function = &self.analysis.iteration.function;
        let value = self.filled(Constant::zero(function.arrays[array].element));
        for element in 0..constant_size(function, array).unwrap_or(0) {
            let position = self.to.graph.constant(element * i64::from(self.lanes));
            let place = self.at_position(array, position);
            self.block.push(Stmt::Store { place, value });
        }
    }

    /// The whole iteration once for each lane, with the results of the loop at `place` taken from small arrays.
    pub(super) fn lane_after_lane(&mut self, place: usize, active: Option<Value>) -> LoopId {
        let (iteration, Some(Step::Loop(inner))) = (&self.analysis.iteration, self.analysis.body.steps.last()) else {
            unreachable!("the steps end with that loop")
        };
        let [start, step, lanes] = [0, 1, i64::from(self.lanes)].map(|number| self.to.graph.constant(number));
        let buffers: Vec<ArrayId> = inner
            .values
            .evals
            .iter()
            .map(|&eval| {
                let (value, storage) = (self.vector(eval), Storage::Local(self.level));
                let array = self.to.arrays.push(Array {
                    name: "lanes".into(),
                    element: self.type_of(eval),
                    sizes: vec![lanes],
                    storage,
                });
                let place = Place { array, at: At::Cell(vec![start]) };
                self.block.extend([
                    Stmt::Allocate { array, zeroed: false, position: iteration.source.position },
                    Stmt::Store { place, value },
                ]);
                array
            })
            .collect();

        let id = self.to.graph.new_loop(self.level, iteration.source.clone());
        let [lane, exit] = [Node::Counter(id), Node::Finished(id)].map(|node| self.add(node));
        let (mut copier, mut body, mut thetas) = (Copier::new(&iteration.function, Some(id)), Block::new(), Vec::new());
        iteration.function.arrays.ids().for_each(|array| copier.bind_array(array, array));
        for (k, (&carried, kind)) in iteration.carried.iter().zip(&self.analysis.carried).enumerate() {
            let first = if let Carried::Induction(_) = kind { self.lane(carried, 0) } else { self.thetas[k][0] };
            thetas.push(self.to.graph.open_theta(id, first));
            copier.bind(carried, thetas[k]);
        }
        body.extend(copier.block(&mut self.to, &iteration.function.body[..place]));
        for (&eval, &array) in inner.values.evals.iter().zip(&buffers) {
            let result = self.to.graph.effect(Type::from(self.type_of(eval)), Some(id));
            body.push(Stmt::Load { result, place: Place { array, at: At::Cell(vec![lane]) } });
            copier.bind(eval, result);
        }
        body.extend(copier.block(&mut self.to, &iteration.function.body[place + 1..]));
        for (k, (theta, &next)) in thetas.into_iter().zip(&iteration.function.results).enumerate() {
            let next = copier.value(&mut self.to, next);
            self.to.graph.close_theta(theta, next);
            self.nexts.insert(k, vec![self.to.graph.eval(id, theta, exit)]);
        }
        let range =
            Some(Range { start, end: active.unwrap_or(lanes), step, inclusive: false, reverse: false, bounded: true });
        self.block.push(Stmt::Loop(Loop {
            id,
            range,
            head: Block::new(),
            exit,
            body,
            finite: true,
            few_trips: None,
            parallel: None,
        }));
        self.block.extend(buffers.into_iter().rev().map(Stmt::Free));
        id
    }

    /// Runs `usual` where `fits` holds, and else `rare`.
    pub(super) fn guarded(fits: Value, usual: Block, rare: Stmt) -> Stmt {
        Stmt::If(If { condition: fits, then: usual, otherwise: vec![rare], guard: true })
    }

    /// Whether `span` elements from `first` on lie in the array.
    pub(super) fn fits(&mut self, array: ArrayId, first: Value, span: i64) -> Value {
        let total = self.size(array);
        let starts = self.by(Op::Sub, total, span - 1);
        let starts = if span > 1 { self.by(Op::Max, starts, 0) } else { starts };
        let pair = [first, starts].map(|value| self.cast(value, Scalar::U64));
        self.op(Op::Lt, &pair)
    }

    pub(super) fn size(&mut self, array: ArrayId) -> Value {
        let one = self.to.graph.constant(1i64);
        self.analysis.iteration.function.arrays[array].sizes.iter().fold(one, |product, &size| {
            let size = self.lane(size, 0);
            self.op(Op::Mul, &[product, size])
        })
    }
}
