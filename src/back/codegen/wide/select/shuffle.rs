//! Any fixed choice among the bytes of some registers, by the widest units that move together.

use iced_x86::Mnemonic::*;

use super::Selector;
use super::value::{Place, Value};
use crate::back::codegen::wide::machine::{Arg, VReg};
use crate::base::semantics::{Op, Scalar, Shuffle, Type};

/// A register, and the place of a byte in it.
pub type Byte = (VReg, u8);

/// The bytes that most shuffles cannot leave.
const CHUNK: u8 = 16;

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    items.for_each(|item| found.extend((!found.contains(&item)).then_some(item)));
    found
}

fn run((reg, first): Byte, length: u8) -> impl Iterator<Item = Byte> {
    (first..first + length).map(move |place| (reg, place))
}

/// Whether the bytes move in aligned runs of this length.
fn moves_by(wanted: &[Byte], unit: u8) -> bool {
    let is_run = |bytes: &[Byte]| bytes[0].1.is_multiple_of(unit) && run(bytes[0], unit).eq(bytes.iter().copied());
    wanted.chunks(unit.into()).all(is_run)
}

/// The two runs of `length` bytes that, laid end to end, have the wanted ones from some place on, and that place.
fn slide(wanted: &[Byte], length: u8) -> Option<([Byte; 2], u8)> {
    let ends = [wanted[0], wanted[wanted.len() - 1]].map(|(reg, place)| (reg, place - place % length));
    let shift = wanted[0].1 % length;
    let both = run(ends[0], length).chain(run(ends[1], length));
    both.skip(shift.into()).take(wanted.len()).eq(wanted.iter().copied()).then_some((ends, shift))
}

