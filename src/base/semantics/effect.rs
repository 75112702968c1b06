//! Traps, input, output and program-wide data, as every form of a program describes them.

use std::sync::Arc;

use super::{Constant, Scalar};
use crate::base::index::define_id;

define_id!(
    /// A function keeps its number in every form of the program.
    FunctionId, "f"
);
define_id!(TableId, "table");

/// A place in the source. Both count from 1, columns in characters. Lines run on through all files: see `FileMap`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Why a check fails. `V` is the stage's kind of value; each one here is an `i64`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Trap<V> {
    /// The index was extended from its own type, and is shown as a `u64` unless that type was `signed`.
    Index {
        index: V,
        length: V,
        signed: bool,
    },
    Slice {
        start: V,
        end: V,
        length: V,
    },
    DivisionByZero,
    SizeMismatch {
        expected: V,
        found: V,
    },
    NegativeSize(V),
    /// For an array that no machine could hold, where the optimizer has done away with its storage.
    OutOfMemory,
    /// For a recursion that has become a loop. Its message shows no place.
    StackOverflow,
    Step(V),
    Assertion(Option<Arc<str>>),
    /// Another rule of the language is broken, and this is the whole message.
    Rule(&'static str),
}

impl<V> Trap<V> {
    pub fn map<W>(&self, mut convert: impl FnMut(&V) -> W) -> Trap<W> {
        match self {
            Trap::Index { index, length, signed } => {
                Trap::Index { index: convert(index), length: convert(length), signed: *signed }
            }
            Trap::Slice { start, end, length } => {
                Trap::Slice { start: convert(start), end: convert(end), length: convert(length) }
            }
            Trap::DivisionByZero => Trap::DivisionByZero,
            Trap::SizeMismatch { expected, found } => {
                Trap::SizeMismatch { expected: convert(expected), found: convert(found) }
            }
            Trap::OutOfMemory => Trap::OutOfMemory,
            Trap::StackOverflow => Trap::StackOverflow,
            Trap::NegativeSize(size) => Trap::NegativeSize(convert(size)),
            Trap::Step(step) => Trap::Step(convert(step)),
            Trap::Assertion(why) => Trap::Assertion(why.clone()),
            Trap::Rule(message) => Trap::Rule(message),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Integer,
    Float,
    Byte,
    Eof,
}

impl Input {
    pub fn result(self) -> Scalar {
        match self {
            Input::Integer | Input::Byte => Scalar::I64,
            Input::Float => Scalar::F64,
            Input::Eof => Scalar::Bool,
        }
    }
}

/// A `const` array, in row-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub name: Arc<str>,
    pub element: Scalar,
    pub sizes: Vec<i64>,
    pub cells: Arc<[Constant]>,
}

/// A parameter of `main`, which the runtime reads from the command line.
#[derive(Clone, Debug, PartialEq)]
pub struct MainParam {
    pub name: Arc<str>,
    pub ty: Scalar,
    pub default: Option<Constant>,
    /// An array comes as an `i64` that leads to its cells and sizes.
    pub array: Option<DataArray>,
}

/// An array parameter of `main`: a file that is read before the run, or written after it if the array is `mut`.
#[derive(Clone, Debug, PartialEq)]
pub struct DataArray {
    pub element: Scalar,
    pub mutable: bool,
    /// The type as the source has it, for messages.
    pub declared: Arc<str>,
    /// For each dimension at which the file binds a name, by how much the size exceeds it. The others are computed.
    pub binds: Vec<Option<i64>>,
}

impl DataArray {
    /// Each with its excess.
    pub fn bound_dimensions(&self) -> impl Iterator<Item = (usize, i64)> {
        self.binds.iter().enumerate().filter_map(|(dimension, excess)| Some((dimension, (*excess)?)))
    }
}
