//! What all tilings share. A tile is a pair of constraints on a new variable, whose loop goes around the old ones.

use super::Planner;
use crate::analysis::affine::{Affine, Var};
use crate::config::options::Pass;
use crate::opt::polyhedral::model::{Nest, Statement, Tree, for_each_nest, for_each_statement};

impl Planner<'_, '_> {
    pub(super) fn tile_size(&self, wanted: i64) -> i64 {
        if self.options.tiny_tiles { 2 + i64::from(wanted.ilog2()) % 4 } else { wanted }
    }
}

/// Keeps the instances whose `position` lies in tile number `tile`.
pub fn confine(trees: &mut [Tree], position: impl Fn(&Statement) -> Affine, tile: Var, size: i64) {
    for_each_statement(trees, &mut |statement| confine_statement(statement, position(statement), tile, size));
    for_each_nest(trees, &mut |nest| nest.note(Pass::Tiling));
}

pub fn confine_statement(statement: &mut Statement, position: Affine, tile: Var, size: i64) {
    let inside = position - Affine::from(tile) * size;
    statement.restrict(Affine::from(size - 1) - &inside);
    statement.restrict(inside);
}

/// Tile loops around a body, the first outermost.
pub fn band(tiles: &[Var], body: Vec<Tree>) -> Vec<Tree> {
    let around =
        |body, &tile| vec![Tree::Loop(Nest { is_tile: true, passes: vec![Pass::Tiling], ..Nest::new(tile, body) })];
    tiles.iter().rev().fold(body, around)
}
