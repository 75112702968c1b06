//! The mathematical functions: the one definition of each, as a formula of plain operators.
//!
//! The interpreter and constant folding evaluate a formula, and the back end writes it out for any number of lanes. Its
//! steps are exact or rounded as IEEE 754 says, and none is a fused multiply-add, so every machine gets the same bits.
//! Until the back end a function is a single operator, whose steps no optimization can touch.
//!
//! The methods are those of Muller, *Elementary Functions*: reduce the argument exactly, evaluate a polynomial, and keep
//! the leading terms as a `Pair`, so that only the last addition rounds by as much as half an ulp.

mod angle;
#[rustfmt::skip]
mod coefficients;
mod exponential;
mod formula;
mod gauss;
mod inverse;
mod logarithm;
mod pair;
mod power;
mod remainder;
mod value;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Constant, Scalar};
pub use formula::{Formula, Step, StepId};
use value::{Builder, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Math {
    Exp,
    Exp2,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Cbrt,
    Erf,
    Erfc,
    Atan2,
    Hypot,
    Copysign,
    Pow,
    /// `pow` whose exponent is written as a constant of so many halves. The exponent stays its second operand.
    Power(i8),
    /// The `%` of floats.
    Remainder,
}

thread_local! {
    static FORMULAS: RefCell<FxHashMap<(Math, Scalar), Rc<Formula>>> = RefCell::default();
}

impl Math {
    /// Those that a program calls by name.
    pub const NAMED: [Math; 23] = {
        use Math::*;
        [
            Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Cbrt, Erf,
            Erfc, Atan2, Hypot, Copysign, Pow,
        ]
    };

    /// `pow` with an exponent that is written as this constant.
    pub fn power(exponent: f64) -> Math {
        let halves = 2.0 * exponent;
        let is_short = halves.fract() == 0.0 && exponent.abs() <= power::LARGEST_CONSTANT_EXPONENT;
        if is_short { Math::Power(halves as i8) } else { Math::Pow }
    }

    pub fn name(self) -> &'static str {
        use Math::*;
        match self {
            Exp => "exp",
            Exp2 => "exp2",
            Expm1 => "expm1",
            Log => "log",
            Log2 => "log2",
            Log10 => "log10",
            Log1p => "log1p",
            Sin => "sin",
            Cos => "cos",
            Tan => "tan",
            Asin => "asin",
            Acos => "acos",
            Atan => "atan",
            Sinh => "sinh",
            Cosh => "cosh",
            Tanh => "tanh",
            Cbrt => "cbrt",
            Erf => "erf",
            Erfc => "erfc",
            Atan2 => "atan2",
            Hypot => "hypot",
            Copysign => "copysign",
            Pow | Power(_) => "pow",
            Remainder => "%",
        }
    }

    pub fn arity(self) -> usize {
        use Math::*;
        if matches!(self, Atan2 | Hypot | Copysign | Pow | Power(_) | Remainder) { 2 } else { 1 }
    }

    /// Whether its result is never rounded, so that every library gives the same.
    pub fn is_exact(self) -> bool {
        matches!(self, Math::Copysign | Math::Remainder)
    }

    /// With the step that is the result. `sin` and `cos` are two results of one formula.
    pub fn formula(self, ty: Scalar) -> (Rc<Formula>, StepId) {
        let (function, result) = if self == Math::Cos { (Math::Sin, 1) } else { (self, 0) };
        let build = || {
            let builder = Builder::default();
            let results = function.define(builder.argument(0, ty), builder.argument(1, ty));
            Rc::new(builder.finish(&results))
        };
        let formula = FORMULAS.with_borrow_mut(|formulas| formulas.entry((function, ty)).or_insert_with(build).clone());
        let result = formula.results[result];
        (formula, result)
    }

    pub fn apply(self, operands: &[Constant]) -> Constant {
        let (formula, result) = self.formula(operands[0].ty());
        formula.evaluate(result, operands)
    }

    fn define<'a>(self, x: Value<'a>, y: Value<'a>) -> Vec<Value<'a>> {
        vec![match self {
            Math::Exp => exponential::exp(x),
            Math::Exp2 => exponential::exp2(x),
            Math::Expm1 => exponential::expm1(x),
            Math::Sinh => exponential::sinh(x),
            Math::Cosh => exponential::cosh(x),
            Math::Tanh => exponential::tanh(x),
            Math::Log => logarithm::log(x),
            Math::Log2 => logarithm::log2(x),
            Math::Log10 => logarithm::log10(x),
            Math::Log1p => logarithm::log1p(x),
            Math::Sin | Math::Cos => return angle::sin_and_cos(x).into(),
            Math::Tan => angle::tan(x),
            Math::Asin => inverse::asin(x),
            Math::Acos => inverse::acos(x),
            Math::Atan => inverse::atan(x),
            Math::Atan2 => inverse::atan2(x, y),
            Math::Erf => gauss::erf(x),
            Math::Erfc => gauss::erfc(x),
            Math::Cbrt => power::cbrt(x),
            Math::Hypot => power::hypot(x, y),
            Math::Pow => power::pow(x, y),
            Math::Power(halves) => power::constant_power(x, halves),
            Math::Remainder => remainder::remainder(x, y),
            // The sign of a NaN is unspecified, so it must not show.
            Math::Copysign => x.abs().with_sign_of(y.equals(y).select(y, 0.0)),
        }]
    }
}
