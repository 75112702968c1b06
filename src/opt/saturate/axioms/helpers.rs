//! The functions that axioms may call, and what a pattern is known to be once its variables are bound.

use smallvec::SmallVec;

use super::pattern::{Head, Pattern, TypeName};
use crate::analysis::interval::Interval;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::opt::saturate::epeg::fold;

#[derive(Clone, Copy, Debug)]
pub enum Helper {
    /// `bits(e)`: the width of its type.
    Bits,
    /// `precision(x)`: a number of bits that is known to hold `x`, which is not negative.
    Precision,
    /// `exact(e as U)`: the cast is known to keep the value.
    Exact,
    Shape(Shape),
    /// A constant from constants. Where there is none, the axiom does not apply.
    Compute(fn(&[Constant]) -> Option<Constant>),
}

/// A question about the class of a variable. Only `Invariant` bears on truth; the others keep the e-graph small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// It does not vary in the loop in which the left side does.
    Invariant,
    /// It is a counter, or what invariant steps and branches make of one.
    Steps,
    /// It does not itself apply the left side's operator to a constant.
    Plain,
    Scalar,
}

impl Helper {
    pub fn named(name: &str) -> Helper {
        Helper::Compute(match name {
            "bits" => return Helper::Bits,
            "precision" => return Helper::Precision,
            "exact" => return Helper::Exact,
            "invariant" => return Helper::Shape(Shape::Invariant),
            "steps" => return Helper::Shape(Shape::Steps),
            "plain" => return Helper::Shape(Shape::Plain),
            "scalar" => return Helper::Shape(Shape::Scalar),
            "power_of_two" => |c| Some(is_power_of_two(c[0]).into()),
            "digits" => |c| like(c[0], digits(c[0]).into()),
            "inverse" => |c| like(c[0], inverse(c[0].bits()).into()),
            "has_magic" => |c| Some(high_magic(c[0], c[1]).is_some().into()),
            "magic" => |c| like(c[0], high_magic(c[0], c[1])?.0),
            "magic_shift" => |c| like(c[0], high_magic(c[0], c[1])?.1.into()),
            "low_magic" => |c| like(c[0], low_magic(c[0], c[1])?.0),
            "low_shift" => |c| like(c[0], low_magic(c[0], c[1])?.1.into()),
            "long_magic" => |c| like(c[0], long_magic(c[0])?),
            "signed_magic" => |c| like(c[0], signed_magic(c[0])?.0),
            "signed_shift" => |c| like(c[0], signed_magic(c[0])?.1.into()),
            _ => panic!("an axiom calls `{name}`"),
        })
    }
}

fn like(model: Constant, value: u128) -> Option<Constant> {
    Some(Constant::from_bits(model.ty(), value as u64))
}

/// Of a float, its reciprocal must be a normal number too.
fn is_power_of_two(c: Constant) -> bool {
    if !c.ty().is_float() {
        return c.to_integer() > 0 && c.bits().is_power_of_two();
    }
    let value = c.to_float().abs();
    (1e-30..1e30).contains(&value) && value.to_bits() << 12 == 0
}

/// How many powers of two must be added or subtracted to make `c`.
fn digits(c: Constant) -> u32 {
    let c = u128::from(c.bits());
    (((3 * c) ^ c) >> 1).count_ones()
}

/// The inverse of an odd number modulo 2^64. Each Newton step doubles the bits that are right.
pub fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

/// The least shift from `least` on, with its multiplier `m`, for which `x * m >> shift` is `x / c` for each `x` of
/// `precision` bits. The multiplier is `2^shift / c` rounded up, and the error of that rounding must not add up to 1
/// (Granlund and Montgomery, 1994).
fn reciprocal(c: Constant, precision: u32, least: u32) -> Option<(u128, u32)> {
    let divisor = u128::try_from(c.to_integer()).ok().filter(|&divisor| divisor > 1)?;
    (least..128).find_map(|shift| {
        let multiplier = (1u128 << shift).div_ceil(divisor);
        let error = multiplier * divisor - (1 << shift);
        (error * ((1 << precision) - 1) < 1 << shift).then_some((multiplier, shift))
    })
}

/// For the upper half of the product.
fn high_magic(c: Constant, precision: Constant) -> Option<(u128, u32)> {
    let width = c.ty().bits();
    let (multiplier, shift) = reciprocal(c, precision.bits() as u32, width)?;
    (multiplier >> width == 0 && shift < 2 * width).then_some((multiplier, shift - width))
}

/// For a product that does not overflow.
fn low_magic(c: Constant, precision: Constant) -> Option<(u128, u32)> {
    let (multiplier, shift) = reciprocal(c, precision.bits() as u32, 0)?;
    let greatest = multiplier.checked_mul((1 << precision.bits()) - 1)?;
    (greatest <= c.ty().limits().1 as u128 && shift < c.ty().bits()).then_some((multiplier, shift))
}

