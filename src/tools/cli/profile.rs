//! `loopc profile`.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use clap::Args;

use super::Failure;
use super::arguments::Run;
use super::commands::{conclude, host_options, load, warn_of_axioms};
use super::console::{self, colour_of};
use crate::tools::profile;
use crate::tools::report::Report;

#[derive(Args)]
pub struct Profile {
    /// Print the table as JSON, and the program's own output to standard error
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: Run,
}

/// The status with which a program refuses its arguments.
const BAD_ARGUMENTS: i32 = 2;

pub fn run(Profile { json, run }: &Profile) -> Result<u8, Failure> {
    let options = host_options(&run.compile)?;
    let (source, tree) = load(&run.file, &run.compile.axioms, true)?;
    warn_of_axioms(&source, &tree);
    let (report, audit) = Report::without_flags(&source, &tree, &options);
    conclude(audit, &source, &tree)?;
    let output =
        json.then(divert_output).transpose().map_err(|error| Failure::cannot("set aside the output", &error))?;
    let profile = profile::Profile::run(report, &tree, &options, &run.arguments)?;
    let is_refused = profile.status == BAD_ARGUMENTS || run.arguments.iter().any(|word| word == "--help");
    match output {
        _ if is_refused && !profile.has_entered() => {}
        Some(mut output) => console::written(writeln!(output, "{:#}", profile.json()))?,
        None => console::print(&format!("\n{}", profile.text(colour_of(&io::stdout()))))?,
    }
    Ok(profile.status as u8)
}

/// Sends standard output to standard error, and gives what it was.
fn divert_output() -> io::Result<File> {
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors belong to the process for all its life.
    match unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } {
        ..0 => Err(io::Error::last_os_error()),
        _ => Ok(output.into()),
    }
}
