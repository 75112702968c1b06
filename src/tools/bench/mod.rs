//! `loopc bench`: builds one program in several ways, checks that all agree, and times them.
//!
//! Every contender becomes an executable and is timed as a whole process (a `function` by a driver in one), so that other compilers' code can stand in
//! the same table. The run that checks the output is also the warm-up. Timed runs take turns, so that a busy moment
//! on the machine falls on all contenders alike. Speed-ups are against the first contender, `O0`.

mod chart;
mod contender;
mod files;
mod function;
mod inputs;
mod measure;
mod peer;
mod results;
mod table;
#[cfg(test)]
mod tests;
mod tolerance;

pub use chart::chart;
pub use contender::{Contender, contenders};
pub use files::DataFiles;
pub use function::Libraries;
pub use inputs::Inputs;
pub use measure::{Workload, arguments_in, measure};
pub use peer::find_compiler;
pub use results::{Measurement, json};
pub use table::{summary, table};
pub use tolerance::Tolerance;
