//! Loops on threads. The polyhedral planner picks most of them, `rows` the rest, and `outline` makes each a function.

pub mod outline;
pub mod rows;
