//! The compiler as a library.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::process::ExitStatusExt;

use crate::back::codegen;
use crate::base::style::Colour;
use crate::config::options::{Level, Options};
use crate::config::target::Target;
use crate::driver::pipeline;
use crate::front::source::Source;
use crate::ir::tree;

/// Compiles a program in memory, at `-O2` for this machine. Errors and traps name its file `file_name`.
///
/// ```
/// let program = loopc::compile("sum.loop", "fn main(k: i64) { println(read_i64() + k); }")?;
/// let outcome = program.run(&["2"], b"40");
/// assert_eq!((outcome.status, &outcome.output[..]), (0, &b"42\n"[..]));
/// # Ok::<(), loopc::CompileError>(())
/// ```
pub fn compile(file_name: &str, source: &str) -> Result<Program, CompileError> {
    Program::compile(&Source::new(file_name, source), &Options::new(Level::O2, Target::host())).map_err(CompileError)
}

/// A compiled program, which can run any number of times.
pub struct Program(codegen::Jit);

impl Program {
    pub(crate) fn compile(source: &Source, options: &Options) -> Result<Program, String> {
        pipeline::with_large_stack(|| Program::from_tree(&source.check_main(Colour(false))?, &source.name, options))
    }

    pub(crate) fn from_tree(tree: &tree::Program, name: &str, options: &Options) -> Result<Program, String> {
        codegen::jit(&pipeline::linearize(tree, options), name, options).map(Program)
    }

    /// Runs `main` with these command-line arguments and this standard input. A trap ends only the run.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Outcome {
        self.run_observed(arguments, input).0
    }

    pub(crate) fn run_observed(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> (Outcome, codegen::Observed) {
        let arguments: Vec<OsString> = arguments.iter().map(Into::into).collect();
        let run = self.0.run_captured(&arguments, input);
        (Outcome { output: run.output, errors: run.errors, status: run.status }, run.observed)
    }
}

/// What a run wrote, and how it ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Standard output.
    pub output: Vec<u8>,
    /// Standard error: the message of a trap, or the usage.
    pub errors: String,
    /// The exit status: 70 after a trap, and 2 for bad arguments.
    pub status: i32,
}

impl Outcome {
    /// A process that a signal ended has the status that a shell shows.
    pub(crate) fn of_process(done: std::process::Output) -> Outcome {
        let status = done.status.code().unwrap_or_else(|| 128 + done.status.signal().unwrap_or(0));
        Outcome { output: done.stdout, errors: String::from_utf8_lossy(&done.stderr).into_owned(), status }
    }
}

/// Why a program was rejected. It displays as `loopc check` prints it.
#[derive(Clone, Debug)]
pub struct CompileError(String);

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for CompileError {}
