//! Tiles updates that do n³ work on n² data, as in Goto and van de Geijn's product (2008).
//!
//! An update accumulates along a loop `depth` into a cell that two others name: `column`, along which the cell's row
//! runs, and `row`. One operand ignores `row`, so a panel of it can stay in the first cache while all rows go by, and a
//! block of cells can stay in registers while `depth` runs.
//!
//! ```text
//! for k { for j { for i {                  for depths { for rows { for columns { panel = b[depths, columns];
//!     c[i, j] += a[i, k] * b[k, j]; } } }      for i { for j { for k { c[i, j] += a[i, k] * panel[k, j]; } } } } } }
//! ```

use crate::analysis::affine::{Affine, Var};
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::{Scope, VALUE, most_trips};
use crate::opt::polyhedral::model::{Access, Nest, Site, Statement, Tree, for_each_nest, nested};
use crate::opt::polyhedral::plan::Planner;
use crate::opt::polyhedral::plan::tile::{band, confine_statement};

const FEWEST_TRIPS: i64 = 16;
/// Of the three loops together.
const MOST_TRIPS_WITHOUT_TILES: i64 = 20;
/// So few rows do not repay the copy of a panel.
const MOST_ROWS_WITHOUT_TILES: i64 = 3;
const DEEPEST_PANEL: i64 = 128;
/// A tile's rows are a multiple of this, as every register block's height divides it.
const ROW_BLOCK: i64 = 24;

#[derive(Clone, Copy, PartialEq)]
pub struct Roles {
    pub row: Var,
    pub column: Var,
    pub depth: Var,
}

impl Roles {
    pub fn includes(self, var: Var) -> bool {
        [self.row, self.column, self.depth].contains(&var)
    }
}

/// A tile loop, and the number of iterations in each of its tiles.
pub type Tiles = (Var, i64);

impl Planner<'_, '_> {
    /// The innermost loop along which a statement accumulates into a cell that an inner loop chooses.
    pub(super) fn depth_of(&self, site: &Site) -> Option<Var> {
        let (statement, mut inwards) = (site.statement, site.loops.iter().rev().map(|nest| nest.var));
        let is_update = statement.accesses().all(Access::is_affine) && statement.reads.contains(&statement.write);
        let moves = statement.write.vars().any(|var| !self.is_outer(var));
        inwards.find(|&var| is_update && moves && statement.write.ignores(var))
    }

    pub(super) fn roles(&self, site: &Site) -> Option<Roles> {
        let vars: Vec<Var> = site.loops.iter().map(|nest| nest.var).collect();
        let roles = roles_among(site.statement, &vars, self.depth_of(site)?)?;
        let is_long = |var| {
            self.options.tiny_tiles || most_trips(&site.statement.domain, var).is_none_or(|trips| trips >= FEWEST_TRIPS)
        };
        [roles.row, roles.column, roles.depth].into_iter().all(is_long).then_some(roles)
    }

    /// How many values a variable takes in all, as a form of the symbols.
    fn trips(&self, update: &Statement, var: Var) -> Option<Affine> {
        let sides = Scope::new(self.model, self.solver).range([(&var.into(), &update.domain[..])])?;
        let [lower, upper] =
            sides.each_ref().map(|side| side.0[0].iter().find(|bound| bound.coefficient(VALUE).abs() == 1));
        Some(lower?.clone() + upper? + 1)
    }

    /// The condition under which the three loops are too short for tiles to pay.
    pub(super) fn smallness(&self, update: &Statement, roles: Roles) -> Option<Affine> {
        let most = Affine::from(if self.options.tiny_tiles { 4 } else { MOST_TRIPS_WITHOUT_TILES });
        let mut vars = [roles.row, roles.column, roles.depth].into_iter();
        vars.try_fold(most, |slack, var| Some(slack - self.trips(update, var)?))
            .filter(|slack| slack.as_constant().is_none())
    }

