//! Estimates how often each block runs, for the order of the blocks and for register allocation.
//!
//! The odds of a branch come from the heuristics of Ball and Larus (1993): loops go on, checks hold, two values differ, and the
//! way without a call is taken.

use super::Draft;
use super::shape::{Loops, Shape};
use crate::base::index::IdVec;
use crate::base::semantics::Op;
use crate::ir::linear::{BlockId, End, Inst, Reg};

/// The iterations of a loop for each time that it is entered.
const TRIPS: f32 = 8.0;
/// Keeps the deepest nests within the range of a float.
const HIGHEST: f32 = 1e12;

/// Factors on the odds of one side of a branch.
const COLD: f32 = 1e-4;
const LEAVES_LOOP: f32 = 1.0 / (TRIPS - 1.0);
const IS_EQUAL: f32 = 0.5;
const CALLS: f32 = 0.4;
const HAS_TABLE: f32 = 16.0;

impl Draft {
    pub(super) fn estimate_frequencies(&mut self, shape: &Shape) {
        let (loops, depths) = (shape.loops(), shape.loop_depths());
        let blocks = &mut self.function.blocks;
        let mut equalities: IdVec<Reg, Option<bool>> = self.function.regs.ids().map(|_| None).collect();
        // Summed over the forward edges.
        let mut entries: IdVec<BlockId, f32> = blocks.ids().map(|_| 0.0).collect();
        entries[shape.order[0]] = 1.0;
        for &id in &shape.order {
            let frequency = if shape.is_header(id) { (TRIPS * entries[id]).min(HIGHEST) } else { entries[id] };
            blocks[id].frequency = frequency;
            for inst in &blocks[id].insts {
                if let Inst::Op(result, op @ (Op::Eq | Op::Ne), _) = inst {
                    equalities[*result] = Some(*op == Op::Eq);
                }
            }
            let end = &blocks[id].end;
            let weight = |to: BlockId| {
                let is_equal =
                    matches!(end, End::Branch { condition, then, .. } if equalities[*condition] == Some(then.to == to));
                let factors = [
                    (blocks[to].cold && !blocks[id].cold || matches!(blocks[to].end, End::Trap(..)), COLD),
                    (depths[to] < depths[id], LEAVES_LOOP),
                    (is_equal && depths[to] == depths[id], IS_EQUAL),
                    (blocks[to].insts.iter().any(super::isolate::calls), CALLS),
                    (matches!(blocks[to].end, End::Switch { .. }), HAS_TABLE),
                ];
                factors.into_iter().filter(|factor| factor.0).map(|factor| factor.1).product::<f32>()
            };
            let jumps = end.jumps();
            let total: f32 = jumps.iter().map(|jump| weight(jump.to)).sum();
            for to in jumps.iter().map(|jump| jump.to).filter(|&to| !shape.is_back_edge(id, to)) {
                let limit = outermost_left(&loops, &depths, id, to).map_or(HIGHEST, |header| entries[header]);
                entries[to] += (frequency * weight(to) / total).min(limit);
            }
        }
    }
}

/// The header of the outermost loop that an edge leaves. It is left no more often than it is entered.
fn outermost_left(loops: &Loops, depths: &IdVec<BlockId, u32>, from: BlockId, to: BlockId) -> Option<BlockId> {
    let around = std::iter::successors(loops.headers[from], |&header| loops.parents[header]);
    around.take_while(|&header| depths[header] > depths[to]).last()
}
