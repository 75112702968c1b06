//! Standard output and standard error. Neither panics when nobody listens.

use std::io::{self, ErrorKind, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Failure;
use crate::base::style::{Colour, Style};

pub fn colour_of(stream: &impl IsTerminal) -> Colour {
    let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    Colour(stream.is_terminal() && !refused)
}

pub fn print(text: &str) -> Result<(), Failure> {
    print_bytes(text.as_bytes())
}

pub fn print_bytes(bytes: &[u8]) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    written(out.write_all(bytes).and_then(|()| out.flush()))
}

/// What came of a write to standard output.
pub fn written(outcome: io::Result<()>) -> Result<(), Failure> {
    outcome.map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::cannot("write to standard output", &error),
    })
}

/// A message that cannot be written has nowhere else to go.
pub fn tell(text: &str) {
    let _ = writeln!(io::stderr(), "{}", text.trim_end());
}

pub fn error(message: &str) {
    tell(&format!("{}: {message}", colour_of(&io::stderr()).paint(Style::Red, "error")));
}

/// It shows only on a terminal, and vanishes when it is dropped.
pub fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}
