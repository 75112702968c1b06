//! Instructions on vector registers: for floats, scalar ones too, and for vectors of integers.

use iced_x86::Mnemonic::{self, *};
use smallvec::SmallVec;

use super::value::{Parts, Place, Value};
use super::{Selector, by_size};
use crate::back::codegen::wide::machine::{Arg, Class};
use crate::base::semantics::{Op, Scalar, Type};

impl Selector<'_> {
    /// One instruction for each part, whose last operand may be in memory.
    pub fn each_part(&mut self, mnemonic: Mnemonic, class: Class, operands: &[&Value], immediate: Option<u8>) -> Parts {
        let (ty, last) = (operands[0].ty, operands.len() - 1);
        let parts: SmallVec<[_; 3]> = operands.iter().map(|operand| self.parts(operand)).collect();
        let compute = |k: usize| {
            let mut args: SmallVec<[_; 4]> = parts[..last].iter().map(|parts| self.reg(parts[k], ty)).collect();
            args.push(self.reg_or_memory(parts[last][k], ty));
            args.extend(immediate.map(|value| Arg::Immediate(value.into())));
            Place::Reg(self.make(mnemonic, class, self.part_bytes(ty), &args))
        };
        (0..parts[0].len()).map(compute).collect()
    }

    pub fn packed(&mut self, mnemonic: Mnemonic, operands: &[&Value]) -> Value {
        Value::new(operands[0].ty, self.each_part(mnemonic, Class::Vector, operands, None))
    }

    pub fn float_op(&mut self, op: Op, operands: &[&Value]) -> Value {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let (ty, sign) = (a.ty, 1 << (a.ty.element.bits() - 1));
        // A scalar instruction takes its upper lanes from one more operand.
        let unary = |out: &mut Self, mnemonics, immediate| {
            let a = if ty.is_vector() { a } else { &out.in_registers(a) };
            let operands = &[a, a][usize::from(ty.is_vector())..];
            Value::new(ty, out.each_part(float_form(ty, mnemonics), Class::Vector, operands, immediate))
        };
        let round = match self.code.has_avx512 {
            true => [Vrndscaless, Vrndscalesd, Vrndscaleps, Vrndscalepd],
            false => [Vroundss, Vroundsd, Vroundps, Vroundpd],
        };
        let mnemonics = match op {
            Op::Add => [Vaddss, Vaddsd, Vaddps, Vaddpd],
            Op::Sub => [Vsubss, Vsubsd, Vsubps, Vsubpd],
            Op::Mul => [Vmulss, Vmulsd, Vmulps, Vmulpd],
            Op::Div => [Vdivss, Vdivsd, Vdivps, Vdivpd],
            Op::Sqrt => return unary(self, [Vsqrtss, Vsqrtsd, Vsqrtps, Vsqrtpd], None),
            Op::Round => return unary(self, round, Some(8)),
            Op::Floor => return unary(self, round, Some(9)),
            Op::Ceil => return unary(self, round, Some(10)),
            Op::Trunc => return unary(self, round, Some(11)),
            Op::Neg => return self.on_float_bits(Op::Xor, a, &Value::integer(ty, sign)),
            Op::Abs => return self.on_float_bits(Op::And, a, &Value::integer(ty, sign - 1)),
            Op::Min | Op::Max => return self.float_extreme(op, a, b),
            _ => unreachable!("a nest holds no `{}` on floats", op.name()),
        };
        self.packed(float_form(ty, mnemonics), operands)
    }

    fn on_float_bits(&mut self, op: Op, a: &Value, b: &Value) -> Value {
        let lanes = Type { lanes: a.ty.lanes.max(2), ..a.ty };
        let mnemonics = match op {
            Op::And => [Vandps, Vandpd],
            Op::Or => [Vorps, Vorpd],
            _ => [Vxorps, Vxorpd],
        };
        let operands = [a, b].map(|value| self.view(value, lanes));
        let mnemonic = mnemonics[usize::from(lanes.element == Scalar::F64)];
        Value { ty: a.ty, ..self.packed(mnemonic, &operands.each_ref()) }
    }

    /// The instructions give their second operand for a NaN and for two zeros, so both orders are tried and merged.
    fn float_extreme(&mut self, op: Op, a: &Value, b: &Value) -> Value {
        let mnemonics = if op == Op::Min { [Vminss, Vminsd, Vminps, Vminpd] } else { [Vmaxss, Vmaxsd, Vmaxps, Vmaxpd] };
        let mnemonic = float_form(a.ty, mnemonics);
        for (value, bound) in [(a, b), (b, a)] {
            let Some(known) = bound.known().map(|known| known.to_float()) else { continue };
            if !known.is_nan() && known.to_bits() != (-0f64).to_bits() {
                let result = self.packed(mnemonic, &[bound, value]);
                // Adding +0 turns -0 into +0, and changes nothing else.
                return if op == Op::Max && known == 0.0 { self.op(Op::Add, &[&result, bound]) } else { result };
            }
        }
        let (a, b) = (self.loaded(a), self.loaded(b));
        let (first, second) = (self.packed(mnemonic, &[&a, &b]), self.packed(mnemonic, &[&b, &a]));
        let either = self.on_float_bits(Op::Or, &first, &second);
        if op == Op::Min {
            return either;
        }
        let difference = self.on_float_bits(Op::Xor, &first, &second);
        self.op(Op::Sub, &[&either, &difference])
    }

    /// The result takes the register of the factor that is `spent`, or else the addend's.
    pub fn fused(
        &mut self,
        [a, b, addend]: [&Value; 3],
        spent: Option<usize>,
        negates_product: bool,
        negates_addend: bool,
    ) -> Value {
        const INTO_ADDEND: [[Mnemonic; 4]; 4] = [
            [Vfmadd231ss, Vfmadd231sd, Vfmadd231ps, Vfmadd231pd],
            [Vfmsub231ss, Vfmsub231sd, Vfmsub231ps, Vfmsub231pd],
            [Vfnmadd231ss, Vfnmadd231sd, Vfnmadd231ps, Vfnmadd231pd],
            [Vfnmsub231ss, Vfnmsub231sd, Vfnmsub231ps, Vfnmsub231pd],
        ];
        const INTO_FACTOR: [[Mnemonic; 4]; 4] = [
            [Vfmadd132ss, Vfmadd132sd, Vfmadd132ps, Vfmadd132pd],
            [Vfmsub132ss, Vfmsub132sd, Vfmsub132ps, Vfmsub132pd],
            [Vfnmadd132ss, Vfnmadd132sd, Vfnmadd132ps, Vfnmadd132pd],
            [Vfnmsub132ss, Vfnmsub132sd, Vfnmsub132ps, Vfnmsub132pd],
        ];
        let (forms, operands) = match spent {
            Some(0) => (INTO_FACTOR, [a, addend, b]),
            Some(_) => (INTO_FACTOR, [b, addend, a]),
            None if a.prefers_last() => (INTO_ADDEND, [addend, b, a]),
            None => (INTO_ADDEND, [addend, a, b]),
        };
        let (ty, [first, second, third]) = (a.ty, operands.map(|value| self.parts(value)));
        let mnemonic = float_form(ty, forms[2 * usize::from(negates_product) + usize::from(negates_addend)]);
        let compute = |k: usize| {
            let (old, sources) = (self.load(first[k], ty), [self.reg(second[k], ty), self.reg_or_memory(third[k], ty)]);
            Place::Reg(self.update(mnemonic, old, self.part_bytes(ty), &sources))
        };
        Value::new(ty, (0..first.len()).map(compute))
    }

    pub fn packed_op(&mut self, op: Op, a: &Value, b: &Value) -> Option<Value> {
        let (element, has_avx512) = (a.ty.element, self.code.has_avx512);
        let (bits, is_signed) = (element.bits(), element.is_signed());
        let new = |mnemonic| if has_avx512 { mnemonic } else { INVALID };
        let bitwise = |old, d, q| if has_avx512 { [d, d, d, q] } else { [old; 4] };
        let mnemonics = match op {
            Op::Add => [Vpaddb, Vpaddw, Vpaddd, Vpaddq],
            Op::Sub => [Vpsubb, Vpsubw, Vpsubd, Vpsubq],
            Op::Mul => [INVALID, Vpmullw, Vpmulld, new(Vpmullq)],
            Op::MulHigh => [INVALID, if is_signed { Vpmulhw } else { Vpmulhuw }, INVALID, INVALID],
            Op::And => bitwise(Vpand, Vpandd, Vpandq),
            Op::Or => bitwise(Vpor, Vpord, Vporq),
            Op::Xor => bitwise(Vpxor, Vpxord, Vpxorq),
            Op::Min if is_signed => [Vpminsb, Vpminsw, Vpminsd, new(Vpminsq)],
            Op::Max if is_signed => [Vpmaxsb, Vpmaxsw, Vpmaxsd, new(Vpmaxsq)],
            Op::Min => [Vpminub, Vpminuw, Vpminud, new(Vpminuq)],
            Op::Max => [Vpmaxub, Vpmaxuw, Vpmaxud, new(Vpmaxuq)],
            Op::Abs if is_signed => [Vpabsb, Vpabsw, Vpabsd, new(Vpabsq)],
            Op::Clz => [INVALID, INVALID, new(Vplzcntd), new(Vplzcntq)],
            Op::Rotl => [INVALID, INVALID, new(Vprolvd), new(Vprolvq)],
            Op::Rotr => [INVALID, INVALID, new(Vprorvd), new(Vprorvq)],
            Op::Shl if b.known().is_some() => [INVALID, Vpsllw, Vpslld, Vpsllq],
            Op::Shr if b.known().is_some() && is_signed => [INVALID, Vpsraw, Vpsrad, new(Vpsraq)],
            Op::Shr if b.known().is_some() => [INVALID, Vpsrlw, Vpsrld, Vpsrlq],
            Op::Shl => [INVALID, new(Vpsllvw), Vpsllvd, Vpsllvq],
            Op::Shr if is_signed => [INVALID, new(Vpsravw), Vpsravd, new(Vpsravq)],
            Op::Shr => [INVALID, new(Vpsrlvw), Vpsrlvd, Vpsrlvq],
            _ => return None,
        };
        let mnemonic = Some(by_size(element, mnemonics)).filter(|&mnemonic| mnemonic != INVALID)?;
        Some(match (op, b.known()) {
            (Op::Shl | Op::Shr, Some(count)) => {
                let count = Arg::Immediate((count.bits() % u64::from(bits)) as i64);
                let parts = self.parts(a);
                let shift = |place| {
                    let source = self.reg(place, a.ty);
                    Place::Reg(self.vector(mnemonic, self.part_bytes(a.ty), &[source, count]))
                };
                Value::new(a.ty, parts.into_iter().map(shift))
            }
            (Op::Shl | Op::Shr, None) => {
                let count = self.by(Op::And, b, i128::from(bits) - 1);
                self.packed(mnemonic, &[a, &count])
            }
            _ => self.packed(mnemonic, &[a, b][..op.arity()]),
        })
    }

    /// The whole products of the low halves of 64-bit lanes.
    pub fn multiply_halves(&mut self, a: &Value, b: &Value, is_signed: bool) -> Value {
        self.packed(if is_signed { Vpmuldq } else { Vpmuludq }, &[a, b])
    }
}

/// The entry for `ty` among those for `f32`, `f64`, a vector of `f32` and one of `f64`.
pub fn float_form(ty: Type, mnemonics: [Mnemonic; 4]) -> Mnemonic {
    mnemonics[2 * usize::from(ty.is_vector()) + usize::from(ty.element == Scalar::F64)]
}
