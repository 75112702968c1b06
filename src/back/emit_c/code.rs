//! A C expression, with what is known about it, and the C form of each operator.
//!
//! Signed overflow wraps in the language and is undefined in C. So each integer carries the range of its values:
//! where the result surely fits, as in `i + 1` below a loop's bound, C's operator is used, and elsewhere a helper.

use super::support::{Support, c_type};
use crate::base::semantics::{Constant, Math, Op, Scalar};
use crate::ir::interpret;

/// The least and the greatest value.
pub type Range = (i128, i128);

/// How loosely an expression binds. Bit operators share a level, so that mixing them always takes parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Precedence {
    Atom,
    Product,
    Sum,
    Bits,
    Not,
    Comparison,
    And,
    Or,
    Choice,
}

/// How much it matters when an expression is computed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    /// The same value wherever its names are in scope.
    Fixed,
    /// Reads a variable that changes, or calls a function that only computes.
    Varies,
    /// Reads an array, which a call may write.
    Loads,
    /// Writes an array, reads input or prints.
    Acts,
}

#[derive(Clone)]
pub struct Code {
    pub text: String,
    pub ty: Scalar,
    pub level: Precedence,
    pub timing: Timing,
    pub range: Range,
    pub constant: Option<Constant>,
    /// A small 64-bit constant, or a choice between such, which C would compute at 32 bits.
    pub short: bool,
}

impl Code {
    pub fn new(text: String, ty: Scalar, timing: Timing) -> Code {
        Code { text, ty, level: Precedence::Atom, timing, range: ty.limits(), constant: None, short: false }
    }

    pub fn literal(value: Constant) -> Code {
        let (ty, integer) = (value.ty(), value.to_integer());
        let text = match (ty, interpret::plain(value).as_str()) {
            (_, "nan") => format!("({})NAN", c_type(ty)),
            (_, infinity @ ("inf" | "-inf")) => infinity.replace("inf", &format!("({})INFINITY", c_type(ty))),
            (Scalar::F32, digits) => format!("{digits}f"),
            (Scalar::U32 | Scalar::U64, digits) => format!("{digits}u"),
            (Scalar::I32 | Scalar::I64, _) if integer == ty.limits().0 => format!("INT{}_MIN", ty.bits()),
            (_, digits) => digits.to_string(),
        };
        let is_small = if ty.is_signed() { integer.abs() < 1 << 31 } else { integer < 1 << 32 };
        let short = ty.is_integer() && ty.bits() == 64 && is_small;
        Code { range: (integer, integer), constant: Some(value), short, ..Code::new(text, ty, Timing::Fixed) }
    }

    /// The text as an operand that must bind at least as tightly as `level`.
    pub fn at(&self, level: Precedence) -> String {
        if self.level <= level { self.text.clone() } else { format!("({})", self.text) }
    }

    /// The same value, with its full width in C.
    pub fn widened(self) -> Code {
        if self.short { self.cast(self.ty) } else { self }
    }

    fn cast(&self, to: Scalar) -> Code {
        let text = format!("({}){}", c_type(to), self.at(Precedence::Atom));
        let range = if self.ty.is_float() { to.limits() } else { within(self.range, to).unwrap_or(to.limits()) };
        Code { range, ..Code::new(text, to, self.timing) }
    }
}

pub fn within(range: Range, ty: Scalar) -> Option<Range> {
    (ty.limits().0 <= range.0 && range.1 <= ty.limits().1).then_some(range)
}

pub fn latest(codes: &[Code]) -> Timing {
    codes.iter().map(|code| code.timing).max().unwrap_or(Timing::Fixed)
}

pub fn listed(codes: &[Code]) -> String {
    codes.iter().map(|code| code.text.as_str()).collect::<Vec<_>>().join(", ")
}

