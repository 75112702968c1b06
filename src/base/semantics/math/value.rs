//! The notation in which formulas are written: arithmetic on a `Value` adds a step.

use std::cell::RefCell;
use std::ops;

use rustc_hash::FxHashMap;

use super::formula::{Formula, Step, StepId};
use crate::base::index::IdVec;
use crate::base::semantics::{Constant, Op, Scalar, Table};

/// A list of constants for `f32` functions, and one for `f64` functions.
pub struct Numbers {
    pub single: &'static [f64],
    pub double: &'static [f64],
}

/// Equal steps share one place.
#[derive(Default)]
pub struct Builder {
    steps: RefCell<IdVec<StepId, (Step, Scalar)>>,
    places: RefCell<FxHashMap<Step, StepId>>,
    tables: RefCell<Vec<Table>>,
}

/// A float, a truth, or the unsigned integer that holds a float's bits.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    builder: &'a Builder,
    id: StepId,
    ty: Scalar,
}

/// A value, or a number that takes the type of the value beside it.
pub trait Operand<'a>: Copy {
    fn beside(self, other: Value<'a>) -> Value<'a>;
}

impl<'a> Operand<'a> for Value<'a> {
    fn beside(self, _: Value<'a>) -> Value<'a> {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Value<'a>) -> Value<'a> {
        other.builder.add(Step::Constant(Constant::float(other.ty, self)), other.ty)
    }
}

impl<'a> Operand<'a> for u64 {
    fn beside(self, other: Value<'a>) -> Value<'a> {
        other.builder.add(Step::Constant(Constant::from_bits(other.ty, self)), other.ty)
    }
}

/// Exact, for the exponents of normal numbers.
pub fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

impl Builder {
    pub fn argument(&self, index: usize, ty: Scalar) -> Value<'_> {
        self.add(Step::Argument(index), ty)
    }

    pub fn finish(&self, results: &[Value]) -> Formula {
        let results = results.iter().map(|result| result.id).collect();
        Formula { steps: self.steps.take(), results, tables: self.tables.take() }
    }

    fn add(&self, step: Step, ty: Scalar) -> Value<'_> {
        let mut places = self.places.borrow_mut();
        let id = *places.entry(step).or_insert_with_key(|step| self.steps.borrow_mut().push((step.clone(), ty)));
        Value { builder: self, id, ty }
    }
}

/// The format of a float.
impl Value<'_> {
    pub fn is_single(self) -> bool {
        self.ty.bits() == 32
    }

    pub fn by_type<T>(self, single: T, double: T) -> T {
        if self.is_single() { single } else { double }
    }

    pub fn numbers(self, numbers: &Numbers) -> &'static [f64] {
        self.by_type(numbers.single, numbers.double)
    }

    /// The bits of a mantissa, with the hidden one.
    pub fn precision(self) -> i32 {
        self.by_type(24, 53)
    }

    pub fn fraction_bits(self) -> u64 {
        self.by_type(23, 52)
    }

    /// The greatest exponent, which is also the bias.
    pub fn bias(self) -> i32 {
        self.by_type(127, 1023)
    }

    pub fn bits_of(self, number: f64) -> u64 {
        self.by_type((number as f32).to_bits().into(), number.to_bits())
    }

    /// Adding this rounds a small number to a multiple of `unit`, and leaves their count in the sum's low bits.
    pub fn rounder(self, unit: f64) -> f64 {
        1.5 * two_to(self.precision() - 1) * unit
    }
}

impl<'a> Value<'a> {
    pub fn constant(self, number: impl Operand<'a>) -> Self {
        number.beside(self)
    }

    fn unary(self, op: Op) -> Self {
        self.builder.add(Step::Op(op, [self.id][..].into()), op.result(self.ty))
    }

    pub fn binary(self, op: Op, other: impl Operand<'a>) -> Self {
        let other = other.beside(self);
        assert!(self.ty == other.ty && op.accepts(self.ty), "{op:?} on {} and {}", self.ty, other.ty);
        // Adding -0 changes nothing, so it can stand for a term that is not there.
        if op == Op::Add && self.ty.is_float() && other.id == self.constant(-0.0).id {
            return self;
        }
        self.builder.add(Step::Op(op, [self.id, other.id].into()), op.result(self.ty))
    }

    pub fn abs(self) -> Self {
        self.unary(Op::Abs)
    }

    pub fn sqrt(self) -> Self {
        self.unary(Op::Sqrt)
    }

    pub fn min(self, bound: f64) -> Self {
        self.binary(Op::Min, bound)
    }

    pub fn equals(self, other: impl Operand<'a>) -> Self {
        self.binary(Op::Eq, other)
    }

    pub fn below(self, other: impl Operand<'a>) -> Self {
        self.binary(Op::Lt, other)
    }

    pub fn above(self, other: impl Operand<'a>) -> Self {
        other.beside(self).below(self)
    }

    pub fn at_least(self, other: impl Operand<'a>) -> Self {
        other.beside(self).binary(Op::Le, self)
    }

    pub fn select(self, then: Self, otherwise: impl Operand<'a>) -> Self {
        self.builder.add(Step::Select([self.id, then.id, otherwise.beside(then).id]), then.ty)
    }

