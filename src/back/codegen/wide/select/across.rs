//! The operators that only vectors have.

use iced_x86::Mnemonic::*;

use super::shuffle::Byte;
use super::value::{Place, Value};
use super::{Selector, by_size, signed};
use crate::back::codegen::wide::machine::{Arg, Class, Memory};
use crate::base::semantics::{Scalar, Type, VectorOp};

impl Selector<'_> {
    /// `ty` is that of the result.
    pub fn across(&mut self, op: VectorOp, operands: &[Value], ty: Type) -> Value {
        let (a, b) = (&operands[0], &operands[operands.len() - 1]);
        let narrow =
            |mnemonics: [_; 4]| mnemonics[2 * usize::from(ty.element.is_signed()) + ty.element.bytes() as usize - 1];
        let mnemonic = match op {
            VectorOp::Bits => return self.bits(a),
            VectorOp::Shuffle(shuffle) => return self.shuffle(shuffle, operands, ty),
            VectorOp::Lookup => return self.look_up(a, b, ty),
            VectorOp::Compress | VectorOp::Expand => return self.move_by_mask(op, a, b),
            VectorOp::Saturate(to) => return self.saturate(a, to),
            VectorOp::LowProduct => return self.multiply_halves(a, b, ty.element.is_signed()),
            VectorOp::Dot => Vpmaddwd,
            VectorOp::Distance => Vpsadbw,
            VectorOp::SaturatingAdd => narrow([Vpaddusb, Vpaddusw, Vpaddsb, Vpaddsw]),
            VectorOp::SaturatingSub => narrow([Vpsubusb, Vpsubusw, Vpsubsb, Vpsubsw]),
            VectorOp::Average => narrow([Vpavgb, Vpavgw, INVALID, INVALID]),
        };
        Value { ty, ..self.packed(mnemonic, &[a, b]) }
    }

    /// The table fills one register or, under AVX-512, two.
    fn look_up(&mut self, table: &Value, indices: &Value, ty: Type) -> Value {
        let (bytes, tables, parts) = (self.register_bytes, self.parts(table), self.parts(indices));
        let look_up_part = |place: Place| {
            let (indices, last) =
                (self.load(place, indices.ty), self.reg_or_memory(tables[tables.len() - 1], table.ty));
            Place::Reg(if tables.len() == 1 {
                let mnemonic = by_size(ty.element, [INVALID, Vpermw, Vpermps, Vpermpd]);
                self.vector(mnemonic, bytes, &[Arg::Reg(indices, bytes), last])
            } else {
                let sources = [self.reg(tables[0], table.ty), last];
                self.update(by_size(ty.element, [INVALID, Vpermi2w, Vpermi2ps, Vpermi2pd]), indices, bytes, &sources)
            })
        };
        Value::new(ty, parts.into_iter().map(look_up_part))
    }

    /// `Compress` or `Expand`, of one register.
    fn move_by_mask(&mut self, op: VectorOp, vector: &Value, truths: &Value) -> Value {
        let (ty, bytes, source) = (vector.ty, self.part_bytes(vector.ty), self.only_reg(vector));
        if self.code.has_avx512 {
            let mnemonics = if op == VectorOp::Compress { [Vpcompressd, Vpcompressq] } else { [Vpexpandd, Vpexpandq] };
            let place = self.mask(truths, signed(ty.element))[0];
            let mask = self.load(place, ty);
            let moved =
                self.update(mnemonics[usize::from(ty.element.bytes() == 8)], source, bytes, &[Arg::Reg(source, bytes)]);
            self.under(mask);
            return Value::in_reg(ty, moved);
        }
        // AVX2 reads the order of the eight units of four bytes from a table, which has a row for each mask.
        let units = ty.element.bytes() as u8 / 4;
        let row = |mask: u32| {
            let mut order = [0; 8];
            for (rank, lane) in (0u8..).zip((0..ty.lanes).filter(|lane| mask >> lane & 1 == 1)) {
                let (to, from) = if op == VectorOp::Compress { (rank, lane) } else { (lane, rank) };
                (0..units).for_each(|unit| order[usize::from(to * units + unit)] = from * units + unit);
            }
            order
        };
        let table = Memory { base: None, index: None, offset: self.code.constants.len() as i32 };
        self.code.constants.extend((0..1 << ty.lanes).flat_map(row));
        let (bits, base) = (self.bits(truths), self.make(Lea, Class::General, 8, &[Arg::Memory(table, 0)]));
        let row = Memory { base: Some(base), index: Some((self.only_reg(&bits), 3)), offset: 0 };
        let order = self.vector(Vpmovzxbd, 32, &[Arg::Memory(row, 8)]);
        Value::in_reg(ty, self.vector(Vpermps, 32, &[Arg::Reg(order, 32), Arg::Reg(source, 32)]))
    }

    /// The instructions pack each 16 bytes of two registers, so one shuffle at the end restores the order.
    fn saturate(&mut self, vector: &Value, to: Scalar) -> Value {
        let (bytes, mut size) = (self.part_bytes(vector.ty).max(16), vector.ty.element.bytes() as u8);
        let mut lanes: Vec<Byte> = self.bytes_of(vector).into_iter().step_by(size.into()).collect();
        let mut regs: Vec<_> = lanes.iter().step_by((bytes / size).into()).map(|lane| lane.0).collect();
        while size > to.bytes() as u8 {
            size /= 2;
            let is_signed = to.is_signed() || size > to.bytes() as u8;
            let mnemonic =
                [[Vpackuswb, Vpacksswb], [Vpackusdw, Vpackssdw]][usize::from(size - 1)][usize::from(is_signed)];
            let pack = |pair: &[_]| {
                self.vector(mnemonic, bytes, &[pair[0], pair[pair.len() - 1]].map(|reg| Arg::Reg(reg, bytes)))
            };
            let packed: Vec<_> = regs.chunks(2).map(pack).collect();
            for (reg, place) in &mut lanes {
                let number = regs.iter().position(|known| known == reg).expect("each lane is in a register");
                (*reg, *place) = (packed[number / 2], *place / 16 * 16 + 8 * (number % 2) as u8 + *place % 16 / 2);
            }
            regs = packed;
        }
        let wanted: Vec<Byte> =
            lanes.into_iter().flat_map(|(reg, first)| (first..first + size).map(move |k| (reg, k))).collect();
        self.with_bytes(vector.ty.with_element(to), &wanted)
    }
}
