//! The operators that only vectors have.

use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::lanes::common_bits;
use super::{Parts, REGISTER_BITS, Vector, integer_register, part_count};
use crate::back::codegen::emitter::{ACCESS, Emitter, WORD};
use crate::back::codegen::scalar::scalar_type;
use crate::base::semantics::{Op, Scalar, Shuffle, Type, VectorOp};
use crate::config::target::Cpu;

impl Emitter<'_, '_> {
    pub fn bits(&mut self, mask: &Vector) -> Value {
        let (in_part, mut word) = (REGISTER_BITS / mask.bits, self.word(0));
        for (k, &part) in (0..).zip(&mask.parts) {
            let part = self.reinterpret(integer_register(mask.bits), part);
            let bits = self.builder.ins().vhigh_bits(types::I32, part);
            let bits = self.resize(bits, WORD, false);
            let bits = self.builder.ins().ishl_imm_u(bits, i64::from(k * in_part));
            word = self.builder.ins().bor(word, bits);
        }
        let lanes = u32::from(mask.ty.lanes);
        if lanes < in_part { self.builder.ins().band_imm_u(word, (1 << lanes) - 1) } else { word }
    }

    /// Any of them but `Bits`. `ty` is that of the result.
    pub fn across(&mut self, op: VectorOp, operands: &[Vector], ty: Type) -> Vector {
        let (a, b) = (&operands[0], &operands[operands.len() - 1]);
        let is_signed = a.ty.element.is_signed();
        match op {
            VectorOp::Bits => unreachable!("it gives a scalar"),
            VectorOp::Shuffle(shuffle) => self.shuffle_lanes(shuffle, operands, ty),
            VectorOp::Lookup | VectorOp::Expand => self.look_up(a, b, ty),
            VectorOp::Compress => self.compress(a, b),
            VectorOp::Saturate(to) => Vector::new(ty, self.saturate(a.parts.clone(), to)),
            _ => self
                .by_parts(&[a, b], a.bits, ty, |out, parts| out.on_registers(op, is_signed, [parts[0], parts[1]]))
                .at(ty),
        }
    }

    fn on_registers(&mut self, op: VectorOp, is_signed: bool, [a, b]: [Value; 2]) -> Value {
        match (op, is_signed) {
            (VectorOp::SaturatingAdd, true) => self.builder.ins().sadd_sat(a, b),
            (VectorOp::SaturatingAdd, false) => self.builder.ins().uadd_sat(a, b),
            (VectorOp::SaturatingSub, true) => self.builder.ins().ssub_sat(a, b),
            (VectorOp::SaturatingSub, false) => self.builder.ins().usub_sat(a, b),
            (VectorOp::Average, _) => self.builder.ins().avg_round(a, b),
            (VectorOp::LowProduct, _) => {
                let [a, b] = [a, b].map(|words| {
                    let halves = self.shuffle(types::I32X4, [words; 2], |lane| 2 * lane % 4);
                    if is_signed {
                        self.builder.ins().swiden_low(halves)
                    } else {
                        self.builder.ins().uwiden_low(halves)
                    }
                });
                self.builder.ins().imul(a, b)
            }
            (VectorOp::Dot, _) => {
                let low = [a, b].map(|lanes| self.builder.ins().swiden_low(lanes));
                let high = [a, b].map(|lanes| self.builder.ins().swiden_high(lanes));
                let [low, high] = [low, high].map(|[a, b]| self.builder.ins().imul(a, b));
                self.builder.ins().iadd_pairwise(low, high)
            }
            _ => {
                let (greater, less) = (self.builder.ins().umax(a, b), self.builder.ins().umin(a, b));
                let mut sums = self.builder.ins().isub(greater, less);
                for bits in [8, 16, 32] {
                    let pairs = self.reinterpret(integer_register(2 * bits), sums);
                    let low_half = self.repeated(integer_register(2 * bits), (1 << bits) - 1);
                    let even = self.builder.ins().band(pairs, low_half);
                    let odd = self.builder.ins().ushr_imm_u(pairs, i64::from(bits));
                    sums = self.builder.ins().iadd(even, odd);
                }
                sums
            }
        }
    }

