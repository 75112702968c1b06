//! Picks the loops that run on threads: the outermost whose iterations share no cell that one of them writes, or the
//! tiles on one wavefront.

use super::Planner;
use super::tile::band;
use crate::loops::affine::{Affine, Var};
use crate::loops::gate::Pairs;
use crate::loops::model::{Kind, Nest, Tree, statements, substitute};
use crate::options::Pass;
use crate::remark::Verdict;

const STEEPEST_WAVEFRONT: i64 = 6;

impl Planner<'_, '_> {
    pub(super) fn parallelize(&mut self, trees: &mut [Tree]) {
        for tree in trees {
            let Tree::Loop(nest) = tree else { continue };
            if nest.stays {
                continue;
            }
            let verdict = self.independence(nest);
            // Of tiles that share a packed copy, the innermost are the most and the evenest.
            let has_finer = nest.is_tile
                && nest
                    .body
                    .iter()
                    .rev()
                    .find_map(Tree::as_loop)
                    .is_some_and(|inner| inner.is_tile && self.packs(inner));
            if verdict.is_ok() && !has_finer && !(nest.is_innermost() && self.is_in_tile_or_row()) {
                nest.parallel = true;
                nest.note(Pass::Parallel);
                self.remark(
                    Pass::Parallel,
                    &[nest.var],
                    Verdict::Applied,
                    format!("The iterations of {} run on threads.", self.quoted(nest.var)),
                );
            } else if let Some(wavefront) = verdict.is_err().then(|| self.wavefront(nest)).flatten() {
                self.remark(
                    Pass::Parallel,
                    &[nest.var],
                    Verdict::Applied,
                    "The tiles on each wavefront run on threads.",
                );
                *tree = wavefront;
            } else {
                if let Err(verdict) = verdict.or_else(|verdict| if nest.is_tile { Ok(()) } else { Err(verdict) }) {
                    let message = format!(
                        "The iterations of {} depend on each other, so they stay on one thread.",
                        self.quoted(nest.var)
                    );
                    self.remark(Pass::Parallel, &[nest.var], verdict, message);
                }
                if nest.lanes * nest.unroll == 1 {
                    self.inside(&[nest.var], |this| this.parallelize(&mut nest.body));
                }
            }
        }
    }

    /// A single row is too little for threads, and a test for each row would cost more than it gains.
    fn is_in_tile_or_row(&self) -> bool {
        self.outer.len() > 1
    }

    fn packs(&self, nest: &Nest) -> bool {
        statements(&nest.body)
            .iter()
            .any(|statement| matches!(self.model.buffers[statement.write.buffer].kind, Kind::Packed { .. }))
    }

    /// The pairs of instances in a loop that touch one cell. A packed copy that it both fills and reads is made anew for
    /// each task, and does not count.
    fn shared_cells<'s>(&'s self, nest: &'s Nest) -> Vec<Pairs<'s>> {
        let all = statements(&nest.body);
        let is_own = |buffer| {
            matches!(self.model.buffers[buffer].kind, Kind::Packed { .. })
                && all.iter().any(|reader| reader.reads.iter().any(|read| read.buffer == buffer))
        };
        let conflicts = all.iter().flat_map(|source| all.iter().flat_map(|sink| self.gate().conflicts(source, sink)));
        conflicts.filter(|pairs| !is_own(pairs.buffer())).collect()
    }

    fn independence(&self, nest: &Nest) -> Result<(), Verdict> {
        let flip = self.shared_cells(nest).iter().find_map(|pairs| pairs.carried_by(nest.var));
        flip.map_or(Ok(()), |flip| Err(flip.verdict()))
    }

    /// Runs a band of tile loops by fronts on which the first loop goes up as the last goes down.
    fn wavefront(&mut self, nest: &Nest) -> Option<Tree> {
        let (mut tiles, mut last) = (vec![nest.var], Some(nest).filter(|nest| nest.is_tile)?);
        while let [Tree::Loop(inner)] = &last.body[..]
            && inner.is_tile
            && inner.passes.first() == Some(&Pass::Tiling)
        {
            tiles.push(inner.var);
            last = inner;
        }
        tiles.pop();
        if tiles.is_empty() || self.inside(&tiles, |this| this.independence(last)).is_ok() {
            return None;
        }
        let shared = self.shared_cells(nest);
        let keeps_order = |&slope: &i64| {
            shared.iter().all(|pairs| {
                let fronts = pairs.distance(last.var).plus(slope, &pairs.distance(nest.var));
                let across =
                    pairs.with(pairs.distance(nest.var) - 1).is_some_and(|later| later.may_have(-fronts.clone()));
                let passes_middle = |middle: &Var| {
                    let later = pairs
                        .clone()
                        .in_one_iteration(&nest.var)
                        .and_then(|tied| tied.with(pairs.distance(*middle) - 1));
                    later.is_some_and(|later| later.may_have(fronts.negated()))
                };
                !across && !tiles[1..].iter().any(passes_middle)
            })
        };
        let slope = (1..=STEEPEST_WAVEFRONT).find(keeps_order)?;
        let (front, mut body) = (self.model.derived_var(nest.var, "_front"), last.body.clone());
        substitute(&mut body, last.var, &(Affine::from(front) - Affine::from(nest.var) * slope));
        let Tree::Loop(mut across) = band(&tiles, body).pop()? else { return None };
        across.parallel = true;
        across.note(Pass::Parallel);
        band(&[front], vec![Tree::Loop(across)]).pop()
    }
}
