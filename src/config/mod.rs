//! What a compilation is asked to do, for which machine, and the records that it keeps of its decisions.

pub mod audit;
pub mod effort;
pub mod flags;
pub mod machine;
pub mod options;
pub mod probe;
pub mod remark;
pub mod target;
