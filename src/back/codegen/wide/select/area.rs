//! Takes values into a leaf and out of it, through its area.
//!
//! The caller stores and loads a vector 16 bytes at a time. The leaf does the same, since a load that does not match the
//! store before it stalls until that has reached the cache.

use iced_x86::Mnemonic::Vmovups;

use super::Selector;
use super::value::{Place, Value};
use crate::back::codegen::wide::machine::{Arg, Memory};
use crate::ir::linear::Reg;

const PIECE: u8 = 16;

impl Selector<'_> {
    pub fn in_area(&self, offset: i32) -> Memory {
        Memory { base: Some(self.area), index: None, offset }
    }

    pub fn take_input(&mut self, reg: Reg) -> Value {
        let (ty, memory) = (self.function.regs[reg], self.in_area(self.nest.offsets[&reg]));
        let bytes = self.part_bytes(ty);
        if bytes <= PIECE {
            return self.in_registers(&self.in_memory(ty, memory));
        }
        let offsets = (0..self.part_count(ty) * u32::from(bytes)).step_by(PIECE.into());
        let pieces: Vec<_> = offsets.map(|offset| memory.plus(offset)).collect();
        Value::new(ty, pieces.chunks((bytes / PIECE).into()).map(|part| Place::Reg(self.stack(part, PIECE))))
    }

    pub fn give_output(&mut self, reg: Reg) {
        let (value, memory) = (self.read(reg), self.in_area(self.nest.offsets[&reg]));
        let (ty, bytes) = (value.ty, self.part_bytes(value.ty));
        if bytes <= PIECE {
            return self.store(memory, &value);
        }
        let loaded = self.in_registers(&value);
        let parts = self.parts(&loaded);
        for offset in (0..self.part_count(ty) * u32::from(bytes)).step_by(PIECE.into()) {
            let Place::Reg(piece) = self.slice(&parts, ty, offset, PIECE) else { unreachable!("it was loaded") };
            self.effect(Vmovups, &[Arg::Memory(memory.plus(offset), PIECE), Arg::Reg(piece, PIECE)]);
        }
    }
}
