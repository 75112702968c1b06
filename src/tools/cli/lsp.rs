//! `loopc lsp`.

use clap::Args;

use super::Failure;
use crate::config::flags::Compile;
use crate::config::options::Options;
use crate::tools::lsp;

#[derive(Args)]
pub struct Lsp {
    /// Some editors pass this; it is the only way
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    compile: Compile,
}

/// The protocol wants the status 1 where the editor leaves without a `shutdown`.
pub fn run(Lsp { compile, .. }: &Lsp) -> Result<u8, Failure> {
    if !compile.axioms.is_empty() {
        return Err(Failure::Usage("`lsp` takes no `--axioms`; a program can `use` its file of axioms".into()));
    }
    let options = Options { verify: false, ..compile.options().map_err(Failure::Usage)? };
    Ok(if lsp::run(&options)? { 0 } else { super::REJECTED })
}
