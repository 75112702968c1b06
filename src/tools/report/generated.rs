//! Reads the loops of the final code: their vectors from the PEG that was scheduled, and their checks from its blocks.

use std::collections::BTreeSet;

use super::hazards::{Hazard, Survey};
use crate::base::index::IdVec;
use crate::base::semantics::{FunctionId, Position, Scalar, Trap};
use crate::ir::linear::{self, BlockId, End};
use crate::ir::peg::{self, LoopId, LoopLevel, LoopSource, Stmt};

pub struct Generated {
    pub function: FunctionId,
    pub id: LoopId,
    pub source: LoopSource,
    /// The loop, itself or one around it, whose iterations were given lanes.
    pub across: Option<LoopSource>,
    /// What its vectors hold, where it has any.
    pub element: Option<Scalar>,
    /// It takes only a remainder, a border or small sizes.
    pub is_minor: bool,
    /// It runs only where a guard fails.
    pub is_fallback: bool,
    pub on_threads: bool,
    /// The loops directly inside.
    pub inner: Vec<Position>,
    /// Where the traps point that it can end in.
    pub checks: BTreeSet<Position>,
    pub hazards: Vec<Hazard>,
    pub instructions: usize,
}

impl Generated {
    pub fn lanes(&self) -> u8 {
        self.across.as_ref().filter(|_| self.element.is_some()).map_or(1, |across| across.lanes)
    }

    /// Whether it takes whole runs of the loop without vectors, and not only what those leave.
    pub fn is_scalar_version(&self) -> bool {
        self.source.refusal.is_some() && !self.is_minor && self.inner.is_empty() && self.across.is_none()
    }
}

/// `graphs` is what `program` was scheduled from. `-O0` has none.
pub fn read(program: &linear::Program, graphs: Option<&peg::Program>) -> Vec<Generated> {
    let mut all = Vec::new();
    for (id, function) in program.functions.iter() {
        let Some(function) = function else { continue };
        let plain = |(at, info): (LoopId, &peg::LoopInfo)| Generated {
            function: id,
            id: at,
            source: info.source.clone(),
            across: None,
            element: None,
            is_minor: false,
            is_fallback: false,
            on_threads: function.is_parallel,
            inner: Vec::new(),
            checks: BTreeSet::new(),
            hazards: Vec::new(),
            instructions: 0,
        };
        let mut loops: IdVec<LoopId, Generated> = function.loops.iter().map(plain).collect();
        read_blocks(function, &mut loops);
        let mut present: Vec<LoopId> = loops.ids().collect();
        if let Some(graphs) = graphs.filter(|_| !present.is_empty()) {
            let survey = Survey::new(graphs, &graphs.functions[id]);
            let mut reader = Reader { survey, loops: &mut loops, present: Vec::new() };
            reader.block(&graphs.functions[id].body, None, false);
            present = reader.present;
            present.sort_unstable();
        }
        for &at in &present {
            let info = &function.loops[at];
            info.parent.into_iter().for_each(|parent| loops[parent].inner.push(info.source.position));
        }
        all.extend(loops.into_iter().filter(|found| present.binary_search(&found.id).is_ok()));
    }
    all
}

fn read_blocks(function: &linear::Function, loops: &mut IdVec<LoopId, Generated>) {
    for block in function.order.iter().map(|&id| &function.blocks[id]) {
        if let Some(id) = block.level.filter(|_| !block.cold && !matches!(block.end, End::Trap(..))) {
            loops[id].instructions += block.insts.len();
            loops[id].checks.extend(block.end.jumps().iter().filter_map(|jump| trap_after(function, jump.to)));
        }
    }
}

/// The place of the failed check to which a block leads without another test.
fn trap_after(function: &linear::Function, mut id: BlockId) -> Option<Position> {
    for _ in 0..function.order.len() {
        match &function.blocks[id].end {
            End::Trap(Trap::StackOverflow, _) => break,
            End::Trap(_, position) => return Some(*position),
            End::Jump(jump) if function.blocks[id].cold => id = jump.to,
            _ => break,
        }
    }
    None
}

struct Reader<'r, 'a> {
    survey: Survey<'a>,
    loops: &'r mut IdVec<LoopId, Generated>,
    /// The graph also knows loops whose statements are gone.
    present: Vec<LoopId>,
}

impl<'a> Reader<'_, 'a> {
    fn block(&mut self, block: &'a [Stmt], around: LoopLevel, is_fallback: bool) {
        for stmt in block {
            match stmt {
                Stmt::Loop(repeat) => self.repeat(repeat, around, is_fallback),
                Stmt::If(branch) => {
                    self.block(&branch.then, around, is_fallback);
                    self.block(&branch.otherwise, around, is_fallback || branch.guard);
                }
                _ => {}
            }
        }
    }

    fn repeat(&mut self, repeat: &'a peg::Loop, around: LoopLevel, is_fallback: bool) {
        let inherited = around.map(|id| (self.loops[id].across.clone(), self.loops[id].is_minor));
        let ((across, is_minor), found) = (inherited.unwrap_or_default(), &mut self.loops[repeat.id]);
        found.across = if found.source.lanes > 1 { Some(found.source.clone()) } else { across };
        found.is_minor = is_minor || found.source.is_minor || repeat.few_trips.is_some();
        found.is_fallback = is_fallback;
        found.element = self.survey.vector_element(repeat).filter(|_| found.across.is_some());
        found.hazards = self.survey.hazards(repeat, found.lanes(), found.source.lanes > 1);
        // Within a tile, a column stays in the cache.
        found.hazards.retain(|hazard| found.source.tiles.is_empty() || !matches!(hazard, Hazard::Columns(_)));
        let first_inner = self.present.len();
        [&repeat.head, &repeat.body].into_iter().for_each(|inside| self.block(inside, Some(repeat.id), is_fallback));
        // The lanes of an outer loop may have all their work in the loops inside.
        let inner = self.present[first_inner..].iter().find_map(|&id| self.loops[id].element);
        let found = &mut self.loops[repeat.id];
        found.element = found.element.or(inner.filter(|_| found.across.is_some()));
        self.present.push(repeat.id);
    }
}
