//! Folds what copying blocks has made constant, and removes needless parameters, instructions and jumps.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shape::Shape;
use super::{Draft, ENTRY, rename};
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, Op};
use crate::ir::linear::{BlockId, End, Inst, Jump, Reg};

impl Draft {
    pub(super) fn simplify(&mut self) {
        self.fold(&Shape::of(&self.function));
        let shape = Shape::of(&self.function);
        self.remove_dead(&shape);
        self.merge_blocks(&shape);
        self.bypass_empty_joins(&Shape::of(&self.function));
    }

    /// The argument that a block which ends in a jump passes in this position.
    pub(super) fn argument(&self, from: BlockId, position: usize) -> Reg {
        self.function.blocks[from].end.jumps()[0].arguments[position]
    }

    fn fold(&mut self, shape: &Shape) {
        let mut same_as: IdVec<Reg, Reg> = self.function.regs.ids().collect();
        let mut negation_of: IdVec<Reg, Option<Reg>> = same_as.ids().map(|_| None).collect();
        let mut reached: IdVec<BlockId, bool> = self.function.blocks.ids().map(|block| block == ENTRY).collect();
        for &id in &shape.order {
            if !reached[id] {
                continue;
            }
            for (position, &param) in self.function.blocks[id].params.iter().enumerate() {
                let sources = shape.predecessors[id].iter().filter(|&&p| reached[p] || shape.is_back_edge(p, id));
                let mut arguments = sources.map(|&from| self.argument(from, position)).filter(|&reg| reg != param);
                if let Some(only) = arguments.next().filter(|&first| arguments.all(|other| other == first)) {
                    same_as[param] = only;
                }
            }
            let mut insts = std::mem::take(&mut self.function.blocks[id].insts);
            for inst in &mut insts {
                rename::operands(inst, |reg| same_as[reg]);
                if let Some(simpler) = self.folded(inst) {
                    same_as[inst.results()[0]] = simpler;
                } else if let Inst::Op(result, Op::Not, operands) = inst {
                    negation_of[*result] = Some(operands[0]);
                }
            }
            let block = &mut self.function.blocks[id];
            block.insts = insts;
            rename::end_operands(&mut block.end, |reg| same_as[reg]);
            if let End::Branch { condition, then, otherwise } = &mut block.end {
                while let Some(negated) =
                    (self.constants[*condition].is_none()).then(|| negation_of[*condition]).flatten()
                {
                    *condition = negated;
                    std::mem::swap(then, otherwise);
                }
                if let Some(known) = self.constants[*condition] {
                    block.end = End::Jump(if known.is_true() { then } else { otherwise }.clone());
                }
            }
            block.end.jumps().iter().for_each(|jump| reached[jump.to] = true);
        }
    }

    fn folded(&mut self, inst: &Inst) -> Option<Reg> {
        match inst {
            Inst::Select(_, [condition, then, otherwise]) => {
                Some(if self.constant_in(*condition)?.is_true() { *then } else { *otherwise })
            }
            Inst::Op(result, op, operands) => {
                let constants: Option<SmallVec<[Constant; 3]>> =
                    operands.iter().map(|&r| self.constant_in(r)).collect();
                Some(self.constant(self.function.regs[*result], op.apply(&constants?)))
            }
            _ => None,
        }
    }

    pub(super) fn remove_dead(&mut self, shape: &Shape) {
        #[derive(Clone, Copy)]
        enum Origin {
            Other,
            Param(BlockId, usize),
            Pure(BlockId, usize),
        }
        let mut origins: IdVec<Reg, Origin> = self.function.regs.ids().map(|_| Origin::Other).collect();
        let mut waiting = self.function.blocks[ENTRY].params.clone();
        for &id in &shape.order {
            let block = &mut self.function.blocks[id];
            block.params.iter().enumerate().for_each(|(at, &param)| origins[param] = Origin::Param(id, at));
            for (at, inst) in block.insts.iter_mut().enumerate() {
                match rename::pure_result(inst) {
                    Some(result) => origins[*result] = Origin::Pure(id, at),
                    None => waiting.extend(inst.operands()),
                }
            }
            if !matches!(block.end, End::Jump(_)) {
                waiting.extend(block.end.operands());
            }
        }
        let mut live: IdVec<Reg, bool> = origins.ids().map(|_| false).collect();
        while let Some(reg) = waiting.pop() {
            match origins[reg] {
                _ if std::mem::replace(&mut live[reg], true) => {}
                Origin::Param(id, at) => waiting.extend(shape.predecessors[id].iter().map(|&p| self.argument(p, at))),
                Origin::Pure(id, at) => waiting.extend(self.function.blocks[id].insts[at].operands()),
                Origin::Other => {}
            }
        }
        let blocks = &mut self.function.blocks;
        for &id in &shape.order {
            blocks[id].insts.retain_mut(|inst| rename::pure_result(inst).is_none_or(|result| live[*result]));
            let mut params = std::mem::take(&mut blocks[id].params);
            for &from in &shape.predecessors[id] {
                if let End::Jump(jump) = &mut blocks[from].end {
                    let mut params = params.iter();
                    jump.arguments.retain(|_| params.next().is_some_and(|&param| live[param]));
                }
            }
            params.retain(|&param| live[param]);
            blocks[id].params = params;
        }
    }

    fn merge_blocks(&mut self, shape: &Shape) {
        let blocks = &mut self.function.blocks;
        for &id in &shape.order {
            while let End::Jump(Jump { to, .. }) = blocks[id].end
                && shape.predecessors[to].len() == 1
                && blocks[to].params.is_empty()
                && blocks[to].cold == blocks[id].cold
            {
                let next = std::mem::take(&mut blocks[to]);
                blocks[id].insts.extend(next.insts);
                blocks[id].end = next.end;
            }
        }
    }

    /// A jump to a block that only passes its parameters on goes to that block's successor.
    fn bypass_empty_joins(&mut self, shape: &Shape) {
        let escapes = self.used_outside_own_block(shape);
        let blocks = &mut self.function.blocks;
        let mut only_passes_on: IdVec<BlockId, bool> = blocks.ids().map(|_| false).collect();
        for &id in shape.order.iter().rev() {
            if let End::Jump(jump) = &blocks[id].end
                && only_passes_on[jump.to]
            {
                let passed: FxHashMap<&Reg, &Reg> = blocks[jump.to].params.iter().zip(&jump.arguments).collect();
                let mut end = blocks[jump.to].end.clone();
                rename::end_operands(&mut end, |reg| passed.get(&reg).map_or(reg, |&&argument| argument));
                blocks[id].end = end;
            }
            let block = &blocks[id];
            only_passes_on[id] = block.insts.is_empty()
                && matches!(&block.end, End::Jump(jump) if !shape.is_header(jump.to))
                && !shape.is_header(id)
                && block.params.iter().all(|&param| !escapes[param]);
        }
    }

    pub(super) fn used_outside_own_block(&self, shape: &Shape) -> IdVec<Reg, bool> {
        let mut homes: IdVec<Reg, BlockId> = self.function.regs.ids().map(|_| ENTRY).collect();
        let mut escapes: IdVec<Reg, bool> = homes.ids().map(|_| false).collect();
        for &id in &shape.order {
            let block = &self.function.blocks[id];
            block.params.iter().chain(block.insts.iter().flat_map(Inst::results)).for_each(|&reg| homes[reg] = id);
            for reg in block.insts.iter().flat_map(Inst::operands).chain(block.end.operands()) {
                escapes[reg] |= homes[reg] != id;
            }
        }
        escapes
    }
}
