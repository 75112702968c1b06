//! The names that the language defines.

use super::expr::{Inferred, constant};
use super::scope::Meaning;
use super::signature::DeclaredId;
use super::{Checked, Checker};
use crate::base::diagnostic::Span;
use crate::base::semantics::{Constant, Input, Math, Op, Scalar, Stream};
use crate::front::syntax::ast;
use crate::ir::tree::{Expr, ExprKind};

#[derive(Clone, Copy)]
pub enum Callee {
    Pure(Op),
    Float(FloatFunction),
    Length,
    Reshape,
    Transpose,
    Swap,
    Input(Input),
    Assert,
    /// With the text that ends it.
    Print(Stream, &'static str),
    Function(DeclaredId),
}

#[derive(Clone, Copy)]
pub enum FloatFunction {
    ToBits,
    /// Without a type, the operand's width decides, or else the place.
    FromBits(Option<Scalar>),
    IsNan,
    IsInfinite,
    IsFinite,
}

/// No item may take one of these names.
fn reserved_functions() -> impl Iterator<Item = (&'static str, Callee)> {
    use {self::Math::*, Op::*};
    let exact = [Min, Max, Abs, Sqrt, Floor, Ceil, Trunc, Round, Fma, Popcount, Clz, Ctz, Rotl, Rotr];
    let rounded = [Exp, Log, Sin, Cos, Tan, Tanh, Atan2, Pow].map(Op::Math);
    exact.into_iter().chain(rounded).map(|op| (op.name(), Callee::Pure(op))).chain([
        ("read_i64", Callee::Input(Input::Integer)),
        ("read_f64", Callee::Input(Input::Float)),
        ("read_byte", Callee::Input(Input::Byte)),
        ("eof", Callee::Input(Input::Eof)),
        ("assert", Callee::Assert),
        ("print", Callee::Print(Stream::Output, "")),
        ("println", Callee::Print(Stream::Output, "\n")),
    ])
}

/// These give way to a program's own function of the same name, as do the other mathematical functions.
const YIELDING_FUNCTIONS: [(&str, Callee); 13] = [
    ("len", Callee::Length),
    ("reshape", Callee::Reshape),
    ("transpose", Callee::Transpose),
    ("swap", Callee::Swap),
    ("eprint", Callee::Print(Stream::Error, "")),
    ("eprintln", Callee::Print(Stream::Error, "\n")),
    ("to_bits", Callee::Float(FloatFunction::ToBits)),
    ("from_bits", Callee::Float(FloatFunction::FromBits(None))),
    ("f32::from_bits", Callee::Float(FloatFunction::FromBits(Some(Scalar::F32)))),
    ("f64::from_bits", Callee::Float(FloatFunction::FromBits(Some(Scalar::F64)))),
    ("is_nan", Callee::Float(FloatFunction::IsNan)),
    ("is_infinite", Callee::Float(FloatFunction::IsInfinite)),
    ("is_finite", Callee::Float(FloatFunction::IsFinite)),
];

pub fn functions() -> impl Iterator<Item = (&'static str, Callee)> {
    let mathematical = Math::NAMED.map(|function| (function.name(), Callee::Pure(Op::Math(function))));
    reserved_functions().chain(YIELDING_FUNCTIONS).chain(mathematical)
}

pub fn function(name: &str) -> Option<Callee> {
    functions().find(|(known, _)| *known == name).map(|(_, callee)| callee)
}

pub fn reserved(name: &str) -> Option<Callee> {
    reserved_functions().find(|(known, _)| *known == name).map(|(_, callee)| callee)
}

/// A constant, which gives way to any value of the program's own.
pub fn value(name: &str) -> Option<Meaning> {
    let Some((ty, member)) = name.split_once("::") else { return any_float(name).map(Meaning::Float) };
    let ty = Scalar::ALL.into_iter().find(|scalar| scalar.name() == ty && *scalar != Scalar::Bool)?;
    let by_width = |single: f32, double: f64| if ty == Scalar::F32 { single.into() } else { double.into() };
    Some(Meaning::Constant(match (member, ty.is_float()) {
        ("MIN", false) => Constant::integer(ty, ty.limits().0),
        ("MAX", false) => Constant::integer(ty, ty.limits().1),
        (_, false) => return None,
        ("MIN", _) => by_width(f32::MIN, f64::MIN),
        ("MAX", _) => by_width(f32::MAX, f64::MAX),
        ("MIN_POSITIVE", _) => by_width(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
        ("EPSILON", _) => by_width(f32::EPSILON, f64::EPSILON),
        ("NEG_INFINITY", _) => Constant::float(ty, f64::NEG_INFINITY),
        _ => Constant::float(ty, any_float(member.trim_start_matches("consts::"))?),
    }))
}

fn any_float(name: &str) -> Option<f64> {
    match name {
        "PI" => Some(std::f64::consts::PI),
        "INFINITY" => Some(f64::INFINITY),
        "NAN" => Some(f64::NAN),
        _ => None,
    }
}

/// What to write for a value that another language has.
pub fn foreign_value(name: &str) -> Option<&'static str> {
    Some(match name {
        "True" => "write `true`",
        "False" => "write `false`",
        "pi" | "Pi" | "M_PI" => "write `PI`",
        "inf" | "Inf" | "INF" | "infinity" | "Infinity" | "HUGE_VAL" => "write `INFINITY`",
        "nan" | "NaN" => "write `NAN`",
        "INT_MAX" | "INT_MIN" | "INT64_MAX" | "INT64_MIN" | "DBL_MAX" | "FLT_MAX" | "DBL_EPSILON" => {
            "a type's limits are written `i64::MAX`, `i64::MIN` or `f64::EPSILON`"
        }
        _ if name.split_once("::").is_some_and(|(owner, _)| Scalar::ALL.iter().all(|ty| ty.name() != owner)) => {
            "there are no modules; constants look like `PI` or `i64::MAX`"
        }
        _ if name.contains("::") => {
            "a type has `MIN` and `MAX`; a float also `EPSILON`, `MIN_POSITIVE`, `INFINITY`, `NEG_INFINITY`, `NAN` and `PI`"
        }
        _ => return None,
    })
}

/// What to write for a function that another language has.
pub fn foreign_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "printf" | "puts" | "putchar" => "write `println(\"{} and {}\", x, y);`",
        "length" | "size" | "sizeof" | "shape" => "`len(a)` is an array's first size, and `len(a, 1)` its second",
        "int" | "float" | "double" => "a conversion is written `x as i64` or `x as f64`",
        "zeros" | "empty" => "an array of zeros is declared as `var a: [n, m]f64;`",
        "fill" | "memset" | "copy" | "memcpy" => "assign the whole array: `a = 0;` or `a = b;`",
        "range" => "a range is written `0..n`",
        "scanf" | "input" | "getchar" => "input is read with `read_i64()`, `read_f64()` and `read_byte()`",
        "fmod" => "the remainder of floats is `x % y`",
        "ln" => "the natural logarithm is `log`",
        "isinf" | "is_inf" => "write `is_infinite`",
        "not" => "write `!`",
        "exit" => "`main` may return an `i32`, which becomes the exit status",
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    /// Each is written with operators, and computes its operand once.
    pub(super) fn float_function(
        &mut self,
        function: FloatFunction,
        call: &ast::Call<'a>,
        span: Span,
    ) -> Checked<Inferred<'a>> {
        let name = call.name.span;
        let position = self.position(name);
        let op = |op: Op, operands: Vec<Expr>| Expr {
            ty: op.result(operands[0].ty),
            kind: ExprKind::Op(op, operands, position),
        };
        let inferred = self.infer(&call.arguments[0])?;
        if let (FloatFunction::FromBits(None), None) = (function, inferred.own_type()) {
            return Ok(inferred.into_float_bits(span));
        }
        let ty = self.operand_type(function, name, &inferred)?;
        let value = self.settle(inferred, ty)?;
        let infinity = || constant(Constant::float(ty, f64::INFINITY));
        let result = match function {
            FloatFunction::ToBits => op(Op::Bitcast(Scalar::integer(ty.bits(), false)), vec![value]),
            FloatFunction::FromBits(_) => {
                op(Op::Bitcast(if ty.bits() == 32 { Scalar::F32 } else { Scalar::F64 }), vec![value])
            }
            FloatFunction::IsNan => op(Op::Not, vec![op(Op::Le, vec![value, infinity()])]),
            FloatFunction::IsInfinite => op(Op::Eq, vec![op(Op::Abs, vec![value]), infinity()]),
            FloatFunction::IsFinite => op(Op::Lt, vec![op(Op::Abs, vec![value]), infinity()]),
        };
        Ok(Inferred::typed(result, span))
    }

    fn operand_type(&mut self, function: FloatFunction, name: Span, operand: &Inferred) -> Checked<Scalar> {
        let ty = operand.own_type().unwrap_or(Scalar::F64);
        let (is_right, wanted) = match function {
            FloatFunction::FromBits(Some(float)) => return Ok(Scalar::integer(float.bits(), false)),
            FloatFunction::FromBits(None) => (ty.is_integer() && ty.bits() >= 32, "an integer of 32 or 64 bits"),
            _ => (ty.is_float(), "a float"),
        };
        if is_right {
            Ok(ty)
        } else {
            Err(self.error(name, format!("`{}` takes {wanted}, not `{ty}`", self.quote(name))))
        }
    }
}