    fn shuffle_lanes(&mut self, shuffle: Shuffle, operands: &[Vector], ty: Type) -> Vector {
        let (lanes, bits) = (usize::from(operands[0].ty.lanes), common_bits(&operands.iter().collect::<Vec<_>>()));
        let in_part = (REGISTER_BITS / bits) as usize;
        let parts: Vec<Parts> = operands.iter().map(|operand| self.parts_at(operand, bits)).collect();
        let locate = |lane: usize| {
            let source = shuffle.source(lane, operands.len(), lanes);
            (parts[source / lanes][source % lanes / in_part], (source % lanes % in_part) as u32)
        };
        let wanted: Vec<(Value, u32)> = (0..usize::from(ty.lanes)).map(locate).collect();
        Vector::with_bits(ty, wanted.chunks(in_part).map(|wanted| self.pick(wanted)).collect(), bits)
    }

    /// A register with these lanes of other registers.
    fn pick(&mut self, wanted: &[(Value, u32)]) -> Value {
        let (mut picked, register) = (wanted[0].0, self.type_of(wanted[0].0));
        if (0..).zip(wanted).all(|(lane, &source)| source == (picked, lane)) {
            return picked;
        }
        // SSE2 has no shuffle for any order of narrow lanes.
        if self.is_x86() && self.target.cpu == Cpu::Baseline {
            for (lane, &(source, place)) in (0u8..).zip(wanted) {
                let value = self.builder.ins().extractlane(source, place as u8);
                picked = self.builder.ins().insertlane(picked, value, lane);
            }
            return picked;
        }
        let mut sources: Vec<Value> = Vec::new();
        wanted.iter().for_each(|&(source, _)| sources.extend((!sources.contains(&source)).then_some(source)));
        let mut places: Vec<u32> = wanted.iter().map(|source| source.1).collect();
        places.resize(register.lane_count() as usize, 0);
        for &other in &sources[usize::from(sources.len() > 1)..] {
            let is_other = |lane: u32| other != picked && wanted.get(lane as usize).is_some_and(|from| from.0 == other);
            let shift = |lane: u32| {
                if is_other(lane) { wanted[lane as usize].1 + register.lane_count() } else { places[lane as usize] }
            };
            picked = self.shuffle(register, [picked, other], shift);
            places = (0..register.lane_count()).collect();
        }
        picked
    }

    /// Room on the stack for a vector and one more lane.
    fn room_for(&mut self, ty: Type) -> Value {
        self.store_words(&[], 2 * part_count(ty.lanes, ty.element.bits()) + 1)
    }

    /// Through memory. `choice` has the indices, or is the mask of an `Expand`.
    fn look_up(&mut self, table: &Vector, choice: &Vector, ty: Type) -> Vector {
        let (base, mut taken) = (self.room_for(table.ty), self.word(0));
        self.store_vector(table, base, 0);
        let load = |lane: u8| {
            let number = self.lane(choice, lane);
            let (number, before) = (self.resize(number, WORD, false), taken);
            let index = if choice.is_mask() {
                taken = self.builder.ins().iadd(taken, number);
                before
            } else {
                self.builder.ins().band_imm_u(number, i64::from(table.ty.lanes) - 1)
            };
            let address = self.element_address(base, index, ty.element);
            self.builder.ins().load(scalar_type(ty.element), ACCESS, address, 0)
        };
        let lanes: Vec<_> = (0..ty.lanes).map(load).collect();
        self.pack(ty, &lanes)
    }

    fn compress(&mut self, vector: &Vector, mask: &Vector) -> Vector {
        let (base, mut kept) = (self.room_for(vector.ty), self.word(0));
        for lane in 0..vector.ty.lanes {
            let (value, is_kept) = (self.lane(vector, lane), self.lane(mask, lane));
            let address = self.element_address(base, kept, vector.ty.element);
            self.builder.ins().store(ACCESS, value, address, 0);
            let one = self.scalar_op(Op::Cast(Scalar::I64), Scalar::Bool, &[is_kept]);
            kept = self.builder.ins().iadd(kept, one);
        }
        self.load_vector(vector.ty, base, 0)
    }

    fn element_address(&mut self, base: Value, index: Value, element: Scalar) -> Value {
        let distance = self.builder.ins().ishl_imm_u(index, i64::from(element.bytes().ilog2()));
        self.builder.ins().iadd(base, distance)
    }
}

impl Vector {
    /// The same registers, with the lanes of `ty`.
    fn at(self, ty: Type) -> Vector {
        Vector::new(ty, self.parts)
    }
}
