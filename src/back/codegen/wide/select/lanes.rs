//! Making vectors, and taking them apart.

use iced_x86::Mnemonic::*;

use super::value::{Place, Value};
use super::{Selector, by_size, unsigned};
use crate::back::codegen::wide::machine::{Arg, Class, VReg};
use crate::base::semantics::{Scalar, Type};

impl Selector<'_> {
    /// `source` is an element in memory or in a vector register.
    pub fn broadcast(&mut self, ty: Type, source: Arg) -> VReg {
        let bytes = self.part_bytes(ty);
        let mnemonic = match ty.element {
            Scalar::F32 => Vbroadcastss,
            Scalar::F64 if bytes > 16 => Vbroadcastsd,
            Scalar::F64 => Vmovddup,
            element => by_size(element, [Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq]),
        };
        self.vector(mnemonic, bytes, &[source])
    }

    pub fn splat(&mut self, ty: Type, lane: &Value) -> Value {
        if let Some(constant) = lane.known() {
            return Value::constant(ty, constant);
        } else if ty.element == Scalar::Bool {
            return self.splat_truth(ty, lane);
        }
        let place = match self.only(lane) {
            Place::Memory(memory) => Place::Broadcast(memory),
            place => {
                let source = match self.reg(place, lane.ty) {
                    source if self.code.has_avx512 || ty.element.is_float() => source,
                    _ => Arg::Reg(self.first_lane(place, lane.ty), 16),
                };
                Place::Reg(self.broadcast(ty, source))
            }
        };
        Value::new(ty, vec![place; self.part_count(ty) as usize])
    }

    /// A vector register that starts with this scalar.
    pub fn first_lane(&mut self, place: Place, ty: Type) -> VReg {
        if ty.element.is_float() {
            return self.load(place, ty);
        }
        let source = self.reg_or_memory(place, ty);
        self.vector(if ty.element.bytes() == 8 { Vmovq } else { Vmovd }, 16, &[source])
    }

    /// The integer in the first lane.
    pub fn first_integer(&mut self, reg: VReg, element: Scalar) -> Value {
        let (mnemonic, bytes) = if element.bytes() == 8 { (Vmovq, 8) } else { (Vmovd, 4) };
        Value::in_reg(element.into(), self.make(mnemonic, Class::General, bytes, &[Arg::Reg(reg, 16)]))
    }

    pub fn pack(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let size = ty.element.bytes() as u8;
        if let Some(constants) = lanes.iter().map(Value::known).collect::<Option<Vec<_>>>() {
            let bytes = constants.iter().flat_map(|lane| lane.bits().to_le_bytes().into_iter().take(size.into()));
            let bytes: Vec<u8> = bytes.collect();
            let parts = bytes.chunks(self.register_bytes.into());
            return Value::new(ty, parts.map(|part| Place::Reg(self.constant(part.into()))));
        }
        let mut parts = Vec::new();
        for part in lanes.chunks(usize::from(self.register_bytes / size)) {
            let pieces = part.chunks(usize::from(16 / size)).map(|piece| self.pack_piece(piece)).collect();
            parts.extend(self.join(pieces, 16));
        }
        Value::new(ty, parts.into_iter().map(Place::Reg))
    }

    /// At most 16 bytes.
    fn pack_piece(&mut self, lanes: &[Value]) -> VReg {
        let (ty, first) = (lanes[0].ty, self.only(&lanes[0]));
        let mut piece = self.first_lane(first, ty);
        for (index, lane) in (1..).zip(&lanes[1..]) {
            let source = match self.only(lane) {
                Place::Memory(memory) => Arg::Memory(memory, ty.element.bytes() as u8),
                place => self.reg(place, ty),
            };
            let old = Arg::Reg(piece, 16);
            piece = match (ty.element, source) {
                (Scalar::F64, Arg::Memory(..)) => self.vector(Vmovhpd, 16, &[old, source]),
                (Scalar::F64, _) => self.vector(Vunpcklpd, 16, &[old, source]),
                (Scalar::F32, _) => self.vector(Vinsertps, 16, &[old, source, Arg::Immediate(index << 4)]),
                (element, _) => {
                    let mnemonic = by_size(element, [Vpinsrb, Vpinsrw, Vpinsrd, Vpinsrq]);
                    self.vector(mnemonic, 16, &[old, source, Arg::Immediate(index)])
                }
            };
        }
        piece
    }

    /// Lays pieces of `bytes` each end to end, in as few registers as hold them.
    pub fn join(&mut self, mut pieces: Vec<VReg>, mut bytes: u8) -> Vec<VReg> {
        while pieces.len() > 1 && bytes < self.register_bytes {
            let join_pair = |pair: &[VReg]| {
                let args = [Arg::Reg(pair[0], 2 * bytes), Arg::Reg(pair[1], bytes), Arg::Immediate(1)];
                match bytes {
                    4 => self.vector(Vunpcklps, 16, &args[..2]),
                    8 => self.vector(Vunpcklpd, 16, &args[..2]),
                    16 => self.vector(if self.code.has_avx512 { Vinsertf32x4 } else { Vinsertf128 }, 32, &args),
                    32 => self.vector(Vinsertf64x4, 64, &args),
                    _ => self.vector(Vpunpcklwd, 16, &args[..2]),
                }
            };
            pieces = pieces.chunks(2).map(join_pair).collect();
            bytes *= 2;
        }
        pieces
    }

    /// The `bytes` that start at `offset`, a multiple of them, in the parts of a vector.
    pub fn slice(&mut self, parts: &[Place], ty: Type, offset: u32, bytes: u8) -> Place {
        let whole = self.part_bytes(ty);
        let (place, offset) = (parts[(offset / u32::from(whole)) as usize], offset % u32::from(whole));
        let mut reg = match place {
            Place::Reg(reg) => reg,
            Place::Memory(memory) => return Place::Memory(memory.plus(offset)),
            _ => return place,
        };
        let unit = bytes.max(16);
        if let index @ 1.. = offset / u32::from(unit) {
            let small = if self.code.has_avx512 { Vextractf32x4 } else { Vextractf128 };
            let sources = [Arg::Reg(reg, whole), Arg::Immediate(index.into())];
            reg = self.vector(if unit == 32 { Vextractf64x4 } else { small }, unit, &sources);
        }
        if let rest @ 1.. = offset % u32::from(unit) {
            reg = self.vector(Vpsrldq, 16, &[Arg::Reg(reg, 16), Arg::Immediate(rest.into())]);
        }
        Place::Reg(reg)
    }

    pub fn lane(&mut self, vector: &Value, lane: u8) -> Value {
        let element = vector.ty.element;
        if let Some(constant) = vector.known() {
            return Value::constant(element.into(), constant);
        }
        let parts = self.parts(vector);
        let (offset, whole) = (u32::from(lane) * element.bytes(), self.part_bytes(vector.ty));
        if let Place::Reg(reg) = parts[(offset / u32::from(whole)) as usize] {
            let (chunk, within) = (self.chunk(reg, (offset % u32::from(whole) / 16) as u8), offset % 16);
            let (source, place) = (Arg::Reg(chunk, 16), Arg::Immediate((within / element.bytes()).into()));
            let ty = Type::from(element);
            return match within {
                0 if element.is_float() => Value::in_reg(ty, chunk),
                0 => self.first_integer(chunk, element),
                _ if element.is_float() => {
                    Value::in_reg(ty, self.vector(Vpsrldq, 16, &[source, Arg::Immediate(within.into())]))
                }
                _ => {
                    let mnemonic = by_size(element, [Vpextrb, Vpextrw, Vpextrd, Vpextrq]);
                    Value::in_reg(ty, self.make(mnemonic, Class::General, self.working_bytes(ty), &[source, place]))
                }
            };
        }
        match self.slice(&parts, vector.ty, u32::from(lane) * element.bytes(), element.bytes() as u8) {
            Place::Broadcast(memory) => self.in_memory(element.into(), memory),
            place => Value::new(element.into(), [place]),
        }
    }

    /// Byte `k` of each 16 becomes their byte `source(k)`.
    pub fn shuffle_bytes(&mut self, reg: VReg, bytes: u8, source: impl Fn(u8) -> u8) -> VReg {
        let order = self.constant((0..bytes).map(|k| source(k % 16) % 16).collect());
        let order = if bytes < 16 { Arg::Reg(order, 16) } else { Arg::Either(order, bytes) };
        self.vector(Vpshufb, bytes, &[Arg::Reg(reg, bytes), order])
    }

    /// In a register of at least 32 bytes, the 4 at `4 * k` become those at `4 * source(k)`.
    pub fn permute(&mut self, place: Place, ty: Type, source: impl Fn(u8) -> u8) -> VReg {
        let bytes = self.part_bytes(ty);
        let order = self.constant((0..bytes / 4).flat_map(|k| [source(k), 0, 0, 0]).collect());
        let source = match place {
            Place::Memory(memory) => Arg::Memory(memory, bytes),
            _ => self.reg(place, ty),
        };
        self.vector(Vpermps, bytes, &[Arg::Reg(order, bytes), source])
    }

    pub fn reverse(&mut self, vector: &Value) -> Value {
        let ty = vector.ty.with_element(unsigned(vector.ty.element));
        let (bytes, size) = (self.part_bytes(ty), ty.element.bytes() as u8);
        let parts = self.parts(vector);
        let reverse_part = |mut place: Place| {
            // Lanes too narrow to be permuted are reversed within each 16 bytes first.
            let unit = if size < 4 || bytes <= 16 { bytes.min(16) } else { size };
            if unit > size {
                let reg = self.load(place, ty);
                place = Place::Reg(self.shuffle_bytes(reg, bytes, |k| k ^ (unit - size)));
            }
            if unit < bytes { Place::Reg(self.permute(place, ty, |k| k ^ ((bytes - unit) / 4))) } else { place }
        };
        Value::new(vector.ty, parts.into_iter().rev().map(reverse_part))
    }
}