    /// As `select`, for a condition that seldom holds.
    pub fn rarely(self, then: Self, usual: Self) -> Self {
        self.builder.add(Step::Rarely([self.id, then.id, usual.id]), then.ty)
    }

    /// Several values behind one test.
    pub fn rarely_all<const N: usize>(self, then: [Self; N], usual: [Self; N]) -> [Self; N] {
        std::array::from_fn(|k| self.rarely(then[k], usual[k]))
    }

    pub fn repeat(self, condition: impl Fn(Self) -> Self, next: impl Fn(Self) -> Self) -> Self {
        let state = self.builder.add(Step::State(self.id), self.ty);
        self.builder
            .add(Step::Repeat { state: state.id, condition: condition(state).id, next: next(state).id }, self.ty)
    }

    pub fn widened(self) -> Self {
        if self.is_single() { self.unary(Op::Cast(Scalar::F64)) } else { self }
    }

    pub fn cast_like(self, other: Self) -> Self {
        if self.ty == other.ty { self } else { self.unary(Op::Cast(other.ty)) }
    }

    pub fn bits(self) -> Self {
        self.unary(Op::Bitcast(self.by_type(Scalar::U32, Scalar::U64)))
    }

    pub fn float(self) -> Self {
        self.unary(Op::Bitcast(self.by_type(Scalar::F32, Scalar::F64)))
    }

    /// The bits of the sign alone.
    pub fn sign(self) -> Self {
        self.bits() & self.bits_of(-0.0)
    }

    /// Negated where the bits `sign` are those of -0.
    pub fn flipped(self, sign: Self) -> Self {
        (self.bits() ^ sign).float()
    }

    /// For a value that is positive, or has that sign already.
    pub fn with_sign_of(self, other: Self) -> Self {
        (self.bits() | other.sign()).float()
    }

    /// Cut off after so many bits of the mantissa.
    pub fn leading(self, bits: i32) -> Self {
        (self.bits() & (u64::MAX << (self.precision() - bits))).float()
    }

    /// The upper half of the mantissa. The product of two heads is exact.
    pub fn head(self) -> Self {
        self.leading(self.precision() / 2)
    }

    /// The nearest multiple of `unit`, for a value of at most a quarter as many units as a mantissa can count.
    pub fn rounded(self, unit: f64) -> Self {
        (self + self.rounder(unit)) - self.rounder(unit)
    }

    /// The row of a table with the number that these bits hold. Any other number than a row's gives an arbitrary row.
    pub fn row_of(self, name: &str, rows: &[Vec<Constant>]) -> Vec<Self> {
        let (height, width) = (rows.len().next_power_of_two(), rows[0].len().next_power_of_two());
        let element = rows[0][0].ty();
        let cell = |k: usize| rows.get(k / width).and_then(|row| row.get(k % width)).copied();
        let cells = (0..height * width).map(|k| cell(k).unwrap_or(Constant::zero(element))).collect();
        let mut tables = self.builder.tables.borrow_mut();
        let name = format!("math.{name}.{element}").into();
        tables.push(Table { name, element, sizes: vec![height as i64, width as i64], cells });
        let (table, row) = (tables.len() - 1, (self & (height as u64 - 1)) << u64::from(width.ilog2()));
        (0..rows[0].len()).map(|column| self.builder.add(Step::Cell { table, row: row.id, column }, element)).collect()
    }

    pub fn constants(self, numbers: &[f64]) -> Vec<Self> {
        numbers.iter().map(|&number| self.constant(number)).collect()
    }

    /// The polynomial in this value, by Estrin's scheme, whose chain of operations is short.
    pub fn estrin(self, terms: &[Self]) -> Self {
        match terms {
            [only] => *only,
            _ => (self * self).estrin(&self.paired(terms)),
        }
    }

    /// The terms of the same polynomial in this value's square.
    pub fn paired(self, terms: &[Self]) -> Vec<Self> {
        let join = |pair: &[Self]| if let [low, high] = *pair { self * high + low } else { pair[0] };
        terms.chunks(2).map(join).collect()
    }

    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        self.estrin(&self.constants(coefficients))
    }

    /// The constant is added last, so that only one sum is rounded at its size.
    pub fn careful_polynomial(self, coefficients: &[f64]) -> Self {
        let mut terms = self.constants(coefficients);
        terms[0] = self.constant(-0.0);
        self.estrin(&terms) + coefficients[0]
    }
}

macro_rules! binary_operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<'a, T: Operand<'a>> ops::$trait<T> for Value<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Op::$op, other)
            }
        }
    )*};
}

binary_operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div);
binary_operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr);

impl<'a> ops::Sub<Value<'a>> for f64 {
    type Output = Value<'a>;

    fn sub(self, other: Value<'a>) -> Value<'a> {
        other.constant(self) - other
    }
}

impl<'a> ops::Div<Value<'a>> for f64 {
    type Output = Value<'a>;

    fn div(self, other: Value<'a>) -> Value<'a> {
        other.constant(self) / other
    }
}

impl ops::Neg for Value<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Op::Neg)
    }
}

impl ops::Not for Value<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Op::Not)
    }
}
