//! The order of the stages, and the compiler as a library.

pub mod embed;
pub mod pipeline;
#[cfg(test)]
mod tests;
