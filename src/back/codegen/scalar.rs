//! The operators on scalars. A `bool` is a byte that holds 0 or 1.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{BlockArg, InstBuilder, InstructionData, MemFlagsData, Opcode, Type, Value, types};

use super::emitter::Emitter;
use crate::base::semantics::{Constant, Op, Scalar};

pub fn scalar_type(ty: Scalar) -> Type {
    match ty {
        Scalar::F32 => types::F32,
        Scalar::F64 => types::F64,
        _ => integer_type(ty.bits()),
    }
}

pub fn integer_type(bits: u32) -> Type {
    Type::int(bits as u16).expect("Cranelift has each of the language's widths")
}

impl Emitter<'_, '_> {
    pub fn constant(&mut self, value: Constant) -> Value {
        match value.ty() {
            Scalar::F32 => self.builder.ins().f32const(Ieee32::with_bits(value.bits() as u32)),
            Scalar::F64 => self.builder.ins().f64const(Ieee64::with_bits(value.bits())),
            ty => self.builder.ins().iconst(scalar_type(ty), value.bits() as i64),
        }
    }

    /// Whether one short instruction makes the constant, where it cannot be an operand as it is.
    pub fn is_immediate(&self, value: Constant) -> bool {
        let limit = if self.is_x86() { 1 << 31 } else { 1 << 16 };
        let signed = Constant::from_bits(Scalar::integer(value.ty().bits(), true), value.bits());
        !value.ty().is_float() && (-limit..limit).contains(&signed.to_integer())
    }

    pub fn definition(&self, value: Value) -> Option<InstructionData> {
        let dfg = &self.builder.func.dfg;
        dfg.value_def(value).inst().map(|inst| dfg.insts[inst])
    }

    pub fn known_integer(&self, value: Value, ty: Scalar) -> Option<i128> {
        match self.definition(value)? {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => {
                Some(Constant::from_bits(ty, imm.bits() as u64).to_integer())
            }
            _ => None,
        }
    }

    /// A `bool` from outside is true where its byte is not 0.
    pub fn truth_of_byte(&mut self, byte: Value) -> Value {
        self.builder.ins().icmp_imm_u(IntCC::NotEqual, byte, 0)
    }

    pub fn scalar_op(&mut self, op: Op, ty: Scalar, operands: &[Value]) -> Value {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        match op {
            Op::Cast(to) => self.cast(a, ty, to),
            // The schedule asks for a register of its own, which only an instruction gets that no address takes in.
            Op::Bitcast(to) if to == ty => self.builder.ins().bor(a, a),
            Op::Bitcast(to) => self.bitcast(to, a),
            Op::Not if ty == Scalar::Bool => match self.definition(a) {
                Some(InstructionData::IntCompare { cond, args: [a, b], .. }) => {
                    self.builder.ins().icmp(cond.complement(), a, b)
                }
                Some(InstructionData::FloatCompare { cond, args: [a, b], .. }) if self.is_x86() => {
                    self.builder.ins().fcmp(cond.complement(), a, b)
                }
                _ => self.builder.ins().icmp_imm_u(IntCC::Equal, a, 0),
            },
            // A sum can be an `lea`, which leaves its operand where it is.
            Op::Sub
                if self.is_x86()
                    && let Some(subtracted) = self.known_integer(b, ty) =>
            {
                let negated = self.constant(Constant::integer(ty, -subtracted));
                self.builder.ins().iadd(a, negated)
            }
            Op::Shl if self.is_x86() && self.known_integer(b, ty) == Some(1) => self.builder.ins().iadd(a, a),
            Op::Div | Op::Rem if ty.is_integer() && ty.bits() == 64 && self.is_x86() && !self.holds_product(a, 2) => {
                self.divide_by_size(op, ty, a, b)
            }
            Op::Div | Op::Rem if ty.is_integer() => self.divide(op, ty, a, b),
            Op::MulHigh if ty.bits() < 64 => {
                let wide = integer_type((2 * ty.bits()).max(32));
                let [a, b] = [a, b].map(|value| self.resize(value, wide, ty.is_signed()));
                let product = self.builder.ins().imul(a, b);
                let high = self.builder.ins().ushr_imm_u(product, i64::from(ty.bits()));
                self.resize(high, scalar_type(ty), false)
            }
            _ => self.plain_op(op, ty, operands),
        }
    }

