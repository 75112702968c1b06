//! The loops of a graph of blocks, and the blocks that only lead to a trap.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::index::IdVec;
use crate::ir::linear::{BlockId, End, Function};

pub struct Shape {
    /// For each header, the blocks from which its loop can be repeated.
    loops: FxHashMap<BlockId, FxHashSet<BlockId>>,
    may_return: FxHashSet<BlockId>,
}

impl Shape {
    pub fn of(function: &Function) -> Shape {
        let mut predecessors: IdVec<BlockId, Vec<BlockId>> = function.blocks.ids().map(|_| Vec::new()).collect();
        for (block, contents) in function.blocks.iter() {
            contents.end.jumps().iter().for_each(|jump| predecessors[jump.to].push(block));
        }
        let leading_to = |mut waiting: Vec<BlockId>, stop: Option<BlockId>| {
            let mut found = FxHashSet::from_iter(stop);
            while let Some(block) = waiting.pop() {
                if found.insert(block) {
                    waiting.extend(&predecessors[block]);
                }
            }
            found
        };
        let returns = function.blocks.iter().filter(|(_, block)| matches!(block.end, End::Return(_)));
        let loops =
            back_edges(function).into_iter().map(|(latch, header)| (header, leading_to(vec![latch], Some(header))));
        Shape { loops: loops.collect(), may_return: leading_to(returns.map(|(block, _)| block).collect(), None) }
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.loops.contains_key(&block)
    }

    pub fn leaves(&self, header: BlockId, to: BlockId) -> bool {
        !self.loops[&header].contains(&to)
    }

    pub fn only_traps(&self, block: BlockId) -> bool {
        !self.may_return.contains(&block)
    }
}

/// The jumps to a block that a depth-first search has not left yet.
fn back_edges(function: &Function) -> Vec<(BlockId, BlockId)> {
    let (mut edges, mut is_open, mut stack) = (Vec::new(), FxHashMap::default(), vec![(BlockId(0), 0)]);
    while let Some((block, next)) = stack.pop() {
        let jump = function.blocks[block].end.jumps().get(next).copied();
        is_open.insert(block, jump.is_some());
        let Some(jump) = jump else { continue };
        stack.push((block, next + 1));
        match is_open.get(&jump.to) {
            None => stack.push((jump.to, 0)),
            Some(true) => edges.push((block, jump.to)),
            Some(false) => {}
        }
    }
    edges
}
