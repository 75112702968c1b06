//! The pure operators, and the one definition of what each computes.

use super::{Constant, Math, Scalar};

/// A total operator. All operands have one type, shift counts too, and that type decides width and signedness.
/// On vectors it works lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// The upper half of the integer product at twice the width.
    MulHigh,
    /// An integer `x / 0` is 0 here. The language's trap is a separate check, which leaves the division free to move.
    Div,
    /// `x % 0` is `x` here.
    Rem,
    Neg,
    Not,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Rotl,
    Rotr,
    Min,
    Max,
    Abs,
    Eq,
    Ne,
    Lt,
    Le,
    /// Only in the checked tree, where the order of operands matters. Later stages swap them and use `Lt`.
    Gt,
    /// Only in the checked tree, as `Gt`.
    Ge,
    Popcount,
    Clz,
    Ctz,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Round,
    Fma,
    Math(Math),
    /// The language's `as`.
    Cast(Scalar),
    /// The same bits as another type of the same size.
    Bitcast(Scalar),
}

/// Expands once for each float type, so that an `f32` result is rounded only once.
macro_rules! apply_float {
    ($op:expr, $operand:expr, $float:ty) => {{
        let at = |k: usize| $operand(k) as $float;
        let a = at(0);
        let value: $float = match $op {
            Op::Add => a + at(1),
            Op::Sub => a - at(1),
            Op::Mul => a * at(1),
            Op::Div => a / at(1),
            Op::Neg => -a,
            Op::Abs => a.abs(),
            Op::Min | Op::Max if a.is_nan() || at(1).is_nan() => <$float>::NAN,
            Op::Min => std::cmp::min_by(a, at(1), <$float>::total_cmp),
            Op::Max => std::cmp::max_by(a, at(1), <$float>::total_cmp),
            Op::Sqrt => a.sqrt(),
            Op::Floor => a.floor(),
            Op::Ceil => a.ceil(),
            Op::Trunc => a.trunc(),
            Op::Round => a.round_ties_even(),
            Op::Fma => a.mul_add(at(1), at(2)),
            other => unreachable!("{other:?} does not take floats"),
        };
        Constant::from(value)
    }};
}

