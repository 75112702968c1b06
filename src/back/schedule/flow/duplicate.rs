//! Copies a small block into each of its predecessors, and restores SSA.
//!
//! Each register of the block then has a definition in every copy. New parameters merge them at the iterated dominance
//! frontier of the copies, as far as the register may be live, and one walk of the dominator tree renames the uses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::{Dominators, Shape};
use super::{Draft, rename};
use crate::base::index::IdVec;
use crate::ir::linear::{Block, BlockId, End, Inst, Reg};

/// Pairs of a copied block's register and what stands for it.
type Definitions = Vec<(Reg, Reg)>;

impl Draft {
    /// None of the blocks may jump to another of them.
    pub(super) fn duplicate(&mut self, chosen: &[BlockId]) {
        if chosen.is_empty() {
            return;
        }
        let shape = Shape::of(&self.function);
        let dominators = shape.dominators();
        let escapes = self.used_outside_own_block(&shape);
        let (last_uses, loops) = (self.last_uses(&shape), shape.loops());
        let mut at_end: FxHashMap<BlockId, Definitions> = FxHashMap::default();
        let mut escaping: Vec<Vec<Reg>> = Vec::new();
        for &id in chosen {
            let block = std::mem::take(&mut self.function.blocks[id]);
            let defined = block.params.iter().chain(block.insts.iter().flat_map(Inst::results));
            let regs: Vec<Reg> = defined.copied().filter(|&reg| escapes[reg]).collect();
            for &from in &shape.predecessors[id] {
                let copies = self.copy_into(from, &block);
                at_end.insert(from, regs.iter().map(|reg| (*reg, copies[reg])).collect());
            }
            escaping.push(regs);
        }

        let new_shape = Shape::of(&self.function);
        let new_dominators = new_shape.dominators();
        let frontiers = new_shape.frontiers(&new_dominators);
        let mut at_start: FxHashMap<BlockId, Definitions> = FxHashMap::default();
        for (&id, regs) in chosen.iter().zip(escaping).filter(|(_, regs)| !regs.is_empty()) {
            let last_use = regs.iter().map(|&reg| last_uses[reg]).max();
            // A way from a join to an earlier use that avoids the copied block goes round a loop below that block.
            let may_be_live = |join: BlockId| {
                let around = std::iter::successors(loops.headers[join], |&header| loops.parents[header]);
                let earliest = around.take_while(|&header| header != id && dominators.dominates(id, header)).last();
                Some(shape.position(earliest.unwrap_or(join))) <= last_use
            };
            let (mut waiting, mut joins) = (shape.predecessors[id].to_vec(), FxHashSet::default());
            while let Some(block) = waiting.pop() {
                for &join in &frontiers[block] {
                    if dominators.dominates(id, join) && may_be_live(join) && joins.insert(join) {
                        let params = regs.iter().map(|&reg| (reg, self.new_param(join, self.function.regs[reg])));
                        at_start.entry(join).or_default().extend(params);
                        waiting.push(join);
                    }
                }
            }
        }
        self.rename_uses(&new_shape, &new_dominators, &at_start, &at_end);
    }

    /// The position of the last block that reads each register.
    fn last_uses(&self, shape: &Shape) -> IdVec<Reg, usize> {
        let mut last: IdVec<Reg, usize> = self.function.regs.ids().map(|_| 0).collect();
        for (position, &id) in shape.order.iter().enumerate() {
            self.function.blocks[id].operands().for_each(|reg| last[reg] = position);
        }
        last
    }

    /// Replaces the jump that ends `from` by a copy of its target, and gives the copy of each register.
    fn copy_into(&mut self, from: BlockId, block: &Block) -> FxHashMap<Reg, Reg> {
        let End::Jump(jump) = std::mem::take(&mut self.function.blocks[from].end) else {
            unreachable!("only jumps lead to a join")
        };
        let mut copies: FxHashMap<Reg, Reg> = block.params.iter().copied().zip(jump.arguments).collect();
        for mut inst in block.insts.iter().cloned() {
            rename::operands(&mut inst, |reg| *copies.get(&reg).unwrap_or(&reg));
            if let Some(result) = rename::pure_result(&mut inst) {
                let copy = self.new_reg(self.function.regs[*result]);
                self.levels.extend(self.levels.get(result).map(|&level| (copy, level)));
                copies.insert(std::mem::replace(result, copy), copy);
            }
            self.function.blocks[from].insts.push(inst);
        }
        let mut end = block.end.clone();
        rename::end_operands(&mut end, |reg| *copies.get(&reg).unwrap_or(&reg));
        if let End::Branch { then, otherwise, .. } = &mut end {
            for jump in [then, otherwise] {
                let edge = self.new_block(self.function.blocks[from].cold || self.function.blocks[jump.to].cold);
                self.function.blocks[edge].end = End::Jump(jump.clone());
                jump.to = edge;
            }
        }
        self.function.blocks[from].end = end;
        copies
    }

    fn rename_uses(
        &mut self,
        shape: &Shape,
        dominators: &Dominators,
        at_start: &FxHashMap<BlockId, Definitions>,
        at_end: &FxHashMap<BlockId, Definitions>,
    ) {
        let mut current: IdVec<Reg, Reg> = self.function.regs.ids().collect();
        // What each block on the path from the entry has replaced.
        let mut replaced: Vec<(BlockId, Reg, Reg)> = Vec::new();
        for id in dominators.preorder(shape) {
            while let Some((_, reg, before)) = replaced.pop_if(|entry| !dominators.dominates(entry.0, id)) {
                current[reg] = before;
            }
            for &(reg, param) in at_start.get(&id).into_iter().flatten() {
                replaced.push((id, reg, std::mem::replace(&mut current[reg], param)));
            }
            let block = &mut self.function.blocks[id];
            block.insts.iter_mut().for_each(|inst| rename::operands(inst, |reg| current[reg]));
            rename::end_operands(&mut block.end, |reg| current[reg]);
            let copies = at_end.get(&id).into_iter().flatten();
            for (reg, copy) in copies.map(|&(reg, copy)| (reg, current[copy])).collect::<Definitions>() {
                replaced.push((id, reg, std::mem::replace(&mut current[reg], copy)));
            }
            if let End::Jump(jump) = &mut block.end {
                jump.arguments.extend(at_start.get(&jump.to).into_iter().flatten().map(|&(reg, _)| current[reg]));
            }
        }
    }
}
