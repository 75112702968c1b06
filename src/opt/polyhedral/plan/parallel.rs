//! Picks the loops that run on threads: the outermost whose iterations share no cell that one of them writes. Else it
//! tries the tiles on one wavefront, strips that `overlap`, and the two sides of one iteration.

use super::Planner;
use super::tile::{band, confine};
use crate::analysis::affine::{Affine, Var};
use crate::config::effort;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::gate::Pairs;
use crate::opt::polyhedral::model::{BufferId, Kind, Nest, Statement, Tree, statements, substitute};

/// A task on a wavefront is a run of neighbouring tiles, since a lone one would find nothing in the cache. Longer
/// runs leave too few tasks on a front to share evenly.
const TILES_IN_A_RUN: i64 = 2;

impl Planner<'_, '_> {
    /// `users` is for `overlapping_strips`.
    pub(super) fn parallelize(&mut self, trees: Vec<Tree>, users: &[BufferId]) -> Vec<Tree> {
        let each = |tree| match tree {
            Tree::Loop(nest) if !nest.stays => self.share(nest, users),
            other => vec![other],
        };
        trees.into_iter().flat_map(each).collect()
    }

    fn share(&mut self, mut nest: Nest, users: &[BufferId]) -> Vec<Tree> {
        match self.independence(&nest) {
            _ if nest.has_effects() => {}
            Ok(()) if self.is_worth_threads(&nest) => {
                let message = format!("The iterations of {} run on threads.", self.quoted(nest.var));
                self.remark(Pass::Parallel, &[nest.var], Verdict::Applied, message);
                return vec![on_threads(nest)];
            }
            Ok(()) => {}
            Err(verdict) => {
                let whole = self.wavefront(&nest).or_else(|| self.overlapping_strips(&nest, users));
                if let Some(trees) = whole.map(|tree| vec![tree]).or_else(|| self.sides_of_pivot(&nest)) {
                    return trees;
                }
                if !nest.is_tile {
                    let name = self.quoted(nest.var);
                    let message = format!("The iterations of {name} depend on each other, so they stay on one thread.");
                    self.remark(Pass::Parallel, &[nest.var], verdict, message);
                }
            }
        }
        if nest.lanes * nest.unroll == 1 {
            nest.body = self.inside(&[nest.var], |this| this.parallelize(std::mem::take(&mut nest.body), users));
        }
        vec![Tree::Loop(nest)]
    }

    fn is_worth_threads(&self, nest: &Nest) -> bool {
        // Of tiles that share a packed copy, the innermost are the most and the evenest.
        let has_finer = nest.is_tile && nest.loops().last().is_some_and(|inner| inner.is_tile && self.packs(inner));
        let takes_one_trip = |statement: &&Statement| {
            most_trips(&statement.domain, nest.var).is_some_and(|trips| trips <= i64::from(nest.lanes * nest.unroll))
        };
        let is_short = statements(&nest.body).iter().all(takes_one_trip) && !self.options.tiny_tiles;
        !(has_finer || is_short || nest.is_innermost() && self.is_in_tile_or_row())
    }

    /// Where one iteration alone changes what the others read, those before it are independent, and so are those after.
    fn sides_of_pivot(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let is_open = !nest.is_tile && !nest.is_innermost() && self.options.runs(Pass::Distribution);
        let point = is_open.then(|| self.pivot(nest)).flatten()?;
        let [before, middle, after] = self.around_pivot(nest, &point)?;
        let is_free = |side: &Tree| side.as_loop().is_some_and(|side| self.independence(side).is_ok());
        if !before.iter().chain(&after).all(is_free) {
            return None;
        }
        let (name, shown) = (self.quoted(nest.var), point.show(|var| self.model.name(var).to_string()));
        let message = format!("The iterations of {name} on each side of {shown} run on threads.");
        self.remark(Pass::Parallel, &[nest.var], Verdict::Applied, message);
        let share = |side: Vec<Tree>| side.iter().filter_map(Tree::as_loop).cloned().map(on_threads).collect();
        Some([share(before), middle, share(after)].concat())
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
    fn shared_cells<'s>(&'s self, body: &'s [Tree]) -> Vec<Pairs<'s>> {
        let all = statements(body);
        let is_own = |buffer| {
            matches!(self.model.buffers[buffer].kind, Kind::Packed { .. })
                && all.iter().any(|reader| reader.reads.iter().any(|read| read.buffer == buffer))
        };
        let conflicts = all.iter().flat_map(|source| all.iter().flat_map(|sink| self.gate().conflicts(source, sink)));
        conflicts.filter(|pairs| !is_own(pairs.buffer())).collect()
    }

    fn independence(&self, nest: &Nest) -> Result<(), Verdict> {
        let flip = self.shared_cells(&nest.body).iter().find_map(|pairs| pairs.carried_by(nest.var));
        flip.map_or(Ok(()), |flip| Err(flip.verdict()))
    }

    /// Whether the loop, or a tile loop directly inside it, needs no wavefront.
    fn has_free_tiles(&mut self, nest: &Nest) -> bool {
        let mut inner = nest.loops().filter(|inner| counts_tiles(inner));
        self.independence(nest).is_ok()
            || self.inside(&[nest.var], |this| inner.any(|inner| this.independence(inner).is_ok()))
    }

    /// Runs a band of tile loops by fronts on which the first loop goes up as the runs of the last go down.
    fn wavefront(&mut self, nest: &Nest) -> Option<Tree> {
        let (mut tiles, mut last) = (vec![nest.var], Some(nest).filter(|nest| nest.is_tile)?);
        while let [Tree::Loop(inner)] = &last.body[..]
            && counts_tiles(inner)
        {
            tiles.push(inner.var);
            last = inner;
        }
        tiles.pop();
        if tiles.is_empty() || self.inside(&tiles, |this| this.has_free_tiles(last)) {
            return None;
        }
        let (run, mut body) = (self.model.derived_var(last.var, "_run"), vec![Tree::Loop(last.clone())]);
        confine(&mut body, |_| last.var.into(), run, TILES_IN_A_RUN);
        let shared = self.shared_cells(&body);
        let keeps_order = |&slope: &i64| {
            shared.iter().all(|pairs| {
                let fronts = pairs.distance(run).plus(slope, &pairs.distance(nest.var));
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
        let slope = (1..=effort::WAVEFRONT_SLOPE).find(keeps_order)?;
        let front = self.model.derived_var(nest.var, "_front");
        substitute(&mut body, run, &(Affine::from(front) - Affine::from(nest.var) * slope));
        let Tree::Loop(across) = band(&tiles, body).pop()? else { return None };
        self.remark(Pass::Parallel, &[nest.var], Verdict::Applied, "The tiles on each wavefront run on threads.");
        band(&[front], vec![on_threads(across)]).pop()
    }
}

/// Other loops are marked as tiles only to keep their place, as a time loop is.
fn counts_tiles(nest: &Nest) -> bool {
    nest.is_tile && nest.passes.first() == Some(&Pass::Tiling)
}

pub(super) fn on_threads(mut nest: Nest) -> Tree {
    nest.parallel = true;
    nest.note(Pass::Parallel);
    Tree::Loop(nest)
}