/// The values that an integer operator may give before it wraps. None where that is not worth knowing.
fn exact_range(op: Op, operands: &[Code]) -> Option<Range> {
    let (a, b) = (operands[0].range, operands[operands.len() - 1].range);
    Some(match op {
        Op::Add => (a.0 + b.0, a.1 + b.1),
        Op::Sub => (a.0 - b.1, a.1 - b.0),
        Op::Neg => (-a.1, -a.0),
        Op::Mul => {
            let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|(a, b)| a.saturating_mul(b));
            (corners.into_iter().min()?, corners.into_iter().max()?)
        }
        Op::Div if b.0 >= 0 => (a.0.min(0) / b.0.max(1), a.1.max(0) / b.0.max(1)),
        Op::Rem if b.0 >= 0 => (a.0.min(0).max(-b.1), a.1.max(0).min(b.1)),
        Op::Shr => (a.0.min(0), a.1.max(0)),
        Op::And if b.0 >= 0 => (0, b.1),
        Op::Min => (a.0.min(b.0), a.1.min(b.1)),
        Op::Max => (a.0.max(b.0), a.1.max(b.1)),
        _ => return None,
    })
}

/// The function that stands for an operator, where C's own would not do.
fn function(op: Op, operands: &[Code], support: &mut Support) -> Option<String> {
    let ty = operands[0].ty;
    // C computes a narrow type as `int`.
    let promoted = if ty.bits() < 32 { Scalar::I32 } else { ty };
    let overflows =
        || promoted.is_signed() && exact_range(op, operands).and_then(|range| within(range, promoted)).is_none();
    let least_by_minus_one = || {
        ty.is_signed()
            && operands[0].range.0 == promoted.limits().0
            && (operands[1].range.0..=operands[1].range.1).contains(&-1)
    };
    let library = |name: &str| Some(format!("{name}{}", if ty == Scalar::F32 { "f" } else { "" }));
    let helper = match op {
        Op::Abs if ty.is_float() => return library("fabs"),
        Op::Round => return library("rint"),
        Op::Math(Math::Remainder) => return library("fmod"),
        Op::Math(Math::Copysign) => "copy_sign",
        Op::Sqrt | Op::Floor | Op::Ceil | Op::Trunc | Op::Fma | Op::Math(_) => return library(op.name()),
        Op::Min if ty.is_float() => "minimum",
        Op::Max if ty.is_float() => "maximum",
        Op::Cast(to) if ty.is_float() && to.is_integer() => "saturate",
        Op::Bitcast(to) if to.is_float() => "from_bits",
        Op::Bitcast(_) => "to_bits",
        Op::Min | Op::Max | Op::Abs | Op::Rotl | Op::Rotr | Op::Popcount | Op::Clz | Op::Ctz => op.name(),
        Op::Add if overflows() => "add",
        Op::Sub if overflows() => "sub",
        Op::Mul if overflows() => "mul",
        Op::Neg if overflows() => "neg",
        Op::Div if least_by_minus_one() => "div",
        Op::Rem if least_by_minus_one() => "rem",
        Op::Shl if promoted.is_signed() => "shl",
        _ => return None,
    };
    let name = format!("{helper}_{}", op.result(ty));
    support.need(&name);
    Some(name)
}

/// The order of the operands must not matter.
pub fn operate(op: Op, operands: &[Code], support: &mut Support) -> Code {
    let (ty, first) = (operands[0].ty, &operands[0]);
    if let Some(values) = operands.iter().map(|operand| operand.constant).collect::<Option<Vec<_>>>() {
        return Code::literal(op.apply(&values));
    }
    if op == Op::Abs && ty.is_integer() && !ty.is_signed() {
        return first.clone();
    }
    let result = op.result(ty);
    let range = ty.is_integer().then(|| within(exact_range(op, operands)?, ty)).flatten();
    let (text, level) = match (function(op, operands, support), op) {
        (Some(name), _) => (format!("{name}({})", listed(operands)), Precedence::Atom),
        (None, Op::Cast(to)) => return first.cast(to),
        (None, _) => {
            let (text, level) = operator(op, operands);
            let stays_in_range = range.is_some() || matches!(op, Op::And | Op::Or | Op::Xor | Op::Not);
            if result.is_integer() && result.bits() < 32 && !stays_in_range {
                (format!("({})({text})", c_type(ty)), Precedence::Atom)
            } else {
                (text, level)
            }
        }
    };
    Code { level, range: range.unwrap_or(result.limits()), ..Code::new(text, result, latest(operands)) }
}

