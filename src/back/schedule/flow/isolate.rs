//! Gives each loop nest that calls nothing registers of its own.
//!
//! Where a value lives across a call, the register allocator splits it right after its last use before the call. In a
//! loop that puts two moves, or a spill and a reload, into every iteration. So the nest works on copies, which meet no
//! call: one of each value that enters it, and one of each value that leaves it. A copy is a `Bitcast` to its own type.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::shape::Shape;
use super::{Draft, ENTRY, rename};
use crate::base::index::IdVec;
use crate::base::semantics::{Op, Scalar};
use crate::ir::linear::{BlockId, End, Inst, Reg};

type Copies = IndexMap<Reg, Reg, FxBuildHasher>;

struct Nest {
    before: BlockId,
    after: Option<BlockId>,
    entering: Copies,
    leaving: Copies,
}

pub fn is_copy(inst: &Inst, draft: &Draft) -> bool {
    matches!(inst, Inst::Op(_, Op::Bitcast(to), operands) if draft.function.regs[operands[0]].element == *to)
}

/// Whether it takes no machine instruction.
pub fn is_free(inst: &Inst, draft: &Draft) -> bool {
    let Inst::Op(_, Op::Cast(to), operands) = inst else { return is_copy(inst, draft) };
    let from = draft.function.regs[operands[0]].element;
    from.is_integer() && to.is_integer() && to.bits() <= from.bits()
}

pub fn calls(inst: &Inst) -> bool {
    use Inst::*;
    matches!(inst, Allocate { .. } | Free(_) | Call { .. } | Input { .. })
        || matches!(inst, PrintText(_) | PrintScalar(..) | PrintArray { .. })
}

impl Draft {
    /// Each loop must still have one entry. Where `is_wide`, a nest with vectors or branches never meets that allocator.
    pub(super) fn isolate_nests(&mut self, is_wide: bool) {
        let shape = Shape::of(&self.function);
        let (nest_of, mut nests) = self.find_nests(&shape, is_wide);
        if nests.is_empty() {
            return;
        }
        let aliases = self.aliases(&shape);
        let mut homes: IdVec<Reg, BlockId> = self.function.regs.ids().map(|_| ENTRY).collect();
        // The only nest that reads a register which is made on the way into it, after the last call.
        let mut owners: IdVec<Reg, Option<BlockId>> = homes.ids().map(|_| None).collect();
        for &id in &shape.order {
            let block = &self.function.blocks[id];
            block.params.iter().chain(block.insts.iter().flat_map(Inst::results)).for_each(|&reg| homes[reg] = id);
            let entered = block.end.jumps().first().and_then(|jump| nest_of[jump.to]);
            let last = block.insts.iter().rev().take_while(|inst| !calls(inst));
            last.flat_map(Inst::results).for_each(|&reg| owners[reg] = entered);
            for reg in block.insts.iter().flat_map(Inst::operands).chain(block.end.operands()) {
                owners[reg] = owners[reg].filter(|&owner| homes[reg] == id || nest_of[id] == Some(owner));
            }
        }

        for &id in &shape.order {
            let mut block = std::mem::take(&mut self.function.blocks[id]);
            let mut convert = |mut reg: Reg, reader: Option<BlockId>| {
                let home = nest_of[homes[reg]];
                if home == reader
                    || self.constants[reg].is_some()
                    || self.function.regs[reg].element == Scalar::Bool
                    || self.function.regs[reg].is_vector() && is_wide
                {
                    return reg;
                }
                let reader = reader.filter(|&reader| owners[reg] != Some(reader));
                if let Some(home) = home {
                    reg = self.copy_of(reg, &mut nests[&home].leaving);
                }
                let Some(reader) = reader else { return reg };
                if let Some(&source) = aliases.get(&reg).filter(|&&source| nest_of[homes[source]].is_none()) {
                    self.copy_of(source, &mut nests[&reader].entering);
                }
                self.copy_of(reg, &mut nests[&reader].entering)
            };
            block.insts.iter_mut().for_each(|inst| rename::operands(inst, |reg| convert(reg, nest_of[id])));
            let entered = if let End::Jump(jump) = &block.end { nest_of[jump.to] } else { None };
            rename::end_operands(&mut block.end, |reg| convert(reg, entered.or(nest_of[id])));
            self.function.blocks[id] = block;
        }

        for nest in nests.values() {
            let [entering, leaving] =
                [&nest.entering, &nest.leaving].map(|copies| self.copy_instructions(copies, &aliases));
            self.function.blocks[nest.before].insts.extend(entering);
            if let Some(after) = nest.after {
                self.function.blocks[after].insts.splice(..0, leaving);
            }
        }
    }

