//! The shapes of instructions, and the constants.

use iced_x86::Mnemonic;

use super::{ENTRY, Selector};
use crate::back::codegen::wide::machine::{Arg, Class, Inst, Role, VReg};

impl Selector<'_> {
    pub fn new_reg(&mut self, class: Class, bytes: u8) -> VReg {
        self.code.widest = self.code.widest.max(bytes);
        self.code.register_count += 1;
        let bytes = if class == Class::Vector { bytes.max(16) } else { 8 };
        VReg { number: self.code.register_count as u32 - 1, class, bytes }
    }

    /// The instruction that was emitted last.
    pub fn last(&mut self) -> &mut Inst {
        self.code.blocks[self.current].insts.last_mut().expect("there is one")
    }

    /// An instruction that defines no register.
    pub fn effect(&mut self, mnemonic: Mnemonic, args: &[Arg]) {
        let mut inst = Inst { mnemonic, args: args.into(), operands: Default::default(), line: self.line };
        for arg in args {
            match *arg {
                Arg::Reg(reg, _) => inst.operands.push((reg, Role::Read)),
                Arg::Either(reg, _) => inst.operands.push((reg, Role::ReadAnywhere)),
                Arg::Memory(memory, _) | Arg::Broadcast(memory, _) => {
                    let regs = memory.base.into_iter().chain(memory.index.map(|(index, _)| index));
                    inst.operands.extend(regs.map(|reg| (reg, Role::Read)));
                }
                Arg::Immediate(_) | Arg::Frame(..) | Arg::Incoming(..) | Arg::StackPointer | Arg::Symbol(_) => {}
            }
        }
        self.code.blocks[self.current].insts.push(inst);
    }

    /// Ties a value to a register at this point.
    pub fn constrain(&mut self, reg: VReg, role: Role) {
        self.effect(Mnemonic::INVALID, &[]);
        self.last().operands.push((reg, role));
    }

    /// An instruction that writes its first operand, a new register, from `sources`.
    pub fn make(&mut self, mnemonic: Mnemonic, class: Class, bytes: u8, sources: &[Arg]) -> VReg {
        let result = self.new_reg(class, bytes);
        self.effect(mnemonic, sources);
        self.last().args.insert(0, Arg::Reg(result, bytes));
        self.last().operands.insert(0, (result, Role::Write));
        self.note_extension(mnemonic, result, bytes, sources);
        result
    }

    pub fn vector(&mut self, mnemonic: Mnemonic, bytes: u8, sources: &[Arg]) -> VReg {
        self.make(mnemonic, Class::Vector, bytes, sources)
    }

    /// An instruction that reads its first operand too.
    pub fn update(&mut self, mnemonic: Mnemonic, old: VReg, bytes: u8, sources: &[Arg]) -> VReg {
        let result = self.make(mnemonic, old.class, bytes, sources);
        self.last().operands.push((old, Role::Tied));
        result
    }

    /// Lets the last instruction work only in the lanes of a mask register.
    pub fn under(&mut self, mask: VReg) {
        let operands = &mut self.last().operands;
        let place = operands.iter().position(|operand| operand.1 == Role::Tied).unwrap_or(operands.len());
        operands.insert(place, (mask, Role::Read));
    }

    /// A vector register that starts with these bytes. The allocator decides where it is loaded.
    pub fn constant(&mut self, mut bytes: Vec<u8>) -> VReg {
        bytes.resize(bytes.len().max(16), 0);
        if let Some(&reg) = self.constants.get(&bytes) {
            return reg;
        }
        let (offset, size) = (self.code.constants.len().next_multiple_of(bytes.len()), bytes.len() as u8);
        self.code.constants.resize(offset, 0);
        self.code.constants.extend(&bytes);
        let reg = self.new_reg(Class::Vector, size);
        self.code.blocks[ENTRY].params.push(reg);
        self.code.constant_offsets.push(offset as i32);
        *self.constants.entry(bytes).or_insert(reg)
    }
}
