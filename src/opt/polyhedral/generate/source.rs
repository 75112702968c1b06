//! Notes in each generated loop what it runs, for reports.

use super::Generator;
use crate::ir::peg::LoopSource;
use crate::opt::polyhedral::model::{Nest, statements};

impl Generator<'_, '_> {
    pub(super) fn source_of(&self, nest: &Nest, lanes: u32) -> LoopSource {
        let own = &self.scope.model.var(nest.var).source;
        let around = self.walk.copier.level.map(|id| &self.walk.to.graph.loops[id].source);
        let mut bodies: Vec<_> = nest.statements().flat_map(|statement| &statement.origin.bodies).copied().collect();
        bodies.sort_unstable();
        bodies.dedup();
        let tiles = around.iter().flat_map(|around| around.tiles.iter().copied()).chain(tile_size(nest)).collect();
        let is_minor = own.is_minor || nest.stays;
        LoopSource { bodies: bodies.into(), tiles, is_minor, ..own.in_lanes(lanes as u8) }
    }
}

/// A tile is a pair of constraints `0 <= position - size * tile < size`.
fn tile_size(nest: &Nest) -> Option<i64> {
    let inside = if nest.is_tile { statements(&nest.body) } else { Vec::new() };
    let mut sizes = inside.iter().flat_map(|statement| {
        statement.domain.iter().filter_map(|upper| {
            let size = upper.coefficient(nest.var);
            let is_lower = |lower: &_| (upper.clone() + lower).as_constant() == Some(size - 1);
            (size > 1 && statement.domain.iter().any(is_lower)).then_some(size)
        })
    });
    sizes.next()
}
