//! Bounds on the parameters of blocks, which hold in every iteration of a loop.
//!
//! It is optimistic range propagation: a parameter starts with no value at all, and takes in what reaches it until nothing
//! changes. A step that cannot wrap passes on only the bound that it moves away from, so no widening is needed.

use rustc_hash::FxHashMap;

use crate::analysis::interval::Interval;
use crate::config::effort;
use crate::ir::linear::Reg;

/// One of the places from which a register gets its values.
pub struct Source {
    pub to: Reg,
    pub from: Reg,
    pub change: Change,
    /// What the way there says about the value that arrives.
    pub within: Interval,
}

#[derive(Clone, Copy)]
pub enum Change {
    None,
    Rises,
    Falls,
}

/// `sources` lists every source of each register that it names as a target. Gives nothing where the budget runs out.
pub fn solve(sources: &[Source]) -> FxHashMap<Reg, Interval> {
    let mut values: FxHashMap<Reg, Option<Interval>> = sources.iter().map(|source| (source.to, None)).collect();
    for _ in 0..effort::BOUND_SWEEPS {
        let mut has_grown = false;
        for &Source { to, from, change, within } in sources {
            let arriving = match (values.get(&from), change) {
                (None, _) => within,
                (Some(None), _) => continue,
                (Some(&Some(range)), Change::None) => within.meet(range),
                (Some(&Some(range)), Change::Rises) => within.meet(Interval::new(range.lo, within.hi)),
                (Some(&Some(range)), Change::Falls) => within.meet(Interval::new(within.lo, range.hi)),
            };
            let value = values.entry(to).or_default();
            let grown = Some(value.map_or(arriving, |range| range.hull(arriving)));
            has_grown |= std::mem::replace(value, grown) != grown;
        }
        if !has_grown {
            return values.into_iter().filter_map(|(reg, range)| Some((reg, range?))).collect();
        }
    }
    FxHashMap::default()
}
