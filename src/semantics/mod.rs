//! What every stage agrees on: types, the one meaning of each operator, and the effects that a program can have.

mod effect;
mod op;
mod types;

pub use effect::{Format, FunctionId, Input, MainParam, Position, Table, TableId, Trap};
pub use op::{Library, Op};
pub use types::{Constant, Scalar, Type};
