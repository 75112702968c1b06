//! Loads and stores under a mask, for the types that the machine model allows.

use iced_x86::Mnemonic::{self, *};

use super::mask::mask_arg;
use super::value::{Place, Value};
use super::{Selector, by_size, signed};
use crate::back::codegen::wide::machine::{Arg, Class, Memory, VReg};
use crate::base::semantics::Type;

impl Selector<'_> {
    fn masked_move(&self, ty: Type) -> Mnemonic {
        match self.code.has_avx512 {
            true => by_size(ty.element, [Vmovdqu8, Vmovdqu16, Vmovups, Vmovupd]),
            false => by_size(ty.element, [INVALID, INVALID, Vmaskmovps, Vmaskmovpd]),
        }
    }

    /// Each part's place in memory, and its mask.
    fn masked_parts(&mut self, ty: Type, address: &Value, truths: &Value) -> Vec<(Arg, VReg)> {
        let (first, bytes) =
            (Memory { base: Some(self.only_reg(address)), index: None, offset: 0 }, self.part_bytes(ty));
        let masks = (0..).zip(self.mask(truths, signed(ty.element)));
        masks.map(|(k, mask)| (Arg::Memory(first.plus(k * u32::from(bytes)), bytes), self.load(mask, ty))).collect()
    }

    pub fn load_masked(&mut self, ty: Type, address: &Value, truths: &Value) -> Value {
        let (mnemonic, bytes, parts) =
            (self.masked_move(ty), self.part_bytes(ty), self.masked_parts(ty, address, truths));
        let load = |(memory, mask): (Arg, VReg)| {
            if mask.class == Class::Vector {
                return self.vector(mnemonic, bytes, &[Arg::Reg(mask, bytes), memory]);
            }
            let zeros = self.constant(vec![0; bytes.into()]);
            let loaded = self.update(mnemonic, zeros, bytes, &[memory]);
            self.under(mask);
            loaded
        };
        Value::new(ty, parts.into_iter().map(load).map(Place::Reg))
    }

    pub fn store_masked(&mut self, address: &Value, truths: &Value, value: &Value) {
        let (ty, parts) = (value.ty, self.parts(value));
        for ((memory, mask), part) in self.masked_parts(ty, address, truths).into_iter().zip(parts) {
            let source = self.reg(part, ty);
            if mask.class == Class::Vector {
                self.effect(self.masked_move(ty), &[memory, Arg::Reg(mask, self.part_bytes(ty)), source]);
            } else {
                self.effect(self.masked_move(ty), &[memory, source]);
                self.under(mask);
            }
        }
    }

    /// As many lanes at a time as the wider of the elements and the offsets allows.
    pub fn load_at_offsets(&mut self, ty: Type, address: &Value, truths: &Value, offsets: &Value) -> Value {
        let (base, parts, index) = (Some(self.only_reg(address)), self.parts(offsets), offsets.ty.element);
        let (wider, size) = (signed(ty.element).max(signed(index)), ty.element.bytes() as u8);
        let lanes = ty.lanes.min(self.register_bytes / wider.bytes() as u8);
        let mnemonic =
            [[Vpgatherdd, Vpgatherdq], [Vpgatherqd, Vpgatherqq]][index.bytes() as usize / 8][usize::from(size / 8)];
        let (masks, index_bytes) = (self.mask(truths, wider), lanes * index.bytes() as u8);
        let gather = |(k, mask): (u32, Place)| {
            let piece = self.slice(&parts, offsets.ty, k * u32::from(index_bytes), index_bytes);
            let piece = self.load(piece, Type { element: index, lanes });
            // The instruction clears its mask, and names its offsets by their exact size.
            let indices = self.vector(Vmovups, index_bytes, &[Arg::Reg(piece, index_bytes)]);
            let mask = self.make(Kmovq, Class::Mask, 8, &[mask_arg(mask)]);
            let (memory, zeros) = (
                Memory { base, index: Some((indices, size.ilog2() as u8)), offset: 0 },
                self.constant(vec![0; (lanes * size).into()]),
            );
            let loaded = self.update(mnemonic, zeros, lanes * size, &[Arg::Memory(memory, size)]);
            self.under(mask);
            loaded
        };
        let pieces = (0..).zip(masks).map(gather).collect();
        Value::new(ty, self.join(pieces, lanes * size).into_iter().map(Place::Reg))
    }
}