impl Selector<'_> {
    /// `ty` is that of the result.
    pub fn shuffle(&mut self, shuffle: Shuffle, operands: &[Value], ty: Type) -> Value {
        let (size, lanes) = (ty.element.bytes() as usize, usize::from(operands[0].ty.lanes));
        let bytes: Vec<Byte> = operands.iter().flat_map(|operand| self.bytes_of(operand)).collect();
        let lane = |lane| &bytes[shuffle.source(lane, operands.len(), lanes) * size..][..size];
        self.with_bytes(ty, &(0..usize::from(ty.lanes)).flat_map(lane).copied().collect::<Vec<_>>())
    }

    pub fn bytes_of(&mut self, value: &Value) -> Vec<Byte> {
        let (loaded, length) = (self.in_registers(value), self.part_bytes(value.ty));
        self.parts(&loaded).into_iter().flat_map(|part| run((self.load(part, value.ty), 0), length)).collect()
    }

    pub fn with_bytes(&mut self, ty: Type, wanted: &[Byte]) -> Value {
        Value::new(ty, wanted.chunks(self.register_bytes.into()).map(|part| Place::Reg(self.arrange(part))))
    }

    /// A register that starts with these 16 bytes of another.
    pub fn chunk(&mut self, reg: VReg, number: u8) -> VReg {
        self.arrange(&run((reg, number * CHUNK), CHUNK).collect::<Vec<_>>())
    }

    /// A register that starts with these bytes.
    fn arrange(&mut self, wanted: &[Byte]) -> VReg {
        let (first, length) = (wanted[0].0, wanted.len() as u8);
        if run((first, 0), length).eq(wanted.iter().copied()) {
            return first;
        } else if let Some(&made) = self.shuffles.get(wanted) {
            return made;
        }
        let width = wanted.iter().map(|byte| (byte.1 + 1).next_power_of_two()).fold(length.max(CHUNK), u8::max);
        let has_avx512 = self.code.has_avx512;
        let made = match has_avx512 {
            _ if length >= CHUNK && length < width && moves_by(wanted, length) => {
                let small = if has_avx512 { Vextractf32x4 } else { Vextractf128 };
                let sources = [Arg::Reg(first, width), Arg::Immediate((wanted[0].1 / length).into())];
                self.vector(if length == 32 { Vextractf64x4 } else { small }, length, &sources)
            }
            true if width > CHUNK && moves_by(wanted, 2) => self.permute_across(wanted, width),
            false if length == 32 && moves_by(wanted, CHUNK) => {
                let [low, high] = [wanted[0], wanted[16]];
                let choice = Arg::Immediate(i64::from((low.1 / CHUNK) | (2 + high.1 / CHUNK) << 4));
                self.vector(Vperm2f128, 32, &[Arg::Reg(low.0, 32), Arg::Reg(high.0, 32), choice])
            }
            _ if let Some(slid) = self.slide_in_chunks(wanted) => slid,
            false if width == 32 && moves_by(wanted, 4) => self.permute_and_blend(wanted),
            _ => self.shuffle_in_chunks(wanted),
        };
        *self.shuffles.entry(wanted.into()).or_insert(made)
    }

    /// AVX-512 takes units of two bytes and more from anywhere in two registers.
    fn permute_across(&mut self, wanted: &[Byte], width: u8) -> VReg {
        let unit = if moves_by(wanted, 4) { 4 } else { 2 };
        if let Some(([low, high], shift)) = slide(wanted, width).filter(|_| unit == 4) {
            let sources = [Arg::Reg(high.0, width), Arg::Reg(low.0, width), Arg::Immediate((shift / 4).into())];
            return self.vector(Valignd, width, &sources);
        }
        let (units, sources) = (wanted.iter().step_by(unit.into()), distinct(wanted.iter().map(|byte| byte.0)));
        let indices = |out: &mut Self, places: &[u8]| {
            let mut bytes: Vec<u8> = places.iter().flat_map(|&k| [k, 0, 0, 0].into_iter().take(unit.into())).collect();
            bytes.resize(width.into(), 0);
            Arg::Reg(out.constant(bytes), width)
        };
        let mut places: Vec<u8> = units.clone().map(|byte| byte.1 / unit).collect();
        if let [only] = sources[..] {
            let sources = [indices(self, &places), Arg::Either(only, width)];
            return self.vector(if unit == 4 { Vpermps } else { Vpermw }, width, &sources);
        }
        sources[1..].iter().fold(sources[0], |picked, &other| {
            let from_other = places.iter_mut().zip(units.clone()).filter(|(_, byte)| byte.0 == other);
            from_other.for_each(|(place, byte)| *place = (width + byte.1) / unit);
            let sources = [indices(self, &places), Arg::Either(other, width)];
            places = (0..places.len() as u8).collect();
            self.update(if unit == 4 { Vpermt2ps } else { Vpermt2w }, picked, width, &sources)
        })
    }

    /// AVX2 takes units of four bytes from anywhere in one register.
    fn permute_and_blend(&mut self, wanted: &[Byte]) -> VReg {
        let units: Vec<Byte> = wanted.iter().step_by(4).copied().collect();
        let (ty, mut picked) = (Type { element: Scalar::F32, lanes: 8 }, None);
        for source in distinct(units.iter().map(|unit| unit.0)) {
            let place = |k: u8| units.get(usize::from(k)).filter(|unit| unit.0 == source).map(|unit| unit.1 / 4);
            let stays = (0..8).all(|k| place(k).is_none_or(|place| place == k));
            let moved = if stays { source } else { self.permute(Place::Reg(source), ty, |k| place(k).unwrap_or(0)) };
            let own = Arg::Immediate((0..8).filter(|&k| place(k).is_some()).map(|k| 1 << k).sum());
            let blend = |earlier| self.vector(Vblendps, 32, &[Arg::Reg(earlier, 32), Arg::Reg(moved, 32), own]);
            picked = Some(picked.map_or(moved, blend));
        }
        picked.expect("there is a source")
    }

    /// A register whose chunks are those that start at these bytes.
    fn with_chunks(&mut self, starts: impl Iterator<Item = Byte>) -> VReg {
        self.arrange(&starts.flat_map(|start| run(start, CHUNK)).collect::<Vec<_>>())
    }

    fn slide_in_chunks(&mut self, wanted: &[Byte]) -> Option<VReg> {
        let slides: Vec<_> = wanted.chunks(CHUNK.into()).map(|chunk| slide(chunk, CHUNK)).collect::<Option<_>>()?;
        let (shift, width) = (slides[0].1, CHUNK * slides.len() as u8);
        if slides.iter().any(|slide| slide.1 != shift) {
            return None;
        }
        let [low, high] =
            [0, 1].map(|side| Arg::Reg(self.with_chunks(slides.iter().map(|slide| slide.0[side])), width));
        Some(self.vector(Vpalignr, width, &[high, low, Arg::Immediate(shift.into())]))
    }

    /// Each round brings one more of its sources under each chunk, and takes from that what the chunk wants.
    fn shuffle_in_chunks(&mut self, wanted: &[Byte]) -> VReg {
        let start = |&(reg, place): &Byte| (reg, place - place % CHUNK);
        let needs: Vec<_> = wanted.chunks(CHUNK.into()).map(|chunk| distinct(chunk.iter().map(start))).collect();
        let (ty, mut picked) = (Type { element: Scalar::U8, lanes: CHUNK * needs.len() as u8 }, None::<Value>);
        for round in 0..needs.iter().map(Vec::len).max().unwrap_or(0) {
            let source = self.with_chunks(needs.iter().map(|starts| starts[round.min(starts.len() - 1)]));
            // A place with its top bit set gives zero.
            let place = |(k, byte): (usize, &Byte)| {
                if needs[k / 16].get(round) == Some(&start(byte)) { byte.1 % CHUNK } else { 0x80 }
            };
            let order = Arg::Either(self.constant(wanted.iter().enumerate().map(place).collect()), ty.lanes);
            let some = Value::in_reg(ty, self.vector(Vpshufb, ty.lanes, &[Arg::Reg(source, ty.lanes), order]));
            picked = Some(picked.map_or(some.clone(), |earlier| self.op(Op::Or, &[&earlier, &some])));
        }
        self.only_reg(&picked.expect("there is a round"))
    }
}
