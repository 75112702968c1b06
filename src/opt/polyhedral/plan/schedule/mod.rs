//! The scheduler. It orders a nest by what its statements touch and by their dependences, not by its loops, so the order in
//! which the source has them does not matter.
//!
//! The nest is distributed into the strongly connected components of its dependences (Allen and Kennedy, 1987). Each
//! statement is placed at the cell that it writes, as in data-centric blocking (Kodukula, Ahmed and Pingali, 1997), and a
//! `band` of those coordinates that no dependence runs against is derived, skewed where needed as in Pluto (Bondhugula and
//! others, 2008). What is done with the band follows from where its data is used again:
//!
//! | reuse | done | by |
//! |---|---|---|
//! | across the steps of an outer loop | tiles take several steps | `time` |
//! | of operands, by updates that nothing else interleaves with | three loops are tiled, and the operands packed | `product` |
//! | of cells, by the updates of later cells | tiles are finished one by one, mostly by a product | `cells` |
//! | none, and each loop carries a dependence | the lanes of vectors run along a wavefront | `wavefront` |
//! | only of cache lines | the loop along memory goes innermost | `interchange` |
//!
//! ```text
//! for j { x[j] /= l[j, j];                   for tile {
//!     for i in j + 1..n {                        for i in tile { for j before tile { x[i] -= l[i, j] * x[j]; } }
//!         x[i] -= l[i, j] * x[j]; } }            for i in tile { for j in tile..i { … } x[i] /= l[i, i]; } }
//! ```

mod band;
mod cells;
mod distribute;
mod interchange;
mod pack;
mod product;
mod time;
mod wavefront;

use super::Planner;
use crate::config::effort;
use crate::config::options::Pass;
use crate::opt::polyhedral::model::{Nest, Tree};

impl Planner<'_, '_> {
    pub(super) fn schedule_each(&mut self, trees: Vec<Tree>) -> Vec<Tree> {
        self.replace_each(trees, Self::schedule)
    }

    fn replace_each(
        &mut self,
        trees: Vec<Tree>,
        mut better: impl FnMut(&mut Self, &Nest) -> Option<Vec<Tree>>,
    ) -> Vec<Tree> {
        let mut result = Vec::new();
        for tree in trees {
            let replacement = tree.as_loop().and_then(|nest| better(self, nest));
            result.extend(replacement.unwrap_or_else(|| vec![tree]));
        }
        result
    }

    fn schedule(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let sites = nest.sites();
        let is_settled = |inner: &&Nest| inner.is_tile || inner.stays;
        if nest.is_innermost() || sites.iter().flat_map(|site| &site.loops).any(is_settled) {
            return None;
        }
        let is_small = sites.len() <= effort::SCHEDULED_STATEMENTS;
        let tiles = is_small && self.options.runs(Pass::Tiling);
        let front = is_small.then(|| self.wavefront_in_lanes(nest)).flatten();
        let tiled = || tiles.then(|| self.tile_in_time(nest).or_else(|| self.tile_components(nest))).flatten();
        front.or_else(tiled).or_else(|| self.interchange(nest)).or_else(|| is_small.then(|| self.part_math(nest))?)
    }
}
