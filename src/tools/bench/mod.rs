//! `loopc bench`: builds one program in several ways, checks that all agree, and times them.
//!
//! Every contender becomes an executable and is timed as a whole process, so that other compilers' code can stand in
//! the same table. The run that checks the output is also the warm-up. Timed runs take turns, so that a busy moment
//! on the machine falls on all contenders alike. Speed-ups are against the first contender, `O0`.

mod chart;
mod contender;
mod files;
mod measure;
mod peer;
mod results;
mod table;
#[cfg(test)]
mod tests;
mod tolerance;

pub use chart::chart;
pub use contender::contenders;
pub use files::DataFiles;
pub use measure::{Workload, arguments_in, measure};
pub use results::json;
pub use table::{summary, table};
pub use tolerance::Tolerance;