fn operator(op: Op, operands: &[Code]) -> (String, Precedence) {
    let needs_width = operands.iter().all(|operand| operand.short) || matches!(op, Op::Shl | Op::Shr);
    let a = if needs_width { operands[0].clone().widened() } else { operands[0].clone() };
    let ty = a.ty;
    let (level, left, right) = match op {
        Op::Neg if a.text.starts_with('-') => return (format!("-({})", a.text), Precedence::Atom),
        Op::Neg => return (format!("-{}", a.at(Precedence::Atom)), Precedence::Atom),
        Op::Not if ty == Scalar::Bool => return (format!("!{}", a.at(Precedence::Atom)), Precedence::Not),
        // `~` would also flip the bits that promotion to `int` adds.
        Op::Not if ty.bits() < 32 && !ty.is_signed() => {
            return (format!("{:#X} - {}", ty.mask(), a.at(Precedence::Product)), Precedence::Sum);
        }
        Op::Not => return (format!("~{}", a.at(Precedence::Atom)), Precedence::Atom),
        Op::Shl | Op::Shr => {
            let count = match operands[1].constant {
                Some(count) => (count.bits() % u64::from(ty.bits())).to_string(),
                None => format!("({} & {})", operands[1].at(Precedence::Atom), ty.bits() - 1),
            };
            return (format!("{} {} {count}", a.at(Precedence::Atom), op.name()), Precedence::Bits);
        }
        Op::Mul | Op::Div | Op::Rem => (Precedence::Product, Precedence::Product, Precedence::Atom),
        Op::Add | Op::Sub => (Precedence::Sum, Precedence::Sum, Precedence::Product),
        Op::And | Op::Or | Op::Xor => (Precedence::Bits, Precedence::Atom, Precedence::Atom),
        _ => (Precedence::Comparison, Precedence::Sum, Precedence::Sum),
    };
    (format!("{} {} {}", a.at(left), op.name(), operands[1].at(right)), level)
}

pub fn choose(parts: [Code; 3]) -> Code {
    let [condition, then, otherwise] = &parts;
    let is = |code: &Code, value: bool| code.constant == Some(value.into());
    let apart_from_and =
        |code: &Code| code.at(if code.level == Precedence::And { Precedence::Comparison } else { Precedence::Or });
    let (text, level) = if is(otherwise, false) {
        (format!("{} && {}", condition.at(Precedence::And), then.at(Precedence::And)), Precedence::And)
    } else if is(then, true) {
        (format!("{} || {}", apart_from_and(condition), apart_from_and(otherwise)), Precedence::Or)
    } else {
        (
            format!("{} ? {} : {}", condition.at(Precedence::Or), then.at(Precedence::Or), otherwise.text),
            Precedence::Choice,
        )
    };
    let range = (then.range.0.min(otherwise.range.0), then.range.1.max(otherwise.range.1));
    Code { level, range, short: then.short && otherwise.short, ..Code::new(text, then.ty, latest(&parts)) }
}

/// A string literal. Octal escapes keep any byte from meaning something to C.
pub fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'\n' => "\\n".to_string(),
        b'\t' => "\\t".to_string(),
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    let escaped: String = text.bytes().map(escape).collect();
    // Two question marks could start a trigraph.
    format!("\"{}\"", if escaped.contains("??") { escaped.replace('?', "\\?") } else { escaped })
}
