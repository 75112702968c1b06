//! What ties a PEG to the source, for reports. Every copy of a loop keeps its `LoopSource`, and no decision rests on what
//! the passes note there.

use std::sync::Arc;

use super::{Graph, LoopLevel};
use crate::base::semantics::Position;
use crate::config::remark::Verdict;

/// The loop of the source that a loop comes from, and what was done to it.
#[derive(Clone, Debug, PartialEq)]
pub struct LoopSource {
    /// Of the `for` or `while` keyword.
    pub position: Position,
    /// The variable of a `for`.
    pub counter: Option<Arc<str>>,
    /// The loops of the source whose own statements stand directly in this one. Fusion, interchange and complete unrolling
    /// make that differ from `position`.
    pub bodies: Arc<[Position]>,
    /// So many of its iterations run at once, also through the loops inside.
    pub lanes: u8,
    /// The sizes of the tiles that it runs in, from the outside in.
    pub tiles: Arc<[i64]>,
    /// It serves only a border, or small sizes.
    pub is_minor: bool,
    /// Why the vectorizer left it scalar, to follow "because".
    pub refusal: Option<(Verdict, &'static str)>,
}

impl LoopSource {
    pub fn new(position: Position, counter: Option<Arc<str>>) -> LoopSource {
        let (bodies, tiles) = ([position].into(), Arc::default());
        LoopSource { position, counter, bodies, lanes: 1, tiles, is_minor: false, refusal: None }
    }

    pub fn in_lanes(&self, lanes: u8) -> LoopSource {
        LoopSource { lanes, ..self.clone() }
    }
}

impl Graph {
    /// Notes that the statements of a loop now stand in `level` itself.
    pub fn note_written_out(&mut self, source: &LoopSource, level: LoopLevel) {
        let Some(id) = level else { return };
        let bodies = &mut self.loops[id].source.bodies;
        let new = source.bodies.iter().filter(|body| !bodies.contains(body));
        *bodies = bodies.iter().chain(new).copied().collect();
    }
}
