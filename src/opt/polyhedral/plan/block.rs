//! Blocks the nests that do n³ work on n² data, as products and factorizations do.
//!
//! Their update is a statement that accumulates along a loop `depth` into a cell that two others name: `column`, along
//! which the cell's row runs, and `row`. One operand ignores `row`, so a panel of it can stay in the first cache while
//! all rows go by, and a block of cells can stay in registers while `depth` runs.

use rustc_hash::FxHashMap;

use super::Planner;
use super::tile::{band, confine, confine_statement};
use crate::analysis::affine::{Affine, Var};
use crate::config::effort;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::{VALUE, most_trips};
use crate::opt::polyhedral::model::{
    Access, Nest, Site, Statement, Tree, for_each_nest, for_each_statement, retain, statements,
};

const FACTORIZATION_TILE: i64 = 32;
const FEWEST_TRIPS: i64 = 16;
/// Of the three loops together.
const MOST_TRIPS_WITHOUT_TILES: i64 = 20;

#[derive(Clone, Copy)]
pub struct Roles {
    pub row: Var,
    pub column: Var,
    pub depth: Var,
}

/// A tile loop, and the number of iterations in each of its tiles.
pub type Tiles = (Var, i64);

impl Planner<'_, '_> {
    pub(super) fn block(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let sites = nest.sites();
        if sites.len() > effort::BLOCKED_STATEMENTS
            || sites.iter().any(|site| site.loops.iter().any(|inner| inner.is_tile))
        {
            return None;
        }
        let is_top = |roles: &Roles| [roles.row, roles.column, roles.depth].contains(&nest.var);
        let updates: Vec<(usize, Roles)> = sites
            .iter()
            .enumerate()
            .filter_map(|(index, site)| Some((index, self.roles(site).filter(is_top)?)))
            .collect();
        let &(index, roles) = updates.first()?;
        let (mut large, mut trees) = (nest.clone(), Vec::new());
        // A part of a distributed nest may share its scalars with the other parts.
        if let Some(is_small) = self.smallness(sites[index].statement, roles).filter(|_| nest.passes.is_empty()) {
            for_each_statement(&mut large.body, &mut |statement| statement.restrict(is_small.negated()));
            trees.push(Tree::Loop(self.as_written(nest, is_small)));
        }
        match self
            .isolated(&large, index, roles)
            .or_else(|verdict| self.blocked_in_place(&large, &updates).ok_or(verdict))
        {
            Ok(blocked) => Some([trees, blocked].concat()),
            Err(verdict) => {
                self.remark(
                    Pass::Tiling,
                    &[nest.var],
                    verdict,
                    "The nest reuses its data, but cannot be cut into tiles.",
                );
                None
            }
        }
    }

    /// The condition under which the three loops are too short for tiles to pay.
    fn smallness(&self, update: &Statement, roles: Roles) -> Option<Affine> {
        let mut slack = Affine::from(if self.options.tiny_tiles { 4 } else { MOST_TRIPS_WITHOUT_TILES });
        for var in [roles.row, roles.column, roles.depth] {
            let sides = self.scope().range([(&var.into(), &update.domain[..])])?;
            let [lower, upper] =
                sides.each_ref().map(|side| side.0[0].iter().find(|bound| bound.coefficient(VALUE).abs() == 1));
            slack = slack - lower? - upper? - 1;
        }
        slack.as_constant().is_none().then_some(slack)
    }

    /// A copy of the nest for where `condition` holds, with scalars of its own, which no step is to touch.
    fn as_written(&mut self, nest: &Nest, condition: Affine) -> Nest {
        let (mut copy, mut renamed) = (Nest { stays: true, ..nest.clone() }, FxHashMap::default());
        for_each_statement(&mut copy.body, &mut |statement| {
            statement.restrict(condition.clone());
            for access in statement.accesses_mut().filter(|access| access.has(nest.var)) {
                if self.model.buffers[access.buffer].rank == 0 {
                    let twin = self.model.buffers[access.buffer].clone();
                    access.buffer = *renamed.entry(access.buffer).or_insert_with(|| self.model.buffers.push(twin));
                }
            }
        });
        copy
    }

