//! The order, predecessors, dominators and loops of a reducible graph of blocks.

use std::ops::Range;

use smallvec::SmallVec;

use super::ENTRY;
use crate::base::index::IdVec;
use crate::ir::linear::{BlockId, Function};

pub type Blocks = SmallVec<[BlockId; 2]>;

pub struct Shape {
    /// The reachable blocks in reverse postorder, with a branch's `otherwise` before its `then`, as Cranelift has them.
    pub order: Vec<BlockId>,
    pub predecessors: IdVec<BlockId, Blocks>,
    positions: IdVec<BlockId, usize>,
    is_header: IdVec<BlockId, bool>,
}

pub struct Dominators {
    pub parents: IdVec<BlockId, BlockId>,
    /// The numbers of each subtree, in preorder.
    spans: IdVec<BlockId, Range<usize>>,
}

/// A loop is known by its header.
pub struct Loops {
    /// The innermost loop of each block.
    pub headers: IdVec<BlockId, Option<BlockId>>,
    /// The loop around each loop.
    pub parents: IdVec<BlockId, Option<BlockId>>,
}

impl Shape {
    pub fn of(function: &Function) -> Shape {
        let mut predecessors: IdVec<BlockId, Blocks> = function.blocks.ids().map(|_| Blocks::new()).collect();
        let (mut order, mut path) = (Vec::new(), vec![(ENTRY, 0)]);
        while let Some((block, visited)) = path.pop() {
            match function.blocks[block].end.jumps().get(visited) {
                Some(jump) => {
                    path.push((block, visited + 1));
                    path.extend(predecessors[jump.to].is_empty().then_some((jump.to, 0)));
                    predecessors[jump.to].push(block);
                }
                None => order.push(block),
            }
        }
        order.reverse();
        let mut positions: IdVec<BlockId, usize> = function.blocks.ids().map(|_| usize::MAX).collect();
        order.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
        let is_header = |(id, from): (BlockId, &Blocks)| from.iter().any(|&from| positions[id] <= positions[from]);
        let is_header = predecessors.iter().map(is_header).collect();
        Shape { order, predecessors, positions, is_header }
    }

    pub fn position(&self, block: BlockId) -> usize {
        self.positions[block]
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.positions[to] <= self.positions[from]
    }

    /// The blocks that jump back to this one.
    pub fn latches(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        self.predecessors[block].iter().copied().filter(move |&from| self.is_back_edge(from, block))
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.is_header[block]
    }

    pub fn dominators(&self) -> Dominators {
        let mut parents: IdVec<BlockId, BlockId> = self.positions.ids().map(|_| ENTRY).collect();
        // The join on whose behalf a block was last passed. Such a block lies below the dominator found so far.
        let mut passed = parents.clone();
        for &block in &self.order[1..] {
            let sources = self.predecessors[block].iter().copied().filter(|&from| !self.is_back_edge(from, block));
            let common = sources.reduce(|mut a, mut b| {
                while a != b && passed[b] != block {
                    let later = if self.positions[a] > self.positions[b] { &mut a } else { &mut b };
                    passed[*later] = block;
                    *later = parents[*later];
                }
                a
            });
            parents[block] = common.unwrap_or(ENTRY);
        }
        let mut sizes: IdVec<BlockId, usize> = parents.ids().map(|_| 1).collect();
        self.order[1..].iter().rev().for_each(|&block| sizes[parents[block]] += sizes[block]);
        // A span grows to its full size as its children take their places.
        let mut spans: IdVec<BlockId, Range<usize>> = parents.ids().map(|_| 0..1).collect();
        for &block in &self.order[1..] {
            let start = spans[parents[block]].end;
            spans[parents[block]].end += sizes[block];
            spans[block] = start..start + 1;
        }
        Dominators { parents, spans }
    }

    /// For each block, the joins at which its dominance ends.
    pub fn frontiers(&self, dominators: &Dominators) -> IdVec<BlockId, Blocks> {
        let mut frontiers: IdVec<BlockId, Blocks> = self.positions.ids().map(|_| Blocks::new()).collect();
        for &join in &self.order {
            for mut block in self.predecessors[join].iter().copied() {
                while block != dominators.parents[join] && frontiers[block].last() != Some(&join) {
                    frontiers[block].push(join);
                    block = dominators.parents[block];
                }
            }
        }
        frontiers
    }

    pub fn loops(&self) -> Loops {
        let mut headers: IdVec<BlockId, Option<BlockId>> = self.positions.ids().map(|_| None).collect();
        let mut parents = headers.clone();
        // Leads from a block to the outermost header found around it so far.
        let mut outermost: IdVec<BlockId, BlockId> = self.positions.ids().collect();
        for &header in self.order.iter().rev().filter(|&&block| self.is_header(block)) {
            headers[header] = Some(header);
            let mut waiting: Vec<BlockId> = self.latches(header).collect();
            while let Some(mut block) = waiting.pop() {
                while outermost[block] != block {
                    outermost[block] = outermost[outermost[block]];
                    block = outermost[block];
                }
                if block != header {
                    outermost[block] = header;
                    *(if headers[block].is_some() { &mut parents[block] } else { &mut headers[block] }) = Some(header);
                    waiting.extend(&self.predecessors[block]);
                }
            }
        }
        Loops { headers, parents }
    }

    /// The number of loops around each block.
    pub fn loop_depths(&self) -> IdVec<BlockId, u32> {
        let Loops { headers, parents } = self.loops();
        let mut depths: IdVec<BlockId, u32> = self.positions.ids().map(|_| 0).collect();
        for &id in &self.order {
            let depth = |header: Option<BlockId>| header.map_or(0, |header| depths[header]);
            depths[id] = if headers[id] == Some(id) { depth(parents[id]) + 1 } else { depth(headers[id]) };
        }
        depths
    }
}

impl Loops {
    /// The header of the innermost loop that holds a block, or for a header the whole of its loop.
    pub fn around(&self, id: BlockId) -> Option<BlockId> {
        if self.headers[id] == Some(id) { self.parents[id] } else { self.headers[id] }
    }
}

impl Dominators {
    /// A block that is newer than this tree is dominated by none.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        (below.0 as usize) < self.spans.len() && self.spans[above].contains(&self.spans[below].start)
    }

    /// A block's place in `preorder`.
    pub fn rank(&self, block: BlockId) -> usize {
        self.spans[block].start
    }

    pub fn preorder(&self, shape: &Shape) -> Vec<BlockId> {
        let mut order = shape.order.clone();
        order.sort_unstable_by_key(|&block| self.spans[block].start);
        order
    }
}
