//! Changes an integer in memory with one instruction, in place of a load, an operator and a store.

use iced_x86::Mnemonic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::as_immediate;
use super::{Selector, is_general};
use crate::back::codegen::wide::machine::Arg;
use crate::base::semantics::Op;
use crate::ir::linear::{Address, Block, Inst, Reg};

#[derive(Clone, Copy)]
pub struct Update {
    mnemonic: Mnemonic,
    operand: Reg,
}

impl Selector<'_> {
    /// Returns the loads and the operators that need no instruction of their own.
    pub fn find_updates(&mut self, block: &Block) -> FxHashSet<Reg> {
        let is_private = |reg: &Reg| self.usage.get(reg).is_some_and(|usage| usage.count == 1 && !usage.travels);
        let (mut absorbed, mut loads, mut changed) = (FxHashSet::default(), FxHashMap::default(), FxHashMap::default());
        for inst in &block.insts {
            match inst {
                Inst::Load(result, address) if is_private(result) => {
                    let ty = self.function.regs[*result];
                    if is_general(ty) && ty.element.is_integer() && ty.element.bits() != 16 {
                        loads.insert(*result, *address);
                    }
                }
                Inst::Op(result, op, operands) if is_private(result) => {
                    let mnemonic = match op {
                        Op::Add => Mnemonic::Add,
                        Op::Sub => Mnemonic::Sub,
                        Op::And => Mnemonic::And,
                        Op::Or => Mnemonic::Or,
                        Op::Xor => Mnemonic::Xor,
                        _ => continue,
                    };
                    let sides = if op.is_commutative() { 0..2 } else { 0..1 };
                    let ways = sides.map(|side| (operands[side], Update { mnemonic, operand: operands[1 - side] }));
                    changed.insert(*result, ways.collect::<Vec<_>>());
                }
                Inst::Store(address, value) => {
                    let mut ways = changed.remove(value).into_iter().flatten();
                    if let Some((load, update)) = ways.find(|(load, _)| loads.get(load) == Some(address)) {
                        absorbed.extend([load, *value]);
                        self.updates.insert(*value, update);
                    }
                    loads.clear();
                }
                // Whatever gives no value may write too.
                _ if inst.results().is_empty() || matches!(inst, Inst::Call { .. }) => loads.clear(),
                _ => {}
            }
        }
        absorbed
    }

    pub fn update_in_place(&mut self, address: Address, Update { mnemonic, operand }: Update) {
        let parts: Vec<_> = address.regs().map(|reg| self.read(reg)).collect();
        let (memory, operand) = (self.address(address, &parts), self.read(operand));
        let (place, bytes) = (self.only(&operand), self.part_bytes(operand.ty));
        let source = as_immediate(place, bytes).unwrap_or_else(|| Arg::Reg(self.load(place, operand.ty), bytes));
        self.effect(mnemonic, &[Arg::Memory(memory, bytes), source]);
    }
}
