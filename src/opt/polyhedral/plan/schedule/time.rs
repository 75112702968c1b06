//! Tiles a band whose first coordinate is a time loop, so that a piece of the grid takes many steps while it is in the
//! cache. Tiles are cut in the skewed coordinates, and inside a tile each sweep keeps its own loops.
//!
//! ```text
//! for t { for i { b[i] = f(a[i - 1], a[i + 1]); }      for steps { for tile { for t in steps {
//!         for i { a[i] = f(b[i - 1], b[i + 1]); } }        for i in tile - 2t { … } for i in tile - 2t - 1 { … } } } }
//! ```

use super::band::Group;
use crate::analysis::affine::{Affine, Var};
use crate::config::effort;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::model::{Access, Nest, Tree, for_each_nest, statements};
use crate::opt::polyhedral::plan::Planner;
use crate::opt::polyhedral::plan::tile::{band, confine};

impl Planner<'_, '_> {
    pub(super) fn tile_in_time(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let mut sweeps: Vec<Group> = nest.body.iter().map(|tree| self.sweep(tree, nest.var)).collect::<Option<_>>()?;
        let rank = self.moving_rank(&mut sweeps).filter(|&rank| nest.depth() == rank + 1)?;
        let first = sweeps[0].statements[0];
        let is_short = most_trips(&first.domain, nest.var).is_some_and(|trips| trips <= effort::ROTATION_PERIOD as i64);
        if is_short || nest.has_effects() || !self.options.runs(Pass::Skewing) {
            return None;
        }
        let (steps, sizes) = self.time_tile(rank, self.model.buffers[first.write.buffer].element.bytes().into())?;
        let (steps, time_tile) = (self.tile_size(steps), self.model.derived_var(nest.var, "_tile"));
        let step_in_tile = Affine::from(nest.var) - Affine::from(time_tile) * steps;
        let (mut body, mut tiles, mut is_skewed) = (nest.body.clone(), vec![time_tile], false);
        confine(&mut body, |_| nest.var.into(), time_tile, steps);
        for (dimension, size) in sizes.into_iter().enumerate() {
            let Some(skew) = self.coordinate(&sweeps, dimension, Some(nest.var)) else { break };
            is_skewed |= skew.slope != 0;
            let named =
                sweeps.iter().find_map(|sweep| sweep.position[dimension].vars().find(|&var| !self.is_outer(var)))?;
            let tile = self.model.derived_var(named, "_tile");
            for ((tree, sweep), lag) in body.iter_mut().zip(&sweeps).zip(skew.lags) {
                let position = (step_in_tile.clone() * skew.slope + lag).plus(skew.sign, &sweep.position[dimension]);
                confine(std::slice::from_mut(tree), |_| position.clone(), tile, self.tile_size(size));
            }
            // The tiles of the first dimension go innermost, so that each takes up the rows that the last has left.
            tiles.insert(1, tile);
        }
        let mut tiled = band(&tiles, vec![Tree::Loop(nest.around(body.clone()))]);
        if tiles.len() == 1 || !self.allows(&tiled) {
            return None;
        }
        // Skewed sweeps stay apart, which keeps their loops plain; their data is in the cache anyway.
        let body = self.inside(&[&tiles[..], &[nest.var]].concat(), |this| {
            let in_order = this.replace_each(body, Self::interchange);
            let joined = if is_skewed { in_order } else { this.fuse(in_order) };
            this.arrange_insides(joined)
        });
        tiled = band(&tiles, vec![Tree::Loop(Nest { is_tile: true, ..nest.around(body) })]);
        for_each_nest(&mut tiled, &mut |inner| inner.note(Pass::Skewing));
        let message = format!(
            "Each tile of the grid takes {steps} steps of loop {} while it is in the cache.",
            self.quoted(nest.var)
        );
        self.remark(Pass::Tiling, &[nest.var], Verdict::Applied, message);
        let message = "Each sweep lags the one before it, so that a tile finds its neighbours' values ready.";
        self.remark(Pass::Skewing, &[nest.var], Verdict::Applied, message);
        Some(tiled)
    }

    /// The number of steps, and the size in each dimension. A piece of a line takes half of the first cache, and the rows
    /// of a plane a quarter of the second. In space, whole rows go through the vectors fastest.
    fn time_tile(&self, rank: usize, bytes: i64) -> Option<(i64, Vec<i64>)> {
        const ROWS: i64 = 16;
        let machine = self.options.machine();
        match rank {
            1 => Some((32, vec![machine.first_cache / 2 / bytes])),
            2 => Some((8, vec![ROWS, machine.second_cache / 4 / ROWS / bytes])),
            3 => Some((4, vec![4, ROWS])),
            _ => None,
        }
    }

    /// One nest, or one statement, in the body of the time loop.
    fn sweep<'s>(&self, tree: &'s Tree, time: Var) -> Option<Group<'s>> {
        let all = statements(std::slice::from_ref(tree));
        let is_perfect = tree.as_loop().is_none_or(|nest| {
            let is_alone = |inner: &&Nest| inner.is_innermost() || inner.body.len() == 1;
            nest.sites().iter().all(|site| site.loops.len() == nest.depth() && site.loops.iter().all(is_alone))
        });
        let is_inner = |var: Var| var != time && !self.is_outer(var);
        // A private array that each step makes anew would have to be kept for all the steps of a tile.
        let fits = |access: &Access| match self.model.buffers[access.buffer].array {
            Some(_) => access.is_affine() && !(access.has(time) && access.vars().any(is_inner)),
            None => !access.has(time) || access.vars().any(is_inner),
        };
        if !is_perfect || !all.iter().flat_map(|statement| statement.accesses()).all(fits) {
            return None;
        }
        let mut writes = all.iter().map(|statement| &statement.write);
        let grid = writes.find(|write| self.model.buffers[write.buffer].array.is_some())?;
        // What a private array has before its own subscripts says nothing about the grid.
        let added =
            if self.model.is_private(grid) { grid.subscripts.len() - self.model.buffers[grid.buffer].rank } else { 0 };
        let position: Vec<Affine> = grid.forms().skip(added).cloned().collect();
        let is_plain = |form: &Affine| form.terms().iter().all(|&(var, step)| !is_inner(var) || step.abs() == 1);
        (position.iter().all(is_plain) && !grid.has(time)).then_some(Group { statements: all, position })
    }
}
