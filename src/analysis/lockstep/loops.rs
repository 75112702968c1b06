//! Induction over the iterations of a pair of loops.

use std::collections::BTreeSet;

use super::range::{self, Lowered};
use super::{Change, Lockstep};
use crate::analysis::reading::{Iteration, is_in_range};
use crate::config::audit::{Proof, Unproved};
use crate::ir::peg::rebuild::Tracker;
use crate::ir::peg::{ArrayId, Loop, LoopId, Node, Range, Stmt, Value, walk};

impl<'a> Lockstep<'a> {
    pub(super) fn repeat(&mut self, old: &'a Loop, new: &'a Loop) -> Proof {
        let (graph, line) = (&self.old.function.graph, self.old.function.graph.loops[old.id].source.position.line);
        self.line = line;
        let thetas = self.thetas[0].remove(&old.id).unwrap_or_default().into_iter();
        let thetas: Vec<(Value, Value)> = thetas.filter_map(|theta| Some((theta, *self.copies.get(&theta)?))).collect();
        let starts_alike = (old.finite || !new.finite) && self.thetas_agree(&thetas, new.id, Iteration::First);
        self.require(starts_alike, "keeps the first values of this loop's variables")?;
        thetas.iter().for_each(|&(theta, copy)| self.share(Some(theta), Some(copy)));
        let swapped = self.enter_arrays(old, new.id);
        self.require(swapped.is_some(), "follows the arrays that this loop swaps")?;

        let counters = [Node::Counter(old.id), Node::Finished(old.id)].map(|node| graph.find(&node));
        let copies = counters.map(|leaf| self.copies.get(&leaf?).copied());
        counters.into_iter().zip(copies).for_each(|(leaf, copy)| self.share(leaf, copy));
        match (old.range, new.range) {
            (Some(range), None) => self.lowered_range(range, copies, new.id)?,
            (range, copy) => {
                let is_same =
                    range.zip(copy).map_or(range == copy, |(old, copy)| self.same_range(old, copy, copies, new.id));
                self.require(is_same, "keeps the range of this loop")?;
            }
        }
        let (before, mut at_exit) = (self.state.versions.clone(), None);
        self.scoped(|walk| {
            if let (Some(range), [Some(counter), Some(finished)]) = (new.range, copies) {
                walk.assume_within(range, counter, finished);
            }
            walk.ranges.enter(old, &[]);
            walk.block(&old.head, &new.head)?;
            (walk.line, at_exit) = (line, Some(walk.state.bases.clone()));
            let ends_alike = walk.same(old.exit, new.exit);
            walk.require(ends_alike, "keeps the exit of this loop")?;
            walk.assume(old.exit, false);
            walk.block(&old.body, &new.body)?;
            walk.line = line;
            let goes_on_alike = walk.thetas_agree(&thetas, new.id, Iteration::Next)
                && swapped
                    .into_iter()
                    .flatten()
                    .all(|(array, theta)| walk.is_base(array, theta, new.id, Iteration::Next));
            walk.require(goes_on_alike, "keeps the next values of this loop's variables")
        })?;
        (self.state.versions, self.state.bases) = (before, at_exit.unwrap_or_default());
        Ok(())
    }

    fn thetas_agree(&mut self, thetas: &[(Value, Value)], id: LoopId, when: Iteration) -> bool {
        thetas.iter().all(|&(theta, copy)| {
            let old = self.old.lanes(self.judge.terms(), self.old.function.graph.node(theta).operands()[when as usize]);
            self.new.in_iteration(self.judge.terms(), copy, id, when).is_some_and(|new| self.judge.all_same(&old, &new))
        })
    }

    /// Forgets the contents of what the loop writes, and finds a θ for the address of each array that it swaps.
    fn enter_arrays(&mut self, repeat: &Loop, id: LoopId) -> Option<Vec<(ArrayId, Value)>> {
        let (mut swapped, mut inner) = (BTreeSet::new(), BTreeSet::new());
        for block in [&repeat.head, &repeat.body] {
            walk(block, &mut |stmt| {
                self.forget_written(stmt);
                match stmt {
                    Stmt::Swap(arrays) if matches!(self.change, Change::Lowering) => swapped.extend(*arrays),
                    Stmt::Allocate { array, .. } => _ = inner.insert(*array),
                    _ => {}
                }
            });
        }
        let candidates = self.thetas[1].remove(&id).unwrap_or_default();
        let follow = |&array: &ArrayId| {
            let (base, terms) = (self.base(array), self.judge.terms());
            let starts_there = |&&theta: &&Value| {
                self.new.in_iteration(terms, theta, id, Iteration::First).is_some_and(|first| first[..] == [base])
            };
            let theta = *candidates.iter().find(starts_there)?;
            self.state.bases.insert(array, self.new.scalar(terms, theta));
            Some((array, theta))
        };
        swapped.difference(&inner).map(follow).collect()
    }

    fn is_base(&mut self, array: ArrayId, theta: Value, id: LoopId, when: Iteration) -> bool {
        let base = self.base(array);
        self.new.in_iteration(self.judge.terms(), theta, id, when).is_some_and(|new| self.judge.all_same(&[base], &new))
    }

    fn same_range(&mut self, old: Range, new: Range, copies: [Option<Value>; 2], id: LoopId) -> bool {
        let mut leaves = copies.into_iter().zip([Node::Counter(id), Node::Finished(id)]);
        leaves.all(|(copy, leaf)| copy.is_none_or(|copy| *self.new.function.graph.node(copy) == leaf))
            && (old.inclusive, old.reverse, old.bounded) == (new.inclusive, new.reverse, new.bounded)
            && self.same_values(&[old.start, old.end, old.step], &[new.start, new.end, new.step])
    }

    fn lowered_range(&mut self, old: Range, [counter, finished]: [Option<Value>; 2], id: LoopId) -> Proof {
        let bounds = [old.start, old.end, old.step];
        let intervals = bounds.map(|bound| self.ranges.ranges.now(&self.old.function.graph, bound));
        let copies = bounds.map(|bound| self.copies.get(&bound).copied().filter(|&copy| self.same(bound, copy)));
        let ([Some(start), Some(end), Some(step)], Some(counter), Some(finished)) = (copies, counter, finished) else {
            return self.require(false, "keeps the bounds of this loop");
        };
        let lowered = Lowered { id, range: Range { start, end, step, ..old }, intervals, counter, finished };
        let unproved = |cause| Unproved::new(self.line, "lowering keeps the values of this loop's range", cause);
        range::prove(self.new.function, &lowered).map_err(unproved)
    }

    /// Until it is finished, the counter of the new loop lies in its range.
    fn assume_within(&mut self, range: Range, counter: Value, finished: Value) {
        let terms = self.judge.terms();
        let [start, end, counter, finished] =
            [range.start, range.end, counter, finished].map(|it| self.new.scalar(terms, it));
        let within = is_in_range(terms, counter, [start, end], range.inclusive);
        let fact = terms.or(&[finished, within]);
        self.judge.assume(fact);
    }
}
