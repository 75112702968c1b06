//! The `loopc` command: its arguments, files, messages and exit statuses. The stages themselves touch none of these.

mod arguments;
mod bench;
mod commands;
mod console;
mod explain;
mod files;
mod fmt;
mod fuzz;
mod library;
mod lsp;
mod presburger;
mod profile;
mod validate;

use std::ffi::OsString;
use std::io;
use std::panic;
use std::process::ExitCode;

use clap::Parser;

use arguments::{Cli, Command};

const REJECTED: u8 = 1;
const BAD_USAGE: u8 = 2;
const INTERNAL_ERROR: u8 = 101;
/// What a shell shows for a process that SIGPIPE ended.
const CLOSED_PIPE: u8 = 141;

enum Failure {
    /// Compile errors, ready to be shown.
    Diagnostics(String),
    Message(String),
    Usage(String),
    ClosedPipe,
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Message(message)
    }
}

impl Failure {
    fn cannot(action: &str, error: &io::Error) -> Failure {
        Failure::Message(format!("cannot {action}: {}", crate::back::link::cause(error)))
    }

    /// Tells the user, and gives the exit status.
    fn report(self) -> u8 {
        match &self {
            Failure::Diagnostics(text) => console::tell(text),
            Failure::Message(message) | Failure::Usage(message) => console::error(message),
            Failure::ClosedPipe => {}
        }
        match self {
            Failure::Diagnostics(_) | Failure::Message(_) => REJECTED,
            Failure::Usage(_) => BAD_USAGE,
            Failure::ClosedPipe => CLOSED_PIPE,
        }
    }
}

pub fn main() -> ExitCode {
    ExitCode::from(run(std::env::args_os().collect()))
}

/// The arguments start with the command's name. Gives the exit status.
pub(crate) fn run(arguments: Vec<OsString>) -> u8 {
    panic::set_hook(Box::new(ask_for_a_report));
    let work = || dispatch(Cli::parse_from(arguments).command);
    let status = panic::catch_unwind(|| crate::driver::pipeline::with_large_stack(work));
    status.map_or(INTERNAL_ERROR, |status| status.unwrap_or_else(Failure::report))
}

fn dispatch(command: Command) -> Result<u8, Failure> {
    match command {
        Command::Run(run) => commands::run(&run),
        Command::Build(build) => commands::build(&build).map(|()| 0),
        Command::Check(check) => commands::check(&check),
        Command::Fmt(fmt) => Ok(fmt::run(&fmt)),
        Command::Bench(bench) => bench::run(&bench).map(|()| 0),
        Command::Explain(explain) => explain::run(&explain).map(|()| 0),
        Command::Profile(profile) => profile::run(&profile),
        Command::Lsp(lsp) => lsp::run(&lsp),
        Command::Presburger(calculator) => presburger::run(&calculator),
        Command::Validate(validate) => validate::run(&validate),
        Command::Fuzz(fuzz) => fuzz::run(&fuzz),
        Command::Completions { shell } => commands::completions(shell).map(|()| 0),
    }
}

fn ask_for_a_report(panic: &panic::PanicHookInfo) {
    let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
    console::error(&format!("internal error{place}: {}", panic.payload_as_str().unwrap_or("no message")));
    let backtrace = std::backtrace::Backtrace::capture();
    if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
        console::tell(&backtrace.to_string());
    }
    console::tell(&format!(
        "This is a fault in loopc {}, not in your program. Please report it, with the program and this command.\n\
         A lower level (-O1, -O0) may work meanwhile.",
        env!("CARGO_PKG_VERSION")
    ));
}
