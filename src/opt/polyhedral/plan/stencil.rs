//! Tiles a time loop together with the sweeps inside it, so that a piece of the grid takes many steps while it is in
//! the cache. Each sweep, and each step, lags the one before by as much as its dependences reach; tiles are cut in
//! these skewed positions, and inside a tile the loops stay as they were.

use super::Planner;
use super::tile::{band, confine};
use crate::analysis::affine::{Affine, Var};
use crate::config::effort;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::model::{Access, Nest, Statement, Tree, for_each_nest, statements};

/// One nest, or one statement, in the body of the time loop.
struct Sweep<'s> {
    statements: Vec<&'s Statement>,
    /// Where in the grid an iteration writes.
    position: Vec<Affine>,
}

/// In one dimension: by how much each sweep lags, and each step.
struct Skew {
    lags: Vec<i64>,
    slope: i64,
}

impl Planner<'_, '_> {
    pub(super) fn tile_in_time(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let mut sweeps: Vec<Sweep> = nest.body.iter().map(|tree| self.sweep(tree, nest.var)).collect::<Option<_>>()?;
        let is_inner = |var: Var| !self.is_outer(var);
        for dimension in (0..sweeps[0].position.len()).rev() {
            let is_fixed = |sweep: &Sweep| sweep.position.get(dimension).is_some_and(|form| !form.vars().any(is_inner));
            if sweeps.iter().all(is_fixed) {
                sweeps.iter_mut().for_each(|sweep| _ = sweep.position.remove(dimension));
            }
        }
        let rank = sweeps[0].position.len();
        let is_grid = sweeps.iter().all(|sweep| sweep.position.len() == rank) && nest.depth() == rank + 1;
        if !is_grid || nest.sites().len() > effort::SKEWED_STATEMENTS || !self.options.runs(Pass::Skewing) {
            return None;
        }
        // The number of steps, and the size in each dimension. Whole rows go through the vectors fastest.
        let (steps, sizes): (i64, &[i64]) = match rank {
            1 => (32, &[2048]),
            2 => (8, &[16, 2048]),
            3 => (4, &[4, 16]),
            _ => return None,
        };
        let domain = &sweeps[0].statements[0].domain;
        if !self.options.tiny_tiles && most_trips(domain, nest.var).is_some_and(|trips| trips < 3) {
            return None;
        }
        let (steps, time_tile) = (self.tile_size(steps), self.model.derived_var(nest.var, "_tile"));
        let step_in_tile = Affine::from(nest.var) - Affine::from(time_tile) * steps;
        let (mut body, mut tiles) = (nest.body.clone(), vec![time_tile]);
        confine(&mut body, |_| nest.var.into(), time_tile, steps);
        for (dimension, &size) in sizes.iter().enumerate() {
            let Some(skew) = self.skew(&sweeps, nest.var, dimension) else { break };
            let named = sweeps
                .iter()
                .find_map(|sweep| sweep.position[dimension].vars().find(|&var| !self.model.is_symbol(var)))?;
            let tile = self.model.derived_var(named, "_tile");
            for ((tree, sweep), lag) in body.iter_mut().zip(&sweeps).zip(skew.lags) {
                let position = step_in_tile.clone() * skew.slope + &sweep.position[dimension] + lag;
                confine(std::slice::from_mut(tree), |_| position.clone(), tile, self.tile_size(size));
            }
            // The tiles of the first dimension go innermost, so that each takes up the rows that the last has left.
            tiles.insert(1, tile);
        }
        let mut tiled = band(&tiles, vec![Tree::Loop(nest.around(body.clone()))]);
        if tiles.len() == 1 || !self.allows(&tiled) {
            return None;
        }
        // The sweeps stay apart, which keeps their loops plain; their data is in the cache anyway.
        let body = self.inside(&[&tiles[..], &[nest.var]].concat(), |this| this.arrange_insides(body));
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

    fn sweep<'s>(&self, tree: &'s Tree, time: Var) -> Option<Sweep<'s>> {
        let all = statements(std::slice::from_ref(tree));
        let is_perfect = tree.as_loop().is_none_or(|nest| {
            nest.sites().iter().all(|site| {
                site.loops.len() == nest.depth()
                    && site.loops.iter().all(|inner| !inner.is_tile && (inner.is_innermost() || inner.body.len() == 1))
            })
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
        let grid = all
            .iter()
            .map(|statement| &statement.write)
            .find(|write| self.model.buffers[write.buffer].array.is_some())?;
        let is_plain = |form: &Affine| {
            form.vars().filter(|&var| is_inner(var)).map(|var| form.coefficient(var)).all(|step| step == 1)
        };
        let position: Vec<Affine> = grid.forms().cloned().collect();
        (position.iter().all(is_plain) && !grid.has(time)).then_some(Sweep { statements: all, position })
    }

    fn skew(&self, sweeps: &[Sweep], time: Var, dimension: usize) -> Option<Skew> {
        // How far back in the grid the sink of a dependence can lie, in the same step or in a later one.
        let reach = |source: &Sweep, sink: &Sweep, is_later: bool| {
            let mut most = -effort::SKEW_REACH;
            for (from, to) in source.statements.iter().flat_map(|from| sink.statements.iter().map(move |to| (from, to)))
            {
                for pairs in self.gate().dependences(from, to) {
                    let pairs =
                        if is_later { pairs.with(pairs.distance(time) - 1) } else { pairs.in_one_iteration(&time) };
                    let Some(pairs) = pairs else { continue };
                    most = pairs.greatest(
                        &-pairs.gap(&source.position[dimension], &sink.position[dimension]),
                        most,
                        effort::SKEW_REACH,
                    )?;
                }
            }
            Some(most)
        };
        let mut lags: Vec<i64> = Vec::new();
        for sink in sweeps {
            reach(sink, sink, false).filter(|&back| back <= 0)?;
            let lag = sweeps
                .iter()
                .zip(&lags)
                .try_fold(0, |most, (source, lag)| Some((lag + reach(source, sink, false)?).max(most)))?;
            lags.push(lag);
        }
        let mut slope = 0;
        for (source, source_lag) in sweeps.iter().zip(&lags) {
            for (sink, sink_lag) in sweeps.iter().zip(&lags) {
                slope = slope.max(source_lag + reach(source, sink, true)? - sink_lag);
            }
        }
        Some(Skew { lags, slope })
    }
}