/// A multiplier that is one bit too wide, without that bit.
fn long_magic(c: Constant) -> Option<u128> {
    let divisor = u128::from(c.bits());
    (divisor > 1).then(|| ((divisor.next_power_of_two() - divisor) << c.ty().bits()) / divisor + 1)
}

/// As `high_magic`, for dividends of either sign. The multiplier may read as negative.
fn signed_magic(c: Constant) -> Option<(u128, u32)> {
    let (width, divisor) = (c.ty().bits(), u128::try_from(c.to_integer()).ok().filter(|&divisor| divisor > 2)?);
    (0..width - 1).find_map(|shift| {
        let multiplier = (1u128 << (width + shift)) / divisor + 1;
        (multiplier * divisor - (1 << (width + shift)) <= 2 << shift).then_some((multiplier, shift))
    })
}

/// What is known about a value.
#[derive(Clone, Copy, Debug)]
pub struct Known {
    pub ty: Scalar,
    pub range: Interval,
    pub constant: Option<Constant>,
}

impl Known {
    pub fn within(ty: Scalar, range: Interval) -> Known {
        Known { ty, range, constant: range.as_constant(ty) }
    }

    pub fn is(self, truth: bool) -> bool {
        self.constant == Some(truth.into())
    }

    fn apply(op: Op, operands: &[Known]) -> Known {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        fold(op, operands.iter().map(|operand| operand.constant)).map_or_else(
            || Known::within(op.result(first.ty), Interval::apply(op, first.ty, first.range, last.range)),
            Known::from,
        )
    }
}

impl From<Constant> for Known {
    fn from(constant: Constant) -> Known {
        Known { ty: constant.ty(), range: Interval::of(constant), constant: Some(constant) }
    }
}

pub fn number(ty: Scalar, value: i128) -> Constant {
    if ty.is_float() { Constant::float(ty, value as f64) } else { Constant::integer(ty, value) }
}

/// The variables of one match.
pub trait Bindings {
    fn variable(&self, index: usize) -> Known;
    fn type_variable(&self, index: usize) -> Scalar;
    fn has_shape(&self, shape: Shape, variable: usize) -> bool;

    fn resolve(&self, name: TypeName) -> Scalar {
        match name {
            TypeName::Variable(index) => self.type_variable(index),
            TypeName::Unsigned => Scalar::integer(self.type_variable(0).bits(), false),
        }
    }

    fn precision(&self, range: Interval) -> u32 {
        128 - range.hi.leading_zeros()
    }

    fn proves(&self, condition: Option<&Pattern>) -> bool {
        condition.is_none_or(|condition| self.evaluate(condition).is_some_and(|known| known.is(true)))
    }

    fn evaluate(&self, pattern: &Pattern) -> Option<Known> {
        let mut operands: SmallVec<[Known; 3]> = SmallVec::new();
        for operand in &pattern.operands {
            operands.push(self.evaluate(operand)?);
            match pattern.head {
                Head::Op(Op::And) if operands[0].is(false) => return Some(operands[0]),
                Head::Op(Op::Or) if operands[0].is(true) => return Some(operands[0]),
                _ => {}
            }
        }
        let count = |count: u32| Known::from(number(self.type_variable(0), count.into()));
        Some(match pattern.head {
            Head::Variable(index) => self.variable(index),
            Head::Number(value) => number(self.type_variable(0), value).into(),
            Head::Constant(constant) => constant.into(),
            Head::Op(Op::And) if operands[0].is(true) => operands[1],
            Head::Op(op) => Known::apply(op, &operands),
            Head::Cast(name) => Known::apply(Op::Cast(self.resolve(name)), &operands),
            Head::Phi => match operands[0].constant {
                Some(condition) => operands[if condition.is_true() { 1 } else { 2 }],
                None => Known::within(operands[1].ty, operands[1].range.hull(operands[2].range)),
            },
            Head::Theta => Known::within(operands[0].ty, Interval::full(operands[0].ty)),
            Head::Call(_, ty) => Known::within(ty, Interval::full(ty)),
            Head::Helper(Helper::Bits) => count(operands[0].ty.bits()),
            Head::Helper(Helper::Precision) => {
                count((operands[0].range.lo >= 0).then(|| self.precision(operands[0].range))?)
            }
            Head::Helper(Helper::Exact) => {
                let (before, after) = (self.evaluate(&pattern.operands[0].operands[0])?, operands[0].ty);
                Constant::from(!before.ty.is_float() && !after.is_float() && before.range.fits(after)).into()
            }
            Head::Helper(Helper::Shape(shape)) => {
                let Head::Variable(index) = pattern.operands[0].head else { return None };
                Constant::from(self.has_shape(shape, index)).into()
            }
            Head::Helper(Helper::Compute(function)) => {
                function(&operands.iter().map(|operand| operand.constant).collect::<Option<SmallVec<[_; 3]>>>()?)?
                    .into()
            }
        })
    }
}
