//! Picks the pairs of statements that the gate must ask about, so that a long body does not cost its square.
//!
//! Accesses of different arrays, or with different constant subscripts, never meet. And in a run of statements that stand
//! together in both the source and the plan, equal accesses differ only in which comes first. So where any two of them are
//! flipped, the first or the last of one kind is flipped with the first or the last of the other.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::model::{Access, BufferId, Site};
use crate::base::semantics::Op;

/// All that the gate knows of one access, but for its place in its run.
#[derive(PartialEq, Eq, Hash)]
struct Use<'s> {
    run: usize,
    /// `None` for the order of checks, which a check writes and a statement that awaits it reads.
    access: Option<&'s Access>,
    writes: bool,
    /// The operator with which the statement accumulates in this cell.
    accumulates: Option<Op>,
}

/// The places of a source and a sink, in order.
pub fn rivals(sites: &[Site]) -> Vec<(usize, usize)> {
    let uses = first_and_last_uses(sites);
    let mut varying: FxHashMap<BufferId, u64> = FxHashMap::default();
    for access in uses.keys().filter_map(|key| key.access) {
        let dimensions = constants(access).enumerate().filter(|(_, constant)| constant.is_none());
        *varying.entry(access.buffer).or_default() |= dimensions.fold(0, |bits, (dimension, _)| bits | 1 << dimension);
    }
    let mut groups: FxHashMap<_, SmallVec<[_; 4]>> = FxHashMap::default();
    for (key, ends) in &uses {
        let part = key.access.map(|access| {
            let fixed =
                constants(access).enumerate().filter(|(dimension, _)| varying[&access.buffer] >> dimension & 1 == 0);
            (access.buffer, fixed.collect::<SmallVec<[_; 2]>>())
        });
        groups.entry(part).or_default().push((key.writes, *ends));
    }
    let mut pairs = Vec::new();
    for group in groups.values() {
        for &writer in group.iter().filter(|(writes, _)| *writes).flat_map(|(_, ends)| ends) {
            pairs.extend(group.iter().flat_map(|(_, ends)| ends).flat_map(|&other| [(writer, other), (other, writer)]));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Each subscript, where it is a constant that can be compared with another access's.
fn constants(access: &Access) -> impl Iterator<Item = Option<i64>> {
    access.subscripts.iter().map(|subscript| subscript.affine().filter(|_| access.width.is_none())?.as_constant())
}

fn first_and_last_uses<'s>(sites: &[Site<'s>]) -> FxHashMap<Use<'s>, [usize; 2]> {
    let (mut uses, mut run) = (FxHashMap::default(), 0);
    for (place, site) in sites.iter().enumerate() {
        if place > 0 && !follows(&sites[place - 1], site) {
            run = place;
        }
        let statement = site.statement;
        let accumulator = statement.reads.contains(&statement.write).then(|| statement.accumulator()).flatten();
        let mut note = |access: Option<&'s Access>, writes| {
            let accumulates = accumulator.filter(|_| access == Some(&statement.write));
            uses.entry(Use { run, access, writes, accumulates }).or_insert([place; 2])[1] = place;
        };
        note(Some(&statement.write), true);
        statement.reads.iter().for_each(|read| note(Some(read), false));
        if statement.check.is_some() || statement.awaits_checks {
            note(None, statement.check.is_some());
        }
    }
    uses
}

/// Whether the two have the same loops and instances, and the second comes later in the same block of the source.
fn follows(first: &Site, second: &Site) -> bool {
    let times = first.statement.time.split_last().zip(second.statement.time.split_last());
    let is_later = times.is_some_and(|((earlier, block), (later, other))| {
        block == other && later.offset_from(earlier).is_some_and(|gap| gap > 0)
    });
    let has_same_loops = first.loops.len() == second.loops.len() && first.common(second) == first.loops.len();
    is_later && has_same_loops && first.statement.domain == second.statement.domain
}
