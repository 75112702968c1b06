//! Tiles a component whose updates read what it has written, as factorizations, solves and dynamic programs over
//! intervals do.
//!
//! Each statement is rewritten in the coordinates of its cell, and the cells are finished a tile at a time. Within a tile,
//! index-set splitting (Griebl, Feautrier and Lengauer, 2000) takes out the updates whose operands lie in finished tiles.
//! They come first, as a product. The rest runs cell by cell.
//!
//! ```text
//! for k { for i in k + 1..n { a[i, k] /= a[k, k];      for rows { for columns {
//!     for j in k + 1..n {                                  for i, j, k before both { a[i, j] -= a[i, k] * a[k, j]; }
//!         a[i, j] -= a[i, k] * a[k, j]; } } }              for i, j { for the other k { … } a[i, j] /= a[j, j]; } } }
//! ```

use super::band::Group;
use super::product::{points, roles_among};
use crate::analysis::affine::{Affine, Var};
use crate::base::graph::ordered_components;
use crate::config::machine::LINE_BYTES;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::model::{Access, BufferId, Nest, Site, Statement, Tree, for_each_nest, nested, substitute};
use crate::opt::polyhedral::plan::Planner;
use crate::opt::polyhedral::plan::tile::{band, confine_statement};

/// The coordinates of the cells, each with its direction and its tile loop; and the loop along which updates run.
struct Space {
    axes: Vec<Axis>,
    depth: Var,
    size: i64,
    written: Vec<BufferId>,
}

#[derive(Clone, Copy)]
struct Axis {
    var: Var,
    sign: i64,
    tile: Var,
}

impl Planner<'_, '_> {
    /// Whether an update of the nest reads another cell that the nest writes, and walks along such cells.
    pub(super) fn feeds_updates(&self, nest: &Nest) -> bool {
        let sites = nest.sites();
        let is_fed = |site: &Site| {
            let is_long = |&depth: &Var| self.options.tiny_tiles || most_trips(&site.statement.domain, depth).is_none();
            let walks = |depth: Var| {
                site.statement.reads.iter().any(|read| read.has(depth) && read.buffer == site.statement.write.buffer)
            };
            self.depth_of(site).filter(is_long).is_some_and(walks)
        };
        sites.iter().any(is_fed)
    }

    pub(super) fn tile_cells(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let sites = nest.sites();
        let is_bound = nest.has_effects() && sites.iter().any(|site| site.statement.awaits_checks);
        if !self.feeds_updates(nest) || is_bound {
            return None;
        }
        let written: Vec<BufferId> = sites.iter().map(|site| site.statement.write.buffer).collect();
        let mut groups = Vec::new();
        for site in &sites {
            let position = cell_of(site.statement, &written)?.forms().cloned().collect();
            groups.push(Group { statements: vec![site.statement], position });
        }
        let rank = self.moving_rank(&mut groups).filter(|rank| (1..=2).contains(rank))?;
        let update = sites.iter().position(|site| self.depth_of(site).is_some())?;
        let mut axes = Vec::new();
        for dimension in 0..rank {
            let sign = self.coordinate(&groups, dimension, None)?.sign;
            let named = groups[update].position[dimension].vars().filter(|&var| !self.is_outer(var)).last()?;
            axes.push(Axis {
                var: self.model.derived_var(named, ""),
                sign,
                tile: self.model.derived_var(named, "_tile"),
            });
        }
        let depth = self.model.derived_var(self.depth_of(&sites[update])?, "");
        let size = self.cell_tile(rank, self.model.buffers[written[update]].element.bytes().into());
        let space = Space { axes, depth, size, written };
        let placed = sites.iter().zip(groups).map(|(site, group)| space.place(site, group.position));
        let steps = self.steps_of_a_cell(&space, placed.collect::<Option<_>>()?)?;

        let tiles: Vec<Var> = space.axes.iter().map(|axis| axis.tile).collect();
        let finished: Vec<Vec<Affine>> = steps.iter().map(|step| space.finished(step)).collect();
        let products = steps.iter().zip(&finished).filter(|(_, limits)| !limits.is_empty());
        let products: Vec<Vec<Statement>> =
            products.map(|(step, limits)| step.iter().map(|update| update.within(limits.clone())).collect()).collect();
        products.first()?;
        let rest: Vec<Tree> =
            space.sides().into_iter().flat_map(|side| self.unfinished(&space, &steps, &finished, &side)).collect();
        let plain: Vec<Tree> = products.iter().flat_map(|updates| space.points(updates.clone())).collect();
        if !self.allows(&band(&tiles, [plain, rest.clone()].concat())) {
            return None;
        }
        let mut body = Vec::new();
        for updates in products {
            body.extend(self.inside(&tiles, |this| this.product_in_tile(&space, updates)));
        }
        body.extend(rest);
        for_each_nest(&mut body, &mut |nest| nest.note(Pass::Tiling));
        let shape = if rank == 1 { format!("{size}") } else { format!("{size} by {size}") };
        let message =
            format!("Finishes the cells in tiles of {shape}, so that most of the work is a product of finished tiles.");
        self.remark(Pass::Tiling, &[nest.var], Verdict::Applied, message);
        Some(band(&tiles, body))
    }