    fn roles(&self, site: &Site) -> Option<Roles> {
        let (statement, write) = (site.statement, &site.statement.write);
        if site.loops.len() < 3 || !statement.accesses().all(Access::is_affine) || !statement.reads.contains(write) {
            return None;
        }
        let inwards = || site.loops.iter().rev().map(|nest| nest.var);
        let depth = inwards().find(|&var| write.ignores(var))?;
        let column = inwards().find(|&var| write.stride(var) == Some(1))?;
        let has_operand = |along: Var, not: Var| {
            statement.reads.iter().any(|read| read.has(along) && read.has(depth) && !read.has(not))
        };
        let row = inwards()
            .find(|&var| var != column && write.has(var) && has_operand(column, var) && has_operand(var, column))?;
        let is_long = |var| {
            self.options.tiny_tiles || most_trips(&statement.domain, var).is_none_or(|trips| trips >= FEWEST_TRIPS)
        };
        [row, column, depth].into_iter().all(is_long).then_some(Roles { row, column, depth })
    }

    /// The update on its own, between what stood before it and what stood after.
    fn isolated(&mut self, nest: &Nest, index: usize, roles: Roles) -> Result<Vec<Tree>, Verdict> {
        let part = |wanted: std::cmp::Ordering| {
            let (mut trees, mut place) = (vec![Tree::Loop(nest.clone())], 0..);
            retain(&mut trees, &mut |_| place.next().is_some_and(|place| place.cmp(&index) == wanted));
            for_each_nest(&mut trees, &mut |nest| nest.note(Pass::Distribution));
            trees
        };
        let (before, after) = (part(std::cmp::Ordering::Less), part(std::cmp::Ordering::Greater));
        let distributes = !before.is_empty() || !after.is_empty();
        if distributes && !(self.options.runs(Pass::Distribution) && self.may_expand(&[Tree::Loop(nest.clone())])) {
            return Err(Verdict::Unsupported);
        }
        let site = &nest.sites()[index];
        let is_other = |inner: &&&Nest| ![roles.row, roles.column, roles.depth].contains(&inner.var);
        let others: Vec<&Nest> = site.loops.iter().filter(is_other).copied().collect();
        let mut update = site.statement.clone();
        let (width, height) = self.panel(&update);
        let [depths, rows, columns] = [
            (roles.depth, height),
            (roles.row, self.tile_size((self.options.machine().second_cache / 1024 * 3 / 4).min(384))),
            (roles.column, width),
        ]
        .map(|(var, size)| self.cut(&mut update, var, size));
        let around = |body: Vec<Tree>| {
            others.iter().rev().fold(body, |body, other| vec![Tree::Loop(Nest { is_tile: true, ..other.around(body) })])
        };
        let plain = around(band(&[depths.0, rows.0, columns.0], points(update.clone(), roles)));
        self.judge(&[&before[..], &plain, &after].concat())?;

        let mut outer: Vec<Var> = others.iter().map(|other| other.var).collect();
        outer.extend([depths.0, rows.0]);
        let blocked = self.inside(&outer, |this| {
            let mut body = this.pack_rows(&mut update, roles, rows, depths);
            let panel = this.inside(&[columns.0], |this| this.pack_panel(&mut update, roles, depths, columns));
            body.extend(band(&[columns.0], [panel, points(update, roles)].concat()));
            body
        });
        let message = format!(
            "Cut the nest into tiles of {} by {} by {} iterations of {}, {} and {}, so that its operands stay in the caches.",
            rows.1,
            columns.1,
            depths.1,
            self.quoted(roles.row),
            self.quoted(roles.column),
            self.quoted(roles.depth)
        );
        self.remark(Pass::Tiling, &[nest.var], Verdict::Applied, message);
        if distributes {
            let message = "Split the nest, so that its accumulation could be tiled on its own.";
            self.remark(Pass::Distribution, &[nest.var], Verdict::Applied, message);
        }
        let (before, after) = (self.reorder_each(before), self.reorder_each(after));
        Ok([before, around(band(&[depths.0, rows.0], blocked)), after].concat())
    }

    /// The columns and the depth of a panel.
    fn panel(&self, update: &Statement) -> (i64, i64) {
        let row_bytes = i64::from(self.options.machine().vector_bits / 2).max(128);
        let columns = row_bytes / i64::from(self.model.buffers[update.write.buffer].element.bytes());
        match self.options.tiny_tiles {
            true => (columns / 4, 3),
            false => (columns, (self.options.machine().first_cache / row_bytes).min(128)),
        }
    }