    /// For a nest of updates that have the same loops, in the same roles.
    pub(super) fn tile_product(&mut self, nest: &Nest) -> Result<Vec<Tree>, Verdict> {
        let sites = nest.sites();
        let roles = self.roles(&sites[0]).ok_or(Verdict::Unsupported)?;
        if !sites.iter().all(|site| sites[0].common(site) == site.loops.len() && self.roles(site) == Some(roles)) {
            return Err(Verdict::Unsupported);
        }
        let others: Vec<&Nest> = sites[0].loops.iter().copied().filter(|inner| !roles.includes(inner.var)).collect();
        let around = |body: Vec<Tree>| {
            others.iter().rev().fold(body, |body, other| vec![Tree::Loop(Nest { is_tile: true, ..other.around(body) })])
        };
        let mut updates: Vec<Statement> = sites.iter().map(|site| site.statement.clone()).collect();
        let mut few_rows = Vec::new();
        if let Some(is_flat) = self.flatness(&updates[0], roles) {
            let body = updates.iter().map(|update| Tree::Statement(update.within([is_flat.clone()]))).collect();
            few_rows = around(nested(&[roles.row, roles.depth, roles.column], body));
            for_each_nest(&mut few_rows, &mut |inner| inner.is_tile |= !inner.is_innermost());
            self.drop_empty(&mut few_rows);
            updates.iter_mut().for_each(|update| update.restrict(is_flat.negated()));
        }
        let (width, height) = self.panel(&updates[0]);
        let rows = self.options.machine().second_cache * 3 / 4 / (DEEPEST_PANEL * 8) / ROW_BLOCK * ROW_BLOCK;
        let sizes = [(roles.depth, height), (roles.row, self.tile_size(rows)), (roles.column, width)];
        let [depths, rows, columns] = sizes.map(|(var, size)| self.cut(&mut updates, var, size));
        let plain = around(band(&[depths.0, rows.0, columns.0], points(updates.clone(), roles)));
        self.judge(&plain)?;
        self.judge(&few_rows)?;
        let outer: Vec<Var> = others.iter().map(|other| other.var).chain([depths.0, rows.0]).collect();
        let blocked = self.inside(&outer, |this| {
            let (mut body, mut panels) = (Vec::new(), Vec::new());
            // An operand that another of the updates writes must be read where it is.
            let is_apart = updates.iter().all(|it| {
                it.reads.iter().all(|read| {
                    updates
                        .iter()
                        .all(|other| other.write.buffer != read.buffer || other.write == *read && it.write == *read)
                })
            });
            let packs = updates.len() == 1 || is_apart;
            for update in updates.iter_mut().filter(|_| packs) {
                body.extend(this.pack_rows(update, roles, rows, depths));
                panels.extend(this.inside(&[columns.0], |this| this.pack_panel(update, roles, depths, columns)));
            }
            body.extend(band(&[columns.0], [panels, points(updates, roles)].concat()));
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
        Ok([few_rows, around(band(&[depths.0, rows.0], blocked))].concat())
    }

    /// The condition under which there are only a few rows, where the operand that they share lies along them.
    fn flatness(&self, update: &Statement, roles: Roles) -> Option<Affine> {
        let streams = update.reads.iter().all(|read| read.stride(roles.column).is_some());
        let most = if self.options.tiny_tiles { 1 } else { MOST_ROWS_WITHOUT_TILES };
        let slack = Affine::from(most) - self.trips(update, roles.row).filter(|_| streams)?;
        slack.as_constant().is_none().then_some(slack)
    }

    /// The columns and the depth of a panel, which takes no more than the first cache.
    pub(super) fn panel(&self, update: &Statement) -> (i64, i64) {
        let machine = self.options.machine();
        let row_bytes = i64::from(machine.vector_bits / 2).max(128);
        let columns = row_bytes / i64::from(self.model.buffers[update.write.buffer].element.bytes());
        match self.options.tiny_tiles {
            true => (columns / 4, 3),
            false => (columns, (machine.first_cache / row_bytes).min(DEEPEST_PANEL)),
        }
    }

    pub(super) fn cut(&mut self, updates: &mut [Statement], var: Var, size: i64) -> Tiles {
        let tile = self.model.derived_var(var, "_tile");
        updates.iter_mut().for_each(|update| confine_statement(update, var.into(), tile, size));
        (tile, size)
    }
}

/// `vars` are the loops around the update, from the outside in.
pub fn roles_among(update: &Statement, vars: &[Var], depth: Var) -> Option<Roles> {
    let (write, inwards) = (&update.write, || vars.iter().rev().copied());
    let column = inwards().find(|&var| write.stride(var) == Some(1))?;
    let has_operand =
        |along: Var, not: Var| update.reads.iter().any(|read| read.has(along) && read.has(depth) && !read.has(not));
    let row = inwards()
        .find(|&var| var != column && write.has(var) && has_operand(column, var) && has_operand(var, column))?;
    Some(Roles { row, column, depth })
}

pub fn points(updates: Vec<Statement>, roles: Roles) -> Vec<Tree> {
    let mut trees = nested(&[roles.row, roles.column, roles.depth], updates.into_iter().map(Tree::Statement).collect());
    for_each_nest(&mut trees, &mut |nest| nest.note(Pass::Tiling));
    trees
}