    /// The side of a tile. Along a line it is a few vectors, and in a plane the three tiles of an update fit the first cache.
    fn cell_tile(&self, rank: usize, bytes: i64) -> i64 {
        let in_plane = 1 << ((self.options.machine().first_cache / 3 / 8).ilog2() / 2);
        self.tile_size(if rank == 1 { (LINE_BYTES / bytes).clamp(8, 32) } else { in_plane })
    }

    /// The statements in the order in which one cell needs them. Those of one step share a loop along the depth.
    fn steps_of_a_cell(&mut self, space: &Space, all: Vec<Statement>) -> Option<Vec<Vec<Statement>>> {
        let vars: Vec<Var> = space.axes.iter().map(|axis| axis.var).collect();
        let edges: Vec<Vec<bool>> = self.inside(&vars, |this| {
            let depends = |from, to| this.gate().dependences(from, to).any(|pairs| pairs.may_exist());
            all.iter().map(|from| all.iter().map(|to| !std::ptr::eq(from, to) && depends(from, to)).collect()).collect()
        });
        let step = |members: Vec<usize>| {
            let step: Vec<Statement> = members.into_iter().map(|member| all[member].clone()).collect();
            (step.len() == 1 || step.iter().all(|statement| space.is_update(statement))).then_some(step)
        };
        ordered_components(all.len(), |from, to| edges[from][to]).into_iter().map(step).collect()
    }

    /// All that is left of a tile after its products, where the tile lies on this side of the diagonal.
    fn unfinished(
        &mut self,
        space: &Space,
        steps: &[Vec<Statement>],
        finished: &[Vec<Affine>],
        side: &[Affine],
    ) -> Vec<Tree> {
        let mut body = Vec::new();
        for (step, limits) in steps.iter().zip(finished) {
            let step: Vec<Statement> = step.iter().map(|statement| statement.within(side.to_vec())).collect();
            let mut limits = limits.clone();
            self.solver.prune(&mut limits, side);
            // The parts go in the order of the depth: one that a limit bounds from above comes first.
            limits.sort_by_key(|limit| -limit.coefficient(space.depth));
            for failed in 0..limits.len().max(1) {
                let part = limits[..failed].iter().cloned().chain(limits.get(failed).map(Affine::negated));
                let mut part: Vec<Statement> = step.iter().map(|statement| statement.within(part.clone())).collect();
                part.retain(|statement| !self.solver.refutes(statement.domain.iter().chain(&self.model.context)));
                part.iter_mut().for_each(|statement| self.uncouple(statement, &space.vars()));
                let is_loop = part.first().is_some_and(|statement| space.is_update(statement));
                body.extend(nested(
                    &[space.depth][..usize::from(is_loop)],
                    part.into_iter().map(Tree::Statement).collect(),
                ));
            }
        }
        if body.is_empty() {
            return body;
        }
        for axis in space.axes.iter().filter(|axis| axis.sign < 0) {
            substitute(&mut body, axis.var, &-Affine::from(axis.var));
        }
        let vars: Vec<Var> = space.axes.iter().map(|axis| axis.var).collect();
        let tiles: Vec<Var> = space.axes.iter().map(|axis| axis.tile).collect();
        let around = [&tiles[..], &vars[..vars.len() - 1]].concat();
        let last = self.inside(&around, |this| this.separate_each(nested(&vars[vars.len() - 1..], body)));
        nested(&vars[..vars.len() - 1], last)
    }