impl Op {
    pub fn name(self) -> &'static str {
        match self {
            Op::Add => "+",
            Op::Sub => "-",
            Op::Mul => "*",
            Op::MulHigh => "mul_high",
            Op::Div => "/",
            Op::Rem => "%",
            Op::Neg => "neg",
            Op::Not => "!",
            Op::And => "&",
            Op::Or => "|",
            Op::Xor => "^",
            Op::Shl => "<<",
            Op::Shr => ">>",
            Op::Rotl => "rotl",
            Op::Rotr => "rotr",
            Op::Min => "min",
            Op::Max => "max",
            Op::Abs => "abs",
            Op::Eq => "==",
            Op::Ne => "!=",
            Op::Lt => "<",
            Op::Le => "<=",
            Op::Gt => ">",
            Op::Ge => ">=",
            Op::Popcount => "popcount",
            Op::Clz => "clz",
            Op::Ctz => "ctz",
            Op::Sqrt => "sqrt",
            Op::Floor => "floor",
            Op::Ceil => "ceil",
            Op::Trunc => "trunc",
            Op::Round => "round",
            Op::Fma => "fma",
            Op::Math(function) => function.name(),
            Op::Cast(_) => "as",
            Op::Bitcast(_) => "bitcast",
        }
    }

    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Fma => 3,
            Math(function) => function.arity(),
            Neg | Not | Abs | Popcount | Clz | Ctz | Sqrt | Floor | Ceil | Trunc | Round => 1,
            Cast(_) | Bitcast(_) => 1,
            _ => 2,
        }
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge)
    }

    /// True on floats too, since the payload of a NaN is unspecified.
    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | MulHigh | And | Or | Xor | Min | Max | Eq | Ne)
    }

    /// Whether the operator is defined on operands of this type.
    pub fn accepts(self, operand: Scalar) -> bool {
        use Op::*;
        match self {
            Eq | Ne => true,
            Add | Sub | Mul | Div | Neg | Min | Max | Abs | Lt | Le | Gt | Ge => operand != Scalar::Bool,
            Not | And | Or | Xor => !operand.is_float(),
            MulHigh | Rem | Shl | Shr | Rotl | Rotr | Popcount | Clz | Ctz => operand.is_integer(),
            Sqrt | Floor | Ceil | Trunc | Round | Fma | Math(_) => operand.is_float(),
            Cast(to) => to.is_integer() || to.is_float() && operand != Scalar::Bool,
            Bitcast(to) => to.bits() == operand.bits() && to != Scalar::Bool && operand != Scalar::Bool,
        }
    }

    pub fn result(self, operand: Scalar) -> Scalar {
        match self {
            Op::Cast(to) | Op::Bitcast(to) => to,
            _ if self.is_comparison() => Scalar::Bool,
            _ => operand,
        }
    }

    pub fn apply(self, operands: &[Constant]) -> Constant {
        let ty = operands[0].ty();
        let float = |k: usize| operands[k].to_float();
        match self {
            Op::Math(function) => function.apply(operands),
            Op::Cast(to) => cast(operands[0], to),
            Op::Bitcast(to) => Constant::from_bits(to, operands[0].bits()),
            _ if self.is_comparison() && ty.is_float() => self.compare(float(0), float(1)),
            _ if self.is_comparison() => self.compare(operands[0].to_integer(), operands[1].to_integer()),
            _ if ty == Scalar::F32 => apply_float!(self, float, f32),
            _ if ty == Scalar::F64 => apply_float!(self, float, f64),
            _ => Constant::integer(ty, self.apply_integer(operands[0], operands[operands.len() - 1])),
        }
    }

    fn compare<T: PartialOrd>(self, a: T, b: T) -> Constant {
        Constant::from(match self {
            Op::Eq => a == b,
            Op::Ne => a != b,
            Op::Lt => a < b,
            Op::Le => a <= b,
            Op::Gt => a > b,
            _ => a >= b,
        })
    }

    /// The result before it wraps into the operands' type.
    fn apply_integer(self, first: Constant, last: Constant) -> i128 {
        let (a, b) = (first.to_integer(), last.to_integer());
        let (bits, width) = (i128::from(first.bits()), first.ty().bits());
        let count = last.bits() as u32 % width;
        match self {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a.wrapping_mul(b),
            Op::MulHigh => a.wrapping_mul(b) >> width,
            Op::Div => a.checked_div(b).unwrap_or(0),
            Op::Rem => a.checked_rem(b).unwrap_or(a),
            Op::Neg => -a,
            Op::Not => !a,
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Shl => a << count,
            Op::Shr => a >> count,
            Op::Rotl => bits << count | bits >> (width - count),
            Op::Rotr => bits >> count | bits << (width - count),
            Op::Min => a.min(b),
            Op::Max => a.max(b),
            Op::Abs => a.abs(),
            Op::Popcount => bits.count_ones().into(),
            Op::Clz => (bits.leading_zeros() - (128 - width)).into(),
            Op::Ctz => bits.trailing_zeros().min(width).into(),
            other => unreachable!("{other:?} does not take integers"),
        }
    }
}

fn cast(value: Constant, to: Scalar) -> Constant {
    match (value.ty().is_float(), to) {
        (true, Scalar::F32 | Scalar::F64) => Constant::float(to, value.to_float()),
        (true, _) => {
            let (least, greatest) = to.limits();
            Constant::integer(to, (value.to_float() as i128).clamp(least, greatest))
        }
        (false, Scalar::F32) => (value.to_integer() as f32).into(),
        (false, Scalar::F64) => (value.to_integer() as f64).into(),
        (false, _) => Constant::integer(to, value.to_integer()),
    }
}