    /// The operators that are one instruction of Cranelift's, for a scalar or for a register full of them.
    pub fn plain_op(&mut self, op: Op, ty: Scalar, operands: &[Value]) -> Value {
        let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
        if op.is_comparison() {
            return self.compare(op, ty, a, b);
        }
        let (ins, signed) = (self.builder.ins(), ty.is_signed());
        match op {
            Op::Add if ty.is_float() => ins.fadd(a, b),
            Op::Sub if ty.is_float() => ins.fsub(a, b),
            Op::Mul if ty.is_float() => ins.fmul(a, b),
            Op::Div if ty.is_float() => ins.fdiv(a, b),
            Op::Neg if ty.is_float() => ins.fneg(a),
            Op::Abs if ty.is_float() => ins.fabs(a),
            Op::Min if ty.is_float() => ins.fmin(a, b),
            Op::Max if ty.is_float() => ins.fmax(a, b),
            Op::Sqrt => ins.sqrt(a),
            Op::Floor => ins.floor(a),
            Op::Ceil => ins.ceil(a),
            Op::Trunc => ins.trunc(a),
            Op::Round => ins.nearest(a),
            Op::Fma => ins.fma(a, b, operands[2]),
            Op::Add => ins.iadd(a, b),
            Op::Sub => ins.isub(a, b),
            Op::Mul => ins.imul(a, b),
            Op::MulHigh if signed => ins.smulhi(a, b),
            Op::MulHigh => ins.umulhi(a, b),
            Op::Neg => ins.ineg(a),
            Op::Not => ins.bnot(a),
            Op::And => ins.band(a, b),
            Op::Or => ins.bor(a, b),
            Op::Xor => ins.bxor(a, b),
            Op::Shl => ins.ishl(a, b),
            Op::Shr if signed => ins.sshr(a, b),
            Op::Shr => ins.ushr(a, b),
            Op::Rotl => ins.rotl(a, b),
            Op::Rotr => ins.rotr(a, b),
            Op::Min if signed => ins.smin(a, b),
            Op::Min => ins.umin(a, b),
            Op::Max if signed => ins.smax(a, b),
            Op::Max => ins.umax(a, b),
            Op::Abs if signed => ins.iabs(a),
            Op::Abs => a,
            Op::Popcount => ins.popcnt(a),
            Op::Clz => ins.clz(a),
            Op::Ctz => ins.ctz(a),
            _ => unreachable!("{op:?} on {ty} is not one instruction"),
        }
    }