    fn product_in_tile(&mut self, space: &Space, mut updates: Vec<Statement>) -> Vec<Tree> {
        updates.iter_mut().for_each(|update| self.uncouple(update, &space.vars()));
        let Some(roles) = roles_among(&updates[0], &space.vars(), space.depth) else { return space.points(updates) };
        let (uncut, height) = (updates.clone(), self.panel(&updates[0]).1);
        let depths = self.cut(&mut updates, space.depth, height);
        if !self.allows(&band(&[depths.0], points(updates.clone(), roles))) {
            return space.points(uncut);
        }
        let mut panels = Vec::new();
        if let ([update], &[_, column]) = (&mut updates[..], &space.axes[..])
            && column.sign > 0
            && column.var == roles.column
        {
            panels = self.inside(&[depths.0], |this| this.pack_panel(update, roles, depths, (column.tile, space.size)));
        }
        band(&[depths.0], [panels, points(updates, roles)].concat())
    }
}

/// A check stands at the cell that it looks at.
fn cell_of<'s>(statement: &'s Statement, written: &[BufferId]) -> Option<&'s Access> {
    let looked_at = || statement.reads.iter().find(|read| written.contains(&read.buffer));
    (if statement.check.is_some() { looked_at() } else { Some(&statement.write) }).filter(|cell| cell.is_affine())
}

impl Space {
    fn vars(&self) -> Vec<Var> {
        self.axes.iter().map(|axis| axis.var).chain([self.depth]).collect()
    }

    fn is_update(&self, statement: &Statement) -> bool {
        statement.domain.iter().any(|bound| bound.has(self.depth))
    }

    /// The statement in the variables of the space, within one tile.
    fn place(&self, site: &Site, mut position: Vec<Affine>) -> Option<Statement> {
        let (mut statement, mut free) =
            (site.statement.clone(), site.loops.iter().map(|nest| nest.var).collect::<Vec<_>>());
        for (dimension, axis) in self.axes.iter().enumerate() {
            let gap = position[dimension].clone() - axis.var;
            match free.iter().enumerate().rev().find_map(|(place, &var)| Some((place, gap.solved_for(var)?))) {
                Some((place, value)) => {
                    let var = free.remove(place);
                    statement.substitute(var, &value);
                    position.iter_mut().for_each(|form| form.substitute(var, &value));
                }
                None if free.iter().any(|&var| gap.has(var)) => return None,
                None => [-gap.clone(), gap].into_iter().for_each(|side| statement.restrict(side)),
            }
            confine_statement(&mut statement, Affine::from(axis.var) * axis.sign, axis.tile, self.size);
        }
        match free[..] {
            [] => {}
            // The depth counts as an operand's subscript does, so that no other loop moves that operand.
            [var] => {
                let forms = || statement.reads.iter().flat_map(Access::forms).filter(|form| form.coefficient(var) == 1);
                let plainest = forms().min_by_key(|form| form.terms().len()).cloned().unwrap_or(var.into());
                statement.substitute(var, &(Affine::from(self.depth) - (plainest.without(var) - plainest.constant())));
            }
            _ => return None,
        }
        Some(statement)
    }

    /// The constraints under which every operand of a step that the component writes lies in an earlier tile.
    fn finished(&self, step: &[Statement]) -> Vec<Affine> {
        let mut limits = Vec::new();
        for update in step.iter().filter(|statement| self.is_update(statement)) {
            for read in update.reads.iter().filter(|read| self.written.contains(&read.buffer) && **read != update.write)
            {
                let mut along = read.forms().rev().zip(self.axes.iter().rev());
                let Some((form, axis)) = along.find(|(form, _)| form.has(self.depth)) else { return Vec::new() };
                let limit = (Affine::from(axis.tile) * self.size - 1).plus(-axis.sign, form);
                limits.extend((!limits.contains(&limit)).then_some(limit));
            }
        }
        limits
    }

    /// Off the diagonal, the rows or the columns of a tile are independent of each other.
    fn sides(&self) -> Vec<Vec<Affine>> {
        match self.axes[..] {
            [rows, columns] if rows.sign == columns.sign => {
                let gap = Affine::from(rows.tile) - columns.tile;
                vec![vec![gap.clone() - 1], vec![gap.clone(), -gap.clone()], vec![gap.negated()]]
            }
            _ => vec![Vec::new()],
        }
    }

    fn points(&self, updates: Vec<Statement>) -> Vec<Tree> {
        nested(&self.vars(), updates.into_iter().map(Tree::Statement).collect())
    }
}