    fn copy_of(&mut self, reg: Reg, copies: &mut Copies) -> Reg {
        *copies.entry(reg).or_insert_with(|| self.new_reg(self.function.regs[reg]))
    }

    /// The casts that change no bit, and so share their operand's register.
    fn aliases(&self, shape: &Shape) -> Copies {
        let alias = |inst: &Inst| match inst {
            Inst::Op(result, Op::Cast(to), operands) => {
                let from = self.function.regs[operands[0]].element;
                (from.is_integer() && to.is_integer() && from.bits() == to.bits()).then_some((*result, operands[0]))
            }
            _ => None,
        };
        shape.order.iter().flat_map(|&id| &self.function.blocks[id].insts).filter_map(alias).collect()
    }

    fn copy_instructions(&self, copies: &Copies, aliases: &Copies) -> Vec<Inst> {
        let instruction = |(index, (&reg, &copy)): (usize, (&Reg, &Reg))| {
            let ty = self.function.regs[reg].element;
            match aliases.get(&reg).and_then(|source| copies.get_full(source)) {
                Some((earlier, _, &source)) if earlier < index => Inst::Op(copy, Op::Cast(ty), [source][..].into()),
                _ => Inst::Op(copy, Op::Bitcast(ty), [reg][..].into()),
            }
        };
        copies.iter().enumerate().map(instruction).collect()
    }

    /// The outermost hot loops without a call, by their headers, and the one in which each block or its trap stands.
    fn find_nests(
        &self,
        shape: &Shape,
        is_wide: bool,
    ) -> (IdVec<BlockId, Option<BlockId>>, IndexMap<BlockId, Nest, FxBuildHasher>) {
        let (blocks, loops) = (&self.function.blocks, shape.loops());
        let mut has_call: IdVec<BlockId, bool> = blocks.ids().map(|_| false).collect();
        for &id in shape.order.iter().rev() {
            has_call[id] |= blocks[id].insts.iter().any(calls);
            if let Some(outer) = loops.around(id) {
                has_call[outer] |= has_call[id];
            }
        }
        let mut nest_of: IdVec<BlockId, Option<BlockId>> = blocks.ids().map(|_| None).collect();
        let mut nests: IndexMap<BlockId, Nest, FxBuildHasher> = IndexMap::default();
        if !shape.order.iter().any(|&id| has_call[id]) {
            return (nest_of, nests);
        }
        let dominators = shape.dominators();
        let mut traps: IdVec<BlockId, bool> = blocks.ids().map(|_| false).collect();
        for &id in shape.order.iter().rev() {
            let end = &blocks[id].end;
            traps[id] = blocks[id].cold && !matches!(end, End::Return(_)) && end.jumps().iter().all(|j| traps[j.to]);
        }
        // The way to a check that always fails is a second exit. Such a nest is left as it is.
        let mut has_two_exits: IdVec<BlockId, bool> = blocks.ids().map(|_| false).collect();
        for &id in &shape.order[1..] {
            let before = dominators.parents[id];
            let around = loops.around(id);
            nest_of[id] = if traps[id] { nest_of[before] } else { around.and_then(|header| nest_of[header]) };
            if nest_of[id].is_none() {
                if let Some(left) = nest_of[before]
                    && nests[&left].after.replace(id).is_some()
                {
                    has_two_exits[left] = true;
                }
                if shape.is_header(id) && !has_call[id] && !blocks[id].cold {
                    let (entering, leaving) = Default::default();
                    nests.insert(id, Nest { before, after: None, entering, leaving });
                    nest_of[id] = Some(id);
                }
            }
        }
        let mut forks: IdVec<BlockId, u32> = blocks.ids().map(|_| 0).collect();
        for (id, header) in shape.order.iter().filter_map(|&id| Some((id, nest_of[id]?))) {
            forks[header] += u32::from(blocks[id].end.jumps().iter().filter(|jump| !blocks[jump.to].cold).count() > 1);
        }
        let is_isolated = |header: BlockId| !(has_two_exits[header] || is_wide && forks[header] > 1);
        nests.retain(|&header, _| is_isolated(header));
        nest_of.values_mut().for_each(|nest| *nest = nest.filter(|&header| is_isolated(header)));
        (nest_of, nests)
    }
}
