//! How and where a print writes a value. runtime/runtime.h mirrors these.

use super::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stream {
    Output,
    Error,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Format {
    pub notation: Notation,
    /// A number that does not start with `-` gets a `+`.
    pub plus: bool,
    /// The least count of bytes.
    pub width: u16,
    pub padding: Padding,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Notation {
    #[default]
    Plain,
    /// This many digits after the point.
    Fixed(u16),
    /// This many digits after the point, or the fewest that read back.
    Scientific(Option<u16>),
    Hex,
    Binary,
    Char,
}

/// What fills a field up to its width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Padding {
    #[default]
    Before,
    After,
    /// The odd blank goes after.
    Around,
    /// Between the sign and the rest.
    Zeros,
}

impl From<Notation> for Format {
    fn from(notation: Notation) -> Format {
        Format { notation, ..Format::default() }
    }
}

impl Notation {
    pub fn suits(self, ty: Scalar) -> bool {
        match self {
            Notation::Plain => true,
            Notation::Fixed(_) | Notation::Scientific(_) => ty.is_float(),
            Notation::Hex | Notation::Binary => ty.is_integer(),
            Notation::Char => ty == Scalar::U8,
        }
    }
}
