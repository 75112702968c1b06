//! What instructions define and use.

use smallvec::{SmallVec, smallvec};

use super::{Address, Block, BlockId, End, Function, Inst, Jump, Reg};
use crate::base::semantics::{Scalar, Type};

impl Address {
    pub fn regs(self) -> impl Iterator<Item = Reg> {
        std::iter::once(self.base).chain(self.index.map(|(index, _)| index))
    }
}

impl Inst {
    pub fn results(&self) -> &[Reg] {
        match self {
            Inst::Const(result, _)
            | Inst::Op(result, ..)
            | Inst::Select(result, _)
            | Inst::Splat(result, _)
            | Inst::Pack(result, _)
            | Inst::Lane(result, ..)
            | Inst::Reverse(result, _)
            | Inst::Any(result, _)
            | Inst::Vector(result, ..)
            | Inst::MaskedLoad { result, .. }
            | Inst::ReadVariable(result, _)
            | Inst::TableAddress(result, _)
            | Inst::StackAddress(result, _)
            | Inst::Load(result, _)
            | Inst::Allocate { result, .. }
            | Inst::Input { result, .. } => std::slice::from_ref(result),
            Inst::Call { results, .. } => results,
            Inst::WriteVariable(..)
            | Inst::Store(..)
            | Inst::MaskedStore(_)
            | Inst::Prefetch(_)
            | Inst::Free(_)
            | Inst::SelectStream(_)
            | Inst::PrintText(_)
            | Inst::PrintScalar(..)
            | Inst::PrintArray { .. }
            | Inst::Probe(_) => &[],
        }
    }

    pub fn operands(&self) -> SmallVec<[Reg; 4]> {
        match self {
            Inst::Op(_, _, regs) => regs[..].into(),
            Inst::Select(_, regs) | Inst::MaskedStore(regs) => regs[..].into(),
            Inst::MaskedLoad { address, mask, offsets, .. } => [*address, *mask].into_iter().chain(*offsets).collect(),
            Inst::Pack(_, regs)
            | Inst::Vector(_, _, regs)
            | Inst::Allocate { sizes: regs, .. }
            | Inst::Call { arguments: regs, .. } => regs[..].into(),
            Inst::Splat(_, reg)
            | Inst::Lane(_, reg, _)
            | Inst::Reverse(_, reg)
            | Inst::Any(_, reg)
            | Inst::WriteVariable(_, reg)
            | Inst::Free(reg)
            | Inst::PrintScalar(reg, _) => smallvec![*reg],
            Inst::Load(_, address) | Inst::Prefetch(address) => address.regs().collect(),
            Inst::Store(address, value) => address.regs().chain([*value]).collect(),
            Inst::PrintArray { address, sizes, .. } => [*address].into_iter().chain(sizes.iter().copied()).collect(),
            Inst::Const(..)
            | Inst::ReadVariable(..)
            | Inst::TableAddress(..)
            | Inst::StackAddress(..)
            | Inst::SelectStream(_)
            | Inst::PrintText(_)
            | Inst::Input { .. }
            | Inst::Probe(_) => SmallVec::new(),
        }
    }
}

impl End {
    pub fn jumps(&self) -> SmallVec<[&Jump; 2]> {
        match self {
            End::Jump(jump) => smallvec![jump],
            End::Branch { then, otherwise, .. } => smallvec![then, otherwise],
            End::Switch { targets, .. } => targets.iter().collect(),
            End::Open | End::Return(_) | End::Trap(..) => SmallVec::new(),
        }
    }

    pub fn operands(&self) -> SmallVec<[Reg; 4]> {
        let mut regs: SmallVec<_> = self.jumps().iter().flat_map(|jump| &jump.arguments).copied().collect();
        match self {
            End::Branch { condition: reg, .. } | End::Switch { index: reg, .. } => regs.push(*reg),
            End::Return(results) => regs.extend_from_slice(results),
            End::Trap(trap, _) => drop(trap.map(|&reg| regs.push(reg))),
            End::Open | End::Jump(_) => {}
        }
        regs
    }
}

impl Block {
    /// What its instructions and its end read.
    pub fn operands(&self) -> impl Iterator<Item = Reg> {
        self.insts.iter().flat_map(Inst::operands).chain(self.end.operands())
    }
}

impl Function {
    pub fn params(&self) -> &[Reg] {
        &self.blocks[self.order[0]].params
    }

    /// Whether a load of this type must turn each byte that is not 0 into true.
    pub fn loads_any_byte(&self, ty: Type) -> bool {
        self.has_foreign_bools && ty.element == Scalar::Bool
    }

    /// How a parameter of a block is held. A vector of truths has the lanes of the widest vector that arrives with it.
    pub fn arriving(&self, block: BlockId, ty: Type) -> Type {
        if !ty.is_vector() || ty.element != Scalar::Bool {
            return ty;
        }
        let others = self.blocks[block].params.iter().map(|&param| self.regs[param]);
        let bits = others.filter(|other| other.lanes == ty.lanes).map(|other| other.element.bits()).max();
        ty.with_element(Scalar::integer(bits.unwrap_or(8), true))
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.order.iter().flat_map(|&block| &self.blocks[block].insts)
    }
}

impl Block {
    /// What is added from now on belongs to this line.
    pub fn enter_line(&mut self, line: u32) {
        self.lines.pop_if(|(start, _)| *start == self.insts.len());
        if self.lines.last().is_none_or(|&(_, last)| last != line) {
            self.lines.push((self.insts.len(), line));
        }
    }
}