    fn cut(&mut self, update: &mut Statement, var: Var, size: i64) -> Tiles {
        let tile = self.model.derived_var(var, "_tile");
        confine_statement(update, var.into(), tile, size);
        (tile, size)
    }

    /// A factorization reads what it writes. Its cells are finished a tile at a time: first comes all that finished
    /// tiles contribute, which is a product, and then the rest in the order of the source.
    fn blocked_in_place(&mut self, nest: &Nest, updates: &[(usize, Roles)]) -> Option<Vec<Tree>> {
        let all = statements(&nest.body);
        let is_matrix =
            |write: &Access| write.buffer == all[0].write.buffer && write.subscripts.len() == 2 && write.is_affine();
        if nest.depth() != 3 || !all.iter().all(|statement| is_matrix(&statement.write)) {
            return None;
        }
        let size = self.tile_size(FACTORIZATION_TILE);
        let tiles = [updates[0].1.row, updates[0].1.column].map(|var| self.model.derived_var(var, "_tile"));
        let mut rest = vec![Tree::Loop(nest.clone())];
        for (dimension, &tile) in tiles.iter().enumerate() {
            confine(
                &mut rest,
                |statement| statement.write.forms().nth(dimension).cloned().unwrap_or_default(),
                tile,
                size,
            );
        }
        // A product needs only tiles that are above or to the left, where its depth stays below that subscript.
        let mut finished: Vec<[Option<Affine>; 2]> = vec![[None, None]; all.len()];
        let mut products = Vec::new();
        for &(index, roles) in updates {
            let mut product = statements(&rest)[index].clone();
            for ((form, tile), limit) in all[index].write.forms().zip(tiles).zip(&mut finished[index]) {
                let is_below = self.solver.implies(&all[index].domain, &(form.clone() - roles.depth));
                *limit = is_below.then(|| Affine::from(tile) * size - roles.depth - 1);
            }
            finished[index].iter().flatten().for_each(|limit| product.restrict(limit.clone()));
            if finished[index].iter().any(Option::is_some) {
                self.uncouple(&mut product, [roles.row, roles.column, roles.depth]);
                let height = self.panel(&product).1;
                products.push((self.cut(&mut product, roles.depth, height), product, roles));
            }
        }
        products.first()?;

        // Off the diagonal, the rows or the columns of a tile are independent of each other.
        let gap = Affine::from(tiles[0]) - tiles[1];
        let mut remainders = Vec::new();
        for (side, lesser) in
            [(vec![gap.clone() - 1], 1), (vec![gap.clone(), -gap.clone()], 0), (vec![gap.negated()], 0)]
        {
            let (mut part, mut limits) = (rest.clone(), finished.iter());
            for_each_statement(&mut part, &mut |statement| {
                let limit = limits.next().and_then(|limits| limits[lesser].as_ref().or(limits[1 - lesser].as_ref()));
                side.iter().cloned().chain(limit.map(Affine::negated)).for_each(|form| statement.restrict(form));
            });
            self.drop_empty(&mut part);
            remainders.extend(part);
        }
        let plain =
            products.iter().flat_map(|(depths, update, roles)| band(&[depths.0], points(update.clone(), *roles)));
        if !self.allows(&band(&tiles, plain.chain(remainders.iter().cloned()).collect())) {
            return None;
        }
        let mut body = Vec::new();
        for (depths, mut update, roles) in products {
            let is_plain = update.write.forms().nth(1) == Some(&roles.column.into());
            let pack = |this: &mut Self| {
                if is_plain { this.pack_panel(&mut update, roles, depths, (tiles[1], size)) } else { Vec::new() }
            };
            let panel = self.inside(&[tiles[0], tiles[1], depths.0], pack);
            body.extend(band(&[depths.0], [panel, points(update, roles)].concat()));
        }
        body.extend(remainders);
        let message = format!(
            "Finishes the matrix in tiles of {size} by {size}, so that most of the work is a product of finished tiles."
        );
        self.remark(Pass::Tiling, &[nest.var], Verdict::Applied, message);
        Some(band(&tiles, body))
    }
}

fn points(update: Statement, roles: Roles) -> Vec<Tree> {
    let around = |body, var| vec![Tree::Loop(Nest { passes: vec![Pass::Tiling], ..Nest::new(var, body) })];
    [roles.depth, roles.column, roles.row].into_iter().fold(vec![Tree::Statement(update)], around)
}
