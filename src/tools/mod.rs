//! The commands.

pub mod bench;
pub mod cli;
pub mod fuzz;
pub mod html;
pub mod lsp;
pub mod profile;
#[cfg(feature = "python")]
mod python;
pub mod report;
pub mod testing;
pub mod validate;
