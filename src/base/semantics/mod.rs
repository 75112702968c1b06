//! What every stage agrees on: types, the one meaning of each operator, and the effects that a program can have.

mod effect;
mod files;
mod format;
mod math;
mod op;
mod types;
mod vector;

pub use effect::{DataArray, FunctionId, Input, MainParam, Position, Table, TableId, Trap};
pub use files::FileMap;
pub use format::{Format, Notation, Padding, Stream};
pub use math::{Formula, Math, Step, StepId};
pub use op::Op;
pub use types::{Constant, Scalar, Type, parse_decimal};
pub use vector::{Shuffle, VectorOp};
