//! The grammar of the command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::config::flags::Compile;
use crate::config::options::Pass;
use crate::driver::pipeline;

/// An optimizing compiler for a small loop language.
#[derive(Parser)]
#[command(name = "loopc", version, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile a program in memory and run it
    Run(Run),
    /// Write an executable, a library, or one of the compiler's forms of the program
    Build(Build),
    /// Report every error and warning, and write nothing
    Check(Check),
    /// Lay out source files in the standard way, and keep their comments
    Fmt(super::fmt::Fmt),
    /// Time unoptimized against optimized code, after checking that their outputs agree
    Bench(Bench),
    /// Say what became of each loop, what holds it back, and what to change
    Explain(super::explain::Explain),
    /// Run a program, and show each loop's share of the time
    Profile(super::profile::Profile),
    /// Serve an editor by the Language Server Protocol, on standard input and output
    Lsp(super::lsp::Lsp),
    /// Calculate with integer sets and relations
    Presburger(super::presburger::Presburger),
    /// Prove the functions of two files, or of a file and its LLVM IR, equal, or find an input on which they differ
    Validate(super::validate::Validate),
    /// Test the compiler itself: hold generated programs to the interpreter
    Fuzz(super::fuzz::Fuzz),
    /// Print a script with which a shell completes loopc's commands and options
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Run {
    pub file: PathBuf,
    /// The program's arguments; put `--` before them where one starts with `--`
    #[arg(value_name = "ARGS", allow_negative_numbers = true)]
    pub arguments: Vec<OsString>,
    #[command(flatten)]
    pub compile: Compile,
}

#[derive(Args)]
pub struct Build {
    pub file: PathBuf,
    /// Where to write; `-` is standard output [default: a name after FILE, in the current folder; standard output for text]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "KIND", default_value = "exe")]
    pub emit: Emit,
    /// With `--emit peg`, stop after this stage
    #[arg(long, value_name = "STAGE", value_parser = PossibleValuesParser::new(pipeline::stage_names()))]
    pub after: Option<String>,
    #[command(flatten)]
    pub compile: Compile,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// An executable
    Exe,
    /// An object file of the exported functions, and its C header
    Obj,
    /// A shared library, and its C header
    Lib,
    /// The C header alone
    Header,
    /// A shared library, and a Python module that calls it with NumPy arrays
    Python,
    /// The machine code, as text
    Asm,
    /// Cranelift's input
    Clif,
    /// The optimized Program Expression Graph
    Peg,
    /// Plain C without checks, for other compilers
    C,
}

#[derive(Args)]
pub struct Check {
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Print the errors and warnings as JSON
    #[arg(long)]
    pub json: bool,
    /// Check the axioms of this file too
    #[arg(long, value_name = "FILE")]
    pub axioms: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Bench {
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Time this exported function [default: `main`, or without one all exported functions]
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// The programs' arguments, or the functions' sizes and scalars [default: each file's `// bench:` line]
    #[arg(value_name = "ARGS", last = true)]
    pub arguments: Vec<OsString>,
    /// Add a row for each of these C compilers, which get the program as `--emit c` writes it
    #[arg(long, value_name = "CC,…", value_delimiter = ',')]
    pub against: Vec<String>,
    /// Add a row for each of these passes, with that pass turned off
    #[arg(long, value_name = "PASS,…", value_delimiter = ',')]
    pub without: Vec<Pass>,
    /// Timed runs of each row [default: 5, up to 50 of a short program, and 7 of a function]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub runs: Option<u32>,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
    /// Also draw the speed-ups as a chart
    #[arg(long, value_name = "OUT")]
    pub svg: Option<PathBuf>,
    #[command(flatten)]
    pub compile: Compile,
}
