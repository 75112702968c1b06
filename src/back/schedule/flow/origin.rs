//! Tells which line and which loop of the PEG the finished code comes from.

use super::Draft;
use super::shape::Shape;
use crate::base::index::IdVec;
use crate::ir::linear::BlockId;
use crate::ir::peg::LoopLevel;

impl Draft {
    /// An instruction has the line of its innermost loop, since the graph's values are shared among statements. One
    /// without a result, such as a store, goes with those before it, or else after it.
    pub(super) fn note_lines(&mut self, id: BlockId) {
        let (block, loops) = (&mut self.function.blocks[id], &self.function.loops);
        for (index, inst) in block.insts.iter().enumerate() {
            let level = inst.results().first().and_then(|result| self.levels.get(result));
            let position = level.map(|level| level.map_or(self.function.position, |id| loops[id].source.position));
            match (position.map(|position| position.line), block.lines.last()) {
                (Some(line), None) => block.lines.push((0, line)),
                (Some(line), Some(&(_, last))) if line != last => block.lines.push((index, line)),
                _ => {}
            }
        }
    }

    /// A loop of blocks also holds the first tests of the loops inside, so it goes by its outermost instruction.
    pub(super) fn note_levels(&mut self, shape: &Shape) {
        let (nesting, function) = (shape.loops(), &mut self.function);
        let mut found: IdVec<BlockId, Vec<_>> = function.blocks.ids().map(|_| Vec::new()).collect();
        for &id in &shape.order {
            let results = function.blocks[id].insts.iter().filter_map(|inst| inst.results().first());
            if let Some(header) = nesting.headers[id] {
                found[header].extend(results.filter_map(|result| *self.levels.get(result)?));
            }
        }
        let depth = |level: LoopLevel| level.map_or(0, |id| function.loops[id].depth);
        for &id in &shape.order {
            let around = nesting.around(id).and_then(|header| function.blocks[header].level);
            let inside = found[id].iter().map(|&own| Some(own)).filter(|&own| depth(own) > depth(around));
            function.blocks[id].level = inside.min_by_key(|&own| depth(own)).unwrap_or(around);
        }
    }
}
