//! The front end as a user meets it: text goes in, and a program or a report comes out.

mod axioms;
mod limits;
mod messages;
mod mutation;
mod rules;
mod views;
mod warnings;

use super::{Input, check_files, check_source, tree};
use crate::base::diagnostic::{Diagnostic, render};

fn check_with_axioms(program: &[u8], axiom_files: &[&[u8]]) -> Result<tree::Program, Vec<Diagnostic>> {
    let files = [program].into_iter().chain(axiom_files.iter().copied()).enumerate();
    check_files(
        &files.map(|(k, bytes)| Input { name: "t.loop", bytes, uses: &[], only_axioms: k > 0 }).collect::<Vec<_>>(),
    )
}

/// What a rejected source shows on the terminal.
fn report(source: impl AsRef<[u8]>) -> String {
    let source = source.as_ref();
    match check_source(source) {
        Ok(_) => panic!("accepted: {}", String::from_utf8_lossy(&source[..source.len().min(200)])),
        Err(errors) => render("t.loop", source, &errors, false),
    }
}

/// What an accepted program prints.
fn output(source: &str) -> String {
    let program = check_source(source.as_bytes())
        .unwrap_or_else(|errors| panic!("{}", render("t.loop", source.as_bytes(), &errors, false)));
    let outcome = crate::ir::interpret::run(&program, &[], &[], 10_000_000);
    assert_eq!(outcome.status(), Some(0), "{:?}", outcome.end);
    String::from_utf8(outcome.output).unwrap()
}