    fn compare(&mut self, op: Op, ty: Scalar, a: Value, b: Value) -> Value {
        let (float, signed) = match op {
            Op::Eq => (FloatCC::Equal, IntCC::Equal),
            Op::Ne => (FloatCC::NotEqual, IntCC::NotEqual),
            Op::Lt => (FloatCC::LessThan, IntCC::SignedLessThan),
            Op::Le => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
            Op::Gt => (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
            _ => (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual),
        };
        let integer = if ty.is_signed() { signed } else { signed.unsigned() };
        if ty.is_float() {
            self.builder.ins().fcmp(float, a, b)
        } else if self.known_integer(a, ty).is_some() {
            // Only the second operand can be an immediate.
            self.builder.ins().icmp(integer.swap_args(), b, a)
        } else {
            self.builder.ins().icmp(integer, a, b)
        }
    }

    /// A product that is reduced by a modulus seldom fits in 32 bits, or does so at random.
    fn holds_product(&self, value: Value, depth: u32) -> bool {
        match self.definition(value) {
            Some(InstructionData::Binary { opcode: Opcode::Imul, .. }) => true,
            Some(InstructionData::Binary { opcode: Opcode::Iadd | Opcode::Isub, args }) if depth > 0 => {
                args.into_iter().any(|term| self.holds_product(term, depth - 1))
            }
            _ => false,
        }
    }

    /// Most 64-bit operands fit in 32 bits, which Intel's cores divide two to four times as fast.
    fn divide_by_size(&mut self, op: Op, ty: Scalar, a: Value, b: Value) -> Value {
        let [narrow, wide, join] = [(); 3].map(|()| self.builder.create_block());
        // One less than a divisor of 0 has the high bits set too.
        let (both, less) = (self.builder.ins().bor(a, b), self.builder.ins().iadd_imm_s(b, -1));
        let all = self.builder.ins().bor(both, less);
        let high = self.builder.ins().ushr_imm_u(all, 32);
        self.builder.ins().brif(high, wide, &[], narrow, &[]);
        self.start(narrow);
        let [low_a, low_b] = [a, b].map(|value| self.resize(value, types::I32, false));
        let ins = self.builder.ins();
        let result = if op == Op::Div { ins.udiv(low_a, low_b) } else { ins.urem(low_a, low_b) };
        let result = self.resize(result, types::I64, false);
        self.builder.ins().jump(join, &[BlockArg::Value(result)]);
        self.start(wide);
        let result = self.divide(op, ty, a, b);
        self.builder.ins().jump(join, &[BlockArg::Value(result)]);
        let result = self.builder.append_block_param(join, types::I64);
        self.start(join);
        result
    }

    /// A divisor of 0 or -1 must not reach the machine's division, which would fault.
    fn divide(&mut self, op: Op, ty: Scalar, a: Value, b: Value) -> Value {
        let (signed, wide) = (ty.is_signed(), integer_type(ty.bits().max(32)));
        let is_safe = self.known_integer(b, ty).is_some_and(|divisor| divisor != 0 && divisor != -1);
        let [a, b] = [a, b].map(|value| self.resize(value, wide, signed));
        let join = (!is_safe).then(|| {
            let (special, ordinary, join) =
                (self.cold_block(), self.builder.create_block(), self.builder.create_block());
            let shifted = if signed { self.builder.ins().iadd_imm_u(b, 1) } else { b };
            let is_special = self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, shifted, i64::from(signed));
            self.builder.ins().brif(is_special, special, &[], ordinary, &[]);
            self.start(special);
            // Right for both: a / 0 = 0, a / -1 = -a; a % 0 = a, a % -1 = 0.
            let result = if op == Op::Div { self.builder.ins().imul(a, b) } else { self.builder.ins().band_not(a, b) };
            self.builder.ins().jump(join, &[BlockArg::Value(result)]);
            self.start(ordinary);
            join
        });
        let mut result = match (op, signed) {
            (Op::Div, true) => self.builder.ins().sdiv(a, b),
            (Op::Div, false) => self.builder.ins().udiv(a, b),
            (_, true) => self.builder.ins().srem(a, b),
            (_, false) => self.builder.ins().urem(a, b),
        };
        if let Some(join) = join {
            self.builder.ins().jump(join, &[BlockArg::Value(result)]);
            result = self.builder.append_block_param(join, wide);
            self.start(join);
        }
        self.resize(result, scalar_type(ty), false)
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        match self.type_of(value).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.builder.ins().ireduce(to, value),
            std::cmp::Ordering::Less if signed => self.builder.ins().sextend(to, value),
            std::cmp::Ordering::Less => self.builder.ins().uextend(to, value),
        }
    }

    pub fn bitcast(&mut self, to: Scalar, value: Value) -> Value {
        let to = scalar_type(to);
        if self.type_of(value) == to { value } else { self.builder.ins().bitcast(to, MemFlagsData::new(), value) }
    }

    fn cast(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let result = scalar_type(to);
        match (from, to) {
            _ if from == to => value,
            (Scalar::F32, Scalar::F64) => self.builder.ins().fpromote(result, value),
            (Scalar::F64, Scalar::F32) => self.builder.ins().fdemote(result, value),
            (Scalar::F32 | Scalar::F64, _) => self.float_to_integer(value, to),
            (Scalar::U64, Scalar::F32 | Scalar::F64) => self.builder.ins().fcvt_from_uint(result, value),
            (_, Scalar::F32 | Scalar::F64) => {
                let wide = if from.bits() < 32 || from == Scalar::I32 { types::I32 } else { types::I64 };
                let value = self.resize(value, wide, from.is_signed());
                self.builder.ins().fcvt_from_sint(result, value)
            }
            _ => self.resize(value, result, from.is_signed()),
        }
    }

    fn float_to_integer(&mut self, value: Value, to: Scalar) -> Value {
        match to {
            Scalar::I32 | Scalar::I64 => self.builder.ins().fcvt_to_sint_sat(scalar_type(to), value),
            Scalar::U32 | Scalar::U64 => self.builder.ins().fcvt_to_uint_sat(scalar_type(to), value),
            _ => {
                let [least, greatest] = <[i128; 2]>::from(to.limits()).map(|n| Constant::integer(Scalar::I32, n));
                let wide = self.builder.ins().fcvt_to_sint_sat(types::I32, value);
                let (least, greatest) = (self.constant(least), self.constant(greatest));
                let wide = self.builder.ins().smax(wide, least);
                let wide = self.builder.ins().smin(wide, greatest);
                self.builder.ins().ireduce(scalar_type(to), wide)
            }
        }
    }

    /// Never a branch: the schedule has chosen a select because a branch would be mispredicted. On x86-64 Cranelift
    /// branches for floats, unless the select is `minsd` or `maxsd`, so other floats are blended by a mask.
    pub fn select(&mut self, [condition, then, otherwise]: [Value; 3]) -> Value {
        let ty = self.type_of(then);
        if !ty.is_float() || !self.is_x86() {
            return self.builder.ins().select(condition, then, otherwise);
        }
        let mask = match self.definition(condition) {
            Some(InstructionData::FloatCompare { cond: FloatCC::LessThan, args, .. })
                if args == [then, otherwise] || args == [otherwise, then] =>
            {
                return self.builder.ins().select(condition, then, otherwise);
            }
            Some(InstructionData::FloatCompare { cond, args, .. }) if self.type_of(args[0]) == ty => {
                let lanes = ty.by(128 / ty.bits()).expect("both floats have vectors");
                let [a, b] = args.map(|operand| self.builder.ins().splat(lanes, operand));
                let masks = self.builder.ins().fcmp(cond, a, b);
                let masks = self.builder.ins().bitcast(lanes, MemFlagsData::new(), masks);
                self.builder.ins().extractlane(masks, 0)
            }
            _ => {
                let truth = self.resize(condition, ty.as_int(), false);
                let mask = self.builder.ins().ineg(truth);
                self.builder.ins().bitcast(ty, MemFlagsData::new(), mask)
            }
        };
        let differing = self.builder.ins().bxor(then, otherwise);
        let flipped = self.builder.ins().band(differing, mask);
        self.builder.ins().bxor(otherwise, flipped)
    }
}
