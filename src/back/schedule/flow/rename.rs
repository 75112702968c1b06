//! Replaces the registers of instructions.

use crate::ir::linear::{Address, End, Inst, Reg};

fn address_regs(address: &mut Address) -> impl Iterator<Item = &mut Reg> {
    std::iter::once(&mut address.base).chain(address.index.as_mut().map(|(index, _)| index))
}

pub fn operands(inst: &mut Inst, mut convert: impl FnMut(Reg) -> Reg) {
    let mut replace = |reg: &mut Reg| *reg = convert(*reg);
    match inst {
        Inst::Op(_, _, regs) => regs.iter_mut().for_each(replace),
        Inst::Select(_, regs) | Inst::MaskedStore(regs) => regs.iter_mut().for_each(replace),
        Inst::MaskedLoad { address, mask, offsets, .. } => [address, mask].into_iter().chain(offsets).for_each(replace),
        Inst::Pack(_, regs)
        | Inst::Vector(_, _, regs)
        | Inst::Allocate { sizes: regs, .. }
        | Inst::Call { arguments: regs, .. } => {
            regs.iter_mut().for_each(replace);
        }
        Inst::Splat(_, reg)
        | Inst::Lane(_, reg, _)
        | Inst::Reverse(_, reg)
        | Inst::Any(_, reg)
        | Inst::WriteVariable(_, reg)
        | Inst::Free(reg)
        | Inst::PrintScalar(reg, _) => replace(reg),
        Inst::Load(_, address) | Inst::Prefetch(address) => address_regs(address).for_each(replace),
        Inst::Store(address, value) => address_regs(address).chain([value]).for_each(replace),
        Inst::PrintArray { address, sizes, .. } => sizes.iter_mut().chain([address]).for_each(replace),
        Inst::Const(..)
        | Inst::ReadVariable(..)
        | Inst::TableAddress(..)
        | Inst::StackAddress(..)
        | Inst::SelectStream(_)
        | Inst::PrintText(_)
        | Inst::Input { .. }
        | Inst::Probe(_) => {}
    }
}

pub fn end_operands(end: &mut End, mut convert: impl FnMut(Reg) -> Reg) {
    match end {
        End::Jump(jump) => jump.arguments.iter_mut().for_each(|reg| *reg = convert(*reg)),
        End::Branch { condition: reg, .. } | End::Switch { index: reg, .. } => *reg = convert(*reg),
        End::Return(results) => results.iter_mut().for_each(|reg| *reg = convert(*reg)),
        End::Trap(trap, _) => *trap = trap.map(|&reg| convert(reg)),
        End::Open => {}
    }
}

/// The result of an instruction that does nothing but give it.
pub fn pure_result(inst: &mut Inst) -> Option<&mut Reg> {
    match inst {
        Inst::Const(result, _)
        | Inst::Op(result, ..)
        | Inst::Select(result, _)
        | Inst::Splat(result, _)
        | Inst::Pack(result, _)
        | Inst::Lane(result, ..)
        | Inst::Reverse(result, _)
        | Inst::Any(result, _)
        | Inst::Vector(result, ..)
        | Inst::TableAddress(result, _)
        | Inst::StackAddress(result, _)
        | Inst::Load(result, _) => Some(result),
        _ => None,
    }
}
