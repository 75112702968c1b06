//! Covers the core of a loop by whole groups of iterations first, then by smaller groups, then by single iterations.

use super::Generator;
use crate::analysis::affine::Affine;
use crate::base::semantics::Op;
use crate::config::probe::Part;
use crate::ir::peg::Value;
use crate::opt::polyhedral::model::{Access, LaneOrder, Nest};
use crate::opt::polyhedral::storage::Layout;

/// One loop of the PEG.
#[derive(Clone, Copy)]
pub struct Stage<'s> {
    pub first: Value,
    pub end: Value,
    pub lanes: u32,
    pub unroll: u32,
    /// The counter stops here, so that the last vector overlaps the one before.
    pub last: Option<Value>,
    pub few_trips: Option<u32>,
    pub part: Part,
    /// What holds in each iteration.
    pub facts: &'s [Affine],
}

impl<'s> Stage<'s> {
    pub fn single(first: Value, end: Value, facts: &'s [Affine]) -> Stage<'s> {
        Stage { first, end, lanes: 1, unroll: 1, last: None, few_trips: None, part: Part::Body, facts }
    }
}

impl Generator<'_, '_> {
    /// Gives the value at which the stages stop. Unless `to_the_end`, they leave what fills no group.
    pub(super) fn cover(&mut self, nest: &Nest, core: Stage, to_the_end: bool) -> Value {
        if nest.lanes * nest.unroll == 1 {
            self.stage(nest, core);
            return self.op(Op::Max, core.first, core.end);
        }
        let overlaps = to_the_end && nest.lanes > 2 && self.is_idempotent(nest);
        let mut shapes = vec![(nest.lanes, nest.unroll)];
        if !overlaps {
            shapes.extend((nest.lanes > 1 && nest.unroll > 1).then_some((nest.lanes, 1)));
            shapes.extend((nest.lanes >= 16 || nest.lanes == 8 && !nest.is_innermost()).then_some((nest.lanes / 4, 1)));
        }
        // A short loop pays for one test, and for nothing else that serves long ones.
        let (lanes, unroll) = shapes[shapes.len() - 1];
        let least_end =
            self.with_constant(Op::Add, core.first, i64::from(if overlaps { lanes } else { lanes * unroll }));
        let (is_long, mut reached) = (self.op(Op::Le, least_end, core.end), core.end);
        self.when(is_long, |this| {
            let first = if to_the_end { this.align(nest, core, overlaps) } else { core.first };
            let stop = this.groups(nest, Stage { first, ..core }, &shapes);
            if !overlaps {
                return reached = stop;
            }
            let last = Some(this.with_constant(Op::Add, core.end, -i64::from(lanes)));
            this.stage(
                nest,
                Stage { first: stop, lanes, last, few_trips: Some(unroll), part: Part::Remainder, ..core },
            );
        });
        let reached = self.graph().phi(is_long, reached, core.first);
        if to_the_end {
            let few_trips = Some(if overlaps { 1 } else { (lanes * unroll / 2).max(1) });
            self.stage(nest, Stage { first: reached, few_trips, part: Part::Remainder, ..core });
        }
        reached
    }

    /// One loop for each shape of lanes and copies, in a range that is not reversed.
    fn groups(&mut self, nest: &Nest, mut rest: Stage, shapes: &[(u32, u32)]) -> Value {
        for (index, &(lanes, unroll)) in shapes.iter().enumerate() {
            let (group, count) = (i64::from(lanes * unroll), self.op(Op::Sub, rest.end, rest.first));
            let whole = match group.count_ones() {
                1 => self.with_constant(Op::And, count, -group),
                _ => {
                    let groups = self.with_constant(Op::Div, count, group);
                    self.with_constant(Op::Mul, groups, group)
                }
            };
            let end = self.op(Op::Add, rest.first, whole);
            let few_trips = shapes[..index].last().map(|earlier| (earlier.0 * earlier.1 / (lanes * unroll) / 2).max(1));
            self.stage(nest, Stage { end, lanes, unroll, few_trips, ..rest });
            rest = Stage { first: end, part: Part::Remainder, ..rest };
        }
        rest.first
    }

    /// Runs the iterations before the first aligned vector, and gives that one's counter.
    fn align(&mut self, nest: &Nest, core: Stage, overlaps: bool) -> Value {
        let Some(skipped) = self.misalignment(nest, core.first) else { return core.first };
        // A first vector costs less than single iterations, so then it pays for shorter rows too.
        let least = i64::from(nest.lanes) * if overlaps || self.options.tiny_tiles { 2 } else { 24 };
        let (least_end, aligned) =
            (self.with_constant(Op::Add, core.first, least), self.op(Op::Add, core.first, skipped));
        let pays = self.op(Op::Le, least_end, core.end);
        let (end, lanes) = (self.graph().phi(pays, aligned, core.first), if overlaps { nest.lanes } else { 1 });
        self.stage(nest, Stage { end, lanes, few_trips: Some(nest.lanes / lanes), part: Part::Remainder, ..core });
        end
    }

    /// The iterations from `first` until the loop's stores stop crossing cache lines, in an array that starts on one.
    fn misalignment(&mut self, nest: &Nest, first: Value) -> Option<Value> {
        // An array that each iteration of a parallel loop has for itself does not exist before that loop.
        let is_own = |write: &Access| matches!(self.layouts[write.buffer], Layout::Memory { per_task: true, .. });
        let exists = |write: &&Access| !(self.is_cell(write) || nest.parallel && is_own(write));
        let write = nest.statements().map(|statement| &statement.write).find(exists).filter(|_| nest.aligns)?;
        let stride = write.stride(nest.var).filter(|stride| stride.abs() == 1)?;
        self.values.insert(nest.var, first);
        let position = self.position(write);
        let ahead =
            if stride > 0 { self.graph().op(Op::Neg, &[position]) } else { self.with_constant(Op::Add, position, 1) };
        Some(self.with_constant(Op::And, ahead, i64::from(nest.lanes) - 1))
    }

    /// Whether an iteration may run twice: it reads nothing that the loop writes, but what it has just written itself.
    fn is_idempotent(&self, nest: &Nest) -> bool {
        let is_written = |read: &Access| nest.statements().any(|statement| statement.write.buffer == read.buffer);
        nest.is_innermost()
            && !nest.parallel
            && nest.statements().enumerate().all(|(index, statement)| {
                let is_fresh = |read: &Access| {
                    read.is_affine() && nest.statements().take(index).any(|earlier| earlier.write == *read)
                };
                statement.order == LaneOrder::Together
                    && statement.reads.iter().all(|read| !is_written(read) || is_fresh(read))
            })
    }
}
