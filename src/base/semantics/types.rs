//! Scalar and vector types, and constants.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    Bool,
}

impl Scalar {
    pub const ALL: [Scalar; 11] = {
        use Scalar::*;
        [I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, Bool]
    };

    pub fn name(self) -> &'static str {
        ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "bool"][self as usize]
    }

    /// The size in memory. A `bool` is a byte that holds 0 or 1.
    pub fn bytes(self) -> u32 {
        match self {
            Self::I8 | Self::U8 | Self::Bool => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The integer type with this many bits.
    pub fn integer(bits: u32, signed: bool) -> Scalar {
        Self::ALL[bits.trailing_zeros() as usize - 3 + if signed { 0 } else { 4 }]
    }

    /// The bits that a value of this type may have set.
    pub fn mask(self) -> u64 {
        if self == Self::Bool { 1 } else { u64::MAX >> (64 - self.bits()) }
    }

    /// The least and the greatest value of an integer type or of `bool`.
    pub fn limits(self) -> (i128, i128) {
        let all = i128::from(self.mask());
        if self.is_signed() { (-(all >> 1) - 1, all >> 1) } else { (0, all) }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A scalar, or a vector of a power of two of them. A back end splits a vector into the registers that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type {
    pub element: Scalar,
    pub lanes: u8,
}

impl Type {
    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn with_element(self, element: Scalar) -> Type {
        Type { element, ..self }
    }
}

impl From<Scalar> for Type {
    fn from(element: Scalar) -> Type {
        Type { element, lanes: 1 }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_vector() { write!(f, "{}x{}", self.element, self.lanes) } else { self.element.fmt(f) }
    }
}

/// A scalar value. Two constants are equal where their bits are, so `0.0` and `-0.0` differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constant {
    ty: Scalar,
    bits: u64,
}

impl Constant {
    /// Keeps as many low bits as the type has.
    pub fn from_bits(ty: Scalar, bits: u64) -> Constant {
        Constant { ty, bits: bits & ty.mask() }
    }

    /// Wraps `value` into an integer type.
    pub fn integer(ty: Scalar, value: i128) -> Constant {
        Self::from_bits(ty, value as u64)
    }

    /// Rounds `value` to a float type.
    pub fn float(ty: Scalar, value: f64) -> Constant {
        if ty == Scalar::F32 { (value as f32).into() } else { value.into() }
    }

    pub fn zero(ty: Scalar) -> Constant {
        Self::from_bits(ty, 0)
    }

    pub fn ty(self) -> Scalar {
        self.ty
    }

    /// The bits, extended with zeros.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// The value of an integer or a `bool`.
    pub fn to_integer(self) -> i128 {
        let unused = 64 - self.ty.bits();
        if self.ty.is_signed() { i128::from((self.bits << unused) as i64 >> unused) } else { i128::from(self.bits) }
    }

    /// The value of a float.
    pub fn to_float(self) -> f64 {
        if self.ty == Scalar::F32 { f64::from(f32::from_bits(self.bits as u32)) } else { f64::from_bits(self.bits) }
    }

    pub fn is_true(self) -> bool {
        self.bits != 0
    }
}

impl From<bool> for Constant {
    fn from(value: bool) -> Constant {
        Self::from_bits(Scalar::Bool, value.into())
    }
}

impl From<i64> for Constant {
    fn from(value: i64) -> Constant {
        Self::from_bits(Scalar::I64, value as u64)
    }
}

impl From<f32> for Constant {
    fn from(value: f32) -> Constant {
        Self::from_bits(Scalar::F32, value.to_bits().into())
    }
}

impl From<f64> for Constant {
    fn from(value: f64) -> Constant {
        Self::from_bits(Scalar::F64, value.to_bits())
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.ty {
            Scalar::Bool => self.is_true().fmt(f),
            Scalar::F32 => write!(f, "{:?}", self.to_float() as f32),
            Scalar::F64 => write!(f, "{:?}", self.to_float()),
            _ => self.to_integer().fmt(f),
        }
    }
}

/// Reads a decimal number with an optional sign. A float may be `inf` or `nan`, and overflows to infinity.
pub fn parse_decimal(text: &str, ty: Scalar) -> Option<Constant> {
    match ty {
        Scalar::F32 => text.parse::<f32>().ok().map(Constant::from),
        Scalar::F64 => text.parse::<f64>().ok().map(Constant::from),
        _ => {
            let (least, greatest) = ty.limits();
            let value = text.parse().ok().filter(|value| (least..=greatest).contains(value))?;
            Some(Constant::integer(ty, value))
        }
    }
}
